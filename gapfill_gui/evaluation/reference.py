"""Fills beside the residues that a reference sequence has in their place."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.tables import Cell, Column, Table
from gapfill_gui.evaluation.fill_measures import (
    MEASURE_COLUMNS,
    FillMeasures,
    mean_measures,
    measure_fills,
)
from gapfill_gui.filling.results import Candidate, ScaffoldResult
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.residues import ALPHABET, encode, merge_isoleucine, spell
from gapfill_gui.sequences.types import Gap, Record, Scaffold

MEAN_ROW = "Mean"
LEAST_IDENTITY = 0.6
# Aligning holds a table of this many cells, and the interpreter lock while it fills it.
_MOST_CELLS = 50_000_000
_MEAN_RESIDUE_MASS = 110
_WORD = 4

COLUMNS = (
    Column("scaffold", "Scaffold"),
    Column("gap", "Gap"),
    Column("fill", "Fill"),
    Column("reference", "Reference"),
    Column("reference_rank", "Its rank", tooltip="Where the reference's residues rank as a fill"),
    *MEASURE_COLUMNS,
    Column("note", "Note"),
)


@cache
def _aligner() -> Any:
    from Bio.Align import PairwiseAligner, substitution_matrices

    # X, which stands in for a gap's residues, is neutral.
    scores = np.pad(np.where(np.eye(len(ALPHABET)), 5.0, -3.0), (0, 1))
    matrix = substitution_matrices.Array(f"{ALPHABET}X", dims=2, data=scores)
    return PairwiseAligner(
        substitution_matrix=matrix, open_gap_score=-7, extend_gap_score=-0.1, end_gap_score=0
    )


def _comparable(residues: str) -> str:
    return spell(encode(merge_isoleucine(residues)))


def _likely_length(gap: Gap) -> int:
    if gap.length or not gap.mass:
        return gap.lengths[0] if gap.lengths else 1
    return max(round(gap.mass.value / _MEAN_RESIDUE_MASS), 1)


def _end_of_chain(beyond: str, gap: Gap, chemistry: Chemistry) -> str:
    """What an end gap stands for of `beyond`, which may run on into a signal peptide or a tag."""
    if gap.length or not gap.mass:
        return beyond[: gap.lengths[1]] if gap.lengths else beyond
    masses, wanted = chemistry.scale(gap.mass).residue_masses(), gap.mass.value
    sums = accumulate(masses.get(residue, _MEAN_RESIDUE_MASS) for residue in beyond)
    errors = [abs(mass - wanted) for mass in sums]
    return beyond[: errors.index(min(errors)) + 1] if errors else ""


def true_fills(scaffold: Scaffold, reference: Record, chemistry: Chemistry) -> list[str]:
    """What the reference has between each gap's flanks; empty where it has nothing.

    The known residues are aligned to it, so errors in them and I/L do not matter.
    """
    text, places = _comparable(scaffold.residues), list(range(len(scaffold.residues)))
    for gap in reversed(scaffold.gaps):
        at, length = gap.position, _likely_length(gap)
        text = text[:at] + "X" * length + text[at:]
        places[at:] = [place + length for place in places[at:]]
    target = _comparable(reference.residues)
    if len(text) * len(target) > _MOST_CELLS:
        raise InputError(f"{reference.name} and the scaffold are too long to compare.")
    ours, theirs = _aligner().align(text, target)[0].indices
    partner = theirs[ours >= 0][places].tolist()
    same = sum(at >= 0 and text[own] == target[at] for own, at in zip(places, partner, strict=True))
    if same < LEAST_IDENTITY * min(len(places), len(target)):
        raise InputError(f"{reference.name} does not resemble this scaffold.")

    fills = []
    for gap in scaffold.gaps:
        start = max(partner[: gap.position], default=-1) + 1
        stop = min((at for at in partner[gap.position :] if at >= 0), default=-1)
        if gap.position == 0:
            beyond = reference.residues[:stop][::-1]
            fills.append(_end_of_chain(beyond, gap, chemistry)[::-1])
        elif gap.position == len(places):
            fills.append(_end_of_chain(reference.residues[start:], gap, chemistry))
        else:
            fills.append(reference.residues[start:stop] if 0 < start < stop else "")
    return fills


def _words(residues: str) -> set[str]:
    text = merge_isoleucine(residues)
    return {text[start : start + _WORD] for start in range(len(text) - _WORD + 1)}


class References:
    """Finds a scaffold's reference: the one of its name, or else the one most like it."""

    def __init__(self, records: Sequence[Record]) -> None:
        if not records:
            raise InputError("There is no reference sequence to compare with.")
        self._records = records
        self._by_name = {record.name: record for record in records}
        self._words: list[set[str]] = []

    def of(self, scaffold: Scaffold) -> Record:
        if scaffold.name in self._by_name:
            return self._by_name[scaffold.name]
        self._words = self._words or [_words(record.residues) for record in self._records]
        own = _words(scaffold.residues)
        shared = [len(own & words) for words in self._words]
        return self._records[shared.index(max(shared))]


def _gap_rows(
    result: ScaffoldResult,
    reference: Record,
    chemistry: Chemistry,
    chosen: Sequence[Candidate | None],
) -> Iterator[tuple[list[Cell], FillMeasures | None]]:
    scaffold, scale, fault = result.scaffold, chemistry.scale(), ""
    try:
        truths = true_fills(scaffold, reference, chemistry)
    except InputError as error:
        truths, fault = [""] * len(result.gaps), str(error)
    for index, (gap, truth) in enumerate(zip(result.gaps, truths, strict=True)):
        ranked = [candidate.sequence for candidate in gap.candidates]
        own = chosen[index] if chosen else None
        fills = list(dict.fromkeys([own.sequence, *ranked])) if own else ranked
        measures, note = None, fault
        if not truth:
            note = fault or f"{reference.name} has no residues here."
        elif not set(truth) <= set(scale.residue_masses()):
            note = f"{reference.name} has unknown residues here."
        else:
            measures, note = measure_fills(fills, truth, scale), "" if fills else "No fill."
        rank = ranked.index(truth) + 1 if truth in ranked else None
        cells = measures or [None] * len(MEASURE_COLUMNS)
        yield [scaffold.name, index + 1, "".join(fills[:1]), truth, rank, *cells, note], measures


def compare_with_reference(
    results: Iterable[ScaffoldResult],
    references: Sequence[Record],
    chemistry: Chemistry,
    chosen: Iterable[Sequence[Candidate | None]] | None = None,
) -> Table:
    """A row a gap, then their means. A gap's `chosen` fill is judged in place of its first."""
    finder, picks = References(references), iter(chosen or ())
    rows, measured = [], []
    for result in results:
        pick = next(picks, ())
        if result.gaps:
            for row, measures in _gap_rows(result, finder.of(result.scaffold), chemistry, pick):
                rows.append(row)
                measured += [measures] if measures else []
    note = f"Over {len(measured):,} of {len(rows):,} gaps."
    return Table(
        COLUMNS, [*rows, [MEAN_ROW, None, None, None, None, *mean_measures(measured), note]]
    )
