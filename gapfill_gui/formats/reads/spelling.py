"""The peptide of a read or a spectrum, as de novo tools and search engines spell it."""

import re
from functools import lru_cache

from gapfill_gui.sequences.modifications import (
    BRACKETED,
    Modification,
    PlacedModification,
    read_modification,
    unsigned_modification,
)
from gapfill_gui.sequences.reads import MAX_READ_RESIDUES

# Plain residues, and their modifications.
Peptide = tuple[str, tuple[PlacedModification, ...]]

# Da, just under leucine. An unsigned mass up to this is a modification, however odd.
_LIGHTEST_OPEN_BLOCK = 113

_SHIFT = r"[+-](?:\d+\.?\d*|\.\d+)"
# Comet marks a terminus with n or c; the last choice catches what belongs in no peptide.
_TOKEN = re.compile(
    rf"([A-Z]+)|[nc]?({BRACKETED})|({_SHIFT}|mod|ox)|(-)|(?<!\s)([a-z])|([^\s,_*#@.])"
)
_NEIGHBOURS = re.compile(r"[A-Z-]\.(.+)\.[A-Z-]")
_CHARGE = re.compile(r"/\d+$")
_UNSIGNED = re.compile(r"\d+(?:\.(\d+))?")

# DeepNovo writes "Cmod"; Lutefisk and Proteome Discoverer put the residue in lower case.
_IMPLIED = {"C": "Carbamidomethyl", "M": "Oxidation", "N": "Deamidated", "Q": "Deamidated"}


def parse_peptide(text: str) -> Peptide | None:
    """Plain residues and their modifications, or None if `text` is no peptide.

    >>> residues, modifications = parse_peptide("K.+42.011M(ox)EC[UNIMOD:4]R.A")
    >>> residues, [(placed.position, placed.modification.name) for placed in modifications]
    ('MECR', [(0, 'Acetyl'), (0, 'Oxidation'), (2, 'Carbamidomethyl')])
    """
    text = text.strip()
    if text.isalpha() and text.isascii() and (text.isupper() or text.islower()):
        return (text.upper(), ()) if len(text) <= MAX_READ_RESIDUES else None
    if flanked := _NEIGHBOURS.fullmatch(text):
        text = flanked[1]
    return _parse_decorated(_CHARGE.sub("", text.replace("−", "-")))


@lru_cache(maxsize=2**14)
def _parse_decorated(text: str) -> Peptide | None:
    residues, placed = "", []
    leading: list[str] = []
    hyphen = False
    for letters, bracketed, bare, dash, lower, stray in _TOKEN.findall(text):
        if stray:
            return None
        if lower and lower.upper() in _IMPLIED:
            letters, bare = lower.upper(), "mod"
        residues += letters or lower.upper()
        spelling = bracketed[1:-1].rpartition("term|")[2] or bare
        if spelling and _is_open_block(spelling, residues[-1:]):
            placed.append(PlacedModification(len(residues), _read(f"+{spelling}", "X", "")))
            residues += "X"
        elif spelling and not residues:
            leading.append(spelling)
        elif spelling:
            terminus = "C" if hyphen else ""
            modification = _read(spelling, residues[-1], terminus, len(residues) == 1)
            placed.append(PlacedModification(len(residues) - 1, modification, terminus))
        hyphen = bool(dash)
    if not 0 < len(residues) <= MAX_READ_RESIDUES:
        return None
    first = (PlacedModification(0, _read(one, residues[0], "N"), "N") for one in leading)
    return residues, (*first, *placed)


def _is_open_block(spelling: str, residue: str) -> bool:
    """Whether an unsigned number is the mass of residues that the tool could not name.

    Lutefisk means that by it; other tools mean a modification of the residue before it.
    """
    return (
        bool(_UNSIGNED.fullmatch(spelling))
        and float(spelling) > _LIGHTEST_OPEN_BLOCK
        and not _unsigned(spelling, residue)
    )


def _unsigned(spelling: str, residue: str) -> Modification | None:
    number = _UNSIGNED.fullmatch(spelling)
    return number and unsigned_modification(float(spelling), len(number[1] or ""), residue)


@lru_cache(maxsize=4096)
def _read(spelling: str, residue: str, terminus: str, first: bool = False) -> Modification:
    """The modification of `residue`, which may be the `first` of its peptide.

    A name that we do not know is kept, without a mass: the read's residues still count.
    """
    # Novor writes a deamidated N as N(N).
    if spelling in ("mod", residue):
        spelling = _IMPLIED.get(residue, spelling)
    signed = f"+{spelling}" if _UNSIGNED.fullmatch(spelling) else spelling
    return (
        _unsigned(spelling, residue)
        or read_modification(signed, residue, terminus or ("N" if first else ""))
        or Modification(spelling, 0.0)
    )
