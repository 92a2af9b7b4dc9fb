"""The check before ordering, as a table."""

from collections.abc import Iterable

from gapfill_gui.common.tables import Cell, Column, Table
from gapfill_gui.jobs.fill.checklist import Check, checklist
from gapfill_gui.jobs.fill.review import Review

CHECK_COLUMNS = (Column("check", "Check"), Column("place", "Place"), Column("note", "What to know"))
_COLUMNS = (
    Column("scaffold", "Scaffold"),
    *CHECK_COLUMNS,
    Column("gap", "Gap"),
    Column("first_residue", "First residue"),
    Column("last_residue", "Last residue"),
)


def check_cells(check: Check) -> list[Cell]:
    """A line's cells under `CHECK_COLUMNS`."""
    return [check.kind.value, check.place, check.words]


def checklist_table(reviews: Iterable[Review], best: bool = True) -> Table:
    """A row for each line of each chain's checklist. Residues count from 1, fills included."""
    rows: list[list[Cell]] = []
    for review in reviews:
        for check in checklist(review, best):
            span = (check.cells[0] + 1, check.cells[1]) if check.cells else (None, None)
            gap = None if check.gap is None else check.gap + 1
            rows.append([review.scaffold.name, *check_cells(check), gap, *span])
    return Table(_COLUMNS, rows)
