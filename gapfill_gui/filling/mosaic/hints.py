"""Other readings of a gap's mass, under which the gap or the settings would have to be changed.

The ordinary explanations of a mass need no hint: they are part of each fill's probability.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.chemistry.rates import Rates
from gapfill_gui.filling.chemistry.variants import MAX_MODIFICATIONS, ModificationPrior
from gapfill_gui.filling.mass_target import MassTarget
from gapfill_gui.filling.mosaic.gap_model import GapModel, is_plain
from gapfill_gui.filling.results import Hint
from gapfill_gui.homologs.segments import tally
from gapfill_gui.sequences.alphabet import padded_codes
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.modifications import CYSTEINE_CHEMISTRIES, VARIABLE_MODIFICATIONS
from gapfill_gui.sequences.residues import PROTON, WATER
from gapfill_gui.sequences.types import GapMass

# The homologs whose own segments are tried under each other reading.
_NEAREST_SEGMENTS = 16  # by hand
# Bounds on the mean mass of a fill's residues, in Da.
_LIGHT_RESIDUE = 80  # by hand
_HEAVY_RESIDUE = 150  # by hand


class _Misreading(NamedTuple):
    """What a typed number may be: the gap's mass plus `excess`, over `charge`."""

    reading: str
    prior: float
    charge: int
    excess: float


# The priors are by hand; the charges and excesses are physical.
_MISREADINGS = (
    _Misreading("a peptide mass, which includes water", 0.005, 1, WATER),
    _Misreading("MH+, which includes water and a proton", 0.003, 1, WATER + PROTON),
    _Misreading("the m/z of a 2+ peptide", 0.001, 2, WATER + 2 * PROTON),
    _Misreading("the m/z of a 3+ peptide", 0.0005, 3, WATER + 3 * PROTON),
    _Misreading("a mass that lacks one water", 0.0005, 1, -WATER),
)
# The prior of each other cysteine setting, of the other scale, and of each modification left out.
_CYSTEINE_MISSET = 0.05  # by hand
_AVERAGE_MISSET = 0.002  # by hand
_MODIFICATION_MISSET = 0.03  # by hand


def _misreadings(mass: GapMass, prior: ModificationPrior) -> Iterator[tuple[float, Hint]]:
    """Each other reading of the mass or the settings, with its prior."""
    chemistry = prior.chemistry
    # A hint changes the settings, in which a detected treatment has no place.
    settings = replace(chemistry, cysteine=None) if chemistry.detect_cysteine else chemistry
    for reading, chance, charge, excess in _MISREADINGS:
        value = round(mass.value * charge - excess, mass.decimals)
        text = f"if the mass is {reading}: the gap would be {value:.{mass.decimals}f} Da"
        yield chance, Hint(text, mass=value)
    for name, cysteine in CYSTEINE_CHEMISTRIES.items():
        if cysteine != chemistry.cysteine and not chemistry.detect_cysteine:
            changed = replace(settings, cysteine=cysteine)
            yield _CYSTEINE_MISSET, Hint(f"with cysteine set to {name}", chemistry=changed)
    for name, group in VARIABLE_MODIFICATIONS.items():
        if not set(group) <= set(prior.modifications):
            changed = replace(settings, variable=chemistry.variable + group)
            yield _MODIFICATION_MISSET, Hint(f"with {name} allowed", chemistry=changed)
    kind = "monoisotopic" if chemistry.average else "average"
    changed = replace(settings, average=not chemistry.average)
    yield _AVERAGE_MISSET, Hint(f"with {kind} masses", chemistry=changed)


def expected_fills(model: GapModel, mass: float) -> list[str]:
    """What the nearest homologs hold. At an end of the chain, any part of that may be the gap."""
    segments, rows = model.view.segments, model.view.rows
    fills = {segments.text(row) for row in rows[:_NEAREST_SEGMENTS]}
    if segments.opens_chain:
        fills |= {f"M{fill}" for fill in fills}
    if segments.at_terminus:
        sizes = range(max(int(mass / _HEAVY_RESIDUE), 1), int(mass / _LIGHT_RESIDUE) + 2)
        fills |= {f[-size:] if segments.opens_chain else f[:size] for f in fills for size in sizes}
    fills.update(model.consensus_fills())
    return sorted(filter(is_plain, fills))


def _may_fit(counts: Doubles, mass: GapMass, chemistry: Chemistry) -> bool:
    """A quick test of fills, as [fill, residue] counts, whether or not they can be so modified."""
    scale = chemistry.scale(mass)
    shifts = {0.0, *map(scale.shift, chemistry.variable)}
    sums = [*map(sum, combinations_with_replacement(shifts, MAX_MODIFICATIONS))]
    errors = (counts @ scale.array(unknown=0) - mass.value)[:, None] + sums
    return bool(np.abs(errors).min() <= chemistry.window(mass))


def other_readings(
    model: GapModel, mass: GapMass, prior: ModificationPrior, fills: Sequence[str]
) -> list[tuple[float, Hint]]:
    """The readings under which one of `fills` would fit, with their weights, heaviest first."""
    counts = tally(padded_codes(fills).T, np.ones(max(map(len, fills))))
    matches = []
    for chance, hint in _misreadings(mass, prior):
        read = mass if hint.mass is None else replace(mass, value=hint.mass)
        chemistry = hint.chemistry or prior.chemistry
        if chemistry.detect_cysteine:
            chemistry = replace(chemistry, cysteine=prior.chemistry.cysteine)
        if _may_fit(counts, read, chemistry):
            # One misreading at a time: it is not also given undeclared modifications and slips.
            target = MassTarget(read, prior.under(chemistry, Rates()))
            if (likelihoods := target.likelihoods(fills)).any():
                matches.append((chance * likelihoods, hint))
    if not matches:
        return []
    wanted = np.flatnonzero(np.any([weights for weights, _ in matches], axis=0)).tolist()
    fills = [fills[row] for row in wanted]
    priors = model.probabilities(fills)
    readings = []
    for weights, hint in matches:
        joint = weights[wanted] * priors
        message = f"{fills[joint.argmax()]} fits far better {hint.message}."
        readings.append((float(joint.sum()), replace(hint, message=message)))
    return sorted(readings, key=lambda reading: -reading[0])
