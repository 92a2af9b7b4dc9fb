"""The settings of a fill, and the filler that they choose."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.filling.results import Filler
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.types import Record

if TYPE_CHECKING:
    from gapfill_gui.filling.evidence.reads.evidence import ReadEvidence
    from gapfill_gui.filling.evidence.spectra.sample import SampleSpectra
    from gapfill_gui.filling.mosaic.filler import MosaicFiller

DEFAULT_METHOD, ENSEMBLE_METHOD = METHODS = ("default", "ensemble")
MAX_RANKS = 1000
MAX_TOLERANCE_DA = 10


@dataclass(frozen=True)
class FillSettings:
    """How to fill, within the limits. Projects store these fields by name.

    `model` is a trained ensemble's file; `germlines` adds ours to an antibody's homologs.
    """

    method: str = DEFAULT_METHOD
    chemistry: Chemistry = field(default_factory=lambda: Chemistry(detect_cysteine=True))
    ranks: int = 10
    germlines: bool = True
    model: str | None = None

    def __post_init__(self) -> None:
        chemistry = self.chemistry
        if self.method not in METHODS:
            raise InputError(f"{self.method!r} is not one of the methods {', '.join(METHODS)}.")
        if self.ranks > MAX_RANKS:
            raise LimitError("The number of fills listed", MAX_RANKS, "a gap")
        daltons_a_unit = chemistry.parent_mass * 1e-6 if chemistry.ppm else 1
        if chemistry.tolerance * daltons_a_unit > MAX_TOLERANCE_DA:
            raise LimitError("The tolerance", MAX_TOLERANCE_DA, "Da")

    @property
    def filler_type(self) -> type[Filler]:
        """The method's class, which says what it can do before one is built."""
        if self.method == ENSEMBLE_METHOD:
            from gapfill_gui.filling.ensemble.filler import EnsembleFiller

            return EnsembleFiller
        from gapfill_gui.filling.mosaic.filler import MosaicFiller

        return MosaicFiller


def default_filler(
    settings: FillSettings,
    homologs: Sequence[Record],
    reads: "ReadEvidence | None" = None,
    spectra: "SampleSpectra | None" = None,
) -> "MosaicFiller":
    from gapfill_gui.filling.mosaic.filler import MosaicFiller

    evidence = [*([reads] if reads else []), *(spectra.kinds if spectra else [])]
    return MosaicFiller(homologs, settings.chemistry, settings.ranks, evidence, settings.germlines)


def make_filler(
    settings: FillSettings,
    homologs: Sequence[Record],
    reads: "ReadEvidence | None" = None,
    spectra: "SampleSpectra | None" = None,
    progress: Progress = UNWATCHED,
) -> Filler:
    """The filler for these settings, trained first if it needs to be."""
    if settings.method == ENSEMBLE_METHOD:
        from gapfill_gui.jobs.train.ensemble import ensemble_filler

        return ensemble_filler(
            homologs, settings.chemistry, settings.ranks, settings.model, progress
        )
    return default_filler(settings, homologs, reads, spectra)
