"""Inputs that are given as text, and so have a label in place of a file."""

from collections.abc import Iterable, Iterator
from itertools import count

from gapfill_gui.formats.kinds import Kind, identify_text
from gapfill_gui.formats.sequences.files import parse_records
from gapfill_gui.formats.structures.sources import SourceFile
from gapfill_gui.jobs.classify.inputs import ClassifyInputs, Item, Refusal, StructureFile, portions


def unused_labels(sources: Iterable[SourceFile]) -> Iterator[str]:
    """Labels for pasted texts that none of these sources has.

    >>> next(unused_labels([SourceFile("pasted 1")]))
    'pasted 2'
    """
    used = {source.path for source in sources}
    return (label for number in count(1) if (label := f"pasted {number}") not in used)


def pasted_inputs(text: str, label: str) -> ClassifyInputs:
    """A text's structure or sequences. An unreadable record keeps a row, as it does in a file."""
    if identify_text(text).kind is Kind.STRUCTURE:
        return ClassifyInputs((StructureFile(SourceFile(label), text.encode()),))
    parsed = parse_records(text, "The pasted text")
    refused = (Refusal(SourceFile(label), reason, name) for name, reason in parsed.refused)
    items: tuple[Item, ...] = (*portions(SourceFile(label), parsed.items), *refused)
    return ClassifyInputs(items, tuple(parsed.notes))
