"""Whether reads come from the scaffold's own protein.

A relative's reads bridge a gap just as well, with the wrong fill. They give themselves away
elsewhere: a misreading keeps the mass, and a mutation does not.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gapfill_gui.filling.site import GapSite
from gapfill_gui.reads.survey import ReadConflict, Survey
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.types import Gap

# About a domain: antibodies share their constant regions, which say nothing of the rest.
NEARBY = 120
# Log-odds: to start with, for a first mutation (later ones add less), and for known residues that
# plentiful reads confirm, from none of them to `_WELL_COVERED`.
_OWN, _MUTATION, _UNCONFIRMED, _WELL_COVERED = 5.6, -4.2, -6.5, 0.3
_TELLING_RATIO, _NEAR_MASS_MUTATION = 8.0, 0.5
_PLENTY_A_RESIDUE, _FEW_RESIDUES = 10, 40
# Deamidation and one common modification may part a gap's mass from its reads'.
_EXCUSED_SHIFTS = (0, 16, 18, 19, -17, -18, 57, -57, 58, -58)
_DEAMIDATIONS = 2.1

_CONTRADICTED = (
    "The reads contradict known residues or other gaps nearby, so they may be a related protein's "
    "and count for less. If they are this sample's, correct those places."
)
_UNRELATED = "The reads match few of the known residues here, so they count for less."


class Trust(NamedTuple):
    """The chance that the reads near a gap are the scaffold's own, and any reason for doubt."""

    chance: float
    note: str


def judge(found: Survey, site: GapSite, read_residues: int) -> Trust:
    """`found` surveys the site's scaffold, with one X for each gap."""
    gaps = {gap.position + number: gap for number, gap in enumerate(site.scaffold.gaps)}
    place = list(gaps)[site.gap_index]
    mutations = mutations_near(found, place) + sum(
        _misfits(bridge, gaps[at], site.chemistry, _EXCUSED_SHIFTS)
        for at, bridge in found.bridges.items()
        if abs(at - place) < NEARBY and at in gaps
    )
    # A few pasted peptides need not cover the chain; a whole run that does not is suspect.
    nearby = found.confirmed[max(place - NEARBY, 0) : place + NEARBY]
    plenty = min(read_residues / (_PLENTY_A_RESIDUE * max(len(nearby), NEARBY)), 1)
    lacking = max(1 - nearby.mean() / _WELL_COVERED, 0) * min(len(nearby) / _FEW_RESIDUES, 1)
    odds = _OWN + _MUTATION * min(mutations, mutations**0.6) + _UNCONFIRMED * plenty * lacking
    chance = float(1 / (1 + np.exp(min(-odds, 50))))

    bridge, gap = found.bridges.get(place), gaps[place]
    explained = bridge and site.target and site.target.likelihoods([bridge]).any()
    if bridge and not explained and _misfits(bridge, gap, site.chemistry, [0]):
        mass = site.chemistry.scale(gap.mass).weigh(bridge)
        size = f"{mass:.2f} Da" if gap.mass else f"{len(bridge)} residues"
        return Trust(chance, f"The reads span this gap with {bridge} ({size}), which does not fit.")
    return Trust(chance, "" if chance > 0.9 else _CONTRADICTED if mutations > 0.5 else _UNRELATED)


def mutations_near(found: Survey, place: int) -> float:
    """Changes of mass that the reads show around a place."""
    near = (one for one in found.conflicts if abs(one.start - place) < NEARBY)
    return sum(min(one.log_ratio / _TELLING_RATIO, 1) * _as_mutation(one) for one in near)


def _as_mutation(conflict: ReadConflict) -> float:
    if conflict.same_mass:
        # K, Q and E, or N and D, are taken for one another by instruments and by evolution alike.
        return _NEAR_MASS_MUTATION * (
            conflict.stop - conflict.start == len(conflict.replacement) == 1
        )
    return float(not conflict.is_adduct)


def _misfits(bridge: str, gap: Gap, chemistry: Chemistry, shifts: Sequence[float]) -> bool:
    if gap.mass:
        excess = gap.mass.value - chemistry.scale(gap.mass).weigh(bridge)
        return bool(
            min(abs(excess - shift) for shift in shifts)
            > _DEAMIDATIONS + chemistry.window(gap.mass)
        )
    least, most = gap.lengths or (0, len(bridge))
    # One N weighs what GG does, and one Q what GA does.
    fewer = any(pair in bridge for pair in ("GG", "GA", "AG"))
    return not least <= len(bridge) <= most + fewer
