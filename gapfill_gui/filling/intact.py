"""A measured intact mass, the state that the molecule was in, and what it should weigh."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from gapfill_gui.common.errors import InputError
from gapfill_gui.filling.completion import complete
from gapfill_gui.filling.results import Candidate
from gapfill_gui.sequences.chemistry import MassScale, is_cysteine_treatment
from gapfill_gui.sequences.modifications import Modification, PlacedModification, read_modification
from gapfill_gui.sequences.residues import AVERAGE_WATER, ISOTOPE_STEP, PROTON, WATER
from gapfill_gui.sequences.types import Scaffold

MAX_DISULFIDES = 99
# Set by hand: how well a deconvolved mass is usually known, given that tables of average atomic
# masses differ by over 10 ppm. The larger of the two counts.
_USUAL_TOLERANCE_DA, _USUAL_TOLERANCE_PPM = 1.0, 30
# Set by hand: masses within this share of the tolerance all but always meet it or miss it together.
_ALIKE_SHARE = 0.1


class Molecule(StrEnum):
    """What was weighed: a chain, a heavy chain's Fd, or those joined to a light chain."""

    CHAIN = "chain"
    FD = "fd"
    FAB = "fab"
    FAB2 = "fab2"
    IGG = "igg"

    @property
    def copies(self) -> int:
        """How many of each chain it holds."""
        return 2 if self in (Molecule.FAB2, Molecule.IGG) else 1

    @property
    def is_paired(self) -> bool:
        """Whether it has a heavy and a light chain, and so has not been reduced."""
        return self not in (Molecule.CHAIN, Molecule.FD)

    @property
    def is_cut(self) -> bool:
        """Whether its heavy chain ends in the hinge."""
        return self not in (Molecule.CHAIN, Molecule.IGG)


class Change(StrEnum):
    """Something that moves a molecule's measured mass from that of its sequence.

    The first three act on every chain that can have them. The others count once for each mention.
    """

    PYROGLUTAMATE = "pyroglutamate"
    MET_LOSS = "met-loss"
    ACETYL = "acetyl"
    OXIDATION = "oxidation"
    DEAMIDATION = "deamidation"
    GLYCATION = "glycation"
    CYSTEINYLATION = "cysteinylation"
    SODIUM = "sodium"
    POTASSIUM = "potassium"
    SULFATE = "sulfate"
    TFA = "tfa"
    PROTON = "proton"
    ISOTOPE_HIGH = "isotope-high"
    ISOTOPE_LOW = "isotope-low"
    # One of the two heavy chains has kept its C-terminal lysine.
    LYSINE = "lysine"
    # The modifications written on the sequence arose in the digest, not in this sample.
    UNMODIFIED = "unmodified"
    # The same, of its cysteines' alkylation alone.
    UNALKYLATED = "unalkylated"


def _known(name: str, residue: str) -> Modification:
    modification = read_modification(name, residue)
    assert modification
    return modification


# Every mass from here on is physical.
_SHIFTS = {
    Change.OXIDATION: _known("Oxidation", "M"),
    Change.DEAMIDATION: _known("Deamidated", "N"),
    Change.GLYCATION: _known("Hex", "K"),
    Change.CYSTEINYLATION: _known("Cysteinyl", "C"),
    Change.SODIUM: Modification("Na for H", 21.981943, average_mass=21.9818),
    Change.POTASSIUM: Modification("K for H", 37.955882, average_mass=38.0904),
    Change.SULFATE: Modification("H2SO4", 97.967379, average_mass=98.0785),
    Change.TFA: Modification("CF3COOH", 113.992864, average_mass=114.0233),
    Change.PROTON: Modification("H+", PROTON),
    Change.ISOTOPE_HIGH: Modification("13C", ISOTOPE_STEP),
    Change.ISOTOPE_LOW: Modification("12C", -ISOTOPE_STEP),
}
_ACETYL = _known("Acetyl", "K")
_PYROGLUTAMATES = {residue: _known("pyroglutamate", residue) for residue in "QE"}
# A disulfide bond costs two hydrogens.
_DISULFIDE = Modification("Disulfide", -2.01565, average_mass=-2.01588)
# What a cysteine carries in the protein itself, and not from a reagent.
_NATIVE_ON_CYSTEINE = "Cysteinyl", "Dehydro"
# Monoisotopic and average masses of hexose, N-acetylhexosamine, fucose and sialic acid.
_SUGARS = (
    (162.052824, 162.1406),
    (203.079373, 203.1925),
    (146.057909, 146.1412),
    (291.095417, 291.2546),
)
_SUGAR_COUNTS = {
    "G0": (3, 4, 0, 0), "G0F": (3, 4, 1, 0), "G0F-GlcNAc": (3, 3, 1, 0), "G1": (4, 4, 0, 0),
    "G1F": (4, 4, 1, 0), "G2": (5, 4, 0, 0), "G2F": (5, 4, 1, 0), "G2FS1": (5, 4, 1, 1),
    "G2FS2": (5, 4, 1, 2), "Man5": (5, 2, 0, 0), "Man6": (6, 2, 0, 0), "Man9": (9, 2, 0, 0),
    # What endoglycosidase S leaves.
    "GnF": (0, 1, 1, 0),
}  # fmt: skip
GLYCANS = {
    name: Modification(name, mass, "N", average)
    for name, counts in _SUGAR_COUNTS.items()
    for mass, average in [np.dot(counts, _SUGARS).tolist()]
}
# Joins the glycans of one glycoform, as in G0F/G1F.
GLYCAN_JOIN = "/"

# In human, mouse, rat and rabbit IgG, the last strand of CH1, and the first of CH2 or the end.
_HINGE = re.compile(r"(?:[VI]DK[KRT]|ELIKR)[VILJ](?P<hinge>.{1,80}?)(?:[VI]F[LIJ]FPP|$)")
_SEQUON = re.compile(r"N(?=[^P][ST])")


@dataclass(frozen=True)
class IntactMass:
    """A molecule's neutral mass, and what is known of its state. Projects store these by name.

    `tolerance` and `disulfides` are None for the usual ones. `glycans` are alternative glycoforms.
    `cysteine` is what the free cysteines carry. `partner` names the other chain of a Fab or an
    IgG, if there are several to choose from, and `ends_with` has the last residues of an Fd.
    """

    mass: float
    average: bool = True
    tolerance: float | None = None
    disulfides: int | None = None
    lysine_loss: bool = False
    glycans: tuple[str, ...] = ()
    cysteine: Modification | None = None
    changes: tuple[Change, ...] = ()
    molecule: Molecule = Molecule.CHAIN
    partner: str = ""
    ends_with: str = ""

    @property
    def window(self) -> float:
        """How far, in Da, the molecule may be from `mass`."""
        usual = max(_USUAL_TOLERANCE_DA, round(self.mass * _USUAL_TOLERANCE_PPM * 1e-6, 1))
        return self.tolerance or usual

    @property
    def scale(self) -> MassScale:
        return MassScale("average" if self.average else "monoisotopic")

    def weigh(self, fill: Candidate) -> float:
        """What a fill adds to one copy of its chain, without the digest's alkylation."""
        return self.scale.weigh(fill.sequence, _unalkylated(fill.modifications))

    def weighs_alike(self, first: Candidate, second: Candidate) -> bool:
        """Whether two fills are too near in mass for this measurement to choose between them."""
        return abs(self.weigh(first) - self.weigh(second)) < _ALIKE_SHARE * self.window


@dataclass(frozen=True)
class Sites:
    """What a molecule's sequence allows it to carry, counted over all copies of its chains.

    `first_residues` has a letter for each chain whose N terminus is not written as modified.
    `written_mass` is that of the modifications on its sequence.
    """

    first_residues: str
    terminal_lysines: int
    cysteines: int
    oxidisable: int
    sequons: int
    written_mass: float

    def bonds(self, intact: IntactMass) -> int:
        """Its disulfides: unless stated, none in a single chain and all possible in a pair."""
        if intact.disulfides is not None:
            return intact.disulfides
        return self.cysteines // 2 if intact.molecule.is_paired else 0


def hinge(residues: str) -> range:
    """The positions of an IgG heavy chain's hinge, where proteases cut it; empty in other chains.

    >>> hinge("NTKVDKKVEPKSCDKTHTCPPCPAPELLGGPSVFLFPPK")
    range(8, 32)
    """
    found = _HINGE.search(residues)
    return range(*found.span("hinge")) if found else range(0)


def _weighed_length(residues: str, intact: IntactMass) -> int:
    if (
        intact.molecule.is_cut
        and intact.ends_with
        and (start := residues.rfind(intact.ends_with)) >= 0
    ):
        return start + len(intact.ends_with)
    return len(residues)


def _unalkylated(written: Sequence[PlacedModification]) -> tuple[PlacedModification, ...]:
    return tuple(
        placed
        for placed in written
        if not is_cysteine_treatment(placed) or placed.modification.name in _NATIVE_ON_CYSTEINE
    )


def is_written_alkylated(chain: Scaffold) -> bool:
    return _unalkylated(chain.modifications) != chain.modifications


def as_weighed(scaffold: Scaffold, fills: Sequence[Candidate | None]) -> Scaffold:
    """The chain with its fills, less the alkylation that those took over from the digest."""
    bare = [f and replace(f, modifications=_unalkylated(f.modifications)) for f in fills]
    return complete(scaffold, bare)


def weigh_sequences(chains: Sequence[Scaffold], intact: IntactMass) -> tuple[float, Sites]:
    """The molecule's mass as its gapless chains are written, reduced; and what it can carry."""
    scale, copies = intact.scale, intact.molecule.copies
    mass = written_mass = 0.0
    first_residues = ""
    lysines = cysteines = oxidisable = sequons = 0
    for chain in chains:
        residues = chain.residues[: _weighed_length(chain.residues, intact)]
        written = tuple(each for each in chain.modifications if each.position < len(residues))
        # A pair of chains is held together by its cysteines, whatever was written on them.
        if intact.molecule.is_paired or Change.UNALKYLATED in intact.changes:
            written = _unalkylated(written)
        mass += scale.weigh(residues) + (AVERAGE_WATER if intact.average else WATER)
        written_mass += sum(scale.shift(placed.modification) for placed in written)
        if not any(p.terminus == "N" or p.modification.n_terminal_only for p in written):
            first_residues += residues[:1]
        lysines += residues.endswith("K") and not intact.molecule.is_cut
        taken = {p.position for p in written if residues[p.position] == "C" and not p.terminus}
        cysteines += residues.count("C") - len(taken)
        oxidisable += residues.count("M") + residues.count("W")
        sequons += len(_SEQUON.findall(residues))
    return copies * (mass + written_mass), Sites(
        copies * first_residues,
        copies * lysines,
        copies * cysteines,
        copies * oxidisable,
        copies * sequons,
        copies * written_mass,
    )


def check_state(chains: Sequence[Scaffold], intact: IntactMass) -> None:
    """Raise `InputError` if these chains cannot be as the molecule is said to have been."""
    ending = intact.ends_with
    if intact.molecule.is_cut and not any(ending in chain.residues for chain in chains):
        raise InputError(f"It is said to end in {ending}, which the sequence does not hold.")
    _, sites = weigh_sequences(chains, intact)
    if 2 * sites.bonds(intact) > sites.cysteines:
        most = sites.cysteines // 2
        raise InputError(f"The sequence has cysteines for at most {most} of the disulfides.")


def carried_mass(sites: Sites, form: IntactMass) -> float:
    """What one state of the molecule, with at most one glycoform, adds to `weigh_sequences`."""
    scale, bonds = form.scale, sites.bonds(form)
    total = bonds * scale.shift(_DISULFIDE)
    if form.cysteine:
        total += max(sites.cysteines - 2 * bonds, 0) * scale.shift(form.cysteine)
    if form.lysine_loss:
        total -= sites.terminal_lysines * scale.weigh("K")
    for glycoform in form.glycans:
        total += sum(scale.shift(GLYCANS[name]) for name in glycoform.split(GLYCAN_JOIN))
    return total + sum(_change_mass(change, sites, scale) for change in form.changes)


def _change_mass(change: Change, sites: Sites, scale: MassScale) -> float:
    first = sites.first_residues
    match change:
        case Change.PYROGLUTAMATE:
            # Glutamine cyclises far sooner than glutamate does.
            residue = "Q" if "Q" in first else "E"
            return first.count(residue) * scale.shift(_PYROGLUTAMATES[residue])
        case Change.MET_LOSS:
            return -first.count("M") * scale.weigh("M")
        case Change.ACETYL:
            return len(first) * scale.shift(_ACETYL)
        case Change.LYSINE:
            return scale.weigh("K")
        case Change.UNMODIFIED:
            return -sites.written_mass
        case Change.UNALKYLATED:
            # It frees cysteines, and so `weigh_sequences` has counted it.
            return 0
    return scale.shift(_SHIFTS[change])
