"""Chain ids that are longer than the one column which the PDB format gives them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
from Bio.Data.PDBData import protein_letters_3to1
from numpy.typing import NDArray

from gapfill_gui.formats.structures.residue_names import amino_acid_letter

# Columns, from 0: a residue's name, the spare one after it, the chain's id, and x's decimal point.
_NAME, _SPARE, _CHAIN, _POINT = 17, 20, 21, 34
_BLANK = ord(" ")
# An id, then a residue's number and the three coordinates at their usual distances from each other.
_PUSHED = re.compile(rb".{%d}(\S{2,8}?)(?=([ \d-]{3}\d).{4}(?:[ \d-]{4}\.\d{3}){3})" % _CHAIN)
# By hand: so many unknown names with one fourth letter may be a force field's, as SERP and THRP.
_MOST_UNKNOWN_STATES = 3
_POLYMER_NAMES = {*protein_letters_3to1, *["DA", "DC", "DG", "DT", "A", "C", "G", "U"]}


def take_chain_ids(
    characters: NDArray[np.uint8], lines: Callable[[], Iterable[bytes]]
) -> NDArray[np.bytes_]:
    """Each atom's chain id. The other fields of `characters` are put into their own columns.

    `characters` is [atom, column]; `lines` gives the same atoms' lines, however long.
    """
    ids = characters[:, _CHAIN].copy().view("S1")
    if (characters[:, _POINT] != ord(".")).any():
        ids = _take_pushing_ids(characters, ids, lines())
    if (characters[:, _SPARE] != _BLANK).any():
        ids = _take_two_letter_ids(characters, ids)
    return ids


def _take_pushing_ids(
    characters: NDArray[np.uint8], ids: NDArray[np.bytes_], lines: Iterable[bytes]
) -> NDArray[np.bytes_]:
    """Boltz writes the whole id, and so pushes the rest of the line to the right."""
    matches = {row: match for row, line in enumerate(lines) if (match := _PUSHED.match(line))}
    # A number of five digits pushes too, but its first digit is no part of the id.
    real = {match[1] for match in matches.values() if match[2].startswith(b" ")}
    ids, room = ids.astype("S8"), characters.shape[1] - _CHAIN - 1
    for row, match in matches.items():
        if match[1] in real:
            ids[row] = match[1]
            rest = match.string[match.end() :][:room].ljust(room)
            characters[row, _CHAIN + 1 :] = np.frombuffer(rest, np.uint8)
    return ids


def _take_two_letter_ids(
    characters: NDArray[np.uint8], ids: NDArray[np.bytes_]
) -> NDArray[np.bytes_]:
    """Phenix and gemmi put an id's first letter where force fields put a name's fourth.

    One residue cannot tell which: HISHA is a protonated histidine of chain A, or a plain one of
    chain HA. So the other residues with the same two letters decide.
    """
    written = np.ascontiguousarray(characters[:, _NAME : _CHAIN + 1]).view("S5")[:, 0]
    fields = [field.decode().ljust(5) for field in np.unique(written).tolist()]
    plain_chains = {field[4] for field in fields if field[3] == " "}
    unknown = Counter(
        field[3:]
        for field in fields
        if field[3] != " " and field[:3].strip() in _POLYMER_NAMES
        if not amino_acid_letter(field[:4])
    )
    two_letter = [
        pair.encode()
        for pair, names in unknown.items()
        if names > _MOST_UNKNOWN_STATES or pair[1] not in plain_chains
    ]
    pairs = np.ascontiguousarray(characters[:, _SPARE : _CHAIN + 1]).view("S2")[:, 0]
    is_id = np.isin(pairs, two_letter)
    characters[is_id, _SPARE] = _BLANK
    return np.where(is_id, pairs, ids)
