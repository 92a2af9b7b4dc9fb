"""Scaffolds and plain sequences from files and pasted text."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Generic, TypeVar

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.common.files import read_bytes
from gapfill_gui.formats.kinds import ALIGNED_FASTA, FileFormat, Kind, identify_text
from gapfill_gui.formats.opening import OpenText, open_texts
from gapfill_gui.formats.sequences import alignments, blast, databases, patents, tables
from gapfill_gui.formats.sequences.entries import TextEntry, parted, split_entries
from gapfill_gui.sequences.limits import MAX_RECORDS, MAX_RESIDUES, MAX_SCAFFOLDS
from gapfill_gui.sequences.notation import parse_scaffold
from gapfill_gui.sequences.pasted import (
    FLANKED,
    HYPHENS,
    LONG_DASHES,
    THREE_LETTER,
    is_nucleotide,
    plain_letters,
    tidy,
    without_brackets,
)
from gapfill_gui.sequences.questions import NO_ANSWERS, Answers, Question
from gapfill_gui.sequences.types import Record, Scaffold
from gapfill_gui.sequences.words import without_words

Item = TypeVar("Item", Record, Scaffold)
# Makes an item of an entry, its name and its description, and appends to the notes.
_Build = Callable[[TextEntry, str, str, list[str]], Item]

PASTED = "pasted text"
_MAX_NOTES = 20
# Set by hand: with fewer characters on one side, a colon does not part two chains.
_SHORTEST_CHAIN = 5
# Set by hand: a whole sequence with more hyphens than this is padded, not tied to tags.
_MOST_TIES = 4
_PADDING = f"{HYPHENS}{LONG_DASHES}.~"

# Each takes tidied text, and appends what the user should know to the notes.
_READERS: dict[FileFormat | None, Callable[[str, list[str]], Iterable[TextEntry]]] = {
    FileFormat.FASTA: split_entries,
    FileFormat.BARE_SEQUENCES: split_entries,
    FileFormat.SEQUENCE_TABLE: tables.read_table,
    FileFormat.CLUSTAL: alignments.read_clustal,
    FileFormat.STOCKHOLM: alignments.read_stockholm,
    FileFormat.MSF: alignments.read_msf,
    FileFormat.PIR: databases.read_pir,
    FileFormat.GENPEPT: databases.read_genpept,
    FileFormat.EMBL: databases.read_embl,
    FileFormat.UNIPROT_TEXT: databases.read_uniprot_text,
    FileFormat.UNIPROT_XML: databases.read_uniprot_xml,
    FileFormat.PATENT_TEXT: patents.read_listing_text,
    FileFormat.PATENT_XML: patents.read_listing_xml,
    FileFormat.BLAST_TABLE: blast.read_blast_table,
    FileFormat.BLAST_TEXT: blast.read_blast_text,
    FileFormat.BLAST_XML: blast.read_blast_xml,
    FileFormat.BLAST_JSON: blast.read_blast_json,
}


@dataclass(frozen=True)
class Parsed(Generic[Item]):
    """What was read, with unique names, and what the user should know about the reading.

    `refused` has the name and the fault of each sequence left out; `notes` tells of them too.
    `names` has the names of both, in file order. An answer to `question` would lift a refusal.
    """

    items: tuple[Item, ...]
    notes: tuple[str, ...] = ()
    refused: tuple[tuple[str, str], ...] = ()
    names: tuple[str, ...] = ()
    question: Question | None = None


def read_scaffolds(path: str | Path) -> Parsed[Scaffold]:
    """The scaffolds of a file, in which dashes are gaps. Raises if none can be read."""
    return parse_scaffolds(read_bytes(Path(path)), Path(path).name)


def read_records(path: str | Path) -> Parsed[Record]:
    """A file's homologs or other whole sequences, in which dashes are padding. Raises if none."""
    return parse_records(read_bytes(Path(path)), Path(path).name)


def parse_scaffolds(
    content: str | bytes, name: str = PASTED, answers: Answers = NO_ANSWERS
) -> Parsed[Scaffold]:
    """As `read_scaffolds`, for text or for a file's unpacked content."""
    return _parse(content, name, _scaffold, MAX_SCAFFOLDS, answers)


def parse_records(
    content: str | bytes, name: str = PASTED, answers: Answers = NO_ANSWERS
) -> Parsed[Record]:
    """As `read_records`, for text or for a file's unpacked content."""
    return _parse(content, name, _record, MAX_RECORDS, answers)


def _entries(opened: OpenText, source: str, build: _Build, notes: list[str]) -> Iterator[TextEntry]:
    identity = opened.identity
    if identity.format not in _READERS:
        raise identity.refusal(source)
    if identity.kind is Kind.SCAFFOLDS and build is _record:
        notes.append(f"{source} looks like scaffolds, but any dashes were dropped as padding.")
    if identity == ALIGNED_FASTA and build is _scaffold:
        notes.append(f"{source} looks like aligned homologs, but its dashes were read as gaps.")
    try:
        yield from _READERS[identity.format](tidy(opened.text), notes)
    except InputError as error:
        raise InputError(f"{source} is {identity.label}. {error}") from error


def _settled(
    entry: TextEntry, answers: Answers, has_padding: bool, questions: list[Question]
) -> list[TextEntry]:
    """An entry as the user's answers have it, or else with a fault, and one more question."""
    try:
        parts = parted(entry, answers) if entry.starts else [entry]
        # No word is typed into an alignment, or into what a parser has put together.
        if has_padding or entry.fault or not entry.line:
            return parts
        return [part._replace(body=without_words(part.body, part.line, answers)) for part in parts]
    except Question as question:
        questions.append(question)
        return [entry._replace(fault=str(question))]


def _parse(
    content: str | bytes, source: str, build: _Build[Item], limit: int, answers: Answers
) -> Parsed[Item]:
    """Up to `limit` items. A sequence that cannot be read is noted, and spares the others."""
    notes: list[str] = []
    if isinstance(content, str):
        texts = [OpenText(identify_text(content, source), content)]
    else:
        texts = open_texts(content, source, _READERS, notes)
    if any(opened.text.count("\n>") >= limit for opened in texts):
        raise LimitError(source, limit, "sequences")
    items: list[Item] = []
    faults: list[tuple[str, InputError]] = []
    order: list[str] = []
    questions: list[Question] = []
    names = _Names(re.sub(r"\W+", "_", source.partition(".")[0]) or "sequence")

    def entries(opened: OpenText) -> Iterator[TextEntry]:
        is_aligned = opened.identity == ALIGNED_FASTA
        for entry in _entries(opened, opened.name_in(source), build, notes):
            has_padding = build is _record and (is_aligned or entry.body.count("-") > _MOST_TIES)
            yield from _settled(entry, answers, has_padding, questions)

    for entry in _chains(chain.from_iterable(map(entries, texts)), notes):
        name, description = names.claim(entry.header)
        if not entry.body.strip() and not entry.fault:
            if not re.search("[A-Z]{20}", entry.header):
                notes.append(f'Skipped "{name}", which has no sequence.')
                continue
            entry = entry._replace(fault="Its sequence is on the >name line. Put it on the next.")
        order.append(name)
        remarks: list[str] = []
        try:
            if entry.fault:
                raise InputError(entry.fault)
            items.append(build(entry, name, description, remarks))
        except InputError as error:
            faults.append((name, error))
        if remarks:
            notes += [f"{name}: {remark}" for remark in remarks]
        if len(order) > limit:
            raise LimitError(source, limit, "sequences")
    question = replace(questions[0], doubt=f"{source}: {questions[0].doubt}") if questions else None
    if not items:
        raise question or _nothing_read(source, faults)
    if names.repeats:
        notes.append(f"{names.repeats:,} repeated names were numbered to tell them apart.")
    notes[:0] = [f'Skipped "{name}". {error}' for name, error in faults]
    if len(notes) > _MAX_NOTES:
        notes[_MAX_NOTES:] = [f"And {len(notes) - _MAX_NOTES:,} more notes."]
    refused = tuple((name, str(error)) for name, error in faults)
    return Parsed(tuple(items), tuple(notes), refused, tuple(order), question)


def _nothing_read(source: str, faults: list[tuple[str, InputError]]) -> InputError:
    if not faults:
        return InputError(f"There is no sequence in {source}.")
    name, error = faults[0]
    if isinstance(error, LimitError):
        return LimitError(f'{source}, "{name}": {error.what}', error.limit, error.unit)
    return InputError(f'{source}, "{name}": {error}')


class _Names:
    """Hands out each name once, numbering repeats."""

    def __init__(self, default: str) -> None:
        self._default = default
        self._uses: dict[str, int] = {}
        self.repeats = 0

    def claim(self, header: str) -> tuple[str, str]:
        """A unique name and the description, from a header."""
        words = header.split(None, 1)
        name = wanted = words[0] if words else self._default
        if words and name in self._uses:
            self.repeats += 1
        while name in self._uses:
            self._uses[wanted] += 1
            name = f"{wanted}_{self._uses[wanted]}"
        self._uses[name] = 1
        return name, words[1] if len(words) > 1 else ""


def _chains(entries: Iterator[TextEntry], notes: list[str]) -> Iterator[TextEntry]:
    """Entries, with the chains of a complex (ColabFold's A:B) apart."""
    for entry in entries:
        if ":" not in entry.body or entry.fault:
            yield entry
            continue
        bare = without_brackets(entry.body)
        spans = [match.span() for match in re.finditer("[^:]+", bare)]
        if len(spans) < 2 or any(len(entry.body[a:b].strip()) < _SHORTEST_CHAIN for a, b in spans):
            yield entry
            continue
        name, _, description = entry.header.partition(" ")
        notes.append(f"Split {name or 'a sequence'} into {len(spans)} chains at its colons.")
        for number, (start, stop) in enumerate(spans, 1):
            header = f"{name or 'chain'}_{number} {description}"
            line = entry.line + entry.body.count("\n", 0, start)
            indent = " " * (start - entry.body.rfind("\n", 0, start) - 1)
            yield TextEntry(header, indent + entry.body[start:stop], line)


def _scaffold(entry: TextEntry, name: str, description: str, notes: list[str]) -> Scaffold:
    scaffold = parse_scaffold(entry.body, name, notes, entry.line)
    _refuse_nucleotides(scaffold.residues)
    return replace(scaffold, description=description)


def _record(entry: TextEntry, name: str, description: str, notes: list[str]) -> Record:
    # Bytes are stripped and checked several times faster than text.
    plain = entry.body.encode(errors="replace").translate(None, b"-.~\n\t ").rstrip(b"*")
    has_marks = (
        plain.endswith(b"OH")
        or entry.body.startswith("Ac-")
        or b"Xaa" in plain
        or FLANKED.fullmatch(entry.body)
    )
    if plain.isalpha() and not (has_marks or THREE_LETTER.match(entry.body)):
        letters = plain.decode()
    else:
        letters = _letters_of_marked_text(entry, notes)
    if len(letters) > MAX_RESIDUES:
        raise LimitError(f"A sequence of {len(letters):,}", MAX_RESIDUES, "residues")
    residues = letters.upper()
    _refuse_nucleotides(residues)
    return Record(name, residues, description)


def _letters_of_marked_text(entry: TextEntry, notes: list[str]) -> str:
    """The letters of a sequence with numbers, labels or modifications in it."""
    text = plain_letters(entry.body, notes)
    letters = re.sub(rf"[{_PADDING}\s]", "", text).replace("?", "X").rstrip("*")
    if letters.isascii() and letters.isalpha():
        return letters
    # The scaffold reader knows the notation, and names the place of a fault.
    scaffold = parse_scaffold(text, first_line=entry.line)
    if any(gap.length is None for gap in scaffold.gaps):
        raise InputError("This is a scaffold, with gaps of unknown length. Fill them first.")
    cells = [*scaffold.residues, ""]
    for gap in scaffold.gaps:
        cells[gap.position] = "X" * (gap.length or 0) + cells[gap.position]
    notes.append("Its modifications were left out.")
    return "".join(cells)


def _refuse_nucleotides(letters: str) -> None:
    if is_nucleotide(letters):
        raise InputError(
            f"This is a nucleotide sequence ({len(letters):,} nt), not a protein. "
            "Translate it first."
        )
