"""The work in Classify: each chain's rows, the settings that gave them, and what is yet to do."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.common.progress import Progress
from gapfill_gui.formats.structures.sources import SourceFile
from gapfill_gui.jobs.classify.chains import ChainResult, Setup
from gapfill_gui.jobs.classify.inputs import Item, Sequences, list_inputs
from gapfill_gui.jobs.classify.rows import DomainRow
from gapfill_gui.jobs.classify.settings import ClassifySettings
from gapfill_gui.jobs.classify.updates import source_of, sources_of
from gapfill_gui.project.linked_files import by_path, holds

MAX_WINDOW_FILES = 20_000
MAX_WINDOW_SEQUENCES = 100_000


def _sequences_in(path: str, progress: Progress) -> set[tuple[str, str]]:
    try:
        items = list_inputs([path], progress).items
    except InputError:
        return set()
    return {record for item in items if isinstance(item, Sequences) for record in item.records}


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

    def signatures(self) -> dict[SourceFile, str]:
        """What each linked file held when it was read, those that matter most first.

        A structure is read again to draw, edit or export it. One that is waiting has no signature.
        """
        settings = self.setup.settings
        marks = {SourceFile(str(settings.model)): settings.model_signature}
        marks = marks if settings.own_model else {}
        structures = [chain for chain in self.chains if chain.first.from_structure]
        edited = {chain.first.source.path for chain in structures if chain.first.edited}
        # An archive's members stay in order: a compressed tar is slow to read in any other.
        for chain in sorted(structures, key=lambda chain: chain.first.source.path not in edited):
            if not (chain.orphaned and chain.first.source in marks):
                marks[chain.first.source] = chain.first.signature
        unread = (item for item in self.waiting if isinstance(item, SourceFile))
        return marks | {source: "" for source in unread if source not in marks}

    def first_changed(self, progress: Progress) -> str:
        """A file that no longer holds what was read from it, if there is one."""
        for path, contents in by_path(self.signatures()).items():
            if not holds(path, contents, progress):
                return path
        read = defaultdict(set)
        for row in (chain.first for chain in self.chains):
            if row.sequence and not row.from_structure and Path(row.source.path).is_absolute():
                read[row.source.path].add((row.chain, row.sequence))
        return next((p for p in read if not read[p] <= _sequences_in(p, progress)), "")

    def signed(self, signatures: Mapping[SourceFile, str]) -> "ClassifyDocument":
        """With these as what its rows were made from."""

        def sign_model(settings: ClassifySettings) -> ClassifySettings:
            mark = signatures.get(SourceFile(str(settings.model)), settings.model_signature)
            return replace(settings, model_signature=mark)

        def sign(row: DomainRow) -> DomainRow:
            mark = signatures.get(row.source)
            return replace(row, signature=mark) if mark and row.from_structure else row

        return self._with_each(sign_model, sign)

    def relinked(self, places: Mapping[str, str]) -> "ClassifyDocument":
        """With its linked files at their new paths, which are given by the old."""

        def move_model(settings: ClassifySettings) -> ClassifySettings:
            place = places.get(str(settings.model)) if settings.model else None
            return replace(settings, model=Path(place)) if place else settings

        def move(held: Any) -> Any:
            """A row or a waiting input."""
            source = source_of(held)
            if places.get(source.path, source.path) == source.path:
                return held
            moved = replace(source, path=places[source.path])
            return moved if held is source else replace(held, source=moved)

        return replace(self._with_each(move_model, move), waiting=tuple(map(move, self.waiting)))

    def _with_each(
        self,
        change_settings: Callable[[ClassifySettings], ClassifySettings],
        change_row: Callable[[DomainRow], DomainRow],
    ) -> "ClassifyDocument":
        def change(chain: ChainResult) -> ChainResult:
            rows, basis = tuple(map(change_row, chain.rows)), change_settings(chain.basis)
            is_same = (rows, basis) == (chain.rows, chain.basis)
            return chain if is_same else replace(chain, rows=rows, basis=basis)

        setup = replace(self.setup, settings=change_settings(self.setup.settings))
        return replace(self, chains=tuple(map(change, self.chains)), setup=setup)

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
