"""What a classification is given: structure files, and sequences in portions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.files import unpack
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.formats.kinds import (
    Kind,
    identify_bytes,
    is_named_as_archive,
    is_named_as_structure,
)
from gapfill_gui.formats.sequences.files import parse_records
from gapfill_gui.formats.structures.sources import SourceFile, SourceReader, list_sources
from gapfill_gui.sequences.questions import NO_ANSWERS, Answers, Question
from gapfill_gui.sequences.types import Record

# Set by hand: sequences a task. Enough to outweigh handing it to a worker.
_PORTION = 32


@dataclass(frozen=True)
class Sequences:
    """Some of a file's sequences, as (name, residues), with the `descriptions` of their headers."""

    source: SourceFile
    records: tuple[tuple[str, str], ...]
    descriptions: tuple[str, ...] = ()


@dataclass(frozen=True)
class StructureFile:
    """A structure that was read already, from a pipe."""

    source: SourceFile
    data: bytes


@dataclass(frozen=True)
class Refusal:
    """A file that cannot be read, or one `record` of it."""

    source: SourceFile
    reason: str
    record: str | None = None


# A bare source is a structure file, which is read only when its turn comes.
Item = SourceFile | StructureFile | Sequences | Refusal


@dataclass(frozen=True)
class ClassifyInputs:
    """The items to classify, in order, and what the user should know about reading them.

    An answer to `question` would lift one of the refusals.
    """

    items: tuple[Item, ...]
    notes: tuple[str, ...] = ()
    question: Question | None = None

    @classmethod
    def of_content(
        cls, source: SourceFile, content: str | bytes, name: str, answers: Answers
    ) -> Self:
        """The sequences of a text or of a file's content. An unreadable record keeps a row."""
        try:
            parsed = parse_records(content, name, answers)
        except Question as question:
            return cls((Refusal(source, str(question)),), (), question)
        refused = (Refusal(source, reason, record) for record, reason in parsed.refused)
        return cls((*portions(source, parsed.items), *refused), parsed.notes, parsed.question)

    @classmethod
    def of_sequences(cls, records: Sequence[tuple[str, str]], label: str) -> Self:
        """Sequences that come from no file; `label` stands in the file column."""
        return cls(tuple(portions(SourceFile(label), [Record(*each) for each in records])))

    @property
    def paths(self) -> list[Path]:
        """The files on disk, which no output may replace."""
        sources = (item if isinstance(item, SourceFile) else item.source for item in self.items)
        return [Path(path) for path in dict.fromkeys(source.path for source in sources)]


def list_inputs(
    paths: Iterable[str | Path], progress: Progress = UNWATCHED, answers: Answers = NO_ANSWERS
) -> ClassifyInputs:
    """Find the structures and read the sequences. Raises if there is nothing at all."""
    listing = list_sources(paths, progress)
    if not listing.sources:
        raise InputError(" ".join(listing.notes) or "There is nothing to classify.")
    items: list[Item] = []
    notes, question = list(listing.notes), None
    with SourceReader() as reader:
        for source in listing.sources:
            progress.check()
            if is_named_as_structure(source.name):
                items.append(source)
                continue
            try:
                opened = _open(source, reader, answers)
            except InputError as error:
                opened = ClassifyInputs((Refusal(source, str(error)),))
            items += opened.items
            notes += opened.notes
            question = question or opened.question
    return ClassifyInputs(tuple(items), tuple(notes), question)


def _open(source: SourceFile, reader: SourceReader, answers: Answers) -> ClassifyInputs:
    """The items of a file whose name does not say that it is a structure."""
    if is_named_as_archive(source.name):
        # Only an archive that could not be listed comes here: this raises the reason.
        reader.members(source.path)
    data = unpack(reader.read(source), source.name)
    if identify_bytes(data, source.name).kind is Kind.STRUCTURE:
        # A pipe cannot be read a second time.
        is_file = Path(source.path).is_file()
        return ClassifyInputs((source if is_file else StructureFile(source, data),))
    return ClassifyInputs.of_content(source, data, source.name, answers)


def portions(source: SourceFile, records: Sequence[Record]) -> Iterator[Sequences]:
    """A file's sequences, in tasks of equal size."""
    for start in range(0, len(records), _PORTION):
        portion = records[start : start + _PORTION]
        named = tuple((record.name, record.residues) for record in portion)
        yield Sequences(source, named, tuple(record.description for record in portion))
