"""Searching a database with a scaffold, in two rounds: as it is, then with its gaps drafted."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import log

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.homologs.alignment import align, significance_of, smith_waterman
from gapfill_gui.homologs.columns import ScaffoldColumns, with_wildcards
from gapfill_gui.homologs.database import Database
from gapfill_gui.homologs.hits import (
    MAX_EVALUE,
    Hit,
    drafted,
    hits_in_stretch,
    merged,
    numbered_stretches,
)
from gapfill_gui.homologs.seeds import QueryWords, Seed, best_seeds
from gapfill_gui.homologs.tags import holding_tags
from gapfill_gui.sequences.alphabet import MERGED
from gapfill_gui.sequences.residues import UNKNOWN, Codes
from gapfill_gui.sequences.types import Record, Scaffold

# The most hits of one scaffold, or of each stretch of a long one.
MAX_HITS = 1000
# Proteins are scored this many at a time, best seeds first, until a batch holds no hit.
_BATCH = 250  # by hand
_MOST_SEEDS = 4000  # by hand
# How many of the first round's hits lend the second their words.
_LENDING_HITS = 12  # by hand
# A protein is scored from this many residues before where the query would lie, to as many after.
_MARGIN = 40  # by hand
# Tags and linkers match unrelated proteins: a window with so few kinds of residue is masked.
_SIMPLE_WINDOW = 12  # by hand
_SIMPLE_KINDS = 3  # by hand


def search(database: Database, scaffold: Scaffold, progress: Progress = UNWATCHED) -> list[Hit]:
    """The scaffold's homologs in the database, best first."""
    hits: list[Hit] = []
    for place in numbered_stretches(scaffold):
        progress.check()
        layout, wholes = _search_stretch(database, place[0].scaffold, progress)
        hits += hits_in_stretch(place, layout, wholes)
    return merged(hits)


def _search_stretch(
    database: Database, scaffold: Scaffold, progress: Progress
) -> tuple[ScaffoldColumns, dict[Record, Record]]:
    """The drafted scaffold, and each hit's protein by the part of it that matches."""
    layout = with_wildcards(scaffold)
    query = _masked(layout.codes)
    seeds = list(best_seeds(database.shards, QueryWords.of(query), _MOST_SEEDS))
    first = _significant(database, query, seeds, _BATCH // 2, progress)
    if not first:
        parts = [_part(database, seed, len(query)) for seed in seeds[:_BATCH]]
        first = [
            seeds[row] for row in holding_tags(scaffold, parts, database.residues / MAX_EVALUE)
        ]
    if not first:
        return layout, {}

    parts = [_part(database, seed, len(query)) for seed in first]
    layout = drafted(scaffold, parts)
    query = _masked(layout.codes)
    # From the nearest to the farthest, so that their words differ.
    lending = align(query, parts[:: -(-len(parts) // _LENDING_HITS)])
    relatives = np.where(lending.inside & (query != UNKNOWN), lending.columns(), np.uint8(UNKNOWN))
    seeds = list(best_seeds(database.shards, QueryWords.of(query, list(relatives)), _MOST_SEEDS))
    second = _significant(database, query, seeds, MAX_HITS, progress)

    found = {(seed.shard, seed.protein): seed for seed in second[:MAX_HITS]}
    for seed in first:
        found.setdefault((seed.shard, seed.protein), seed)
    return layout, {
        _part(database, seed, len(query)): database.shards[seed.shard].record(seed.protein)
        for seed in islice(found.values(), MAX_HITS)
    }


def _masked(query: Codes) -> Codes:
    """The query with wildcards in place of its simple stretches."""
    if len(query) < _SIMPLE_WINDOW:
        return query
    windows = np.sort(sliding_window_view(MERGED[query], _SIMPLE_WINDOW), axis=1)
    kinds = 1 + np.count_nonzero(np.diff(windows, axis=1), axis=1)
    is_simple = (kinds <= _SIMPLE_KINDS) & (windows[:, -1] != UNKNOWN)
    hidden = np.convolve(is_simple, np.ones(_SIMPLE_WINDOW)) > 0
    return np.where(hidden, np.uint8(UNKNOWN), query)


def _part(database: Database, seed: Seed, width: int) -> Record:
    """The residues of a protein that a query of that width could match, named for their place."""
    shard = database.shards[seed.shard]
    start = max(shard.starts.item(seed.protein), seed.diagonal - _MARGIN)
    stop = min(shard.starts.item(seed.protein + 1) - 1, seed.diagonal + width + _MARGIN)
    return Record(f"{seed.shard}:{seed.protein}", shard.residues(start, stop))


def _batches(seeds: Iterable[Seed]) -> Iterator[list[Seed]]:
    remaining = iter(seeds)
    while batch := list(islice(remaining, _BATCH)):
        yield batch


def _significant(
    database: Database, query: Codes, seeds: Sequence[Seed], enough: int, progress: Progress
) -> list[Seed]:
    """The seeds whose proteins match better than chance, best first."""
    scored: list[tuple[float, Seed]] = []
    for batch in _batches(seeds):
        progress.check()
        scores = smith_waterman(query, [_part(database, seed, len(query)) for seed in batch])
        significance = significance_of(scores, len(query), database.residues).tolist()
        pairs = zip(significance, batch, strict=True)
        kept = [(-value, seed) for value, seed in pairs if value > -log(MAX_EVALUE)]
        scored += kept
        if not kept or len(scored) >= enough:
            break
    return [seed for _, seed in sorted(scored)]
