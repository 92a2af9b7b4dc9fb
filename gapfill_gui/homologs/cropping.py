"""The part of a very long homolog that matches a stretch of a scaffold.

Aligning every stretch to the whole of it would take time in the square of the length.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.ranges import spread
from gapfill_gui.sequences.residues import UNKNOWN, encode, merge_isoleucine, spell, word_codes
from gapfill_gui.sequences.types import Record

LONG_HOMOLOG = 3000
# A shorter query shares too few words with a distant homolog to be placed by them.
SHORTEST_QUERY = 300
_WORD, _BAND, _MARGIN = 4, 32, 300
# A word of a simple repeat says nothing of the place.
_MOST_COPIES = 100


def _words(residues: str) -> NDArray[np.int32]:
    """With I as L, and -1 where a word holds an unknown residue."""
    codes = encode(merge_isoleucine(residues))
    return np.where(word_codes(codes == UNKNOWN, _WORD), -1, word_codes(codes, _WORD))


class LongHomolog:
    def __init__(self, record: Record) -> None:
        self._record = record
        words = _words(record.residues)
        self._places = np.argsort(words).astype(np.int32)
        self._words = words[self._places]

    def around(self, query: NDArray[np.uint8]) -> Record:
        """The residues along the band of diagonals that shares the most words with the query."""
        words = _words(spell(query))
        first, last = (np.searchsorted(self._words, words, side) for side in ("left", "right"))
        counts = np.where((words < 0) | (last - first > _MOST_COPIES), 0, last - first)
        diagonals = self._places[spread(first, counts)] - np.repeat(np.arange(len(words)), counts)
        bands = np.bincount((diagonals + len(query)) // _BAND, minlength=2)
        start = (int((bands[:-1] + bands[1:]).argmax()) + 1) * _BAND - len(query)
        part = slice(max(start - _MARGIN, 0), start + len(query) + _MARGIN)
        return replace(self._record, residues=self._record.residues[part])
