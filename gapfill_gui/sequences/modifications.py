"""Modifications by name. The table is our own, since libraries look names up on the network."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from gapfill_gui.sequences.residues import MONOISOTOPIC_MASS


@dataclass(frozen=True)
class Modification:
    """A chemical change: its monoisotopic mass shift in Da, and the residues that can carry it."""

    name: str
    mass: float
    residues: str = ""
    average_mass: float | None = None
    n_terminal_only: bool = False


@dataclass(frozen=True)
class PlacedModification:
    """A modification of the residue at `position`, from 0; `terminus` is "", "N" or "C".

    If it is known only to lie on a stretch, `reach` counts the stretch's residues before and after.
    """

    position: int
    modification: Modification
    terminus: str = ""
    reach: tuple[int, int] = (0, 0)


# Every mass here is physical, as Unimod gives it.
CARBAMIDOMETHYL = Modification("Carbamidomethyl", 57.021464, "C", 57.0513)
CARBOXYMETHYL = Modification("Carboxymethyl", 58.005479, "C", 58.0361)

CYSTEINE_CHEMISTRIES = {
    "unmodified": None,
    "carbamidomethyl": CARBAMIDOMETHYL,
    "carboxymethyl": CARBOXYMETHYL,
}

VARIABLE_MODIFICATIONS = {
    "oxidation": (Modification("Oxidation", 15.994915, "MW", 15.9994),),
    "deamidation": (Modification("Deamidated", 0.984016, "NQ", 0.9848),),
    "pyroglutamate": (
        Modification("Gln->pyro-Glu", -17.026549, "Q", -17.0305, n_terminal_only=True),
        Modification("Glu->pyro-Glu", -18.010565, "E", -18.0153, n_terminal_only=True),
    ),
    "acetyl": (
        Modification("Acetyl", 42.010565, "K", 42.0367),
        Modification("Acetyl", 42.010565, "ACDEGMSTV", 42.0367, n_terminal_only=True),
    ),
    "methyl": (Modification("Methyl", 14.01565, "KR", 14.0266),),
    "phospho": (Modification("Phospho", 79.966331, "STY", 79.9799),),
}

COMMON_MODIFICATIONS = (
    CARBAMIDOMETHYL,
    CARBOXYMETHYL,
    *(modification for group in VARIABLE_MODIFICATIONS.values() for modification in group),
)

# Names are Unimod's, so that what we write is valid ProForma.
KNOWN_MODIFICATIONS = (
    *COMMON_MODIFICATIONS,
    Modification("Amidated", -0.984016, "", -0.9848),
    Modification("Ammonia-loss", -17.026549, "CNST", -17.0305),
    Modification("Carbamyl", 43.005814, "K", 43.0247),
    Modification("Cysteinyl", 119.004099, "C", 119.1423),
    Modification("Dehydrated", -18.010565, "DST", -18.0153),
    Modification("Dehydro", -1.007825, "C", -1.0079),
    Modification("Dimethyl", 28.0313, "KR", 28.0532),
    Modification("Dioxidation", 31.989829, "CMW", 31.9988),
    Modification("Formyl", 27.994915, "KST", 28.0101),
    Modification("GG", 114.042927, "K", 114.1026),
    Modification("Hex", 162.052824, "KNST", 162.1406),
    Modification("HexNAc", 203.079373, "NST", 203.1925),
    Modification("iTRAQ4plex", 144.102063, "K", 144.1544),
    Modification("Methylthio", 45.987721, "C", 46.0916),
    Modification("Nethylmaleimide", 125.047679, "C", 125.1253),
    Modification("Propionamide", 71.037114, "C", 71.0779),
    Modification("Pyridylethyl", 105.057849, "C", 105.1372),
    Modification("Pyro-carbamidomethyl", 39.994915, "C", 40.0208, n_terminal_only=True),
    Modification("Sulfo", 79.956815, "Y", 80.0632),
    Modification("TMT6plex", 229.162932, "K", 229.2634),
    Modification("TMTpro", 304.207146, "K", 304.3127),
    Modification("Trimethyl", 42.04695, "K", 42.0797),
)

# Unimod accession and other tools' words, for each name.
_SPELLINGS = {
    "Acetyl": "unimod:1 ac ace acetylation acetylated",
    "Amidated": "unimod:2 amidation amide",
    "Ammonia-loss": "unimod:385",
    "Carbamidomethyl": "unimod:4 cam carbamidomethylation carbamidomethylated",
    "Carbamyl": "unimod:5 carbamylation",
    "Carboxymethyl": "unimod:6 cm carboxymethylation carboxymethylated",
    "Cysteinyl": "unimod:312 cysteinylation",
    "Deamidated": "unimod:7 de deam deamidation",
    "Dehydrated": "unimod:23 dehydration",
    "Dehydro": "unimod:374",
    "Dimethyl": "unimod:36 dimethylation me2",
    "Dioxidation": "unimod:425",
    "Formyl": "unimod:122 formylation",
    "GG": "unimod:121 glygly",
    "Gln->pyro-Glu": "unimod:28 pyro pyro-glu pyroglu pyroglutamate pyro-glufromq",
    "Glu->pyro-Glu": "unimod:27 pyro pyro-glu pyroglu pyroglutamate pyro-glufrome",
    "Hex": "unimod:41 hexose glycation",
    "HexNAc": "unimod:43",
    "iTRAQ4plex": "unimod:214",
    "Methyl": "unimod:34 me methylation methylated",
    "Methylthio": "unimod:39 mmts",
    "Nethylmaleimide": "unimod:108 nem",
    "Oxidation": "unimod:35 o ox oxidized oxidised hydroxylation",
    "Phospho": "unimod:21 p ph phos phosphorylation phosphorylated",
    "Propionamide": "unimod:24",
    "Pyridylethyl": "unimod:31",
    "Pyro-carbamidomethyl": "unimod:26",
    "Sulfo": "unimod:40 sulfation",
    "TMT6plex": "unimod:737 tmt",
    "TMTpro": "unimod:2016",
    "Trimethyl": "unimod:37 trimethylation me3",
}

# One bracketed spelling, which may nest once, as in MaxQuant's "(Oxidation (M))".
BRACKETED = r"\[(?:[^\[\]]++|\[[^\[\]]*+\])*+\]|\((?:[^()]++|\([^()]*+\))*+\)|\{[^{}]*+\}"

_NUMBER = re.compile(r"(?:obs:)?([+-]?)(\d*)[.,]?(\d*)(?:da)?")
# ProForma's vocabulary prefix, its remarks and scores, and the sites that Mascot appends.
_DECORATION = re.compile(r"^u:|[|#].*|(?<=.)\([a-z-]+\)$")


@lru_cache(maxsize=4096)
def read_modification(spelling: str, residue: str, terminus: str = "") -> Modification | None:
    """The modification that a name, a Unimod accession or a signed mass stands for, if any.

    `spelling` comes without its brackets. A mass that rounds from a known modification of
    `residue` becomes that one, with all its digits; any other is named by its mass.

    >>> [read_modification(text, "M").name for text in ("UNIMOD:35", "ox", "+15.99", "+12.5")]
    ['Oxidation', 'Oxidation', 'Oxidation', '+12.5']
    """
    word = _DECORATION.sub("", "".join(spelling.lower().replace("−", "-").split()))
    if number := _NUMBER.fullmatch(word):
        sign, whole, fraction = number.groups()
        if not sign or not whole + fraction:
            return None
        text = f"{sign}{whole or 0}.{fraction}".rstrip(".")
        mass, decimals = float(text), len(fraction)
        fitting = [
            known
            for known in KNOWN_MODIFICATIONS
            if _can_sit(known, residue, terminus) and _rounds_to(known.mass, mass, decimals)
        ]
        # 79.96 is a sulfate rounded sooner than a phosphate cut short.
        fitting.sort(key=lambda known: round(known.mass, decimals) != mass)
        return _best_sited(fitting, residue) or Modification(text, mass)
    named = (
        known
        for known in KNOWN_MODIFICATIONS
        if word == known.name.lower() or word in _SPELLINGS[known.name].split()
    )
    return _best_sited(named, residue)


def unsigned_modification(
    mass: float, decimals: int, residue: str, among: Iterable[Modification] = COMMON_MODIFICATIONS
) -> Modification | None:
    """The modification that a search engine may mean by an unsigned number, if any.

    Some write the shift, others the modified residue's whole mass.

    >>> unsigned_modification(57.02, 2, "C").name, unsigned_modification(147, 0, "M").name
    ('Carbamidomethyl', 'Oxidation')
    """
    fitting = (
        (abs(reading - mass), known)
        for known in among
        if residue and residue in known.residues
        for reading in (known.mass, known.mass + MONOISOTOPIC_MASS[residue])
        if _rounds_to(reading, mass, decimals)
    )
    return min(fitting, key=lambda pair: pair[0], default=(0, None))[1]


def _can_sit(known: Modification, residue: str, terminus: str) -> bool:
    """Whether a mass may be named so. A terminus takes any group, but no other residue's ring."""
    if known.n_terminal_only:
        return terminus == "N" and bool(residue) and residue in known.residues
    return bool(terminus or (residue and residue in known.residues))


def _best_sited(candidates: Iterable[Modification], residue: str) -> Modification | None:
    """The candidate that `residue` can carry, or else the first: some names have two entries."""
    return max(candidates, key=lambda known: residue in known.residues, default=None)


def _rounds_to(exact: float, typed: float, decimals: int) -> bool:
    """Whether a mass that was typed with so many decimals may mean the exact one."""
    # Tools cut digits off as well as round them, and their tables differ in the fourth decimal.
    return abs(exact - typed) <= (max(10.0**-decimals, 0.001) if decimals else 0.5)
