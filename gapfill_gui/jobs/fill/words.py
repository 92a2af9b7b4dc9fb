"""Fills, inputs and settings in plain words, for the window, the report and the settings sheet."""

import re
from difflib import SequenceMatcher
from pathlib import Path

from gapfill_gui import __version__
from gapfill_gui.common.tables import Cell
from gapfill_gui.filling.intact import IntactMass
from gapfill_gui.filling.results import Candidate
from gapfill_gui.jobs.fill.inputs import FillInputs
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.modifications import Modification
from gapfill_gui.sequences.notation import write_scaffold
from gapfill_gui.sequences.types import Scaffold

SOMETHING_ELSE = "Something else"
# Fills longer than this are told apart by their `differences`.
LONG_FILL = 18
METHOD_NAMES = {"default": "Default", "ensemble": "Published ensemble"}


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


def _listed(counts: dict[str, int]) -> str:
    """
    >>> _listed({"homolog": 1, "read": 0, "spectrum": 1200})
    '1 homolog and 1,200 spectra'
    """
    parts = [
        f"{count:,} {noun if count == 1 else f'{noun}s'.replace('ums', 'a')}"
        for noun, count in counts.items()
        if count
    ]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def support(fill: Candidate) -> str:
    witnesses = _listed({"homolog": fill.support, "read": fill.reads, "spectrum": fill.spectra})
    return f"Supported by {witnesses}." if witnesses else "No homolog or read holds it whole."


def evidence(inputs: FillInputs) -> str:
    return _listed(
        {
            "homolog": sum(len(file.records) for file in inputs.homologs),
            "read": sum(len(file.reads) for file in inputs.reads),
            "spectra file": len(inputs.spectra),
        }
    )


def basis(inputs: FillInputs) -> str:
    """What a result rests on."""
    settings = inputs.settings
    return (
        f"{METHOD_NAMES[settings.method].lower()} method, {evidence(inputs) or 'no files'}, "
        f"cysteine {cysteine(settings.chemistry).lower()}, within {tolerance(settings.chemistry)}"
    )


def cysteine(chemistry: Chemistry) -> str:
    return chemistry.cysteine.name if chemistry.cysteine else "Unmodified"


def tolerance(chemistry: Chemistry) -> str:
    if chemistry.ppm:
        return f"{chemistry.tolerance:g} ppm of {chemistry.parent_mass:,g} Da"
    return f"{chemistry.tolerance:g} Da"


def modification(variable: Modification) -> str:
    where = "N-terminal " * variable.n_terminal_only + variable.residues
    return f"{variable.name} ({variable.mass:+.3f} Da on {where})"


def mass_check(mass: float | None, intact: IntactMass | None, average: bool) -> str:
    """`mass` is the filled chain's, and `average` its scale when nothing was measured."""
    if mass is None:
        return f"Measured {intact.mass:,.2f} Da; a gap has no fill yet" if intact else ""
    scale = "average" if (intact.average if intact else average) else "monoisotopic"
    words = f"Chain mass {mass:,.2f} Da ({scale})"
    if not intact:
        return words
    error = mass - intact.mass
    verdict = "agrees" if abs(error) <= intact.tolerance else "does not agree"
    return f"{words}, measured {intact.mass:,.2f}: {verdict} ({error:+z,.2f} Da)"


def settings_sheet(inputs: FillInputs) -> dict[str, Cell]:
    settings, chemistry = inputs.settings, inputs.settings.chemistry
    sheet: dict[str, Cell] = {
        "GapFill version": __version__,
        "Method": METHOD_NAMES[settings.method],
        "Model": settings.model and Path(settings.model).name,
        "Homologs": "; ".join(f"{file.name} ({len(file.records):,})" for file in inputs.homologs),
        "Antibody germlines": "used for antibodies" if settings.germlines else "not used",
        "Reads": "; ".join(f"{file.reads.name} ({len(file.reads):,})" for file in inputs.reads),
        "Spectra": "; ".join(Path(path).name for path in inputs.spectra),
        "Cysteine": cysteine(chemistry),
        "Masses": "average" if chemistry.average else "monoisotopic",
        "Tolerance": tolerance(chemistry),
        "Variable modifications": "; ".join(map(modification, chemistry.variable)),
        "Fills listed": settings.ranks,
    }
    return {name: value or "none" for name, value in sheet.items()}
