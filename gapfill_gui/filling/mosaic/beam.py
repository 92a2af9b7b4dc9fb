"""Walking the network through a gap: to find the likeliest fills, or to score given ones."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.filling.mass_target import MAX_MODIFICATIONS, Doubles, MassTarget
from gapfill_gui.filling.mosaic.network import MosaicNetwork, Template
from gapfill_gui.filling.mosaic.reach import Reach
from gapfill_gui.homologs.alignment import Codes
from gapfill_gui.sequences.residues import ALPHABET, ISOLEUCINE, LEUCINE, spell

_NEGLIGIBLE = 1e-4


class Beam:
    """Partial fills of one length, each with the homologs that it has come to believe."""

    def __init__(self, network: MosaicNetwork, template: Template, preceding: Codes) -> None:
        self._network, self._template, self._memory = network, template, len(preceding)
        self._history = preceding[None]
        self._belief = np.zeros((1, *template.logits.shape[1:]), np.float32)
        self.length = len(template.logits)
        self.probabilities = np.ones(1)

    def _place(self) -> Template:
        return self._template.at(self._history.shape[1] - self._memory)

    def predict(self) -> Doubles:
        recent = self._history[:, -self._memory :]
        return self._network.predict(self._place(), self._belief, recent).astype(float)

    def extend(self, parents: NDArray[np.integer], residues: Codes, probabilities: Doubles) -> None:
        if self._history.shape[1] - self._memory + 1 < self.length:
            lesson = self._network.lesson(self._place(), residues)
            self._belief = self._network.fade(self._belief[parents]) + lesson
        self._history = np.column_stack([self._history[parents], residues])
        self.probabilities = self.probabilities[parents] * probabilities

    def fills(self) -> list[str]:
        return [spell(row[self._memory :]) for row in self._history]


@dataclass(frozen=True)
class Width:
    """A beam keeps `least` fills, and up to `most` while they are not negligible."""

    least: int
    most: int

    def keep(self, promise: Doubles) -> NDArray[np.int_]:
        count = int(np.count_nonzero(promise > _NEGLIGIBLE * promise.max()))
        count = min(max(count, self.least), self.most, int(np.count_nonzero(promise)))
        return np.argpartition(-promise, count - 1)[:count]


def search(walk: Beam, width: Width) -> float:
    """Fill a gap of known length; return the probability that the beam dropped."""
    for _ in range(walk.length):
        predicted = walk.predict()
        kept = width.keep((walk.probabilities[:, None] * predicted).ravel())
        parents, residues = np.divmod(kept, len(ALPHABET))
        walk.extend(parents, residues.astype(np.uint8), predicted[parents, residues])
    return max(1 - walk.probabilities.sum(), 0)


def search_by_mass(walk: Beam, width: Width, target: MassTarget, reach: Reach) -> float:
    """Fill a gap to its mass; return an estimate of probability x likelihood dropped."""
    pieces, dropped = target.pieces, 0.0
    needed, odds, modified = np.array([target.value]), np.ones(1), np.zeros(1, int)
    for place in range(walk.length):
        predicted = walk.predict()
        next_needed = needed[:, None] - pieces.masses
        next_odds = odds[:, None] * (pieces.odds if place else pieces.first_odds)
        next_odds[np.ix_(modified == MAX_MODIFICATIONS, pieces.modified)] = 0
        promise = walk.probabilities[:, None] * predicted[:, pieces.residues] * next_odds
        promise = (promise * reach.likelihood(place + 1, next_needed)).ravel()
        kept = width.keep(promise)
        dropped += max(promise.sum() - promise[kept].sum(), 0)
        parents, chosen = np.divmod(kept, len(pieces.masses))
        if not len(kept):
            walk.probabilities = np.zeros_like(walk.probabilities)
            break
        residues = pieces.residues[chosen]
        walk.extend(parents, residues, predicted[parents, residues])
        needed, odds = next_needed[parents, chosen], next_odds[parents, chosen]
        modified = modified[parents] + pieces.modified[chosen]
    return dropped


def follow(walk: Beam, fills: Codes, either_leucine: bool) -> Doubles:
    """The probabilities of [fill, place] residues; with `either_leucine`, I and L as one."""
    paths = np.zeros(len(fills), int)
    for residues in fills.T:
        predicted = walk.predict()
        # Fills that start alike share a path.
        steps, paths = np.unique(paths * len(ALPHABET) + residues, return_inverse=True)
        parents, chosen = np.divmod(steps, len(ALPHABET))
        probabilities = predicted[parents, chosen]
        if either_leucine:
            pair = predicted[parents][:, [ISOLEUCINE, LEUCINE]]
            open_ = (chosen == ISOLEUCINE) | (chosen == LEUCINE)
            probabilities = np.where(open_, pair.sum(axis=1), probabilities)
            chosen = np.where(open_, np.where(pair.argmax(axis=1), LEUCINE, ISOLEUCINE), chosen)
        walk.extend(parents, chosen.astype(np.uint8), probabilities)
    return walk.probabilities[paths]
