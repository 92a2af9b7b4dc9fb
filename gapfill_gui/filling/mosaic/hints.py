"""Other readings of a gap's mass: the common slips in typing it and in setting the chemistry."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gapfill_gui.filling.mass_target import MassTarget
from gapfill_gui.filling.mosaic.gap_model import GapModel, is_plain
from gapfill_gui.filling.results import Hint
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.modifications import CYSTEINE_CHEMISTRIES, VARIABLE_MODIFICATIONS
from gapfill_gui.sequences.residues import ISOTOPE_STEP, PROTON, WATER
from gapfill_gui.sequences.types import GapMass

# The homologs whose own segments are tried under each other reading.
_NEAREST_SEGMENTS = 16  # by hand
# Bounds on the mean mass of a fill's residues, in Da.
_LIGHT_RESIDUE = 80  # by hand
_HEAVY_RESIDUE = 150  # by hand


class _MassSlip(NamedTuple):
    """What a typed number may be: the gap's mass plus `excess`, over `charge`."""

    reading: str
    prior: float
    charge: int
    excess: float


# The priors are by hand; the charges and excesses are physical.
_MASS_SLIPS = (
    _MassSlip("a peptide mass, which includes water", 0.005, 1, WATER),
    _MassSlip("MH+, which includes water and a proton", 0.003, 1, WATER + PROTON),
    _MassSlip("the m/z of a 2+ peptide", 0.001, 2, WATER + 2 * PROTON),
    _MassSlip("the m/z of a 3+ peptide", 0.0005, 3, WATER + 3 * PROTON),
    _MassSlip("a mass that includes a proton", 0.001, 1, PROTON),
    _MassSlip("one isotope peak too high", 0.001, 1, ISOTOPE_STEP),
    _MassSlip("one isotope peak too low", 0.001, 1, -ISOTOPE_STEP),
    _MassSlip("a mass that lacks one water", 0.0005, 1, -WATER),
)
# The prior of each other cysteine setting, of the other scale, and of each modification left out.
_CYSTEINE_SLIP = 0.05  # by hand
_AVERAGE_SLIP = 0.002  # by hand
_MODIFICATION_SLIP = 0.03  # by hand


def _slips(mass: GapMass, chemistry: Chemistry) -> Iterator[tuple[float, Hint]]:
    """Each other reading of the mass or the settings, with its prior."""
    for reading, chance, charge, excess in _MASS_SLIPS:
        value = round(mass.value * charge - excess, mass.decimals)
        text = f"if the mass is {reading}: the gap would be {value:.{mass.decimals}f} Da"
        yield chance, Hint(text, mass=value)
    for name, cysteine in CYSTEINE_CHEMISTRIES.items():
        if cysteine != chemistry.cysteine:
            changed = replace(chemistry, cysteine=cysteine)
            yield _CYSTEINE_SLIP, Hint(f"with cysteine set to {name}", chemistry=changed)
    for name, group in VARIABLE_MODIFICATIONS.items():
        if not set(group) & set(chemistry.variable):
            changed = replace(chemistry, variable=chemistry.variable + group)
            yield _MODIFICATION_SLIP, Hint(f"with {name} allowed", chemistry=changed)
    kind = "monoisotopic" if chemistry.average else "average"
    changed = replace(chemistry, average=not chemistry.average)
    yield _AVERAGE_SLIP, Hint(f"with {kind} masses", chemistry=changed)


def _expected_fills(model: GapModel, mass: float) -> list[str]:
    """What the nearest homologs hold. At an end of the chain, any part of that may be the gap."""
    segments, rows = model.view.segments, model.view.rows
    fills = {segments.text(row) for row in rows[:_NEAREST_SEGMENTS]}
    if segments.at_terminus:
        sizes = range(max(int(mass / _HEAVY_RESIDUE), 1), int(mass / _LIGHT_RESIDUE) + 2)
        fills |= {f[-size:] if segments.opens_chain else f[:size] for f in fills for size in sizes}
    fills.update(model.consensus_fills())
    return sorted(filter(is_plain, fills))


def other_readings(
    model: GapModel, mass: GapMass, chemistry: Chemistry
) -> list[tuple[float, Hint]]:
    """The slips under which an expected fill would fit, with their weights, heaviest first."""
    opens_chain = model.view.segments.opens_chain
    fills = _expected_fills(model, mass.value)
    fitting = MassTarget(mass, chemistry, opens_chain).likelihoods(fills)
    fills = [fill for fill, fits in zip(fills, fitting, strict=True) if not fits]
    matches = []
    for chance, hint in _slips(mass, chemistry):
        value = mass.value if hint.mass is None else hint.mass
        target = MassTarget(replace(mass, value=value), hint.chemistry or chemistry, opens_chain)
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
