"""The evidence and the settings that a fill depends on."""

from dataclasses import dataclass, field

from gapfill_gui.jobs.fill.fillers import FillSettings
from gapfill_gui.sequences.reads import ReadSet
from gapfill_gui.sequences.types import Record


@dataclass(frozen=True)
class HomologFile:
    """`path` is empty for pasted text."""

    name: str
    records: tuple[Record, ...]
    path: str = ""


@dataclass(frozen=True)
class ReadFile:
    """`column` is the peptides' column, if the user had to name it."""

    reads: ReadSet
    path: str = ""
    column: str | None = None


@dataclass(frozen=True)
class FillInputs:
    """All that a scaffold's results depend on, but the scaffold. Spectra are kept by path."""

    homologs: tuple[HomologFile, ...] = ()
    reads: tuple[ReadFile, ...] = ()
    spectra: tuple[str, ...] = ()
    settings: FillSettings = field(default_factory=FillSettings)

    @property
    def records(self) -> list[Record]:
        return [record for file in self.homologs for record in file.records]
