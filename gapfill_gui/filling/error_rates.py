"""How likely each suggested correction is, in a scaffold whose error rate is not known."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles


@dataclass(frozen=True)
class ErrorRates:
    """A prior over a scaffold's errors a residue: a few `rates`, and the `shares` that have each.

    Corrections from homologs and from reads each have their own, since they count different
    errors: homologs can reveal only those that keep the mass, and reads any.
    """

    rates: tuple[float, ...]
    shares: tuple[float, ...]

    def probabilities(
        self, odds: Doubles, chances: int, rivals: NDArray[np.bool_] | None = None
    ) -> Doubles:
        """Each change's posterior probability, averaged over the posterior of the rate.

        The rate is judged from all the changes together: many suspect places make each likelier.
        `odds` are a change's posterior odds divided by the rate. `chances` counts the places at
        which an error would have shown. `rivals[i, j]` says whether two changes rule each other
        out, and is true where i is j; by default no others do.

        >>> rates = ErrorRates((1e-4, 1e-2), (0.5, 0.5))
        >>> [rates.probabilities(np.full(n, 1e3), 500)[0].round(2).item() for n in (1, 5)]
        [0.15, 0.91]
        """
        rates = np.array(self.rates)
        odds = odds[:, None] * rates
        if rivals is None:
            contested, support = odds, np.log1p(odds)
        else:
            # Rival changes of one place count once between them.
            contested = rivals.astype(float) @ odds
            support = np.log1p(contested) / rivals.sum(axis=1, keepdims=True)
        log_weights = np.log(self.shares) + support.sum(axis=0) - chances * rates
        return odds / (1 + contested) @ np.exp(log_weights - np.logaddexp.reduce(log_weights))
