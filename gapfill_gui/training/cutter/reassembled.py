"""Real chains of several domains, put together again from the table of single domains.

The table has moved each domain to the origin, but has not turned it. So one peptide bond between
two domains of a chain fixes where they lie. That gives four times as many real interfaces as the
table of chains holds.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from gapfill_gui.formats.cath_folder import Row
from gapfill_gui.structures.geometry import breaks, dot, frames, length, unit
from gapfill_gui.structures.types import Chain, Coordinates
from gapfill_gui.training.cutter.labelled import LabelledChain

# Physical. The C-N bond in angstrom, and its angle with the N-CA bond that follows.
_PEPTIDE_BOND = 1.33
_ANGLE_AT_NITROGEN = np.radians(122)
# Set by hand: the middle of the usual range. Within that range, a domain is under 1 angstrom out.
_PHI = np.radians(-90)
# Set by hand. Across a trans peptide, the bonds CA-C and N-CA are parallel to within 10 degrees.
_LEAST_COSINE = np.cos(np.radians(22))
# Set by hand, in angstrom between C-alpha atoms.
_CLASH = 3.3
_TOUCHING = 8
_BONDED = 5.2
_NITROGEN, _ALPHA, _CARBON = range(3)


def reassembled_chains(domains: Iterable[tuple[Row, Chain]]) -> dict[str, LabelledChain]:
    """By the chain's id, each chain of which two or more of these domains can be joined."""
    by_chain = defaultdict(list)
    for row, domain in domains:
        # A domain's id is its chain's and two digits.
        by_chain[row["id"][:-2]].append((row["id"], row["cath"], domain.backbone))
    chains = {}
    for name, found in by_chain.items():
        _, codes, backbones = zip(*sorted(found, key=lambda each: each[0]), strict=True)
        placed = _placed(backbones)
        if len(placed) > 1:
            points, labels = _in_chain_order([each[:, _ALPHA] for each in placed.values()])
            chains[name] = LabelledChain(points, labels, [codes[index] for index in placed])
    return chains


def _placed(backbones: Sequence[Coordinates]) -> dict[int, Coordinates]:
    """By their index, the first domain and those that join on to it, moved to where they lie."""
    placed = {0: backbones[0]}
    for _ in backbones[1:]:
        for index, backbone in enumerate(backbones):
            if index not in placed:
                shift = _best_shift(list(placed.values()), backbone)
                if shift is not None:
                    placed[index] = backbone + shift
    return placed


def _best_shift(placed: Sequence[Coordinates], backbone: Coordinates) -> NDArray | None:
    """Of the moves that bond a domain to those placed without a clash, the one that packs best."""
    others = np.concatenate(placed)[:, _ALPHA]
    best, most = None, 0
    for fixed in placed:
        for shift in (*_bonding_shifts(fixed, backbone), *-_bonding_shifts(backbone, fixed)):
            distances = cdist(others, backbone[:, _ALPHA] + shift)
            contacts = int((distances < _TOUCHING).sum())
            if distances.min() > _CLASH and contacts > most:
                best, most = shift, contacts
    return best


def _bonding_shifts(before: Coordinates, after: Coordinates) -> NDArray[np.float32]:
    """The moves of `after` that bond the start of one of its segments to an end in `before`."""
    ends = before[np.append(breaks(before[:, _ALPHA]), -1)]
    starts = after[np.append(0, breaks(after[:, _ALPHA]) + 1)]
    nitrogen, alpha, carbon = starts.swapaxes(0, 1)
    axis, normal, across = frames(alpha - nitrogen, carbon - alpha).swapaxes(0, 1)
    sideways = np.cos(_PHI) * normal - np.sin(_PHI) * across
    bond = np.cos(_ANGLE_AT_NITROGEN) * axis + np.sin(_ANGLE_AT_NITROGEN) * sideways
    shifts = ends[:, None, _CARBON] - (nitrogen + _PEPTIDE_BOND * bond)
    last_bonds = unit(ends[:, _CARBON] - ends[:, _ALPHA])
    fits = (dot(last_bonds[:, None], axis) > _LEAST_COSINE) & np.isfinite(shifts).all(axis=-1)
    return shifts[fits].astype(np.float32)


def _in_chain_order(domains: Sequence[Coordinates]) -> tuple[Coordinates, NDArray[np.intp]]:
    """The segments end to end, and their labels. Each goes on to the one that it is bonded to."""
    waiting = {n: np.split(points, breaks(points) + 1) for n, points in enumerate(domains)}
    ends = np.array([segment[-1] for segments in waiting.values() for segment in segments])
    current = max(waiting, key=lambda n: min(length(ends - domains[n][0]).min(), _BONDED))
    points, labels = [], []
    while True:
        points.append(waiting[current].pop(0))
        labels += [current] * len(points[-1])
        waiting = {n: segments for n, segments in waiting.items() if segments}
        if not waiting:
            return np.concatenate(points), np.array(labels)
        steps = {n: length(segments[0][0] - points[-1][-1]) for n, segments in waiting.items()}
        nearest = min(steps, key=steps.__getitem__)
        if steps[nearest] < _BONDED or current not in waiting:
            current = nearest
