"""Calibrating either cutter's confidence in its boundaries, on chains whose domains are known."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.boundaries import CALIBRATION, RIGHT_OVERLAP, Evidence
from gapfill_gui.common.layers import Dense
from gapfill_gui.structures.types import Domain

# A chain's domains as they were cut, and as they truly are.
Outcome = tuple[Sequence[tuple[Domain, Evidence]], Sequence[Domain]]


def best_overlap(domain: Domain, truth: Sequence[Domain]) -> float:
    """The domain's intersection over union with the true one that it is most like."""
    shared = [len(np.intersect1d(domain.positions, true.positions)) for true in truth]
    pairs = zip(shared, truth, strict=True)
    return max((count / (len(domain) + len(true) - count) for count, true in pairs), default=0)


def calibrate_boundaries(outcomes: Iterable[Outcome]) -> dict[str, NDArray]:
    """The weights that `chance_of_boundaries` reads."""
    from sklearn.linear_model import LogisticRegression

    evidence, right = [], []
    for found, truth in outcomes:
        evidence += [list(each.values()) for _, each in found]
        right += [best_overlap(domain, truth) >= RIGHT_OVERLAP for domain, _ in found]
    print(f"{np.mean(right):.3f} of {len(right)} domains have the right boundaries")
    model = LogisticRegression(C=10, max_iter=1000).fit(evidence, right)
    return Dense(model.coef_.T, model.intercept_).as_weights(CALIBRATION)
