"""What is drawn along a scaffold beside its residues, and what each residue says of itself."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from gapfill_gui.filling.flags import Flag
from gapfill_gui.filling.fragment_map import FragmentMap
from gapfill_gui.filling.results import Correction
from gapfill_gui.jobs.fill.cells import ChainCells, Slot
from gapfill_gui.jobs.fill.entry import Assembled, Corrected
from gapfill_gui.jobs.fill.fragments import leucine_ground, shift_words
from gapfill_gui.jobs.fill.numbering import Numbering
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.jobs.fill.words import percent
from gapfill_gui.sequences.gap_text import write_gap
from gapfill_gui.sequences.modifications import PlacedModification
from gapfill_gui.sequences.types import Scaffold
from gapfill_gui.ui.widgets.text import counted


@dataclass(frozen=True)
class Tracks:
    """`conservation` has a value a known residue, and `depth` one a cell."""

    conservation: Sequence[float] = ()
    depth: Sequence[int] = ()
    corrected: Sequence[Corrected] = ()
    suspects: Sequence[Correction] = ()
    numbering: Numbering = field(default_factory=Numbering)
    flags: Sequence[Flag] = ()
    assembled: Sequence[Assembled] = ()
    fragments: FragmentMap | None = None

    @classmethod
    def of(
        cls,
        review: Review,
        numbering: Numbering | None = None,
        depth: Sequence[int] | None = None,
    ) -> "Tracks":
        result = review.result
        return cls(
            result.conservation if result else (),
            depth or (),
            review.entry.corrected,
            review.audit.corrections if review.audit else (),
            numbering or Numbering(),
            review.flags,
            review.entry.assembled,
            review.fragment_map,
        )


def suggestion(scaffold: Scaffold, change: Correction) -> str:
    written = scaffold.residues[change.start : change.stop]
    return f"{written} → {change.replacement} ({percent(change.probability)}). {change.reason}"


def describe_cell(layout: ChainCells, tracks: Tracks, cell: int) -> str:
    slot, numbering = layout.slot_at(cell), tracks.numbering
    if slot and slot.fill and slot.fill.is_unfounded:
        return f"Gap {slot.index + 1} ({write_gap(slot.gap)}), open: no homolog or read reaches it"
    place = [f"{layout.letters[cell]}{cell + 1}"]
    if numbering.numbers and numbering.numbers[cell]:
        place.append(f"IMGT {numbering.numbers[cell]}")
    place += [region.name for region in numbering.regions if region.start <= cell < region.stop]
    facts = _of_gap(slot, cell - slot.start) if slot else _of_known(layout, tracks, cell)
    if tracks.fragments:
        facts += _of_fragments(tracks.fragments, cell, is_known=not slot)
    if tracks.depth:
        facts.append(f"Covered by {counted(tracks.depth[cell], 'read')}")
    return "\n".join([", ".join(place), *facts])


def _of_fragments(found: FragmentMap, cell: int, is_known: bool) -> list[str]:
    facts = [
        f"The bond before it is shown by {', '.join(each.series)} ions"
        for each in found.cleavages
        if each.position == cell
    ]
    if is_known and (ion := found.w_ion_at(cell)):
        facts.append(f"Measured as {ion.residue} by {ion.words}")
    return facts + [shift_words(each) for each in found.shifts if each.start <= cell < each.stop]


def _modified(placed: Sequence[PlacedModification], position: int) -> list[str]:
    return [
        f"{each.modification.name} ({each.modification.mass:+.3f} Da)"
        for each in placed
        if each.position == position
    ]


def _of_gap(slot: Slot, offset: int) -> list[str]:
    state = "accepted" if slot.fill and slot.fill.accepted else "open"
    facts = [f"Gap {slot.index + 1} ({write_gap(slot.gap)}), {state}"]
    if slot.fill:
        fill = slot.fill.candidate
        words = slot.fill.confidences[offset].capitalize()
        if fill.sources:
            words += f"; source: {fill.sources[offset]}"
        if fill.residue_probabilities:
            words += f"; probability {percent(fill.residue_probabilities[offset])}"
        facts += [words, *_modified(fill.modifications, offset), slot.fill.fault]
        if fill.sequence[offset] in "IL":
            facts.append(f"I or L was decided by {leucine_ground(fill, offset)}")
    return list(filter(None, facts))


def _of_known(layout: ChainCells, tracks: Tracks, cell: int) -> list[str]:
    position, scaffold = layout.position(cell), layout.scaffold
    facts = _modified(scaffold.modifications, position)
    if any(start <= position < stop for start, stop in scaffold.unordered):
        facts.append("In unknown order with its neighbours")
    if tracks.conservation:
        facts.append(f"Conservation {tracks.conservation[position]:.0%}")
    facts += [
        f"Corrected from {each.was} ({percent(each.probability)})"
        for each in tracks.corrected
        if each.position == position
    ]
    facts += [
        f"Assembled; probability {percent(each.probability)}"
        for each in tracks.assembled
        if each.position == position
    ]
    facts += [flag.reason for flag in tracks.flags if flag.start <= position < flag.stop]
    return facts + [
        suggestion(scaffold, c) for c in tracks.suspects if c.start <= position < c.stop
    ]
