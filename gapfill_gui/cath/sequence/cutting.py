"""Cutting a sequence into domains, each with the chance that its boundaries are right.

`windows` finds them to the nearest step. In a tandem repeat of a domain, where one window is as
good as the next, each copy takes their place. `ends` then moves each end to the residue.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.boundaries import RIGHT_OVERLAP, CutDomain, Evidence, chance_of_boundaries
from gapfill_gui.cath.sequence.ends import SIDES, Span, chosen_ends, places_of, severed_votes
from gapfill_gui.cath.sequence.features import SequenceFeatures
from gapfill_gui.cath.sequence.repeats import TandemRepeat, tandem_repeats
from gapfill_gui.cath.sequence.windows import STEP, Windows, best_spans, scored_windows
from gapfill_gui.common.layers import Weights
from gapfill_gui.common.model_files import load_model, shipped_path
from gapfill_gui.structures.types import MIN_DOMAIN_RESIDUES, Domain

KIND = "sequence boundaries"
MODEL_FILE = shipped_path("sequence_boundaries")

# All set by hand. A repeat's unit is one domain if its length is within these shares of its
# superfamily's usual one. A shorter unit is a blade or a rung, and a longer one several domains.
_SHORTEST_UNIT, _LONGEST_UNIT = 0.7, 1.6
# Votes, for each copy, by which another phase must beat that in which the repeat starts.
_PHASE_VOTES = 3
# What is left of a copy or a window is a domain if it is this share of the whole.
_LEAST_REMAINDER = 0.6


def cut_sequences(weights: Weights, features: Sequence[SequenceFeatures]) -> list[list[CutDomain]]:
    """Each chain's domains, by a classifier's `weights`; none where nothing looks like one."""
    own = _shipped_weights()
    return [
        [CutDomain(domain, chance_of_boundaries(own, evidence)) for domain, evidence in found]
        for found in domains_with_evidence({**weights, **own}, features)
    ]


@cache
def _shipped_weights() -> Weights:
    return load_model(MODEL_FILE, KIND).weights()


def domains_with_evidence(
    weights: Weights, features: Sequence[SequenceFeatures]
) -> Iterator[list[tuple[Domain, Evidence]]]:
    for each, (windows, match) in zip(features, scored_windows(weights, features), strict=True):
        spans = approximate_spans(weights, each, windows, match)
        if not spans:
            yield []
            continue
        ends, errors = chosen_ends(weights, [places_of(weights, each, spans, s) for s in SIDES])
        moved = (
            Span(start, stop, span.family, span.certainty)
            for span, (start, stop) in zip(spans, _apart(ends, errors).tolist(), strict=True)
        )
        yield [
            (Domain((span[:2],)), _evidence(weights, span, error, windows, match, len(each)))
            for span, error in zip(moved, errors.sum(axis=1), strict=True)
            if span.stop - span.start >= MIN_DOMAIN_RESIDUES
        ]


def approximate_spans(
    weights: Weights, features: SequenceFeatures, windows: Windows, match: NDArray
) -> list[Span]:
    """The best windows, but for the copies of a domain that is repeated."""
    spans = best_spans(windows, match, len(features))
    for repeat in tandem_repeats(features.codes):
        unit = Span.of(weights, features, repeat.start, repeat.start + repeat.period)
        is_folded = any(start < repeat.stop and stop > repeat.start for start, stop in spans)
        usual = weights["family_length"][unit.family]
        if is_folded and _SHORTEST_UNIT < repeat.period / usual < _LONGEST_UNIT:
            copies = _copies(repeat, severed_votes(features, unit.family))
            spans = sorted([*copies, *_outside(spans, repeat)])
    return [Span.of(weights, features, *span) for span in spans]


def _copies(repeat: TandemRepeat, severed: NDArray) -> list[tuple[int, int]]:
    """The repeat, cut in the phase that parts the fewest voting words.

    No known domain holds the words that run from one copy into the next.
    """
    start, stop, period = repeat
    # Words run past both ends of the repeat, so only the cuts well inside it are compared.
    inner = np.arange(start + STEP, stop - STEP)
    phases = (inner - start) % period
    costs = np.bincount(phases, severed[inner], period) / np.bincount(phases).clip(1)
    costs[0] -= _PHASE_VOTES
    edges = [start, *range(start + int(costs.argmin()), stop, period), stop]
    least = max(_LEAST_REMAINDER * period, MIN_DOMAIN_RESIDUES)
    return [(first, last) for first, last in pairwise(edges) if last - first >= least]


def _outside(spans: Sequence[tuple[int, int]], repeat: TandemRepeat) -> Iterator[tuple[int, int]]:
    for start, stop in spans:
        least = max(_LEAST_REMAINDER * min(stop - start, repeat.period), MIN_DOMAIN_RESIDUES)
        for first, last in (start, min(stop, repeat.start)), (max(start, repeat.stop), stop):
            if last - first >= least:
                yield first, last


def _apart(ends: NDArray[np.intp], errors: NDArray) -> NDArray[np.intp]:
    """Where a domain would run into the next, the two meet nearer the surer of their ends.

    >>> _apart(np.array([[0, 60], [50, 90]]), np.array([[0, 1], [9, 0]])).tolist()
    [[0, 60], [60, 90]]
    """
    stops, starts = ends[:-1, 1], ends[1:, 0]
    variances = (errors + 0.5) ** 2
    share = variances[:-1, 1] / (variances[:-1, 1] + variances[1:, 0])
    meeting = np.rint(stops + share * (starts - stops))
    apart = ends.copy()
    apart[:-1, 1], apart[1:, 0] = np.where(stops > starts, meeting, [stops, starts])
    return apart


def _evidence(
    weights: Weights, span: Span, error: float, windows: Windows, match: NDArray, length: int
) -> Evidence:
    size = span.stop - span.start
    starts, stops = windows.first * STEP, np.minimum(windows.last * STEP, length)
    shared = (np.minimum(stops, span.stop) - np.maximum(starts, span.start)).clip(0)
    overlaps = shared / (size + stops - starts - shared)
    nearest = match[overlaps >= min(RIGHT_OVERLAP, overlaps.max())].max().clip(0.01, 0.99)
    rival = match[(overlaps < RIGHT_OVERLAP**2) & (shared > size / 3)].max(initial=0)
    excess = np.log(size / weights["family_length"][span.family])
    return {
        "logit of the nearest window's match": np.log(nearest / (1 - nearest)),
        "match of the best rival": rival,
        "root of the expected error, per residue": np.sqrt(error / size),
        "certainty": span.certainty,
        "log length apart from the usual": abs(excess) * span.certainty,
        "share of the chain": size / length,
        "log size": np.log(size),
    }
