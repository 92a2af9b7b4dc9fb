"""The jobs behind the Fill gaps workspace, which keep their filler and indices between calls."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.progress import Progress
from gapfill_gui.filling.intact import Combination, rank_combinations
from gapfill_gui.filling.results import Candidate, Correction, Filler, ScaffoldResult
from gapfill_gui.jobs.fill.cells import ChainCells
from gapfill_gui.jobs.fill.entry import ScaffoldEntry
from gapfill_gui.jobs.fill.fillers import for_combining, make_filler, suggest_corrections
from gapfill_gui.jobs.fill.inputs import FillInputs
from gapfill_gui.jobs.fill.review import Review, unlisted
from gapfill_gui.sequences.types import Scaffold

if TYPE_CHECKING:
    from gapfill_gui.filling.evidence.reads.evidence import ReadEvidence
    from gapfill_gui.filling.evidence.spectra.evidence import SpectrumEvidence
    from gapfill_gui.filling.evidence.spectra.views import AnnotatedSpectrum
    from gapfill_gui.reads.views import ReadStack
    from gapfill_gui.sequences.spectra import Spectrum

Kept = TypeVar("Kept")


class _Latest:
    """The last thing built, until it is wanted for another key. Safe across threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: tuple[Any, Any] | None = None

    def get(self, key: object, build: Callable[[], Kept]) -> Kept:
        with self._lock:
            if self._held is None or self._held[0] != key:
                self._held = None
                self._held = key, build()
            return self._held[1]


class Bench:
    """Each job depends on its arguments alone; what is kept only saves time."""

    def __init__(self) -> None:
        self._filler, self._reads, self._spectra = _Latest(), _Latest(), _Latest()
        self._wide_result = _Latest()
        self._just_read: dict[str, list[Spectrum]] = {}

    def read_spectra(self, path: Path, progress: Progress) -> int:
        """How many spectra a file holds. They are kept for indexing."""
        from gapfill_gui.formats.spectra.files import read_spectra

        spectra = self._just_read[str(path)] = read_spectra(path, progress)
        return len(spectra)

    def prepare(self, inputs: FillInputs, progress: Progress) -> bool:
        self._filler_for(inputs, progress)
        return True

    def fill(self, inputs: FillInputs, scaffold: Scaffold, progress: Progress) -> ScaffoldResult:
        return self._filler_for(inputs, progress).fill(scaffold, progress)

    def rate(
        self, inputs: FillInputs, scaffold: Scaffold, index: int, sequence: str, progress: Progress
    ) -> Candidate:
        return self._filler_for(inputs, progress).rate(scaffold, index, sequence)

    def rate_each(
        self,
        inputs: FillInputs,
        scaffold: Scaffold,
        fills: Sequence[tuple[int, str]],
        progress: Progress,
    ) -> tuple[tuple[int, Candidate], ...]:
        """Those that the method can rate."""
        rated = []
        for index, sequence in fills:
            progress.check()
            try:
                rated.append((index, self.rate(inputs, scaffold, index, sequence, progress)))
            except InputError:
                continue
        return tuple(rated)

    def review(
        self,
        inputs: FillInputs,
        entries: Sequence[ScaffoldEntry],
        known: Sequence[ScaffoldResult],
        progress: Progress,
    ) -> list[Review]:
        """Fill whichever of the entries have no result among those `known` for these inputs."""
        results = {result.scaffold: result for result in known}
        if missing := [entry.scaffold for entry in entries if entry.scaffold not in results]:
            results.update(zip(missing, self._fill_batch(inputs, missing, progress), strict=True))
        reviews = []
        for entry in entries:
            result = results[entry.scaffold]
            rated = self.rate_each(inputs, entry.scaffold, unlisted(entry, result), progress)
            reviews.append(Review(entry, inputs.settings.chemistry, result, rated))
        return reviews

    def correct(
        self, inputs: FillInputs, result: ScaffoldResult, progress: Progress
    ) -> tuple[Correction, ...]:
        reads = self._read_evidence(inputs, progress)
        return suggest_corrections(result, inputs.settings, inputs.records, reads, progress)

    def combine(
        self, inputs: FillInputs, entry: ScaffoldEntry, progress: Progress
    ) -> list[Combination]:
        settings = for_combining(inputs.settings)
        if not entry.intact or settings.method == "ensemble":
            return []
        result = self._wide_result.get(
            (inputs, entry.scaffold),
            lambda: self._make_filler(replace(inputs, settings=settings), progress).fill(
                entry.scaffold, progress
            ),
        )
        return rank_combinations(result, entry.fills, settings.chemistry, entry.intact)

    def depth(self, inputs: FillInputs, completed: Scaffold, progress: Progress) -> list[int]:
        """How many reads cover each cell of a scaffold that has its fills in place."""
        if not (evidence := self._read_evidence(inputs, progress)):
            return []
        layout = ChainCells(completed, [None] * len(completed.gaps))
        depths = [0] * len(layout)
        for position, depth in enumerate(evidence.depth(completed, [""] * len(completed.gaps))):
            depths[layout.cell(position)] = depth
        return depths

    def stack(
        self,
        inputs: FillInputs,
        scaffold: Scaffold,
        fills: list[str],
        index: int,
        progress: Progress,
    ) -> "ReadStack":
        evidence = self._read_evidence(inputs, progress)
        assert evidence is not None
        return evidence.stack(scaffold, fills, index)

    def match_spectra(
        self,
        inputs: FillInputs,
        scaffold: Scaffold,
        fills: list[str],
        index: int,
        progress: Progress,
    ) -> "list[AnnotatedSpectrum]":
        evidence = self._spectrum_evidence(inputs, progress)
        assert evidence is not None
        return evidence.annotate(scaffold, fills, index, inputs.settings.chemistry)

    def _fill_batch(
        self, inputs: FillInputs, scaffolds: Sequence[Scaffold], progress: Progress
    ) -> list[ScaffoldResult]:
        """As the command line does it, on more processes if it will take long."""
        from gapfill_gui.common.parallel.batches import AUTOMATIC, run_batch
        from gapfill_gui.jobs.fill.batch import FillJob

        is_trained = inputs.settings.method == "ensemble"
        job = FillJob(
            inputs.settings,
            inputs.records,
            self._read_evidence(inputs, progress),
            self._spectrum_evidence(inputs, progress),
            trained=self._filler_for(inputs, progress) if is_trained else None,
            keep_result=True,
        )
        outcomes = run_batch(job, scaffolds, AUTOMATIC, progress, message="Filling")
        return [outcome["result"] for outcome in outcomes]

    def _filler_for(self, inputs: FillInputs, progress: Progress) -> Filler:
        return self._filler.get(inputs, lambda: self._make_filler(inputs, progress))

    def _make_filler(self, inputs: FillInputs, progress: Progress) -> Filler:
        reads = self._read_evidence(inputs, progress)
        spectra = self._spectrum_evidence(inputs, progress)
        return make_filler(inputs.settings, inputs.records, reads, spectra, progress)

    def _read_evidence(self, inputs: FillInputs, progress: Progress) -> "ReadEvidence | None":
        def build() -> "ReadEvidence":
            from gapfill_gui.filling.evidence.reads.evidence import ReadEvidence

            progress.report(0, 0, "Indexing the reads")
            return ReadEvidence([file.reads for file in inputs.reads])

        return self._reads.get(inputs.reads, build if inputs.reads else lambda: None)

    def _spectrum_evidence(
        self, inputs: FillInputs, progress: Progress
    ) -> "SpectrumEvidence | None":
        def build() -> "SpectrumEvidence":
            from gapfill_gui.filling.evidence.spectra.evidence import SpectrumEvidence

            for path in inputs.spectra:
                if path not in self._just_read:
                    self.read_spectra(Path(path), progress)
            progress.report(0, 0, "Indexing the spectra")
            return SpectrumEvidence(
                [s for path in inputs.spectra for s in self._just_read.pop(path)]
            )

        return self._spectra.get(inputs.spectra, build if inputs.spectra else lambda: None)
