"""A part of a protein database that fits in memory, with the places of each of its 5-mers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from mmap import mmap
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.progress import Progress
from gapfill_gui.common.ranges import spread
from gapfill_gui.formats.sequences.streaming import DatabaseEntry
from gapfill_gui.sequences.alphabet import seen_codes
from gapfill_gui.sequences.residues import SYMBOLS, Codes, word_codes
from gapfill_gui.sequences.types import Record

# The residues of an indexed k-mer ("word").
WORD = 5  # by hand
# Building a shard takes about 16 bytes of memory for each of its bytes.
SHARD_BYTES = 48_000_000  # by hand
# Words are worked out this many at a time, which stay in the processor's cache.
_BLOCK = 2**17  # by hand
_POSITION_BITS = 32
# A table for `bytes.translate`, from a letter to its code with I as L.
_CODE_OF_BYTE = seen_codes(bytes(range(128)).decode()).tobytes().ljust(256, b"\0")


class ArrayPlace(NamedTuple):
    """Where an array lies in a file, as `numpy.frombuffer` takes it."""

    dtype: str
    size: int
    offset: int


@dataclass(frozen=True)
class Shard:
    """Proteins end to end, each followed by a line break, which no word of a query matches.

    Protein `i` starts at `starts[i]` of `letters`, and its header at `header_starts[i]`.
    The word numbered `w` by `word_codes` is at `positions[offsets[w] : offsets[w + 1]]`.
    """

    letters: NDArray[np.uint8]
    starts: NDArray[np.int64]
    headers: NDArray[np.uint8]
    header_starts: NDArray[np.int64]
    offsets: NDArray[np.uint32]
    positions: NDArray[np.uint32]

    @classmethod
    def of(cls, entries: Sequence[DatabaseEntry], progress: Progress) -> "Shard":
        letters, starts = _joined([entry.residues for entry in entries])
        # One sort of word and position together is several times faster than an argsort.
        keys = np.empty(max(len(letters) - WORD + 1, 0), np.uint64)
        for start, words in _words_in(letters):
            progress.check()
            block = keys[start : start + len(words)]
            block[:] = words
            block <<= _POSITION_BITS
            block |= np.arange(start, start + len(words), dtype=np.uint64)
        keys.sort()
        progress.check()
        first_keys = np.arange(SYMBOLS**WORD + 1, dtype=np.uint64) << _POSITION_BITS
        offsets = np.searchsorted(keys, first_keys).astype(np.uint32)
        headers = _joined([entry.header for entry in entries])
        return cls(letters, starts, *headers, offsets, keys.astype(np.uint32))

    def write(self, stream: BinaryIO) -> tuple[ArrayPlace, ...]:
        """Add the arrays to a file, and say where each lies."""
        places = []
        for field in fields(self):
            array = getattr(self, field.name)
            stream.write(bytes(-stream.tell() % array.itemsize))
            places.append(ArrayPlace(array.dtype.str, len(array), stream.tell()))
            stream.write(array.data)
        return tuple(places)

    @classmethod
    def within(cls, file: mmap, places: Sequence[ArrayPlace]) -> "Shard":
        """A written shard, of which only the pages that a search touches are ever read."""
        return cls(*(np.frombuffer(file, *place) for place in places))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def find(self, words: NDArray[np.integer]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Every position of each row of codes, `WORD` or more long, and the row that is there."""
        first = word_codes(words[:, :WORD].astype(np.uint8), WORD)[:, 0]
        starts = self.offsets[first].astype(np.int64)
        counts = self.offsets[first + 1] - starts
        positions = self.positions[spread(starts, counts)].astype(np.int64)
        rows = np.repeat(np.arange(len(words)), counts)
        codes = np.frombuffer(_CODE_OF_BYTE, np.uint8)
        for place in range(WORD, words.shape[1]):
            agree = codes[self.letters[positions + place]] == words[:, place][rows]
            positions, rows = positions[agree], rows[agree]
        return positions, rows

    def proteins_at(self, positions: NDArray[np.integer]) -> NDArray[np.intp]:
        return np.searchsorted(self.starts, positions, "right") - 1

    def residues(self, start: int, stop: int) -> str:
        return str(self.letters.data[start:stop], "ascii")

    def record(self, protein: int) -> Record:
        first, last = self.header_starts[protein : protein + 2].tolist()
        name, *description = str(self.headers.data[first:last], "utf-8").split(None, 1) or ["?"]
        start, stop = self.starts[protein : protein + 2].tolist()
        return Record(name, self.residues(start, stop - 1), "".join(description).strip())


def _words_in(letters: NDArray[np.uint8]) -> Iterator[tuple[int, NDArray[np.int32]]]:
    """The `word_codes` of a shard's letters with I as L, in blocks, each with its position."""
    for start in range(0, len(letters), _BLOCK):
        text = letters[start : start + _BLOCK + WORD - 1].tobytes()
        codes: Codes = np.frombuffer(text.translate(_CODE_OF_BYTE), np.uint8)
        yield start, word_codes(codes, WORD)


def in_shards(entries: Iterable[DatabaseEntry]) -> Iterator[list[DatabaseEntry]]:
    """The entries in lists that each make one shard."""
    held, size = [], 0
    for entry in entries:
        held.append(entry)
        # Python's own objects outweigh a short peptide.
        size += max(len(entry.residues) + len(entry.header) // 4, 32)
        if size >= SHARD_BYTES:
            yield held
            held, size = [], 0
    if held:
        yield held


def _joined(texts: Sequence[bytes]) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    starts = np.cumsum([0, *(len(text) + 1 for text in texts)], dtype=np.int64)
    return np.frombuffer(b"\n".join([*texts, b""]), np.uint8), starts
