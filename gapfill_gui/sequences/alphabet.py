"""Residues as a mass spectrometer sees them, and how common each is."""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.sequences.residues import ALPHABET, UNKNOWN, encode, merge_isoleucine

# Percent of the residues in natural proteins, with I counted as L.
_PERCENT = {
    "A": 8.3, "C": 1.4, "D": 5.5, "E": 6.7, "F": 3.9, "G": 7.1, "H": 2.3, "I": 0.0, "K": 5.8,
    "L": 15.6, "M": 2.4, "N": 4.1, "P": 4.7, "Q": 3.9, "R": 5.5, "S": 6.6, "T": 5.4, "V": 6.9,
    "W": 1.1, "Y": 2.9,
}  # fmt: skip
BACKGROUND = np.array([_PERCENT[residue] for residue in ALPHABET]) / sum(_PERCENT.values())
VISIBLE = np.flatnonzero(BACKGROUND)
LOG_BACKGROUND = np.log(BACKGROUND.clip(1e-12))


def seen_codes(residues: str) -> NDArray[np.uint8]:
    """Residue codes in which I reads as L."""
    return encode(merge_isoleucine(residues.upper()))


def padded_codes(sequences: list[str]) -> NDArray[np.uint8]:
    """[sequence, place] `seen_codes`, with `UNKNOWN` after each sequence's end."""
    width = max(map(len, sequences), default=0)
    joined = "".join(sequence.ljust(width, "X") for sequence in sequences)
    return seen_codes(joined).reshape(len(sequences), width)


def recoded(**replacements: str) -> NDArray[np.uint8]:
    """A table from each code to itself, but for the residues named."""
    table = np.arange(UNKNOWN + 1, dtype=np.uint8)
    table[encode("".join(replacements))] = encode("".join(replacements.values()))
    return table
