"""A sample's inputs made ready for filling: its evidence indexed, and its filler built."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from gapfill_gui.common.files import check_unchanged, file_signature
from gapfill_gui.common.progress import Progress
from gapfill_gui.filling.flags import Audit
from gapfill_gui.filling.results import Candidate, CysteineFinding, Filler, ScaffoldResult
from gapfill_gui.jobs.fill.fillers import (
    FillSettings,
    default_filler,
    make_filler,
)
from gapfill_gui.jobs.fill.fragments import w_ions_of_known
from gapfill_gui.jobs.fill.inputs import FillInputs, ReadFile, SpectraFile
from gapfill_gui.jobs.fill.own_chains import own_chains
from gapfill_gui.sequences.types import Record, Scaffold

if TYPE_CHECKING:
    from gapfill_gui.filling.chemistry.sample import SampleChemistry
    from gapfill_gui.filling.evidence.reads.evidence import ReadEvidence
    from gapfill_gui.filling.evidence.spectra.sample import SampleSpectra
    from gapfill_gui.filling.mosaic.filler import MosaicFiller
    from gapfill_gui.sequences.spectra import Spectrum

Kept = TypeVar("Kept")

_REMEMBERED_RESULTS = 64


@dataclass(frozen=True)
class PreparedInputs:
    """All that filling needs but the scaffolds, in a form that can be sent to a worker.

    `trained` is the filler, if it is too costly for each worker to build its own. Once the
    `sample`'s chemistry is known, `settings` hold the cysteine treatment that was detected.
    """

    settings: FillSettings
    homologs: Sequence[Record]
    reads: "ReadEvidence | None" = None
    spectra: "SampleSpectra | None" = None
    trained: Filler | None = None
    sample: "SampleChemistry | None" = None
    # Accepting a fill, or typing a note, must not fill the gaps again.
    _fillers: dict[object, Filler] = field(default_factory=dict)
    _results: dict[object, ScaffoldResult] = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        """What it remembers does not travel."""
        evidence = self.homologs, self.reads, self.spectra
        return type(self), (self.settings, *evidence, self.trained, self.sample)

    @property
    def cysteine(self) -> CysteineFinding | None:
        """What was detected of the sample's cysteines. None if the user chose their treatment."""
        return self.sample.cysteine if self.sample else None

    def infer_chemistry(
        self, scaffolds: Sequence[Scaffold], progress: Progress
    ) -> "SampleChemistry":
        """That of the sample that these scaffolds come from, whichever method will fill them."""
        return self._default_filler().infer_chemistry(scaffolds, progress)

    def for_sample(self, sample: "SampleChemistry") -> "PreparedInputs":
        """The same inputs, and all that they remember, for a sample of that chemistry."""
        settings = replace(self.settings, chemistry=sample.chemistry)
        return replace(self, settings=settings, sample=sample)

    def for_scaffolds(self, scaffolds: Sequence[Scaffold], progress: Progress) -> "PreparedInputs":
        """For the sample that these scaffolds make up, unless a sample is known already."""
        return self if self.sample else self.for_sample(self.infer_chemistry(scaffolds, progress))

    def fill(self, scaffold: Scaffold, ranks: int, progress: Progress) -> ScaffoldResult:
        """The best fills of each gap, as many as `ranks`."""
        key = self.sample, ranks, scaffold
        result = self._results.get(key)
        if result is None:
            result = self._filler(ranks, scaffold).fill(scaffold, progress)
            if len(self._results) >= _REMEMBERED_RESULTS:
                self._results.clear()
            self._results[key] = result
        return result

    def rate(self, scaffold: Scaffold, gap_index: int, sequence: str) -> Candidate:
        """A fill of the user's own, with figures that compare with those of `fill`."""
        return self._filler(self.settings.ranks, scaffold).rate(scaffold, gap_index, sequence)

    def rate_each(
        self, scaffold: Scaffold, gap_index: int, fills: Sequence[str]
    ) -> list[Candidate]:
        """Several fills in one pass. Only the default method can."""
        from gapfill_gui.filling.mosaic.filler import MosaicFiller

        filler = self._filler(self.settings.ranks, scaffold)
        assert isinstance(filler, MosaicFiller)
        return filler.rate_each(scaffold, gap_index, fills)

    def audit(self, result: ScaffoldResult, progress: Progress) -> Audit:
        """What homologs, reads and w ions say of the known residues of a filled scaffold."""
        from gapfill_gui.filling.audit import audit
        from gapfill_gui.filling.leucines import with_w_ions

        filler = self._default_filler(own_chains(self.homologs, result.scaffold))
        filler = filler.for_sample(self.sample) if self.sample else filler
        found = audit(result, filler, self.reads, progress)
        if not self.spectra:
            return found
        ions = w_ions_of_known(self.spectra, result, self.settings.chemistry)
        return with_w_ions(found, result.scaffold.residues, ions)

    def _default_filler(self, left_out: frozenset[Record] = frozenset()) -> "MosaicFiller":
        """The default method's, whichever method fills the gaps."""
        from gapfill_gui.filling.mosaic.filler import MosaicFiller

        filler = self._filler_of_no_sample(self.settings.ranks, left_out)
        if isinstance(filler, MosaicFiller):
            return filler
        return default_filler(self.settings, self._without(left_out), self.reads, self.spectra)

    def _filler(self, ranks: int, scaffold: Scaffold) -> Filler:
        filler = self._filler_of_no_sample(ranks, own_chains(self.homologs, scaffold))
        return filler.for_sample(self.sample) if self.sample else filler

    def _filler_of_no_sample(self, ranks: int, left_out: frozenset[Record]) -> Filler:
        if self.trained and ranks == self.settings.ranks and not left_out:
            return self.trained
        if (key := (ranks, left_out)) not in self._fillers:
            settings, homologs = replace(self.settings, ranks=ranks), self._without(left_out)
            self._fillers[key] = make_filler(settings, homologs, self.reads, self.spectra)
        return self._fillers[key]

    def _without(self, left_out: frozenset[Record]) -> Sequence[Record]:
        return [r for r in self.homologs if r not in left_out] if left_out else self.homologs


class _Latest(Generic[Kept]):
    """The last thing built, until it is wanted for another key. Safe across threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: tuple[object, Kept] | None = None

    def get(self, key: object, build: Callable[[], Kept]) -> Kept:
        with self._lock:
            if self._held is None or self._held[0] != key:
                # The old one goes first, so that two are never in memory together.
                self._held = None
                self._held = key, build()
            return self._held[1]


class InputCache:
    """Prepares inputs, and keeps each costly part until the inputs behind it change."""

    def __init__(self) -> None:
        self._prepared: _Latest[PreparedInputs] = _Latest()
        self._reads: _Latest[ReadEvidence | None] = _Latest()
        self._spectra: _Latest[SampleSpectra | None] = _Latest()
        self._unindexed: dict[SpectraFile, list[Spectrum]] = {}

    def read_spectra(self, path: str, progress: Progress) -> SpectraFile:
        """Read a file now, so that its faults show at once, and keep it for indexing."""
        from gapfill_gui.formats.spectra.files import read_spectra

        file = SpectraFile(path, file_signature(path))
        self._unindexed[file] = read_spectra(Path(path), progress)
        return file

    def prepare(self, inputs: FillInputs, progress: Progress) -> PreparedInputs:
        return self._prepared.get(inputs, lambda: self._prepare(inputs, progress))

    def _prepare(self, inputs: FillInputs, progress: Progress) -> PreparedInputs:
        settings, homologs = inputs.settings, inputs.records
        reads = self._reads.get(inputs.reads, lambda: _index_reads(inputs.reads))
        files = inputs.spectra_files
        spectra = self._spectra.get(files, lambda: self._index_spectra(files, progress))
        trained = None
        if settings.filler_type.needs_training:
            if model := settings.model:
                check_unchanged(model, inputs.signature_of(model), file_signature(model))
            trained = make_filler(settings, homologs, reads, spectra, progress)
        return PreparedInputs(settings, homologs, reads, spectra, trained)

    def _index_spectra(
        self, files: Sequence[SpectraFile], progress: Progress
    ) -> "SampleSpectra | None":
        if not files:
            return None
        from gapfill_gui.filling.evidence.spectra.sample import SampleSpectra

        spectra = {}
        for file in files:
            read = file if file in self._unindexed else self.read_spectra(file.path, progress)
            spectra[file.path] = self._unindexed.pop(read)
            check_unchanged(file.path, file.signature, read.signature)
        progress.report(0, 0, "Indexing the spectra")
        return SampleSpectra(spectra)


def _index_reads(files: Sequence[ReadFile]) -> "ReadEvidence | None":
    if not files:
        return None
    from gapfill_gui.filling.evidence.reads.evidence import ReadEvidence

    return ReadEvidence([file.reads for file in files])
