"""What the command line and the API say of an assembled chain."""

from collections.abc import Iterator

from gapfill_gui.jobs.fill.checklist import CheckKind, checklist, folded
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.jobs.fill.words import percent

_MOST_GAPS_NAMED = 12


def chain_notes(review: Review) -> Iterator[str]:
    """What the chain is and where it is in doubt, and the letters that no read can decide."""
    yield _summary(review)
    for kind, places, words in folded(checklist(review)):
        if kind in (CheckKind.I_OR_L, CheckKind.D_OR_N):
            yield f"{review.scaffold.name}: check {places} ({kind}): {words}"


def _summary(review: Review) -> str:
    """Its size, what it is near to, and each fill that stands in a gap with its probability."""
    scaffold, slots = review.scaffold, review.layout.slots
    facts = ", ".join(filter(None, [f"{len(review.layout)} residues", scaffold.description]))
    fills = [
        f"{slot.fill.candidate.sequence} at {slot.start + 1} "
        f"({percent(slot.fill.candidate.probability)})"
        for slot in slots
        if slot.fill
    ]
    if len(fills) > _MOST_GAPS_NAMED:
        fills[_MOST_GAPS_NAMED:] = [f"and {len(fills) - _MOST_GAPS_NAMED} more"]
    doubts = f" Doubtful or not read: {', '.join(fills)}." if fills else ""
    return f"{scaffold.name}: {facts}.{doubts}"
