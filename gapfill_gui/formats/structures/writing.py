"""Domains as coordinate files, with every atom that their residues have in the original."""

import re

import gemmi
import numpy as np

from gapfill_gui.common.errors import InputError
from gapfill_gui.formats.structures.atom_tables import AtomField, Rows
from gapfill_gui.formats.structures.files import Structure
from gapfill_gui.formats.structures.residue_table import optional_numbers
from gapfill_gui.structures.types import Chain, Domain

# The residue numbers that fit the PDB format's four columns.
_PDB_NUMBERS = range(-999, 10_000)


def split_number(number: str) -> tuple[int, str]:
    """An author's residue number and its insertion code.

    >>> split_number("-3"), split_number("100A")
    ((-3, ''), (100, 'A'))
    """
    match = re.fullmatch(r"(-?\d+)(\D?)", number)
    return (int(match[1]), match[2]) if match else (0, "")


def domain_model(structure: Structure, chain: Chain, domain: Domain) -> gemmi.Model:
    """A domain's residues with all their atoms, under the author's numbers."""
    atoms = structure.atoms
    extents = structure.origins[chain.name].extents
    # One-letter ids fit either format, and a domain has only one chain.
    written = gemmi.Chain(chain.name[:1].strip("_") or "A")
    for position in domain.positions.tolist():
        rows = np.arange(*extents[position])
        names = atoms.values(AtomField.RESIDUE, rows)
        own = names[np.argmax(atoms.names[rows] == b"CA")]
        rows_kept = rows[[name == own for name in names]]
        residue = gemmi.Residue()
        residue.name = _short_name(own, chain.sequence[position])
        number, code = split_number(chain.number(position))
        residue.seqid = gemmi.SeqId(number, code or " ")
        residue.entity_type = gemmi.EntityType.Polymer
        for atom in _atoms(structure, rows_kept):
            residue.add_atom(atom)
        written.add_residue(residue)
    model = gemmi.Model(1)
    model.add_chain(written)
    return model


def _short_name(name: str, letter: str) -> str:
    """A residue name that fits the PDB format: a force field's longer one yields to its parent."""
    return (
        name if len(name) <= 3 else gemmi.expand_one_letter(letter, gemmi.ResidueKind.AA) or "UNK"
    )


def _atoms(structure: Structure, rows: Rows) -> list[gemmi.Atom]:
    table = structure.atoms
    fields = (AtomField.X, AtomField.Y, AtomField.Z, AtomField.OCCUPANCY, AtomField.B_FACTOR)
    numbers = np.stack([optional_numbers(table, field, rows) for field in fields], axis=1)
    texts = (
        table.values(field, rows)
        for field in (AtomField.NAME, AtomField.ALTERNATIVE, AtomField.ELEMENT)
    )
    atoms = []
    for (*xyz, occupancy, b), name, alternative, element in zip(numbers, *texts, strict=True):
        atom = gemmi.Atom()
        atom.name, atom.altloc = name, alternative[:1] or "\0"
        letters = name.lstrip("0123456789")
        guess = "SE" if letters == "SE" else letters[:1]
        atom.element = gemmi.Element(element if element.isalpha() else guess)
        atom.pos = gemmi.Position(*xyz)
        atom.occ, atom.b_iso = np.nan_to_num(occupancy, nan=1), np.nan_to_num(b)
        if np.isfinite(xyz).all():
            atoms.append(atom)
    return atoms


def fits_pdb(model: gemmi.Model) -> bool:
    """Whether the PDB format has room for a model's residue numbers."""
    return all(residue.seqid.num in _PDB_NUMBERS for chain in model for residue in chain)


def coordinate_text(models: list[gemmi.Model], name: str, as_cif: bool) -> str:
    """A PDB or mmCIF file. Several domains become its models, since their numbers may clash."""
    if not as_cif and not all(map(fits_pdb, models)):
        raise InputError("A PDB file cannot hold residue numbers over 9999. Save a .cif or a .zip.")
    structure = gemmi.Structure()
    structure.name = name
    for model in models:
        structure.add_model(model)
    structure.renumber_models()
    structure.setup_entities()
    if as_cif:
        return structure.make_mmcif_document().as_string()
    return structure.make_pdb_string(
        gemmi.PdbWriteOptions(minimal=True, cryst1_record=False, end_record=True)
    )
