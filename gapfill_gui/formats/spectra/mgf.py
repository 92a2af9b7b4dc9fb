"""Mascot generic format. Peaks are parsed a spectrum at a time, not a line at a time."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.progress import Progress
from gapfill_gui.sequences.spectra import Activation, Spectrum, strongest_peaks

_BEGIN, _END = "BEGIN IONS", "END IONS"
_SPECTRA_BETWEEN_REPORTS = 512
# No other field is read: a SEQ= line is somebody's answer, not a measurement.
_FIELD = re.compile(r"(?:^|[\r\n])\s*(TITLE|PEPMASS|CHARGE|ACTIVATION\w*)\s*=([^\r\n]*)", re.I)
_FIRST_PEAK = re.compile(r"[\r\n][ \t]*(?=\d)")
_PEAK = re.compile(r"[\r\n][ \t]*(\d[\d.,eE+-]*)(?:[ \t]+(\d[\d.,eE+-]*))?")
_ACTIVATION = re.compile(r"(?<![a-z])(EThcD|ETciD|ETD|ECD|HCD|CID)(?![a-z])", re.I)


def parse_mgf(text: str, name: str, progress: Progress) -> Iterator[Spectrum]:
    """The spectra of an MGF text. Fields above the first are the defaults of all."""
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
    fields = defaults | _fields(block[:split])
    precursor, *rest = fields["PEPMASS"].replace(",", ".").split()
    # "2+ and 3+" leaves the charge open.
    charges = re.findall(r"\d+", fields.get("CHARGE", "".join(rest[1:])).removesuffix(".0"))
    peaks = _peaks(block[split:])
    return Spectrum(
        fields.get("TITLE") or f"spectrum {number}",
        float(precursor),
        int(charges[0]) if len(charges) == 1 else 0,
        *strongest_peaks(peaks[:, 0], peaks[:, 1]),
        _activation(" ".join(fields.values())),
    )


def _peaks(text: str) -> NDArray[np.float64]:
    """A row for each peak: its m/z and its intensity."""
    words = text.split()
    if len(words) == 2 * (text.strip().count("\n") + 1):
        try:
            return np.fromiter(map(float, words), np.float64, len(words)).reshape(-1, 2)
        except ValueError:
            pass
    # Some writers add a charge or a label to each peak, or use decimal commas.
    rows = _PEAK.findall(text.replace(",", "."))
    return np.array([(float(mz), float(height or 1)) for mz, height in rows]).reshape(-1, 2)


def _activation(text: str) -> Activation:
    """The activation that a spectrum's fields name."""
    named = {word.upper() for word in _ACTIVATION.findall(text)}
    return Activation.of(bool(named - {"HCD", "CID"}), bool(named - {"ETD", "ECD"}))
