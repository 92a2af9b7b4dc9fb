"""Finding what a reference sequence has in place of each gap of a scaffold.

The runs of known residues are aligned to the reference in order. Between them the alignment jumps,
and prefers a jump of the gap's own length or mass: an ordinary aligner knows neither, and lets a
misread residue beside a gap slide into it.
"""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.errors import InputError
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.residues import encode, merge_isoleucine
from gapfill_gui.sequences.types import Gap, Record, Scaffold

# For each place in the reference: the best score of a path that ends there, or where it came from.
ByPlace = NDArray[np.int64]

# Alignment scores, set by hand. A misfit is a jump that lacks its gap's length or mass.
_MATCH, _MISMATCH, _INDEL, _MISFIT = 2, -1, -4, -7
# That of sequences about half identical.
_LEAST_SCORE_A_RESIDUE = 0.5
# Set by hand, to bound the time: the scaffold's length times the reference's.
MAX_CELLS = 200_000_000


def _best_so_far(scores: ByPlace) -> ByPlace:
    """For each place, the first place at or before it with the highest score."""
    peaks = np.maximum.accumulate(scores)
    rises = np.r_[True, peaks[1:] > peaks[:-1]]
    return np.maximum.accumulate(np.where(rises, np.arange(len(scores)), 0))


def _align(scores: ByPlace, run: str, reference: NDArray[np.uint8]) -> tuple[ByPlace, ByPlace]:
    """The scores after a run of known residues, and the places where it began."""
    places = origins = np.arange(len(scores))
    # Residues beyond either end of the reference cost nothing.
    skipped = np.r_[0, np.full(len(reference) - 1, _INDEL), 0]
    for residue in encode(merge_isoleucine(run)):
        paired = np.r_[scores[0], scores[:-1] + np.where(reference == residue, _MATCH, _MISMATCH)]
        origins = np.where(paired >= scores + skipped, np.r_[origins[0], origins[:-1]], origins)
        scores = np.maximum(paired, scores + skipped)
        source = _best_so_far(scores - _INDEL * places)
        scores, origins = scores[source] + _INDEL * (places - source), origins[source]
    return scores, origins


def _jump(
    scores: ByPlace, gap: Gap, reference: str, chemistry: Chemistry
) -> tuple[ByPlace, ByPlace]:
    """The scores after a gap, and the places where it began."""
    anywhere = _best_so_far(scores)
    if gap.length:
        starts = np.arange(len(scores)) - gap.length
        fits = starts >= 0
    elif gap.mass:
        masses, window = chemistry.scale(gap.mass).residue_masses(), chemistry.window(gap.mass)
        sums = np.cumsum([0, *(masses.get(residue, 0) for residue in reference)])
        starts = sums.searchsorted(sums - gap.mass.value - window)
        fits = sums - sums[starts] >= gap.mass.value - window
    else:
        return scores[anywhere], anywhere
    fits[fits] = scores[starts[fits]] > scores[anywhere[fits]] + _MISFIT
    origins = np.where(fits, starts, anywhere)
    return scores[origins] + np.where(fits, 0, _MISFIT), origins


def true_fills(scaffold: Scaffold, reference: Record, chemistry: Chemistry) -> list[str]:
    """The reference's residues between each gap's flanks; empty where it has none.

    Errors in the known residues, I for L, and ends that either sequence lacks do no harm.
    """
    residues = reference.residues
    if len(scaffold.residues) * len(residues) > MAX_CELLS:
        raise InputError(f"{reference.name} and the scaffold are too long to compare.")
    codes = encode(merge_isoleucine(residues))
    first_run = scaffold.flanks(0)[0] if scaffold.gaps else scaffold.residues
    scores, _ = _align(np.zeros(len(codes) + 1, np.int64), first_run, codes)
    steps = []
    for index, gap in enumerate(scaffold.gaps):
        scores, gap_starts = _jump(scores, gap, residues, chemistry)
        scores, run_starts = _align(scores, scaffold.flanks(index)[1], codes)
        steps.append((gap_starts, run_starts))
    if scores.max() < _LEAST_SCORE_A_RESIDUE * min(len(scaffold.residues), len(residues)):
        raise InputError(f"{reference.name} does not resemble this scaffold.")

    # The last of equal places, so that a final gap of unknown size runs to the end.
    place, fills = len(codes) - int(scores[::-1].argmax()), []
    for gap_starts, run_starts in reversed(steps):
        stop = run_starts[place]
        place = gap_starts[stop]
        fills.append(residues[place:stop])
    return fills[::-1]
