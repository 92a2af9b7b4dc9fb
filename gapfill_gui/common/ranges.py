"""Many ranges of indices at once, without a loop in Python."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def spread(starts: NDArray[np.integer], counts: NDArray[np.integer]) -> NDArray[np.int64]:
    """The ranges of `counts` numbers from each of `starts`, joined.

    >>> spread(np.array([5, 1]), np.array([2, 3])).tolist()
    [5, 6, 1, 2, 3]
    """
    ends = np.cumsum(counts)
    return np.repeat(starts - ends + counts, counts) + np.arange(ends[-1] if len(ends) else 0)


def within(values: NDArray, wanted: NDArray, tolerance: NDArray) -> tuple[NDArray, NDArray]:
    """Pairs of an index into `wanted` and one into the sorted `values` that lies near it."""
    starts, stops = np.searchsorted(values, [wanted - tolerance, wanted + tolerance])
    return np.repeat(np.arange(len(wanted)), stops - starts), spread(starts, stops - starts)


def runs(marked: NDArray[np.bool_], breaks: Sequence[int] = ()) -> list[tuple[int, int]]:
    """The half-open spans in which `marked` is true. None reaches across one of `breaks`.

    >>> runs(np.array([1, 1, 0, 1, 1, 1], bool), breaks=[5])
    [(0, 2), (3, 5), (5, 6)]
    """
    before, after = np.append(False, marked), np.append(marked, False)
    joined = before & after
    joined[list(breaks)] = False
    starts, stops = np.flatnonzero(after & ~joined), np.flatnonzero(before & ~joined)
    return list(zip(starts.tolist(), stops.tolist(), strict=True))


def long_runs(marked: NDArray[np.bool_], shortest: int) -> NDArray[np.bool_]:
    """`marked`, less its runs that are shorter than `shortest`."""
    kept = np.zeros(len(marked), bool)
    for start, stop in runs(marked):
        kept[start:stop] = stop - start >= shortest
    return kept
