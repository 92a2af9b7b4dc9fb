"""What the command line and the API tell the user about a filled scaffold, beside its table."""

from collections.abc import Iterator

from gapfill_gui.jobs.fill.checklist import CheckKind, checklist, folded
from gapfill_gui.jobs.fill.fragments import map_words
from gapfill_gui.jobs.fill.review import ListedCorrection, Review

# What is said even beside a table, which shows by itself how sure its fills are.
_ALWAYS_SAID = CheckKind.OPEN_GAP, CheckKind.GUESS, CheckKind.SHIFTED


def review_notes(review: Review, gives_sequences: bool, best: bool = True) -> list[str]:
    """A line for each thing to know, beginning with the scaffold's name.

    With `gives_sequences` they end with the whole checklist. Without `best`, those sequences hold
    the accepted fills alone.
    """
    notes = [review.genes] if review.genes else []
    if (mapped := review.fragment_map) and mapped.cleavages:
        notes.append(map_words(mapped, len(review.layout)))
    notes += _correction_notes(review)
    if not review.gaps:
        notes.append("has no gap. Mark one with dashes or a mass in brackets.")
    for number, found in enumerate(review.gaps, 1):
        notes += [f"gap {number}: {hint.message}" for hint in found.hints]
    checks = checklist(review, best or not gives_sequences)
    if not gives_sequences:
        checks = [check for check in checks if check.about_mass or check.kind in _ALWAYS_SAID]
    notes += [f"check {places} ({kind}): {words}" for kind, places, words in folded(checks)]
    return [f"{review.scaffold.name}: {note}" for note in notes]


def _correction_notes(review: Review) -> Iterator[str]:
    def spelled(each: ListedCorrection) -> str:
        return f"{each.written}{each.change.start + 1}{each.change.replacement}"

    for each in review.corrections:
        if each.fault:
            yield f"{spelled(each)} was not made. {each.fault}"
    if made := [spelled(each) for each in review.corrections if each.made]:
        yield f"corrected, counting known residues: {', '.join(made)}."
