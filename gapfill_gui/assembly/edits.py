"""Local differences between sequences, as edits that can be carried from one to another."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from gapfill_gui.assembly.template import Edit
from gapfill_gui.sequences.residues import shared_start

# Fewer equal residues than this between two differences are taken for chance.
_ANCHOR = 3  # by hand


def edit_between(old: str, new: str) -> Edit:
    """The one shortest edit that turns `old` into `new`.

    >>> edit_between("EVQLVES", "EVLQVES")
    Edit(start=2, stop=4, replacement='LQ')
    """
    start = shared_start(old, new)
    shared = shared_start(old[start:][::-1], new[start:][::-1])
    return Edit(start, len(old) - shared, new[start : len(new) - shared])


def edited(sequence: str, edits: Iterable[Edit]) -> str:
    """The sequence after edits that do not overlap."""
    for start, stop, replacement in sorted(edits, reverse=True):
        sequence = sequence[:start] + replacement + sequence[stop:]
    return sequence


def differences(old: str, new: str) -> Iterator[tuple[slice, slice]]:
    """Each stretch in which two sequences differ, as its span in both."""
    i = j = 0
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    for a, b, size in blocks:
        at_an_end = a == b == 0 or (a + size, b + size) == (len(old), len(new))
        if size >= _ANCHOR or at_an_end:
            if (a, b) != (i, j):
                yield slice(i, a), slice(j, b)
            i, j = a + size, b + size


def carried(edits: Iterable[Edit], old: str, new: str) -> set[Edit]:
    """Edits of `new` that give, in each place, what `old` and its edits have there."""
    spans = list(differences(old, new))
    found = {Edit(theirs.start, theirs.stop, old[ours]) for ours, theirs in spans}
    for start, stop, replacement in edits:
        before = [(a, b) for a, b in spans if a.stop < start]
        touched = [(a, b) for a, b in spans if a.stop >= start and a.start <= stop]
        first = min([start, *(a.start for a, _ in touched)])
        last = max([stop, *(a.stop for a, _ in touched)])
        shifts = [0, *(b.stop - a.stop for a, b in before)]
        left, right = shifts[-1], [*shifts, *(b.stop - a.stop for a, b in touched)][-1]
        text = old[first:start] + replacement + old[stop:last]
        found.add(Edit(first + left, last + right, text))
    shortest = (_shortest(edit, new) for edit in found)
    return {edit for edit in shortest if edit.replacement or edit.start < edit.stop}


def _shortest(edit: Edit, sequence: str) -> Edit:
    """One spelling for each result, so that none is counted twice."""
    return edit_between(sequence, edited(sequence, [edit]))
