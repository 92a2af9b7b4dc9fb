"""The check before ordering: all that a filled chain holds which was not measured."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby

from gapfill_gui.filling.flags import FlagKind
from gapfill_gui.filling.results import SURE, ResidueSource
from gapfill_gui.jobs.fill.audit import places, stretch_label
from gapfill_gui.jobs.fill.cells import ResidueConfidence, ShownFill, Slot
from gapfill_gui.jobs.fill.entry import Corrected
from gapfill_gui.jobs.fill.fragments import leucine_ground, shift_words
from gapfill_gui.jobs.fill.intact_words import Verdict, mass_check
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.jobs.fill.words import percent, slip_words, spell_fill

# Set by hand: D or N is in doubt where fills with the other have this probability together.
_RIVALLED_FROM = 0.02
# Set by hand: a chain with this many L and no I was written by a tool that cannot tell them apart.
_MANY_LEUCINES = 12


class CheckKind(StrEnum):
    """Why a place is on the checklist, gravest first."""

    OPEN_GAP = "open gap"
    GUESS = "guess"
    UNCERTAIN = "uncertain fill"
    UNORDERED = "unknown order"
    J = "J"
    MASS_DISAGREES = "intact mass"
    SHIFTED = "mass shift"
    MISREAD = "may be misread"
    NO_READS = "no reads"
    UNUSUAL = "unusual"
    UNCHECKED = "not checked"
    D_OR_N = "D or N"
    MASS_ASSUMED = "mass assumed"
    CORRECTED = "corrected"
    INFERRED = "not read"
    I_OR_L = "I or L"

    @property
    def is_grave(self) -> bool:
        """Whether it leaves the sequence unfinished, and not merely unmeasured."""
        return _RANKS[self] <= _RANKS[CheckKind.MISREAD]


_RANKS = {kind: rank for rank, kind in enumerate(CheckKind)}
_FLAG_KINDS = {
    None: CheckKind.MISREAD,
    FlagKind.DISPUTED: CheckKind.MISREAD,
    FlagKind.D_OR_N: CheckKind.D_OR_N,
    FlagKind.I_OR_L: CheckKind.I_OR_L,
    FlagKind.UNCOVERED: CheckKind.NO_READS,
}


@dataclass(frozen=True)
class Check:
    """One line of the checklist: its `place` in words, and what to know about it.

    `cells` spans that place as the ruler counts, from 0, and is None for the whole chain. `gap` is
    the index of the gap that it lies in, and `about_mass` leads to the intact mass.
    """

    kind: CheckKind
    place: str
    words: str
    cells: tuple[int, int] | None = None
    gap: int | None = None
    about_mass: bool = False


def checklist(review: Review, best: bool = True) -> list[Check]:
    """All that is not measured, by kind and then from left to right.

    Without `best`, the chain goes out with its accepted fills alone.
    """
    checks = [
        *_of_known_residues(review),
        *_of_assembly(review),
        *_of_audit(review),
        *_of_intact_mass(review),
    ]
    for slot in review.layout.slots:
        if slot.fill and (best or slot.fill.accepted):
            checks += [*_of_fill(review, slot, slot.fill), *_of_residues(review, slot, slot.fill)]
        else:
            why = "No fill is accepted for it." if slot.fill else review.gaps[slot.index].note
            checks.append(_at_gap(CheckKind.OPEN_GAP, slot, why or "It has no fill."))
    checks += _of_ladder_shifts(review)
    checks = [check for check in checks if not _is_settled(review, check)]
    return sorted(checks, key=lambda check: (_RANKS[check.kind], check.cells or (-1, -1)))


def _is_settled(review: Review, check: Check) -> bool:
    """Whether it asks about an I or L that a w ion has measured."""
    cells = check.cells if check.kind is CheckKind.I_OR_L else None
    return bool(cells and all(map(review.is_measured_leucine, range(*cells))))


def folded(checks: Iterable[Check]) -> list[tuple[CheckKind, str, str]]:
    """The kind, places and words of each line, with places that share their words on one line."""
    lines: dict[tuple[CheckKind, str], list[str]] = {}
    for check in checks:
        lines.setdefault((check.kind, check.words), []).append(check.place)
    return [(kind, ", ".join(each), words) for (kind, words), each in lines.items()]


def tally_words(checks: Sequence[Check]) -> str:
    """How many lines there are of each kind.

    >>> tally_words([Check(kind, "", "") for kind in (CheckKind.GUESS, *[CheckKind.I_OR_L] * 2)])
    '3 to check: guess (1), I or L (2).'
    """
    if not checks:
        return "Nothing to check: every fill was read, and nothing speaks against a known residue."
    counts = Counter(check.kind for check in checks)
    kinds = ", ".join(f"{kind} ({count:,})" for kind, count in counts.items())
    return f"{len(checks):,} to check: {kinds}."


def _inferred_leucine(ground: str) -> str:
    return f"I and L weigh the same, so the choice is inferred. It was decided by {ground}."


def _at_gap(kind: CheckKind, slot: Slot, words: str) -> Check:
    return Check(kind, f"gap {slot.index + 1}", words, (slot.start, slot.stop), slot.index)


def _in_fill(
    kind: CheckKind, review: Review, slot: Slot, offsets: Sequence[int], words: str
) -> Check:
    first, last = slot.start + offsets[0], slot.start + offsets[-1]
    ends = dict.fromkeys(f"{review.layout.letters[cell]}{cell + 1}" for cell in (first, last))
    place = f"{' to '.join(ends)} (gap {slot.index + 1})"
    return Check(kind, place, words, (first, last + 1), slot.index)


def _at_known(kind: CheckKind, review: Review, start: int, stop: int, words: str) -> Check:
    cells = review.layout.cell(start), review.layout.cell(stop - 1) + 1
    return Check(kind, stretch_label(review.layout, start, stop), words, cells)


def _of_fill(review: Review, slot: Slot, shown: ShownFill) -> Iterator[Check]:
    fill, found = shown.candidate, review.gaps[slot.index]
    spelled = spell_fill(fill)
    if shown.fault or shown.guess:
        why = shown.fault or (found.note if found.guess else f"Nothing now supports {spelled}.")
        yield _at_gap(CheckKind.GUESS, slot, why)
    elif fill.probability is None:
        yield _at_gap(CheckKind.UNCERTAIN, slot, f"{spelled} has a score, and no probability.")
    elif fill.probability < SURE:
        words = f"{spelled} has a probability of {percent(fill.probability)}."
        if rival := next((each for each in found.candidates if each != fill), None):
            words += f" {spell_fill(rival)} has {percent(rival.probability)}."
        yield _at_gap(CheckKind.UNCERTAIN, slot, words)
    elif ResidueConfidence.GUESSED in shown.confidences:
        yield _at_gap(CheckKind.UNCERTAIN, slot, f"{spelled} holds a guessed residue.")
    if needed := dict.fromkeys(placed.modification.name for placed in fill.modifications):
        words = f"{fill.sequence} has the gap's mass only with: {', '.join(needed)}."
        yield _at_gap(CheckKind.MASS_ASSUMED, slot, words)
    if fill.mass_slip:
        yield _at_gap(CheckKind.MASS_ASSUMED, slot, slip_words(fill))


def _of_residues(review: Review, slot: Slot, shown: ShownFill) -> Iterator[Check]:
    fill = shown.candidate
    if shown.fault or shown.guess:
        return
    sources = fill.sources or (ResidueSource.HOMOLOGS,) * len(fill.sequence)
    unread = [at for at, source in enumerate(sources) if not _is_measured(source)]
    for run in _runs(unread):
        grounds = {sources[at] for at in run}
        yield _in_fill(CheckKind.INFERRED, review, slot, run, _rests_on(grounds, slot))
    for offset, residue in enumerate(fill.sequence):
        if residue in "IL":
            words = _inferred_leucine(leucine_ground(fill, offset))
            yield _in_fill(CheckKind.I_OR_L, review, slot, [offset], words)
        elif residue in "DN" and (words := _d_or_n(review, slot, shown, offset)):
            yield _in_fill(CheckKind.D_OR_N, review, slot, [offset], words)


def _is_measured(source: ResidueSource) -> bool:
    return source in (ResidueSource.READS, ResidueSource.SPECTRA)


def _runs(positions: Iterable[int]) -> Iterator[list[int]]:
    """Rising positions, in runs of neighbours."""
    for _, run in groupby(enumerate(positions), key=lambda pair: pair[1] - pair[0]):
        yield [position for _, position in run]


def _rests_on(sources: set[ResidueSource], slot: Slot) -> str:
    if not slot.gap.mass and ResidueSource.MASS not in sources:
        return "Rests on homologs alone."
    if ResidueSource.HOMOLOGS in sources:
        return "Rests on homologs, and on a mass that cannot show the order."
    return "Rests on a mass alone, which cannot show the order."


def _d_or_n(review: Review, slot: Slot, shown: ShownFill, offset: int) -> str:
    """Why a fill's D may be a deamidated N, or its N a D; empty if nothing suggests it."""
    fill = shown.candidate
    residue = fill.sequence[offset]
    if any(
        p.position == offset and p.modification.name == "Deamidated" for p in fill.modifications
    ):
        return "Taken for a deamidated N, which weighs what D does."
    other = "N" if residue == "D" else "D"
    rivals = sum(
        each.probability or 0
        for each in review.gaps[slot.index].candidates
        if len(each.sequence) == len(fill.sequence) and each.sequence[offset] == other
    )
    if rivals >= _RIVALLED_FROM:
        return f"Fills with {other} here have {percent(rivals)}. A deamidated N weighs what D does."
    following = review.layout.letters[slot.start + offset + 1 :][:1]
    if residue == "D" and following == "G" and (slot.gap.mass or fill.reads or fill.spectra):
        return "N before G deamidates readily, and is then read as D."
    return ""


def _of_known_residues(review: Review) -> Iterator[Check]:
    entry = review.entry
    residues = entry.scaffold.residues
    for start, stop in entry.scaffold.unordered:
        words = f"The order of {residues[start:stop]} is open. Make it a gap to rank the orders."
        yield _at_known(CheckKind.UNORDERED, review, start, stop, words)
    for at in (at for at, residue in enumerate(residues) if residue == "J"):
        words = "Open: I or L. Make it a gap to have homologs choose."
        yield _at_known(CheckKind.J, review, at, at + 1, words)
    for placed in entry.scaffold.modifications:
        if placed.modification.name == "Deamidated" and residues[placed.position] == "N":
            words = "Written as a deamidated N, which weighs what D does."
            yield _at_known(CheckKind.D_OR_N, review, placed.position, placed.position + 1, words)
    rewritten = {}
    for each in entry.corrected:
        at = each.position
        if residues[at] in "IL":
            yield _at_known(CheckKind.I_OR_L, review, at, at + 1, _inferred_leucine("homologs"))
        if {each.was, residues[at]} == {"D", "N"}:
            yield _at_known(CheckKind.D_OR_N, review, at, at + 1, _corrected_words(each))
        elif {each.was, residues[at]} - set("IJL"):
            rewritten[at] = each
    for run in _runs(rewritten):
        words = _corrected_words(*(rewritten[at] for at in run))
        yield _at_known(CheckKind.CORRECTED, review, run[0], run[-1] + 1, words)
    ours = {each.position for each in entry.corrected} | {each.position for each in entry.assembled}
    as_given = [residue for at, residue in enumerate(residues) if at not in ours]
    if "I" not in as_given and as_given.count("L") >= _MANY_LEUCINES:
        words = "The scaffold has no I. If a de novo tool wrote it, any L may be an I."
        if review.fragment_map and review.fragment_map.w_ions:
            words = words.replace("any L", "any L that no w ion shows")
        yield Check(CheckKind.I_OR_L, "every L", words)


def _corrected_words(*run: Corrected) -> str:
    # Where the length changed, each new residue remembers the whole of the old stretch.
    was = run[0].was if len(run[0].was) > 1 else "".join(each.was for each in run)
    return f"Corrected from {was or 'nothing'} ({percent(min(each.probability for each in run))})."


def _of_assembly(review: Review) -> Iterator[Check]:
    for each in review.entry.assembled:
        span = each.position, each.position + 1
        words = f"Assembled with a probability of {percent(each.probability)}."
        residue = review.scaffold.residues[each.position]
        if residue in "IL":
            doubt = "" if each.probability >= SURE else f" {words}"
            why = _inferred_leucine("the templates, and by where enzymes cut")
            yield _at_known(CheckKind.I_OR_L, review, *span, why + doubt)
        elif each.probability < SURE:
            kind = CheckKind.D_OR_N if residue in "DN" else CheckKind.MISREAD
            yield _at_known(kind, review, *span, words)


def _of_audit(review: Review) -> Iterator[Check]:
    for place in places(review):
        kind = _FLAG_KINDS.get(place.kind, CheckKind.UNUSUAL)
        yield _at_known(kind, review, place.start, place.stop, place.reason)
    if not review.audit:
        yield Check(CheckKind.UNCHECKED, "known residues", "They have not been checked.")
    elif count := len(review.unchecked):
        words = f"No read, homolog or germline bears on {count:,} of them"
        words += ", and no two fragments weigh them singly." if review.fragment_map else "."
        yield Check(CheckKind.UNCHECKED, "known residues", words)


def _of_intact_mass(review: Review) -> Iterator[Check]:
    if check := mass_check(review):
        is_met = check.verdict in (Verdict.AGREES, Verdict.CHOSEN)
        kind = CheckKind.MASS_ASSUMED if is_met else CheckKind.MASS_DISAGREES
        yield Check(kind, "whole chain", str(check), about_mass=True)


def _of_ladder_shifts(review: Review) -> Iterator[Check]:
    letters = review.layout.letters
    for shift in review.fragment_map.shifts if review.fragment_map else ():
        ends = dict.fromkeys(f"{letters[at]}{at + 1}" for at in (shift.start, shift.stop - 1))
        cells = shift.start, shift.stop
        yield Check(CheckKind.SHIFTED, " to ".join(ends), shift_words(shift), cells)
