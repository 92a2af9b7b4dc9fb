"""Approximate domains from a sequence: the best set of windows that do not overlap.

The method is our own. A small network gives every window's expected overlap with a true domain,
and dynamic programming (weighted interval scheduling) chooses among them. The weights know the
features by their order, so any change to those calls for a refit.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.sequence.features import SequenceFeatures
from gapfill_gui.cath.sequence.network import CELL, Matrix
from gapfill_gui.cath.sequence.votes import excess_votes, split_votes
from gapfill_gui.common.layers import Array, Dense, Weights
from gapfill_gui.common.probabilities import logistic
from gapfill_gui.sequences.residues import UNKNOWN
from gapfill_gui.structures.types import MIN_DOMAIN_RESIDUES

# All set by hand. Residues between the places where a window may start or stop.
STEP = 2 * CELL
_MIN_STEPS, MAX_STEPS = 2, 40
# Windows that are expected to match a domain by less than this stay unassigned.
_LEAST_MATCH = 0.12
# Votes are followed for a chain's leading superfamilies: a few, and more as it is longer.
_FEWEST_LEADERS, _MOST_LEADERS = 6, 48
_RESIDUES_A_LEADER = 100
# The steps either side of a window in which its superfamily's votes should have stopped.
_FLANK_STEPS = 3
# About this many votes make a window's superfamily certain.
_DECISIVE_VOTES = 60


class Windows(NamedTuple):
    """A chain's windows, by `first` and `last` step (half-open), in order of `last`.

    `steps` has a row of features for each step, after a row of zeros and before another. `votes`
    has a row of features for each window. Both are torch tensors during fitting.
    """

    steps: Array
    first: NDArray[np.intp]
    last: NDArray[np.intp]
    votes: Array


def scored_windows(
    weights: Weights, features: Sequence[SequenceFeatures]
) -> list[tuple[Windows, NDArray]]:
    """Each chain's windows, and the overlap that each is expected to have with a true domain."""
    chains = [list_windows(weights, each) for each in features]
    matches = logistic(match_logits(weights, join_windows(chains)))
    edges = np.cumsum([len(windows.first) for windows in chains])[:-1]
    return list(zip(chains, np.split(matches, edges), strict=True))


def vote_certainty(excess: Array) -> Array:
    """From 0 to 1: how far these excess votes settle a superfamily."""
    return np.tanh(excess.clip(0) / _DECISIVE_VOTES)


def list_windows(weights: Weights, features: SequenceFeatures) -> Windows:
    """Every window of a chain that could be a domain."""
    count = (len(features) + STEP - 1) // STEP
    last = np.arange(count + 1)[:, None]
    first = last - np.arange(_MIN_STEPS, MAX_STEPS + 1)
    sizes = np.minimum(last * STEP, len(features)) - first * STEP
    usable = (first >= 0) & (sizes >= MIN_DOMAIN_RESIDUES)
    first, last, sizes = first[usable], np.nonzero(usable)[0], sizes[usable]
    votes = _vote_features(weights, features, first, last, sizes)
    return Windows(_step_features(features, count), first, last, votes)


def _step_features(features: SequenceFeatures, count: int) -> Matrix:
    letters, width = UNKNOWN + 1, features.cells.shape[1]
    steps = np.zeros((count + 2, width + letters + 1), np.float32)
    inside = steps[1:-1]
    cells, composition, in_chain = inside[:, :width], inside[:, width:-1], inside[:, -1]
    # The sum of a step's two cells. The last step may have only one.
    cells[:] = features.cells[::2]
    cells[: len(features.cells) // 2] += features.cells[1::2]
    places = np.arange(len(features)) // STEP * letters + features.codes
    composition[:] = np.bincount(places, minlength=composition.size).reshape(count, letters)
    in_chain[:] = 1
    return steps


def _running_votes(features: SequenceFeatures, chance: Matrix) -> tuple[NDArray, NDArray]:
    """The chain's leading superfamilies, and their excess votes before each step [step, leader]."""
    wanted = _FEWEST_LEADERS + len(features) // _RESIDUES_A_LEADER
    kept = min(wanted, _MOST_LEADERS, len(chance) - 1)
    leaders = np.argpartition(-excess_votes(features.votes, chance), kept)[:kept]
    # One more column takes the votes for all the others.
    column = np.full(len(chance), kept)
    column[leaders] = np.arange(kept)
    families, strengths = split_votes(features.votes)
    rows = np.arange(len(features)) // STEP + 1
    places = rows[:, None] * (kept + 1) + column[families]
    votes = np.bincount(places.ravel(), strengths.ravel(), (rows[-1] + 1) * (kept + 1))
    return leaders, (votes.reshape(-1, kept + 1)[:, :kept] - STEP * chance[leaders]).cumsum(0)


def _vote_features(
    weights: Weights, features: SequenceFeatures, first: NDArray, last: NDArray, sizes: NDArray
) -> Matrix:
    """How well the votes in each window agree on one superfamily, and stop at its ends."""
    leaders, running = _running_votes(features, weights["vote_chance"])
    inside = running[last] - running[first]
    best = inside.argmax(1)
    before = np.maximum(first - _FLANK_STEPS, 0)
    after = np.minimum(last + _FLANK_STEPS, len(running) - 1)
    marks = running[np.array([before, first, first + 1, last - 1, last, after]), best]
    at_before, at_start, after_first_step, before_last_step, at_stop, at_after = marks
    top, second = at_stop - at_start, np.partition(inside, -2, axis=1)[:, -2]
    amounts = {
        "best, before the window": at_start - at_before,
        "best, in the first step": after_first_step - at_start,
        "best, in the middle": before_last_step - after_first_step,
        "best, in the last step": at_stop - before_last_step,
        "best, after the window": at_after - at_stop,
        "best": top,
        "second best": second,
        "best, per step": top / sizes * STEP,
        "second best, per step": second / sizes * STEP,
    }
    logs = np.log1p(np.array(list(amounts.values())).clip(0)) / 3
    certainty = vote_certainty(top)
    excess_length = np.log(sizes / weights["family_length"][leaders[best]])
    of_the_best = {
        "log length over the usual": excess_length * certainty,
        "log length apart from the usual": abs(excess_length) * certainty,
        "certainty": certainty,
    }
    return np.vstack([logs, *of_the_best.values()]).T.astype(np.float32)


def join_windows(chains: Sequence[Windows]) -> Windows:
    """The windows of several chains as those of one, to be scored together."""
    offsets = np.cumsum([0, *(len(windows.steps) for windows in chains)])
    pairs = list(zip(chains, offsets, strict=False))
    return Windows(
        np.vstack([windows.steps for windows in chains]),
        np.concatenate([windows.first + offset for windows, offset in pairs]),
        np.concatenate([windows.last + offset for windows, offset in pairs]),
        np.vstack([windows.votes for windows in chains]),
    )


def match_logits(weights: Weights, windows: Windows) -> Array:
    """The logit of each window's overlap with one domain. It runs on numpy and on torch.

    The first layer is a sum over places: the two halves of the window, and the steps either side
    of each end. So running sums give it for all windows at once.
    """
    first, last = windows.first, windows.last
    reduced = (windows.steps @ weights["window_steps"]).clip(0)
    before, start, end, after, front, back = (reduced @ m for m in weights["window_places"])
    front, back, middle = front.cumsum(0), back.cumsum(0), (first + last) // 2
    size = last - first
    hidden = front[middle] - front[first] + back[last] - back[middle]
    hidden = hidden * weights["window_scale"][size] + weights["window_size"][size]
    hidden += (before[:-1] + start[1:])[first] + (end[:-1] + after[1:])[last]
    hidden += windows.votes @ weights["window_support"]
    hidden = Dense.named(weights, "window_hidden")(hidden.clip(0)).clip(0)
    return hidden @ weights["window_match"]


def best_spans(windows: Windows, match: NDArray, length: int) -> list[tuple[int, int]]:
    """The windows without overlap that have most residues expected in the right domain."""
    sizes = np.minimum(windows.last * STEP, length) - windows.first * STEP
    gains = sizes * (match - _LEAST_MATCH)
    # By step: the best total up to there, and where the window that ends there starts, if one does.
    totals = [0.0] * (len(windows.steps) - 1)
    chosen: dict[int, int] = {}
    reached = 0
    for first, last, gain in zip(
        windows.first.tolist(), windows.last.tolist(), gains.tolist(), strict=True
    ):
        if last > reached:
            totals[last], reached = totals[reached], last
        if totals[first] + gain > totals[last]:
            totals[last], chosen[last] = totals[first] + gain, first
    spans = []
    while reached > 0:
        if reached in chosen:
            stop = reached * STEP
            # A remainder of less than a step goes with the last domain.
            spans.append((chosen[reached] * STEP, stop if length - stop >= STEP else length))
        reached = chosen.get(reached, reached - 1)
    return spans[::-1]
