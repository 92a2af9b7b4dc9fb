"""Modifications by name. The table is our own, since libraries look names up on the network."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Modification:
    """A monoisotopic mass shift in Da, and the residues that can carry it."""

    name: str
    mass: float
    residues: str = ""
    average_mass: float | None = None
    n_terminal_only: bool = False


@dataclass(frozen=True)
class PlacedModification:
    """A modification of the residue at `position`, from 0; `terminus` is "", "N" or "C"."""

    position: int
    modification: Modification
    terminus: str = ""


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
