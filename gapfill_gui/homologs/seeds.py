"""The proteins of a database that share words with a query along one band of diagonals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from gapfill_gui.common.ranges import spread
from gapfill_gui.homologs.alignment import SIMILARITY
from gapfill_gui.homologs.shards import WORD, Shard
from gapfill_gui.sequences.alphabet import BACKGROUND, MERGED, VISIBLE
from gapfill_gui.sequences.residues import SYMBOLS, UNKNOWN, Codes

# What a word's weight loses, in nats, if it has one similar residue or one swapped pair.
_SUBSTITUTION_COST = 2.0  # by hand
_SWAP_COST = 3.0  # by hand
# The same for a word that a first hit has, and the query has not.
_BORROWING_COST = 1.5  # by hand
# A tag of this many residues or more is looked up, even if it is shorter than a word.
_SHORTEST_TAG = 3  # by hand
# The words of least weight are left out once a shard has given this many matches for each column
# of the query, and the query's own words once it has given this many in all.
_MATCHES_A_COLUMN = 300  # by hand, on scaffolds cut from the training families
_MOST_MATCHES = 300_000  # by hand
# Matches are summed over two neighbouring bands of this many diagonals, to allow for indels and
# for gaps whose length was guessed wrong.
_BAND_BITS = 4  # by hand
_PLACE_VALUES = SYMBOLS ** np.arange(WORD)[::-1]
_IS_SIMILAR = (SIMILARITY > 0) & ~np.eye(SYMBOLS, dtype=bool) & np.isin(range(SYMBOLS), VISIBLE)
_FREQUENCY = np.append(BACKGROUND, 1.0)

# A seed is a protein of a shard, the span of its letters there, and the position in the shard at
# which the query would start.
_SEED = np.dtype([(name, np.int64) for name in ("shard", "protein", "start", "stop", "diagonal")])
Seeds = NDArray[np.void]


@dataclass(frozen=True)
class QueryWords:
    """Words to look up, in the order of their `columns` in the query.

    Each stands for the word codes from `first` to before `last`: many, if it is a short tag.
    `frequency` is the chance of meeting it at one place of a random protein.
    """

    columns: NDArray[np.int_]
    first: NDArray[np.int_]
    last: NDArray[np.int_]
    frequency: NDArray[np.float64]
    cost: NDArray[np.float64]

    @classmethod
    def of(cls, query: Codes, relatives: Sequence[Codes] = ()) -> "QueryWords":
        """The query's words and their near neighbours, and those of relatives aligned to it."""
        kinds = [*_own_words(MERGED[query])]
        kinds += [(*_whole_words(MERGED[row]), _BORROWING_COST) for row in relatives]
        columns = np.concatenate([at for at, _, _ in kinds])
        words = np.concatenate([words for _, words, _ in kinds])
        cost = np.concatenate([np.full(len(at), cost) for at, _, cost in kinds])
        is_open = words == UNKNOWN
        first = np.where(is_open, 0, words) @ _PLACE_VALUES
        last = first + SYMBOLS ** is_open.sum(axis=1)
        by_cost = np.argsort(cost, kind="stable")
        keys = columns * SYMBOLS**WORD + first
        kept = by_cost[np.unique(keys[by_cost], return_index=True)[1]]
        frequency = _FREQUENCY[words[kept]].prod(axis=1)
        return cls(columns[kept], first[kept], last[kept], frequency, cost[kept])


def _windows(codes: Codes) -> Codes:
    """[column, place]: the word at each column, which runs on as `UNKNOWN` past the end."""
    return sliding_window_view(np.append(codes, np.full(WORD - 1, UNKNOWN, np.uint8)), WORD)


def _whole_words(codes: Codes) -> tuple[NDArray[np.int_], Codes]:
    windows = _windows(codes)
    columns = np.flatnonzero((windows != UNKNOWN).all(axis=1))
    return columns, windows[columns]


def _own_words(query: Codes) -> Iterator[tuple[NDArray[np.int_], Codes, float]]:
    """Columns, words and a cost for each kind of word."""
    columns, words = _whole_words(query)
    yield columns, words, 0.0

    rows, places, residues = np.nonzero(_IS_SIMILAR[words])
    substituted = words[rows]
    substituted[np.arange(len(rows)), places] = residues
    yield columns[rows], substituted, _SUBSTITUTION_COST

    for place in range(WORD - 1):
        swapped = words.copy()
        swapped[:, [place, place + 1]] = words[:, [place + 1, place]]
        yield columns, swapped, _SWAP_COST

    windows = _windows(query)
    in_tag = np.logical_and.accumulate(windows != UNKNOWN, axis=1)
    opens_tag = np.append(UNKNOWN, query[:-1]) == UNKNOWN
    tags = np.flatnonzero(opens_tag & in_tag[:, _SHORTEST_TAG - 1] & ~in_tag[:, -1])
    yield tags, np.where(in_tag, windows, np.uint8(UNKNOWN))[tags], 0.0


def best_seeds(shards: Sequence[Shard], words: QueryWords, count: int) -> Seeds:
    """The best band of each of the `count` proteins that share the most, best first."""
    scores, seeds = np.zeros(0), np.zeros(0, _SEED)
    for number, shard in enumerate(shards):
        to_beat = scores[-1] if len(scores) == count else -np.inf
        weights, proteins, diagonals = _best_bands(shard, words, count, to_beat)
        found = np.empty(len(proteins), _SEED)
        found["shard"], found["protein"], found["diagonal"] = number, proteins, diagonals
        found["start"], found["stop"] = shard.starts[proteins], shard.starts[proteins + 1] - 1
        scores = np.append(scores, weights)
        best = np.argsort(-scores, kind="stable")[:count]
        scores, seeds = scores[best], np.append(seeds, found).take(best)
    return seeds


def _best_bands(
    shard: Shard, words: QueryWords, count: int, to_beat: float
) -> tuple[NDArray, NDArray, NDArray]:
    """The summed weight, the protein and the diagonal of the best bands above `to_beat`."""
    starts = shard.offsets[words.first].astype(np.int64)
    counts = shard.offsets[words.last] - starts
    # A word weighs by its rarity, so that a simple repeat weighs little.
    weights = -np.log(np.maximum(counts / len(shard.letters), words.frequency)) - words.cost
    by_weight = np.argsort(-weights, kind="stable")
    most = np.where(words.cost > 0, _MATCHES_A_COLUMN * words.columns.max(initial=0), _MOST_MATCHES)
    counts[by_weight[np.cumsum(counts[by_weight]) > most[by_weight]]] = 0
    if not counts.any():
        return np.zeros(0), np.zeros(0, int), np.zeros(0, int)

    # Each match is one number: its diagonal, and then its word. So they sort by column too.
    word_bits = len(counts).bit_length()
    keys = shard.positions[spread(starts, counts)].astype(np.int64) << word_bits
    keys += np.repeat(np.arange(len(counts)) - (words.columns << word_bits), counts)
    keys.sort()
    diagonals, word = keys >> word_bits, keys & (2**word_bits - 1)
    gains = weights[word]
    # A word that overlaps the last on its diagonal counts only for the residues that it adds.
    repeats = np.flatnonzero(diagonals[1:] == diagonals[:-1]) + 1
    step = words.columns[word[repeats]] - words.columns[word[repeats - 1]]
    gains[repeats] *= np.minimum(step, WORD) / WORD

    bands = diagonals >> _BAND_BITS
    firsts = np.append(0, np.flatnonzero(bands[1:] != bands[:-1]) + 1)
    sums = np.add.reduceat(gains, firsts)
    sums[:-1] += np.where(np.diff(bands[firsts]) == 1, sums[1:], 0)
    # Twice as many, since a true homolog has several good bands.
    least = np.partition(sums, -2 * count)[-2 * count] if len(sums) > 2 * count else -np.inf
    best = np.flatnonzero((sums >= least) & (sums > to_beat))
    # A band can reach into the protein before, so its last match says whose it is.
    match = np.append(firsts[1:], len(keys))[best] - 1
    proteins = shard.proteins_at(diagonals[match] + words.columns[word[match]])
    by_sum = np.argsort(-sums[best], kind="stable")
    proteins, first = np.unique(proteins[by_sum], return_index=True)
    each = by_sum[first]
    return sums[best[each]], proteins, diagonals[match[each]]
