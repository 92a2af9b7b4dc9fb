"""Fills beside the residues that a reference sequence has in their place."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.tables import Cell, Column, Table
from gapfill_gui.evaluation.fill_measures import (
    MEASURE_COLUMNS,
    FillMeasures,
    mean_measures,
    measure_fills,
)
from gapfill_gui.evaluation.true_fills import true_fills
from gapfill_gui.filling.results import Candidate, ScaffoldResult
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.sequences.types import Record, Scaffold

MEAN_ROW = "Mean"
# Set by hand: the length of the words by which a scaffold is matched to a reference.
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


class Comparison(NamedTuple):
    """A filled scaffold and its reference. A `chosen` fill is judged in place of the first."""

    result: ScaffoldResult
    reference: Record
    chemistry: Chemistry
    chosen: Sequence[Candidate | None] = ()


def _gap_rows(comparison: Comparison) -> Iterator[tuple[list[Cell], FillMeasures | None]]:
    result, reference, chemistry, chosen = comparison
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


def compare_with_references(comparisons: Iterable[Comparison]) -> Table:
    """A table of fills beside the references' residues: a row a gap, and then their means."""
    rows, measured = [], []
    for comparison in comparisons:
        if comparison.result.gaps:
            for row, measures in _gap_rows(comparison):
                rows.append(row)
                measured += [measures] if measures else []
    note = f"Over {len(measured):,} of {len(rows):,} gaps."
    return Table(
        COLUMNS, [*rows, [MEAN_ROW, None, None, None, None, *mean_measures(measured), note]]
    )
