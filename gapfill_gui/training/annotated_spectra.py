"""The spectra of `spectra/` with the peptides that their SEQ= lines name, in two halves."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.formats.reads.spelling import parse_peptide
from gapfill_gui.formats.spectra.files import read_spectra
from gapfill_gui.sequences.modifications import PlacedModification
from gapfill_gui.sequences.residues import MONOISOTOPIC_MASS
from gapfill_gui.sequences.spectra import Spectrum, strongest_peaks

FILE = "spectra/massivekb_hcd_annotated.mgf"


@dataclass(frozen=True)
class Identified:
    """A spectrum, and the peptide that gave it."""

    spectrum: Spectrum
    residues: str
    modifications: tuple[PlacedModification, ...]

    @property
    def masses(self) -> Doubles:
        masses = np.array([MONOISOTOPIC_MASS[residue] for residue in self.residues])
        for placed in self.modifications:
            masses[placed.position] += placed.modification.mass
        return masses


def halves(data: Path) -> tuple[list[Identified], list[Identified]]:
    """For fitting, and for scoring.

    The unmodified peptides of eight or more residues alternate between the two. The others, which
    are never scored, join the first.
    """
    peptides = map(parse_peptide, re.findall(r"^SEQ=(.*)", (data / FILE).read_text(), re.M))
    pairs = zip(read_spectra(data / FILE), peptides, strict=True)
    found = [Identified(spectrum, *peptide) for spectrum, peptide in pairs if peptide]
    plain = [one for one in found if len(one.residues) >= 8 and not one.modifications]
    scored = {one.residues for one in plain[1::2]}
    return [one for one in found if one.residues not in scored], plain[1::2]


def blurred(
    spectrum: Spectrum, rng: np.random.Generator, error: float, extra_peaks: int
) -> Spectrum:
    """As a worse instrument would record it. `error` is the spread of m/z at 1000, in Da."""
    mz = rng.choice(spectrum.mz, extra_peaks) + rng.integers(-40, 40, extra_peaks) * 1.0005
    mz = np.append(spectrum.mz, mz + rng.normal(0, 0.02, extra_peaks))
    weak = np.quantile(spectrum.intensity, rng.random(extra_peaks) ** 2 * 0.7)
    mz += rng.normal(0, error, len(mz)) * (1 if error > 0.05 else mz / 1000)
    mz, intensity = strongest_peaks(mz, np.append(spectrum.intensity, weak))
    return replace(spectrum, mz=mz, intensity=intensity)
