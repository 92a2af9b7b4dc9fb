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
