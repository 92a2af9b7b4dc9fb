"""The part of a very long homolog that matches a stretch of a scaffold.

Aligning every stretch to the whole of it would take time in the square of the length.
"""

from dataclasses import replace

import numpy as np

from gapfill_gui.common.ranges import spread
from gapfill_gui.sequences.alphabet import MERGED, seen_codes
from gapfill_gui.sequences.residues import (
    UNKNOWN,
    Codes,
    word_codes,
)
from gapfill_gui.sequences.types import Record

# Homologs of more residues than this are cropped.
LONG_HOMOLOG = 3000  # by hand
# A shorter query shares too few words with a distant homolog to be placed by them.
SHORTEST_QUERY = 300  # by hand
# The size of the k-mers that place the query.
_WORD = 4  # by hand
# Diagonals are pooled in bands of this many, to allow for indels.
_BAND = 32  # by hand
# Residues kept on each side of the matching part.
_MARGIN = 300  # by hand
# A word of a simple repeat says nothing of the place.
_MOST_COPIES = 100  # by hand


class LongHomolog:
    """A homolog with an index of its k-mers, for placing queries as FASTA does: by diagonals."""

    def __init__(self, record: Record) -> None:
        self._record = record
        words = word_codes(seen_codes(record.residues), _WORD)
        self._places = np.argsort(words).astype(np.int32)
        self._words = words[self._places]

    def around(self, query: Codes) -> Record:
        """The residues along the band of diagonals that shares the most words with the query."""
        words = word_codes(MERGED[query], _WORD)
        has_unknown = word_codes(query == UNKNOWN, _WORD) > 0
        first, last = (np.searchsorted(self._words, words, side) for side in ("left", "right"))
        counts = np.where(has_unknown | (last - first > _MOST_COPIES), 0, last - first)
        diagonals = self._places[spread(first, counts)] - np.repeat(np.arange(len(words)), counts)
        bands = np.bincount((diagonals + len(query)) // _BAND, minlength=2)
        start = (int((bands[:-1] + bands[1:]).argmax()) + 1) * _BAND - len(query)
        part = slice(max(start - _MARGIN, 0), start + len(query) + _MARGIN)
        return replace(self._record, residues=self._record.residues[part])
