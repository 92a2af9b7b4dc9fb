"""The filling jobs that the window and the command line share."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.filling.results import Correction, Filler, ScaffoldResult
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.types import Record

if TYPE_CHECKING:
    from gapfill_gui.filling.evidence.reads.evidence import ReadEvidence
    from gapfill_gui.filling.evidence.spectra.evidence import SpectrumEvidence
    from gapfill_gui.filling.mosaic.filler import MosaicFiller

METHODS = ("default", "ensemble")
MAX_RANKS = 1000
_FILLS_COMBINED = 100
# From this many reads a residue, the reads and not homologs settle the order of residues.
_TELLING_DEPTH = 3


@dataclass(frozen=True)
class FillSettings:
    """`model` is a trained ensemble's file; `germlines` adds ours to an antibody's homologs."""

    method: str = "default"
    chemistry: Chemistry = field(default_factory=Chemistry)
    ranks: int = 10
    germlines: bool = True
    model: str | None = None


def for_combining(settings: FillSettings) -> FillSettings:
    """More fills than are listed: an intact mass can single out an unlikely one."""
    return replace(settings, ranks=max(settings.ranks, _FILLS_COMBINED))


def _default_filler(
    settings: FillSettings,
    homologs: Sequence[Record],
    reads: "ReadEvidence | None" = None,
    spectra: "SpectrumEvidence | None" = None,
) -> "MosaicFiller":
    from gapfill_gui.filling.mosaic.filler import MosaicFiller

    evidence = [kind for kind in (reads, spectra) if kind is not None]
    return MosaicFiller(homologs, settings.chemistry, settings.ranks, evidence, settings.germlines)


def make_filler(
    settings: FillSettings,
    homologs: Sequence[Record],
    reads: "ReadEvidence | None" = None,
    spectra: "SpectrumEvidence | None" = None,
    progress: Progress = UNWATCHED,
) -> Filler:
    """The published method takes neither reads nor spectra."""
    if settings.method == "ensemble":
        from gapfill_gui.jobs.train.ensemble import ensemble_filler

        return ensemble_filler(
            homologs, settings.chemistry, settings.ranks, settings.model, progress
        )
    return _default_filler(settings, homologs, reads, spectra)


def suggest_corrections(
    result: ScaffoldResult,
    settings: FillSettings,
    homologs: Sequence[Record],
    reads: "ReadEvidence | None" = None,
    progress: Progress = UNWATCHED,
) -> tuple[Correction, ...]:
    """Suspect known residues of a filled scaffold, left to right, none overlapping another."""
    from gapfill_gui.filling.mosaic.corrections import from_homologs, without_overlaps

    scaffold = result.scaffold
    changes = from_homologs(_default_filler(settings, homologs), scaffold, progress)
    if reads is None:
        return changes
    fills = result.first_sequences
    depth = reads.depth(scaffold, fills)
    unseen = [
        change
        for change in changes
        if change.replacement in ("I", "L")
        or min(depth[change.start : change.stop]) < _TELLING_DEPTH
    ]
    return without_overlaps([*reads.corrections(scaffold, fills), *unseen])
