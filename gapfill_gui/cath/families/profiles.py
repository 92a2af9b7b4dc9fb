"""The profiles of CATH's superfamilies, and the search of them for a domain."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.families.alignment import Vectors, align, stack_padded
from gapfill_gui.cath.names import Depth, level
from gapfill_gui.common.layers import Dense, Weights
from gapfill_gui.structures.geometry import unit

# Set by hand, on held-out domains: how far short of the best a prototype's cosine may fall for its
# profile to be aligned; the most that are; and the most of one superfamily.
_COSINE_WINDOW = 0.12
_MOST_ALIGNED = 16
_MOST_OF_A_SUPERFAMILY = 3

# Profiles and prototypes are stored in four bits a number, as whole steps from -7.5 to 7.5.
_MIDDLE = 7.5
_STEPS_IN_BYTE = np.float32(np.transpose(np.divmod(np.arange(256), 16))) - np.float32(_MIDDLE)
# The step, in standard deviations, at which 16 levels best fit a normal distribution.
_STEP = 0.335


def packed(name: str, rows: Vectors) -> dict[str, NDArray]:
    """The arrays in which a model file keeps `rows`, with two numbers to a byte."""
    step = _STEP * np.sqrt(np.square(rows).mean())
    levels = np.rint(rows / step + _MIDDLE).clip(0, 15).astype(np.uint8)
    return {name: 16 * levels[:, ::2] + levels[:, 1::2], f"{name}_step": np.asarray(step)}


def _unpacked(arrays: Weights, name: str, rows: slice = slice(None)) -> Vectors:
    codes = arrays[name][rows]
    return (_STEPS_IN_BYTE * arrays[f"{name}_step"]).take(codes, axis=0).reshape(len(codes), -1)


class Hits(NamedTuple):
    """The shortlisted profiles of one domain, with their alignment scores."""

    profiles: NDArray[np.intp]
    cosines: Vectors
    scores: Vectors
    columns: Vectors  # [profile, column, width]


class Profiles:
    """Each profile stands for a cluster of one superfamily's domains.

    It has columns to align to, and a prototype: the mean of its domains' signatures. A signature is
    a summary, projected onto the directions that best tell superfamilies apart.

    For each profile: `superfamily` and `topology`, as indices of the `codes` of that depth;
    `members`, the domains in its cluster; `lengths`, in columns.
    """

    def __init__(self, arrays: Weights, superfamilies: Sequence[str]) -> None:
        self._arrays = arrays
        self._projection = Dense(*(a.astype(np.float32) for a in Dense.named(arrays, "signature")))
        self._prototypes = _unpacked(arrays, "prototypes")
        self._starts = arrays["starts"]
        self.lengths, self.members = np.diff(self._starts), arrays["members"]
        topologies, parents = np.unique(
            [level(code, Depth.TOPOLOGY) for code in superfamilies], return_inverse=True
        )
        self.codes = {Depth.TOPOLOGY: topologies.tolist(), Depth.SUPERFAMILY: list(superfamilies)}
        self.superfamily = arrays["superfamily"]
        self.topology = parents[self.superfamily]
        self.superfamily_size = np.bincount(self.superfamily, self.members)[self.superfamily]
        self.superfamilies_in_topology = np.bincount(parents)[self.topology]

    def cosines(self, summary: Vectors) -> Vectors:
        """How near the domain's signature is to each prototype."""
        return self._prototypes @ unit(self._projection(summary))

    def search(self, vectors: Vectors, cosines: Vectors) -> Hits:
        chosen = self._shortlist(cosines)
        spans = (slice(*self._starts[profile : profile + 2]) for profile in chosen)
        columns = stack_padded([_unpacked(self._arrays, "columns", span) for span in spans])
        return Hits(chosen, cosines[chosen], align(vectors[None], columns).scores[:, 0], columns)

    def _shortlist(self, cosines: Vectors) -> NDArray[np.intp]:
        """The nearest profiles and, to measure the best one's lead, its nearest rivals."""
        near = np.flatnonzero(cosines >= cosines.max() - _COSINE_WINDOW)
        taken: Counter[int] = Counter()
        chosen = []
        for profile in near[np.argsort(-cosines[near])]:
            taken[self.superfamily[profile]] += 1
            if taken[self.superfamily[profile]] <= _MOST_OF_A_SUPERFAMILY:
                chosen.append(profile)
            if len(chosen) == _MOST_ALIGNED:
                break
        rivals = [
            np.where(groups == groups[chosen[0]], -np.inf, cosines).argmax()
            for groups in (self.superfamily, self.topology)
        ]
        return np.unique([*chosen, *rivals])
