"""The amino-acid alphabet, its integer codes and residue masses."""

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint8]

ALPHABET = "ACDEFGHIKLMNPQRSTVWY"
UNKNOWN = len(ALPHABET)
# The number of codes: the residues and `UNKNOWN`.
SYMBOLS = UNKNOWN + 1
ISOLEUCINE, LEUCINE = ALPHABET.index("I"), ALPHABET.index("L")

# Atoms of C, H, N, O, S and Se in each residue, without water. Physical, as are the masses.
_FORMULAS = {
    "A": (3, 5, 1, 1, 0, 0), "C": (3, 5, 1, 1, 1, 0), "D": (4, 5, 1, 3, 0, 0),
    "E": (5, 7, 1, 3, 0, 0), "F": (9, 9, 1, 1, 0, 0), "G": (2, 3, 1, 1, 0, 0),
    "H": (6, 7, 3, 1, 0, 0), "I": (6, 11, 1, 1, 0, 0), "K": (6, 12, 2, 1, 0, 0),
    "L": (6, 11, 1, 1, 0, 0), "M": (5, 9, 1, 1, 1, 0), "N": (4, 6, 2, 2, 0, 0),
    "P": (5, 7, 1, 1, 0, 0), "Q": (5, 8, 2, 2, 0, 0), "R": (6, 12, 4, 1, 0, 0),
    "S": (3, 5, 1, 2, 0, 0), "T": (4, 7, 1, 2, 0, 0), "V": (5, 9, 1, 1, 0, 0),
    "W": (11, 10, 2, 1, 0, 0), "Y": (9, 9, 1, 2, 0, 0), "J": (6, 11, 1, 1, 0, 0),
    "U": (3, 5, 1, 1, 0, 1), "O": (12, 19, 3, 2, 0, 0),
}  # fmt: skip


def _masses(*atoms: float) -> dict[str, float]:
    return {residue: float(np.dot(counts, atoms)) for residue, counts in _FORMULAS.items()}


MONOISOTOPIC_MASS = _masses(12.0, 1.00782503207, 14.0030740048, 15.9949146196, 31.972071, 79.916521)
AVERAGE_MASS = _masses(12.0107, 1.00794, 14.0067, 15.9994, 32.065, 78.971)
NOMINAL_MASS = _masses(12, 1, 14, 16, 32, 80)

# In Da.
WATER = 18.0105647  # physical
AVERAGE_WATER = 18.01528  # physical
AMMONIA = 17.026549  # physical
CARBON_MONOXIDE = 27.994915  # physical
HYDROGEN = 1.007825  # physical
PROTON = 1.00727647  # physical
# Carbon-13 less carbon-12.
ISOTOPE_STEP = 1.0033548  # physical
# The customary round figure, for estimating a length from a mass.
MEAN_RESIDUE_MASS = 110  # by hand

_CODES = np.full(256, UNKNOWN, np.uint8)
_CODES[list(ALPHABET.encode())] = range(len(ALPHABET))
_CODES[ord("J")] = LEUCINE
_LETTERS = np.frombuffer(f"{ALPHABET}X".encode(), np.uint8)


def encode(residues: str) -> Codes:
    """Indices into `ALPHABET`. J reads as L; any other letter keeps its place as `UNKNOWN`.

    >>> encode("ACJB").tolist()
    [0, 1, 9, 20]
    """
    return _CODES[np.frombuffer(residues.encode("ascii"), np.uint8)]


def spell(codes: NDArray[np.integer]) -> str:
    """The letters of `encode`'s indices, with X for `UNKNOWN`."""
    return _LETTERS[codes].tobytes().decode()


def shared_start(first: str, second: str) -> int:
    """How many letters two strings share at their beginning."""
    differing = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def merge_isoleucine(residues: str) -> str:
    """I, J and L as one letter, as a mass spectrometer sees them.

    >>> merge_isoleucine("ILJK")
    'LLLK'
    """
    return residues.replace("I", "L").replace("J", "L")


def word_codes(codes: NDArray, size: int) -> NDArray[np.int32]:
    """A number for each k-mer ("word") of `size` residues, up to seven, along the last axis.

    Words sort by their first residue, then their second, and so on.

    >>> word_codes(encode("AACD"), 2).tolist()
    [0, 1, 23]
    """
    count = max(codes.shape[-1] - size + 1, 0)
    words = np.zeros((*codes.shape[:-1], count), np.int32)
    for offset in range(size):
        words *= SYMBOLS
        words += codes[..., offset : offset + count]
    return words
