"""A chain's initiator methionine, which the sample and its homologs need not agree on."""

from collections.abc import Sequence

import numpy as np

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.mosaic.gap_model import GapModel, is_plain

# Methionine aminopeptidase removes it before these small residues, in this share of chains.
_CLEAVED_BEFORE = "ACGPSTV"  # published
_CLEAVED = 0.7  # by hand
# The share of chains with one where homologs have none, such as mature proteins made in bacteria.
_ADDED = 0.05  # by hand


def with_and_without_initiator(
    model: GapModel, fills: Sequence[str], either_leucine: bool
) -> Doubles:
    """The prior of fills that open a chain: as homologs have them, less their M, or with one."""

    def prior(forms: Sequence[str]) -> Doubles:
        rows, found = (
            [row for row, form in enumerate(forms) if is_plain(form)],
            np.zeros(len(forms)),
        )
        found[rows] = model.probabilities([forms[row] for row in rows], either_leucine)
        return found

    cleavable = np.array([f[0] == "M" and f[1:2] in tuple(_CLEAVED_BEFORE) for f in fills], bool)
    uncleaved = [f"M{fill}" if fill[0] in _CLEAVED_BEFORE else "" for fill in fills]
    mature = [fill[1:] if fill[0] == "M" else "" for fill in fills]
    as_held = (1 - _CLEAVED * cleavable) * prior(fills)
    return (1 - _ADDED) * (as_held + _CLEAVED * prior(uncleaved)) + _ADDED * prior(mature)
