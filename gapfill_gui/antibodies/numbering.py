"""IMGT numbering of variable domains, by aligning a scaffold to a profile of each chain type.

Frameworks take their numbers from the alignment. A CDR is whatever lies between two of them,
numbered inwards from both ends (Lefranc et al., 2003).
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.antibodies.germlines import CHAINS, genes, resembles
from gapfill_gui.homologs.alignment import MERGED, SIMILARITY, Codes
from gapfill_gui.homologs.columns import ScaffoldColumns
from gapfill_gui.sequences.residues import UNKNOWN, encode, spell

# First and last IMGT position of each loop.
CDRS = {"CDR1": (27, 38), "CDR2": (56, 65), "CDR3": (105, 117)}
LAST_POSITION = 128

_USUAL_CDR3 = {"heavy": 13, "kappa": 9, "lambda": 11}
# Scores and costs are whole tenths of a BLOSUM62 unit, so that tracing back is exact.
_FRAMEWORK_INDEL, _LOOP_INDEL, _RAGGED_END = 70, 4, 60
# A mass gives a gap's length to within a residue or two; a range or "unknown" hardly at all.
_WEIGHED_INDEL, _UNKNOWN_INDEL = 20, 8
# A domain needs this score, and this share of the best that its positions allow. T-cell
# receptors and other relatives of the fold stay below that share.
_LEAST_SCORE, _LEAST_SHARE = 600, 0.55
_MAX_DOMAINS = 8


@dataclass(frozen=True)
class DomainPlacement:
    """A variable domain in a layout: `columns[n]` is the column at IMGT position n, or -1.

    Only framework positions are filled in. `loops` are half-open spans of columns.
    """

    chain: str
    score: int
    columns: NDArray[np.int_]
    loops: dict[str, tuple[int, int]]
    start: int
    stop: int


@dataclass(frozen=True)
class _Profile:
    """Rows are IMGT positions from 1; `insertion` is the cost of a residue after one."""

    scores: NDArray[np.int_]
    deletion: NDArray[np.int_]
    insertion: NDArray[np.int_]


def numbered_codes(residues: list[str], first: int) -> Codes:
    """Rows of codes indexed by IMGT position, for stretches that start at position `first`."""
    width = LAST_POSITION + 1
    text = "".join(("." * first + row).ljust(width, ".")[:width] for row in residues)
    return encode(text).reshape(len(residues), width)


@cache
def variable_codes(chain: str) -> Codes:
    return numbered_codes([gene.residues for gene in genes("variable", chain)], 1)


def _column_scores(rows: Codes) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each position's score for each residue, and the share of genes that fill it."""
    counts = np.zeros((rows.shape[1], UNKNOWN + 1))
    np.add.at(counts, (np.arange(rows.shape[1]), rows), 1)
    counts[:, UNKNOWN] = 0
    filled = counts.sum(axis=1)
    # Averaging odds, not scores, lets a residue count that only one gene family has.
    odds = counts @ 2 ** (SIMILARITY / 2) / filled.clip(1)[:, None]
    return 2 * np.log2(np.where(filled[:, None] > 0, odds, 1)), filled / len(rows)


@cache
def _profile(chain: str) -> _Profile:
    scores, filled = _column_scores(variable_codes(chain))
    ends = [gene.residues[gene.framework_start :] for gene in genes("joining", chain)]
    last = CDRS["CDR3"][1] + 1
    scores[last:], filled[last:] = (
        part[last:] for part in _column_scores(numbered_codes(ends, last))
    )
    insertion = np.full(len(filled), _FRAMEWORK_INDEL)
    deletion = np.where(filled > 0.97, _FRAMEWORK_INDEL, np.where(filled > 0.5, 15, 0))
    scores[filled < 0.5] -= 1.5
    scores[filled == 0] = -_FRAMEWORK_INDEL
    first = CDRS["CDR3"][0]
    filled[first : CDRS["CDR3"][1] + 1] = np.arange(13) < _USUAL_CDR3[chain]
    for first, last in CDRS.values():
        # A loop may hold anything, but germline residues still show where it starts.
        loop, usual = slice(first, last + 1), filled[first : last + 1] > 0.3
        scores[loop] = np.where(usual[:, None], 0.7 * scores[loop].clip(0), -_LOOP_INDEL / 10)
        deletion[loop], insertion[loop] = _LOOP_INDEL * usual, _LOOP_INDEL
    return _Profile(np.rint(10 * scores[1:]).astype(int), deletion[1:], insertion[1:])


def _indel_costs(layout: ScaffoldColumns) -> NDArray[np.int_]:
    """The cost of an indel at each column: lower in gaps whose length is only an estimate."""
    costs = np.full(len(layout.codes), _FRAMEWORK_INDEL)
    for gap, (start, stop) in zip(layout.gaps, layout.spans, strict=True):
        if gap.length is None:
            costs[start:stop] = _WEIGHED_INDEL if gap.mass else _UNKNOWN_INDEL
    return costs


def _align(
    profile: _Profile, codes: Codes, indels: NDArray[np.int_]
) -> tuple[int, NDArray[np.int_]]:
    """The best local score, and the column that each IMGT position takes in it (or -1)."""
    matches = profile.scores[:, codes]
    deletions = np.minimum(profile.deletion[:, None], np.r_[_FRAMEWORK_INDEL, indels])
    insertions = np.minimum(profile.insertion[:, None], np.r_[0, indels])
    climbs = insertions.cumsum(axis=1)
    # Starting or ending is free at an end of the domain or of the sequence.
    fresh = np.r_[0, np.full(len(codes), -_RAGGED_END)]
    table = np.zeros((LAST_POSITION + 1, len(codes) + 1), int)
    for row in range(LAST_POSITION):
        best = np.maximum(table[row] - deletions[row], fresh)
        np.maximum(best[1:], table[row, :-1] + matches[row], out=best[1:])
        table[row + 1] = np.maximum.accumulate(best + climbs[row]) - climbs[row]
    endings = table.copy()
    endings[:-1, :-1] -= _RAGGED_END
    row, column = map(int, np.unravel_index(endings.argmax(), table.shape))
    score = int(table[row, column])
    columns = np.full(LAST_POSITION + 1, -1)
    while row and column and table[row, column] != fresh[column]:
        if table[row, column] == table[row - 1, column - 1] + matches[row - 1, column - 1]:
            columns[row] = column - 1
            row, column = row - 1, column - 1
        elif table[row, column] == table[row - 1, column] - deletions[row - 1, column]:
            row -= 1
        else:
            column -= 1
    return score, columns


def _place(
    chain: str, codes: Codes, indels: NDArray[np.int_], offset: int
) -> DomainPlacement | None:
    profile = _profile(chain)
    score, columns = _align(profile, codes, indels)
    placed = np.flatnonzero(columns >= 0)
    known = placed[codes[columns[placed]] != UNKNOWN]
    if score < max(_LEAST_SCORE, _LEAST_SHARE * profile.scores[known - 1].max(axis=1).sum()):
        return None
    columns[placed] += offset
    start, stop = int(columns[placed[0]]), int(columns[placed[-1]]) + 1
    for first, last in CDRS.values():
        columns[first : last + 1] = -1
    loops = {}
    for name, (first, last) in CDRS.items():
        before, after = columns[:first], columns[last + 1 :]
        if placed[0] <= last and placed[-1] >= first:
            loop_start = max(int(before.max()) + 1, start)
            loops[name] = loop_start, int(after[after >= 0].min(initial=stop))
    return DomainPlacement(chain, score, columns, loops, start, stop)


def place_domains(layout: ScaffoldColumns) -> list[DomainPlacement]:
    """The variable domains of a layout, left to right."""
    codes, indels = MERGED[layout.codes], _indel_costs(layout)
    found: list[DomainPlacement] = []
    pending = [(0, len(codes))]
    while pending and len(found) < _MAX_DOMAINS:
        start, stop = pending.pop()
        if not resembles(spell(codes[start:stop]), "variable"):
            continue
        tried = (_place(c, codes[start:stop], indels[start:stop], start) for c in CHAINS.values())
        if best := max(filter(None, tried), key=lambda domain: domain.score, default=None):
            found.append(best)
            pending += [(start, best.start), (best.stop, stop)]
    return sorted(found, key=lambda domain: domain.start)


def loop_numbers(name: str, length: int) -> list[str]:
    """A CDR's numbers. Positions fill from both ends, and extra ones go at its middle.

    >>> loop_numbers("CDR2", 3), loop_numbers("CDR3", 16)[6:11]
    (['56', '57', '65'], ['111', '111.1', '112.2', '112.1', '112'])
    """
    first, last = CDRS[name]
    slots = last - first + 1
    usual, extra = min(length, slots), max(length - slots, 0)
    left = range(first, first + (usual + 1) // 2)
    right = range(last + 1 - usual // 2, last + 1)
    return [
        *map(str, left),
        *(f"{left[-1]}.{n + 1}" for n in range(extra // 2)),
        *(f"{right[0]}.{n}" for n in range(extra - extra // 2, 0, -1)),
        *map(str, right),
    ]
