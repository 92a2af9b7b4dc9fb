"""Scaffolds and plain sequences from files and pasted text."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.common.files import read_bytes
from gapfill_gui.formats.kinds import ALIGNED_FASTA, FileFormat, Identity, Kind, identify_text
from gapfill_gui.formats.opening import open_text
from gapfill_gui.formats.sequences import alignments, blast, databases, tables
from gapfill_gui.formats.sequences.entries import TextEntry, split_entries
from gapfill_gui.sequences.limits import MAX_RECORDS, MAX_RESIDUES, MAX_SCAFFOLDS
from gapfill_gui.sequences.notation import parse_scaffold
from gapfill_gui.sequences.pasted import (
    HYPHENS,
    LONG_DASHES,
    THREE_LETTER,
    is_nucleotide,
    plain_letters,
    tidy,
    without_brackets,
)
from gapfill_gui.sequences.types import Record, Scaffold

Item = TypeVar("Item", Record, Scaffold)
# Makes an item of an entry, its name and its description, and appends to the notes.
_Build = Callable[[TextEntry, str, str, list[str]], Item]

PASTED = "pasted text"
_MAX_NOTES = 20
# Set by hand: with fewer characters on one side, a colon does not part two chains.
_SHORTEST_CHAIN = 5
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
    FileFormat.BLAST_TEXT: blast.read_blast_text,
    FileFormat.BLAST_XML: blast.read_blast_xml,
    FileFormat.BLAST_JSON: blast.read_blast_json,
}


@dataclass(frozen=True)
class Parsed(Generic[Item]):
    """What was read, with unique names, and what the user should know about the reading.

    `refused` has the name and the fault of each sequence left out; `notes` tells of them too.
    `names` has the names of both, in file order.
    """

    items: tuple[Item, ...]
    notes: tuple[str, ...] = ()
    refused: tuple[tuple[str, str], ...] = ()
    names: tuple[str, ...] = ()


def read_scaffolds(path: str | Path) -> Parsed[Scaffold]:
    """The scaffolds of a file, in which dashes are gaps. Raises if none can be read."""
    path = Path(path)
    identity, text = open_text(read_bytes(path), path.name, _READERS)
    return _parse(text, identity, path.name, _scaffold, MAX_SCAFFOLDS)


def read_records(path: str | Path) -> Parsed[Record]:
    """A file's homologs or other whole sequences, in which dashes are padding. Raises if none."""
    path = Path(path)
    identity, text = open_text(read_bytes(path), path.name, _READERS)
    return _parse(text, identity, path.name, _record, MAX_RECORDS)


def decode_records(data: bytes, name: str) -> Parsed[Record]:
    """As `read_records`, for a file's unpacked content."""
    identity, text = open_text(data, name, _READERS)
    return _parse(text, identity, name, _record, MAX_RECORDS)


def parse_scaffolds(text: str, name: str = PASTED) -> Parsed[Scaffold]:
    """As `read_scaffolds`, for text."""
    return _parse(text, identify_text(text, name), name, _scaffold, MAX_SCAFFOLDS)


def parse_records(text: str, name: str = PASTED) -> Parsed[Record]:
    """As `read_records`, for text."""
    return _parse(text, identify_text(text, name), name, _record, MAX_RECORDS)


def _entries(
    text: str, identity: Identity, source: str, build: _Build, notes: list[str]
) -> Iterator[TextEntry]:
    if identity.format not in _READERS:
        raise identity.refusal(source)
    if identity.kind is Kind.SCAFFOLDS and build is _record:
        notes.append(f"{source} looks like scaffolds, but any dashes were dropped as padding.")
    if identity == ALIGNED_FASTA and build is _scaffold:
        notes.append(f"{source} looks like aligned homologs, but its dashes were read as gaps.")
    try:
        yield from _READERS[identity.format](tidy(text), notes)
    except InputError as error:
        raise InputError(f"{source} is {identity.label}. {error}") from error


def _parse(
    text: str, identity: Identity, source: str, build: _Build[Item], limit: int
) -> Parsed[Item]:
    """Up to `limit` items. A sequence that cannot be read is noted, and spares the others."""
    if text.count("\n>") >= limit:
        raise LimitError(source, limit, "sequences")
    notes: list[str] = []
    items: list[Item] = []
    faults: list[tuple[str, InputError]] = []
    order: list[str] = []
    names = _Names(re.sub(r"\W+", "_", source.partition(".")[0]) or "sequence")
    for entry in _chains(_entries(text, identity, source, build, notes), notes):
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
    if not items:
        raise _nothing_read(source, faults)
    if names.repeats:
        notes.append(f"{names.repeats:,} repeated names were numbered to tell them apart.")
    notes[:0] = [f'Skipped "{name}". {error}' for name, error in faults]
    if len(notes) > _MAX_NOTES:
        notes[_MAX_NOTES:] = [f"And {len(notes) - _MAX_NOTES:,} more notes."]
    refused = tuple((name, str(error)) for name, error in faults)
    return Parsed(tuple(items), tuple(notes), refused, tuple(order))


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
    if plain.isalpha() and not (THREE_LETTER.match(entry.body) or plain.endswith(b"OH")):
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
