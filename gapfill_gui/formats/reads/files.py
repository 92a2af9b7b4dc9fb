"""Reads from de novo tools' files and from pasted lists.

psm_utils and pyteomics read few of these formats, drop per-residue confidence, and look
modifications up on the network.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.common.files import read_bytes
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.formats.kinds import UNSIGNED_FORMATS, FileFormat, Kind, identify_text
from gapfill_gui.formats.kinds.own import (
    OWN_ALTERNATIVES,
    OWN_GUESSES,
    is_alternative_name,
    is_marked,
)
from gapfill_gui.formats.opening import OpenText, open_texts, passed_over
from gapfill_gui.formats.reads import lists
from gapfill_gui.formats.reads.tables import UnknownColumnsError, chosen_layout, known_layout
from gapfill_gui.formats.tables import HEAD_LINES, Row, head_of, lines_of, split_rows
from gapfill_gui.sequences.reads import MAX_READS, Read, ReadSet

_LINES_BETWEEN_REPORTS = 4096

# The formats that are neither table nor list, each with its reader and the tool that writes it.
_LINE_READERS = {
    FileFormat.FASTA: (lists.fasta_reads, ""),
    FileFormat.PEPNOVO: (lists.pepnovo_reads, "PepNovo"),
    FileFormat.LUTEFISK: (lists.lutefisk_reads, "Lutefisk"),
}
_FORMATS = {*_LINE_READERS, *UNSIGNED_FORMATS}


def load_reads(
    path: str | Path, column: str | None = None, progress: Progress = UNWATCHED
) -> ReadSet:
    """The reads in a file, or in all the sheets of a workbook.

    `column`, a heading or a number from 1, says where a table has them. Raises
    `UnknownColumnsError` for a table that needs it.
    """
    path = Path(path)
    notes: list[str] = []
    texts = open_texts(read_bytes(path), path.name, _FORMATS, notes)
    if not texts[0].sheet:
        return _parse(texts[0], path.name, column, progress)
    sheets, faults = [], []
    for sheet in texts:
        try:
            if sheet.identity.kind in (Kind.READS, Kind.TABLE):
                sheets.append(_parse(sheet, sheet.name_in(path.name), column, progress))
            else:
                notes.append(passed_over(sheet, path.name))
        except LimitError:
            raise
        except InputError as error:
            faults.append(error)
            notes.append(f"Passed over {sheet.name_in(path.name)}: no reads were found in it.")
    if not sheets:
        questions = (fault for fault in faults if isinstance(fault, UnknownColumnsError))
        raise next(questions, faults[0] if faults else _no_reads(path.name))
    joined = ReadSet.of(chain(*sheets), path.name, sheets[0].tool)
    notes += [note for sheet in sheets for note in sheet.notes]
    return replace(joined, skipped=sum(sheet.skipped for sheet in sheets), notes=tuple(notes))


def parse_reads(
    text: str,
    name: str = "Pasted reads",
    column: str | None = None,
    progress: Progress = UNWATCHED,
) -> ReadSet:
    """As `load_reads`, for text.

    >>> [read.residues for read in parse_reads("1. DIQMTQSPSK\\n2. LLLYSASFLY, TFGQGTK")]
    ['DIQMTQSPSK', 'LLLYSASFLY', 'TFGQGTK']
    """
    return _parse(OpenText(identify_text(text, name), text), name, column, progress)


def _parse(opened: OpenText, name: str, column: str | None, progress: Progress) -> ReadSet:
    identity, text, _ = opened
    if identity.format not in _FORMATS:
        raise identity.refusal(name)
    if identity.format is FileFormat.FASTA and is_alternative_name(text):
        raise OWN_ALTERNATIVES.refusal(name)
    if identity.format is FileFormat.FASTA and is_marked(text):
        raise OWN_GUESSES.refusal(name)
    line_count = text.count("\n") or text.count("\r")

    def lines() -> Iterator[str]:
        return _watched(lines_of(text), line_count, f"Reading {name}", progress)

    if identity.format in _LINE_READERS:
        reader, tool = _LINE_READERS[identity.format]
        return _collect(reader(lines()), name, tool)
    # Counting lines refuses a huge table sooner than reading them would.
    most_lines = MAX_READS + HEAD_LINES
    if line_count > most_lines and sum(1 for _ in lines_of(text)) > most_lines:
        raise LimitError(name, MAX_READS, "reads")
    head = head_of(text)
    known = known_layout(head, name, column)
    if not known and not column and lists.is_list(head):
        return _collect(lists.listed_reads(lines()), name)
    if not (layout := known or chosen_layout(head, name, column)):
        raise _no_reads(name)

    def rows() -> Iterator[Row]:
        return split_rows(islice(lines(), layout.first_row, None), layout.delimiter, name)

    notes: list[str] = []
    reads = layout.columns.reads(rows, notes)
    return _collect(reads, name, layout.columns.tool if known else "", notes)


def _watched(lines: Iterable[str], total: int, message: str, progress: Progress) -> Iterator[str]:
    for done, line in enumerate(lines):
        if not done % _LINES_BETWEEN_REPORTS:
            progress.report(done, total, message)
        yield line


def _collect(
    reads: Iterable[Read | None], name: str, tool: str = "", notes: Sequence[str] = ()
) -> ReadSet:
    """The reads, unless half or more could not be read: then the rest only look like reads.

    Going through `reads` may add to `notes`, which then say why there are none.
    """
    found = ReadSet.of(reads, name, tool)
    if found.skipped >= len(found) and (found.skipped or not notes):
        raise _no_reads(name)
    if found.skipped:
        notes = [*notes, f"left out {found.skipped:,} rows with no read that can be made out."]
    if not len(found):
        notes = [*notes, "no read is left to use."]
    return replace(found, notes=tuple(f"{name}: {note}" for note in notes))


def _no_reads(name: str) -> InputError:
    return InputError(
        f"{name} holds no list of reads. Give a de novo tool's output, or one read on each line."
    )
