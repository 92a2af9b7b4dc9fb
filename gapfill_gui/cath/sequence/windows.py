"""Approximate domains: score every window of a chain, and keep the best set that do not overlap."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.sequence.network import CELL, Matrix, Weights
from gapfill_gui.cath.sequence.reading import SequenceFeatures
from gapfill_gui.cath.sequence.votes import split_votes, tally
from gapfill_gui.sequences.residues import UNKNOWN
from gapfill_gui.structures.types import MIN_DOMAIN_RESIDUES

# Residues between the places where a window may start or stop.
STEP = 2 * CELL
MAX_STEPS = 40
# Windows that are expected to match a domain by less than this stay unassigned.
_LEAST_MATCH = 0.12
_NEARBY_STEPS = 3


class Windows(NamedTuple):
    """A chain's windows, by `first` and `last` step (half-open), in order of `last`.

    `steps` has a row of features for each step, after a row of zeros and before another.
    """

    steps: Matrix
    first: NDArray[np.intp]
    last: NDArray[np.intp]
    support: Matrix


def list_windows(weights: Weights, reading: SequenceFeatures) -> Windows:
    count = -(-len(reading) // STEP)
    step_of = np.arange(len(reading)) // STEP
    letters = UNKNOWN + 1
    steps = np.zeros((count + 2, reading.cells.shape[1] + letters + 1), np.float32)
    steps[1:-1, : -letters - 1] = reading.cells[::2]
    steps[1 : 1 + len(reading.cells) // 2, : -letters - 1] += reading.cells[1::2]
    composition = np.bincount(step_of * letters + reading.codes, minlength=count * letters)
    steps[1:-1, -letters - 1 : -1] = composition.reshape(count, letters)
    steps[1:-1, -1] = 1
    last = np.arange(count + 1)[:, None]
    first = last - np.arange(2, MAX_STEPS + 1)
    sizes = np.minimum(last * STEP, len(reading)) - first * STEP
    usable = (first >= 0) & (sizes >= MIN_DOMAIN_RESIDUES)
    first, last, sizes = first[usable], np.nonzero(usable)[0], sizes[usable]
    return Windows(steps, first, last, _support(weights, reading, first, last, sizes))


def _support(
    weights: Weights, reading: SequenceFeatures, first: NDArray, last: NDArray, sizes: NDArray
) -> Matrix:
    """How well the votes in each window agree on one superfamily, and stop at its ends."""
    count, chance = last[-1], weights["vote_chance"]
    kept = min(6 + len(reading) // 100, 48, len(chance) - 1)
    leaders = np.argpartition(-tally(reading.votes, chance), kept)[:kept]
    column = np.full(len(chance), kept)
    column[leaders] = np.arange(kept)
    families, strengths = split_votes(reading.votes)
    places = (np.arange(len(reading))[:, None] // STEP + 1) * (kept + 1) + column[families]
    votes = np.bincount(places.ravel(), strengths.ravel(), (count + 1) * (kept + 1))
    running = (votes.reshape(count + 1, -1)[:, :kept] - STEP * chance[leaders]).cumsum(0)
    inside = running[last] - running[first]
    best = inside.argmax(1)
    before, after = np.maximum(first - _NEARBY_STEPS, 0), np.minimum(last + _NEARBY_STEPS, count)
    marks = running[np.array([before, first, first + 1, last - 1, last, after]), best]
    top = marks[4] - marks[1]
    second = np.partition(inside, -2, axis=1)[:, -2]
    amounts = [*np.diff(marks, axis=0), top, second, top / sizes * STEP, second / sizes * STEP]
    logs = np.log1p(np.array(amounts).clip(0))
    misfit = np.log(sizes / weights["family_length"][leaders[best]])
    sure = np.tanh(top.clip(0) / 60)
    return np.vstack([logs / 3, misfit * sure, abs(misfit) * sure, sure]).T.astype(np.float32)


def join_windows(chains: Sequence[Windows]) -> Windows:
    """The windows of several chains as those of one, to be scored together."""
    offsets = np.cumsum([0, *(len(windows.steps) for windows in chains)])
    pairs = list(zip(chains, offsets, strict=False))
    return Windows(
        np.vstack([windows.steps for windows in chains]),
        np.concatenate([windows.first + offset for windows, offset in pairs]),
        np.concatenate([windows.last + offset for windows, offset in pairs]),
        np.vstack([windows.support for windows in chains]),
    )


def match_logits(weights: Any, steps: Any, first: NDArray, last: NDArray, support: Any) -> Any:
    """How well each window is expected to match one domain. Fitting passes torch tensors."""
    reduced = (steps @ weights["window_steps"]).clip(0)
    before, start, end, after, front, back = (reduced @ m for m in weights["window_places"])
    front, back, middle = front.cumsum(0), back.cumsum(0), (first + last) // 2
    size = last - first
    hidden = front[middle] - front[first] + back[last] - back[middle]
    hidden = hidden * weights["window_scale"][size] + weights["window_size"][size]
    hidden += (before[:-1] + start[1:])[first] + (end[:-1] + after[1:])[last]
    hidden += support @ weights["window_support"]
    hidden = (hidden.clip(0) @ weights["window_hidden"] + weights["window_hidden_bias"]).clip(0)
    return hidden @ weights["window_match"]


def find_domains(
    weights: Weights, readings: Sequence[SequenceFeatures]
) -> list[list[tuple[int, int]]]:
    """Half-open spans of residues for each chain; none where nothing looks like a domain."""
    chains = [list_windows(weights, reading) for reading in readings]
    matches = (1 + np.tanh(match_logits(weights, *join_windows(chains)) / 2)) / 2
    edges = np.cumsum([len(windows.first) for windows in chains])[:-1]
    return [
        best_spans(windows, match, len(reading))
        for windows, match, reading in zip(chains, np.split(matches, edges), readings, strict=True)
    ]


def best_spans(windows: Windows, match: NDArray, length: int) -> list[tuple[int, int]]:
    """The windows without overlap that have most residues expected in the right domain."""
    sizes = np.minimum(windows.last * STEP, length) - windows.first * STEP
    gains = sizes * (match - _LEAST_MATCH)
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
