"""The residues table: each residue of each finished chain, with its probability."""

from collections.abc import Iterable, Iterator

from gapfill_gui.common.tables import Cell, Column, Table
from gapfill_gui.jobs.fill.review import Review

COLUMNS = (
    Column("chain"),
    Column("position"),
    Column("residue"),
    Column("probability", spec=".4f"),
    Column("gap"),
)


def residues_table(reviews: Iterable[Review]) -> Table:
    """`gap` numbers the gap that a residue fills. One that the user wrote has no probability."""
    return Table(COLUMNS, [row for review in reviews for row in _rows(review)])


def _rows(review: Review) -> Iterator[tuple[Cell, ...]]:
    layout = review.layout
    chances = {layout.cell(each.position): each.probability for each in review.entry.assembled}
    for slot in layout.slots:
        if slot.fill:
            chances |= enumerate(slot.fill.candidate.residue_probabilities, slot.start)
    for cell, residue in enumerate(layout.letters):
        inside = layout.slot_at(cell)
        gap = inside.index + 1 if inside else None
        yield review.scaffold.name, cell + 1, residue, chances.get(cell), gap
