"""Score `gapfill fill` on folders of gaps with known answers.

    python -m tests.benchmarks.score_gaps cases
    python -m tests.benchmarks.score_gaps cases/globin --kinds length,mass -- --method ensemble
    python -m tests.benchmarks.score_gaps peptide_cases --kinds length,mass --without peptides

Folders are named from $GAPFILL_DATA/gaps. A case's homologs, reads and fragments are passed to the
product. I and L count as one, except in length gaps. Options after `--` go to the product.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from gapfill_gui.evaluation.simulated_gaps import GapKind, SimulatedScaffold
from gapfill_gui.evaluation.trials import Judgement, Trial, judge_fills
from gapfill_gui.filling.results import Candidate
from gapfill_gui.formats.sequences.files import read_scaffolds
from gapfill_gui.training.data import data_folder
from tests.benchmarks.scoring import (
    Figures,
    Product,
    Row,
    answer_figures,
    mean,
    parse_with_product,
    parser_for,
    read_rows,
    scratch_folder,
    show,
)

# By the product's flag, the file that a case may have.
EVIDENCE = {
    "homologs": "homologs.fasta.gz",
    "peptides": "peptides.csv",
    "spectra": "fragments.msalign.gz",
}


def cases_in(folder: Path) -> list[Path]:
    """The folder itself if it is a case, or else the cases in it."""
    cases = [truth.parent for truth in sorted(folder.glob("**/truth.tsv"))]
    if not cases:
        raise SystemExit(f"There is no case, with its truth.tsv, in {folder}.")
    return cases


def hidden_scaffolds(case: Path, kind: str) -> list[SimulatedScaffold]:
    """A case's scaffolds with their answers, for a filler that runs in this process."""
    answers = defaultdict(dict)
    for row in read_rows(case / "truth.tsv"):
        answers[row["scaffold"]][int(row["gap"]) - 1] = row["sequence"]
    scaffolds = read_scaffolds(case / f"{kind}.fasta").items
    return [SimulatedScaffold(scaffold, answers[scaffold.name]) for scaffold in scaffolds]


def judge_table(rows: Sequence[Row], truths: Sequence[Row], kind: str) -> list[Judgement]:
    """Compare a table of candidates with a case's truth. A gap that it lacks is a miss."""
    fills = defaultdict(list)
    for row in sorted(rows, key=lambda row: int(row["rank"] or 1)):
        if row["sequence"]:
            stated = float(row["probability"]) if row["probability"] else None
            fill = Candidate(row["sequence"], mass=0, probability=stated)
            fills[row["scaffold"], row["gap"]].append(fill)
    apart = kind == GapKind.LENGTH
    return [judge_fills(fills[t["scaffold"], t["gap"]], t["sequence"], apart) for t in truths]


def judge_case(
    product: Product, case: Path, kind: str, without: Collection[str] = (), every: int = 1
) -> list[Judgement]:
    """Fill a case's scaffolds, or one in `every` of them, with the evidence that it has."""
    evidence = []
    for flag, name in EVIDENCE.items():
        if flag not in without and (case / name).exists():
            evidence += [f"--{flag}", case / name]
    # Cut as text, so that the product reads each scaffold just as the case spells it.
    entries = re.split(r"^>", (case / f"{kind}.fasta").read_text(), flags=re.MULTILINE)[1::every]
    with scratch_folder() as folder:
        (folder / "scaffolds.fasta").write_text("".join(f">{entry}" for entry in entries))
        rows = product.run("fill", folder / "scaffolds.fasta", *evidence)
    names = {entry.split()[0] for entry in entries}
    truths = [row for row in read_rows(case / "truth.tsv") if row["scaffold"] in names]
    return judge_table(rows, truths, kind)


def fill_figures(gaps: Sequence[Judgement | Trial]) -> Figures:
    return answer_figures([(gap.right, gap.probability) for gap in gaps])


def case_figures(cases: Sequence[Sequence[Judgement]]) -> Figures:
    """`top1` and `top5` are means over the cases; the other figures pool their gaps."""

    def recovered(within: int) -> float:
        ranks = range(1, within + 1)
        return mean([mean([gap.rank in ranks for gap in case]) for case in cases])

    pooled = fill_figures([gap for case in cases for gap in case])
    return {"top1": recovered(1), "top5": recovered(5), **pooled}


def main():
    parser = parser_for(__doc__)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--kinds", default=",".join(GapKind), help="names of scaffold files")
    parser.add_argument("--without", nargs="+", choices=EVIDENCE, default=[])
    arguments, product = parse_with_product(parser)
    cases = [case for name in arguments.folders for case in cases_in(data_folder() / "gaps" / name)]
    for kind in arguments.kinds.split(","):
        judged = [judge_case(product, case, kind, arguments.without) for case in cases]
        for case, gaps in zip(cases, judged, strict=True):
            show(f"  {case.name}", fill_figures(gaps))
        show(kind, case_figures(judged))


if __name__ == "__main__":
    main()
