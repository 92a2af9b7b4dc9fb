"""A sequence that is changed step by step, and remembers what each residue was."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.reads.changes import Change


@dataclass(frozen=True)
class Draft:
    """A sequence being revised. `origins` has each residue's place in the first draft, or -1.

    `chances` has a value for each bond and end of the first draft: the least probability of any
    change that has touched it.
    """

    sequence: str
    origins: NDArray[np.int64]
    chances: Doubles

    @classmethod
    def of(cls, sequence: str) -> "Draft":
        return cls(sequence, np.arange(len(sequence)), np.ones(len(sequence) + 1))

    def changed(self, changes: Mapping[Change, float]) -> "Draft":
        """With these changes made, each of which has a probability."""
        sequence, origins, chances = self.sequence, self.origins, self.chances.copy()
        for (start, stop, text), chance in sorted(changes.items(), reverse=True):
            bond = origins[:start].max(initial=-1) + 1
            chances[bond] = min(chances[bond], chance)
            sequence = sequence[:start] + text + sequence[stop:]
            origins = np.r_[origins[:start], np.full(len(text), -1), origins[stop:]]
        return Draft(sequence, origins, chances)

    def carried_on(self, marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Marks on the first draft's residues, for this one's. A new residue has none."""
        return np.append(marked, False)[self.origins]

    def carried_back(self, values: NDArray, otherwise: NDArray) -> NDArray:
        """A value for each residue of the first draft: its own in this one, if it is still here."""
        kept, carried = self.origins >= 0, otherwise.copy()
        carried[self.origins[kept]] = values[kept]
        return carried

    def differences(self, first: str) -> Iterator[tuple[Change, slice]]:
        """Each change from the first draft to this one, and where it lies in this one."""
        kept = np.flatnonzero(self.origins >= 0)
        pairs = zip(self.origins[kept].tolist(), kept.tolist(), strict=True)
        ends = [(-1, -1), *pairs, (len(first), len(self.sequence))]
        for (start, now_start), (stop, now_stop) in pairwise(ends):
            was, now = first[start + 1 : stop], self.sequence[now_start + 1 : now_stop]
            if was != now:
                yield Change(start + 1, stop, now), slice(now_start + 1, now_stop)
