"""Score `gapfill classify`: the architectures that it names, and the domains that it cuts.

    python -m tests.benchmarks.score_architecture structures remote -- --model WORK/train_only.npz
    python -m tests.benchmarks.score_architecture chains test --most-identity 0.5

Task                 Splits                Gives GapFill
structures           close, remote, novel  CATH's domains, each to classify whole
sequences            the same              their sequences
shuffled             the same              their sequences in random order
singles              the same              the domains to cut, which should leave each whole
propellers                                 every beta propeller of CATH's domains, likewise
chains               train, test           whole chains to cut and classify
chain-sequences      the same              their sequences
predicted            ted, model            full-length predicted models to cut and classify
predicted-sequences  the same              their sequences
families                                   sequences of known superfamilies from outside CATH

The shipped classifiers were fitted on every split of CATH. Options after `--` go to the product.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from gapfill_gui.cath.boundaries import RIGHT_OVERLAP
from gapfill_gui.cath.names import level
from gapfill_gui.evaluation.cut_measures import domain_overlap
from gapfill_gui.sequences.types import Record
from gapfill_gui.training.data import data_folder
from tests.benchmarks import cath_samples as samples
from tests.benchmarks.cath_samples import Labelled, pdb_text, residue_set
from tests.benchmarks.scoring import (
    Figures,
    Product,
    Row,
    answer_figures,
    mean,
    parse_with_product,
    parser_for,
    scratch_folder,
    show,
    write_records,
)

# For each chain of a sample, the rows of its domains.
Answers = list[list[Row]]
DEPTHS = {"architecture": 2, "topology": 3, "superfamily": 4}


def by_structure(product: Product, sample: Sequence[Labelled], *options: str) -> Answers:
    with scratch_folder() as folder:
        keys = []
        for number, item in enumerate(sample):
            path = item.file or folder / f"{number}.pdb"
            if not item.file:
                path.write_text(pdb_text(item.chain))
            keys.append((str(path), item.chain.name if item.file else "A"))
        rows = product.run("classify", *dict.fromkeys(path for path, _ in keys), *options)
    return _classified(rows, lambda row: (row["file"], row["chain"]), keys)


def by_sequence(product: Product, sample: Sequence[Labelled], *options: str) -> Answers:
    records = [Record(f"q{number}", item.chain.sequence) for number, item in enumerate(sample)]
    with scratch_folder() as folder:
        rows = product.run("classify", write_records(folder / "chains.fasta", records), *options)
    return _classified(rows, lambda row: row["chain"], [record.name for record in records])


def _classified(rows, key_of, keys) -> Answers:
    found = defaultdict(list)
    for row in rows:
        if row["architecture"]:
            found[key_of(row)].append(row)
    return [found[key] for key in keys]


def _code(row: Row, column: str) -> str:
    return row.get(column, "").partition(" ")[0]


def _judged(row: Row, code: str) -> tuple[bool, float]:
    right = _code(row, "architecture") == level(code, DEPTHS["architecture"])
    return right, float(row.get("probability") or 0)


def label_figures(sample: Sequence[Labelled], answers: Answers) -> Figures:
    """The figures of one-domain chains. A chain that got no architecture is wrong."""
    firsts = (rows[0] if rows else {} for rows in answers)
    pairs = [(row, item.codes[0]) for row, item in zip(firsts, sample, strict=True)]
    figures = answer_figures([_judged(*pair) for pair in pairs])
    for column in ("topology", "superfamily"):
        named = [(_code(row, column), level(code, DEPTHS[column])) for row, code in pairs]
        figures[f"{column}_right"] = mean([given == true for given, true in named])
        figures[f"{column}_wrong"] = mean([given not in ("", true) for given, true in named])
    return figures


def single_figures(sample: Sequence[Labelled], answers: Answers) -> Figures:
    """The share left as one domain, over the domains and as a mean over their architectures."""
    whole = defaultdict(list)
    for item, rows in zip(sample, answers, strict=True):
        whole[level(item.codes[0], DEPTHS["architecture"])].append(len(rows) == 1)
    return {
        "n": len(sample),
        "whole": mean([len(rows) == 1 for rows in answers]),
        "whole_by_architecture": mean([mean(each) for each in whole.values()]),
    }


def cut_figures(sample: Sequence[Labelled], answers: Answers) -> Figures:
    """How well chains are cut, and how well the domains so cut are classified.

    A cut domain is judged by the label of the true domain that it overlaps most, if there is one.
    The figures of `both` ask for the right boundaries and the right architecture at once.
    """
    overlaps, several, uncut, counted, judged, bounded, both = [], [], [], [], [], [], []
    for item, rows in zip(sample, answers, strict=True):
        cut = [residue_set(row["residues"]) for row in rows]
        overlaps.append(domain_overlap(item.domains, cut))
        uncut.append(domain_overlap(item.domains, Labelled.whole(item.chain, "").domains))
        counted.append(len(cut) == len(item.domains))
        if len(item.domains) > 1:
            several.append(overlaps[-1])
        for row, residues in zip(rows, cut, strict=True):
            shared = [len(residues & true) for true in item.domains]
            if not max(shared):
                continue
            nearest = shared.index(max(shared))
            is_well_cut = max(shared) >= RIGHT_OVERLAP * len(residues | item.domains[nearest])
            chance = float(row.get("boundary_probability") or 0)
            bounded.append((is_well_cut, chance))
            if code := item.codes[nearest]:
                right, stated = _judged(row, code)
                judged.append((right, stated))
                both.append((right and is_well_cut, min(stated, chance)))
    labels = answer_figures(judged)
    return {
        "n": len(sample),
        "iou": mean(overlaps),
        "iou_multi": mean(several),
        "iou_uncut": mean(uncut),
        "count_right": mean(counted),
        "domains": labels.pop("n"),
        **labels,
        "boundary_ece": answer_figures(bounded)["ece"],
        **{f"both_{name}": answer_figures(both)[name] for name in ("sure_share", "sure_right")},
    }


class Task(NamedTuple):
    """Where a sample comes from, how it is given to the product, and what is measured."""

    load: Callable[[Path, Collection[str]], list[Labelled]]
    classify: Callable[..., Answers]
    measure: Callable[[Sequence[Labelled], Answers], Figures]

    def score(self, product: Product, sample: Sequence[Labelled]) -> Figures:
        options = ["--whole"] if self.measure is label_figures else []
        return self.measure(sample, self.classify(product, sample, *options))


def _shuffled_domains(data: Path, splits: Collection[str]) -> list[Labelled]:
    return samples.shuffled(samples.cath_domains(data, splits))


TASKS = {
    "structures": Task(samples.cath_domains, by_structure, label_figures),
    "sequences": Task(samples.cath_domains, by_sequence, label_figures),
    "shuffled": Task(_shuffled_domains, by_sequence, label_figures),
    "singles": Task(samples.cath_domains, by_structure, single_figures),
    "propellers": Task(lambda data, _: samples.propellers(data), by_structure, single_figures),
    "chains": Task(samples.cath_chains, by_structure, cut_figures),
    "chain-sequences": Task(samples.cath_chains, by_sequence, cut_figures),
    "predicted": Task(samples.predicted_chains, by_structure, cut_figures),
    "predicted-sequences": Task(samples.predicted_chains, by_sequence, cut_figures),
    "families": Task(lambda data, _: samples.family_members(data), by_sequence, label_figures),
}


def main():
    parser = parser_for(__doc__)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("splits", nargs="*", help="several are pooled")
    parser.add_argument(
        "--most-identity",
        type=float,
        metavar="SHARE",
        help="leave out chains with a domain more identical than this to one of `train`",
    )
    arguments, product = parse_with_product(parser)
    task, data = TASKS[arguments.task], data_folder()
    sample = task.load(data, arguments.splits)
    if arguments.most_identity:
        if task.load is samples.predicted_chains:
            parser.error("--most-identity needs superfamilies, which the predicted models lack")
        sample = samples.unlike_training(sample, data, arguments.most_identity)
    if not sample:
        parser.error("no chain is left: name one of this task's splits")
    show(" ".join([arguments.task, *arguments.splits]), task.score(product, sample))


if __name__ == "__main__":
    main()
