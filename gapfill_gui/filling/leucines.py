"""Known residues against the w ions that measure them as I or L."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from gapfill_gui.common.probabilities import logistic
from gapfill_gui.filling.flags import Audit, Flag, FlagKind
from gapfill_gui.filling.mosaic.corrections import without_overlaps
from gapfill_gui.filling.results import Correction, WIon

# The log-odds that an I or L is right as written, in a scaffold that has both letters.
_AS_WRITTEN = 1.5  # by hand


def with_w_ions(audit: Audit, residues: str, ions: Mapping[int, WIon]) -> Audit:
    """The audit with these residues settled, by position, whatever homologs made of them."""

    def is_settled(span: Correction | Flag) -> bool:
        return span.stop - span.start == 1 and span.start in ions

    prior = _AS_WRITTEN if {"I", "L"} <= set(residues) else 0
    measured = [
        Correction(
            at,
            at + 1,
            ion.residue,
            float(logistic(np.array(ion.log_odds - prior * (residues[at] != "J")))),
            f"Measured by {ion.words}",
        )
        for at, ion in ions.items()
        if residues[at] != ion.residue
    ]
    others = [change for change in audit.corrections if not is_settled(change)]
    flags = [f for f in audit.flags if not (f.kind is FlagKind.I_OR_L and is_settled(f))]
    return replace(audit, corrections=without_overlaps([*measured, *others]), flags=tuple(flags))
