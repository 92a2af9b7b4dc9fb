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
# Homologs have one if most of the nearest few do.
_NEAREST = 9  # by hand


def with_and_without_initiator(
    model: GapModel, fills: Sequence[str], either_leucine: bool
) -> Doubles:
    """The prior of fills that open a chain: as homologs have them, less their M, or with one."""
    segments, nearest = model.view.segments, model.view.rows[:_NEAREST].tolist()
    if 2 * sum(segments.text(row).startswith("M") for row in nearest) > len(nearest):
        others = [f"M{fill}" if fill[0] in _CLEAVED_BEFORE else "" for fill in fills]
        is_cleavable = [fill[0] == "M" and fill[1:2] in tuple(_CLEAVED_BEFORE) for fill in fills]
        changed, kept = _CLEAVED, 1 - _CLEAVED * np.array(is_cleavable)
    else:
        others = [fill[1:] if fill[0] == "M" else "" for fill in fills]
        changed, kept = _ADDED, np.array(1 - _ADDED)
    # No fill is empty, so an empty form has no probability.
    forms = [*fills, *(other if is_plain(other) else "" for other in others)]
    as_held, from_other = model.probabilities(forms, either_leucine).reshape(2, len(fills))
    return kept * as_held + changed * from_other
