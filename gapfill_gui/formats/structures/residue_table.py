"""The amino-acid residues among a file's atoms."""

from itertools import compress

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.errors import InputError
from gapfill_gui.formats.structures.atom_tables import AtomField, AtomTable, Rows
from gapfill_gui.formats.structures.residue_names import amino_acid_letter

_BACKBONE = b"N", b"CA", b"C"
# Past this many angstrom from the origin, a coordinate is a program's mark for "unknown".
_FARTHEST = 9998.0


def optional_numbers(atoms: AtomTable, field: AtomField, rows: Rows) -> NDArray[np.float32]:
    """A field's numbers; all NaN if it holds something else, as where columns have shifted."""
    try:
        return atoms.numbers(field, rows)
    except ValueError:
        return np.full(len(rows), np.nan, np.float32)


class ResidueTable:
    """Residues that have a C-alpha atom, in file order. Of alternative atoms, the first counts.

    `rows` is [residue, (N, CA, C)] in the atom table, -1 where absent; `extents` is each residue's
    first row and one past its last. `others` has the first row of every other residue.
    """

    def __init__(self, atoms: AtomTable, name: str) -> None:
        is_edge = np.zeros(len(atoms.names) + 1, bool)
        is_edge[atoms.starts] = is_edge[atoms.terminated] = is_edge[-1] = True
        edges, residue = np.flatnonzero(is_edge), np.cumsum(is_edge) - 1
        rows = np.full((len(edges) - 1, 3), -1)
        for slot, atom in enumerate(_BACKBONE):
            found = np.flatnonzero(atoms.names == atom)[::-1]
            rows[residue[found], slot] = found

        candidates = np.flatnonzero(rows[:, 1] >= 0)
        names = atoms.values(AtomField.RESIDUE, rows[candidates, 1])
        known = {
            name: amino_acid_letter(atoms.parents.get(name, name)) or amino_acid_letter(name)
            for name in set(names)
        }
        letters = [known[name] for name in names]
        # Calcium is also named CA, but has no N and C beside it.
        kept = np.array([bool(letter) for letter in letters], bool) | (rows[candidates] >= 0).all(1)
        backbone = np.full((len(candidates), 3, 3), np.nan, np.float32)
        present = (rows[candidates] >= 0) & kept[:, None]
        backbone[present] = _coordinates(atoms, rows[candidates][present], name)
        backbone[~(np.abs(backbone) < _FARTHEST).all(axis=2)] = np.nan
        at_origin = (backbone == 0).all(axis=2)
        if at_origin.sum() > 1:
            backbone[at_origin] = np.nan
        kept &= ~np.isnan(backbone[:, 1, 0])

        chosen = candidates[kept]
        self.rows, self.backbone = rows[chosen], backbone[kept]
        self.extents = np.stack([edges[chosen], edges[chosen + 1]], axis=1)
        self.others = np.delete(edges[:-1], chosen)
        self.letters = [letter or "X" for letter in compress(letters, kept)]
        alphas = self.rows[:, 1]
        numbers, codes = (
            atoms.values(AtomField.NUMBER, alphas),
            atoms.values(AtomField.INSERTION, alphas),
        )
        self.numbers = [number + code for number, code in zip(numbers, codes, strict=True)]
        self.chains = atoms.values(AtomField.CHAIN, alphas)
        self.segments = atoms.values(AtomField.SEGMENT, alphas)
        self.hetero = np.array(
            [r == "HETATM" for r in atoms.values(AtomField.RECORD, alphas)], bool
        )


def _coordinates(atoms: AtomTable, rows: Rows, name: str) -> NDArray[np.float32]:
    try:
        return np.stack(
            [atoms.numbers(axis, rows) for axis in (AtomField.X, AtomField.Y, AtomField.Z)], axis=1
        )
    except ValueError as error:
        value = str(error).partition(": ")[2].removeprefix("b")
        raise InputError(
            f"{name} has {value} where a coordinate should be: its columns are shifted or "
            "damaged. Export or download it again."
        ) from error
