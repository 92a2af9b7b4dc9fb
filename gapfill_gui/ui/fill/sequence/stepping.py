"""Stepping from one doubtful place of a sample's chains to the next."""

from gapfill_gui.filling.results import SURE
from gapfill_gui.jobs.fill.audit import places
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.ui.fill.session import Selection, Session

# A span of cells.
_Cells = tuple[int, int]


def _doubtful(review: Review, entry: int) -> dict[_Cells, Selection]:
    """The gaps that are neither accepted nor sure, and the suspect and flagged known residues."""
    layout, found = review.layout, {}
    for slot in layout.slots:
        fill = slot.fill
        is_sure = fill and not fill.guess and (fill.candidate.probability or 0) >= SURE
        if not fill or fill.fault or not (fill.accepted or is_sure):
            found[slot.start, slot.stop] = Selection(entry, slot.index)
    for place in places(review):
        cells = layout.cell(place.start), layout.cell(place.stop - 1) + 1
        found[cells] = Selection(entry, None, (place.start, place.stop))
    return found


def _selected(review: Review, selection: Selection) -> _Cells:
    layout = review.layout
    if selection.stretch:
        start, stop = selection.stretch
        if start < stop:
            return layout.cell(start), layout.cell(stop - 1) + 1
        # A caret at the very start lies before a gap there.
        return (layout.cell(start),) * 2 if start else (0, 0)
    if selection.gap is None:
        return 0, 0
    return layout.slots[selection.gap].start, layout.slots[selection.gap].stop


def step_to_doubt(session: Session, by: int) -> None:
    """Select the next doubtful place or, if `by` is -1, the previous one.

    Past a chain's last it goes round, or on to the near end of the next chain if there is one.
    """
    review, now, entries = session.review, session.selection, session.document.entries
    if not review:
        return
    doubtful, here = _doubtful(review, now.entry), _selected(review, now)
    in_order = sorted(doubtful, reverse=by < 0)
    ahead = [cells for cells in in_order if (cells > here if by > 0 else cells < here)]
    if ahead or (in_order and len(entries) == 1):
        session.select(doubtful[(ahead or in_order)[0]])
    elif len(entries) > 1:
        entry = (now.entry + by) % len(entries)
        end = 0 if by > 0 else len(entries[entry].scaffold.residues)
        session.select(Selection(entry, None, (end, end)))
