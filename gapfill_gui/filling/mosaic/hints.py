"""Other readings of a gap's mass: the common slips in typing it and in setting the chemistry."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gapfill_gui.filling.mass_target import MassTarget
from gapfill_gui.filling.mosaic.gap_model import GapModel, is_plain
from gapfill_gui.filling.results import Hint
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.modifications import CYSTEINE_CHEMISTRIES, VARIABLE_MODIFICATIONS
from gapfill_gui.sequences.residues import ISOTOPE_STEP, PROTON, WATER, spell
from gapfill_gui.sequences.types import GapMass

_NEAREST_SEGMENTS = 16

# What the typed number may be, how common that slip is, its charge, and what it adds to a gap.
_MASS_SLIPS = (
    ("a peptide mass, which includes water", 0.005, 1, WATER),
    ("MH+, which includes water and a proton", 0.003, 1, WATER + PROTON),
    ("the m/z of a 2+ peptide", 0.001, 2, WATER + 2 * PROTON),
    ("the m/z of a 3+ peptide", 0.0005, 3, WATER + 3 * PROTON),
    ("a mass that includes a proton", 0.001, 1, PROTON),
    ("one isotope peak too high", 0.001, 1, ISOTOPE_STEP),
    ("one isotope peak too low", 0.001, 1, -ISOTOPE_STEP),
    ("a mass that lacks one water", 0.0005, 1, -WATER),
)
_CYSTEINE_SLIP, _AVERAGE_SLIP, _MODIFICATION_SLIP = 0.05, 0.002, 0.03


def _slips(mass: GapMass, chemistry: Chemistry) -> Iterator[tuple[float, Hint]]:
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
    if segments.opens_chain or segments.ends_chain:
        sizes = range(max(int(mass / 150), 1), int(mass / 80) + 2)
        fills |= {f[-size:] if segments.opens_chain else f[:size] for f in fills for size in sizes}
    fills.update(spell(template.profile.argmax(axis=1)) for template in model.templates.values())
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
