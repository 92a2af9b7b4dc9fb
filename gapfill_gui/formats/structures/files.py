"""Protein chains from PDB and mmCIF files."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.common.files import decode, read_bytes, unpack
from gapfill_gui.formats.kinds import Kind, identify_bytes
from gapfill_gui.formats.structures.atom_tables import AtomField, AtomTable, read_atoms
from gapfill_gui.formats.structures.confidence import plddt_scale
from gapfill_gui.formats.structures.limits import MAX_CHAIN_RESIDUES, MAX_CHAINS, MAX_FILE_MB
from gapfill_gui.formats.structures.residue_names import describe_residues
from gapfill_gui.formats.structures.residue_table import ResidueTable, optional_numbers
from gapfill_gui.structures.geometry import MAX_ALPHA_STEP, breaks, length
from gapfill_gui.structures.types import Chain

_TERMINAL_OXYGENS = frozenset(b"OXT OT1 OT2 OC1 OC2 O1 O2".split())
# In angstrom. Physical: C-alpha atoms are 2.9 apart across a cis bond, and 3.8 otherwise.
_SHORTEST_ALPHA_STEP = 2.5
# Set by hand. A folded chain has one or two residues in each cube of this edge that it reaches;
# a long one with more than `_MOST_IN_A_CUBE` on average would only exhaust the contact search.
_CUBE_EDGE = 5
_MOST_IN_A_CUBE = 5
_LONG_CHAIN = 500


class ChainLocation(NamedTuple):
    """Where a chain is in its file: its id there, any segment that tells it from others of that
    id, and each residue's rows of the atom table."""

    chain_id: str
    segment: str
    extents: NDArray[np.integer]


@dataclass(frozen=True)
class Structure:
    """The first model's protein chains, with unique names. `skipped` is (chain, reason)."""

    chains: tuple[Chain, ...]
    skipped: tuple[tuple[str, str], ...]
    notes: tuple[str, ...]
    atoms: AtomTable
    origins: dict[str, ChainLocation]

    def title_of(self, chain_name: str) -> str:
        """What the header calls a chain's molecule, or else the whole entry."""
        return self.atoms.titles.of(self.origins[chain_name].chain_id)


def read_structure(path: str | Path) -> Structure:
    """The protein chains of a PDB or mmCIF file, gzipped or not."""
    path = Path(path)
    return parse_structure(read_bytes(path), path.name)


def parse_structure(data: bytes, name: str) -> Structure:
    """As `read_structure`, for a file's content. Without a protein chain, says what it holds."""
    data = unpack(data, name)
    if len(data) > MAX_FILE_MB * 2**20:
        raise LimitError(name, MAX_FILE_MB, "MB for a structure")
    try:
        text = decode(data, name)
    except InputError as error:
        raise _without_atoms(data, name) from error
    atoms = read_atoms(text, name)
    if not len(atoms.names):
        raise _without_atoms(data, name)
    residues = ResidueTable(atoms, name)
    groups = list(islice(_chain_groups(residues, atoms), MAX_CHAINS + 1))
    if len(groups) > MAX_CHAINS:
        raise LimitError(name, MAX_CHAINS, "protein chains")
    skipped = _other_chains(atoms, residues, {residues.chains[group[0]] for group in groups})
    if not groups:
        held = Counter(kind for _, kind in skipped)
        listed = [f"{count} {kind} chains" if count > 1 else kind for kind, count in held.items()]
        raise InputError(f"{name} has no protein chain: only {', '.join(listed) or 'solvent'}.")

    skipped = [(chain, f"{kind}, not protein") for chain, kind in skipped]
    notes = [f"model 1 of {atoms.models} used"] if atoms.models > 1 else []
    plddt = _plddt(atoms, residues, groups, notes)
    chains, origins = [], {}
    for group, label, segment in zip(groups, *_names(residues, groups), strict=True):
        backbone, positions = residues.backbone[group], group.tolist()
        if fault := _fault(backbone[:, 1]):
            skipped.append((label, fault))
            continue
        sequence = "".join([residues.letters[i] for i in positions])
        numbers = tuple([residues.numbers[i] for i in positions])
        confidence = None if plddt is None else plddt[group]
        chains.append(Chain(label, sequence, backbone, numbers, confidence))
        origins[label] = ChainLocation(residues.chains[group[0]], segment, residues.extents[group])
    if not chains:
        raise InputError(f"{name} has no usable protein chain: {skipped[-1][1]}.")
    return Structure(tuple(chains), tuple(skipped), tuple(notes), atoms, origins)


def _without_atoms(data: bytes, name: str) -> InputError:
    identity = identify_bytes(data, name)
    if identity.kind is Kind.STRUCTURE:
        return InputError(f"{name} has a header but no coordinates. Download the full entry.")
    return identity.refusal(name, "a structure")


def _chain_groups(residues: ResidueTable, atoms: AtomTable) -> Iterator[NDArray[np.intp]]:
    """The residues of each chain. Several chains may share an id, or have none."""
    ids = np.array(residues.chains)
    for chain_id in dict.fromkeys(residues.chains):
        members = np.flatnonzero(ids == chain_id)
        pieces = np.split(members, breaks(residues.backbone[members, 1]) + 1)
        # A free amino acid, or a ligand built on one, is bonded to nothing and stands apart.
        bound = [i for i, p in enumerate(pieces) if len(p) > 2 or not residues.hetero[p].all()]
        group: list[NDArray[np.intp]] = []
        seen: set[str] = set()
        for piece in pieces[bound[0] : bound[-1] + 1] if bound else ():
            numbers = {residues.numbers[i] for i in piece.tolist()}
            restarts = 2 * len(numbers & seen) > min(len(numbers), len(seen))
            if group and (restarts or (not chain_id and _ends(residues, atoms, group[-1], piece))):
                yield np.concatenate(group)
                group, seen = [], set()
            group.append(piece)
            seen |= numbers
        if group:
            yield np.concatenate(group)


def _ends(residues: ResidueTable, atoms: AtomTable, before: NDArray, after: NDArray) -> bool:
    """Whether an unnamed chain ends at this break: by segment, TER record or terminal oxygen."""
    last, first = before[-1], after[0]
    start, stop = residues.extents[last]
    records = np.searchsorted(atoms.terminated, (start, residues.extents[first, 0]), "right")
    return (
        residues.segments[last] != residues.segments[first]
        or records[0] != records[1]
        or not _TERMINAL_OXYGENS.isdisjoint(atoms.names[start:stop].tolist())
    )


def _names(residues: ResidueTable, groups: list[NDArray[np.intp]]) -> tuple[list[str], list[str]]:
    """A unique name for each chain, and its segment where the id alone is not enough."""
    places = [(residues.chains[group[0]], residues.segments[group[0]]) for group in groups]
    ids, sharing = Counter(chain_id for chain_id, _ in places), Counter(places)
    names: dict[str, None] = {}
    segments = []
    for chain_id, segment in places:
        telling = ids[chain_id] > 1 and sharing[chain_id, segment] == 1
        # CHARMM-GUI calls chain A "PROA".
        from_charmm = len(segment) == 4 and segment.startswith("PRO") and (telling or not chain_id)
        wanted = segment[3] if from_charmm else segment if telling and not chain_id else chain_id
        name, copy = wanted, 1
        while name in names or (name != chain_id and name in ids and not from_charmm):
            copy += 1
            name = f"{wanted or '_'}-{copy}"
        names[name] = None
        segments.append(segment if telling else "")
    return list(names), segments


def _other_chains(
    atoms: AtomTable, residues: ResidueTable, proteins: set[str]
) -> list[tuple[str, str]]:
    """The chains without protein, and what each is."""
    starts = residues.others if proteins else atoms.starts
    contents = defaultdict(set)
    for chain_id, name in zip(
        atoms.values(AtomField.CHAIN, starts), atoms.values(AtomField.RESIDUE, starts), strict=True
    ):
        contents[chain_id].add(name)
    kinds = ((i, describe_residues(names)) for i, names in contents.items() if i not in proteins)
    return [(chain_id, kind) for chain_id, kind in kinds if kind]


def _fault(alpha_carbons: NDArray[np.float32]) -> str | None:
    """Why a chain cannot be used, if it cannot."""
    if len(alpha_carbons) > MAX_CHAIN_RESIDUES:
        what = f"a chain of {len(alpha_carbons):,}"
        return str(LimitError(what, MAX_CHAIN_RESIDUES, "residues")).rstrip(".")
    steps = np.sort(length(np.diff(alpha_carbons, axis=0)))
    if len(steps) > 4:
        median = steps[len(steps) // 2]
        if not _SHORTEST_ALPHA_STEP < median < MAX_ALPHA_STEP:
            return f"its C-alpha atoms are {median:.1f} Å apart, not 3.8 (are the units angstrom?)"
    if len(steps) > _LONG_CHAIN:
        cubes = np.unique(alpha_carbons // _CUBE_EDGE, axis=0)
        if len(steps) > _MOST_IN_A_CUBE * len(cubes):
            return "its atoms lie on top of each other"
    return None


def _plddt(
    atoms: AtomTable, residues: ResidueTable, groups: list[NDArray[np.intp]], notes: list[str]
) -> NDArray[np.float32] | None:
    """Each residue's pLDDT from 0 to 100, if that is what the B-factor column holds."""
    if atoms.predicted is False:
        return None
    present = residues.rows >= 0
    values = np.full(present.shape, np.nan, np.float32)
    values[present] = optional_numbers(atoms, AtomField.B_FACTOR, residues.rows[present])
    traces = [residues.backbone[group, 1] for group in groups]
    scale = plddt_scale(values[np.concatenate(groups)], traces, atoms.predicted)
    if scale == 100:
        notes.append("pLDDT rescaled from 0-1 to 0-100")
    elif scale and not atoms.predicted:
        notes.append("B-factor column read as pLDDT")
    return values[:, 1] * np.float32(scale) if scale else None
