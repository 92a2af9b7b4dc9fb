"""Chains beside their references: each gap's fills, and where the known residues differ."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from math import isnan
from typing import NamedTuple

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.tables import Cell, Column, Table
from gapfill_gui.evaluation.differences import DifferenceKind, compare_chains
from gapfill_gui.evaluation.fill_measures import (
    MEASURE_COLUMNS,
    FillMeasures,
    mean_measures,
    measure_fills,
)
from gapfill_gui.evaluation.true_fills import true_fills
from gapfill_gui.filling.joining import Joined
from gapfill_gui.filling.results import Candidate, ScaffoldResult
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.sequences.types import Record, Scaffold

MEAN_ROW = "Mean"
# Set by hand: the length of the words by which a scaffold is matched to a reference.
_WORD = 4

_ABOUT_GAPS = (
    Column("reference_rank", "Its rank", tooltip="Where the reference's residues rank as a fill"),
    *MEASURE_COLUMNS,
)
COLUMNS = (
    Column("scaffold", "Scaffold"),
    Column("gap", "Gap"),
    Column("fill", "This chain"),
    Column("reference", "Reference"),
    Column("position", "At", tooltip="In this chain, with its fills"),
    Column("reference_position", "In the reference at"),
    Column("difference", "Difference"),
    *_ABOUT_GAPS,
    Column("note", "Note"),
)

# A row's cells by column name. Those that are left out are empty.
_Row = dict[str, Cell]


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


def _gap_rows(comparison: Comparison) -> Iterator[tuple[_Row, FillMeasures | None]]:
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
        row: _Row = {
            "scaffold": scaffold.name,
            "gap": index + 1,
            "fill": "".join(fills[:1]),
            "reference": truth,
            "reference_rank": rank,
            "note": note,
        }
        yield row | _measure_cells(measures or ()), measures


def _measure_cells(measures: Iterable[Cell]) -> _Row:
    return dict(zip((column.name for column in MEASURE_COLUMNS), measures, strict=False))


def _difference_rows(comparison: Comparison) -> list[_Row]:
    """A row for each difference that reaches a known residue, and then one that sums them up.

    Where the gaps' own rows tell it all, there are none.
    """
    result, reference, _, chosen = comparison
    fills = result.first_sequences
    fills = [own.sequence if own else first for own, first in zip_longest(chosen, fills)]
    chain, named = Joined.of(result.scaffold, fills), {"scaffold": result.scaffold.name}
    try:
        found = compare_chains(chain.sequence, reference)
    except InputError as error:
        return [] if result.gaps else [{**named, "note": str(error)}]
    differences = [
        each
        for each in found.differences
        if not any(a <= each.start and each.start + len(each.residues) <= b for a, b in chain.spans)
    ]
    if result.gaps and not differences:
        return []
    rows: list[_Row] = [
        {
            **named,
            "fill": each.residues,
            "reference": each.theirs,
            "position": each.start + 1,
            "reference_position": each.their_start + 1,
            "difference": str(each.kind),
            "note": ""
            if isnan(each.shift) or not round(each.shift, 3)
            else f"{each.shift:+.3f} Da",
        }
        for each in differences
    ]
    leucines = sum(each.kind is DifferenceKind.LEUCINE for each in differences)
    words = (
        f"{found.identical:,} of {found.aligned:,} aligned residues are identical. Differences: "
        f"{len(differences):,}, of which only I or L: {leucines:,}. Reference: {reference.name}"
    )
    return [*rows, {**named, "note": words}]


def compare_with_references(comparisons: Iterable[Comparison]) -> Table:
    """For each chain, a row a gap and a row for each other difference; then the gaps' means.

    With no gap in any chain, the columns that measure fills are left out.
    """
    rows: list[_Row] = []
    measured: list[FillMeasures | None] = []
    for comparison in comparisons:
        for row, measures in _gap_rows(comparison) if comparison.result.gaps else ():
            rows.append(row)
            measured.append(measures)
        rows += _difference_rows(comparison)
    columns = COLUMNS if measured else tuple(c for c in COLUMNS if c not in _ABOUT_GAPS)
    if measured:
        judged = [measures for measures in measured if measures]
        note = f"Over {len(judged):,} of {len(measured):,} gaps."
        rows.append({"scaffold": MEAN_ROW, **_measure_cells(mean_measures(judged)), "note": note})
    return Table(columns, [[row.get(column.name) for column in columns] for row in rows])
