"""Moving the ends of approximate domains to the residue.

A small network scores each place near an end: by where the votes for the domain's superfamily and
for its neighbour's stop, by the residues around, and by the length that the domain would have. The
weights know the features by their order, so any change to those calls for a refit.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.sequence.features import SequenceFeatures
from gapfill_gui.cath.sequence.votes import PATTERNS, excess_votes, split_votes
from gapfill_gui.cath.sequence.windows import vote_certainty
from gapfill_gui.common.layers import Array, Dense, Weights
from gapfill_gui.common.probabilities import softmax
from gapfill_gui.sequences.residues import UNKNOWN
from gapfill_gui.structures.types import MIN_DOMAIN_RESIDUES

# Set by hand, in residues: how far an end may move, and the edges of the bins around a place.
REACH = 28
SHIFTS = np.arange(-REACH, REACH + 1)
_BIN_EDGES = np.array([-28, -18, -12, -9, -6, -3, 0, 3, 7, 14, 28])
_AROUND = np.arange(-REACH + _BIN_EDGES[0], REACH + _BIN_EDGES[-1])
# [place and bin, residue around the end]: what sums each bin of each place.
_BINS = (
    ((SHIFTS[:, None] + _BIN_EDGES[:-1]).reshape(-1, 1) <= _AROUND)
    & ((SHIFTS[:, None] + _BIN_EDGES[1:]).reshape(-1, 1) > _AROUND)
).astype(np.float32)
# A residue's code, or one more for a place beyond the chain.
_ONE_HOT = np.eye(UNKNOWN + 2, dtype=np.float32)
SIDES = ("start", "stop")
_IMPOSSIBLE = -1e4


class Span(NamedTuple):
    """A half-open span, the superfamily with most votes in it, and how certain that is, 0 to 1."""

    start: int
    stop: int
    family: int
    certainty: float

    @classmethod
    def of(cls, weights: Weights, features: SequenceFeatures, start: int, stop: int) -> Self:
        excess = excess_votes(features.votes[start:stop], weights["vote_chance"])
        return cls(start, stop, int(excess.argmax()), float(vote_certainty(excess.max())))


class Places(NamedTuple):
    """Where one end of some domains might move to, as [domain, place, ...].

    `surroundings` has the votes and the residues near each end, as [domain, residue, channel].
    """

    positions: NDArray[np.intp]
    possible: NDArray[np.bool_]
    features: Array
    surroundings: Array


def places_of(
    weights: Weights, features: SequenceFeatures, spans: Sequence[Span], side: str
) -> Places:
    """For this side of each of a chain's domains."""
    starts, stops, families, certainty = (np.array(x)[:, None] for x in zip(*spans, strict=True))
    size, none = len(features), np.array([[-1]])
    if side == "start":
        ends, neighbours = starts, np.vstack([none, families[:-1]])
        lengths, room = stops - starts - SHIFTS, starts + SHIFTS - np.vstack([[0], stops[:-1]])
    else:
        ends, neighbours = stops, np.vstack([families[1:], none])
        lengths, room = stops - starts + SHIFTS, np.vstack([starts[1:], [size]]) - stops - SHIFTS
    positions, around = ends + SHIFTS, ends + _AROUND
    in_chain, around = (around >= 0) & (around < size), around.clip(0, size - 1)
    voted, strengths = split_votes(features.votes[around] * in_chain[..., None])
    surroundings = [
        *(strengths * (voted == each[..., None]) / 4 for each in (families, neighbours)),
        _ONE_HOT[np.where(in_chain, features.codes[around], UNKNOWN + 1)],
    ]
    excess = np.log(lengths.clip(1) / weights["family_length"][families]) * certainty
    columns = {
        "shift": SHIFTS / REACH,
        "size of the shift": abs(SHIFTS) / REACH,
        "is an end of the chain": (positions == 0) | (positions == size),
        "room before the neighbour": np.tanh(room / REACH),
        "has a neighbour": neighbours >= 0,
        "has a neighbour of its own superfamily": neighbours == families,
        "certainty": certainty,
        "log length": np.log(lengths.clip(1) / 100),
        "log length over the usual": 3 * excess,
        "log length apart from the usual": 3 * abs(excess),
    }
    return Places(
        positions,
        (positions >= 0) & (positions <= size) & (lengths >= MIN_DOMAIN_RESIDUES),
        np.stack(np.broadcast_arrays(*columns.values()), axis=-1, dtype=np.float32),
        np.concatenate(surroundings, axis=-1, dtype=np.float32),
    )


def place_inputs(places: Places) -> NDArray[np.float32]:
    """[domain, place, input]: the features, and the surroundings summed in bins."""
    binned = (_BINS @ places.surroundings).reshape(*places.positions.shape, -1)
    return np.concatenate([places.features, np.sqrt(binned)], axis=-1)


def place_logits(weights: Weights, side: str, inputs: Array) -> Array:
    """A perceptron on `place_inputs`. It runs on numpy and on torch."""
    hidden = Dense.named(weights, f"{side}_hidden")(inputs).clip(0)
    return hidden @ weights[f"{side}_score"]


def chosen_ends(weights: Weights, places: Sequence[Places]) -> tuple[NDArray[np.intp], NDArray]:
    """[domain, side]: the best positions, and the residues by which each is expected to be out.

    Each is the median of its place's probabilities, which is the least wrong on average.
    """
    ends, errors = [], []
    for side, each in zip(SIDES, places, strict=True):
        logits = place_logits(weights, side, place_inputs(each))
        chances = softmax(np.where(each.possible, logits, _IMPOSSIBLE))
        median = (chances.cumsum(axis=1) < 0.5).sum(axis=1, keepdims=True)
        ends.append(np.take_along_axis(each.positions, median, axis=1))
        errors.append((chances * abs(each.positions - ends[-1])).sum(axis=1, keepdims=True))
    return np.hstack(ends), np.hstack(errors)


def severed_votes(features: SequenceFeatures, family: int) -> NDArray:
    """For each residue, the votes for a superfamily from words that a cut before it would part."""
    voted, strengths = split_votes(features.votes)
    totals = np.vstack([np.zeros(len(PATTERNS)), (strengths * (voted == family)).cumsum(axis=0)])
    cuts = np.arange(len(features))[:, None]
    earliest = (cuts - [pattern[-1] for pattern in PATTERNS]).clip(0)
    return (totals[:-1] - np.take_along_axis(totals, earliest, axis=0)).sum(axis=1)
