"""How often a sample's residues are modified and its masses are off."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.modifications import (
    CARBAMIDOMETHYL,
    CARBOXYMETHYL,
    Modification,
    read_modification,
)

# What all of a sample's cysteines carry. None is the free thiol.
Treatment = Modification | None

# The share of samples with each treatment.
TREATMENT_PRIORS: dict[Treatment, float] = {
    None: 0.5,
    CARBAMIDOMETHYL: 0.39,
    CARBOXYMETHYL: 0.09,
    **{
        read_modification(name, "C"): 0.005
        for name in ("Propionamide", "Nethylmaleimide", "Methylthio", "Pyridylethyl")
    },
}  # by hand


class Levels(NamedTuple):
    """The `rates` that samples have of one change, and the share of samples with each."""

    rates: tuple[float, ...]
    priors: tuple[float, ...]

    @property
    def mean(self) -> float:
        return float(np.dot(self.rates, self.priors))


# By the field of `Rates`. Most samples are clean, and some were stressed or badly calibrated.
LEVELS = {
    "oxidation": Levels((0.01, 0.1, 0.45), (0.35, 0.4, 0.25)),
    "deamidation": Levels((0.01, 0.08, 0.35), (0.3, 0.35, 0.35)),
    "isotope_error": Levels((0.003, 0.2), (0.95, 0.05)),
    "wide_error": Levels((0.002, 0.3), (0.96, 0.04)),
    "rounding": Levels((0.01, 0.99), (0.5, 0.5)),
}  # by hand


@dataclass(frozen=True)
class Rates:
    """What to expect at a gap. As built with no arguments, nothing but what the user declared.

    `treatments` are the probabilities of the cysteine treatments, if none was chosen. `oxidation`
    is a share of methionines and `deamidation` of asparagines. The other three are shares of the
    gaps' masses: those read from the wrong isotope peak, those just outside the tolerance, and
    whole numbers that were rounded instead of summed. With `termini`, the first residue of a chain
    may be cyclised or acetylated.
    """

    treatments: tuple[tuple[Treatment, float], ...] = ()
    oxidation: float = 0.0
    deamidation: float = 0.0
    isotope_error: float = 0.0
    wide_error: float = 0.0
    rounding: float = 0.0
    termini: bool = False

    @classmethod
    def usual(cls, chemistry: Chemistry) -> "Rates":
        """Those of a sample of which only the settings are known."""
        treatments = tuple(TREATMENT_PRIORS.items()) if chemistry.detect_cysteine else ()
        if chemistry.declared_only:
            return cls(treatments)
        means = {name: levels.mean for name, levels in LEVELS.items()}
        return cls(treatments, termini=True, **means)
