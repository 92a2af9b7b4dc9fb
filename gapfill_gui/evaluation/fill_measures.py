"""How close a fill is to the true residues: equations 12 to 19 of the published method."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from math import hypot
from statistics import fmean
from typing import Any, NamedTuple

from gapfill_gui.common.tables import Cell, Column
from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.residues import merge_isoleucine

# Side-chain charges at neutral pH, with histidine as uncharged.
_CHARGES = {"K": 1, "R": 1, "D": -1, "E": -1}
# The nearest standard residues, for the scales and the matrix that know only those.
_STANDARD = str.maketrans("JUO", "LCK")


class FillMeasures(NamedTuple):
    """How near one gap's first fill is to the truth, as `MEASURE_COLUMNS` describes.

    Hits are 1 or 0, so that they average. A gap with no fill misses, and has no differences.
    """

    exact: int = 0
    exact_but_isoleucine: int = 0
    top_5: int = 0
    residue_accuracy: float = 0.0
    mass_error: float | None = None
    hydrophobicity_difference: float | None = None
    charge_difference: float | None = None
    composition_similarity: float | None = None
    blosum62: float | None = None
    blosum62_normalised: float | None = None


MEASURE_COLUMNS = (
    Column("exact_match", "Exact", ".3f", "The fill is the true sequence"),
    Column("exact_match_i_as_l", "Exact but for I/L", ".3f", "The same, with I and L as one"),
    Column("top_5_recovery", "In top 5", ".3f", "The true sequence is among the first five fills"),
    Column("residue_accuracy", "Residues right", ".4f", "Position by position, from the left"),
    Column("mass_error", "Mass error (Da)", ".3f", "Between the fill and the true sequence"),
    Column(
        "hydrophobicity_difference", "Hydrophobicity", ".4f", "Kyte-Doolittle means' difference"
    ),
    Column("charge_difference", "Charge", ".3f", "Difference, with K and R +1, and D and E -1"),
    Column("composition_similarity", "Composition", ".4f", "Cosine of the residue counts"),
    Column("blosum62", "BLOSUM62", ".4f", "Mean score of the residues paired from the left"),
    Column("blosum62_normalised", "BLOSUM62 share", ".4f", "Of the true sequence's own score"),
)


@cache
def _blosum62() -> Any:
    from Bio.Align import substitution_matrices

    return substitution_matrices.load("BLOSUM62")


def _blosum(first: str, second: str) -> float:
    return fmean(_blosum62()[pair] for pair in zip(first, second, strict=False))


def _hydrophobicity(residues: str) -> float:
    from Bio.SeqUtils.ProtParamData import kd

    return fmean(kd[residue] for residue in residues)


def _charge(residues: str) -> int:
    return sum(_CHARGES.get(residue, 0) for residue in residues)


def _cosine(first: Counter[str], second: Counter[str]) -> float:
    shared = sum(count * second[residue] for residue, count in first.items())
    return shared / (hypot(*first.values()) * hypot(*second.values()))


def measure_fills(fills: Sequence[str], truth: str, scale: MassScale | None = None) -> FillMeasures:
    """Judge the first of a gap's ranked fills. `truth` is not empty and has no X, B or Z.

    >>> measures = measure_fills(["GPLH", "GPIH"], "GPIH")
    >>> measures.exact, measures.exact_but_isoleucine, measures.top_5, measures.residue_accuracy
    (0, 1, 1, 0.75)
    """
    if not fills:
        return FillMeasures()
    weigh = (scale or MassScale()).weigh
    fill, true = fills[0].translate(_STANDARD), truth.translate(_STANDARD)
    blosum = _blosum(fill, true)
    return FillMeasures(
        int(fills[0] == truth),
        int(merge_isoleucine(fills[0]) == merge_isoleucine(truth)),
        int(truth in fills[:5]),
        sum(a == b for a, b in zip(fills[0], truth, strict=False)) / len(truth),
        abs(weigh(fills[0]) - weigh(truth)),
        abs(_hydrophobicity(fill) - _hydrophobicity(true)),
        abs(_charge(fill) - _charge(true)),
        _cosine(Counter(fill), Counter(true)),
        blosum,
        blosum / _blosum(true, true),
    )


def mean_measures(measures: Sequence[FillMeasures]) -> list[Cell]:
    """Each measure's mean over the gaps that have it."""
    fields = range(len(FillMeasures._fields))
    known = ([value for gap in measures if (value := gap[i]) is not None] for i in fields)
    return [fmean(values) if values else None for values in known]
