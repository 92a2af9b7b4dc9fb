"""Whether reads bear on a gap at all, and what to say where they span it but do not fit.

The user's reads are taken for her sample's. Where they contradict the scaffold it is the scaffold
that is in doubt, so only a run that confirms next to none of it is set aside.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from math import exp

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.ranges import long_runs
from gapfill_gui.filling.site import GapSite
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.reads.survey import SCORED_FLANK, bridges, survey, with_flanks_as_read
from gapfill_gui.reads.walk import CONTEXT

# The residues on each side of a gap by which its reads are judged: about a domain.
NEARBY = 120  # by hand
# The log-odds that reads are of the scaffold's protein, and what a whole run loses as the share of
# known residues that it confirms falls from `_WELL_COVERED` to none.
_LOG_ODDS_RELEVANT = 5.6  # by hand
_LOG_ODDS_UNCONFIRMED = -14.0  # by hand
_WELL_COVERED = 0.15  # by hand
# Known residues are judged in stretches of this many, and count as confirmed in runs of this many.
_TELLING_STRETCH = 12  # by hand
_CONFIRMED_RUN = 6  # by hand
# A few pasted peptides need not cover the chain. So many read residues for each known one are a
# whole run, and fewer known residues than this may lack reads by chance.
_WHOLE_RUN_DEPTH = 10  # by hand
_FEW_RESIDUES = 40  # by hand
# In Da: two deamidations may part a gap's mass from that of its reads.
_DEAMIDATIONS = 2.1  # by hand


@dataclass(frozen=True)
class GapReads:
    """The reads along a scaffold that has one X for each gap.

    `sequence` has the flanks as they read them, and `bridges` what they spell across each X.
    By place: `telling` where a known stretch is long enough to judge by, and `confirmed` where
    the reads bear out more residues in a row than chance would.
    """

    sequence: str
    telling: NDArray[np.bool_]
    confirmed: NDArray[np.bool_]
    bridges: Mapping[int, str]
    read_residues: int

    @classmethod
    def of(cls, index: ReadIndex, sequence: str) -> "GapReads":
        found = survey(index, sequence)
        as_read = with_flanks_as_read(index, sequence, found)
        telling = long_runs(np.array([letter != "X" for letter in sequence]), _TELLING_STRETCH)
        confirmed = long_runs(found.confirmed, _CONFIRMED_RUN)
        return cls(as_read, telling, confirmed, bridges(index, as_read), len(index.codes))

    def flanks(self, site: GapSite) -> tuple[str, str]:
        """The `CONTEXT` residues on each side of a gap, the nearest as the reads have them."""
        before = self.sequence[: _place(site)][-SCORED_FLANK:].rpartition("X")[2]
        after = self.sequence[_place(site) + 1 :][:SCORED_FLANK].partition("X")[0]
        left = site.left[: len(site.left) - len(before)] + before
        return left[-CONTEXT:], (after + site.right[len(after) :])[:CONTEXT]

    def relevance(self, site: GapSite) -> float:
        """The chance that the reads hold the protein around a gap."""
        around = slice(max(_place(site) - NEARBY, 0), _place(site) + NEARBY)
        nearby = self.confirmed[around][self.telling[around]]
        plenty = min(self.read_residues / (_WHOLE_RUN_DEPTH * max(len(nearby), NEARBY)), 1)
        share = nearby.sum() / max(len(nearby), 1)
        lacking = max(1 - share / _WELL_COVERED, 0) * min(len(nearby) / _FEW_RESIDUES, 1)
        return 1 / (1 + exp(-_LOG_ODDS_RELEVANT - _LOG_ODDS_UNCONFIRMED * plenty * lacking))

    def misfit_note(self, site: GapSite) -> str:
        """What the reads spell from flank to flank, if the gap's length or mass forbids it."""
        bridge, gap = self.bridges.get(_place(site)), site.gap
        if not bridge or _fits(bridge, site):
            return ""
        mass = site.chemistry.scale(gap.mass).weigh(bridge)
        size = f"{mass:.2f} Da" if gap.mass else f"{len(bridge)} residues"
        return f"The reads span this gap with {bridge} ({size}), which does not fit."


def _place(site: GapSite) -> int:
    return site.gap.position + site.gap_index


def _fits(bridge: str, site: GapSite) -> bool:
    gap, chemistry = site.gap, site.chemistry
    if gap.mass:
        excess = gap.mass.value - chemistry.scale(gap.mass).weigh(bridge)
        is_near = abs(excess) <= _DEAMIDATIONS + chemistry.window(gap.mass)
        return is_near or bool(site.target and site.target.likelihoods([bridge]).any())
    least, most = gap.lengths or (0, len(bridge))
    # One N weighs what GG does, and one Q what GA does.
    fewer = any(pair in bridge for pair in ("GG", "GA", "AG"))
    return least <= len(bridge) <= most + fewer
