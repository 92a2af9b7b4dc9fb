"""Accuracy, precision, recall, F1 and top-k accuracy of a classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gapfill_gui.common.tables import Cell, Column, Table


class Averages(NamedTuple):
    precision: float
    recall: float
    f1: float


def _ratio(top: NDArray, bottom: NDArray) -> NDArray[np.float64]:
    return np.divide(top, bottom, out=np.zeros(len(top)), where=bottom > 0)


@dataclass(frozen=True, eq=False)
class Confusion:
    """`counts[true, predicted]`. A measure with nothing to divide by is 0."""

    labels: Sequence[str]
    counts: NDArray[np.int64]

    @classmethod
    def of(
        cls,
        labels: Sequence[str],
        true: ArrayLike,
        predicted: ArrayLike,
        repeats: ArrayLike = 1,
    ) -> "Confusion":
        """From indices into `labels`; each sample counts `repeats` times.

        >>> Confusion.of("AB", [0, 0, 1], [0, 1, 1], repeats=[2, 1, 1]).accuracy
        0.75
        """
        counts = np.zeros((len(labels), len(labels)), np.int64)
        np.add.at(counts, (np.asarray(true, int), np.asarray(predicted, int)), repeats)
        return cls(labels, counts)

    @property
    def support(self) -> NDArray[np.int64]:
        return self.counts.sum(axis=1)

    @property
    def accuracy(self) -> float:
        return float(self.counts.trace() / max(self.counts.sum(), 1))

    @property
    def precision(self) -> NDArray[np.float64]:
        return _ratio(self.counts.diagonal(), self.counts.sum(axis=0))

    @property
    def recall(self) -> NDArray[np.float64]:
        return _ratio(self.counts.diagonal(), self.support)

    @property
    def f1(self) -> NDArray[np.float64]:
        return _ratio(2 * self.counts.diagonal(), self.support + self.counts.sum(axis=0))

    def _average(self, weights: NDArray) -> Averages:
        measures = np.array([self.precision, self.recall, self.f1])
        return Averages(*(measures @ weights / max(weights.sum(), 1)).tolist())

    @property
    def macro(self) -> Averages:
        """Means over the classes that occur or are predicted, as scikit-learn takes them."""
        return self._average(self.support + self.counts.sum(axis=0) > 0)

    @property
    def weighted(self) -> Averages:
        """Means over the classes, weighted by their support."""
        return self._average(self.support)

    def class_table(self, title: str = "Class") -> Table:
        """A row a class, then the two averages."""
        rows: list[Sequence[Cell]] = [
            (label, precision, recall, f1, 1 - recall if support else None, support)
            for label, precision, recall, f1, support in zip(
                self.labels,
                self.precision.tolist(),
                self.recall.tolist(),
                self.f1.tolist(),
                self.support.tolist(),
                strict=True,
            )
        ]
        total = int(self.counts.sum())
        for name, means in (("Macro average", self.macro), ("Weighted average", self.weighted)):
            rows.append((name, *means, 1 - means.recall, total))
        columns = (
            Column("class", title),
            Column("precision", "Precision", ".3f", "Of those predicted so, the share that are"),
            Column("recall", "Recall", ".3f", "Of those that are so, the share predicted"),
            Column("f1", "F1", ".3f", "The harmonic mean of precision and recall"),
            Column("error_rate", "Error rate", ".3f", "One less the recall"),
            Column("support", "Samples", "d"),
        )
        return Table(columns, rows)

    def count_table(self) -> Table:
        """The matrix itself: a row a true class, a column a predicted one."""
        columns = [Column("true", "True"), *(Column(label, label, "d") for label in self.labels)]
        rows = zip(self.labels, self.counts.tolist(), strict=True)
        return Table(columns, [(label, *counts) for label, counts in rows])


def top_k_accuracy(
    scores: NDArray[np.floating], true: NDArray[np.integer], repeats: ArrayLike | None = None
) -> tuple[float, ...]:
    """For k from 1 up, the share of samples whose true class is among the k scored highest.

    Ties go to the earlier class, as with `argmax`.

    >>> top_k_accuracy(np.array([[0.6, 0.3, 0.1], [0.5, 0.1, 0.4]]), np.array([0, 2]))
    (0.5, 1.0, 1.0)
    """
    ranks = (np.argsort(-scores, axis=1, kind="stable") == true[:, None]).argmax(axis=1)
    found = np.bincount(ranks, repeats, scores.shape[1]).cumsum()
    return tuple((found / found[-1]).tolist())


def calibration_error(stated: NDArray[np.floating], right: NDArray[np.floating]) -> float:
    """The mean gap between stated probability and share right, over ten bins of equal width.

    >>> calibration_error(np.array([0.25, 0.25, 1.0, 1.0]), np.array([1.0, 0.0, 1.0, 1.0]))
    0.125
    """
    bins = np.minimum(stated * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, stated - right)).sum() / len(right))
