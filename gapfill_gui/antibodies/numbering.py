"""IMGT numbering of variable domains, by aligning a scaffold to a profile of each chain type.

Frameworks take their numbers from the alignment. A CDR is whatever lies between two of them,
numbered inwards from both ends (Lefranc et al., 2003).
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.antibodies.germlines import CHAINS, genes, resembles
from gapfill_gui.homologs.alignment import SIMILARITY
from gapfill_gui.homologs.columns import ScaffoldColumns
from gapfill_gui.sequences.alphabet import MERGED
from gapfill_gui.sequences.residues import SYMBOLS, UNKNOWN, Codes, encode, spell

# First and last IMGT position of each loop.
CDRS = {"CDR1": (27, 38), "CDR2": (56, 65), "CDR3": (105, 117)}  # published (IMGT)
FIRST_OF_J = CDRS["CDR3"][1] + 1
LAST_POSITION = 128  # published (IMGT)

_USUAL_CDR3_LENGTH = {"heavy": 13, "kappa": 9, "lambda": 11}  # by hand

# Costs are whole tenths of a BLOSUM62 unit, as the profile's scores are, so that tracing back is
# exact. First, of each inserted or deleted residue:
_TENTHS = 10
_FRAMEWORK_INDEL = 70  # by hand
_LOOP_INDEL = 4  # by hand
# At a framework position that some genes lack.
_OPTIONAL_DELETION = 15  # by hand
# A mass gives a gap's length to within a residue or two; a range or "unknown" hardly at all.
_WEIGHED_INDEL = 20  # by hand
_UNKNOWN_INDEL = 8  # by hand
# Of starting or ending in the middle of both the domain and the sequence.
_RAGGED_END = 60  # by hand

# The share of genes that fill a position, above which it is required, optional, or usual in a loop.
_REQUIRED_SHARE = 0.97  # by hand
_OPTIONAL_SHARE = 0.5  # by hand
_USUAL_IN_LOOP_SHARE = 0.3  # by hand
# In BLOSUM62 units, what a residue loses at a position that most genes lack.
_RARE_POSITION_COST = 1.5  # by hand
# The share of its score that a germline residue keeps in a loop.
_LOOP_SCORE_SHARE = 0.7  # by hand

# A domain needs this score, and this share of the best that its positions allow. T-cell
# receptors and other relatives of the fold stay below that share.
_LEAST_SCORE = 600  # by hand
_LEAST_SHARE = 0.55  # by hand
_MAX_DOMAINS = 8  # by hand


@dataclass(frozen=True)
class DomainPlacement:
    """A variable domain in the columns `start` to `stop` of a scaffold.

    `framework` has the column at each IMGT position outside the CDRs that has one. `loops` are the
    CDRs, as half-open spans of columns.
    """

    chain: str
    score: int
    framework: dict[int, int]
    loops: dict[str, tuple[int, int]]
    start: int
    stop: int


@dataclass(frozen=True)
class _Profile:
    """Position-specific scores and indel costs of one chain type.

    Rows are IMGT positions from 1; `insertion` is the cost of a residue after one.
    """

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
    """[gene, IMGT position] of the V genes of one chain type."""
    return numbered_codes([gene.residues for gene in genes("variable", chain)], 1)


def _column_scores(rows: Codes) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each position's score for each residue, and the share of genes that fill it."""
    counts = np.zeros((rows.shape[1], SYMBOLS))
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
    end_scores, end_filled = _column_scores(numbered_codes(ends, FIRST_OF_J))
    scores[FIRST_OF_J:], filled[FIRST_OF_J:] = end_scores[FIRST_OF_J:], end_filled[FIRST_OF_J:]
    insertion = np.full(len(filled), _FRAMEWORK_INDEL)
    deletion = np.select(
        [filled > _REQUIRED_SHARE, filled > _OPTIONAL_SHARE], [_FRAMEWORK_INDEL, _OPTIONAL_DELETION]
    )
    scores[filled < _OPTIONAL_SHARE] -= _RARE_POSITION_COST
    scores[filled == 0] = -_FRAMEWORK_INDEL
    # No gene spans CDR3, so it is given its usual length.
    cdr3 = filled[CDRS["CDR3"][0] : FIRST_OF_J]
    cdr3[:] = np.arange(len(cdr3)) < _USUAL_CDR3_LENGTH[chain]
    for first, last in CDRS.values():
        # A loop may hold anything, but germline residues still show where it starts.
        loop = slice(first, last + 1)
        usual = filled[loop] > _USUAL_IN_LOOP_SHARE
        rewards = _LOOP_SCORE_SHARE * scores[loop].clip(0)
        scores[loop] = np.where(usual[:, None], rewards, -_LOOP_INDEL / _TENTHS)
        deletion[loop], insertion[loop] = np.where(usual, _LOOP_INDEL, 0), _LOOP_INDEL
    return _Profile(np.rint(_TENTHS * scores[1:]).astype(int), deletion[1:], insertion[1:])


def _indel_costs(layout: ScaffoldColumns) -> NDArray[np.int_]:
    """The cost of an indel at each column: lower in gaps whose length is only an estimate."""
    costs = np.full(len(layout.codes), _FRAMEWORK_INDEL)
    for gap, (start, stop) in zip(layout.gaps, layout.spans, strict=True):
        if gap.length is None:
            costs[start:stop] = _WEIGHED_INDEL if gap.mass else _UNKNOWN_INDEL
    return costs


def _align(profile: _Profile, codes: Codes, indels: NDArray[np.int_]) -> tuple[int, dict[int, int]]:
    """The best local alignment: its score, and the column of each IMGT position that it matches.

    This is Smith-Waterman with linear indel costs. A row's insertions are one running maximum.
    """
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
    columns = {}
    while row and column and table[row, column] != fresh[column]:
        if table[row, column] == table[row - 1, column - 1] + matches[row - 1, column - 1]:
            columns[row] = column - 1
            row, column = row - 1, column - 1
        elif table[row, column] == table[row - 1, column] - deletions[row - 1, column]:
            row -= 1
        else:
            column -= 1
    return score, dict(sorted(columns.items()))


def _place(
    chain: str, codes: Codes, indels: NDArray[np.int_], offset: int
) -> DomainPlacement | None:
    """The best domain of one chain type in `codes`, which start at the column `offset`."""
    profile = _profile(chain)
    score, columns = _align(profile, codes, indels)
    known = [position - 1 for position, column in columns.items() if codes[column] != UNKNOWN]
    if score < max(_LEAST_SCORE, _LEAST_SHARE * profile.scores[known].max(axis=1).sum()):
        return None
    columns = {position: column + offset for position, column in columns.items()}
    start, stop = min(columns.values()), max(columns.values()) + 1
    framework = {
        position: column
        for position, column in columns.items()
        if not any(first <= position <= last for first, last in CDRS.values())
    }
    loops = {
        name: (
            max((column + 1 for at, column in framework.items() if at < first), default=start),
            min((column for at, column in framework.items() if at > last), default=stop),
        )
        for name, (first, last) in CDRS.items()
        if min(columns) <= last and max(columns) >= first
    }
    return DomainPlacement(chain, score, framework, loops, start, stop)


def place_domains(layout: ScaffoldColumns) -> list[DomainPlacement]:
    """The variable domains of a scaffold, left to right."""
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
