"""The work in Classify: each chain's rows, the settings that gave them, and what is yet to do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gapfill_gui.common.errors import LimitError
from gapfill_gui.formats.structures.sources import SourceFile
from gapfill_gui.jobs.classify.chains import ChainResult, Setup
from gapfill_gui.jobs.classify.inputs import Item, Sequences
from gapfill_gui.jobs.classify.updates import source_of, sources_of

MAX_WINDOW_FILES = 20_000
MAX_WINDOW_SEQUENCES = 100_000


@dataclass(frozen=True)
class ClassifyDocument:
    """What a project saves of Classify."""

    chains: tuple[ChainResult, ...] = ()
    setup: Setup = field(default_factory=Setup)
    waiting: tuple[Item, ...] = ()

    def sources(self) -> list[SourceFile]:
        return sources_of(self.chains, self.waiting)

    def paths(self) -> Iterator[Path]:
        """Every file that it was read from."""
        if self.setup.settings.model:
            yield self.setup.settings.model
        yield from (Path(source.path) for source in self.sources())

    def structure_paths(self) -> list[str]:
        """The files that are read again, to draw, edit or export coordinates."""
        found = [chain.first.source for chain in self.chains if chain.first.from_structure]
        found += [item for item in self.waiting if isinstance(item, SourceFile)]
        return list(dict.fromkeys(source.path for source in found))

    def check_room_for(self, items: Sequence[Item]) -> None:
        everything = (*self.waiting, *items)
        files = {*self.sources(), *map(source_of, items)}
        if len(files) > MAX_WINDOW_FILES:
            unit = "files in the window. For more, use the command gapfill classify"
            raise LimitError(f"A batch of {len(files):,}", MAX_WINDOW_FILES, unit)
        count = sum(not chain.first.from_structure for chain in self.chains)
        count += sum(len(item.records) for item in everything if isinstance(item, Sequences))
        if count > MAX_WINDOW_SEQUENCES:
            unit = "sequences in the window. For more, use the command gapfill classify"
            raise LimitError(f"A batch of {count:,}", MAX_WINDOW_SEQUENCES, unit)
