"""A scaffold with the user's decisions about it, and the edits that change them.

Every edit returns a new `ScaffoldEntry`. Positions count known residues from 0; spans are open
at their end.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from gapfill_gui.common.errors import InputError
from gapfill_gui.filling.intact import IntactMass
from gapfill_gui.filling.results import Candidate, Correction
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.modifications import PlacedModification
from gapfill_gui.sequences.residues import merge_isoleucine, shared_start
from gapfill_gui.sequences.types import Gap, GapMass, Record, Scaffold

# Of a mass that is worked out from residues.
MASS_DECIMALS = 4
# Set by hand: a misreading keeps a stretch's mass to within this, K for Q (0.036 Da) included.
_MISREAD_WITHIN_DA = 0.05


@dataclass(frozen=True)
class Accepted:
    """A fill that the user chose, as it stood then. `basis` says in words what it rested on."""

    candidate: Candidate
    guess: bool = False
    basis: str = ""


@dataclass(frozen=True)
class GapState:
    """The user's decisions about one gap.

    `replaced` is what stood in the gap's place before it was marked, for putting back.
    `assembled` are the fills that an assembly ranked for it.
    """

    accepted: Accepted | None = None
    replaced: Scaffold | None = None
    assembled: tuple[Candidate, ...] = ()


@dataclass(frozen=True)
class Corrected:
    """A known residue that a correction rewrote, and so is no longer simply the user's own."""

    position: int
    was: str
    probability: float


@dataclass(frozen=True)
class Assembled:
    """A known residue that an assembly wrote, and the chance that it is right, I and L apart."""

    position: int
    probability: float


Noted = TypeVar("Noted", bound=Corrected | Assembled)


@dataclass(frozen=True)
class ScaffoldEntry:
    """A scaffold with all that the user has said about it: what the fill job works on.

    `states` has one item a gap. Projects store these fields by name.
    """

    scaffold: Scaffold
    states: tuple[GapState, ...]
    corrected: tuple[Corrected, ...] = ()
    note: str = ""
    reference: Record | None = None
    intact: IntactMass | None = None
    assembled: tuple[Assembled, ...] = ()

    def __post_init__(self) -> None:
        if len(self.states) != len(self.scaffold.gaps):
            raise ValueError("an entry needs one state a gap")

    @classmethod
    def of(cls, scaffold: Scaffold) -> "ScaffoldEntry":
        return cls(scaffold, (GapState(),) * len(scaffold.gaps))

    @property
    def fills(self) -> tuple[Candidate | None, ...]:
        """The accepted fill of each gap."""
        return tuple(each.accepted.candidate if each.accepted else None for each in self.states)


@dataclass(frozen=True)
class Point:
    """A place between two items: after so many known residues and so many gaps."""

    residues: int
    gaps: int


def around_gap(scaffold: Scaffold, gap_index: int) -> tuple[Point, Point]:
    position = scaffold.gaps[gap_index].position
    return Point(position, gap_index), Point(position, gap_index + 1)


def around_residues(scaffold: Scaffold, start: int, stop: int) -> tuple[Point, Point]:
    """The ends of a stretch with the gaps that it holds or touches: no two gaps may be adjacent."""
    before = sum(gap.position < start for gap in scaffold.gaps)
    until = sum(gap.position <= stop for gap in scaffold.gaps)
    return Point(start, before), Point(stop, until)


def _moved(placed: Iterable[PlacedModification], by: int) -> list[PlacedModification]:
    return [replace(each, position=each.position + by) for each in placed]


def piece(scaffold: Scaffold, start: Point, stop: Point) -> Scaffold:
    """The part of a scaffold between two points, counted from its own beginning."""
    first, last = start.residues, stop.residues
    held = (each for each in scaffold.modifications if first <= each.position < last)
    spans = ((max(left, first), min(right, last)) for left, right in scaffold.unordered)
    return replace(
        scaffold,
        residues=scaffold.residues[first:last],
        gaps=tuple(
            replace(gap, position=gap.position - first)
            for gap in scaffold.gaps[start.gaps : stop.gaps]
        ),
        modifications=tuple(_moved(held, -first)),
        unordered=tuple((left - first, right - first) for left, right in spans if right - left > 1),
    )


def _joined(first: Scaffold, second: Scaffold) -> Scaffold:
    by = len(first.residues)
    return replace(
        first,
        residues=first.residues + second.residues,
        gaps=(*first.gaps, *(replace(gap, position=gap.position + by) for gap in second.gaps)),
        modifications=(*first.modifications, *_moved(second.modifications, by)),
        unordered=(
            *first.unordered,
            *((left + by, right + by) for left, right in second.unordered),
        ),
    )


def _following(notes: Iterable[Noted], moved: Callable[[int], int | None]) -> tuple[Noted, ...]:
    """Notes on known residues at their new positions, less those whose residues have gone."""
    return tuple(
        replace(each, position=at) for each in notes if (at := moved(each.position)) is not None
    )


def _splice(
    entry: ScaffoldEntry, start: Point, stop: Point, middle: ScaffoldEntry
) -> ScaffoldEntry:
    scaffold = entry.scaffold
    head = piece(scaffold, Point(0, 0), start)
    tail = piece(scaffold, stop, Point(len(scaffold.residues), len(scaffold.gaps)))
    growth = len(middle.scaffold.residues) - (stop.residues - start.residues)

    def spliced(outer: Iterable[Noted], inner: Iterable[Noted]) -> tuple[Noted, ...]:
        return (
            *_following(outer, lambda at: at if at < start.residues else None),
            *_following(inner, lambda at: at + start.residues),
            *_following(outer, lambda at: at + growth if at >= stop.residues else None),
        )

    return replace(
        entry,
        scaffold=_joined(_joined(head, middle.scaffold), tail),
        states=(*entry.states[: start.gaps], *middle.states, *entry.states[stop.gaps :]),
        corrected=spliced(entry.corrected, middle.corrected),
        assembled=spliced(entry.assembled, middle.assembled),
    )


def as_gap(scaffold: Scaffold, start: int, stop: int, chemistry: Chemistry) -> Gap:
    """A stretch and the gaps that it touches as one gap: their length and mass, where known."""
    part = piece(scaffold, *around_residues(scaffold, start, stop))
    ranges = [gap.lengths for gap in part.gaps if gap.lengths]
    masses = [gap.mass for gap in part.gaps if gap.mass]
    lengths = mass = None
    if len(ranges) == len(part.gaps) and (part.residues or part.gaps):
        least, most = (len(part.residues) + sum(each[end] for each in ranges) for end in (0, 1))
        lengths = (least, most)
    # Nominal and exact masses are on different scales, and do not add up.
    scales = {chemistry.scale(each) for each in masses} or {chemistry.scale()}
    if len(masses) == len(part.gaps) and len(scales) == 1 and (part.residues or part.gaps):
        scale = scales.pop()
        if set(part.residues) <= set(scale.residue_masses()):
            total = scale.weigh(part.residues, part.modifications) + sum(m.value for m in masses)
            decimals = min((each.decimals for each in masses), default=MASS_DECIMALS)
            mass = GapMass(round(total, decimals), decimals)
    return Gap(start, lengths, mass)


def suspect_as_gap(scaffold: Scaffold, suspect: Correction, chemistry: Chemistry) -> Gap:
    """A suspect stretch as a gap of its mass or, if the suggestion weighs otherwise, its length.

    A misreading usually keeps the mass, though not always the length.
    """
    gap, scale = as_gap(scaffold, suspect.start, suspect.stop, chemistry), chemistry.scale()
    written = scaffold.residues[suspect.start : suspect.stop]
    if (
        gap.mass
        and abs(scale.weigh(written) - scale.weigh(suspect.replacement)) < _MISREAD_WITHIN_DA
    ):
        return replace(gap, lengths=None)
    return replace(gap, mass=None)


def mark_gap(entry: ScaffoldEntry, gap: Gap, stop: int) -> ScaffoldEntry:
    """Put `gap` in place of the residues from its position to `stop`, and the gaps they touch."""
    ends = around_residues(entry.scaffold, gap.position, stop)
    replaced = piece(entry.scaffold, *ends)
    if len(replaced.residues) == len(entry.scaffold.residues):
        raise InputError("A scaffold needs some known residues. Select a shorter stretch.")
    state = GapState(replaced=replaced if replaced.residues else None)
    middle = ScaffoldEntry(Scaffold("", "", (replace(gap, position=0),)), (state,))
    return _splice(entry, *ends, middle)


def edit_gap(entry: ScaffoldEntry, gap_index: int, gap: Gap) -> ScaffoldEntry:
    """Give a gap another length or mass. Its fills answered the old question, and go."""
    gaps = list(entry.scaffold.gaps)
    if gaps[gap_index] == gap:
        return entry
    gaps[gap_index] = gap
    states = list(entry.states)
    states[gap_index] = GapState(replaced=states[gap_index].replaced)
    return replace(entry, scaffold=replace(entry.scaffold, gaps=tuple(gaps)), states=tuple(states))


def remove_gap(entry: ScaffoldEntry, gap_index: int) -> ScaffoldEntry:
    """Put back what the gap was marked over or, if nothing, join its flanks."""
    middle = ScaffoldEntry.of(entry.states[gap_index].replaced or Scaffold("", ""))
    return _splice(entry, *around_gap(entry.scaffold, gap_index), middle)


def delete_residues(entry: ScaffoldEntry, start: int, stop: int) -> ScaffoldEntry:
    """Without some known residues. A gap among them or beside them stays."""
    first, last = around_residues(entry.scaffold, start, stop)
    if stop - start == len(entry.scaffold.residues):
        raise InputError("A scaffold needs some known residues. Select a shorter stretch.")
    if last.gaps - first.gaps > 1:
        raise InputError("That would leave two gaps side by side. Mark them as one gap instead.")
    gaps = tuple(replace(gap, position=0) for gap in entry.scaffold.gaps[first.gaps : last.gaps])
    kept = ScaffoldEntry(Scaffold("", "", gaps), entry.states[first.gaps : last.gaps])
    return _splice(entry, first, last, kept)


def accept(entry: ScaffoldEntry, fills: Mapping[int, Accepted | None]) -> ScaffoldEntry:
    """Accept fills by gap index; None opens a gap again."""
    states = (
        replace(state, accepted=fills.get(index, state.accepted))
        for index, state in enumerate(entry.states)
    )
    return replace(entry, states=tuple(states))


def _carried(old: Scaffold, residues: str) -> tuple[PlacedModification, ...]:
    """Modifications follow their residues to the nearest like one in a rewritten stretch."""
    before, after = merge_isoleucine(old.residues), merge_isoleucine(residues)
    carried = []
    for placed in old.modifications:
        places = [at for at, residue in enumerate(after) if residue == before[placed.position]]
        if placed.terminus:
            places = [0 if placed.terminus == "N" else len(after) - 1]
        if not places:
            raise InputError(
                f"This change would drop the {placed.modification.name} on "
                f"{old.residues[placed.position]}. Reopen the stretch as a gap instead."
            )
        carried.append(
            replace(placed, position=min(places, key=lambda at: abs(at - placed.position)))
        )
    return tuple(carried)


def apply_corrections(entry: ScaffoldEntry, corrections: Iterable[Correction]) -> ScaffoldEntry:
    """Rewrite stretches that do not overlap, remembering what they were."""
    for change in sorted(corrections, key=lambda each: -each.start):
        gaps_before = sum(gap.position <= change.start for gap in entry.scaffold.gaps)
        ends = Point(change.start, gaps_before), Point(change.stop, gaps_before)
        if any(change.start < gap.position < change.stop for gap in entry.scaffold.gaps):
            raise InputError("This change reaches across a gap. Reopen the stretch instead.")
        old = piece(entry.scaffold, *ends)
        same_length = len(old.residues) == len(change.replacement)
        corrected = tuple(
            Corrected(at, old.residues[at] if same_length else old.residues, change.probability)
            for at, residue in enumerate(change.replacement)
            if not same_length or residue != old.residues[at]
        )
        new = Scaffold("", change.replacement, modifications=_carried(old, change.replacement))
        entry = _splice(entry, *ends, ScaffoldEntry(new, (), corrected))
    return entry


def rewrite(entry: ScaffoldEntry, scaffold: Scaffold) -> ScaffoldEntry:
    """Take a retyped scaffold, keeping the decisions about its unchanged beginning and end."""
    old = entry.scaffold
    head = shared_start(old.residues, scaffold.residues)
    tail = shared_start(old.residues[head:][::-1], scaffold.residues[head:][::-1])
    growth = len(scaffold.residues) - len(old.residues)

    def moved(position: int) -> int | None:
        if position < head or old.residues == scaffold.residues:
            return position
        return position + growth if position >= len(old.residues) - tail else None

    kept = {
        (moved(gap.position), gap.lengths, gap.mass): state
        for gap, state in zip(old.gaps, entry.states, strict=True)
    }
    return replace(
        entry,
        scaffold=scaffold,
        states=tuple(
            kept.get((gap.position, gap.lengths, gap.mass), GapState()) for gap in scaffold.gaps
        ),
        corrected=_following(entry.corrected, moved),
        assembled=_following(entry.assembled, moved),
    )
