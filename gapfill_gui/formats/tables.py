"""Users' tables as rows of cells, for every reader of a table.

`csv.Sniffer` will not do: it is misled by titles above the heading and by decimal commas.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice

from gapfill_gui.common.errors import InputError

Row = Sequence[str]

# Of two that fit a table equally, the earlier is the less likely to be part of a cell.
DELIMITERS = ("\t", ";", ",", "|")
# What parts the cells of a table that has none of the delimiters.
SPACES = " "
# Set by hand: titles, a tool's settings and mzTab's metadata come before the heading.
HEAD_LINES = 400
_HEAD_LINE_WIDTH = 20_000

_COMMENT = "# "
# With one line end to look for in place of two, the search is three times as fast.
_LINE = re.compile(r".+")
_INSIDE_A_CELL = re.compile(
    r'(?P<quote>")[^"]*"'
    r"|[\[{(][^\])}]{0,60}[\])}]"  # A mass with a decimal comma, or a list of scores.
    r"|(?P<delimiter>[\t;|])-?\d+,\d+(?=[\t;|]|$)"  # A number with a decimal comma.
    r"|\b(?:sp|tr|gi|ref|gb|emb|dbj|pdb|pir|gnl|lcl|cath)\|[\w.|]*"  # A database's identifier.
)


def lines_of(text: str) -> Iterator[str]:
    """The lines that are not blank, one by one: a list of a million would double the memory.

    >>> list(lines_of("Unix\\n \\nWindows\\r\\n\\r\\nMac\\rend"))
    ['Unix', 'Windows', 'Mac', 'end']
    """
    found = (match[0] for match in _LINE.finditer(text))
    if "\r" in text:
        found = (part for line in found for part in line.split("\r"))
    return filter(str.strip, found)


def head_of(text: str) -> list[str]:
    """The first lines that are not blank, among which a table has its heading."""
    return [line[:_HEAD_LINE_WIDTH] for line in islice(lines_of(text), HEAD_LINES)]


def outside_cells(line: str) -> str:
    """A line without the stretches in which a comma or a bar is part of a cell.

    A quotation mark is left for each quoted cell, to show that there was one.

    >>> outside_cells('sp|P68871|HBB_HUMAN;"beta, adult";PEP[420,18]K;15,9')
    ';";PEPK;'
    """
    return _INSIDE_A_CELL.sub(r"\g<quote>\g<delimiter>", line)


def find_delimiter(head: Sequence[str]) -> str:
    """The delimiter that the longest run of lines has, or `SPACES` if no line has any.

    A mark inside cells, be it in every row, loses because the heading lacks it.

    >>> find_delimiter(["Run 4, May", "Scan|Peptide", "1|A,Cmod,K", "2|G,G,R"])
    '|'
    """
    lines = (outside_cells(line) for line in head if not line.startswith(_COMMENT))
    marked = [line for line in lines if any(delimiter in line for delimiter in DELIMITERS)]

    def longest_run(delimiter: str) -> int:
        runs = groupby(delimiter in line for line in marked)
        return max(sum(run) for _, run in runs)

    return max(DELIMITERS, key=longest_run) if marked else SPACES


def split_rows(
    lines: Iterable[str], delimiter: str, name: str = "The table", strict: bool = True
) -> Iterator[list[str]]:
    """The cells of each row.

    A stray quotation mark would swallow the rows below it, so it is an error. Only a part of a
    table, which may end inside a quoted cell, is split without `strict`.
    """
    try:
        yield from csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    except csv.Error as error:
        raise InputError(f"{name} has a stray quotation mark. Remove it.") from error


def split_line(line: str, delimiter: str) -> list[str]:
    """The cells of one line, which may be a title rather than a row."""
    return next(split_rows([line], delimiter, strict=False))


def table_rows(text: str, name: str = "The table", strict: bool = True) -> list[list[str]]:
    """Every row of a table. Blank lines and comments are empty rows, so that row numbers hold.

    >>> table_rows("# Labels\\nid;cath\\n\\n1ubqA00;3,10")
    [[], ['id', 'cath'], [], ['1ubqA00', '3,10']]
    """
    lines = io.StringIO(text, newline=None)
    uncommented = ("" if line.startswith(_COMMENT) else line for line in lines)
    return list(split_rows(uncommented, find_delimiter(head_of(text)), name, strict))


def cell_of(row: Row, column: int) -> str:
    """A cell's text. Spreadsheets leave out the empty cells at the end of a row."""
    return row[column] if column < len(row) else ""


def heading_key(cell: str) -> str:
    """A column's heading without the case, spaces and marks that editors and R's read.csv change.

    >>> heading_key("ALC (%)"), heading_key("local.confidence....")
    ('alc', 'localconfidence')
    """
    return re.sub("[^a-z0-9]", "", cell.lower())
