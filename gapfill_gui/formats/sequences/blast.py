"""The hits of BLAST's reports. Biopython reads the XML, and neither the text nor the JSON.

Each aligned stretch of a hit is an entry of its own: joined, stretches would make neighbours of
residues that are none.
"""

import io
import json
import re
from collections.abc import Iterator, Sequence

from gapfill_gui.common.errors import InputError
from gapfill_gui.formats.sequences.biopython import CUT_OFF, parsing
from gapfill_gui.formats.sequences.entries import TextEntry, unpadded_entry
from gapfill_gui.formats.tables import Row, cell_of

_ALIGNED_PARTS = "BLAST's reports hold only the aligned part of each hit."
# The tabular report's standard columns: how many, and where the hit's name and identity stand.
_STANDARD_COLUMNS = 12
_HIT_NAME, _PERCENT_IDENTITY = 1, 2
_FIELDS = "# Fields: "
_NAME_FIELDS = ("subject acc.ver", "subject id", "subject acc.", "subject ids", "subject title")
_WORD = 5  # By hand: residues in the words by which a query's column is told from its hits'.


def read_blast_text(text: str, notes: list[str]) -> Iterator[TextEntry]:
    """The hits of a pairwise report, as BLAST+ writes it or as copied from NCBI's page."""
    if "Sbjct" not in text and "significant alignments" in text:
        raise InputError(
            "It lists its hits without their pairwise alignments. Download them as FASTA, or "
            "search again with -outfmt 0 or 5."
        )
    notes.append(_ALIGNED_PARTS)
    for hit in re.split(r"(?m)^>", text)[1:] or [f"hit\n{text}"]:
        header = re.split(r"\n\s*(?:Length ?=|Sequence ID:|Score ?[=:]|Query\b)", hit)[0]
        if accession := re.search(r"Sequence ID: *(\S+)", hit):
            header = f"{accession[1]} {header}"
        for stretch in re.split(r"\bScore ?[=:\t]", hit):
            if rows := re.findall(r"(?m)^\s*Sbjct:?\s+\d*\s*([-*A-Za-z]+)", stretch):
                yield unpadded_entry(header, "".join(rows))


def read_blast_xml(text: str, notes: list[str]) -> Iterator[TextEntry]:
    """The hits of a report in XML or XML2."""
    # Not the newer Bio.Blast.parse: in Biopython 1.89 it drops some queries of an XML2 report.
    from Bio.Blast import NCBIXML

    notes.append(_ALIGNED_PARTS)
    text = text.strip()
    # A browser shows the report without the declaration, which Biopython asks for.
    declared = text if text.startswith("<?xml") else f'<?xml version="1.0"?>{text}'
    with parsing():
        for query in NCBIXML.parse(io.StringIO(declared)):
            for hit, about in zip(query.alignments, query.descriptions, strict=True):
                # XML2 lists every database record that has the hit's sequence.
                title = about.items[0].title if hasattr(about, "items") else hit.hit_def
                for stretch in hit.hsps:
                    yield _hit(hit.hit_id, title or "", stretch.sbjct)


def read_blast_json(text: str, notes: list[str]) -> list[TextEntry]:
    """The hits of a report in JSON."""
    notes.append(_ALIGNED_PARTS)
    entries = []

    def collect(node: dict) -> dict:
        if "hsps" in node:
            about = node["description"][0]
            for stretch in node["hsps"]:
                entries.append(_hit(about["id"], about.get("title", ""), stretch["hseq"]))
        return node

    try:
        json.loads(text, object_hook=collect)
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"The JSON is damaged. {CUT_OFF}") from error
    return entries


def is_hit_row(row: Row) -> bool:
    """Whether a table's row is the tabular report's, with more than its standard columns."""
    return len(row) > _STANDARD_COLUMNS and bool(re.fullmatch(r"[\d.]+", row[_PERCENT_IDENTITY]))


def read_blast_table(text: str, notes: list[str]) -> Iterator[TextEntry]:
    """The hits of a tabular report with comments, which name its columns."""
    notes.append(_ALIGNED_PARTS)
    fields: list[str] = []
    for line in text.split("\n"):
        if line.startswith(_FIELDS):
            fields = line.removeprefix(_FIELDS).strip().split(", ")
        elif line.strip() and not line.startswith("#"):
            cells = dict(zip(fields, line.split("\t"), strict=False))
            name = next((cells[field] for field in _NAME_FIELDS if field in cells), "hit")
            yield unpadded_entry(name, cells.get("subject seq", ""))


def hit_table_entries(
    rows: Sequence[Row], columns: Sequence[int], notes: list[str]
) -> Iterator[TextEntry]:
    """The hits of a tabular report without comments, whose `columns` hold sequences.

    Of `qseq` and `sseq`, in whichever order, the query's repeats itself from row to row.
    """

    def variety(column: int) -> int:
        cells = (cell_of(row, column).replace("-", "") for row in rows[:50])
        return len({cell[n : n + _WORD] for cell in cells for n in range(len(cell) - _WORD)})

    notes.append(_ALIGNED_PARTS)
    column = max(reversed(columns), key=variety) if len(rows) > 1 else columns[-1]
    return (unpadded_entry(row[_HIT_NAME], row[column]) for row in rows if len(row) > column)


def _hit(name: str, title: str, aligned: str) -> TextEntry:
    # A local database numbers its sequences, and keeps their names in the title.
    return unpadded_entry(title if "BL_ORD_ID" in name else f"{name} {title}", aligned)
