"""A chain's measured mass as a check on its fills."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gapfill_gui.common.errors import InputError
from gapfill_gui.filling.results import Candidate, ScaffoldResult
from gapfill_gui.sequences.chemistry import Chemistry, MassScale
from gapfill_gui.sequences.gap_text import check_gap
from gapfill_gui.sequences.modifications import Modification
from gapfill_gui.sequences.residues import AVERAGE_WATER, WATER
from gapfill_gui.sequences.types import Gap, GapMass, Scaffold

Fills = Sequence[Candidate | None]

MAX_DISULFIDES = 99

# Physical: a disulfide bond costs two hydrogens.
_DISULFIDE = Modification("Disulfide", -2.01565, average_mass=-2.01588)
# Physical: monoisotopic and average masses of hexose, N-acetylhexosamine, fucose and sialic acid.
_SUGARS = (
    (162.052824, 162.1406),
    (203.079373, 203.1925),
    (146.057909, 146.1412),
    (291.095417, 291.2546),
)
_SUGAR_COUNTS = {
    "G0": (3, 4, 0, 0), "G0F": (3, 4, 1, 0), "G0F-GlcNAc": (3, 3, 1, 0), "G1": (4, 4, 0, 0),
    "G1F": (4, 4, 1, 0), "G2": (5, 4, 0, 0), "G2F": (5, 4, 1, 0), "G2FS1": (5, 4, 1, 1),
    "G2FS2": (5, 4, 1, 2), "Man5": (5, 2, 0, 0), "Man6": (6, 2, 0, 0), "Man9": (9, 2, 0, 0),
}  # fmt: skip
GLYCANS = {
    name: Modification(name, mass, "N", average)
    for name, counts in _SUGAR_COUNTS.items()
    for mass, average in [np.dot(counts, _SUGARS).tolist()]
}

# Physical: the ratio of average to monoisotopic mass in proteins of usual composition.
_AVERAGE_RATIO = 1.00063
# The rest are set by hand. How far a peptide strays from that ratio:
_RATIO_SPREAD = 0.0002
# The width of the beam over the gaps.
_KEPT_COMBINATIONS = 5000
# Fills that are not listed have at least this probability, and miss the mass by about this much.
_LEAST_UNLISTED = 1e-4
_UNLISTED_SPREAD_DA = 50.0
# Peptide masses cluster near whole numbers, within a window about this wide on each side.
_CLUSTER_DA = 1 / 6


@dataclass(frozen=True)
class IntactMass:
    """The neutral mass of the whole chain, and what it carried when it was weighed."""

    mass: float
    average: bool = True
    tolerance: float = 1.0
    disulfides: int = 0
    lysine_loss: bool = False
    glycans: tuple[str, ...] = ()

    def scale(self, chemistry: Chemistry) -> MassScale:
        return MassScale("average" if self.average else "monoisotopic", chemistry.cysteine)


@dataclass(frozen=True)
class Combination:
    """A fill for each gap, and how far the chain then is from its measured mass, in Da."""

    fills: tuple[Candidate, ...]
    probability: float
    error: float


def _weigh(scaffold: Scaffold, fills: Fills, chemistry: Chemistry, intact: IntactMass) -> float:
    """The chain without its open gaps."""
    scale = intact.scale(chemistry)
    total = scale.weigh(scaffold.residues, scaffold.modifications)
    total += sum(scale.weigh(fill.sequence, fill.modifications) for fill in fills if fill)
    total += AVERAGE_WATER if intact.average else WATER
    total += sum(scale.shift(GLYCANS[name]) for name in intact.glycans)
    # Cysteines in a disulfide cannot also be alkylated.
    alkylation = scale.shift(chemistry.cysteine) if chemistry.cysteine else 0
    total += intact.disulfides * (scale.shift(_DISULFIDE) - 2 * alkylation)
    return total - scale.weigh("K") if intact.lysine_loss else total


def chain_mass(
    scaffold: Scaffold, fills: Fills, chemistry: Chemistry, intact: IntactMass | None = None
) -> float | None:
    """The filled chain's neutral mass, weighed as `intact` was; None while a gap is open."""
    if not all(fills):
        return None
    return _weigh(scaffold, fills, chemistry, intact or IntactMass(0, chemistry.average))


def open_gap_mass(
    scaffold: Scaffold, fills: Fills, chemistry: Chemistry, intact: IntactMass
) -> GapMass:
    """What the one open gap must weigh, on the scale of `chemistry`, as surely as it is known."""
    open_gaps = [gap for gap, fill in zip(scaffold.gaps, fills, strict=True) if not fill]
    if len(open_gaps) != 1:
        raise InputError("An intact mass gives a gap's mass only when one gap is left open.")
    value, uncertainty = intact.mass - _weigh(scaffold, fills, chemistry, intact), intact.tolerance
    if intact.average != chemistry.average:
        value *= 1 / _AVERAGE_RATIO if intact.average else _AVERAGE_RATIO
        uncertainty += _RATIO_SPREAD * abs(value)
    mass = GapMass(round(value, 2), 2, round(uncertainty + 0.005, 3))
    try:
        check_gap(Gap(open_gaps[0].position, open_gaps[0].lengths, mass))
    except InputError as error:
        raise InputError(
            f"The intact mass leaves {value:,.2f} Da for the open gap: {error}"
        ) from error
    return mass


def rank_combinations(
    result: ScaffoldResult, fills: Fills, chemistry: Chemistry, intact: IntactMass, count: int = 10
) -> list[Combination]:
    """The likeliest fills of the open gaps that together meet the intact mass, best first.

    Unlisted fills keep their share, so the probabilities need not add up to one. A method that
    gives scores has no combinations.
    """
    scale = intact.scale(chemistry)
    errors = np.array([_weigh(result.scaffold, fills, chemistry, intact) - intact.mass])
    chances, choices = np.ones(1), np.zeros((1, 0), int)
    options: list[Sequence[Candidate]] = []

    listed_in_mass_gaps = 1.0
    for gap, found, fill in zip(result.scaffold.gaps, result.gaps, fills, strict=True):
        options.append([fill] if fill else found.candidates)
        shares = np.array([1.0] if fill else [c.probability or 0 for c in found.candidates])
        if not shares.any():
            return []
        if gap.mass:
            # Its unlisted fills weigh what the listed ones do, so the intact mass is no test.
            listed_in_mass_gaps *= shares.sum()
            shares /= shares.sum()
        masses = [0 if fill else scale.weigh(c.sequence, c.modifications) for c in options[-1]]
        joint = np.outer(chances, shares).ravel()
        kept = np.argsort(-joint, kind="stable")[:_KEPT_COMBINATIONS]
        earlier, chosen = np.divmod(kept, len(shares))
        chances, errors = joint[kept], errors[earlier] + np.take(masses, chosen)
        choices = np.column_stack([choices[earlier], chosen])
    fitting = np.abs(errors) <= intact.tolerance
    weights = chances * fitting / (2 * intact.tolerance)
    elsewhere = max(1 - chances.sum(), _LEAST_UNLISTED) / (np.sqrt(2 * np.pi) * _UNLISTED_SPREAD_DA)
    # A tolerance narrower than a cluster of peptide masses rules out no more than the cluster does.
    elsewhere /= min(1.0, intact.tolerance / _CLUSTER_DA)
    probabilities = listed_in_mass_gaps * weights / (weights.sum() + elsewhere)
    return [
        Combination(
            tuple(each[choice] for each, choice in zip(options, choices[row], strict=True)),
            float(probabilities[row]),
            float(errors[row]),
        )
        for row in np.flatnonzero(fitting)[:count]
    ]
