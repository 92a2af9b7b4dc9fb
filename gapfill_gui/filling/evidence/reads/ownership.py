"""Whether reads come from the scaffold's own protein.

A relative's reads bridge a gap just as well, with the wrong fill. They give themselves away
elsewhere: a misreading keeps the mass, and a mutation does not.
"""

import numpy as np

from gapfill_gui.filling.evidence.reads.survey import Survey
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.types import Gap, Scaffold

# About a domain: antibodies share their constant regions, which say nothing of the rest.
NEARBY = 120
# Log-odds: to start with, for a first mutation (later ones add less), and for known residues that
# plentiful reads confirm, from none of them to `_WELL_COVERED`.
_OWN, _MUTATION, _UNCONFIRMED, _WELL_COVERED = 5.6, -4.2, -6.5, 0.3
_TELLING_RATIO = 8.0
_PLENTY_A_RESIDUE = 10
# Deamidation and one common modification may part a gap's mass from its reads'.
_EXCUSED_SHIFTS = np.array([0, 16, 18, 19, -17, -18, 57, -57, 58, -58])


def mutations_near(found: Survey, place: int) -> float:
    """Changes of mass that the reads show around a place."""
    return sum(
        min(one.log_ratio / _TELLING_RATIO, 1)
        for one in found.disputes
        if not (one.same_mass or one.is_adduct) and abs(one.start - place) < NEARBY
    )


def misfits_near(found: Survey, scaffold: Scaffold, place: int, chemistry: Chemistry) -> int:
    """Gaps that the reads bridge with another length or mass. `found` has one X a gap."""
    gaps = {gap.position + number: gap for number, gap in enumerate(scaffold.gaps)}
    return sum(
        _misfits(bridge, gaps[at], chemistry)
        for at, bridge in found.bridges.items()
        if abs(at - place) < NEARBY and at in gaps
    )


def _misfits(bridge: str, gap: Gap, chemistry: Chemistry) -> bool:
    if gap.mass:
        excess = gap.mass.value - chemistry.scale(gap.mass).weigh(bridge)
        return bool(np.abs(excess - _EXCUSED_SHIFTS).min() > 1.5 + chemistry.window(gap.mass))
    least, most = gap.lengths or (0, len(bridge))
    # One N weighs what GG does, and one Q what GA does.
    fewer = any(pair in bridge for pair in ("GG", "GA", "AG"))
    return not least <= len(bridge) <= most + fewer


def chance_own(found: Survey, place: int, mutations: float, read_residues: int) -> float:
    """A few pasted peptides need not cover the chain; a whole run that does not is suspect."""
    nearby = found.confirmed[max(place - NEARBY, 0) : place + NEARBY]
    plenty = min(read_residues / (_PLENTY_A_RESIDUE * max(len(nearby), NEARBY)), 1)
    lacking = max(1 - nearby.mean() / _WELL_COVERED, 0) * min(len(nearby) / 40, 1)
    odds = _OWN + _MUTATION * min(mutations, mutations**0.6) + _UNCONFIRMED * plenty * lacking
    return float(1 / (1 + np.exp(-odds)))
