"""Trying any filler on gaps whose answers are known, and the tables of how it did."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple, TypeVar

import numpy as np

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.common.tables import Cell, Column, Table
from gapfill_gui.evaluation.fill_measures import (
    MEASURE_COLUMNS,
    FillMeasures,
    mean_measures,
    measure_fills,
)
from gapfill_gui.evaluation.simulated_gaps import (
    SPACING,
    GapKind,
    SimulatedScaffold,
    Span,
    choose_spans,
)
from gapfill_gui.filling.results import SURE, Candidate, Filler
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.sequences.types import Scaffold

Key = TypeVar("Key", bound=Hashable)

# Set by hand: the calibration table's rows.
_BINS = 5
# The normal distribution's 97.5th percentile.
_Z_95 = 1.96
# Set by hand: after so many draws with no new stretch, the scaffolds are taken to have no more.
_FRUITLESS_ROUNDS = 50


class Judgement(NamedTuple):
    """A gap's first fill, the probability stated for it, and the rank of the true one, from 1."""

    fill: str
    probability: float | None
    rank: int | None

    @property
    def right(self) -> bool:
        return self.rank == 1


@dataclass(frozen=True)
class Trial:
    """One hidden stretch and a method's first fill. Where mass is all that is known, I is L."""

    method: str
    kind: GapKind
    scaffold: str
    truth: str
    fill: str
    right: bool
    probability: float | None
    measures: FillMeasures


def choose_stretches(
    scaffolds: Sequence[Scaffold], count: int, lengths: Span, rng: np.random.Generator
) -> list[tuple[Scaffold, list[Span]]]:
    """Up to `count` different stretches to hide. Scaffolds are reused until there are enough."""
    chosen: list[tuple[Scaffold, list[Span]]] = []
    used: set[tuple[int, Span]] = set()
    fruitless = 0
    while len(used) < count and fruitless < _FRUITLESS_ROUNDS:
        fruitless += 1
        for index in rng.permutation(len(scaffolds)).tolist():
            drawn = choose_spans(scaffolds[index], rng, lengths)
            if spans := [span for span in drawn if (index, span) not in used][: count - len(used)]:
                used.update((index, span) for span in spans)
                chosen.append((scaffolds[index], spans))
                fruitless = 0
            if len(used) == count:
                break
    if not chosen:
        raise InputError(
            f"There is no stretch to hide: that needs over {SPACING[0] + lengths[0]} known "
            "residues, some of them in a row. Use a longer sequence, or test on homologs."
        )
    return chosen


def judge_fills(candidates: Sequence[Candidate], truth: str, isoleucine_apart: bool) -> Judgement:
    """Compare a gap's ranked fills with the truth.

    Unless `isoleucine_apart`, I is written L, and the probabilities of a fill's spellings add up.

    >>> fills = [Candidate("ALK", 0, probability=0.5), Candidate("AIK", 0, probability=0.25)]
    >>> judge_fills(fills, "AIK", isoleucine_apart=True)
    Judgement(fill='ALK', probability=0.5, rank=2)
    >>> judge_fills(fills, "AIK", isoleucine_apart=False)
    Judgement(fill='ALK', probability=0.75, rank=1)
    """
    spell = str if isoleucine_apart else merge_isoleucine
    fills = [spell(candidate.sequence) for candidate in candidates]
    stated = [
        candidate.probability
        for candidate, fill in zip(candidates, fills, strict=True)
        if fill == fills[0] and candidate.probability is not None
    ]
    return Judgement(
        fills[0] if fills else "",
        min(sum(stated), 1) if stated else None,
        fills.index(spell(truth)) + 1 if spell(truth) in fills else None,
    )


def try_filler(
    method: str,
    filler: Filler,
    kind: GapKind,
    hidden: SimulatedScaffold,
    progress: Progress = UNWATCHED,
) -> list[Trial]:
    """Fill a scaffold and judge each hidden stretch. `method` names the filler in the tables."""
    gaps, trials = filler.fill(hidden.scaffold, progress).gaps, []
    for index, truth in hidden.answers.items():
        fills = [candidate.sequence for candidate in gaps[index].candidates]
        judged = judge_fills(gaps[index].candidates, truth, kind == GapKind.LENGTH)
        trials.append(
            Trial(
                method=method,
                kind=kind,
                scaffold=hidden.scaffold.name,
                truth=truth,
                fill=fills[0] if fills else "",
                right=judged.right,
                probability=judged.probability,
                measures=measure_fills(fills, truth),
            )
        )
    return trials


def _grouped(trials: Iterable[Trial], key: Callable[[Trial], Key]) -> dict[Key, list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[key(trial)].append(trial)
    return groups


def _series(trials: Iterable[Trial]) -> dict[tuple[str, str], list[Trial]]:
    return _grouped(trials, lambda trial: (trial.method, trial.kind.value))


def wilson_interval(right: int, count: int) -> tuple[float, float]:
    """The 95% interval of a share.

    >>> [round(end, 3) for end in wilson_interval(9, 10)]
    [0.596, 0.982]
    """
    spread = _Z_95 * (right * (count - right) / count + _Z_95**2 / 4) ** 0.5
    centre, scale = right + _Z_95**2 / 2, count + _Z_95**2
    return max((centre - spread) / scale, 0.0), min((centre + spread) / scale, 1.0)


def _tally(trials: Sequence[Trial]) -> list[Cell]:
    right = sum(trial.right for trial in trials)
    return [len(trials), right / len(trials), *wilson_interval(right, len(trials))]


_SERIES = (Column("method", "Method"), Column("gap_given_as", "Gap given as"))
_RIGHT = "The first fill is the hidden stretch; for a gap of known mass, I and L count as one"
_TALLY = (
    Column("gaps", "Gaps", "d"),
    Column("right", "Right", ".3f", _RIGHT),
    Column(
        "right_low", "At worst", ".3f", "The low end of its 95% interval, were the gaps independent"
    ),
    Column("right_high", "At best", ".3f", "The high end of that interval"),
)


def summary_table(trials: Iterable[Trial]) -> Table:
    """A row for each method and kind of gap, with the measures of the paper's Table 11."""
    rows = []
    for series, group in _series(trials).items():
        stated = [trial.probability for trial in group if trial.probability is not None]
        sure = [trial.right for trial in group if (trial.probability or 0) >= SURE]
        rows.append(
            [
                *series,
                *_tally(group),
                fmean(stated) if stated else None,
                len(sure) if stated else None,
                fmean(sure) if sure else None,
                *mean_measures([trial.measures for trial in group]),
            ]
        )
    stated_columns = (
        Column("stated", "Expected right", ".3f", "The mean probability stated for the first fill"),
        Column(
            "sure_gaps",
            f"Fills at {SURE:.0%}+",
            "d",
            f"Gaps whose first fill is stated at {SURE} or more",
        ),
        Column("sure_right", "Of those, right", ".3f", "Of those, the share that is right"),
    )
    return Table((*_SERIES, *_TALLY, *stated_columns, *MEASURE_COLUMNS), rows)


def length_table(trials: Iterable[Trial]) -> Table:
    """The share of right fills for each method, kind of gap and length of hidden stretch."""
    rows = [
        [*series, length, *_tally(group)]
        for series, members in _series(trials).items()
        for length, group in sorted(_grouped(members, lambda trial: len(trial.truth)).items())
    ]
    return Table((*_SERIES, Column("length", "Length", "d"), *_TALLY), rows)


def calibration_table(trials: Iterable[Trial]) -> Table:
    """Stated against observed probability, in equal bins, for the methods that state one."""

    def bin_of(trial: Trial) -> int:
        return min(int((trial.probability or 0) * _BINS), _BINS - 1)

    rows = [
        [*series, fmean(trial.probability or 0 for trial in group), *_tally(group)]
        for series, members in _series(t for t in trials if t.probability is not None).items()
        for _, group in sorted(_grouped(members, bin_of).items())
    ]
    return Table((*_SERIES, Column("stated", "Expected right", ".3f"), *_TALLY), rows)


def trial_table(trials: Iterable[Trial]) -> Table:
    """A row for each hidden stretch, with its first fill and that fill's measures."""
    columns = (
        *_SERIES,
        Column("scaffold", "Scaffold"),
        Column("hidden", "Hidden"),
        Column("fill", "Fill"),
        Column("right", "Right", "d", _RIGHT),
        Column("probability", "Probability", ".4g"),
        *MEASURE_COLUMNS,
    )
    rows = [
        [
            t.method,
            t.kind.value,
            t.scaffold,
            t.truth,
            t.fill,
            int(t.right),
            t.probability,
            *t.measures,
        ]
        for t in trials
    ]
    return Table(columns, rows)


def trial_tables(trials: Sequence[Trial]) -> dict[str, Table]:
    """Every table of a test, by the name of its file."""
    return {
        "summary": summary_table(trials),
        "by-length": length_table(trials),
        "calibration": calibration_table(trials),
        "gaps": trial_table(trials),
    }
