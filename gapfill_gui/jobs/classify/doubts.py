"""Why an answer is uncertain, however likely the classifier finds its architecture."""

from enum import StrEnum

from gapfill_gui.cath.boundaries import CutDomain
from gapfill_gui.structures.disorder import CONFIDENT_PLDDT
from gapfill_gui.structures.plausibility import has_core, has_protein_geometry
from gapfill_gui.structures.types import Coordinates

# Set by hand: the probability under which an architecture, or a pair of boundaries, is a guess.
UNCERTAIN_BELOW = 0.6
# Set by hand: CATH's longest domains have about 1,200 residues.
_LONGEST_DOMAIN = 1300


class Doubt(StrEnum):
    """Each value is what the row's note says."""

    NOT_PROTEIN = "not a protein's geometry: the coordinates may be mirrored, flattened or random"
    NO_CORE = "no compact core, as in a lone helix"
    NO_DOMAIN = "no domain was found, so this is the whole chain"
    LOW_PLDDT = f"pLDDT is under {CONFIDENT_PLDDT}, so the fold itself is in doubt"
    TOO_LONG = "longer than any CATH domain"
    BOUNDARIES = "the boundaries are in doubt"


def doubts_of_shape(points: Coordinates) -> list[Doubt]:
    """From the C-alpha atoms of a domain's folded residues."""
    if not has_protein_geometry(points):
        return [Doubt.NOT_PROTEIN]
    return [] if has_core(points) else [Doubt.NO_CORE]


def doubts_of_domain(cut: CutDomain, plddt: float | None) -> list[Doubt]:
    """Those that a domain of a sequence can have too."""
    found = {
        Doubt.LOW_PLDDT: plddt is not None and plddt < CONFIDENT_PLDDT,
        Doubt.TOO_LONG: len(cut.domain) > _LONGEST_DOMAIN,
        Doubt.BOUNDARIES: cut.probability is not None and cut.probability < UNCERTAIN_BELOW,
    }
    return [doubt for doubt, holds in found.items() if holds]
