"""The table of a search's hits."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gapfill_gui.common.tables import Cell, Column
from gapfill_gui.sequences.types import Scaffold

if TYPE_CHECKING:
    from gapfill_gui.homologs.hits import Hit

HIT_COLUMNS = (
    Column("scaffold"),
    Column("rank"),
    Column("hit"),
    Column("identity", spec=".3f"),
    Column("coverage", spec=".3f"),
    Column("evalue", spec=".2g"),
    Column("residues"),
    Column("gaps"),
    Column("description"),
    Column("database"),
    Column("note"),
)


def hit_rows(
    scaffold: Scaffold, hits: Sequence["Hit"], database: str, residues: int | None
) -> Iterator[Sequence[Cell]]:
    """A row for each hit in a database of so many residues, or one that says there is none."""
    if not hits:
        yield note_row(scaffold.name, database, "No homolog was found.")
    for rank, hit in enumerate(hits, 1):
        yield (
            scaffold.name,
            rank,
            hit.record.name,
            hit.identity,
            hit.aligned / len(scaffold.residues),
            hit.evalue(residues) if residues else None,
            span_words(hit),
            gap_words(hit),
            hit.record.description,
            database,
            None,
        )


def note_row(scaffold: str, database: str | None, note: str) -> Sequence[Cell]:
    cells: dict[str, Cell] = {"scaffold": scaffold, "rank": 1, "database": database, "note": note}
    return [cells.get(column.name) for column in HIT_COLUMNS]


def span_words(hit: "Hit") -> str:
    """The known residues that a hit is aligned to, from 1, as a spreadsheet leaves them."""
    return ",".join(f"{start + 1}..{stop}" for start, stop in hit.spans)


def gap_words(hit: "Hit") -> str:
    return " ".join(str(index + 1) for index in hit.gaps)
