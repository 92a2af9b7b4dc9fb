"""Residues as a mass spectrometer sees them, and how common each is."""

from collections.abc import Sequence

import numpy as np

from gapfill_gui.sequences.residues import ALPHABET, SYMBOLS, Codes, encode, merge_isoleucine

# The composition of Swiss-Prot, in per cent. Published figures, rounded.
_PERCENT = {
    "A": 8.3, "C": 1.4, "D": 5.5, "E": 6.7, "F": 3.9, "G": 7.1, "H": 2.3, "I": 5.9, "K": 5.8,
    "L": 9.7, "M": 2.4, "N": 4.1, "P": 4.7, "Q": 3.9, "R": 5.5, "S": 6.6, "T": 5.4, "V": 6.9,
    "W": 1.1, "Y": 2.9,
}  # fmt: skip


def _shares(percent: dict[str, float]) -> np.ndarray:
    return np.array([percent[residue] for residue in ALPHABET]) / sum(percent.values())


# Each residue's frequency, in the order of `ALPHABET`.
FREQUENCIES = _shares(_PERCENT)
# The same with I counted as L: the null model for reads and spectra.
BACKGROUND = _shares(_PERCENT | {"I": 0.0, "L": _PERCENT["I"] + _PERCENT["L"]})
LOG_BACKGROUND = np.log(BACKGROUND.clip(1e-12))
# The codes of the 19 residues that mass tells apart.
VISIBLE = np.flatnonzero(BACKGROUND)


def seen_codes(residues: str) -> Codes:
    """Residue codes in which I reads as L."""
    return encode(merge_isoleucine(residues.upper()))


def padded_codes(sequences: Sequence[str]) -> Codes:
    """[sequence, place] `seen_codes`, with `UNKNOWN` after each sequence's end."""
    width = max(map(len, sequences), default=0)
    joined = "".join(sequence.ljust(width, "X") for sequence in sequences)
    return seen_codes(joined).reshape(len(sequences), width)


def recoded(**replacements: str) -> Codes:
    """A table from each code to itself, but for the residues named."""
    table = np.arange(SYMBOLS, dtype=np.uint8)
    table[encode("".join(replacements))] = encode("".join(replacements.values()))
    return table


# De novo sequencing confuses I with L, so codes are compared through this table.
MERGED = recoded(I="L")
