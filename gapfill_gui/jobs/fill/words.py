"""Fills, inputs and settings in plain words, for the window, the report and the settings sheet."""

import re
from difflib import SequenceMatcher

from gapfill_gui.filling.results import Candidate, CysteineFinding
from gapfill_gui.jobs.fill.fillers import DEFAULT_METHOD, ENSEMBLE_METHOD
from gapfill_gui.jobs.fill.inputs import FillInputs
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.modifications import Modification
from gapfill_gui.sequences.notation import write_scaffold
from gapfill_gui.sequences.types import Scaffold

SOMETHING_ELSE = "Something else"
# Set by hand: fills longer than this are told apart by their `differences`.
LONG_FILL = 18
METHOD_NAMES = {DEFAULT_METHOD: "Default", ENSEMBLE_METHOD: "Published ensemble"}


def percent(probability: float | None) -> str:
    """Rounding never makes a fill certain, nor impossible.

    >>> [percent(p) for p in (0.99999, 0.934, 0.00001, 0.0)]
    ['>99%', '93.4%', '<0.1%', '0%']
    """
    if probability is None:
        return ""
    if probability == 0:
        return "0%"
    if probability > 0.995:
        return ">99%"
    return "<0.1%" if probability < 0.001 else f"{probability:.1%}"


class Chance(float):
    """A probability for a table's cell, which shows as `percent` does and exports as a number."""

    def __format__(self, spec: str) -> str:
        return percent(float(self)) if spec.endswith("%") else format(float(self), spec)


def spell_fill(fill: Candidate) -> str:
    if not fill.modifications:
        return fill.sequence
    return write_scaffold(Scaffold("", fill.sequence, modifications=fill.modifications))


def starred(fill: Candidate) -> str:
    """A fill where there is no room for names: a star follows each modified residue."""
    modified = {placed.position for placed in fill.modifications}
    return "".join(r + "*" * (at in modified) for at, r in enumerate(fill.sequence))


def differences(first: Candidate, other: Candidate) -> str:
    """How a fill differs from the first, which in long fills is hard to see. Counts from 1.

    >>> [differences(Candidate("ACDEFK", 0), Candidate(s, 0)) for s in ("ACEDFR", "ADEFK")]
    ['DE3ED K6R', 'C2–']
    """
    old, new = first.sequence, other.sequence
    if len(old) == len(new) and sum(map(str.__ne__, old, new)) * 2 <= len(old):
        marks = "".join(" " if a == b else "x" for a, b in zip(old, new, strict=True))
        spans = [(*run.span(), *run.span()) for run in re.finditer("x+", marks)]
    else:
        steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        spans = [(a, b, c, d) for kind, a, b, c, d in steps if kind != "equal"]
    return " ".join(f"{old[a:b] or '–'}{a + 1}{new[c:d] or '–'}" for a, b, c, d in spans)


def _listed(*counts: tuple[int, str, str]) -> str:
    """Counts, each with its noun in the singular and the plural.

    >>> _listed((1, "homolog", "homologs"), (0, "read", "reads"), (1200, "spectrum", "spectra"))
    '1 homolog and 1,200 spectra'
    """
    parts = [f"{count:,} {one if count == 1 else many}" for count, one, many in counts if count]
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else "".join(parts)


def support_words(fill: Candidate) -> str:
    counts = _listed(
        (fill.support, "homolog", "homologs"),
        (fill.reads, "read", "reads"),
        (fill.spectra, "spectrum", "spectra"),
    )
    return f"Supported by {counts}." if counts else "No homolog or read holds it whole."


def slip_words(fill: Candidate) -> str:
    """How the gap's mass must be off for a fill to fit it; empty if it need not be."""
    return f"It fits only if the gap's mass is {fill.mass_slip}." if fill.mass_slip else ""


def evidence_words(inputs: FillInputs) -> str:
    return _listed(
        (sum(len(file.records) for file in inputs.homologs), "homolog", "homologs"),
        (sum(len(file.reads) for file in inputs.reads), "read", "reads"),
        (len(inputs.spectra), "spectra file", "spectra files"),
    )


def basis_words(inputs: FillInputs, finding: CysteineFinding | None) -> str:
    """What a result rests on."""
    method, chemistry = METHOD_NAMES[inputs.settings.method], inputs.settings.chemistry
    cysteine = cysteine_words(chemistry, finding).lower()
    return (
        f"{method.lower()} method, {evidence_words(inputs) or 'no files'}, "
        f"cysteine {cysteine}, within {tolerance_words(chemistry)}"
    )


def _treatment_words(treatment: Modification | None) -> str:
    return treatment.name if treatment else "Unmodified"


def cysteine_words(chemistry: Chemistry, finding: CysteineFinding | None) -> str:
    """The treatment that was chosen or, where the setting is to detect it, that was found."""
    if not chemistry.detect_cysteine:
        return _treatment_words(chemistry.cysteine)
    if not finding or not (finding.reason or finding.treatment):
        return "Not determined"
    return f"{_treatment_words(finding.treatment)} (detected)"


def finding_words(finding: CysteineFinding) -> str:
    """What was detected of the cysteines, and why.

    >>> finding_words(CysteineFinding(None, 0.97, "the masses of 3 gaps"))
    'Unmodified (97%), from the masses of 3 gaps.'
    """
    if not finding.reason and not finding.treatment:
        return "Nothing shows a treatment, so the usual ones are all tried."
    chance = ">99%" if finding.probability > 0.99 else f"{finding.probability:.0%}"
    reason = finding.reason or "weak signs in the gaps' masses"
    return f"{_treatment_words(finding.treatment)} ({chance}), from {reason}."


def tolerance_words(chemistry: Chemistry) -> str:
    if chemistry.ppm:
        return f"{chemistry.tolerance:g} ppm of {chemistry.parent_mass:,g} Da"
    return f"{chemistry.tolerance:g} Da"


def modification_words(variable: Modification) -> str:
    where = f"N-terminal {variable.residues}" if variable.n_terminal_only else variable.residues
    return f"{variable.name} ({variable.mass:+.3f} Da on {where})"
