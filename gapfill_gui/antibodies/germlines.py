"""The shipped human and mouse germline genes, as proteins."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.sequences.alphabet import seen_codes
from gapfill_gui.sequences.residues import word_codes

CHAINS = {"IGH": "heavy", "IGK": "kappa", "IGL": "lambda"}

# The residues of a J gene from position 118 to the end of the variable domain.
_FRAMEWORK_4 = {"heavy": 11, "kappa": 10, "lambda": 10}  # published (IMGT)

# The size of the k-mers by which an antibody is recognised.
_WORD = 5  # by hand
# Unrelated proteins share about one word in a hundred with some germline; antibodies most. An
# antibody has a window of this many residues with so many germline words.
_WINDOW = 40  # by hand
_WORDS_IN_WINDOW = 10  # by hand

Segment = Literal["variable", "diversity", "joining", "constant"]


@dataclass(frozen=True)
class Gene:
    """A germline gene, translated.

    A V gene's `residues` are in IMGT positions, with dots where it has none.
    """

    name: str
    species: str
    residues: str

    @property
    def chain(self) -> str:
        return CHAINS[self.name[:3]]

    @property
    def framework_start(self) -> int:
        """Where a J gene's part of CDR3 ends: the index of its Trp or Phe 118."""
        return len(self.residues) - _FRAMEWORK_4[self.chain]


@cache
def genes(segment: Segment, chain: str | None = None) -> tuple[Gene, ...]:
    """The genes of one segment, and of one chain type if that is given."""
    if chain:
        return tuple(gene for gene in genes(segment) if gene.chain == chain)
    rows = (RESOURCES / "germlines" / f"{segment}.tsv").read_text("ascii").splitlines()[1:]
    return tuple(Gene(*row.split("\t")) for row in rows)


def _words(residues: str) -> NDArray[np.int32]:
    return word_codes(seen_codes(residues), _WORD)


@cache
def _germline_words(segment: Segment) -> NDArray[np.int32]:
    return np.sort(_words("X".join(gene.residues for gene in genes(segment)).replace(".", "")))


def may_be_antibody(residues: str) -> bool:
    """Whether some stretch is rich in germline words: a quick test before any alignment.

    >>> may_be_antibody("DIQMTQSPSSLSASVGDRV"), may_be_antibody("MQIFVKTLTGKTITLEVEPSDT")
    (True, False)
    """
    return resembles(residues, "variable") or resembles(residues, "constant")


def resembles(residues: str, segment: Segment) -> bool:
    """`may_be_antibody` for the "variable" or the "constant" genes alone."""
    words, known = _words(residues), _germline_words(segment)
    shared = known[np.searchsorted(known, words).clip(max=len(known) - 1)] == words
    # A repeat, such as a Gly-Ser linker, counts once.
    places = np.sort(np.flatnonzero(shared)[np.unique(words[shared], return_index=True)[1]])
    reach = _WORDS_IN_WINDOW - 1
    return bool((places[reach:] - places[:-reach] < _WINDOW).any())
