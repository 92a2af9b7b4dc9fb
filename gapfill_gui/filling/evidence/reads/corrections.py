"""Disputes between reads and known residues, as suggestions with a probability."""

from collections.abc import Sequence

import numpy as np

from gapfill_gui.filling.evidence.reads.ownership import mutations_near
from gapfill_gui.filling.results import SUGGESTED_FROM, Correction
from gapfill_gui.reads.survey import ReadConflict, Survey
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.sequences.types import Scaffold

# Errors a residue in a checked, a good and a raw de novo sequence, and how common each is.
_ERROR_RATES, _RATE_PRIOR = np.array([3e-4, 4e-3, 2e-2]), np.array([0.4, 0.35, 0.25])
# No number of reads rules out an error that they all share.
_MOST_CERTAIN = 0.98
# Log-odds that the reads are the scaffold's own. Many mutations are a relative, not errors.
_OWN, _EACH_MUTATION = 4.0, 0.6


def suggest(
    scaffold: Scaffold, sequence: str, fills: Sequence[tuple[int, int]], found: Survey
) -> list[Correction]:
    """`found` surveys `sequence`: the scaffold, with its gaps filled at the spans `fills`."""
    known = np.ones(len(sequence), bool)
    for start, stop in fills:
        known[start:stop] = False
    positions = np.cumsum(known) - known
    modified = {placed.position for placed in scaffold.modifications}
    disputes = [
        one
        for one in (_with_a_residue(dispute, sequence) for dispute in found.disputes)
        if not one.is_adduct
        and known[one.start : one.stop].all()
        and modified.isdisjoint(positions[one.start : one.stop].tolist())
    ]
    odds = np.array([_odds(one, sequence) for one in disputes])[:, None] * _ERROR_RATES
    # How error-prone the scaffold is, is judged from all its disputes together.
    rates = np.log(_RATE_PRIOR) + np.log1p(odds).sum(axis=0) - found.confirmed.sum() * _ERROR_RATES
    chances = odds / (1 + odds) @ np.exp(rates - np.logaddexp.reduce(rates))
    corrections = []
    for one, chance in zip(disputes, chances.tolist(), strict=True):
        own = 1 / (1 + np.exp(_EACH_MUTATION * mutations_near(found, one.start) - _OWN))
        if (probability := float(_MOST_CERTAIN * chance * own)) >= SUGGESTED_FROM:
            start, written = int(positions[one.start]), sequence[one.start : one.stop]
            text = _keeping_isoleucine(one.replacement, written)
            reason = f"Reads disagree: they have {text} here" + ", of equal mass" * one.same_mass
            corrections.append(Correction(start, start + len(written), text, probability, reason))
    return sorted(corrections, key=lambda change: change.start)


def _with_a_residue(one: ReadConflict, sequence: str) -> ReadConflict:
    """An insertion or deletion takes in a neighbour, so that there is something to underline."""
    if one.replacement and one.stop > one.start:
        return one
    start, stop = (one.start - 1, one.stop) if one.start else (0, one.stop + 1)
    text = sequence[start : one.start] + one.replacement + sequence[one.stop : stop]
    return ReadConflict(start, stop, merge_isoleucine(text), one.shift, one.log_ratio)


def _odds(one: ReadConflict, sequence: str) -> float:
    """The reads' likelihood ratio, times the share of a scaffold's errors that are this one."""
    written = merge_isoleucine(sequence[one.start : one.stop])
    size = max(len(written), len(one.replacement))
    if one.same_mass:
        share = 0.5 if written == one.replacement[::-1] else 0.2 * 0.2 ** max(size - 2, 0)
    else:
        share = 0.01 * 0.05 ** (size - 1)
    return share * float(np.exp(min(one.log_ratio, 50)))


def _keeping_isoleucine(replacement: str, written: str) -> str:
    """Reads cannot tell I from L, so the scaffold's own letters are kept, in their order."""
    letters = iter([letter for letter in written if letter in "ILJ"])
    return "".join(next(letters, "L") if letter == "L" else letter for letter in replacement)
