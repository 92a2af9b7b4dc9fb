"""What both cutters give: a domain, and the chance that its boundaries are right."""

from typing import NamedTuple

import numpy as np

from gapfill_gui.common.layers import Dense, Weights
from gapfill_gui.common.probabilities import logistic
from gapfill_gui.structures.types import Domain

# Set by hand. Boundaries are right if the residues' intersection over union with a true domain is
# at least this, which is the usual test of a domain parser.
RIGHT_OVERLAP = 0.8
# The name of the logistic regression among a cutter's weights.
CALIBRATION = "boundaries"
# By name, what speaks for or against a domain's boundaries.
Evidence = dict[str, float]


class CutDomain(NamedTuple):
    """A domain, and the `probability` of its boundaries. That is None where nothing was cut."""

    domain: Domain
    probability: float | None = None


def chance_of_boundaries(weights: Weights, evidence: Evidence) -> float:
    """A logistic regression, fitted on held-out chains. It knows `evidence` by its order."""
    [logit] = Dense.named(weights, CALIBRATION)(np.array(list(evidence.values())))
    return float(logistic(logit))
