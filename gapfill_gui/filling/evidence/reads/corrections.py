"""Known residues that the reads spell otherwise, as suggestions with a probability.

One error hides its neighbours, and makes false ones appear. So the likeliest changes are made in a
copy of the sequence, which is surveyed again, until the reads have no more to say.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.common.progress import Progress
from gapfill_gui.common.ranges import long_runs
from gapfill_gui.filling.evidence.reads import change_model
from gapfill_gui.filling.evidence.reads.change_model import Rewrite
from gapfill_gui.filling.evidence.reads.draft import Draft
from gapfill_gui.filling.evidence.reads.loops import Refill, reread_loops
from gapfill_gui.filling.results import SUGGESTED_FROM, Correction
from gapfill_gui.reads.changes import Change, mass_shift, propose_changes
from gapfill_gui.reads.index import MASS_TOLERANCE, ReadIndex
from gapfill_gui.reads.support import may_be_asparagine
from gapfill_gui.reads.survey import SCORED_FLANK, Survey, survey
from gapfill_gui.reads.walk import CONTEXT
from gapfill_gui.sequences.modifications import CARBAMIDOMETHYL
from gapfill_gui.sequences.residues import merge_isoleucine

# The least and the most errors a residue that a scaffold is taken to have: those that the network
# was fitted on. The rate is estimated from the changes' own probabilities, in so many steps.
_ERROR_RATES = (0.002, 0.05)  # by hand, refit
_RATE_STEPS = 3  # by hand
# Reads must confirm so many of the scaffold's own residues on one side of a change. With fewer,
# they may be another protein's that share a word with it.
_ANCHORING_RESIDUES = 6  # by hand, refit
# No number of reads rules out an error that they all share.
_MOST_CERTAIN = 0.98  # by hand
_MOST_ROUNDS = 8  # by hand
# Among thousands of reads, some hold a lone word of a sequence by chance, but not so many residues.
_BEYOND_CHANCE = 8  # by hand
# What every read may have in place of a residue: the deamidated acids, and for an oxidised M
# the residue of nearly its mass.
_CHEMICAL_READINGS = {("N", "D"), ("Q", "E"), ("M", "F")}
# A run of histidines fragments poorly, and a tool misreads it the same way in every read.
_HIS_TAG = "H" * 6


@dataclass(frozen=True)
class ReadCheck:
    """The reads' corrections of a sequence, and what else they say of it.

    A correction has J for a new I or L. The arrays have a value a residue: `disputed` where the
    reads lead into another, `both_forms` where they leave N or D open, `depth` as the index counts
    it, and `covered` where that is more than a chance match. Each residue is judged with the
    corrections beside it made.
    """

    corrections: tuple[Correction, ...]
    disputed: NDArray[np.bool_]
    both_forms: NDArray[np.bool_]
    depth: NDArray[np.int64]
    covered: NDArray[np.bool_]


def check_sequence(
    index: ReadIndex,
    sequence: str,
    fixed: NDArray[np.bool_],
    refill: Refill | None,
    progress: Progress,
) -> ReadCheck:
    """Compare a whole chain with its reads. No correction touches a residue that is `fixed`.

    With `refill`, loops that stay in dispute are filled afresh, as gaps.
    """
    first = merge_isoleucine(sequence)
    draft, found = _revised(index, first, fixed, progress)
    is_fixed = draft.carried_on(fixed)
    if refill and (loops := reread_loops(index, draft.sequence, found, is_fixed, refill)):
        draft = draft.changed(loops)
        found = survey(index, draft.sequence)
    is_amide = may_be_asparagine(index, draft.sequence)

    depth, letters = index.depth(draft.sequence), np.array([*draft.sequence])
    # Depth counts D as N, so a disputed N that has any is read as D.
    both_forms = np.where(letters == "N", found.disputed & (depth > 0), is_amide)
    corrections = []
    for change, span in draft.differences(first):
        start, stop, text = change
        text = "".join("N" if amide else r for r, amide in zip(text, is_amide[span], strict=True))
        chance = min(draft.chances[start : stop + 1].min(), _MOST_CERTAIN)
        if text != first[start:stop]:
            change = _with_a_residue(Change(start, stop, text), first, fixed)
            corrections.append(_correction(change, sequence, float(chance)))
    return ReadCheck(
        tuple(corrections),
        draft.carried_back(found.disputed, np.ones(len(first), bool)),
        draft.carried_back(both_forms, np.zeros(len(first), bool)),
        draft.carried_back(depth, index.depth(first)),
        draft.carried_back(long_runs(depth > 0, _BEYOND_CHANCE), np.zeros(len(first), bool)),
    )


def _revised(
    index: ReadIndex, first: str, fixed: NDArray[np.bool_], progress: Progress
) -> tuple[Draft, Survey]:
    """The sequence with every likely change made, and its survey."""
    draft, found, made_so_far = Draft.of(first), survey(index, first), 0
    for _ in range(_MOST_ROUNDS):
        progress.check()
        changes = candidate_changes(index, draft, found, fixed)
        described = change_model.features(index, [Rewrite.of(c, draft.sequence) for c in changes])
        rate = _ERROR_RATES[1]
        for _ in range(_RATE_STEPS):
            best = _best_apart(changes, change_model.probabilities(described, rate))
            errors = made_so_far + sum(best.values())
            rate = float(np.clip(errors / max(found.confirmed.sum(), 1), *_ERROR_RATES))
        made = {change: chance for change, chance in best.items() if chance >= SUGGESTED_FROM}
        if not made:
            break
        draft, made_so_far = draft.changed(made), made_so_far + len(made)
        found = survey(index, draft.sequence)
    return draft, found


def candidate_changes(
    index: ReadIndex, draft: Draft, found: Survey, fixed: NDArray[np.bool_]
) -> list[Change]:
    """What the reads propose, if they are reads of that place and it is more than chemistry.

    `found` surveys the draft, and `fixed` has a value for each residue of the first.
    """
    is_fixed, anchors = draft.carried_on(fixed), found.confirmed & (draft.origins >= 0)

    def is_anchored(change: Change) -> bool:
        sides = anchors[: change.start][-CONTEXT:], anchors[change.stop :][:CONTEXT]
        return bool(max(side.sum() for side in sides) >= _ANCHORING_RESIDUES)

    proposed = filter(is_anchored, propose_changes(index, draft.sequence, found))
    return [change for change in proposed if _is_allowed(change, draft.sequence, is_fixed)]


def _is_allowed(change: Change, sequence: str, is_fixed: NDArray[np.bool_]) -> bool:
    start, stop, text = change
    written = sequence[start:stop]
    # The alkylating agent also lands on other residues, and then reads as a glycine more.
    is_adduct = abs(mass_shift(text, written) - CARBAMIDOMETHYL.mass) < MASS_TOLERANCE
    if (is_adduct and "G" in text and len(text) == len(written) + 1) or (
        (written, text) in _CHEMICAL_READINGS
    ):
        return False
    around = sequence[max(start - len(_HIS_TAG) + 1, 0) : stop + len(_HIS_TAG) - 1]
    if set(written) == {"H"} and text.strip("H") and _HIS_TAG in around:
        return False
    if start == stop:
        return not is_fixed[max(start - 1, 0) : start + 1].all()
    return not is_fixed[start:stop].any()


def _best_apart(changes: Sequence[Change], chances: Doubles) -> dict[Change, float]:
    """The best changes that lie too far apart to have been weighed by the same residues.

    Among likely changes, one that mends a whole loop is better than one that mends a part.
    """
    sizes = np.array([max(stop - start, len(text)) for start, stop, text in changes])
    worth = np.where(chances >= SUGGESTED_FROM, 1 + (chances - 0.5) * sizes, chances)
    chosen: dict[Change, float] = {}
    is_near = np.zeros(max((change.stop for change in changes), default=0) + 1, bool)
    for row in np.argsort(-worth, kind="stable").tolist():
        start, stop, _ = changes[row]
        if not is_near[start : stop + 1].any():
            is_near[max(start - SCORED_FLANK, 0) : stop + SCORED_FLANK + 1] = True
            chosen[changes[row]] = float(chances[row])
    return chosen


def _with_a_residue(change: Change, sequence: str, fixed: NDArray[np.bool_]) -> Change:
    """An insertion or deletion takes in a neighbour, so that there is something to underline."""
    start, stop, text = change
    if text and stop > start:
        return change
    if start and not fixed[start - 1]:
        return Change(start - 1, stop, sequence[start - 1] + text)
    if stop < len(sequence) and not fixed[stop]:
        return Change(start, stop + 1, text + sequence[stop])
    return change


def _correction(change: Change, sequence: str, probability: float) -> Correction:
    written = sequence[change.start : change.stop]
    text = _keeping_leucines(change.replacement, written)
    reason = "The reads agree on other residues here"
    if abs(mass_shift(text, written)) < MASS_TOLERANCE:
        reason += ", of equal mass"
    return Correction(change.start, change.stop, text, probability, reason)


def _keeping_leucines(replacement: str, written: str) -> str:
    """Reads cannot tell I from L. Where the scaffold has one its letter stays, and else it is J."""
    own = [letter for letter in written if letter in "ILJ"]
    if sorted(replacement) == sorted(merge_isoleucine(written)):
        return "".join(own.pop(0) if letter == "L" else letter for letter in replacement)
    letters = list(replacement.replace("L", "J"))
    matcher = SequenceMatcher(None, merge_isoleucine(written), replacement, autojunk=False)
    for old, new, size in matcher.get_matching_blocks():
        letters[new : new + size] = written[old : old + size]
    return "".join(letters)
