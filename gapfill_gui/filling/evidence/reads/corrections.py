"""Conflicts between reads and known residues, as suggestions with a probability."""

from collections.abc import Sequence

import numpy as np

from gapfill_gui.filling.error_rates import ErrorRates
from gapfill_gui.filling.evidence.reads.ownership import mutations_near
from gapfill_gui.filling.results import SUGGESTED_FROM, Correction
from gapfill_gui.reads.survey import ReadConflict, Survey
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.sequences.types import Scaffold

# Errors a residue in a checked, a good and a raw de novo sequence, and how common each is.
_ERRORS = ErrorRates(rates=(3e-4, 4e-3, 2e-2), shares=(0.4, 0.35, 0.25))  # by hand
# The share of a scaffold's errors that are one given reversal, block of two of equal mass, or
# change of one residue's mass; and the factors for each further residue.
_REVERSAL_SHARE = 0.5  # by hand
_BLOCK_SHARE = 0.2  # by hand
_LONGER_BLOCK_FACTOR = 0.2  # by hand
_MASS_CHANGE_SHARE = 0.01  # by hand
_LONGER_MASS_CHANGE_FACTOR = 0.05  # by hand
# This keeps the odds finite.
_LARGEST_LOG_RATIO = 50  # by hand
# No number of reads rules out an error that they all share.
_MOST_CERTAIN = 0.98  # by hand
# The log-odds that the reads are the scaffold's own, and what each mutation nearby takes off:
# many mutations are a relative, not errors.
_OWN_LOG_ODDS = 4.0  # by hand
_EACH_MUTATION = 0.6  # by hand


def suggest(
    scaffold: Scaffold, sequence: str, fills: Sequence[tuple[int, int]], found: Survey
) -> list[Correction]:
    """The corrections of known residues that reads suggest, left to right.

    `found` surveys `sequence`: the scaffold, with its gaps filled at the spans `fills`.
    """
    known = np.ones(len(sequence), bool)
    for start, stop in fills:
        known[start:stop] = False
    # The known residues before each place, which is its position in the scaffold.
    positions = np.append(0, np.cumsum(known))
    modified = {placed.position for placed in scaffold.modifications}
    conflicts = [
        conflict
        for conflict in (_with_a_residue(conflict, sequence) for conflict in found.conflicts)
        if not conflict.is_adduct
        and known[conflict.start : conflict.stop].all()
        and modified.isdisjoint(positions[conflict.start : conflict.stop].tolist())
    ]
    odds = np.array([_odds(conflict, sequence) for conflict in conflicts])
    chances = _ERRORS.probabilities(odds, int(found.confirmed.sum())).tolist()
    corrections = []
    for conflict, chance in zip(conflicts, chances, strict=True):
        mutations = mutations_near(found, conflict.start)
        own = 1 / (1 + np.exp(_EACH_MUTATION * mutations - _OWN_LOG_ODDS))
        if (probability := float(_MOST_CERTAIN * chance * own)) >= SUGGESTED_FROM:
            position = int(positions[conflict.start])
            corrections.append(_correction(conflict, sequence, position, probability))
    return sorted(corrections, key=lambda change: change.start)


def _correction(
    conflict: ReadConflict, sequence: str, position: int, probability: float
) -> Correction:
    written = sequence[conflict.start : conflict.stop]
    text = _keeping_isoleucine(conflict.replacement, written)
    reason = f"Reads disagree: they have {text} here"
    if conflict.same_mass:
        reason += ", of equal mass"
    return Correction(position, position + len(written), text, probability, reason)


def _with_a_residue(conflict: ReadConflict, sequence: str) -> ReadConflict:
    """An insertion or deletion takes in a neighbour, so that there is something to underline."""
    if conflict.replacement and conflict.stop > conflict.start:
        return conflict
    start, stop = (conflict.start - 1, conflict.stop) if conflict.start else (0, conflict.stop + 1)
    text = sequence[start : conflict.start] + conflict.replacement + sequence[conflict.stop : stop]
    return ReadConflict(start, stop, merge_isoleucine(text), conflict.shift, conflict.log_ratio)


def _odds(conflict: ReadConflict, sequence: str) -> float:
    """The reads' likelihood ratio, times the share of a scaffold's errors that are this one."""
    written = merge_isoleucine(sequence[conflict.start : conflict.stop])
    size = max(len(written), len(conflict.replacement))
    if not conflict.same_mass:
        share = _MASS_CHANGE_SHARE * _LONGER_MASS_CHANGE_FACTOR ** (size - 1)
    elif written == conflict.replacement[::-1]:
        share = _REVERSAL_SHARE
    else:
        share = _BLOCK_SHARE * _LONGER_BLOCK_FACTOR ** max(size - 2, 0)
    return share * float(np.exp(min(conflict.log_ratio, _LARGEST_LOG_RATIO)))


def _keeping_isoleucine(replacement: str, written: str) -> str:
    """Reads cannot tell I from L, so the scaffold's own letters are kept, in their order."""
    letters = iter([letter for letter in written if letter in "ILJ"])
    return "".join(next(letters, "L") if letter == "L" else letter for letter in replacement)
