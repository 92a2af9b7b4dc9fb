"""Inputs that are given as text, and so have a label in place of a file."""

from collections.abc import Iterable, Iterator
from itertools import count

from gapfill_gui.formats.kinds import Kind, identify_text
from gapfill_gui.formats.structures.sources import SourceFile
from gapfill_gui.jobs.classify.inputs import ClassifyInputs, StructureFile
from gapfill_gui.sequences.questions import NO_ANSWERS, Answers


def unused_labels(sources: Iterable[SourceFile]) -> Iterator[str]:
    """Labels for pasted texts that none of these sources has.

    >>> next(unused_labels([SourceFile("pasted 1")]))
    'pasted 2'
    """
    used = {source.path for source in sources}
    return (label for number in count(1) if (label := f"pasted {number}") not in used)


def pasted_inputs(text: str, label: str, answers: Answers = NO_ANSWERS) -> ClassifyInputs:
    """A text's structure or sequences. An unreadable record keeps a row, as it does in a file."""
    if identify_text(text).kind is Kind.STRUCTURE:
        return ClassifyInputs((StructureFile(SourceFile(label), text.encode()),))
    return ClassifyInputs.of_content(SourceFile(label), text, "The pasted text", answers)
