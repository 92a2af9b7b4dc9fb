"""Tables of reads: where the heading is, and which column holds the reads."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from gapfill_gui.common.errors import InputError
from gapfill_gui.formats.reads.columns import EMPTY_CELLS, READ_HEADINGS, ReadColumns
from gapfill_gui.formats.reads.lists import is_list
from gapfill_gui.formats.reads.spelling import looks_like_read
from gapfill_gui.formats.tables import (
    DELIMITERS,
    cell_of,
    find_delimiter,
    heading_key,
    split_line,
    split_rows,
)

# mzTab's metadata, and its peptide section, which repeats the PSM section without the scores.
_MZTAB_OTHER_LINES = ("mtd", "peh")
_NUMBER = re.compile(r"-?\d[\d.,]*")


class UnknownColumnsError(InputError):
    """A table whose column of reads the user must name; `likely` looks most like one."""

    def __init__(self, name: str, columns: Sequence[str], likely: str) -> None:
        super().__init__(name, tuple(columns), likely)
        self.name, self.columns, self.likely = name, tuple(columns), likely

    def __str__(self) -> str:
        return f"Which column of {self.name} holds the reads? It has: {', '.join(self.columns)}."


class TableLayout(NamedTuple):
    """How to read a table. `first_row` counts the lines above its rows that are not blank."""

    delimiter: str
    first_row: int
    columns: ReadColumns


def known_layout(head: Sequence[str], name: str, column: str | None) -> TableLayout | None:
    """The layout of a table whose heading has the user's `column`, or one that a tool writes."""
    layout = _under_heading(head, name, [heading_key(column)]) if column else None
    if layout or (column and column.isdecimal()):
        return layout
    return _under_heading(head, name, READ_HEADINGS)


def chosen_layout(head: Sequence[str], name: str, column: str | None) -> TableLayout | None:
    """The layout of any other table, perhaps one without a heading; None if no cell is a read.

    Raises `UnknownColumnsError` unless `column` is one of its headings or numbers.
    """
    delimiter = find_delimiter(head)
    rows = [split_line(line, delimiter) for line in head]
    width = max(map(len, rows), default=0)
    counts = [sum(looks_like_read(cell_of(row, i)) for row in rows) for i in range(width)]
    if not any(counts):
        return None
    likely = counts.index(max(counts))
    full = [n for n, row in enumerate(rows) if len(row) > likely]
    # A heading holds no number, though in capitals it may look like a read.
    numeric = (n for n in full if any(_NUMBER.fullmatch(cell) for cell in rows[n]))
    first = next(chain(numeric, (n for n in full if looks_like_read(rows[n][likely]))))
    above = dict(enumerate(rows[first - 1])) if first else {}
    headings = [above.get(i, "").strip() or f"column {i + 1}" for i in range(len(rows[first]))]
    for index, heading in enumerate(headings):
        if column in (heading, str(index + 1)):
            return TableLayout(delimiter, first, ReadColumns(headings, index, head))
    raise UnknownColumnsError(name, headings, headings[likely])


def _under_heading(head: Sequence[str], name: str, wanted: Sequence[str]) -> TableLayout | None:
    """The layout under the first line that has one of the `wanted` heading keys."""
    found = find_delimiter(head)
    for number, line in enumerate(head):
        # Under a lone heading, commas and spaces are part of the read, as in DeepNovo's A,Cmod,K.
        delimiter = found if found in DELIMITERS and found in line else "\t"
        keys = [heading_key(cell) for cell in split_line(line, delimiter)]
        candidates = [keys.index(key) for key in wanted if key in keys]
        if not candidates or keys[0] in _MZTAB_OTHER_LINES:
            continue
        # A title such as "Peptides" has no cell beside it, and a wider table below.
        if sum(map(bool, keys)) > 1 or is_list(head[number + 1 :]):
            # A heading that was wrapped in a spreadsheet runs on over the next lines.
            rest = iter(head[number:])
            headings = next(split_rows(rest, delimiter, name))
            rows = [split_line(line, delimiter) for line in rest]
            # MaxQuant has a column for de novo reads even if it made none.
            filled = (
                column
                for column in candidates
                if any(cell_of(row, column).strip() not in EMPTY_CELLS for row in rows)
            )
            columns = ReadColumns(headings, next(filled, candidates[0]), head)
            return TableLayout(delimiter, len(head) - len(rows), columns)
    return None
