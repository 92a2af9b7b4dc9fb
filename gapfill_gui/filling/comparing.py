"""Comparing a fill with other fills, and with the length and mass of its gap."""

from collections.abc import Sequence

from gapfill_gui.filling.mass_target import slip_between
from gapfill_gui.filling.results import Candidate
from gapfill_gui.sequences.chemistry import Chemistry, is_cysteine_treatment
from gapfill_gui.sequences.types import Gap

# Physical: K and Q, 0.036 Da apart, can be told apart; rearranged atoms cannot.
_SAME_MASS_DA = 0.001
# Set by hand: room for the rounding of a sum of floats at the very edge of the tolerance.
_ROUNDING_DA = 1e-6


def same_fill(first: Candidate | None, second: Candidate | None) -> bool:
    """Whether two fills have the same residues and modifications, whatever their figures.

    The treatment of cysteines is left aside: a fill names it only while it is being detected.
    """
    if not first or not second:
        return False
    ours, theirs = (
        [placed for placed in fill.modifications if not is_cysteine_treatment(placed)]
        for fill in (first, second)
    )
    return first.sequence == second.sequence and ours == theirs


def mass_groups(candidates: Sequence[Candidate]) -> list[int]:
    """A number from 1 for each fill, shared by those that mass cannot tell apart."""
    masses: list[float] = []
    groups = []
    for candidate in candidates:
        same = (i for i, mass in enumerate(masses) if abs(mass - candidate.mass) < _SAME_MASS_DA)
        groups.append(next(same, len(masses)) + 1)
        if groups[-1] > len(masses):
            masses.append(candidate.mass)
    return groups


def misfit(gap: Gap, fill: Candidate, chemistry: Chemistry) -> str:
    """Why a fill cannot be the gap's; empty if it can."""
    least, most = gap.lengths or (0, len(fill.sequence))
    if not least <= len(fill.sequence) <= most:
        wanted = gap.length or f"{least} to {most}"
        return f"{fill.sequence} has a length of {len(fill.sequence)}, and the gap of {wanted}."
    if gap.mass:
        slip = slip_between(gap.mass, chemistry, fill.sequence, fill.modifications)
        if slip and slip is fill.mass_slip:
            return ""
        error = chemistry.scale(gap.mass).weigh(fill.sequence, fill.modifications) - gap.mass.value
        if abs(error) > chemistry.window(gap.mass) + _ROUNDING_DA:
            way = "heavier" if error > 0 else "lighter"
            return f"{fill.sequence} is {abs(error):,.3f} Da {way} than the gap."
    return ""
