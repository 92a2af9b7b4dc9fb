"""Joining contigs whose reads overlap by mass, though not by letter.

A read's ends are its worst part: they are often swapped or wrong, yet weigh what they should. So
the reads that hang over one contig's end are compared with the other contig by their cleavages.
Each read counts for one contig only, so that no contig bears itself out.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.assembly.placing import Sample
from gapfill_gui.common.probabilities import Doubles, logistic
from gapfill_gui.common.ranges import runs, within
from gapfill_gui.reads.index import AMIDE, PLACING_MASS
from gapfill_gui.sequences.alphabet import BACKGROUND, padded_codes, seen_codes
from gapfill_gui.sequences.residues import UNKNOWN, Codes

# How many residues a join may drop from each contig, and the fewest that it keeps.
_DROPS = range(15)  # by hand
_LEAST_KEPT = 6  # by hand
# A join is judged by so many residues on each side, and must lengthen a contig by so many.
_COMPARED = 12  # by hand
_LEAST_GROWTH = 4  # by hand
# A read hangs over a cut if it has this many of the contig's residues in a row before it.
_ANCHOR = 4  # by hand
# In Da: sums of residues agree within the first, and are tabulated in bins of the second.
_TOLERANCE, _BIN = 0.02, 0.01  # by hand
# A read's weight is the mean of its confidences to this power. At a weight of 1, its cleavage past
# the cut is a true one with this chance.
_CONFIDENCE_POWER = 4  # by hand
_TRUST = 0.6  # by hand
# No mass is taken to be rarer than this between two cleavages.
_LEAST_CHANCE = 0.005  # by hand

# The log-odds of a join, from one logistic regression that no script repeats: on the contigs of
# the seven public samples, `binder` among them, whole or thinned, and of twelve simulated ones.
# Counts of reads enter as the log of one more.
_WEIGHTS = {
    "met": 0.67,  # the log-likelihood ratio of the cleavages that the reads meet
    "unexplained": -0.5,  # reads that meet none
    "lost": -0.3,  # reads of each dropped cleavage that the other contig does not have
    "ending": 0.5,  # reads that end at the cut: coverage fails where an enzyme always cuts
    "dropped": -0.13,  # residues
}  # fitted
_PRIOR_LOG_ODDS = -7.5  # fitted


class Contig(NamedTuple):
    """A sequence, and the chance of each join in it, by the place of the residue after the join."""

    sequence: str
    joins: dict[int, float]


class _Read(NamedTuple):
    codes: Codes
    column: int
    weight: float


class _Join(NamedTuple):
    """The `first` contig leads into the `second`, once each has dropped so many residues."""

    log_odds: float
    first: int
    second: int
    first_dropped: int
    second_dropped: int


def joined(sample: Sample, sequences: Sequence[str]) -> list[Contig]:
    """The contigs after every join that is likelier than not, best first."""
    starts, stops = [0] * len(sequences), [len(sequence) for sequence in sequences]
    paths = {row: [row] for row in range(len(sequences))}
    chances = {}
    for log_odds, first, second, lost, skipped in sorted(_joins(sample, sequences), reverse=True):
        head = next((row for row, path in paths.items() if path[-1] == first), second)
        kept = min(stops[first] - lost - starts[first], stops[second] - skipped)
        if second in paths and head != second and kept >= _LEAST_KEPT:
            paths[head] += paths.pop(second)
            stops[first], starts[second] = stops[first] - lost, skipped
            chances[first] = float(logistic(np.array(log_odds)))

    def contig(path: list[int]) -> Contig:
        parts = [sequences[row][starts[row] : stops[row]] for row in path]
        places = accumulate(map(len, parts))
        return Contig(
            "".join(parts), dict(zip(places, map(chances.__getitem__, path[:-1]), strict=False))
        )

    return [contig(path) for path in paths.values()]


def _joins(sample: Sample, sequences: Sequence[str]) -> Iterator[_Join]:
    """The best join of each pair of contigs, if it is likelier than not."""
    if len(sequences) < 2:
        return
    tails, heads = [], []
    for sequence, reads in zip(sequences, _own_reads(sample, sequences), strict=True):
        mirrored = [_Read(c[::-1], len(sequence) - at - len(c), weight) for c, at, weight in reads]
        tails.append(_End.of(sequence, reads))
        heads.append(_End.of(sequence[::-1], mirrored))

    def across(ends: Sequence[_End], others: Sequence[_End]) -> Doubles:
        """[end, its dropped residues, other, its dropped residues]."""
        inward = [
            other.sequence[::-1][n:].ljust(_COMPARED, "X") for other in others for n in _DROPS
        ]
        cleavages = _cleavages(padded_codes(inward)[:, :_COMPARED])[:, 1:]
        scores = [end.log_odds(dropped, cleavages) for end in ends for dropped in _DROPS]
        return np.reshape(scores, (len(ends), len(_DROPS)) * 2)

    scores = _PRIOR_LOG_ODDS + across(tails, heads) + across(heads, tails).transpose(2, 3, 0, 1)
    for first, second in permutations(range(len(sequences)), 2):
        spare = min(len(sequences[first]), len(sequences[second])) - _LEAST_GROWTH
        log_odds = np.where(
            np.add.outer(_DROPS, _DROPS) <= spare, scores[first, :, second], -np.inf
        )
        if log_odds.max() > 0:
            yield _Join(log_odds.max(), first, second, *divmod(int(log_odds.argmax()), len(_DROPS)))


def _own_reads(sample: Sample, sequences: Sequence[str]) -> Iterator[list[_Read]]:
    owners = np.argmax([sample.matches(sequence) for sequence in sequences], axis=0)
    index, trust = sample.index, sample.index.confidence**_CONFIDENCE_POWER
    for row, sequence in enumerate(sequences):
        reads, columns, _ = sample.place(sequence)
        own = owners[reads] == row
        starts = sample.starts[reads[own]]
        spans = map(slice, starts, starts + sample.lengths[reads[own]])
        yield [
            _Read(index.codes[span], column, float(trust[span].mean()))
            for span, column in zip(spans, columns[own].tolist(), strict=True)
        ]


@dataclass(frozen=True)
class _End:
    """A contig, written so that the end in question is its last, and the reads near that end.

    `masses` are of the reads' cleavages in rising order, from the contig's start, and `reads` says
    whose each is. By read: its weight, its last mass, and the residues of the contig that it needs
    as an anchor.
    """

    sequence: str
    masses: Doubles
    reads: NDArray[np.int_]
    weights: Doubles
    lasts: Doubles
    anchors: NDArray[np.int_]

    @classmethod
    def of(cls, sequence: str, reads: Sequence[_Read]) -> "_End":
        codes = seen_codes(sequence + "X")
        own = _cleavages(codes)
        ladders, weights, anchors = [], [], []
        for theirs, column, weight in reads:
            if column + len(theirs) < len(sequence) - _DROPS[-1]:
                continue
            ours = codes[(column + np.arange(len(theirs))).clip(-1, len(sequence))]
            start, _ = max(runs(AMIDE[theirs] == AMIDE[ours]), key=lambda run: run[1] - run[0])
            ladders.append(own[column + start] + _cleavages(theirs[start:]))
            weights.append(weight)
            anchors.append(column + start + _ANCHOR)
        rows = np.repeat(np.arange(len(ladders)), [len(ladder) for ladder in ladders])
        masses = np.concatenate([np.zeros(0), *ladders])
        order, lasts = masses.argsort(), np.array([ladder[-1] for ladder in ladders])
        return cls(
            sequence, masses[order], rows[order], np.array(weights), lasts, np.array(anchors)
        )

    def log_odds(self, dropped: int, cleavages: Doubles) -> Doubles:
        """This end's part in the odds that it goes on into each row's `cleavages`."""
        kept = len(self.sequence) - dropped
        if kept < _LEAST_KEPT:
            return np.full(len(cleavages), -np.inf)
        own = _cleavages(seen_codes(self.sequence))[kept:]
        cut, lost = own[0], own[1:] - own[0]
        hanging = (self.masses > cut + _TOLERANCE) & (self.anchors[self.reads] <= kept)
        past, reads, tolerance = (
            self.masses[hanging] - cut,
            self.reads[hanging],
            np.array(_TOLERANCE),
        )

        cells, hits = within(past, cleavages.ravel(), tolerance)
        doubts = np.bincount(cells, np.log1p(-_TRUST * self.weights[reads[hits]]), cleavages.size)
        true = -np.expm1(doubts).reshape(cleavages.shape)
        # A cleavage that is met is as surprising as its distance from the last one makes it.
        met = np.maximum.accumulate(cleavages * (true > 0), axis=1)
        distances = cleavages - np.pad(met, ((0, 0), (1, 0)))[:, :-1]
        by_chance = _chances().take(np.rint(distances / _BIN).astype(int), mode="clip")

        unexplained = np.tile(np.bincount(reads, minlength=len(self.weights)) > 0, (len(met), 1))
        unexplained[cells // _COMPARED, reads[hits]] = False
        places, hits = within(past, lost, tolerance)
        of_lost = np.bincount(places, self.weights[reads[hits]], len(lost))
        is_lost = (np.abs(cleavages[..., None] - lost) > _TOLERANCE).all(axis=1)
        features = {
            "met": np.log(1 - true + true / by_chance).sum(axis=1),
            "unexplained": np.log1p(unexplained @ self.weights),
            "lost": is_lost @ np.log1p(of_lost),
            "ending": np.log1p(self.weights[np.abs(self.lasts - cut) < _TOLERANCE].sum()),
            "dropped": dropped,
        }
        return np.asarray(sum(weight * features[name] for name, weight in _WEIGHTS.items()))


def _cleavages(codes: Codes) -> Doubles:
    """The mass before each residue, and that of all, along the last axis."""
    masses = np.cumsum(PLACING_MASS[codes], axis=-1, dtype=float)
    return np.concatenate([np.zeros((*codes.shape[:-1], 1)), masses], axis=-1)


@cache
def _chances() -> Doubles:
    """By bin of mass: the chance that any sequence has a cleavage that far from another."""
    steps = np.rint(PLACING_MASS[:UNKNOWN] / _BIN).astype(int)
    reached = np.zeros(_COMPARED * steps.max())
    reached[0], lightest = 1, steps.min()
    for start in range(0, len(reached) - steps.max() - lightest, lightest):
        for step, share in zip(steps, BACKGROUND, strict=True):
            reached[start + step :][:lightest] += share * reached[start : start + lightest]
    window = np.ones(2 * round(_TOLERANCE / _BIN) + 1)
    return np.convolve(reached, window, "same").clip(_LEAST_CHANCE)
