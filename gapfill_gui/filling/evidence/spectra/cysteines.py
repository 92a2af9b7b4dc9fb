"""The treatment of cysteines, read from the ladders of peaks that known residues leave."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.chemistry.rates import TREATMENT_PRIORS, Treatment
from gapfill_gui.filling.evidence.spectra.index import SpectrumIndex
from gapfill_gui.filling.evidence.spectra.ions import fragment_tolerance
from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.types import Scaffold

# A ladder shows a cysteine if it spells a tag of this many known residues that holds it.
_TAG = 6  # by hand
# At most so many cysteines are sought, in so many precursors.
_MOST_CYSTEINES = 60  # by hand
_MOST_ROWS = 20_000  # by hand
# Rows are laid end to end on one axis, each taking this many Da.
_ROW_SPAN = 100_000  # by hand


class _Ladders:
    """The fragments of many spectra, in which a step from one to the next is found at once."""

    def __init__(self, index: SpectrumIndex) -> None:
        rows, masses = index.fragments_by_row(_MOST_ROWS)
        self.points = np.sort(np.append(rows * float(_ROW_SPAN) + masses.clip(0), np.inf))

    def has(self, points: Doubles) -> NDArray[np.bool_]:
        tolerance = fragment_tolerance(points % _ROW_SPAN, low_resolution=False)
        return self.points[np.searchsorted(self.points, points - tolerance)] <= points + tolerance

    def run(self, starts: Doubles, steps: Sequence[float]) -> NDArray[np.int_]:
        """How many of the steps can be taken in turn from each start."""
        taken, going = np.zeros(len(starts), int), np.arange(len(starts))
        for distance in np.cumsum(steps):
            going = going[self.has(starts[going] + distance)]
            taken[going] += 1
        return taken


def _cysteines(scaffolds: Sequence[Scaffold]) -> Iterator[tuple[str, str]]:
    """The known residues on each side of each cysteine, outward, as far as a tag could reach."""
    for scaffold in scaffolds:
        edges = [0, *(gap.position for gap in scaffold.gaps), len(scaffold.residues)]
        for start, stop in pairwise(edges):
            known = scaffold.residues[start:stop]
            for found in re.finditer("C", known if len(known) >= _TAG else ""):
                yield known[: found.start()][::-1][: _TAG - 1], known[found.end() :][: _TAG - 1]


def count_treatments(index: SpectrumIndex, scaffolds: Sequence[Scaffold]) -> Counter[Treatment]:
    """How many of the scaffolds' known cysteines some spectrum shows with each treatment."""
    counts: Counter[Treatment] = Counter()
    if not (sides := set(islice(_cysteines(scaffolds), _MOST_CYSTEINES))):
        return counts
    ladders = _Ladders(index)
    for treatment in TREATMENT_PRIORS:
        masses = MassScale(cysteine=treatment).residue_masses()
        # The index also holds each fragment's complement, so one direction finds both series.
        below = ladders.points[:-1][ladders.has(ladders.points[:-1] + masses["C"])]
        for left, right in sides:
            before = ladders.run(below, [-masses[residue] for residue in left])
            after = ladders.run(below + masses["C"], [masses[residue] for residue in right])
            counts[treatment] += bool((before + 1 + after >= _TAG).any())
    return +counts
