"""What the command line and the API tell the user about a filled scaffold, beside its table."""

from collections.abc import Iterator

from gapfill_gui.jobs.fill.doubts import DoubtKind, doubts
from gapfill_gui.jobs.fill.intact import intact_notes
from gapfill_gui.jobs.fill.review import ListedCorrection, Review


def review_notes(review: Review, gives_sequences: bool, best: bool = True) -> list[str]:
    """A line for each thing to know, beginning with the scaffold's name.

    A table shows how sure its fills are and a sequence does not, so with `gives_sequences` every
    doubt is named. Without `best`, those sequences hold the accepted fills alone.
    """
    notes = [review.genes] if review.genes else []
    notes += [*_correction_notes(review), *intact_notes(review)]
    if not review.gaps:
        notes.append("has no gap. Mark one with dashes or a mass in brackets.")
    for number, (found, shown) in enumerate(zip(review.gaps, review.shown, strict=True), 1):
        notes += [f"gap {number}: {hint.message}" for hint in found.hints]
        if gives_sequences and not best and shown and not shown.accepted:
            notes.append(f"gap {number} stays open. No fill is accepted for it.")
    for doubt in doubts(review):
        is_written = gives_sequences and (best or doubt.accepted or doubt.gap is None)
        if is_written or doubt.kind in (DoubtKind.NO_FILL, DoubtKind.GUESS):
            notes.append(doubt.words)
    return [f"{review.scaffold.name}: {note}" for note in notes]


def _correction_notes(review: Review) -> Iterator[str]:
    def spelled(each: ListedCorrection) -> str:
        return f"{each.written}{each.change.start + 1}{each.change.replacement}"

    for each in review.corrections:
        if each.fault:
            yield f"{spelled(each)} was not made. {each.fault}"
    if made := [spelled(each) for each in review.corrections if each.made]:
        yield f"corrected, counting known residues: {', '.join(made)}."
