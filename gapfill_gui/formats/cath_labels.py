"""Tables of CATH labels: a user's own, or CATH's domain lists."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.files import read_bytes
from gapfill_gui.formats.kinds import HEAD_SIZE, UNSIGNED_FORMATS, FileFormat, Kind, identify_file
from gapfill_gui.formats.opening import open_texts
from gapfill_gui.formats.tables import heading_key, table_rows

# CATH's name for the architecture with a code, or an empty one if there is none.
ArchitectureName = Callable[[str], str]

_FORMATS = {*UNSIGNED_FORMATS, FileFormat.OWN_TABLE}
# Set by hand: the rows that show which columns hold codes.
_SAMPLE_ROWS = 50

CATH_DOMAIN = r"\d\w{4}\d\d"
# cath-domain-list.txt has the four levels as columns; cath-b-newest-all has boundaries too.
_DOMAIN_LIST = re.compile(rf"^({CATH_DOMAIN}) +(\d) +(\d+) +(\d+) +(\d+)\b", re.MULTILINE)
_DAILY_LIST = re.compile(rf"^({CATH_DOMAIN}) +\w+ +(\d(?:\.\d+){{3}}) +(\S+)", re.MULTILINE)
_CODE = re.compile(r"(?:CATH[: ]|G3DSA:)?(\d(?:[.,]\d+)+)(?:\s|$)")
_RANGE = re.compile(r"(-?\d+[A-Z]?)\s*(?:\.\.|[-–])\s*(-?\d+[A-Z]?)")
_LABEL_HEADINGS = (
    "superfamily", "cath", "cathcode", "cathid", "topology", "architecture", "label", "code",
)  # fmt: skip
_ID_HEADINGS = ("id", "domainid", "name", "file", "accession", "pdb", "domain", "protein")


class Label(NamedTuple):
    """A domain's CATH code, with what the table says to find the domain by.

    `ranges` has the numbers of the first and last residue of each segment.
    """

    id: str
    cath: str
    chain: str = ""
    ranges: tuple[tuple[str, str], ...] = ()
    sequence: str = ""
    split: str = ""


class _LabelTable(NamedTuple):
    """A table's heading keys, and its rows from the first with a code on, by number from 1."""

    keys: list[str]
    rows: dict[int, list[str]]


def read_labels(path: str | Path, architecture_name: ArchitectureName) -> list[Label] | None:
    """The labels in a file, or None if it is of another kind, such as FASTA or a structure.

    Rows without a label are passed over. A label that cannot be read is an error, and so is a
    table with neither labels nor proteins.
    """
    path = Path(path)
    if identify_file(path).format not in {*_FORMATS, FileFormat.XLSX}:
        return None
    sheets = open_texts(read_bytes(path), path.name, _FORMATS, [])
    found = [_labels(each.text, each.name_in(path.name), architecture_name) for each in sheets]
    if any(labels is not None for labels in found):
        return [label for labels in found for label in labels or ()]
    if all(each.identity.kind in (Kind.TABLE, Kind.READS) for each in sheets):
        raise InputError(f"{path.name} has no column of CATH codes, such as 3.40 or 3.40.50.300.")
    return None


def _labels(text: str, name: str, architecture_name: ArchitectureName) -> list[Label] | None:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    head = text[:HEAD_SIZE]
    if _DOMAIN_LIST.search(head):
        return [Label(name, ".".join(levels)) for name, *levels in _DOMAIN_LIST.findall(text)]
    if _DAILY_LIST.search(head):
        listed = _DAILY_LIST.findall(text)
        return [Label(n, cath, ranges=tuple(_RANGE.findall(spans))) for n, cath, spans in listed]
    if _label_columns(_label_table(table_rows(head, strict=False)[:_SAMPLE_ROWS])):
        table = _label_table(table_rows(text, name))
        return list(_table_labels(table, name, architecture_name))
    return None


def _read_code(cell: str, architecture_name: ArchitectureName) -> str:
    """The CATH code that starts a cell, with any zeros that a spreadsheet took from it.

    >>> names = {"3.40": "3-Layer(aba) Sandwich", "2.120": "6 Propeller"}
    >>> [_read_code(cell, names.get) for cell in ("3,4", "2.12", "3.40.50.300.1 P-loop")]
    ['3.40', '2.120', '3.40.50.300']
    """
    if match := _CODE.match(cell):
        # Levels below the superfamily are clusters by sequence identity.
        levels = re.split("[.,]", match[1])[:4]
        code, architecture = ".".join(levels), ".".join(levels[:2])
        if architecture_name(architecture):
            return code
        # Only a code of two levels looks like a number to a spreadsheet.
        padded = (f"{code}0", f"{code}00") if code == architecture else ()
        meant = [candidate for candidate in padded if architecture_name(candidate)]
        if len(meant) == 1:
            return meant[0]
        if meant:
            raise InputError(
                f'"{cell}" could be {meant[0]} or {meant[1]}: a spreadsheet may have dropped its '
                "zeros. Format the column as text and enter the labels again."
            )
    raise InputError(f'"{cell}" is not a CATH code, such as 3.40 or 3.40.50.300.')


def _label_table(split: list[list[str]]) -> _LabelTable:
    cells = [[cell.strip() for cell in row] for row in split]
    rows = {n: row for n, row in enumerate(cells, 1) if sum(map(bool, row)) > 1}
    first = next((n for n, row in rows.items() if any(map(_CODE.match, row))), None)
    if first is None:
        return _LabelTable([], {})
    # Titles and units may stand above and below the heading.
    above = {n: [*map(heading_key, row)] for n, row in rows.items() if n < first}
    named = [n for n, keys in above.items() if set(keys) & set(_LABEL_HEADINGS)]
    keys = above[max(named or above)] if above else [""] * len(rows[first])
    padded = {n: row + [""] * len(keys) for n, row in rows.items() if n >= first}
    return _LabelTable(keys, padded)


def _label_columns(table: _LabelTable) -> list[int]:
    """The columns headed as labels and holding a code, or else the first that holds only codes."""
    keys, rows = table
    sample = list(islice(rows.values(), _SAMPLE_ROWS))
    coded = [[bool(_CODE.match(row[i])) for row in sample if row[i]] for i in range(len(keys))]
    headed = [i for i, key in enumerate(keys) if key in _LABEL_HEADINGS and any(coded[i])]
    return headed or [i for i, cells in enumerate(coded) if cells and all(cells)][:1]


def _table_labels(
    table: _LabelTable, source: str, architecture_name: ArchitectureName
) -> Iterator[Label]:
    """A label for each row with a code: its most exact one, if it has several levels' codes."""
    keys, rows = table
    columns = _label_columns(table)
    others = [i for i in range(len(keys)) if i not in columns]
    naming = [keys.index(key) for key in _ID_HEADINGS if key in keys] or others
    codes: dict[str, str] = {}
    for number, row in rows.items():
        cell = dict(zip(keys, row, strict=False))
        try:
            for text in (row[i] for i in columns if row[i] and row[i] not in codes):
                codes[text] = _read_code(text, architecture_name)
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
