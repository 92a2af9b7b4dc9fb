"""What the residue names of structure files stand for."""

from collections.abc import Collection
from functools import cache

import gemmi
from Bio.Data.PDBData import protein_letters_3to1, protein_letters_3to1_extended

# Protonation and bonding states in AMBER, CHARMM and GROMACS. Some are also wwPDB ligand codes.
_FORCE_FIELD_NAMES = {
    "H": "HID HIE HIP HSD HSE HSP HISA HISB HISD HISE HISH HISP HIS1 HIS2",
    "C": "CYX CYM CYN CYS1 CYS2 CYSH",
    "D": "ASH ASPH ASPP",
    "E": "GLH GLUH GLUP",
    "K": "LYN LSN LYP LYSH LYSN",
    "R": "ARN ARGN",
    "U": "SEC",
    "O": "PYL",
    "X": "UNK",
}
_PLAIN = protein_letters_3to1 | {
    name: letter for letter, names in _FORCE_FIELD_NAMES.items() for name in names.split()
}
# AMBER marks the two ends of a chain: NMET, CGLY.
_PLAIN |= {end + name: letter for name, letter in _PLAIN.items() for end in "NC" if len(name) == 3}
_WATERS = frozenset({"HOH", "DOD", "WAT", "H2O", "SOL", "TIP", "TIP3", "TIP4", "SPC", "T3P"})
_IONS = frozenset({"NA", "NA+", "CL", "CL-", "K", "K+", "SOD", "CLA", "POT"})


@cache
def amino_acid_letter(name: str) -> str | None:
    """The letter of an amino acid or of its parent; None for a name that is not known as one.

    >>> [amino_acid_letter(name) for name in ("MSE", "HSD", "NMET", "CA")]
    ['M', 'H', 'M', None]
    """
    name = name.upper()
    return _PLAIN.get(name) or protein_letters_3to1_extended.get(name)


def describe_residues(names: Collection[str]) -> str | None:
    """What a chain without protein is made of; None if it is only solvent."""
    solutes = sorted(set(names) - _WATERS - _IONS)
    kinds = {gemmi.find_tabulated_residue(name).kind for name in solutes}
    if not solutes:
        return None
    if gemmi.ResidueKind.DNA in kinds:
        return "DNA"
    if gemmi.ResidueKind.RNA in kinds:
        return "RNA"
    listed = ", ".join(solutes[:4]) + (" and more" if len(solutes) > 4 else "")
    is_sugar = kinds & {gemmi.ResidueKind.PYR, gemmi.ResidueKind.KET}
    return f"{'sugar' if is_sugar else 'ligand'} {listed}"
