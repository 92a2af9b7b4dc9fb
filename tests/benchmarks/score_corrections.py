"""What `gapfill fill --correct` mends in real and simulated scaffolds, and changes in right ones.

I and L count as different. The published scaffolds get their homologs less the near copies of their
true sequences, which those files hold. Options after `--` go to the product.
"""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from Bio.Align import PairwiseAligner

from gapfill_gui.formats.sequences.files import read_records, read_scaffolds
from gapfill_gui.sequences.notation import write_scaffold
from gapfill_gui.sequences.types import Record, Scaffold
from gapfill_gui.training.data import data_folder
from tests.benchmarks.score_gaps import cases_in
from tests.benchmarks.scoring import (
    NEAR_COPY,
    Figures,
    Product,
    answer_figures,
    no_nearer_than,
    parse_with_product,
    parser_for,
    read_rows,
    scratch_folder,
    show,
    write_records,
)

# Some truths hold only the variable domains, so overhanging ends are free.
ALIGNER = PairwiseAligner(match_score=1, mismatch_score=-1, gap_score=-1.5, end_gap_score=0)
PUBLISHED = {"mabcampath": "mabcampath_scaffold.txt", "cah2": "cah2_scaffold.fasta"}


def _errors(sequence: str, truths: Sequence[Record]) -> int:
    """Substitutions and indels against the nearest truth."""
    truth = max(truths, key=lambda record: ALIGNER.score(sequence, record.residues))
    counts = ALIGNER.align(sequence, truth.residues)[0].counts()
    return counts.mismatches + counts.internal_gaps


def completed_figures(
    product: Product, scaffolds: Path, truths: Sequence[Record], homologs: Sequence[Record] = ()
) -> Figures:
    """Wrong residues in the completed scaffolds, fills included, without and with `--correct`."""
    with scratch_folder() as folder:
        completed = folder / "completed.fasta"
        fill = ["fill", scaffolds, "--fasta", completed]
        if homologs:
            fill += ["--homologs", write_records(folder / "homologs.fasta", homologs)]

        def errors(*options: str) -> list[int]:
            product.run(*fill, *options)
            return [_errors(chain.residues, truths) for chain in read_records(completed).items]

        before, after = errors(), errors("--correct")
    return {
        "n": len(before),
        "wrong_before": sum(before),
        "wrong_after": sum(after),
        "made_worse": sum(new > old for old, new in zip(before, after, strict=True)),
    }


def published_figures(product: Product, data: Path, name: str) -> Figures:
    folder = data / "gaps/published"
    (truth,) = read_records(folder / f"{name}_target.txt").items
    every = read_records(folder / f"{name}_homologs.txt").items
    homologs = no_nearer_than(NEAR_COPY, truth.residues, every)
    figures = completed_figures(product, folder / PUBLISHED[name], [truth], homologs)
    return figures | {"near_copies": len(every) - len(homologs)}


class Misread(NamedTuple):
    """Scaffolds as they were read, the same with their true known residues, and their homologs."""

    scaffolds: Sequence[Scaffold]
    truths: Sequence[Scaffold]
    homologs: Sequence[Record]


def misread_cases(data: Path, kind: str = "noisy", every: int = 1) -> list[Misread]:
    """The test cases, or one scaffold in `every`. Their `mass` scaffolds have no errors."""
    return [
        Misread(
            read_scaffolds(case / f"{kind}.fasta").items[::every],
            read_scaffolds(case / "mass.fasta").items[::every],
            read_records(case / "homologs.fasta.gz").items,
        )
        for case in cases_in(data / "gaps/cases")
    ]


def _suggestions(product: Product, sample: Misread) -> list[dict[str, str]]:
    with scratch_folder() as folder:
        written = (Record(each.name, write_scaffold(each)) for each in sample.scaffolds)
        scaffolds, table = write_records(folder / "in.fasta", written), folder / "corrections.csv"
        homologs = write_records(folder / "homologs.fasta", sample.homologs)
        product.run("fill", scaffolds, "--homologs", homologs, "--corrections", table)
        return read_rows(table)


def _differences(first: str, second: str) -> int:
    """Position by position. A residue that either lacks is a difference too."""
    return sum(a != b for a, b in zip_longest(first, second))


def suggestion_figures(product: Product, samples: Sequence[Misread]) -> Figures:
    """How often a suggestion is exactly right, and the wrong known residues that are left."""
    answers, known, before, mended = [], 0, 0, 0
    for sample in samples:
        truths = {truth.name: truth.residues for truth in sample.truths}
        known += sum(map(len, truths.values()))
        before += sum(_differences(each.residues, truths[each.name]) for each in sample.scaffolds)
        for row in _suggestions(product, sample):
            start = int(row["first_residue"]) - 1
            true = truths[row["scaffold"]][start : start + len(row["written"])]
            answers.append((row["suggested"] == true, float(row["probability"])))
            mended += _differences(row["written"], true) - _differences(row["suggested"], true)
    suggestions = answer_figures(answers)
    return {
        "n": known,
        "wrong_before": before,
        "wrong_after": before - mended,
        "suggestions": suggestions.pop("n"),
        **suggestions,
    }


def main():
    _, product = parse_with_product(parser_for(__doc__))
    data = data_folder()
    for name in PUBLISHED:
        show(name, published_figures(product, data, name))
    for path in sorted(data.glob("gaps/assemblies/*/*.fasta")):
        if path.stem != "truth":
            truths = read_records(path.with_stem("truth")).items
            show(f"{path.parent.name}, {path.stem}", completed_figures(product, path, truths))
    for kind in ("noisy", "mass"):
        show(f"cases, {kind}", suggestion_figures(product, misread_cases(data, kind)))


if __name__ == "__main__":
    main()
