"""The table that results become, for the window, the command line and exports alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

Cell = str | int | float | None


@dataclass(frozen=True)
class Column:
    """`name` heads an export; the window shows `title` and `tooltip`; `spec` formats numbers."""

    name: str
    title: str = ""
    spec: str = ""
    tooltip: str = ""


@dataclass(frozen=True)
class Table:
    """Typed cells: a `str` is always text and `None` is empty. `rows` may be a one-pass stream."""

    columns: Sequence[Column]
    rows: Iterable[Sequence[Cell]]

    def records(self) -> list[dict[str, Cell]]:
        """The rows as dictionaries by column name, with numbers unrounded. Uses up a stream.

        >>> Table([Column("gap"), Column("sequence")], [(1, "ASQ"), (2, None)]).records()
        [{'gap': 1, 'sequence': 'ASQ'}, {'gap': 2, 'sequence': None}]
        """
        names = [column.name for column in self.columns]
        return [dict(zip(names, map(_plain, row), strict=True)) for row in self.rows]


def _plain(cell: Cell) -> Cell:
    """A float of numpy's would print with its type's name around it."""
    return float(cell) if isinstance(cell, float) else cell
