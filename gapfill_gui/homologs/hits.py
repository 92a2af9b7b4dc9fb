"""How well each homolog matches a scaffold, and which of its gaps it reaches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from math import exp, log

import numpy as np

from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.homologs.alignment import HomologSet, align, significance_of, smith_waterman
from gapfill_gui.homologs.columns import (
    RoughAlignment,
    ScaffoldColumns,
    Stretch,
    stretches,
    with_wildcards,
)
from gapfill_gui.homologs.cropping import LONG_HOMOLOG, SHORTEST_QUERY, LongHomolog
from gapfill_gui.homologs.tags import holding_tags
from gapfill_gui.sequences.alphabet import MERGED
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.residues import UNKNOWN, Codes
from gapfill_gui.sequences.types import Record, Scaffold

# The highest E-value of a hit.
MAX_EVALUE = 0.01  # by hand
# The most of a document's homologs that are aligned to one stretch, to be listed.
_MOST_LISTED = 5000  # by hand
# How many of the best hits draft the gaps.
_DRAFTING_HITS = 12  # by hand
# How many records are tried at a time, where few are expected to match.
_RECORDS_A_STEP = 128  # by hand
# `matches_none` stops after scoring this many cells, which take about a second.
_MOST_CELLS = 4 * 10**9  # by hand
# A homolog reaches a gap if it has residues for this share of it.
_LEAST_SHARE_OF_GAP = 0.5  # by hand


@dataclass(frozen=True)
class Hit:
    """A homolog against a scaffold.

    It is aligned to the known residues in the half-open `spans`, of which `identical` agree, with
    I as L. `gaps` are the indices of the gaps that it reaches. `significance` is minus the log of
    the E-value for this one pair.
    """

    record: Record
    spans: tuple[tuple[int, int], ...]
    identical: int
    gaps: tuple[int, ...]
    significance: float

    @property
    def aligned(self) -> int:
        return sum(stop - start for start, stop in self.spans)

    @property
    def identity(self) -> float:
        return self.identical / self.aligned

    def evalue(self, searched_residues: int) -> float:
        """How many hits as good a database of that size would give by chance."""
        return exp(-self.significance) * searched_residues / len(self.record.residues)


def numbered_stretches(scaffold: Scaffold) -> Iterator[tuple[Stretch, int, int]]:
    """Each stretch, with the number of known residues and of gaps that come before its core."""
    residues = gaps = 0
    for stretch in stretches(scaffold):
        yield stretch, residues, gaps
        residues += len(stretch.positions)
        gaps += len(stretch.gaps)


def hits_in_stretch(
    place: tuple[Stretch, int, int], layout: ScaffoldColumns, wholes: Mapping[Record, Record]
) -> Iterator[Hit]:
    """Align the parts of homologs that are the keys of `wholes` to one of `numbered_stretches`."""
    stretch, residues_before, gaps_before = place
    alignment = align(layout.codes, list(wholes))
    columns, core = alignment.columns(), stretch.positions
    known = np.flatnonzero(layout.known)[core.start : core.stop]
    inside = alignment.inside[:, known]
    identical = (inside & (MERGED[columns[:, known]] == MERGED[layout.codes[known]])).sum(axis=1)
    starts = residues_before + inside.argmax(axis=1)
    reaches = np.zeros((len(columns), len(stretch.gaps)), bool)
    for number, (start, stop) in enumerate(layout.spans[index] for index in stretch.gaps):
        touches = alignment.inside[:, max(start - 1, 0) : stop + 1].any(axis=1)
        share = (columns[:, start:stop] != UNKNOWN).mean(axis=1)
        reaches[:, number] = touches & (share >= _LEAST_SHARE_OF_GAP)
    figures = starts, inside.sum(axis=1), identical, reaches, alignment.significance
    rows = zip(alignment.records, *(each.tolist() for each in figures), strict=True)
    for part, start, aligned, same, reached, significance in rows:
        if aligned:
            whole = wholes[part]
            gaps = tuple(gaps_before + number for number, is_in in enumerate(reached) if is_in)
            significance -= np.log(len(whole.residues) / len(part.residues))
            yield Hit(whole, ((start, start + aligned),), same, gaps, float(significance))


def merged(hits: Iterable[Hit]) -> list[Hit]:
    """One hit for each homolog from those of the stretches, best first."""
    by_record = defaultdict(list)
    for hit in hits:
        by_record[hit.record].append(hit)
    joined = (
        parts[0]
        if len(parts) == 1
        else Hit(
            record,
            tuple(span for hit in parts for span in hit.spans),
            sum(hit.identical for hit in parts),
            tuple(gap for hit in parts for gap in hit.gaps),
            max(hit.significance for hit in parts),
        )
        for record, parts in by_record.items()
    )
    return sorted(joined, key=lambda hit: (-hit.significance, -hit.identical, hit.record.name))


def drafted(scaffold: Scaffold, best_first: Sequence[Record]) -> ScaffoldColumns:
    """The scaffold with its gaps drafted from the best of its homologs."""
    return RoughAlignment.of(scaffold, HomologSet(best_first[:_DRAFTING_HITS]), ()).drafted(
        Chemistry()
    )


def hits_among(
    scaffold: Scaffold, records: Sequence[Record], progress: Progress = UNWATCHED
) -> list[Hit]:
    """Those of some homologs that match the scaffold better than chance, best first."""
    hits: list[Hit] = []
    searched = sum(len(record.residues) for record in records)
    long = {r: LongHomolog(r) for r in records if len(r.residues) > LONG_HOMOLOG}
    for place in numbered_stretches(scaffold) if records else ():
        progress.check()
        stretch = place[0].scaffold
        query = with_wildcards(stretch).codes
        crops = len(query) >= SHORTEST_QUERY
        wholes = {long[r].around(query) if crops and r in long else r: r for r in records}
        if first := _matching(stretch, query, list(wholes), searched):
            layout = drafted(stretch, first)
            parts = _matching(stretch, layout.codes, list(wholes), searched)
            hits += hits_in_stretch(place, layout, {part: wholes[part] for part in parts})
    return merged(hits)


def _matching(
    scaffold: Scaffold, query: Codes, records: Sequence[Record], searched: int
) -> list[Record]:
    """Those that align to the query or, failing that, hold the scaffold's tags. Best first."""
    significance = significance_of(smith_waterman(query, records), len(query), searched)
    order = np.argsort(-significance, kind="stable")[:_MOST_LISTED]
    if aligning := [records[row] for row in order if significance[row] > -log(MAX_EVALUE)]:
        return aligning
    best = [records[row] for row in order[:_RECORDS_A_STEP]]
    best = [record for record in best if len(record.residues) <= LONG_HOMOLOG]
    return [best[row] for row in holding_tags(scaffold, best, searched / MAX_EVALUE)]


def matches_none(
    scaffolds: Sequence[Scaffold], records: Sequence[Record], progress: Progress = UNWATCHED
) -> bool:
    """Whether no record matches any scaffold. False too, if it would take long to be sure."""
    searched, cells = sum(len(record.residues) for record in records), 0
    for start in range(0, len(records), _RECORDS_A_STEP):
        some = records[start : start + _RECORDS_A_STEP]
        for stretch in chain.from_iterable(map(stretches, scaffolds)):
            progress.check()
            query = with_wildcards(stretch.scaffold).codes
            cells += len(query) * sum(len(record.residues) for record in some)
            if cells > _MOST_CELLS or _matching(stretch.scaffold, query, some, searched):
                return False
    return bool(scaffolds)
