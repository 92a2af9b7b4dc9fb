"""Chains as predictors give them: real domains, joined by linkers, with tails and pLDDT.

Crystallised chains seldom have more than two domains, and lack most of what a full-length model
has between and around them. Every piece here is cut from a real structure, so that only its place
tells a linker from a loop. All shares, lengths and pLDDT values are set by hand.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from gapfill_gui.structures.contacts import tertiary_contacts
from gapfill_gui.structures.geometry import breaks, length
from gapfill_gui.structures.plausibility import has_core
from gapfill_gui.structures.types import MIN_DOMAIN_RESIDUES, Coordinates
from gapfill_gui.training.cutter.joints import Joints
from gapfill_gui.training.cutter.labelled import NO_DOMAIN, LabelledChain

# By the number of units in a chain, its share.
_UNIT_COUNTS = {1: 0.28, 2: 0.34, 3: 0.2, 4: 0.11, 6: 0.07}
# In residues. A chain gets no more units once it is this long; a repeat is shorter than that.
_LONGEST_CHAIN, _LONGEST_REPEAT = 600, 130
# The poses tried for a piece. Packed domains then touch about as widely as real neighbours.
_LOOSE_TRIES, _PACKED_TRIES = 6, 400
# Angstrom from end to end, for each residue of a stretch that passes for coil.
_LEAST_COIL_RISE = 2.3
# A linker this short is shared between its domains, as CATH would.
_LONGEST_SHARED_LINKER = 6
_DOMAIN_PLDDT, _COIL_PLDDT, _HELIX_PLDDT = (80, 95), (30, 90), (50, 92)
# Lone helices, which CATH has as domains. Here they are parts of tails and linkers.
SINGLE_HELIX = "1.20.5."
# The domains that joints are taken from.
_JOINT_SOURCES = 300


class ChainBuilder:
    """Makes chains from the units that `draw` gives. Repeats, helices and joints are `singles`'."""

    def __init__(
        self,
        draw: Callable[[], LabelledChain],
        singles: Sequence[LabelledChain],
        rng: np.random.Generator,
    ) -> None:
        self._draw, self._rng = draw, rng
        self._joints = Joints([draw().points for _ in range(_JOINT_SOURCES)], rng)
        self._helices: list[Coordinates] = []
        self._families = defaultdict(list)
        for each in singles:
            self._families[each.codes[0]].append(each)
            if each.codes[0].startswith(SINGLE_HELIX) and not has_core(each.points):
                self._helices.append(each.points)

    def chain(self) -> LabelledChain:
        rng = self._rng
        pieces = self._loose(0.7)
        for index, unit in enumerate(self._units()):
            pieces += self._loose(0.3) if index else []
            pieces.append(self._with_plddt(_without_free_ends(unit), _DOMAIN_PLDDT))
        pieces += self._loose(0.6)
        chain = pieces[0]
        for piece in pieces[1:]:
            if not piece.codes or len(chain.points) < _LONGEST_CHAIN:
                is_packed = rng.random() < (0.75 if piece.codes else 0.15)
                chain = self._extended(chain, piece, _PACKED_TRIES if is_packed else _LOOSE_TRIES)
        if not chain.codes:
            return self.chain()
        chain = _with_short_linkers_shared(chain)
        return chain if rng.random() < 0.6 else chain._replace(plddt=None)

    def _units(self) -> list[LabelledChain]:
        """A small domain is often followed by more of its superfamily, as in a string of Igs."""
        rng, units = self._rng, [self._draw()]
        for _ in range(rng.choice(list(_UNIT_COUNTS), p=list(_UNIT_COUNTS.values())) - 1):
            last = units[-1]
            if len(last.codes) == 1 and len(last.points) < _LONGEST_REPEAT and rng.random() < 0.4:
                family = self._families[last.codes[0]]
                units.append(family[rng.integers(len(family))])
            else:
                units.append(self._draw())
        return units

    def _loose(self, chance: float) -> list[LabelledChain]:
        """A tail or a linker, perhaps of no pieces: coil, with lone helices in it."""
        rng, pieces = self._rng, []
        for _ in range(rng.geometric(0.5) if rng.random() < chance else 0):
            is_helix = rng.random() < 0.35
            points = self._helix() if is_helix else self._coil()
            piece = LabelledChain(points, np.full(len(points), NO_DOMAIN), ())
            pieces.append(self._with_plddt(piece, _HELIX_PLDDT if is_helix else _COIL_PLDDT))
        return pieces

    def _helix(self) -> Coordinates:
        helix = self._helices[int(self._rng.integers(len(self._helices)))]
        return self._window(helix, 10 + self._rng.geometric(1 / 16))

    def _coil(self) -> Coordinates:
        while True:
            points = self._window(self._draw().points, int(self._rng.integers(3, 13)))
            rise = length(points[-1] - points[0]) / (len(points) - 1)
            if rise > _LEAST_COIL_RISE and not len(breaks(points)):
                return points

    def _window(self, points: Coordinates, size: int) -> Coordinates:
        return points[self._rng.integers(max(len(points) - size, 0) + 1) :][:size]

    def _with_plddt(self, piece: LabelledChain, limits: tuple[int, int]) -> LabelledChain:
        plddt = self._rng.normal(self._rng.uniform(*limits), 3, len(piece.points))
        return piece._replace(plddt=plddt.astype(np.float32))

    def _extended(self, chain: LabelledChain, piece: LabelledChain, tries: int) -> LabelledChain:
        """The chain with a piece bonded to its end, or without it if every pose clashes."""
        added = self._joints.bonded(chain.points, piece.points, tries)
        if added is None:
            return chain
        assert chain.plddt is not None
        assert piece.plddt is not None
        joint = len(added) - len(piece.points)
        labels = np.where(piece.labels == NO_DOMAIN, NO_DOMAIN, piece.labels + len(chain.codes))
        return LabelledChain(
            np.concatenate([chain.points, added]),
            np.concatenate([chain.labels, np.full(joint, NO_DOMAIN), labels]),
            [*chain.codes, *piece.codes],
            np.concatenate(
                [chain.plddt, np.linspace(chain.plddt[-1], piece.plddt[0], joint), piece.plddt]
            ),
        )


def _without_free_ends(unit: LabelledChain) -> LabelledChain:
    """CATH's domains end in half a linker, which would hold the next one away."""
    held = np.flatnonzero(tertiary_contacts(unit.points))
    if len(held) < MIN_DOMAIN_RESIDUES or len(unit.codes) > 1:
        return unit
    return unit.part(np.arange(held[0], held[-1] + 1))


def _with_short_linkers_shared(chain: LabelledChain) -> LabelledChain:
    """Each residue of a short linker or tail goes to the nearest domain along the chain."""
    labels, size = chain.labels.copy(), len(chain.labels)
    edges = np.flatnonzero(np.diff(labels == NO_DOMAIN, prepend=False, append=False))
    for start, stop in edges.reshape(-1, 2):
        if stop - start <= _LONGEST_SHARED_LINKER and stop - start < size:
            middle = start if start == 0 else stop if stop == size else (start + stop) // 2
            labels[start:middle], labels[middle:stop] = labels[start - 1], labels[stop % size]
    return chain._replace(labels=labels)
