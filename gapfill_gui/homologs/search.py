"""Searching a database with a scaffold, in two rounds: as it is, then with its gaps drafted."""

from itertools import islice
from math import log
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.homologs.alignment import align, significance_of, smith_waterman
from gapfill_gui.homologs.columns import ScaffoldColumns, stretches, with_wildcards
from gapfill_gui.homologs.database import Database
from gapfill_gui.homologs.hits import (
    MAX_EVALUE,
    Hit,
    drafted,
    hits_in_stretch,
    merged,
    numbered_stretches,
)
from gapfill_gui.homologs.seeds import QueryWords, Seeds, best_seeds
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


class _Candidate(NamedTuple):
    """A protein of a shard, and the part of it that could match the query."""

    shard: int
    protein: int
    part: Record


def search(database: Database, scaffold: Scaffold, progress: Progress = UNWATCHED) -> list[Hit]:
    """The scaffold's homologs in the database, best first."""
    hits: list[Hit] = []
    for place in numbered_stretches(scaffold):
        layout, wholes = _search_stretch(database, place[0].scaffold, progress)
        hits += hits_in_stretch(place, layout, wholes)
    return merged(hits)


def homologs_in(
    database: Database, scaffold: Scaffold, progress: Progress = UNWATCHED
) -> list[Record]:
    """The proteins that `search` finds, without the alignments that are a third of its cost."""
    found = (_search_stretch(database, each.scaffold, progress)[1] for each in stretches(scaffold))
    return list(dict.fromkeys(record for wholes in found for record in wholes.values()))


def _search_stretch(
    database: Database, scaffold: Scaffold, progress: Progress
) -> tuple[ScaffoldColumns, dict[Record, Record]]:
    """A stretch with its gaps drafted, and each hit's protein by the part of it that matches."""
    progress.check()
    layout = with_wildcards(scaffold)
    query = _masked(layout.codes)
    seeds = best_seeds(database.shards, QueryWords.of(query), _MOST_SEEDS)
    first = _significant(database, query, seeds, _BATCH // 2, progress)
    if not first:
        best = _parts(database, seeds[:_BATCH], len(query))
        holding = holding_tags(scaffold, [c.part for c in best], database.residues / MAX_EVALUE)
        first = [best[row] for row in holding]
    if not first:
        return layout, {}

    parts = [candidate.part for candidate in first]
    layout = drafted(scaffold, parts)
    query = _masked(layout.codes)
    # From the nearest to the farthest, so that their words differ.
    lending = align(query, parts[:: -(-len(parts) // _LENDING_HITS)])
    relatives = np.where(lending.inside & (query != UNKNOWN), lending.columns(), np.uint8(UNKNOWN))
    seeds = best_seeds(database.shards, QueryWords.of(query, list(relatives)), _MOST_SEEDS)
    second = _significant(database, query, seeds, MAX_HITS, progress)

    found: dict[tuple[int, int], Record] = {}
    for shard, protein, part in second + first:
        found.setdefault((shard, protein), part)
    return layout, {
        part: database.shards[shard].record(protein)
        for (shard, protein), part in islice(found.items(), MAX_HITS)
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


def _parts(database: Database, seeds: Seeds, width: int) -> list[_Candidate]:
    """Each seed's protein, cut down to what a query of that width could match."""
    starts = np.maximum(seeds["start"], seeds["diagonal"] - _MARGIN).tolist()
    stops = np.minimum(seeds["stop"], seeds["diagonal"] + width + _MARGIN).tolist()
    rows = zip(seeds["shard"].tolist(), seeds["protein"].tolist(), starts, stops, strict=True)
    return [
        _Candidate(
            shard, protein, Record(f"{shard}:{protein}", database.shards[shard].residues(*span))
        )
        for shard, protein, *span in rows
    ]


def _significant(
    database: Database, query: Codes, seeds: Seeds, enough: int, progress: Progress
) -> list[_Candidate]:
    """Those of the seeds' proteins that match better than chance, best first."""
    scored: list[tuple[float, _Candidate]] = []
    for start in range(0, len(seeds), _BATCH):
        progress.check()
        batch = _parts(database, seeds[start : start + _BATCH], len(query))
        scores = smith_waterman(query, [candidate.part for candidate in batch])
        significance = significance_of(scores, len(query), database.residues).tolist()
        pairs = zip(significance, batch, strict=True)
        kept = [(-value, candidate) for value, candidate in pairs if value > -log(MAX_EVALUE)]
        scored += kept
        if not kept or len(scored) >= enough:
            break
    return [candidate for _, candidate in sorted(scored)]
