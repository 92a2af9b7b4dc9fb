"""What lies around the folded domains: their free ends and loops, and long lone helices."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.ranges import long_runs, runs
from gapfill_gui.structures.contacts import tertiary_contacts
from gapfill_gui.structures.geometry import breaks
from gapfill_gui.structures.plausibility import has_core
from gapfill_gui.structures.trace import HELIX, Trace
from gapfill_gui.structures.types import MIN_DOMAIN_RESIDUES, Chain, Coordinates, Domain

# Set by hand, in residues. A disordered loop up to this long stays in the domain that it leaves and
# comes back to.
_LONGEST_INNER_LOOP = 25
_SHORTEST_SPAN = 5
# The width of one of AlphaFold's bands of confidence.
_PLDDT_DIP = 20
# The median of CATH's lone helices, in residues. A signal peptide or a membrane helix has about 25.
_SHORTEST_LONE_HELIX = 50
# Set by hand. Fewer residues than this out of a helix are a kink in it.
_SHORTEST_TURN = 4


def tidied(chain: Chain, positions: NDArray[np.intp], ordered: NDArray[np.bool_]) -> Domain:
    """The domain of these positions, with its short disordered loops and without stray residues."""
    first, *others = Domain.of(positions).spans
    spans = [first]
    for start, stop in others:
        last_start, last_stop = spans[-1]
        between = ordered[last_stop:start]
        if len(between) <= _LONGEST_INNER_LOOP and not between.any():
            spans[-1] = (last_start, stop)
        else:
            spans.append((start, stop))
    if chain.plddt is not None:
        spans = _without_free_ends(spans, positions, chain.alpha_carbons, chain.plddt)
    long = [(start, stop) for start, stop in spans if stop - start >= _SHORTEST_SPAN]
    return Domain(tuple(long or spans))


def _without_free_ends(
    spans: list[tuple[int, int]], positions: NDArray[np.intp], points: Coordinates, plddt: NDArray
) -> list[tuple[int, int]]:
    """Each span from its first to its last residue that is confident and touches the domain.

    A crystal shows only the ends that lie still, whereas a predictor places every residue.
    """
    is_confident = plddt[positions] > np.median(plddt[positions]) - _PLDDT_DIP
    held = positions[is_confident & (tertiary_contacts(points[positions]) > 0)]
    inside = (held[(start <= held) & (held < stop)] for start, stop in spans)
    trimmed = [(int(each[0]), int(each[-1]) + 1) for each in inside if len(each)]
    return trimmed if len(Domain(tuple(trimmed))) >= MIN_DOMAIN_RESIDUES else spans


def lone_helices(points: Coordinates, free: NDArray[np.bool_]) -> Iterator[Domain]:
    """The long helices among the `free` residues. Most are one strand of a coiled coil."""
    for offset, end in runs(long_runs(free, _SHORTEST_LONE_HELIX)):
        stretch = points[offset:end]
        helical = ~long_runs(Trace(stretch).kinds != HELIX, _SHORTEST_TURN)
        for start, stop in runs(helical, (breaks(stretch) + 1).tolist()):
            if stop - start >= _SHORTEST_LONE_HELIX and not has_core(stretch[start:stop]):
                yield Domain(((offset + start, offset + stop),))
