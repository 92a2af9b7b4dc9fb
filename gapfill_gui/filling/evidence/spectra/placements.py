"""Spectra of peptides that reach into a gap, found by precursor mass and by the flanks' ions.

A quick filter over all the spectra counts the flanks' ions. The network then scores the best.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.evidence.lattice import CLUSTER_WIDTH, MOST_CLUSTERS
from gapfill_gui.filling.evidence.spectra.cleavages import Precursor
from gapfill_gui.filling.evidence.spectra.index import SpectrumIndex
from gapfill_gui.filling.evidence.spectra.ions import B_AND_Y, BELOW_ANY_RESIDUE, C_AND_Z, Side
from gapfill_gui.sequences.alphabet import seen_codes

# The most residues of a flank that a peptide may hold.
LONGEST_FLANK = 30  # by hand
# How many placements pass the filter, how many are kept in the end, and how many of one peptide.
_FILTERED = 40  # by hand
_KEPT = 8  # by hand
_KEPT_OF_A_PEPTIDE = 2  # by hand
# Masses within so many Da are taken for the same peptide's, or the same gap's.
SAME_MASS = 0.5  # by hand

# All scores are natural log-odds. In the filter: of each of a flank's ions that is seen or is not,
# of a peptide with an end in each flank, and of c and z ions in place of b and y.
_SEEN_ION = 3.0  # by hand
_SEEN_ION_AT_LOW_RESOLUTION = 1.7  # by hand
_MISSING_ION = -0.4  # by hand
_SPANNING = 6.0  # by hand
_ELECTRONS = -2  # by hand
# Without the right mass, the ions must earn this: of one flank alone, or of each of the two.
_LEAST_FOR_ONE_FLANK = 6.0  # by hand
_LEAST_FOR_EACH_FLANK = 2.0  # by hand
# The ends that are then tried in each flank.
_ENDS_TRIED = 2  # by hand
# A peptide that ends inside the gap leaves more of it than this, in Da.
_LEAST_LEFT_OF_GAP = 50  # by hand

# Of an end that trypsin would not leave, and of one inside the gap, whose residues are unknown.
_UNUSUAL_END = -2.5  # by hand
_UNKNOWN_END = _UNUSUAL_END / 2  # by hand
# The chance that a peptide with both ends as trypsin leaves them was fragmented at all.
_FRAGMENTED = 0.3  # by hand
# Other peptides' precursors are counted within so many Da, and their expected number within the
# tolerance is never taken for less than this.
_RIVAL_REACH = 25  # by hand
_LEAST_RIVALS = 0.05  # by hand
# What is left of the cost of a flank's bond whose ions are missing.
_MISSING_FLANK_SHARE = 0.6  # by hand
# A placement is dropped below this score, or this far behind another of the same spectrum.
_HOPELESS = -12.0  # by hand
_SAME_SPECTRUM_MARGIN = 3  # by hand


@dataclass(frozen=True, eq=False)
class Flank:
    """The residues on one side of a gap and their masses, both outward from the gap.

    `ends_chain` says whether they run to the chain's terminus.
    """

    side: Side
    residues: str
    masses: Doubles
    ends_chain: bool

    @cached_property
    def held_masses(self) -> Doubles:
        """The mass of none, one, two... of the residues."""
        return np.append(0, np.cumsum(self.masses))

    @cached_property
    def end_log_odds(self) -> Doubles:
        """The log-odds that a peptide holds just none, one, two... of the residues."""
        # Trypsin cuts after K or R. A fill may end in one; beyond the left flank, none is assumed.
        before_cut = self.residues + "X" if self.side is Side.LEFT else "K" + self.residues
        log_odds = np.array(
            [0 if residue in "KR" else _UNUSUAL_END for residue in before_cut], float
        )
        if self.ends_chain:
            log_odds[-1] = 0
        return log_odds

    def score(self, precursor: Precursor, held: int) -> float:
        """The log-odds of the bonds beside the `held` residues of a peptide that ends with them."""
        masses = tuple(self.held_masses[: held + 1].tolist())
        return _flank_score(precursor, self.side, self.residues[:held], masses)


# A gap is searched twice, and again for each modification of a residue that most peptides lack.
@lru_cache(maxsize=4096)
def _flank_score(
    precursor: Precursor, side: Side, residues: str, held_masses: tuple[float, ...]
) -> float:
    masses, codes = np.array(held_masses), seen_codes("X" + residues)
    outer_mass, inner_mass = masses[-1] - masses[:-1], precursor.mass - masses[-1] + masses[:-1]
    outer, inner = codes[1:], codes[:-1]
    if side is Side.LEFT:
        return in_flank(precursor.log_odds(outer_mass, inner_mass, outer, inner)).sum()
    return in_flank(precursor.log_odds(inner_mass, outer_mass, inner, outer)).sum()


class Flanks(NamedTuple):
    left: Flank
    right: Flank


@dataclass(frozen=True, eq=False)
class PeptidePlacement:
    """A peptide that holds `held` residues of a `flank`, and goes on into the gap.

    Its other end is wherever the precursor's mass runs out, which depends on the fill. If it seems
    to span the gap, `gap_mass` is what it leaves for the fill. `prior` is the log-odds that a
    spectrum of the right mass is that peptide's, and `score` adds the flanks' ions.
    """

    precursor: Precursor
    flank: Flank
    held: int
    gap_mass: float | None
    prior: float
    score: float

    def is_same(self, other: "PeptidePlacement") -> bool:
        """Whether both put one spectrum at one place, with the same masses in the flanks."""
        ours, theirs = (
            (one.precursor.spectrum, one.flank.side, one.flank.held_masses[one.held], one.gap_mass)
            for one in (self, other)
        )
        return ours == theirs


class SoughtMasses(NamedTuple):
    """What a gap may weigh, each give or take `slack`.

    If `exhaustive`, it weighs nothing else: the first is its stated mass, and the rest are slips.
    """

    masses: Doubles
    slack: float
    exhaustive: bool


class _Held(NamedTuple):
    """How many residues of each flank a peptide holds; None for an end inside the gap."""

    left: int | None
    right: int | None


def in_flank(log_odds: Doubles) -> Doubles:
    """The log-odds of bonds as they count in a flank.

    Long peptides lack ions for whole stretches, so that each missing one says less.
    """
    return np.maximum(log_odds, _MISSING_FLANK_SHARE * log_odds)


def find_placements(
    index: SpectrumIndex, flanks: Flanks, sought: SoughtMasses, low_resolution: bool
) -> list[PeptidePlacement]:
    """The likeliest placements, best first."""
    scores = {}
    for activation, ruled_out_by, prior in (("HCD", "ETD", 0), ("ETD", "HCD", _ELECTRONS)):
        if (possible := index.activations != ruled_out_by).any():
            quick = _QuickFilter(index, flanks, activation, low_resolution)
            for score, row, held in quick.candidates(sought):
                if possible[row]:
                    scores[row, activation, held] = score + prior
    placements = [
        _place(index, flanks, index.precursor(row, activation, low_resolution), held)
        for row, activation, held in sorted(scores, key=lambda key: -scores[key])[:_FILTERED]
    ]
    return _varied(sorted(placements, key=lambda placement: -placement.score))


# A score, a row of the index, and what the peptide holds.
_Scored = tuple[float, int, _Held]


class _QuickFilter:
    """Scores every precursor by the number of the flanks' ions among its strongest peaks."""

    def __init__(
        self, index: SpectrumIndex, flanks: Flanks, activation: str, low_resolution: bool
    ) -> None:
        self._index, self._low_resolution = index, low_resolution
        self._series = C_AND_Z if activation == "ETD" else B_AND_Y
        self._left_masses, self._right_masses = flanks.left.held_masses, flanks.right.held_masses
        self._left, self._right = self._end_scores(flanks.left), self._end_scores(flanks.right)

    def _end_scores(self, flank: Flank) -> NDArray[np.float32]:
        """[residues held, precursor]: the log-odds that its peptide ends so in a flank."""
        index, masses, added = self._index, flank.held_masses, self._series.added_mass(flank.side)
        each_seen = _SEEN_ION_AT_LOW_RESOLUTION if self._low_resolution else _SEEN_ION
        helds, inner = np.tril_indices(len(masses), -1)
        fragments = masses[helds] - masses[inner] + added
        seen = index.count_fragments(fragments, helds, self._low_resolution).astype(np.float32)
        unseen = flank.end_log_odds + _MISSING_ION * np.arange(len(masses))
        scores = unseen.astype(np.float32)[:, None] + (each_seen - _MISSING_ION) * seen
        for held, too_light in enumerate(index.masses.searchsorted(masses + BELOW_ANY_RESIDUE)):
            scores[held, :too_light] = -np.inf
        return scores

    def candidates(self, sought: SoughtMasses) -> Iterator[_Scored]:
        yield from self._spanning_by_mass(sought)
        if not sought.exhaustive:
            yield from self._spanning_by_ions()
        heaviest = sought.masses.max()
        for score, row, held in self._ending_inside(self._left, self._left_masses, heaviest):
            yield score, row, _Held(left=held, right=None)
        for score, row, held in self._ending_inside(self._right, self._right_masses, heaviest):
            yield score, row, _Held(left=None, right=held)

    def _spanning_by_mass(self, sought: SoughtMasses) -> Iterator[_Scored]:
        """Precursors that weigh as much as the gap and some residues of each flank."""
        peptides = sought.masses[:, None, None] + self._left_masses[:, None] + self._right_masses
        which, rows = self._index.with_masses(peptides.ravel(), sought.slack, self._low_resolution)
        mass, left, right = np.unravel_index(which, peptides.shape)
        scores = self._left[left, rows] + self._right[right, rows] + _SPANNING
        if sought.exhaustive:
            # Some stranger's precursor often meets a slipped mass: the flanks must show too.
            scores[(mass > 0) & (scores < _SPANNING + _LEAST_FOR_ONE_FLANK)] = -np.inf
        for pair in _best(scores, _HOPELESS):
            yield scores[pair], rows[pair], _Held(left[pair], right[pair])

    def _spanning_by_ions(self) -> Iterator[_Scored]:
        """Precursors with ions of both flanks, which then tell the mass between them."""
        weaker = np.minimum(self._left.max(axis=0), self._right.max(axis=0))
        for row in _best(weaker, _LEAST_FOR_EACH_FLANK)[:_KEPT]:
            ends = (_best(scores[:, row], 0)[:_ENDS_TRIED] for scores in (self._left, self._right))
            for left, right in product(*ends):
                mass = self._index.masses[row] - self._left_masses[left] - self._right_masses[right]
                if mass > BELOW_ANY_RESIDUE:
                    score = self._left[left, row] + self._right[right, row] + _SPANNING
                    yield score, row, _Held(left, right)

    def _ending_inside(
        self, scores: NDArray[np.float32], held_masses: Doubles, gap_mass: float
    ) -> Iterator[tuple[float, int, int]]:
        """Precursors with ions of one flank that are too light to span the gap."""
        held, best = scores.argmax(axis=0), scores.max(axis=0)
        inside = self._index.masses - held_masses[held] < gap_mass - _LEAST_LEFT_OF_GAP
        for row in _best(np.where(inside, best, -np.inf), _LEAST_FOR_ONE_FLANK):
            yield best[row], row, held[row]


def _best(scores: NDArray, least: float) -> NDArray[np.int_]:
    rows = np.flatnonzero(scores > least)
    return rows[np.argsort(-scores[rows], kind="stable")[:_FILTERED]]


def _log_prior(index: SpectrumIndex, precursor: Precursor) -> float:
    """The log-odds that a precursor is a given tryptic peptide of its mass, and not a rival."""
    first, last = np.searchsorted(index.masses, precursor.mass + np.array([-1, 1]) * _RIVAL_REACH)
    clusters = min(2 * precursor.tolerance / CLUSTER_WIDTH, MOST_CLUSTERS)
    rivals = clusters * (last - first) / (2 * _RIVAL_REACH)
    return float(np.log(_FRAGMENTED / (_LEAST_RIVALS + rivals)))


def _place(
    index: SpectrumIndex, flanks: Flanks, precursor: Precursor, held: _Held
) -> PeptidePlacement:
    """A placement, with the network's score for its bonds in the flanks."""
    prior = score = _log_prior(index, precursor)
    gap_mass, anchors = precursor.mass, []
    for flank, count in zip(flanks, held, strict=True):
        end = _UNKNOWN_END if count is None else flank.end_log_odds[count]
        prior, score = prior + end, score + end
        if count is not None:
            anchors.append((flank, int(count)))
        if count:
            score += flank.score(precursor, count)
            gap_mass -= flank.held_masses[count]
    spans_gap = len(anchors) == len(flanks)
    return PeptidePlacement(precursor, *anchors[0], gap_mass if spans_gap else None, prior, score)


def _varied(placements: Sequence[PeptidePlacement]) -> list[PeptidePlacement]:
    """Each spectrum's best placements, and few spectra a peptide: repeats miss the same bonds."""
    kept: list[PeptidePlacement] = []
    for placement in placements:
        spectrum, mass = placement.precursor.spectrum, placement.precursor.mass
        alike = sum(abs(other.precursor.mass - mass) < SAME_MASS for other in kept)
        rivals = [other.score for other in kept if other.precursor.spectrum is spectrum]
        least = max(_HOPELESS, max(rivals, default=-np.inf) - _SAME_SPECTRUM_MARGIN)
        if placement.score > least and alike < _KEPT_OF_A_PEPTIDE:
            kept.append(placement)
    return kept[:_KEPT]
