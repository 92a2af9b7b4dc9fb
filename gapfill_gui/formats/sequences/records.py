"""Alignments, database records, BLAST's reports and tables, each as a series of entries."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from statistics import median

from gapfill_gui.common.errors import InputError
from gapfill_gui.formats.sequences.entries import TextEntry, split_entries
from gapfill_gui.sequences.modifications import BRACKETED

Reader = Callable[[str, list[str]], Iterable[TextEntry]]

_UNPADDED = str.maketrans("", "", "-.~ \t\n")
_CUT_OFF = "The file is cut off. Download or copy it again."
_ALIGNED_PARTS = "BLAST's reports hold only the aligned part of each hit."
_SEQUENCE_CELL = re.compile(
    rf"(?=.*(?:[A-Z]{{10}}|[a-z]{{30}}))(?:[-–—….?*:A-Za-z\s]|{BRACKETED})++"
)
_NAME_HEADING = re.compile(r"(?i)(?:\w+[ _])?(?:name|id)|entry|accession")
_SHORTEST_PROTEIN = 40


def _unpadded(header: str, aligned: str, fault: str = "") -> TextEntry:
    return TextEntry(" ".join(header.split()), aligned.translate(_UNPADDED), 0, fault)


def _interleaved(
    text: str, descriptions: dict[str, str], same_width: bool = True
) -> Iterator[TextEntry]:
    """Blocks of "name  residues" lines. Clustal cuts names short, so they may repeat in a block."""
    rows: dict[tuple[str, int], list[str]] = {}
    seen: Counter[str] = Counter()
    for line in text.split("\n"):
        match = re.fullmatch(r"\s*([^\s#]\S*)\s+([-.~*?A-Za-z][-.~*?A-Za-z ]*)[\s\d]*", line)
        if match and match[1].strip("*:."):
            rows.setdefault((match[1], seen[match[1]]), []).append(match[2].replace(" ", ""))
            seen[match[1]] += 1
        elif not line.strip():
            seen.clear()
        elif re.match(r"[^\s#]\S*\s+\S*[A-Z]{10}", line):
            raise InputError(f'The row that starts "{line[:30]}" holds more than residues.')
    aligned = {key: "".join(parts) for key, parts in rows.items()}
    width = max(map(len, aligned.values()), default=0)
    for (name, _), row in aligned.items():
        is_short = same_width and len(row) < width
        fault = f"Its row has {len(row)} of {width} columns. {_CUT_OFF}" if is_short else ""
        yield _unpadded(f"{name} {descriptions.get(name, '')}", row, fault)


def _clustal(text: str, notes: list[str]) -> Iterator[TextEntry]:
    return _interleaved(text.lstrip().partition("\n")[2], {})


def _msf(text: str, notes: list[str]) -> Iterator[TextEntry]:
    return _interleaved(text.partition("\n//")[2], {}, same_width=False)


def _stockholm(text: str, notes: list[str]) -> Iterator[TextEntry]:
    *alignments, rest = re.split(r"(?m)^//", text[text.index("# STOCKHOLM") :])
    if rest.strip():
        notes.append("The alignment lacks its closing //, so it may be cut off.")
    for alignment in (*alignments, rest):
        yield from _interleaved(alignment, dict(re.findall(r"#=GS +(\S+) +DE +(.*)", alignment)))


def _flat_file(
    text: str, notes: list[str], opening: str, names: tuple[str, ...], title: str, sequence: str
) -> Iterator[TextEntry]:
    """Records whose first line states their length. The arguments are the fields' patterns."""
    for record in re.split(rf"(?m)^(?={opening})", text):
        found = (re.search(pattern, record, re.MULTILINE) for pattern in names)
        name = next((match[1] for match in found if match), "")
        body = re.search(rf"(?m)^{sequence}.*\n([^/]*)", record)
        if not (name or body):
            continue
        described = re.search(title, record, re.MULTILINE)
        letters = re.sub(r"[\d\s]", "", body[1]) if body else ""
        entry = _unpadded(f"{name} {described[1] if described else ''}", letters)
        stated = re.match(r".*?(\d+) (?i:aa)\b", record)
        if stated and letters and len(letters) < int(stated[1]):
            entry = entry._replace(
                fault=f"It has {len(letters)} of {stated[1]} residues. {_CUT_OFF}"
            )
        yield entry


def _blast_text(text: str, notes: list[str]) -> Iterator[TextEntry]:
    notes.append(_ALIGNED_PARTS)
    for hit in re.split(r"(?m)^>", text)[1:] or [f"hit\n{text}"]:
        header = re.split(r"\n\s*(?:Length ?=|Sequence ID:|Score ?[=:]|Query\b)", hit)[0]
        if accession := re.search(r"Sequence ID: *(\S+)", hit):
            header = f"{accession[1]} {header}"
        # Each stretch stands alone: joined, they would make neighbours that do not exist.
        for stretch in re.split(r"\bScore ?[=:\t]", hit):
            if rows := re.findall(r"(?m)^\s*Sbjct:?\s+\d*\s*([-*A-Za-z]+)", stretch):
                yield _unpadded(header, "".join(rows))


def _blast_xml(text: str, notes: list[str]) -> Iterator[TextEntry]:
    from xml.etree import ElementTree

    notes.append(_ALIGNED_PARTS)
    try:
        root = ElementTree.fromstring(text.strip())
    except ElementTree.ParseError as error:
        raise InputError(f"The XML is damaged on line {error.position[0]}. {_CUT_OFF}") from error
    for hit in root.iterfind(".//{*}Hit"):
        name = hit.findtext("Hit_id") or hit.findtext(".//{*}id") or ""
        title = hit.findtext("Hit_def") or hit.findtext(".//{*}title") or ""
        for stretch in (*hit.iterfind(".//Hsp_hseq"), *hit.iterfind(".//{*}hseq")):
            yield _blast_hit(name, title, stretch.text or "")


def _blast_json(text: str, notes: list[str]) -> list[TextEntry]:
    notes.append(_ALIGNED_PARTS)
    entries = []

    def collect(node: dict) -> dict:
        if "hsps" in node:
            about = node["description"][0]
            for stretch in node["hsps"]:
                entries.append(_blast_hit(about["id"], about.get("title", ""), stretch["hseq"]))
        return node

    try:
        json.loads(text, object_hook=collect)
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"The JSON is damaged. {_CUT_OFF}") from error
    return entries


def _blast_hit(name: str, title: str, aligned: str) -> TextEntry:
    # A local database numbers its sequences, and keeps their names in the title.
    return _unpadded(title if "BL_ORD_ID" in name else f"{name} {title}", aligned)


def _biopython(text: str, notes: list[str], format_name: str) -> list[TextEntry]:
    from Bio import SeqIO

    stream = io.BytesIO(text.encode()) if "xml" in format_name else io.StringIO(text.lstrip())
    try:
        return [
            _unpadded(record.id, str(record.seq)) for record in SeqIO.parse(stream, format_name)
        ]
    except Exception as error:  # Each of its parsers raises errors of its own.
        raise InputError(f"It is damaged ({error}). Export it as FASTA.") from error


def table_rows(text: str) -> list[list[str]]:
    # Commas inside brackets are decimal marks.
    sample = re.sub(r"[\[{(][^\])}\n]{0,60}[\])}]", "", text[:20_000])
    lines = sample.split("\n")
    separator = max("\t;,", key=lambda mark: sum(mark in line for line in lines))
    try:
        rows = csv.reader(io.StringIO(text), delimiter=separator)
        return [[] if row and row[0].startswith("# ") else row for row in rows]
    except csv.Error as error:
        raise InputError(f"The table is damaged ({error}). Check its quotation marks.") from error


def _sequence_columns(rows: list[list[str]]) -> list[int]:
    lengths: dict[int, list[int]] = {}
    for row in rows[:200]:
        for column, cell in enumerate(row):
            if _SEQUENCE_CELL.fullmatch(cell):
                lengths.setdefault(column, []).append(len(cell))
    return sorted(column for column, found in lengths.items() if median(found) >= _SHORTEST_PROTEIN)


def is_sequence_table(head: str) -> bool:
    """Whether a table has a column of whole proteins, as UniProt's downloads do."""
    return bool(_sequence_columns(table_rows(head)))


def _table(text: str, notes: list[str]) -> Iterator[TextEntry]:
    rows = table_rows(text)
    if not (columns := _sequence_columns(rows)):
        return
    first = next(
        n for n, row in enumerate(rows) if any(map(_SEQUENCE_CELL.fullmatch, row[columns[0] :]))
    )
    headings = dict(enumerate(rows[first - 1])) if first else {}
    # BLAST's table starts with the query's name, the hit's and their identity; its sseq is last.
    if len(rows[first]) > 12 and re.fullmatch(r"[\d.]+", rows[first][2]) and not headings:
        notes.append(_ALIGNED_PARTS)
        yield from (_unpadded(row[1], row[columns[-1]]) for row in rows if len(row) > columns[-1])
        return
    others = (column for column in range(len(rows[first])) if column not in columns)
    namers = sorted(others, key=lambda n: not _NAME_HEADING.fullmatch(headings.get(n, "").strip()))
    for line, row in enumerate(rows[first:], first + 1):
        cells = dict(enumerate(row))
        name = next((cells[n] for n in namers if cells.get(n, "").strip()), "")
        for column in columns if "".join(row).strip() else ():
            suffix = headings.get(column, str(column + 1)) if len(columns) > 1 else ""
            yield TextEntry("_".join(f"{name} {suffix}".split()), cells.get(column, ""), line)


READERS: dict[str, Reader] = {
    "text": split_entries,
    "table": _table,
    "clustal": _clustal,
    "stockholm": _stockholm,
    "msf": _msf,
    "genpept": partial(
        _flat_file,
        opening="LOCUS  ",
        names=(r"^VERSION +(\w\S*)", r"^LOCUS +(\S+)"),
        title=r"^DEFINITION +(.*(?:\n {12}.*)*)",
        sequence="ORIGIN",
    ),
    "uniprot": partial(
        _flat_file,
        opening="ID   ",
        names=(r"^ID +([^\s;]+)",),
        title=r"^DE +(?:\w+: Full=)?([^;{\n]*)",
        sequence="SQ   ",
    ),
    "blast text": _blast_text,
    "blast xml": _blast_xml,
    "blast json": _blast_json,
    "pir": partial(_biopython, format_name="pir"),
    "uniprot-xml": partial(_biopython, format_name="uniprot-xml"),
}
