"""Accuracy and calibration of the default filler with good, few, far and wrong homologs.

python -m tests.benchmarks.validate_filler DATA/gaps           families held out of the fit
python -m tests.benchmarks.validate_filler DATA/gaps --cases   the test cases: never tune on these
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gapfill_gui.common.metrics import calibration_error
from gapfill_gui.evaluation.simulated_gaps import GapKind, SimulatedScaffold, cut_gaps
from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.formats.sequences.files import read_records, read_scaffolds
from gapfill_gui.homologs.alignment import align
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.residues import encode, merge_isoleucine
from gapfill_gui.sequences.types import Record
from gapfill_gui.training.filler.examples import HELD_OUT, Family

CONDITIONS = ("all", "ten", "far", "wrong")
Case = tuple[Record, list[Record], dict[GapKind, SimulatedScaffold]]


def held_out_cases(folder: Path, count: int) -> Iterator[list[Case]]:
    rng = np.random.default_rng(0)
    for name in HELD_OUT:
        family = Family(folder / "families" / f"{name}.fasta.gz")
        targets = [family.targets[i] for i in rng.choice(len(family.targets), count, replace=False)]
        yield [
            (t, family.homologs_of(t, 1000, 0.975, rng), {k: cut_gaps(t, k, rng) for k in GapKind})
            for t in targets
        ]


def test_cases(folder: Path, count: int) -> Iterator[list[Case]]:
    for case in sorted((folder / "cases").iterdir()):
        answers = defaultdict(dict)
        with (case / "truth.tsv").open() as stream:
            for row in csv.DictReader(stream, delimiter="\t"):
                answers[row["scaffold"]][int(row["gap"]) - 1] = row["sequence"]
        homologs = list(read_records(case / "homologs.fasta.gz").items)
        kinds = {kind: read_scaffolds(case / f"{kind}.fasta").items for kind in GapKind}
        yield [
            (t, homologs, {k: SimulatedScaffold(kinds[k][i], answers[t.name]) for k in kinds})
            for i, t in enumerate(read_records(case / "targets.fasta").items[:count])
        ]


def _far(target: Record, homologs: list[Record]) -> list[Record]:
    query = encode(target.residues)
    aligned = align(query, homologs)
    identity = ((aligned.columns() == query) & aligned.inside).sum(1) / aligned.inside.sum(1)
    return [record for record, share in zip(aligned.records, identity, strict=True) if share <= 0.5]


def outcomes(families: list[list[Case]], condition: str, kinds: list[GapKind]) -> dict:
    """By kind, each gap's stated probability and whether its first fill was right."""
    rng, found = np.random.default_rng(0), defaultdict(list)
    for number, family in enumerate(families):
        for target, homologs, scaffolds in family:
            if condition == "ten":
                homologs = [homologs[i] for i in rng.permutation(len(homologs))[:10]]
            elif condition == "far":
                homologs = _far(target, homologs)
            elif condition == "wrong":
                homologs = families[number - 1][0][1]
            filler = MosaicFiller(homologs, Chemistry())
            for kind in kinds:
                same = str if kind == GapKind.LENGTH else merge_isoleucine
                for index, gap in enumerate(filler.fill(scaffolds[kind].scaffold).gaps):
                    fills = [same(fill.sequence) for fill in gap.candidates]
                    stated = sum(
                        c.probability for c in gap.candidates if same(c.sequence) == fills[0]
                    )
                    found[kind].append(
                        (stated, fills[:1] == [same(scaffolds[kind].answers[index])])
                    )
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gaps", type=Path)
    parser.add_argument("--cases", action="store_true")
    parser.add_argument("--targets", type=int, default=30, help="of each family")
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=CONDITIONS)
    parser.add_argument("--kinds", nargs="+", type=GapKind, default=list(GapKind))
    arguments = parser.parse_args()
    source = test_cases if arguments.cases else held_out_cases
    families = list(source(arguments.gaps, arguments.targets))
    for condition in arguments.conditions:
        for kind, pairs in outcomes(families, condition, arguments.kinds).items():
            stated, right = np.array(pairs).T
            sure = stated >= 0.9
            print(
                f"{condition:6}{kind:8} gaps={len(right)} right={right.mean():.3f} "
                f"stated={stated.mean():.3f} ece={calibration_error(stated, right):.3f} "
                f"sure={sure.sum()} sure_right={right[sure].sum():.0f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
