"""A scaffold and its fills as one string of letters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.sequences.types import Scaffold


class Joined(NamedTuple):
    """The whole sequence, with one X for a missing fill, and the span of each gap in it."""

    sequence: str
    spans: list[tuple[int, int]]

    @classmethod
    def of(cls, scaffold: Scaffold, fills: Sequence[str]) -> "Joined":
        """`fills` has one fill a gap, or ""."""
        sequence, spans, done = "", [], 0
        for gap, fill in zip(scaffold.gaps, fills, strict=True):
            sequence += scaffold.residues[done : gap.position]
            spans.append((len(sequence), len(sequence) + len(fill or "X")))
            sequence, done = sequence + (fill or "X"), gap.position
        return cls(sequence + scaffold.residues[done:], spans)

    @property
    def known(self) -> NDArray[np.bool_]:
        """Which of its residues are the scaffold's own."""
        known = np.ones(len(self.sequence), bool)
        for start, stop in self.spans:
            known[start:stop] = False
        return known
