"""The peptide of a read or a spectrum, as de novo tools and search engines spell it."""

import re
from functools import lru_cache

from gapfill_gui.sequences.modifications import (
    BRACKETED,
    KNOWN_MODIFICATIONS,
    Modification,
    PlacedModification,
    read_modification,
    unsigned_modification,
)
from gapfill_gui.sequences.pasted import FLANKED, THREE_LETTER, plain_letters
from gapfill_gui.sequences.reads import MAX_READ_RESIDUES

# Plain residues, and their modifications.
Peptide = tuple[str, tuple[PlacedModification, ...]]

# Da, just under leucine. An unsigned mass up to this is a modification, however odd.
_LIGHTEST_OPEN_BLOCK = 113

_SHIFT = r"[+-](?:\d+\.?\d*|\.\d+)"
# Comet marks a terminus with n or c; the last choice catches what belongs in no peptide.
_TOKEN = re.compile(
    rf"([A-Z]+)|((?:(?<![A-Za-z])n|c(?=\[[^\]]*\]$))?(?:{BRACKETED}))|({_SHIFT}|mod|ox)|(-)"
    r"|(?<!\s)([a-z](?![(\[+]))|([a-z](?=[(\[+]))|([^\s,_*#@$.])"
)
# ProForma's rules and unplaced modifications.
_BEFORE = re.compile(rf"\A(?:<.*?[^-]>|(?:{BRACKETED})\?)+")
# A charge, as any tool appends it, or the further candidates of a PEAKS feature. Each choice opens
# with a literal, which lets the search skip ahead.
_AFTER = re.compile(
    r"(?:/\+?\d+|\|Z=\d+|\+(?:[1-6]|\+*)|\.(?<=[A-Z)\]]\.)\d|;(?![^(\[]*[)\]])\s*[A-Z(\[].*)$"
)
# A list as Python or NumPy prints it, with or without quotation marks.
_TOKEN_LIST = re.compile(r"""\[\s*(?:['"].*['"]|[A-Z], .*)\s*\]""", re.DOTALL)
# A stretch that ProForma gives a modification, and residues whose order or identity is open.
_STRETCH = re.compile(r"\(([A-Z]+)\)(?=\[)")
_OPEN_RESIDUES = re.compile(r"\(\?[A-Z]+\)|\[[A-Z]{2,}\]|.[A-Z]+(?:\|[A-Z]+)+.")
# The site that pFind and MetaMorpheus write with a modification's name.
_SITE = re.compile(r"@.*|^[\w ]+:(?=.* on \w$)| on \w$")
# Residues with spaces or commas between them.
_SINGLE_LETTERS = re.compile(
    rf"[A-Z](?:(?:mod|{BRACKETED})?(?:, ?| )[A-Z]){{3,}}(?:mod|{BRACKETED})?"
)
# A modification's abbreviation before its residue, as in pS and oxM. After an M, ox is that M's.
_PREFIXED = re.compile(rf"{BRACKETED}|(p)([STY])|(?<!M)(ox)(M)|(ac)(K)|(cam)(C)")
_CAPITALISED_WORD = re.compile(r"[A-Z][a-z]{3,}|(?:[A-Z][a-z]{2}){1,2}")
_READ_LIKE = re.compile(r"[A-Z]{4}")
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
    is_plain = text.isalpha() and text.isascii() and (text.isupper() or text.islower())
    if is_plain and not THREE_LETTER.match(text):
        return (text.upper(), ()) if len(text) <= MAX_READ_RESIDUES else None
    return _parse_decorated(text)


def looks_like_read(cell: str) -> bool:
    """Whether a cell under any heading is a peptide, and not a word or a number."""
    return bool((_READ_LIKE.search(cell) or is_spelled_apart(cell)) and parse_peptide(cell))


def is_spelled_apart(text: str) -> bool:
    """Whether a text is one peptide with marks between its residues, and not several peptides."""
    return bool(
        THREE_LETTER.match(text) or _TOKEN_LIST.fullmatch(text) or _SINGLE_LETTERS.fullmatch(text)
    )


def _bare(text: str) -> str:
    """A peptide's residues and modifications, without what is written around and between them."""
    if _TOKEN_LIST.fullmatch(text):
        text = re.sub(r"""['"]""", "", text[1:-1])
    text = _AFTER.sub("", _BEFORE.sub("", text.replace("−", "-")))
    if ")[" in text:
        text = _STRETCH.sub(r"\1", text)
    if "-" in text or "Xaa" in text or FLANKED.fullmatch(text) or THREE_LETTER.match(text):
        text = plain_letters(text, [])
    return text if text.isupper() else _PREFIXED.sub(_after_its_residue, text)


def _after_its_residue(match: re.Match[str]) -> str:
    parts = [part for part in match.groups() if part]
    return f"{parts[1]}[{parts[0]}]" if parts else match[0]


@lru_cache(maxsize=2**14)
def _parse_decorated(text: str) -> Peptide | None:
    if _CAPITALISED_WORD.fullmatch(text) and not text.endswith("mod"):
        return None
    text = _bare(text)
    residues, placed = "", []
    leading: list[str] = []
    hyphen = False
    for letters, bracketed, bare, dash, lower, marked, stray in _TOKEN.findall(text):
        # A hyphen ties on a terminal group. Between residues it marks a gap, or ties on a word.
        if stray or (hyphen and residues and (letters or lower)):
            return None
        letters = letters or marked.upper()
        if lower and lower.upper() in _IMPLIED:
            letters, bare = lower.upper(), "mod"
        residues += letters or lower.upper()
        is_terminal = bracketed[:1].isalpha()
        spelling = bracketed[1 + is_terminal : -1].rpartition("term|")[2] or bare
        if spelling and not is_terminal and _is_open_block(spelling, residues[-1:]):
            placed.append(PlacedModification(len(residues), _read(f"+{spelling}", "X", "")))
            residues += "X"
        elif spelling and _is_open_residues(bracketed):
            residues += "X"
        elif spelling and not residues:
            leading.append(spelling)
        elif spelling:
            terminus = "C" if hyphen or is_terminal else ""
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


def _is_open_residues(bracketed: str) -> bool:
    """Whether brackets hold residues, as in (?SA) and MaxNovo's [SA], and no modification.

    Dropped, they would leave the residues on their two sides as neighbours.
    """
    return bool(_OPEN_RESIDUES.fullmatch(bracketed)) and not read_modification(bracketed[1:-1], "")


def _unsigned(spelling: str, residue: str) -> Modification | None:
    number = _UNSIGNED.fullmatch(spelling)
    return number and unsigned_modification(
        float(spelling), len(number[1] or ""), residue, KNOWN_MODIFICATIONS
    )


@lru_cache(maxsize=4096)
def _read(spelling: str, residue: str, terminus: str, first: bool = False) -> Modification:
    """The modification of `residue`, which may be the `first` of its peptide.

    A name that we do not know is kept, without a mass: the read's residues still count.
    """
    # Novor writes a deamidated N as N(N).
    if spelling in ("mod", residue):
        spelling = _IMPLIED.get(residue, spelling)
    signed = f"+{spelling}" if _UNSIGNED.fullmatch(spelling) else _SITE.sub("", spelling)
    return (
        _unsigned(spelling, residue)
        or read_modification(signed, residue, terminus or ("N" if first else ""))
        or Modification(spelling, 0.0)
    )
