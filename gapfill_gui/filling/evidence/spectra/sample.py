"""All of a sample's spectra: those of its peptides, and deconvolved ones of whole chains."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from gapfill_gui.common.errors import LimitError
from gapfill_gui.filling.evidence.spectra.evidence import SpectrumEvidence
from gapfill_gui.filling.evidence.spectra.top_down.evidence import FragmentEvidence
from gapfill_gui.filling.evidence.spectra.top_down.mapping import map_fragments
from gapfill_gui.filling.evidence.spectra.w_ions import pooled
from gapfill_gui.filling.fragment_map import Cleavage, FragmentMap
from gapfill_gui.filling.site import Evidence
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.spectra import MAX_SPECTRA, Spectrum
from gapfill_gui.sequences.types import Scaffold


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
        self._latest_map: tuple[object, FragmentMap] | None = None

    @property
    def kinds(self) -> list[Evidence]:
        return [kind for kind in (self.peptides, self.fragments) if kind]

    def fragment_map(self, scaffold: Scaffold, chemistry: Chemistry) -> FragmentMap:
        """What all the spectra show of the known residues, with each gap as one position."""
        key, latest = (scaffold, chemistry), self._latest_map
        if not latest or latest[0] != key:
            fit = self.fragments.fit(scaffold, chemistry) if self.fragments else None
            nothing = FragmentMap((0, len(scaffold.residues) + len(scaffold.gaps)))
            of_chain = map_fragments(fit) if fit else nothing
            of_peptides = self.peptides.fragment_map(*key) if self.peptides else nothing
            latest = self._latest_map = key, _joined(of_chain, of_peptides)
        return latest[1]


def _joined(of_chain: FragmentMap, of_peptides: FragmentMap) -> FragmentMap:
    series: dict[int, set[str]] = {}
    for each in (*of_chain.cleavages, *of_peptides.cleavages):
        series.setdefault(each.position, set()).update(each.series)
    return replace(
        of_chain,
        span=of_peptides.span if of_peptides.cleavages else of_chain.span,
        cleavages=tuple(Cleavage(at, "".join(sorted(series[at]))) for at in sorted(series)),
        w_ions=pooled([*of_chain.w_ions, *of_peptides.w_ions]),
    )
