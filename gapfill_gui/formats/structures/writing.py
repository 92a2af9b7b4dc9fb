"""Domains as coordinate files, with every atom that their residues have in the original."""

import re
from collections.abc import Iterator
from itertools import islice

import gemmi
import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.errors import InputError
from gapfill_gui.formats.structures.atom_tables import AtomField, AtomTable, Rows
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
    table, positions = structure.atoms, domain.positions.tolist()
    extents = structure.origins[chain.name].extents
    residue_rows = [np.arange(*extents[position]) for position in positions]
    atoms = _atoms(table, residue_rows)
    # One-letter ids fit either format, and a domain has only one chain.
    written = gemmi.Chain(chain.name[:1].strip("_") or "A")
    for position, rows in zip(positions, residue_rows, strict=True):
        named = list(islice(atoms, len(rows)))
        own, _ = named[np.argmax(table.names[rows] == b"CA")]
        residue = gemmi.Residue()
        residue.name = _short_name(own, chain.sequence[position])
        number, code = split_number(chain.number(position))
        residue.seqid = gemmi.SeqId(number, code or " ")
        residue.entity_type = gemmi.EntityType.Polymer
        for name, atom in named:
            if name == own and atom is not None:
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


def _numbers(table: AtomTable, field: AtomField, residue_rows: list[Rows]) -> NDArray[np.float32]:
    """A field of all these residues' atoms. A damaged value spoils only its own residue's."""
    try:
        return table.numbers(field, np.concatenate(residue_rows))
    except ValueError:
        return np.concatenate([optional_numbers(table, field, rows) for rows in residue_rows])


def _atoms(table: AtomTable, residue_rows: list[Rows]) -> Iterator[tuple[str, gemmi.Atom | None]]:
    """For each row, its residue's name, and its atom unless that has no coordinates."""
    axes, rows = (AtomField.X, AtomField.Y, AtomField.Z), np.concatenate(residue_rows)
    points = np.stack([_numbers(table, axis, residue_rows) for axis in axes], axis=1)
    texts = (AtomField.RESIDUE, AtomField.NAME, AtomField.ALTERNATIVE, AtomField.ELEMENT)
    for xyz, is_placed, occupancy, b, residue, name, alternative, element in zip(
        points.tolist(),
        list(np.all(np.isfinite(points), axis=1)),
        np.nan_to_num(_numbers(table, AtomField.OCCUPANCY, residue_rows), nan=1).tolist(),
        np.nan_to_num(_numbers(table, AtomField.B_FACTOR, residue_rows)).tolist(),
        *(table.values(field, rows) for field in texts),
        strict=True,
    ):
        atom = gemmi.Atom()
        atom.name, atom.altloc = name, alternative[:1] or "\0"
        letters = name.lstrip("0123456789")
        guess = "SE" if letters == "SE" else letters[:1]
        atom.element = gemmi.Element(element if element.isalpha() else guess)
        atom.pos, atom.occ, atom.b_iso = gemmi.Position(*xyz), occupancy, b
        yield residue, atom if is_placed else None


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
