"""How well the check of known residues finds what is wrong, and leaves alone what is right.

    python -m tests.benchmarks.score_audit RUN

Run         Scaffolds                                            Given
assemblies  the real assemblies of `gaps/assemblies`             nothing: the marks are counted
simulated   proteins of `families` not fitted on, with errors    homologs or germlines: the same
germlines   the nearest germlines of `assembly`'s antibodies     their real reads: `--correct`
true        the true chains of `assembly`                        the same

`assemblies` only measures: tune the marks on `simulated`. I and L count as one.
"""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from gapfill_gui.antibodies.templates import germline_homologs
from gapfill_gui.common.progress import UNWATCHED
from gapfill_gui.formats.reads.files import load_reads
from gapfill_gui.formats.sequences.files import read_records
from gapfill_gui.jobs.fill.audit import places
from gapfill_gui.jobs.fill.entry import ScaffoldEntry
from gapfill_gui.jobs.fill.inputs import FillInputs, ReadFile
from gapfill_gui.jobs.fill.job import Correcting, fill_entry
from gapfill_gui.jobs.fill.prepared import InputCache
from gapfill_gui.sequences.reads import ReadSet
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.sequences.types import Record, Scaffold
from gapfill_gui.training import simulated_reads
from gapfill_gui.training.data import data_folder
from tests.benchmarks.score_assembly import ALIGNER, read_files, read_truths
from tests.benchmarks.scoring import Figures, parser_for, show


def _review(residues: str, prepared, correcting: Correcting):
    return fill_entry(prepared, ScaffoldEntry.of(Scaffold("", residues)), correcting=correcting)


def _marked(spans: Iterable, size: int) -> np.ndarray:
    marked = np.zeros(size, bool)
    for span in spans:
        marked[span.start : span.stop] = True
    return marked


def _judged(chain: str, truths: Sequence[Record]) -> tuple[np.ndarray, np.ndarray]:
    """Which residues are wrong, and which are right. Those beyond the truth's ends are neither."""
    chain = merge_isoleucine(chain)
    truth = max(
        (merge_isoleucine(t.residues) for t in truths), key=lambda t: ALIGNER.score(t, chain)
    )
    true, given = ALIGNER.align(truth, chain)[0].indices
    paired = np.flatnonzero((true >= 0) & (given >= 0))
    right, scored = np.zeros((2, len(chain)), bool)
    right[given[paired]] = np.array([*truth])[true[paired]] == np.array([*chain])[given[paired]]
    scored[given[paired[0]] : given[paired[-1]] + 1] = True
    return scored & ~right, right


def _mark_figures(chains: Sequence[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> Figures:
    marked, wrong, right = map(np.concatenate, zip(*chains, strict=True))
    return {
        "n": int(wrong.sum()),
        "right": int(right.sum()),
        "wrong_marked": float(marked[wrong].mean()) if wrong.any() else np.nan,
        "right_marked": float(marked[right].mean()),
    }


def assemblies(data: Path) -> dict[str, Figures]:
    prepared, by_file = InputCache().prepare(FillInputs(), UNWATCHED), {}
    for path in sorted(data.glob("gaps/assemblies/*/*.fasta")):
        truths = read_records(path.with_stem("truth")).items
        by_file[f"{path.parent.name}, {path.stem}"] = [
            (
                _marked(places(_review(chain, prepared, Correcting.LIST)), len(chain)),
                *_judged(chain, truths),
            )
            for chain in (record.residues for record in read_records(path).items)
        ]
    every = [chain for name, chains in by_file.items() if "truth" not in name for chain in chains]
    return {name: _mark_figures(chains) for name, chains in (by_file | {"all": every}).items()}


def simulated(data: Path, count: int = 300) -> dict[str, Figures]:
    from gapfill_gui.training.unusual import ANTIBODIES, spoiled_proteins

    by_name = simulated_reads.families(data)
    antibodies, rng = by_name.pop(ANTIBODIES)[1::2], np.random.default_rng(1)
    drawn = spoiled_proteins(antibodies, simulated_reads.scoring_half(by_name), rng)
    chains = [
        (_marked(compared.flags(), len(wrong)), np.array(wrong), ~np.array(wrong))
        for (_, wrong), compared in islice(drawn, count)
    ]
    return {"antibodies": _mark_figures(chains[::2]), "others": _mark_figures(chains[1::2])}


def _errors(chain: str, truth: str) -> int:
    """Wrong, missing and extra residues. A lower-case residue of the truth is not scored."""
    merged = merge_isoleucine(truth.upper()), merge_isoleucine(chain)
    columns = ALIGNER.align(*merged)[0].indices.T
    return sum(
        true < 0 or (truth[true].isupper() and (given < 0 or merged[0][true] != merged[1][given]))
        for true, given in columns.tolist()
    )


def _germline(truth) -> str:
    """The nearest V and J genes, joined with no CDR3 between, and the true constant region."""
    variable, rest = truth.residues[: truth.v_end].upper(), truth.residues[truth.v_end :].upper()
    return germline_homologs(Scaffold("", variable))[0].residues.replace("X", "") + rest


def corrected(data: Path, from_germlines: bool, share: float = 1) -> dict[str, Figures]:
    """Errors before and after `--correct`, given that `share` of each sample's reads."""
    figures, rng = {}, np.random.default_rng(1)
    for sample in sorted((data / "assembly").iterdir()):
        truths = [each for each in read_truths(sample) if each.v_end or not from_germlines]
        if not truths:
            continue
        read_sets = [load_reads(path) for path in read_files(sample)]
        if share < 1:
            read_sets = [ReadSet.of(r for s in read_sets for r in s if rng.random() < share)]
        prepared = InputCache().prepare(
            FillInputs(reads=tuple(map(ReadFile, read_sets))), UNWATCHED
        )
        before = after = 0
        for truth in truths:
            given = _germline(truth) if from_germlines else truth.residues.upper()
            review = _review(given, prepared, Correcting.APPLY)
            chain = review.scaffold.residues
            before += _errors(given, truth.residues)
            after += _errors(chain, truth.residues)
        figures[sample.name] = {
            "n": sum(len(truth.residues) for truth in truths),
            "wrong_before": before,
            "wrong_after": after,
        }
    names = next(iter(figures.values()))
    return figures | {"all": {name: sum(each[name] for each in figures.values()) for name in names}}


def main():
    parser = parser_for(__doc__)
    parser.add_argument("run", choices=("assemblies", "simulated", "germlines", "true"))
    parser.add_argument("--share", type=float, default=1, help="of the reads to keep")
    arguments, data = parser.parse_args(), data_folder()
    if arguments.run in ("germlines", "true"):
        figures = corrected(data, arguments.run == "germlines", arguments.share)
    else:
        figures = {"assemblies": assemblies, "simulated": simulated}[arguments.run](data)
    for label, each in figures.items():
        show(label, each)


if __name__ == "__main__":
    main()
