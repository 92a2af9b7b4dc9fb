"""The paper's scores of a fill, term by term. They rank fills; they are not probabilities."""

from math import log1p

from gapfill_gui.filling.ensemble.retrieval import Occurrences

Terms = tuple[tuple[str, float], ...]

ML_WEIGHT = 3.0
_MEAN_RESIDUE_MASS = 110


def beam_terms(left: float, right: float) -> Terms:
    """Equation 3, from the log-probabilities of the fill read rightwards and leftwards."""
    return ("left decoding", 0.7 * left), ("right context", 0.3 * right)


def retrieval_score(seen: Occurrences, error: float) -> float:
    """Equation 4."""
    return seen.anywhere + seen.context - abs(error)


def hybrid_terms(
    seen: Occurrences, length: int, mass: float, error: float, valid: bool, likelihood: float
) -> Terms:
    """Equation 5, for a fill of `length` residues that is `error` Da from the gap's `mass`.

    >>> dict(hybrid_terms(Occurrences(0, 0, 0, 0, 0), 6, 420, 0.25, True, 0.5))["length"]
    -1.0
    """
    return (
        ("mass valid", 3.0 * valid),
        ("frequency", log1p(seen.anywhere)),
        ("context", 4 * log1p(seen.context)),
        ("ensemble", ML_WEIGHT * likelihood),
        ("mass error", 0 - 2 * abs(error)),
        ("length", 0 - 0.5 * abs(length - round(mass / _MEAN_RESIDUE_MASS))),
    )


def total(terms: Terms) -> float:
    return sum(value for _, value in terms)
