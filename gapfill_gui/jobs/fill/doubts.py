"""What should be checked before a filled chain is taken for the protein's sequence."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from gapfill_gui.filling.results import GapResult
from gapfill_gui.jobs.fill.cells import ResidueConfidence, ShownFill
from gapfill_gui.jobs.fill.review import Review

# Set by hand: a fill less probable than this, if only over an I or an L, is not one to order a
# gene from.
DOUBTFUL_BELOW = 0.9


class DoubtKind(Enum):
    """Why a place is in doubt."""

    NO_FILL = auto()
    # It rests on no evidence, or no longer fits its gap.
    GUESS = auto()
    # It is improbable, or holds a guessed residue.
    UNCERTAIN = auto()
    # Known residues in unknown order, or J.
    UNSETTLED = auto()


@dataclass(frozen=True)
class Doubt:
    """One thing to check, in `words` that follow the scaffold's name.

    `gap` is an index, or None for the known residues; `accepted` is true of that gap's fill.
    """

    kind: DoubtKind
    words: str
    gap: int | None = None
    accepted: bool = False


def doubts(review: Review) -> Iterator[Doubt]:
    """At most one doubt a gap, from left to right, and then those about the known residues."""
    for index, (shown, found) in enumerate(zip(review.shown, review.gaps, strict=True)):
        if not shown:
            yield Doubt(DoubtKind.NO_FILL, f"gap {index + 1} stays open. {found.note}", index)
        elif doubt := _about_fill(f"gap {index + 1}", shown, found):
            yield Doubt(*doubt, index, shown.accepted)
    if review.scaffold.unordered or "J" in review.scaffold.residues:
        yield Doubt(DoubtKind.UNSETTLED, "has residues in unknown order, or J for I or L.")


def _about_fill(gap: str, shown: ShownFill, found: GapResult) -> tuple[DoubtKind, str] | None:
    probability = shown.candidate.probability
    if shown.fault:
        return DoubtKind.GUESS, f"{gap}: {shown.fault}"
    if found.guess:
        return DoubtKind.GUESS, f"{gap}: {found.note}"
    if probability is not None and probability < DOUBTFUL_BELOW:
        words = f"{gap} is written with a fill of probability {probability:.2g}."
        return DoubtKind.UNCERTAIN, words
    if ResidueConfidence.GUESSED in shown.confidences:
        return DoubtKind.UNCERTAIN, f"{gap} is written with a fill that holds a guessed residue."
    return None
