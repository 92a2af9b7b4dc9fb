"""Sequence weights by kriging, which is Gaussian process regression on sequence distances.

The scaffold is predicted from its homologs, and each homolog's coefficient is its weight. Unlike
weights from identity alone, these make near copies share one vote between them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.homologs.segments import tally
from gapfill_gui.sequences.residues import UNKNOWN, Codes

Floats = NDArray[np.float32]

# The covariance that any two sequences have, however far apart.
_SHARED_COVARIANCE = np.float32(0.5)  # by hand, refit


class Kernel(NamedTuple):
    """An exponential covariance, `exp(-falloff * distance)`, with `noise` on its diagonal."""

    falloff: float
    noise: float

    def weights(self, distances: Floats) -> Floats:
        """The weights that predict row 0 from the other rows."""
        covariance = np.exp(-self.falloff * distances) + _SHARED_COVARIANCE
        noise = np.float32(self.noise) * np.eye(len(covariance) - 1, dtype=np.float32)
        return np.linalg.solve(covariance[1:, 1:] + noise, covariance[1:, 0])


class PairwiseDistances:
    """Distances between aligned rows: the share of columns in which two differ.

    A column in which only one of the two has a residue counts half. Row 0 is the scaffold.
    """

    def __init__(self, rows: Codes) -> None:
        # One-hot, but only for residues that several rows have: no other adds to an overlap.
        counts = tally(rows, np.ones(len(rows)))[:, :UNKNOWN]
        self._columns, residues = np.nonzero(counts > 1)
        self._onehot = (rows[:, self._columns] == residues).astype(np.float32)
        self._occupied = (rows != UNKNOWN).astype(np.float32)

    def overall(self, columns: np.float32) -> Floats:
        """Between all rows, as a share of so many `columns`."""
        return _half_squared_distances(self._onehot, self._occupied.sum(axis=1)) / columns

    def weighted(self, rows: NDArray[np.int_], weights: Floats) -> Floats:
        """Between some rows, with a weight for each column."""
        weights = weights / (weights @ self._occupied[0] + np.float32(1e-6))
        used = np.flatnonzero(weights[self._columns])
        onehot = self._onehot[:, used][rows] * np.sqrt(weights[self._columns[used]])
        return _half_squared_distances(onehot, self._occupied[rows] @ weights)


def _half_squared_distances(vectors: Floats, squared_norms: Floats) -> Floats:
    distances = (squared_norms[:, None] + squared_norms) / 2 - vectors @ vectors.T
    np.fill_diagonal(distances, 0)
    return distances
