"""The places among a chain's known residues that are in doubt, for listing and stepping through."""

from dataclasses import dataclass

from gapfill_gui.filling.flags import Flag, FlagKind
from gapfill_gui.filling.results import Correction
from gapfill_gui.jobs.fill.cells import ChainCells
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.jobs.fill.words import percent


@dataclass(frozen=True)
class Place:
    """Known residues from `start` to before `stop`, with a correction or a flag.

    `label` names them as the ruler counts, fills included. `kind` is None for a correction.
    """

    start: int
    stop: int
    label: str
    reason: str
    kind: FlagKind | None = None
    correction: Correction | None = None


def stretch_label(layout: ChainCells, start: int, stop: int) -> str:
    """Some known residues by their first and last, such as "S31 to Y33"."""
    first, last = (
        f"{layout.scaffold.residues[at]}{layout.cell(at) + 1}" for at in (start, stop - 1)
    )
    return first if stop - start == 1 else f"{first} to {last}"


def places(review: Review) -> list[Place]:
    """The corrections that are not yet made and the flags, left to right."""
    layout, residues = review.layout, review.entry.scaffold.residues

    def of_correction(change: Correction) -> Place:
        span = change.start, change.stop
        words = f"{residues[slice(*span)]} → {change.replacement} ({percent(change.probability)})"
        return Place(*span, stretch_label(layout, *span), f"{words}. {change.reason}", None, change)

    def of_flag(flag: Flag) -> Place:
        span = flag.start, flag.stop
        return Place(*span, stretch_label(layout, *span), flag.reason, flag.kind)

    suggested = review.audit.corrections if review.audit else ()
    found = [*map(of_correction, suggested), *map(of_flag, review.flags)]
    return sorted(found, key=lambda place: (place.start, place.stop))
