"""Matching a scaffold's tags to proteins nearly letter for letter, with its masses between them.

A local alignment drops a tag of a few residues if the gap before it was given the wrong length,
and knows nothing of masses. Here a gap takes whatever length suits each protein.
"""

from collections.abc import Sequence

import numpy as np

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.homologs.columns import length_odds
from gapfill_gui.sequences.alphabet import BACKGROUND, padded_codes, seen_codes
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.lengths import permitted_lengths
from gapfill_gui.sequences.residues import MEAN_RESIDUE_MASS, UNKNOWN
from gapfill_gui.sequences.types import Gap, Record, Scaffold

# The chance that a near homolog has the same residue, and the same mass in a gap.
_SAME_RESIDUE = 0.85  # by hand
_SAME_MASS = 0.5  # by hand
# Masses of peptides gather near whole numbers, so a narrow window is met as often as one of 1 Da.
_LEAST_WINDOW_DA = 1.0  # by hand
_MOST_LENGTHS = 20  # by hand
# With more known residues than this, a near homolog aligns well whatever the gaps.
_MOST_RESIDUES = 80  # by hand
_MATCH = np.append(np.log(_SAME_RESIDUE / BACKGROUND.clip(1e-3)), 0)
_MISMATCH = np.log(1 - _SAME_RESIDUE)


def holding_tags(scaffold: Scaffold, records: Sequence[Record], least_odds: float) -> list[int]:
    """The rows of the proteins with those odds of being a near homolog, best first."""
    if not records or len(scaffold.residues) > _MOST_RESIDUES:
        return []
    odds = _log_odds(scaffold, records)
    return [row for row in np.argsort(-odds).tolist() if odds[row] > np.log(least_odds)]


def _log_odds(scaffold: Scaffold, records: Sequence[Record]) -> Doubles:
    """Each protein's, at the place that suits it best."""
    proteins = padded_codes([record.residues for record in records])
    gaps = {gap.position: gap for gap in scaffold.gaps}
    # [protein, place]: the best odds of the scaffold so far, if it ends just before that place.
    odds = np.zeros((len(proteins), proteins.shape[1] + 1))
    for position, residue in enumerate(seen_codes(scaffold.residues).tolist()):
        if position and position in gaps:
            odds = _across(gaps[position], odds, proteins)
        step = np.where(proteins == residue, _MATCH[residue], _MISMATCH * (residue != UNKNOWN))
        odds[:, 1:] = odds[:, :-1] + step
        odds[:, 0] += _MISMATCH
    return odds.max(axis=1)


def _across(gap: Gap, odds: Doubles, proteins: np.ndarray) -> Doubles:
    lengths = permitted_lengths(gap)
    chances = length_odds(gap, lengths) / length_odds(gap, lengths).sum()
    if gap.mass:
        chemistry = Chemistry()
        masses = chemistry.scale(gap.mass).array(unknown=0)[proteins]
        running = np.pad(np.cumsum(masses, axis=1), ((0, 0), (1, 0)))
        window = chemistry.window(gap.mass)
        by_chance = min(max(2 * window, _LEAST_WINDOW_DA) / MEAN_RESIDUE_MASS, _SAME_MASS)
    after = np.full_like(odds, -np.inf)
    for row in np.argsort(-chances)[:_MOST_LENGTHS]:
        length, step = lengths[row], np.log(chances[row])
        if gap.mass:
            error = running[:, length:] - running[:, :-length] - gap.mass.value
            fits = np.abs(error) <= window
            step = np.where(fits, np.log(_SAME_MASS / by_chance), step + np.log(1 - _SAME_MASS))
        np.maximum(after[:, length:], odds[:, :-length] + step, out=after[:, length:])
    return after
