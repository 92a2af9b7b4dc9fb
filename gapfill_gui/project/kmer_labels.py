"""Tables of CATH labels: a user's own, or CATH's domain lists."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gapfill_gui.architecture import names
from gapfill_gui.common.errors import InputError
from gapfill_gui.sequences.formats import table_rows
from gapfill_gui.sequences.peptides.tables import header_key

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
    rows = _cells("\n".join(head.splitlines()[:50]))
    return bool(rows) and len(rows[0]) > 1 and bool(_label_columns(rows))


def parse_labels(text: str, source: str) -> list[Label]:
    """Rows without a label are passed over; a label that cannot be read is an error."""
    if listed := _DOMAIN_LIST.findall(text):
        return [Label(name, ".".join(levels)) for name, *levels in listed]
    if listed := _DAILY_LIST.findall(text):
        return [Label(n, cath, ranges=tuple(_RANGE.findall(spans))) for n, cath, spans in listed]
    return list(_table_labels(_cells(text), source))


def _cells(text: str) -> list[list[str]]:
    rows = [[cell.strip() for cell in row] for row in table_rows(text) if "".join(row).strip()]
    return rows if any(len(row) > 1 for row in rows) else [row[0].split() for row in rows]


def _label_columns(rows: Sequence[list[str]]) -> list[int]:
    """Those headed as labels and holding a code, or else the first that holds only codes."""
    keys = [header_key(cell) for cell in rows[0]]
    sample = [row + [""] * len(keys) for row in rows[1:50]] or rows
    coded = [[bool(_CODE.match(row[i])) for row in sample if row[i]] for i in range(len(keys))]
    headed = [i for i, key in enumerate(keys) if key in _LABEL_HEADERS and any(coded[i])]
    return headed or [i for i, cells in enumerate(coded) if cells and all(cells)][:1]


def _table_labels(rows: list[list[str]], source: str) -> Iterator[Label]:
    columns = _label_columns(rows)
    headed = not _CODE.match(rows[0][columns[0]])
    keys = [header_key(cell) if headed else "" for cell in rows[0]]
    others = [i for i in range(len(keys)) if i not in columns]
    naming = [keys.index(key) for key in _ID_HEADERS if key in keys] or others
    codes: dict[str, str] = {}
    for number, short in enumerate(rows[headed:], 1 + headed):
        row = short + [""] * len(keys)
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
