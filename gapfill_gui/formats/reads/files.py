"""Reading de novo tools' files and pasted lists of peptides.

psm_utils and pyteomics read few of these formats, drop per-residue confidence, and look
modifications up on the network.
"""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.common.files import decode, read_bytes
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.formats.reads.spelling import parse_peptide
from gapfill_gui.formats.reads.tables import (
    PEPTIDE_HEADERS,
    ReadColumns,
    Row,
    UnknownColumnsError,
    header_key,
)
from gapfill_gui.sequences.reads import MAX_READS, Read, ReadSet

# Titles, settings and mzTab's metadata come before the header.
_HEAD_LINES, _HEAD_WIDTH = 400, 20_000
_DELIMITERS = ("\t", ",", ";", "|")
_LINE = re.compile(r"[^\r\n]+")
_LIST_MARKER = re.compile(r"^(?:\d+[.):]?|[-*•–])\s+")
_LIST_SEPARATOR = re.compile(r"[\s,;\"']+(?![^(\[]*[)\]])")
_NUMBER = re.compile(r"-?\d[\d.,]*")
_LONGEST_IN_FASTA = 60
_PEPTIDE_LIKE = re.compile(r"[A-Z]{4}")


def load_reads(path: Path, column: str | None = None, progress: Progress = UNWATCHED) -> ReadSet:
    """The reads in a file. `column`, a header or a number from 1, names the peptides' column.

    Raises `UnknownColumnsError` for a table that needs it.
    """
    data = read_bytes(path)
    if data.startswith(b"PK\x03\x04"):
        text = workbook_text(data, path.name)
    else:
        text = decode(data, path.name)
    del data
    return parse_reads(text, path.name, column, progress)


def parse_reads(
    text: str,
    name: str = "Pasted peptides",
    column: str | None = None,
    progress: Progress = UNWATCHED,
) -> ReadSet:
    """As `load_reads`, for text.

    >>> [read.residues for read in parse_reads("1. DIQMTQSPSK\\n2. LLLYSASFLY, TFGQGTK")]
    ['DIQMTQSPSK', 'LLLYSASFLY', 'TFGQGTK']
    """
    head = list(islice(_lines(text), _HEAD_LINES))
    _refuse_other_kinds(head, name)
    total = text.count("\n") or text.count("\r")
    lines = _watched(_lines(text), total, f"Reading {name}", progress)
    for tool, signature, reader in _REPORTS:
        if any(signature.match(line) for line in head):
            return _collect(reader(lines), name, tool)
    if total > MAX_READS + _HEAD_LINES and sum(1 for _ in _lines(text)) > MAX_READS + _HEAD_LINES:
        raise LimitError(name, MAX_READS, "reads")
    try:
        return _read_table_or_list(head, lines, name, column)
    except csv.Error as error:
        raise InputError(f"{name} has a stray quotation mark. Remove it.") from error


def _read_table_or_list(
    head: Sequence[str], lines: Iterator[str], name: str, column: str | None
) -> ReadSet:
    found = _find_header(head, [header_key(column)]) if column else None
    if not found and not (column or "").isdecimal():
        found = _find_header(head, PEPTIDE_HEADERS)
    if found:
        line, delimiter, index = found
        rows: Iterator[Row] = _rows(islice(lines, line, None), delimiter)
        layout = ReadColumns(header := next(rows), index)
        if header[0] == "PSH":
            rows = (row for row in rows if row[:1] == ["PSM"])
        return _collect(layout.reads(rows), name, layout.tool)
    if not column and _is_list(head):
        return _collect(_listed(lines), name, "")
    return _read_unknown_table(head, lines, name, column)


def _lines(text: str) -> Iterator[str]:
    """Lines one by one: a list of a million would double the memory."""
    return (line[0] for line in _LINE.finditer(text) if not line[0].isspace())


def _watched(lines: Iterable[str], total: int, message: str, progress: Progress) -> Iterator[str]:
    for done, line in enumerate(lines):
        if not done % 4096:
            progress.report(done, total, message)
        yield line


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:_HEAD_WIDTH]], delimiter=delimiter, skipinitialspace=True))


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """Strictly, since a stray quotation mark would otherwise swallow the rows below it."""
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _collect(reads: Iterable[Read | None], name: str, tool: str) -> ReadSet:
    found = ReadSet.of(reads, name, tool)
    if found.skipped >= len(found):
        raise InputError(
            f"{name} holds no list of peptides. Give a de novo tool's output, "
            "or one peptide on each line."
        )
    return found


def _refuse_other_kinds(head: Sequence[str], name: str) -> None:
    if any(line.lstrip().startswith(("BEGIN IONS", "<mzML", "<indexedmzML")) for line in head):
        raise InputError(f"{name} holds spectra, not peptides. Add it as spectra.")
    if any(line.startswith(("ATOM  ", "HEADER  ", "_atom_site.", "_entry.id")) for line in head):
        raise InputError(f"{name} holds a structure, not peptides.")
    if head and head[0].lstrip().startswith("<"):
        raise InputError(f"{name} is XML or a web page. Export the peptides as a CSV table.")


def _find_header(head: Sequence[str], wanted: Sequence[str]) -> tuple[int, str, int] | None:
    """The line, delimiter and column of the first of the `wanted` headers."""
    for number, line in enumerate(head):
        splits = {delimiter: _cells(line, delimiter) for delimiter in _DELIMITERS}
        delimiter = max(splits, key=lambda one: len(splits[one]))
        keys = [header_key(cell) for cell in splits[delimiter]]
        # mzTab's peptide section repeats what its PSM section has, without the scores.
        if keys[0] in ("mtd", "peh"):
            continue
        key = next((key for key in wanted if key in keys), None)
        # A title such as "Peptides" has no cell beside it, and a wider table below.
        if key and (sum(map(bool, keys)) > 1 or _is_list(head[number + 1 :])):
            return number, delimiter, keys.index(key)
    return None


def _words(line: str) -> list[str]:
    line = _LIST_MARKER.sub("", line.strip())
    if line.startswith(("#", ">")):
        return []
    return [word for word in _LIST_SEPARATOR.split(line) if word]


def _listed_peptides(line: str) -> list[Read | None]:
    words = _words(line)
    peptides = [parse_peptide(word) for word in words]
    # Prose, such as a title, is made of letters too.
    prose = any(word.istitle() and word.isalpha() and len(word) > 1 for word in words)
    if prose or not all(peptides):
        return [None]
    return [Read(peptide[0], (), peptide[1]) for peptide in peptides if peptide]


def _is_list(head: Sequence[str]) -> bool:
    lines = [reads for reads in map(_listed_peptides, head) if reads]
    return sum(map(all, lines)) >= len(lines) / 2


def _listed(lines: Iterable[str]) -> Iterator[Read | None]:
    return chain.from_iterable(map(_listed_peptides, lines))


def _read_unknown_table(
    head: Sequence[str], lines: Iterator[str], name: str, column: str | None
) -> ReadSet:
    """A table with no header that we know, perhaps with none at all."""
    delimiter = max(_DELIMITERS, key=lambda one: sum(one in line for line in head))
    if not any(delimiter in line for line in head):
        delimiter = " "
    rows = [_cells(line, delimiter) for line in head]
    width = max(map(len, rows), default=0)
    peptides = [sum(_is_peptide(row[i]) for row in rows if len(row) > i) for i in range(width)]
    if not any(peptides):
        return _collect([], name, "")
    likely = peptides.index(max(peptides))
    full = [n for n, row in enumerate(rows) if len(row) > likely]
    # A header holds no number, though in capitals it may look like a peptide.
    numeric = (n for n in full if any(_NUMBER.fullmatch(cell) for cell in rows[n]))
    start = next(chain(numeric, (n for n in full if _is_peptide(rows[n][likely]))))
    titles = rows[start - 1] if start else []
    titles = [
        "".join(titles[i : i + 1]).strip() or f"column {i + 1}" for i in range(len(rows[start]))
    ]
    for index, title in enumerate(titles):
        if column in (title, str(index + 1)):
            body = _rows(islice(lines, start, None), delimiter)
            return _collect(ReadColumns(titles, index).reads(body), name, "")
    raise UnknownColumnsError(name, titles, titles[likely])


def _is_peptide(cell: str) -> bool:
    return bool(_PEPTIDE_LIKE.search(cell) and parse_peptide(cell))


def workbook_text(data: bytes, name: str) -> str:
    """The first sheet, as tab-separated text."""
    from openpyxl import load_workbook

    text = io.StringIO()
    try:
        sheet = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets[0]
        csv.writer(text, delimiter="\t").writerows(sheet.iter_rows(values_only=True))
    except (BadZipFile, KeyError, OSError, ParseError) as error:
        raise InputError(f"{name} is no workbook that can be read. Save it as CSV.") from error
    return text.getvalue()


def _read(text: str, confidence: float | None = None) -> Read | None:
    if not (peptide := parse_peptide(text)):
        return None
    stated = () if confidence is None else (confidence,) * len(peptide[0])
    return Read(peptide[0], stated, peptide[1])


def _pepnovo(lines: Iterable[str]) -> Iterator[Read | None]:
    """The first of each spectrum's ranked solutions."""
    return (_read(line.split()[-1]) for line in lines if re.match(r"\s*0\s", line))


def _lutefisk(lines: Iterable[str]) -> Iterator[Read | None]:
    """The first of each spectrum's ranked solutions, with its probability."""
    firsts = (re.match(r"\s*(\S+)\s+1\s+([01]\.\d+)\s", line) for line in lines)
    return (_read(first[1], float(first[2])) for first in firsts if first)


def _fasta(lines: Iterable[str]) -> Iterator[Read | None]:
    entries = re.split(r"^>.*", "\n".join(lines), flags=re.MULTILINE)[1:]
    peptides = ("".join(entry.split()) for entry in entries)
    # Homologs given by mistake must not count as measurements of the sample.
    return (_read(text) if len(text) <= _LONGEST_IN_FASTA else None for text in peptides)


_REPORTS: list[tuple[str, re.Pattern[str], Callable[[Iterable[str]], Iterator[Read | None]]]] = [
    ("PepNovo", re.compile(r"\s*(PepNovo\+? |#Index\s+RnkScr)"), _pepnovo),
    ("Lutefisk", re.compile(r"\s*(Lutefisk|Sequence\s+Rank\s+Pr\(c\))"), _lutefisk),
    ("", re.compile(">"), _fasta),
]
