"""The shipped human and mouse germline genes, as proteins."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.sequences.residues import encode, merge_isoleucine, word_codes

CHAINS = {"IGH": "heavy", "IGK": "kappa", "IGL": "lambda"}

_WORD = 5
# Unrelated proteins share about one word in a hundred with some germline; antibodies most.
_WINDOW, _WORDS_IN_WINDOW = 40, 10


@dataclass(frozen=True)
class Gene:
    """A V gene's `residues` are in IMGT positions, with dots where it has none."""

    name: str
    species: str
    residues: str

    @property
    def chain(self) -> str:
        return CHAINS[self.name[:3]]

    @property
    def framework_start(self) -> int:
        """Where a J gene's part of CDR3 ends: the index of its Trp or Phe 118."""
        return len(self.residues) - (11 if self.chain == "heavy" else 10)


@cache
def genes(segment: str, chain: str | None = None) -> tuple[Gene, ...]:
    """The "variable", "diversity", "joining" or "constant" genes, of one chain type if given."""
    if chain:
        return tuple(gene for gene in genes(segment) if gene.chain == chain)
    rows = (RESOURCES / "germlines" / f"{segment}.tsv").read_text("ascii").splitlines()[1:]
    return tuple(Gene(*row.split("\t")) for row in rows)


def _words(residues: str) -> NDArray[np.int32]:
    return word_codes(encode(merge_isoleucine(residues)), _WORD)


@cache
def _germline_words(segment: str) -> NDArray[np.int32]:
    return np.sort(_words("X".join(gene.residues for gene in genes(segment)).replace(".", "")))


def may_be_antibody(residues: str) -> bool:
    """Whether some stretch is rich in germline words: a quick test before any alignment.

    >>> may_be_antibody("DIQMTQSPSSLSASVGDRV"), may_be_antibody("MQIFVKTLTGKTITLEVEPSDT")
    (True, False)
    """
    return resembles(residues, "variable") or resembles(residues, "constant")


def resembles(residues: str, segment: str) -> bool:
    """`may_be_antibody` for the "variable" or the "constant" genes alone."""
    words, known = _words(residues), _germline_words(segment)
    shared = known[np.searchsorted(known, words).clip(max=len(known) - 1)] == words
    # A repeat, such as a Gly-Ser linker, counts once.
    places = np.sort(np.flatnonzero(shared)[np.unique(words[shared], return_index=True)[1]])
    reach = _WORDS_IN_WINDOW - 1
    return bool((places[reach:] - places[:-reach] < _WINDOW).any())
