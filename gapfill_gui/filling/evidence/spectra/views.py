"""The spectra of one fill, annotated for a person to judge."""

from dataclasses import dataclass
from itertools import pairwise

from gapfill_gui.sequences.spectra import Spectrum


@dataclass(frozen=True)
class Ion:
    """A matched fragment: `series` b, y, c or z, of `number` residues, at the spectrum's `peak`.

    `cleavage` counts the peptide's residues before the broken bond. `error` is in ppm.
    """

    series: str
    number: int
    charge: int
    loss: str
    cleavage: int
    peak: int
    error: float

    @property
    def label(self) -> str:
        """The ion's name, as it is written beside its peak.

        >>> Ion("y", 7, 2, "H2O", 3, 40, 1.5).label
        'y7-H2O++'
        """
        charge = "+" * self.charge if self.charge > 1 else ""
        loss = f"-{self.loss}" if self.loss else ""
        return f"{self.series}{self.number}{loss}{charge}"


@dataclass(frozen=True)
class AnnotatedSpectrum:
    """A spectrum of `peptide`, whose residues from `start` to before `stop` lie in the fill.

    `proven[i]` says whether the peaks show the bond after residue i beyond chance. `score` is the
    natural log of the odds against a chance match.
    """

    spectrum: Spectrum
    peptide: str
    start: int
    stop: int
    charge: int
    ions: tuple[Ion, ...]
    proven: tuple[bool, ...]
    score: float

    @property
    def unproven(self) -> tuple[tuple[int, int], ...]:
        """Half-open spans of `peptide` that touch the fill and whose order no cleavage shows."""
        cuts = [0, *(i + 1 for i, shown in enumerate(self.proven) if shown), len(self.peptide)]
        return tuple(
            (start, stop)
            for start, stop in pairwise(cuts)
            if stop - start > 1 and start < self.stop and stop > self.start
        )
