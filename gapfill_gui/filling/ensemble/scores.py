"""The paper's scores of a fill, term by term. They rank fills; they are not probabilities."""

from math import log1p

from gapfill_gui.filling.ensemble.retrieval import Occurrences

# The named terms whose sum is a score.
Terms = tuple[tuple[str, float], ...]

# Every weight here is the paper's. Equation 3, for a gap of known length:
_LEFT_DECODING_WEIGHT = 0.7
_RIGHT_CONTEXT_WEIGHT = 0.3
# Line 18 of Algorithm 3:
_BOTH_FLANKS_WEIGHT = 6
_ONE_FLANK_WEIGHT = 3
# Equation 5, for a gap of known mass:
_VALID_MASS_WEIGHT = 3.0
_CONTEXT_WEIGHT = 4
ENSEMBLE_WEIGHT = 3.0
_PENALTY_A_DALTON = 2
_PENALTY_A_RESIDUE = 0.5
# The paper's round figure, by which it turns a mass into an expected length.
_MEAN_RESIDUE_DA = 110


def beam_terms(left: float, right: float) -> Terms:
    """Equation 3, from the log-probabilities of the fill read rightwards and leftwards."""
    return (
        ("left decoding", _LEFT_DECODING_WEIGHT * left),
        ("right context", _RIGHT_CONTEXT_WEIGHT * right),
    )


def context_score(occurrences: Occurrences) -> int:
    """A fill's occurrences, weighted up where the homolog has the gap's flanks too."""
    return (
        _BOTH_FLANKS_WEIGHT * occurrences.between
        + _ONE_FLANK_WEIGHT * (occurrences.after_left + occurrences.before_right)
        + occurrences.anywhere
    )


def retrieval_score(occurrences: Occurrences, error: float) -> float:
    """Equation 4, by which the homologs' stretches of the right mass are shortlisted."""
    return occurrences.anywhere + context_score(occurrences) - abs(error)


def hybrid_terms(
    occurrences: Occurrences, length: int, mass: float, error: float, valid: bool, likelihood: float
) -> Terms:
    """Equation 5, for a fill of `length` residues that is `error` Da from the gap's `mass`.

    `valid` says that the error is within the tolerance. `likelihood` is the mean probability that
    the ensemble gives the fill's residues.

    >>> dict(hybrid_terms(Occurrences(0, 0, 0, 0, 0), 6, 420, 0.25, True, 0.5))["length"]
    -1.0
    """
    expected_length = round(mass / _MEAN_RESIDUE_DA)
    return (
        ("mass valid", _VALID_MASS_WEIGHT if valid else 0.0),
        ("frequency", log1p(occurrences.anywhere)),
        ("context", _CONTEXT_WEIGHT * log1p(context_score(occurrences))),
        ("ensemble", ENSEMBLE_WEIGHT * likelihood),
        # Subtracted from 0, so that no penalty is not shown as -0.
        ("mass error", 0 - _PENALTY_A_DALTON * abs(error)),
        ("length", 0 - _PENALTY_A_RESIDUE * abs(length - expected_length)),
    )


def total(terms: Terms) -> float:
    return sum(value for _, value in terms)
