"""The reads' votes for each sequence's next residue: the features of the read network.

The factors and logarithms around features are set by hand, to bring each to about unit size.
Changing one forces a refit, as does any change to `FEATURES`.
"""

from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.layers import stack_features
from gapfill_gui.reads.following import Floats, FollowedReads, Lookahead
from gapfill_gui.reads.index import LONGEST_BLOCK, MASS_TOLERANCE, PLACING_MASS, ReadIndex
from gapfill_gui.sequences.alphabet import BACKGROUND, recoded
from gapfill_gui.sequences.residues import ALPHABET, SYMBOLS, UNKNOWN, Codes, encode

# The scores at which a read is half counted as perhaps, probably and surely in its right place.
# About one read in a thousand starts at any one place.
_PLACEMENT_SCORES = {"perhaps": 6.0, "probably": 10.5, "surely": 16.0}  # by hand, refit
# The width of the bins in which masses are looked up, in Da.
_BIN = 0.01  # by hand, refit

# Reads in step that have the residue next, counted with these weights. The later ones also take
# the weight `probably`.
_VOTES = (
    *_PLACEMENT_SCORES,
    "confident",  # the tool's confidence in the residue, to the power of 4
    "very_confident",  # to the power of 20
    "labile",  # the read has D before G
    "flawless",  # it has not disagreed so far
    "continuing",  # it has two more residues after this one
)
# Reads with a cleavage that the residue would meet, alone or as the first of a pair: any cleavage
# of a read that is out of step, and the next or a later one of a read that is in step.
_CLEAVAGES = ("out_of_step", "next_cleavage", "later_cleavage")
_BY_MASS = tuple(f"{cleavage}_{how}" for cleavage, how in product(_CLEAVAGES, ("alone", "paired")))
# These votes are repeated for the residue's partner in deamidation: N and D, or Q and E.
_PARTNERED = {
    f"partner_{name}": name
    for name in ("probably", "surely", "confident", "very_confident", "labile")
}
_COUNTS = (*_VOTES, "one_later", *_BY_MASS, *_PARTNERED)
# These counts are also summed, and their maximum taken, over all residues.
_TOTALS = {
    f"total_{name}": name
    for name in (*_VOTES, "one_later", "out_of_step_alone", "out_of_step_paired")
}
_MAXIMA = {f"most_{name}": name for name in ("probably", "surely", "confident")}
# The network is told which residue it is asked about only if that is often confused by mass.
_IDENTITIES = {f"is_{residue}": np.array([*ALPHABET]) == residue for residue in "DNEQGK"}

FEATURES = (*_COUNTS, *_TOTALS, *_MAXIMA, "all_read_residues", "backward", *_IDENTITIES)

_HALF_SCORES = np.array([*_PLACEMENT_SCORES.values()], np.float32)[:, None]
_PARTNER = recoded(D="N", N="D", E="Q", Q="E")[:UNKNOWN]
_HAS_PARTNER = np.arange(UNKNOWN) != _PARTNER
_ASPARTATE, _GLYCINE = encode("DG")
# Summing by this leaves out I, which counts by mass would otherwise hold twice, with L.
_IS_VISIBLE = (BACKGROUND > 0).astype(np.float32)


def _rows(names: tuple[str, ...], wanted: dict[str, str]) -> NDArray[np.int_]:
    return np.array([names.index(name) for name in wanted.values()])


_PARTNERED_ROWS = _rows(_VOTES, _PARTNERED)
_TOTAL_ROWS = _rows(_COUNTS, _TOTALS)
_MAXIMUM_ROWS = _rows(_COUNTS, _MAXIMA)
# For each residue of a `Lookahead`, the kind of cleavage after it if the read is in step.
_IN_STEP = np.full((LONGEST_BLOCK, 1), _CLEAVAGES.index("later_cleavage"))
_IN_STEP[0] = _CLEAVAGES.index("next_cleavage")


class ReadVotes:
    """Counts of the followed reads, for those `sequences` that have any."""

    def __init__(
        self, index: ReadIndex, followed: FollowedReads, ahead: Lookahead, backward: bool
    ) -> None:
        self._index, self._followed, self._ahead, self._backward = index, followed, ahead, backward
        has_reads = np.bincount(followed.sequence) > 0
        self.sequences = np.flatnonzero(has_reads)
        # By read: the row of its sequence, whether it is in step, and its logistic weights.
        self._rows = has_reads.cumsum()[followed.sequence] - 1
        self._in_step = followed.lag == 0
        placed = index.read_weight(followed.place) / (1 + np.exp(_HALF_SCORES - followed.score))
        self._placed = dict(zip(_PLACEMENT_SCORES, placed, strict=True))

    def features(self) -> Floats:
        """[one of `sequences`, next residue, one of `FEATURES`]."""
        shape = len(self.sequences), UNKNOWN
        counts = stack_features(self._counts(), _COUNTS, shape)
        totals = _compressed(counts[_TOTAL_ROWS] @ _IS_VISIBLE)[..., None]
        maxima = _compressed(counts[_MAXIMUM_ROWS].max(axis=2))[..., None]
        features = {
            **dict(zip(_COUNTS, _compressed(counts), strict=True)),
            **dict(zip(_TOTALS, totals, strict=True)),
            **dict(zip(_MAXIMA, maxima, strict=True)),
            "all_read_residues": np.log(len(self._index.codes)) / 4 - 2.5,
            "backward": self._backward,
            **_IDENTITIES,
        }
        return stack_features(features, FEATURES, shape).transpose(1, 2, 0)

    def _counts(self) -> dict[str, Floats]:
        """Each of `_COUNTS`, as [sequence, residue]."""
        weights = self._vote_weights()
        next_cells, later_cells = self._cells(self._ahead.residues[:2])
        votes = np.array([self._tally(next_cells, weights[name]) for name in _VOTES], np.float32)
        partners = np.where(_HAS_PARTNER, votes[_PARTNERED_ROWS][..., _PARTNER], 0)
        return {
            **dict(zip(_VOTES, votes, strict=True)),
            "one_later": self._tally(later_cells, weights["probably"]),
            **dict(zip(_BY_MASS, self._counts_by_mass(), strict=True)),
            **dict(zip(_PARTNERED, partners, strict=True)),
        }

    def _vote_weights(self) -> dict[str, Floats]:
        """Each of `_VOTES`, by read."""
        followed, probably = self._followed, self._placed["probably"]
        first, second, third, *_ = self._ahead.residues
        # Squaring is much faster than a power.
        fourth_power = np.square(np.square(self._index.confidence[followed.place + 1]))
        # Asparagine before glycine deamidates so fast that every read may show the acid.
        neighbour = self._index.codes[followed.place] if self._backward else second
        return {
            **self._placed,
            "confident": probably * fourth_power,
            "very_confident": probably * (fourth_power * np.square(np.square(fourth_power))),
            "labile": np.where((first == _ASPARTATE) & (neighbour == _GLYCINE), probably, 0),
            "flawless": np.where(followed.flawless, probably, 0),
            "continuing": np.where(third < UNKNOWN, probably, 0),
        }

    def _cells(self, residues: Codes) -> NDArray[np.int_]:
        """Where `_tally` counts each read. One that is out of step votes for no residue."""
        return self._rows * SYMBOLS + np.where(self._in_step, residues, UNKNOWN)

    def _tally(self, cells: NDArray[np.int_], weights: Floats) -> NDArray:
        sums = np.bincount(cells, weights, len(self.sequences) * SYMBOLS)
        return sums.reshape(-1, SYMBOLS)[:, :UNKNOWN]

    def _counts_by_mass(self) -> Floats:
        """[one of `_BY_MASS`, sequence, residue]."""
        class_of_bin, members = _mass_classes()
        classes = class_of_bin.take((self._ahead.masses / _BIN).astype(np.int32), mode="clip")
        cleavages = np.where(self._in_step, _IN_STEP, _CLEAVAGES.index("out_of_step"))
        cells = (self._rows * len(_CLEAVAGES) + cleavages) * len(members) + classes
        size = len(self.sequences) * len(_CLEAVAGES) * len(members)
        sums = np.bincount(cells.ravel(), np.tile(self._placed["probably"], LONGEST_BLOCK), size)
        counts = sums.reshape(-1, len(members)).astype(np.float32) @ members
        return counts.reshape(-1, len(_BY_MASS), UNKNOWN).swapaxes(0, 1)


def _compressed(counts: Floats) -> NDArray:
    return np.log1p(8 * counts) / 2


@cache
def _mass_classes() -> tuple[NDArray[np.int64], Floats]:
    """The distinct masses of one or two residues, as classes. Class 0 is any other mass.

    Returns each mass bin's class, and [class, residue alone + residue paired]: whether the residue
    has that mass, and whether it is one of a pair that has.
    """
    single = PLACING_MASS[:UNKNOWN].astype(float)
    pairs = single[:, None] + single
    masses = np.append(-np.inf, np.unique(np.append(single, pairs).round(2)))
    bins = np.arange(0, masses[-1] + 1, _BIN)
    nearest = np.searchsorted((masses[1:] + masses[:-1]) / 2, bins)
    classes = np.where(np.abs(masses[nearest] - bins) < MASS_TOLERANCE, nearest, 0)
    alone = np.abs(masses[:, None] - single) < MASS_TOLERANCE
    paired = (np.abs(masses[:, None, None] - pairs) < MASS_TOLERANCE).any(axis=2)
    return classes, np.hstack([alone, paired]).astype(np.float32)
