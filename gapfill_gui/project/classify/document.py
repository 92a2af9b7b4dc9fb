"""The work in Classify: each chain's rows, the settings that gave them, and what is yet to do."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from gapfill_gui.cath.types import InputKind
from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.common.progress import Progress
from gapfill_gui.common.tables import Cell
from gapfill_gui.formats.structures.sources import SourceFile
from gapfill_gui.jobs.classify.inputs import Item, Sequences, portions
from gapfill_gui.jobs.classify.job import ClassifyInputs, ClassifySettings, classify, reclassify
from gapfill_gui.jobs.classify.rows import DomainRow, cells
from gapfill_gui.structures.types import Domain

MAX_WINDOW_FILES = 20_000
MAX_WINDOW_SEQUENCES = 100_000
OUT_OF_DATE = "out of date"

# With the sequence, so that an edit is never carried over to other residues under the same name.
ChainKey = tuple[SourceFile, str | None, str]


def key_of(row: DomainRow) -> ChainKey:
    return row.source, row.chain, row.sequence


def source_of(item: Item) -> SourceFile:
    return item if isinstance(item, SourceFile) else item.source


@dataclass(frozen=True)
class Setup:
    """The settings, and the kinds of input that their model, if any, reads."""

    settings: ClassifySettings = field(default_factory=ClassifySettings)
    model_reads: tuple[InputKind, ...] = ()

    def basis(self, from_structure: bool) -> ClassifySettings:
        """The settings without those that make no difference to this kind of input."""
        reads = InputKind.STRUCTURE if from_structure else InputKind.SEQUENCE
        language_model = self.settings.language_model and not from_structure
        model = self.settings.model if reads in self.model_reads and not language_model else None
        return replace(self.settings, language_model=language_model, model=model)


@dataclass(frozen=True)
class ChainResult:
    """A chain's rows, or the one row that says why it has none.

    `title` is the file's short name. `basis` is what the settings were when it was classified;
    `asked_language_model` overrides them for this one sequence.
    """

    rows: tuple[DomainRow, ...]
    title: str
    basis: ClassifySettings
    asked_language_model: bool = False
    shown: tuple[tuple[Cell, ...], ...] = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        # Results are made on workers; spelling them out there spares the window.
        object.__setattr__(self, "shown", tuple(map(self._brief, self.rows)))

    def _brief(self, row: DomainRow) -> tuple[Cell, ...]:
        """The cells of a row without the folder, and without the chain before its residues."""
        _, chain, number, _, *rest = cells(row)
        return self.title, chain, number, row.residues.rpartition(":")[2], *rest

    @property
    def first(self) -> DomainRow:
        return self.rows[0]

    @property
    def key(self) -> ChainKey:
        return key_of(self.first)

    @property
    def domains(self) -> tuple[Domain, ...]:
        return tuple(row.domain for row in self.rows if row.domain)


@dataclass(frozen=True)
class ClassifyDocument:
    chains: tuple[ChainResult, ...] = ()
    setup: Setup = field(default_factory=Setup)
    waiting: tuple[Item, ...] = ()

    def sources(self) -> list[SourceFile]:
        found = [chain.first.source for chain in self.chains]
        return list(dict.fromkeys([*found, *map(source_of, self.waiting)]))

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

    def out_of_date(self) -> list[ChainResult]:
        bases = self.setup.basis(False), self.setup.basis(True)
        return [
            chain
            for chain in self.chains
            if chain.first.sequence and chain.basis != bases[chain.first.from_structure]
        ]


class Arrival(NamedTuple):
    """The chains of one input. `item` is None where they only bring old chains up to date."""

    item: Item | None
    chains: list[ChainResult]


def _by_chain(rows: Iterable[DomainRow]) -> list[tuple[DomainRow, ...]]:
    chains: list[list[DomainRow]] = []
    for row in rows:
        if row.number in (None, 1):
            chains.append([])
        chains[-1].append(row)
    return list(map(tuple, chains))


def _titles(sources: Sequence[SourceFile]) -> dict[SourceFile, str]:
    """Predictors give every job's model the same name; its folder then tells them apart."""
    names = [source.name for source in sources]
    uses = Counter(names)
    return {
        source: name if uses[name] == 1 else "/".join(Path(source.label).parts[-2:])
        for source, name in zip(sources, names, strict=True)
    }


def _items_of(chains: Iterable[ChainResult]) -> list[Item]:
    files: dict[Item, None] = {}
    records = defaultdict(list)
    for row in (chain.first for chain in chains):
        if row.from_structure:
            files[row.source] = None
        else:
            records[row.source].append((row.chain or "", row.sequence))
    return [*files, *(item for source in records for item in portions(source, records[source]))]


def _with_edits(
    rows: tuple[DomainRow, ...], old: Mapping[ChainKey, ChainResult], settings: ClassifySettings
) -> tuple[DomainRow, ...]:
    before = old.get(key_of(rows[0]))
    if before and before.first.edited:
        return tuple(reclassify(rows[0], before.domains, settings))
    return rows


def catch_up(document: ClassifyDocument, progress: Progress) -> Iterator[Arrival]:
    """Classify what is waiting, then what is out of date. Edited boundaries are kept."""
    setup, waiting = document.setup, document.waiting
    old = {chain.key: chain for chain in document.chains}
    titles = _titles(document.sources())
    items = (*waiting, *_items_of(document.out_of_date()))
    for index, rows in enumerate(classify(ClassifyInputs(items), setup.settings, progress)):
        chains = [
            ChainResult(
                _with_edits(group, old, setup.settings),
                titles[group[0].source],
                setup.basis(group[0].from_structure),
            )
            for group in _by_chain(rows)
        ]
        yield Arrival(waiting[index] if index < len(waiting) else None, chains)


def _settings_for(chain: ChainResult, basis: ClassifySettings) -> ClassifySettings:
    return replace(basis, language_model=True) if chain.asked_language_model else basis


def with_domains(chain: ChainResult, domains: Sequence[Domain], setup: Setup) -> ChainResult:
    """The chain classified again with these boundaries."""
    basis = setup.basis(chain.first.from_structure)
    rows = reclassify(chain.first, domains, _settings_for(chain, basis))
    return replace(chain, rows=tuple(rows), basis=basis)


def cut_afresh(chain: ChainResult, setup: Setup, progress: Progress) -> ChainResult:
    """The chain with the boundaries that GapFill finds itself."""
    basis = setup.basis(chain.first.from_structure)
    [rows] = classify(
        ClassifyInputs(tuple(_items_of([chain]))), _settings_for(chain, basis), progress
    )
    for group in _by_chain(rows):
        if key_of(group[0]) == chain.key:
            return replace(chain, rows=group, basis=basis)
    raise InputError(f"{chain.first.source.label} has changed or gone since it was classified.")


def ask_language_model(chain: ChainResult, setup: Setup, progress: Progress) -> ChainResult:
    asked = replace(chain, asked_language_model=True)
    if chain.first.edited:
        return with_domains(asked, chain.domains, setup)
    return cut_afresh(asked, setup, progress)
