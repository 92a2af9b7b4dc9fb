"""Which de novo tool wrote a table, and what that means for its rows."""

import re
from collections.abc import Callable, Sequence

from gapfill_gui.formats.reads.scores import numbers
from gapfill_gui.formats.tables import Row, cell_of
from gapfill_gui.sequences.residues import ISOTOPE_STEP

CASANOVO, INSTANOVO, NOVOR = "Casanovo", "InstaNovo", "Novor"
# Heading keys that together give a tool away; the first found counts.
_TOOLS = {
    "localconfidence": "PEAKS",
    "alc": "PEAKS",
    "optmsrun1aascores": CASANOVO,
    "optglobalaascores": CASANOVO,
    "powernovopeptides": "PowerNovo",
    "predictedsequence": "DeepNovo",
    "positionalscore": "PepNet",
    "dnsequence": "MaxNovo",
    "logprobs": INSTANOVO,
    "logprobabilities": INSTANOVO,
    "tokenlogprobs": INSTANOVO,
    "diffusionlogprobabilities": INSTANOVO,
    "aascore": NOVOR,
    "aac": NOVOR,
    "errorppm score z": NOVOR,
    "psmid": "mzTab",
}
_CASANOVO_VERSION = re.compile(r"Casanovo\W{1,3}v?(\d+)\.(\d+)")
# From the first of these versions until the second, Casanovo wrote residue scores backwards.
_CASANOVO_BACKWARDS = (3, 3), (4, 3)
# By hand: the default of both Casanovo and InstaNovo, in ppm.
PRECURSOR_TOLERANCE = 50
# Where InstaNovo and PepNet state the error. Other tools write only reads that fit.
_PRECURSOR_ERROR_HEADINGS = ("deltamassppm", "ppmdifference")
_MZTAB_PRECURSOR_HEADINGS = ("expmasstocharge", "calcmasstocharge", "charge")


def tool_of(keys: Sequence[str]) -> str:
    """The tool that writes these heading keys, or an empty name."""
    return next((tool for telling, tool in _TOOLS.items() if {*telling.split()} <= {*keys}), "")


def scores_backwards(tool: str, keys: Sequence[str], head: Sequence[str]) -> bool | None:
    """Whether residue scores run from the C-terminus, in the order in which they were decoded.

    Casanovo states its version in the `head` of the file. InstaNovo does not. Without the
    `delta_mass_ppm` that 1.1 adds, 1.0.0 wrote them backwards and 1.0.1 did not: that gives None.
    """
    if tool == CASANOVO and (version := _CASANOVO_VERSION.search("\n".join(head))):
        first, mended = _CASANOVO_BACKWARDS
        return first <= (int(version[1]), int(version[2])) < mended
    is_early = {"preds", "precursormz"} <= {*keys} and "deltamassppm" not in keys
    return None if tool == INSTANOVO and is_early else False


def precursor_check(tool: str, keys: Sequence[str]) -> Callable[[Row], bool]:
    """A test of whether a row's read misses the mass of its precursor, by the tool's own word."""
    has_scores_with_penalty = {"optmsrun1aascores", "searchenginescore1"} <= {*keys}

    def number(row: Row, key: str) -> float | None:
        values = numbers(cell_of(row, keys.index(key))) if key in keys else []
        return values[0] if values else None

    def casanovo_misses(row: Row) -> bool:
        # Until 5.2 it takes 1 off the score of such a read. Since then only the masses tell.
        if (number(row, "searchenginescore1") or 0) < 0:
            return True
        measured, calculated, charge = (number(row, key) for key in _MZTAB_PRECURSOR_HEADINGS)
        if has_scores_with_penalty or not (measured and calculated and charge):
            return False
        errors = (measured - isotope * ISOTOPE_STEP / charge - calculated for isotope in (0, 1))
        return min(map(abs, errors)) > PRECURSOR_TOLERANCE * 1e-6 * calculated

    if tool == CASANOVO:
        return casanovo_misses
    if stated := next((key for key in _PRECURSOR_ERROR_HEADINGS if key in keys), None):
        return lambda row: abs(number(row, stated) or 0) > PRECURSOR_TOLERANCE
    return lambda row: False
