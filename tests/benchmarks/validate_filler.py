"""Accuracy and calibration of the default filler with good, few, far and wrong homologs.

python -m tests.benchmarks.validate_filler           the validation families: tune on these
python -m tests.benchmarks.validate_filler --cases   the test cases: never tune on these

With `--database FILE`, a target's homologs are its own hits there instead, less near copies.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gapfill_gui.evaluation.simulated_gaps import GapKind, SimulatedScaffold, cut_gaps
from gapfill_gui.evaluation.trials import Trial, try_filler
from gapfill_gui.formats.sequences.files import read_records
from gapfill_gui.homologs.database import Database, open_database
from gapfill_gui.homologs.search import homologs_in
from gapfill_gui.jobs.fill.fillers import FillSettings, make_filler
from gapfill_gui.sequences.types import Record
from gapfill_gui.training.data import data_folder
from gapfill_gui.training.filler.examples import HELD_OUT, Family
from tests.benchmarks.score_gaps import cases_in, fill_figures, hidden_scaffolds
from tests.benchmarks.scoring import NEAR_COPY, no_nearer_than, parser_for, show

CONDITIONS = ("all", "ten", "far", "wrong")
FAR_IDENTITY = 0.5


class Target(NamedTuple):
    """A protein, its homologs, and its gaps written in each way."""

    protein: Record
    homologs: Sequence[Record]
    hidden: dict[GapKind, SimulatedScaffold]


def validation_families(data: Path, count: int) -> Iterator[list[Target]]:
    rng = np.random.default_rng(0)
    for name in HELD_OUT:
        family = Family(data / f"gaps/families/{name}.fasta.gz")
        chosen = [family.targets[i] for i in rng.choice(len(family.targets), count, replace=False)]
        yield [
            Target(
                protein,
                family.homologs_of(protein, 1000, 0.975, rng),
                {kind: cut_gaps(protein, kind, rng) for kind in GapKind},
            )
            for protein in chosen
        ]


def case_families(data: Path, count: int) -> Iterator[list[Target]]:
    for case in cases_in(data / "gaps/cases"):
        homologs = read_records(case / "homologs.fasta.gz").items
        kinds = {kind: hidden_scaffolds(case, kind) for kind in GapKind}
        yield [
            Target(protein, homologs, {kind: kinds[kind][number] for kind in kinds})
            for number, protein in enumerate(read_records(case / "targets.fasta").items[:count])
        ]


def with_hits(target: Target, database: Database) -> Target:
    hits = homologs_in(database, target.hidden[GapKind.MASS].scaffold)
    return target._replace(homologs=no_nearer_than(NEAR_COPY, target.protein.residues, hits))


def trials(
    families: Sequence[Sequence[Target]], condition: str, kinds: Sequence[GapKind]
) -> dict[GapKind, list[Trial]]:
    rng, found = np.random.default_rng(0), defaultdict(list)
    for number, family in enumerate(families):
        for protein, homologs, hidden in family:
            if condition == "ten":
                homologs = [homologs[i] for i in rng.permutation(len(homologs))[:10]]
            elif condition == "far":
                homologs = no_nearer_than(FAR_IDENTITY, protein.residues, homologs)
            elif condition == "wrong":
                homologs = families[number - 1][0].homologs
            filler = make_filler(FillSettings(), homologs)
            for kind in kinds:
                found[kind] += try_filler(condition, filler, kind, hidden[kind])
    return found


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--cases", action="store_true")
    parser.add_argument("--database", type=Path)
    parser.add_argument("--targets", type=int, default=30, help="of each family")
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=CONDITIONS)
    parser.add_argument("--kinds", nargs="+", type=GapKind, default=list(GapKind))
    arguments = parser.parse_args()
    source = case_families if arguments.cases else validation_families
    families = list(source(data_folder(), arguments.targets))
    if arguments.database:
        database = open_database(arguments.database)
        families = [[with_hits(target, database) for target in family] for family in families]
    for condition in arguments.conditions:
        for kind, found in trials(families, condition, arguments.kinds).items():
            show(f"{condition}, {kind}", fill_figures(found))


if __name__ == "__main__":
    main()
