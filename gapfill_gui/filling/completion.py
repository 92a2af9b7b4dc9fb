"""Putting fills in the place of a scaffold's gaps."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from gapfill_gui.filling.results import Candidate
from gapfill_gui.sequences.types import Scaffold


def complete(scaffold: Scaffold, fills: Sequence[Candidate | None]) -> Scaffold:
    """The scaffold with fills in place of its gaps; None leaves a gap open."""
    texts = [fill.sequence if fill else "" for fill in fills]
    positions = [gap.position for gap in scaffold.gaps]
    added = [0, *accumulate(map(len, texts))]
    edges = [0, *positions, len(scaffold.residues)]
    residues = "".join(
        scaffold.residues[edges[i] : edges[i + 1]] + text for i, text in enumerate([*texts, ""])
    )

    def moved(position: int) -> int:
        return position + added[bisect_right(positions, position)]

    termini = {"N": 0, "C": len(residues) - 1}
    modifications = [
        replace(placed, position=termini.get(placed.terminus, moved(placed.position)))
        for placed in scaffold.modifications
    ]
    gaps = []
    for gap, fill, before in zip(scaffold.gaps, fills, added, strict=False):
        start = gap.position + before
        if fill:
            modifications += [replace(m, position=start + m.position) for m in fill.modifications]
        else:
            gaps.append(replace(gap, position=start))
    return replace(
        scaffold,
        residues=residues,
        gaps=tuple(gaps),
        modifications=tuple(sorted(modifications, key=lambda placed: placed.position)),
        unordered=tuple((moved(start), moved(stop - 1) + 1) for start, stop in scaffold.unordered),
    )
