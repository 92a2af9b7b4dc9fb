"""Tables of CATH labels: a user's own, or CATH's domain lists."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from gapfill_gui.cath import names
from gapfill_gui.common.errors import InputError
from gapfill_gui.formats.reads.tables import header_key
from gapfill_gui.formats.sequences.records import table_rows

CATH_DOMAIN = r"\d\w{4}\d\d"
# cath-domain-list.txt has the four levels as columns; cath-b-newest-all has boundaries too.
_DOMAIN_LIST = re.compile(rf"^({CATH_DOMAIN}) +(\d) +(\d+) +(\d+) +(\d+)\b", re.MULTILINE)
_DAILY_LIST = re.compile(rf"^({CATH_DOMAIN}) +\w+ +(\d(?:\.\d+){{3}}) +(\S+)", re.MULTILINE)
_CODE = re.compile(r"(?:CATH[: ]|G3DSA:)?(\d(?:[.,]\d+)+)(?:\s|$)")
_RANGE = re.compile(r"(-?\d+[A-Z]?)\s*(?:\.\.|[-–])\s*(-?\d+[A-Z]?)")
_LABEL_HEADERS = (
    "superfamily", "cath", "cathcode", "cathid", "topology", "architecture", "label", "code",
)  # fmt: skip
_ID_HEADERS = ("id", "domainid", "name", "file", "accession", "pdb", "domain", "protein")


class Label(NamedTuple):
    """`ranges` has the numbers of the first and last residue of each segment."""

    id: str
    cath: str
    chain: str = ""
    ranges: tuple[tuple[str, str], ...] = ()
    sequence: str = ""
    split: str = ""


def read_code(cell: str) -> str:
    """The CATH code that starts a cell, with any zeros that a spreadsheet took from it.

    >>> read_code("3,4"), read_code("2.12"), read_code("3.40.50.300.1 P-loop")
    ('3.40', '2.120', '3.40.50.300')
    """
    if match := _CODE.match(cell):
        code = names.level(match[1].replace(",", "."), 4)
        if names.name(names.level(code, 2)):
            return code
        meant = [c for c in (f"{code}0", f"{code}00") if c.count(".") == 1 and names.name(c)]
        if len(meant) == 1:
            return meant[0]
        if meant:
            raise InputError(
                f'"{cell}" could be {meant[0]} or {meant[1]}: a spreadsheet may have dropped its '
                "zeros. Format the column as text and enter the labels again."
            )
    raise InputError(f'"{cell}" is not a CATH code, such as 3.40 or 3.40.50.300.')


def is_label_table(head: str) -> bool:
    """Whether a text that starts so pairs names with CATH codes."""
    if head.lstrip().startswith(">"):
        return False
    if _DOMAIN_LIST.search(head) or _DAILY_LIST.search(head):
        return True
    # The head may end inside a quoted cell, so only its first lines are split.
    return bool(_label_columns(*_split("\n".join(head.splitlines()[:50]))))


def parse_labels(text: str, source: str) -> list[Label]:
    """Rows without a label are passed over; a label that cannot be read is an error."""
    if listed := _DOMAIN_LIST.findall(text):
        return [Label(name, ".".join(levels)) for name, *levels in listed]
    if listed := _DAILY_LIST.findall(text):
        return [Label(n, cath, ranges=tuple(_RANGE.findall(spans))) for n, cath, spans in listed]
    return list(_table_labels(*_split(text), source))


def _split(text: str) -> tuple[list[str], dict[int, list[str]]]:
    """The header's keys, and the rows from the first with a code on, by their numbers from 1."""
    cells = [[cell.strip() for cell in row] for row in table_rows(text)]
    if all(len(row) < 2 for row in cells):
        cells = ["".join(row).split() for row in cells]
    rows = {n: row for n, row in enumerate(cells, 1) if sum(map(bool, row)) > 1}
    first = next((n for n, row in rows.items() if any(map(_CODE.match, row))), None)
    if first is None:
        return [], {}
    # Titles and units may stand above and below the header.
    above = {n: [*map(header_key, row)] for n, row in rows.items() if n < first}
    named = [n for n, keys in above.items() if set(keys) & set(_LABEL_HEADERS)]
    keys = above[max(named or above)] if above else [""] * len(rows[first])
    return keys, {n: row + [""] * len(keys) for n, row in rows.items() if n >= first}


def _label_columns(keys: list[str], rows: dict[int, list[str]]) -> list[int]:
    """Those headed as labels and holding a code, or else the first that holds only codes."""
    sample = list(islice(rows.values(), 50))
    coded = [[bool(_CODE.match(row[i])) for row in sample if row[i]] for i in range(len(keys))]
    headed = [i for i, key in enumerate(keys) if key in _LABEL_HEADERS and any(coded[i])]
    return headed or [i for i, cells in enumerate(coded) if cells and all(cells)][:1]


def _table_labels(keys: list[str], rows: dict[int, list[str]], source: str) -> Iterator[Label]:
    columns = _label_columns(keys, rows)
    others = [i for i in range(len(keys)) if i not in columns]
    naming = [keys.index(key) for key in _ID_HEADERS if key in keys] or others
    codes: dict[str, str] = {}
    for number, row in rows.items():
        cell = dict(zip(keys, row, strict=False))
        try:
            for text in (row[i] for i in columns if row[i] and row[i] not in codes):
                codes[text] = read_code(text)
            given = sorted((codes[row[i]] for i in columns if row[i]), key=len)
            if given and not f"{given[-1]}.".startswith(f"{given[0]}."):
                raise InputError(f"{given[-1]} does not belong to {given[0]}.")
        except InputError as error:
            raise InputError(f"{source}, row {number}: {error}") from error
        if given:
            spans = cell.get("residues") or cell.get("range") or cell.get("boundaries", "")
            yield Label(
                row[naming[0]] if naming else "",
                given[-1],
                cell.get("chain", ""),
                tuple(_RANGE.findall(spans)),
                cell.get("sequence", ""),
                cell.get("split", ""),
            )
