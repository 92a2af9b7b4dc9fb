"""All of a sample's spectra: those of its peptides, and deconvolved ones of whole chains."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from gapfill_gui.common.errors import LimitError
from gapfill_gui.filling.evidence.spectra.evidence import SpectrumEvidence
from gapfill_gui.filling.evidence.spectra.top_down.evidence import FragmentEvidence
from gapfill_gui.filling.site import Evidence
from gapfill_gui.sequences.spectra import MAX_SPECTRA, Spectrum


class SampleSpectra:
    """The spectra of some files, by path, as the one or two `kinds` of evidence that they are."""

    def __init__(self, files: Mapping[str, Sequence[Spectrum]]) -> None:
        if sum(map(len, files.values())) > MAX_SPECTRA:
            raise LimitError("The number of spectra in all files", MAX_SPECTRA, "spectra")
        raw = [each for spectra in files.values() for each in spectra if not each.deconvolved]
        deconvolved = [
            (Path(path).name, scans)
            for path, spectra in files.items()
            if (scans := [each for each in spectra if each.deconvolved])
        ]
        self.peptides = SpectrumEvidence(raw) if raw else None
        self.fragments = FragmentEvidence(deconvolved) if deconvolved else None

    @property
    def kinds(self) -> list[Evidence]:
        return [kind for kind in (self.peptides, self.fragments) if kind]
