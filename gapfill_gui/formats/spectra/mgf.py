"""Mascot generic format, TopFD's msalign, which has the same layout, and bare lists of masses.

Peaks are parsed a spectrum at a time, not a line at a time.
"""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.progress import Progress
from gapfill_gui.sequences.residues import PROTON
from gapfill_gui.sequences.spectra import Activation, Spectrum, strongest_peaks

_BEGIN, _END = "BEGIN IONS", "END IONS"
_SPECTRA_BETWEEN_REPORTS = 512
# No other field is read: a SEQ= line is somebody's answer, not a measurement.
_FIELD = re.compile(
    r"(?:^|[\r\n])\s*(TITLE|PEPMASS|CHARGE|ACTIVATION\w*|FRAGMENTATION\w*|PRECURSOR_MASS|LEVEL)"
    r"\s*=([^\r\n]*)",
    re.I,
)
# A field's name may start with a digit too, as the ion mobility's 1/K0 does.
_PEAK_START = r"[\r\n][ \t]*(?=\d[\d.,eE+-]*+(?:\s|$))"
_FIRST_PEAK = re.compile(_PEAK_START)
_PEAK = re.compile(rf"{_PEAK_START}(\S+)(?:[ \t]+(\d[\d.,eE+-]*))?")
_CHARGE = re.compile(r"(\d+)(?:\.0+)?")
_ACTIVATION = re.compile(r"(?<![a-z])(EThcD|ETciD|ETD|ECD|HCD|CID)(?![a-z])", re.I)
# A title mostly names the sample, and an ECD there is a receptor's extracellular domain. It states
# the activation only in Thermo's scan filter (500.25@etd50.00), or after a word that says so.
_STATED_IN_TITLE = re.compile(
    r"\d@([a-z]+)(?=\d)|\b(?:activation|fragmentation|dissociation) ?\w*\s*[:=]\W*(\w+)", re.I
)
# No peptide's ion is measured beyond this m/z, and few of its fragments beyond the second.
_HEAVIEST_PRECURSOR = 4000  # by hand
_HEAVY_FRAGMENT = 3000  # by hand
# With this share of its peaks beyond that, a spectrum lists masses.
_HEAVY_SHARE = 0.25  # by hand
# A comma is a decimal one if it stands in a line's first number, which has no point.
_DECIMAL_COMMA = re.compile(r"(?m)^[ \t]*\d+,\d+(?:[ \t;]|\r?$)")


def parse_mass_list(text: str, name: str) -> Spectrum:
    """A mass a line, with or without its intensity, as one deconvolved spectrum."""
    separators = ";" if _DECIMAL_COMMA.search(text) else "[;,]"
    try:
        peaks = _listed_peaks("\n" + re.sub(separators, " ", text))
    except ValueError as error:
        raise InputError(f"{name} has a mass or an intensity that cannot be read.") from error
    return _deconvolved(name, 0, peaks, Activation.UNSTATED)


def parse_mgf(text: str, name: str, progress: Progress) -> Iterator[Spectrum]:
    """The spectra of an MGF or msalign text. Fields above the first are the defaults of all."""
    start, number = text.find(_BEGIN), 0
    defaults, total = _fields(text[:start]), text.count(_BEGIN)
    while start >= 0:
        number += 1
        if not number % _SPECTRA_BETWEEN_REPORTS:
            progress.report(number, total, f"Reading {name}")
        stop = text.find(_END, start)
        if stop < 0:
            raise InputError(f"{name} ends inside spectrum {number:,}. Copy or convert it again.")
        try:
            yield _spectrum(text[start:stop], defaults, number)
        except (ValueError, KeyError, IndexError) as error:
            raise InputError(
                f"Spectrum {number:,} of {name} has no PEPMASS, or a number that cannot be read."
            ) from error
        start = text.find(_BEGIN, stop)


def _fields(text: str) -> dict[str, str]:
    return {key.upper(): value.strip() for key, value in _FIELD.findall(text)}


def _spectrum(block: str, defaults: dict[str, str], number: int) -> Spectrum:
    split = first.start() if (first := _FIRST_PEAK.search(block)) else len(block)
    fields = defaults | _fields(block if "=" in block[split:] else block[:split])
    title, peaks = fields.get("TITLE") or f"spectrum {number}", _peaks(block[split:])
    if "PEPMASS" not in fields and fields.keys() & {"PRECURSOR_MASS", "LEVEL"}:
        # Where it found several precursors, TopFD lists them all, parted by colons.
        mass = float(fields.get("PRECURSOR_MASS", "").partition(":")[0] or 0)
        is_survey = fields.get("LEVEL") == "1"
        return _deconvolved(title, mass, peaks[:0] if is_survey else peaks, _activation(fields))
    precursor, *rest = fields["PEPMASS"].replace(",", ".").split()
    # After m/z and intensity a precursor may have a charge of its own, which then counts.
    own = [word for word in rest[:1] if word.endswith(("+", "-"))] + rest[1:]
    charges = _charges(" ".join(own)) or _charges(fields.get("CHARGE", ""))
    is_heavy = np.count_nonzero(peaks[:, 0] > _HEAVY_FRAGMENT) > _HEAVY_SHARE * len(peaks)
    if is_heavy or float(precursor) > _HEAVIEST_PRECURSOR:
        mass = (float(precursor) - PROTON) * max(charges, default=1)
        return _deconvolved(title, mass, peaks, _activation(fields))
    return Spectrum(
        title,
        float(precursor),
        charges[0] if len(charges) == 1 else 0,
        *strongest_peaks(peaks[:, 0], peaks[:, 1]),
        _activation(fields),
        charges if len(charges) > 1 else (),
    )


def _deconvolved(
    title: str, precursor_mass: float, peaks: NDArray[np.float64], activation: Activation
) -> Spectrum:
    masses = strongest_peaks(peaks[:, 0], peaks[:, 1], deconvolved=True)
    return Spectrum(title, precursor_mass + PROTON, 1, *masses, activation, deconvolved=True)


def _charges(text: str) -> tuple[int, ...]:
    """The charges that a field leaves open, as in "2+ and 3+"."""
    return tuple(sorted({int(charge) for charge in _CHARGE.findall(text)} - {0}))


def _peaks(text: str) -> NDArray[np.float64]:
    """A row for each peak: its m/z and its intensity."""
    words = text.split()
    if len(words) == 2 * (text.strip().count("\n") + 1):
        try:
            return np.fromiter(map(float, words), np.float64, len(words)).reshape(-1, 2)
        except ValueError:
            pass
    return _listed_peaks(text)


def _listed_peaks(text: str) -> NDArray[np.float64]:
    """As `_peaks`, from writers that add a charge or a label to each, or use decimal commas."""
    rows = _PEAK.findall(text.replace(",", "."))
    return np.array([(float(mz), float(height or 1)) for mz, height in rows]).reshape(-1, 2)


def _activation(fields: dict[str, str]) -> Activation:
    """The activation that a spectrum's fields state."""
    stated = [value for key, value in fields.items() if key.startswith(("ACTIV", "FRAG"))]
    stated = stated or list(map("".join, _STATED_IN_TITLE.findall(fields.get("TITLE", ""))))
    named = {word.upper() for word in _ACTIVATION.findall(" ".join(stated))}
    return Activation.of(bool(named - {"HCD", "CID"}), bool(named - {"ETD", "ECD"}))
