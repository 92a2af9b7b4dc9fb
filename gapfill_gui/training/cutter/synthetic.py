"""Chains as predictors give them: real domains, joined by linkers, with tails and pLDDT.

Crystallised chains lack most of what a full-length model has between and around its domains. Every
piece here is cut from a real structure, so that only its place tells a linker from a loop. All
shares, lengths and pLDDT values are set by hand.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from gapfill_gui.structures.geometry import breaks, dot, length, unit
from gapfill_gui.structures.types import Coordinates
from gapfill_gui.training.cutter.labelled import NO_DOMAIN, LabelledChain

# Physical: angstrom between bonded C-alpha atoms.
_STEP = 3.8
# In angstrom: the least distance between two pieces, and that of a contact.
_CLASH, _TOUCHING = 4.2, 8
# The places tried for each piece.
_POSES = 10
# Angstrom from end to end, for each residue of a stretch that passes for coil.
_LEAST_COIL_RISE = 2.3
# A linker this short is shared between its domains, as CATH would.
_LONGEST_SHARED_LINKER = 6
_DOMAIN_PLDDT, _COIL_PLDDT, _HELIX_PLDDT = (80, 95), (30, 85), (50, 92)


class ChainBuilder:
    """Makes chains from the `units` that `draw` gives, and from real lone `helices`."""

    def __init__(
        self,
        draw: Callable[[], LabelledChain],
        helices: Sequence[Coordinates],
        rng: np.random.Generator,
    ) -> None:
        self._draw, self._helices, self._rng = draw, helices, rng

    def chain(self) -> LabelledChain:
        """One to six units, which are sometimes copies of one, as in a string of repeats."""
        rng = self._rng
        count = rng.choice([1, 2, 3, 4, 6], p=[0.4, 0.35, 0.15, 0.06, 0.04])
        units = [self._draw() for _ in range(count)]
        if rng.random() < 0.2 and len(units[0].points) < 150:
            units = units[:1] * count
        pieces = self._loose(0.7)
        for index, each in enumerate(units):
            pieces += self._loose(0.6) if index else []
            pieces.append(self._with_plddt(each, _DOMAIN_PLDDT))
        pieces += self._loose(0.6)
        chain, packed = pieces[0], rng.random() < 0.5
        for piece in pieces[1:]:
            chain = self._extended(chain, piece, packed and bool(piece.codes))
        chain = _with_short_linkers_shared(chain)
        return chain if rng.random() < 0.6 else chain._replace(plddt=None)

    def _loose(self, chance: float) -> list[LabelledChain]:
        """A tail or a linker, perhaps of no pieces: coil, with lone helices in it."""
        rng, pieces = self._rng, []
        for _ in range(rng.geometric(0.4) if rng.random() < chance else 0):
            is_helix = rng.random() < 0.3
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

    def _extended(self, chain: LabelledChain, piece: LabelledChain, packed: bool) -> LabelledChain:
        """The chain with a piece bonded to its end, or without it if every pose clashes.

        The pose is the first that fits or, if `packed`, the one with most contacts.
        """
        best, most = None, -1
        for pose in self._poses(chain.points, piece.points):
            distances = cdist(chain.points, pose)
            distances[-1, 0] = np.inf
            contacts = int((distances < _TOUCHING).sum())
            if distances.min() > _CLASH and contacts > most:
                best, most = pose, contacts
                if not packed:
                    break
        if best is None:
            return chain
        assert chain.plddt is not None
        assert piece.plddt is not None
        labels = np.where(piece.labels == NO_DOMAIN, NO_DOMAIN, piece.labels + len(chain.codes))
        return LabelledChain(
            np.concatenate([chain.points, best]),
            np.concatenate([chain.labels, labels]),
            [*chain.codes, *piece.codes],
            np.concatenate([chain.plddt, piece.plddt]),
        )

    def _poses(self, fixed: Coordinates, points: Coordinates) -> NDArray[np.float32]:
        """[pose, residue, xyz]: random turns of `points`, with a protein's angles at the bond."""
        tried = 16 * _POSES
        turns = Rotation.random(tried, rng=self._rng).as_matrix()
        bonds = unit(self._rng.normal(size=(tried, 3)))
        before, after = unit(fixed[-1] - fixed[-2]), turns @ unit(points[1] - points[0])
        # The angle at a C-alpha atom is 90 to 145 degrees.
        cosines = np.stack([dot(bonds, before), dot(bonds, after)])
        kept = np.flatnonzero(((cosines > 0) & (cosines < 0.82)).all(axis=0))[:_POSES]
        starts = fixed[-1] + _STEP * bonds[kept, None]
        return ((points - points[0]) @ turns[kept].swapaxes(1, 2) + starts).astype(np.float32)


def _with_short_linkers_shared(chain: LabelledChain) -> LabelledChain:
    """Each residue of a short linker or tail goes to the nearest domain along the chain."""
    labels, size = chain.labels.copy(), len(chain.labels)
    edges = np.flatnonzero(np.diff(labels == NO_DOMAIN, prepend=False, append=False))
    for start, stop in edges.reshape(-1, 2):
        if stop - start <= _LONGEST_SHARED_LINKER and stop - start < size:
            middle = start if start == 0 else stop if stop == size else (start + stop) // 2
            labels[start:middle], labels[middle:stop] = labels[start - 1], labels[stop % size]
    return chain._replace(labels=labels)
