"""The files and the settings that a fill depends on. Projects store these fields by name."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from gapfill_gui.common.errors import LimitError
from gapfill_gui.jobs.fill.fillers import FillSettings
from gapfill_gui.sequences.limits import MAX_RECORDS
from gapfill_gui.sequences.reads import ReadSet
from gapfill_gui.sequences.types import Record, Scaffold


@dataclass(frozen=True)
class ScaffoldFile:
    """Scaffolds as they were read, before any edit. In each file, pasted text has no `path`."""

    path: str
    scaffolds: tuple[Scaffold, ...]


@dataclass(frozen=True)
class HomologFile:
    """Sequences of related proteins: a file of them, or the hits of searches in one `database`.

    `dropped` names the hits that the user has removed, which a later search does not bring back.
    """

    name: str
    records: tuple[Record, ...]
    path: str = ""
    database: str = ""
    dropped: tuple[str, ...] = ()


@dataclass(frozen=True)
class ReadFile:
    """De novo reads of the sample. `column` holds them, if the user had to name it."""

    reads: ReadSet
    path: str = ""
    column: str | None = None


@dataclass(frozen=True)
class SpectraFile:
    """Spectra of the sample, which are too many to hold in a document."""

    path: str
    signature: str = ""


@dataclass(frozen=True)
class ReferenceFile:
    """True sequences, to compare the fills with."""

    records: tuple[Record, ...]
    path: str = ""


InputFile = ScaffoldFile | HomologFile | ReadFile | SpectraFile | ReferenceFile


@dataclass(frozen=True)
class FillInputs:
    """All that a scaffold's results depend on, but its entry. Spectra are kept by path.

    `signatures` pairs the paths of the spectra and the model with what those files held.
    """

    homologs: tuple[HomologFile, ...] = ()
    reads: tuple[ReadFile, ...] = ()
    spectra: tuple[str, ...] = ()
    settings: FillSettings = field(default_factory=FillSettings)
    signatures: tuple[tuple[str, str], ...] = ()

    def signature_of(self, path: str) -> str:
        return dict(self.signatures).get(path, "")

    @property
    def spectra_files(self) -> tuple[SpectraFile, ...]:
        return tuple(SpectraFile(path, self.signature_of(path)) for path in self.spectra)

    @property
    def records(self) -> list[Record]:
        return [record for file in self.homologs for record in file.records]


def check_homolog_count(files: Iterable[HomologFile]) -> None:
    """Refuse files that are past the limit together."""
    if sum(len(file.records) for file in files) > MAX_RECORDS:
        raise LimitError("The number of homologs", MAX_RECORDS, "in all")
