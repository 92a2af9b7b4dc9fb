"""A chain's domains, from its C-alpha atoms."""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.structures.types import MIN_DOMAIN_RESIDUES, Chain, Domain


def cut_domains(chain: Chain, ordered: NDArray[np.bool_]) -> list[Domain]:
    folded = Domain.of(np.flatnonzero(ordered))
    return [folded] if len(folded) >= MIN_DOMAIN_RESIDUES else []
