"""Reads and spectra that were given, and bear on no gap."""

from collections.abc import Iterable

from gapfill_gui.filling.results import GapResult, ResidueSource
from gapfill_gui.jobs.fill.inputs import FillInputs

_WHY_UNUSED = {
    ResidueSource.READS: "No read runs from the known residues into a gap. Is this their sample?",
    ResidueSource.SPECTRA: (
        "No spectrum matches a peptide or a fragment across a gap. Check that they are of this "
        "sample, and check the cysteine setting and the tolerance."
    ),
}


class UnusedEvidence:
    """The kinds of evidence among some inputs that no gap so far has had any use for."""

    def __init__(self, inputs: FillInputs) -> None:
        given = {ResidueSource.READS: inputs.reads, ResidueSource.SPECTRA: inputs.spectra}
        is_wanted = inputs.settings.filler_type.uses_evidence
        self._unused = {source for source, files in given.items() if files and is_wanted}
        self._has_fills = False

    def look_at(self, gaps: Iterable[GapResult]) -> None:
        for fill in (fill for gap in gaps for fill in gap.candidates):
            self._has_fills = True
            self._unused.difference_update(fill.sources)
            if fill.reads:
                self._unused.discard(ResidueSource.READS)
            if fill.spectra:
                self._unused.discard(ResidueSource.SPECTRA)

    @property
    def notes(self) -> list[str]:
        return [_WHY_UNUSED[source] for source in sorted(self._unused) if self._has_fills]
