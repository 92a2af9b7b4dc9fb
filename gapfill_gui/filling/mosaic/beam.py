"""Beam search through a gap: to find the likeliest fills, or to score given ones."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.chemistry.variants import MAX_MODIFICATIONS
from gapfill_gui.filling.mass_target import MassTarget
from gapfill_gui.filling.mosaic.backward_table import BackwardTable
from gapfill_gui.filling.mosaic.features import PRECEDING
from gapfill_gui.filling.mosaic.network import EncodedGap, MosaicNetwork
from gapfill_gui.sequences.residues import ALPHABET, ISOLEUCINE, LEUCINE, Codes, spell

# A partial fill is negligible below this share of the best one's score.
_NEGLIGIBLE = 1e-4  # by hand


class Beam:
    """Partial fills on their way to one `length`, each with its belief over the homologs."""

    def __init__(self, network: MosaicNetwork, gap: EncodedGap, preceding: Codes) -> None:
        self._network, self._gap = network, gap
        self._place = 0
        self._history = preceding[None]
        self._belief = np.zeros((1, *gap.logits.shape[1:]), np.float32)
        self.length = len(gap.logits)
        self.probabilities = np.ones(1)

    def predict(self) -> Doubles:
        """[fill, residue]: the probabilities of the next residue."""
        place, recent = self._gap.at(self._place), self._history[:, -PRECEDING:]
        return self._network.predict(place, self._belief, recent).astype(float)

    def extend(self, parents: NDArray[np.integer], residues: Codes, probabilities: Doubles) -> None:
        """Replace the fills by `parents`, each followed by a residue of that probability."""
        if self._place + 1 < self.length:
            change = self._network.belief_change(self._gap.at(self._place), residues)
            self._belief = self._network.fade(self._belief[parents]) + change
        self._place += 1
        self._history = np.column_stack([self._history[parents], residues])
        self.probabilities = self.probabilities[parents] * probabilities

    def fills(self) -> list[str]:
        return [spell(row[PRECEDING:]) for row in self._history]


@dataclass(frozen=True)
class Width:
    """A beam's width: it keeps `least` fills, and up to `most` while they are not negligible."""

    least: int
    most: int

    def keep(self, scores: Doubles) -> NDArray[np.int_]:
        """The indices of the best scores, none of them 0."""
        count = int(np.count_nonzero(scores > _NEGLIGIBLE * scores.max()))
        count = min(max(count, self.least), self.most, int(np.count_nonzero(scores)))
        return np.argpartition(-scores, count - 1)[:count]


def search(beam: Beam, width: Width) -> float:
    """Fill a gap of known length; return the probability that the beam dropped."""
    for _ in range(beam.length):
        predicted = beam.predict()
        kept = width.keep((beam.probabilities[:, None] * predicted).ravel())
        parents, residues = np.divmod(kept, len(ALPHABET))
        beam.extend(parents, residues.astype(np.uint8), predicted[parents, residues])
    return max(1 - beam.probabilities.sum(), 0)


def search_by_mass(beam: Beam, width: Width, target: MassTarget, table: BackwardTable) -> float:
    """Fill a gap to its mass; return an estimate of the probability x likelihood dropped.

    A partial fill is ranked by its probability, the odds of its modifications, and the likelihood
    that the rest of it makes up the mass still needed.
    """
    forms, dropped = target.forms, 0.0
    needed, odds, modifications = np.array([target.value]), np.ones(1), np.zeros(1, int)
    for place in range(beam.length):
        predicted = beam.predict()
        next_needed = needed[:, None] - forms.masses
        next_odds = odds[:, None] * (forms.first_shares if place == 0 else forms.shares)
        next_odds[np.ix_(modifications == MAX_MODIFICATIONS, forms.counted)] = 0
        scores = beam.probabilities[:, None] * predicted[:, forms.residues] * next_odds
        scores = (scores * table.likelihood(place + 1, next_needed)).ravel()
        kept = width.keep(scores)
        dropped += max(scores.sum() - scores[kept].sum(), 0)
        if not len(kept):
            beam.probabilities = np.zeros_like(beam.probabilities)
            break
        parents, chosen = np.divmod(kept, len(forms.masses))
        residues = forms.residues[chosen]
        beam.extend(parents, residues, predicted[parents, residues])
        needed, odds = next_needed[parents, chosen], next_odds[parents, chosen]
        modifications = modifications[parents] + forms.counted[chosen]
    return dropped


def score_fills(beam: Beam, fills: Codes, either_leucine: bool) -> Doubles:
    """The probability of each of the [fill, place] residues.

    With `either_leucine`, an I or L has the probability of both, and goes on as the likelier.
    """
    paths = np.zeros(len(fills), int)
    for residues in fills.T:
        predicted = beam.predict()
        # Fills that start alike share a path.
        steps, paths = np.unique(paths * len(ALPHABET) + residues, return_inverse=True)
        parents, chosen = np.divmod(steps, len(ALPHABET))
        probabilities = predicted[parents, chosen]
        if either_leucine:
            as_i, as_l = predicted[parents, ISOLEUCINE], predicted[parents, LEUCINE]
            either = (chosen == ISOLEUCINE) | (chosen == LEUCINE)
            probabilities = np.where(either, as_i + as_l, probabilities)
            chosen = np.where(either, np.where(as_l > as_i, LEUCINE, ISOLEUCINE), chosen)
        beam.extend(parents, chosen.astype(np.uint8), probabilities)
    return beam.probabilities[paths]
