"""One chain's result, the settings that gave it, and the changes that a user can make to it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from gapfill_gui.cath.names import label
from gapfill_gui.cath.types import InputKind
from gapfill_gui.common.errors import InputError
from gapfill_gui.common.files import file_signature
from gapfill_gui.common.progress import Progress
from gapfill_gui.common.tables import Cell, Column
from gapfill_gui.formats.structures.sources import SourceFile
from gapfill_gui.jobs.classify.inputs import ClassifyInputs, Item, portions
from gapfill_gui.jobs.classify.job import classify, reclassify
from gapfill_gui.jobs.classify.rows import COLUMNS, DomainRow, Status, cells
from gapfill_gui.jobs.classify.settings import Classifiers, ClassifySettings
from gapfill_gui.sequences.types import Record
from gapfill_gui.structures.types import Chain, Domain

# With the sequence, so that an edit is never carried over to other residues under the same name.
ChainKey = tuple[SourceFile, str | None, str]

# The window's table has one more column than the exported one.
SHOWN_COLUMNS = (
    *COLUMNS,
    Column("deepest", "Fold or superfamily", tooltip="The deepest level of CATH that is sure"),
)


def key_of(row: DomainRow) -> ChainKey:
    return row.source, row.chain, row.sequence


def _summary(row: DomainRow) -> str:
    """Each level of a domain by name, with any doubt, or why the row has none."""
    levels = ", ".join(label(code) for code, _ in row.levels.values())
    return (
        levels
        if row.status is Status.OK
        else f"{levels} ({row.status_text})"
        if levels
        else row.status_text
    )


@dataclass(frozen=True)
class ChainResult:
    """A chain's rows, or the one row that says why it has none.

    `title` is the file's short name. `basis` is what the settings were when it was classified;
    `asked_language_model` overrides them for this one sequence. An edited chain is kept as
    `orphaned` when its file is read again and does not give it.
    """

    rows: tuple[DomainRow, ...]
    title: str
    basis: ClassifySettings
    asked_language_model: bool = False
    orphaned: bool = False
    shown: tuple[tuple[Cell, ...], ...] = field(init=False, compare=False, repr=False)
    summary: str = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        # Results are made on workers; spelling them out there spares the window.
        object.__setattr__(self, "shown", tuple(map(self._brief, self.rows)))
        object.__setattr__(self, "summary", "; ".join(map(_summary, self.rows)))

    def _brief(self, row: DomainRow) -> tuple[Cell, ...]:
        """The cells of `SHOWN_COLUMNS`, without the folder or the chain before the residues."""
        _, chain, number, _, *rest, _ = cells(row)
        residues, deepest = row.residues.rpartition(":")[2], row.deepest_sure
        return self.title, chain, number, residues, *rest, self.name, deepest and label(deepest[0])

    @property
    def name(self) -> str:
        """The protein's name or, where its header gives none, that of its record or file."""
        first = self.first
        return (
            first.protein
            or (first.chain if first.sequence and not first.from_structure else "")
            or self.title
        )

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
class Setup:
    """The settings, and the kinds of input that their model, if any, reads."""

    settings: ClassifySettings = field(default_factory=ClassifySettings)
    model_reads: tuple[InputKind, ...] = ()

    @classmethod
    def of(cls, settings: ClassifySettings) -> Self:
        """Reads the settings' model, and raises if that cannot be used."""
        if settings.own_model and not settings.model_signature:
            settings = replace(settings, model_signature=file_signature(settings.own_model))
        own = Classifiers.of(settings).own
        return cls(settings, tuple(own.reads) if own else ())

    def basis(self, from_structure: bool) -> ClassifySettings:
        """The settings without those that make no difference to this kind of input."""
        return self._for_structures if from_structure else self._for_sequences

    def is_current(self, chain: ChainResult) -> bool:
        """Whether these settings would give the chain's rows. No setting mends a failed file."""
        if chain.orphaned:
            return False
        return not chain.first.sequence or chain.basis == self.basis(chain.first.from_structure)

    @cached_property
    def _for_structures(self) -> ClassifySettings:
        return replace(self._for_reading(InputKind.STRUCTURE), language_model=False)

    @cached_property
    def _for_sequences(self) -> ClassifySettings:
        return self._for_reading(InputKind.SEQUENCE)

    def _for_reading(self, kind: InputKind) -> ClassifySettings:
        without_model = replace(self.settings, model=None, model_signature="")
        return self.settings if kind in self.model_reads else without_model


def by_chain(rows: Iterable[DomainRow]) -> list[tuple[DomainRow, ...]]:
    """The rows of one input, grouped. A chain starts at its first domain."""
    chains: list[list[DomainRow]] = []
    for row in rows:
        if row.number in (None, 1):
            chains.append([])
        chains[-1].append(row)
    return list(map(tuple, chains))


def items_of(chains: Iterable[ChainResult]) -> list[Item]:
    """The inputs that give these chains again. Only a structure needs its file."""
    files: dict[Item, None] = {}
    records = defaultdict(list)
    for row in (chain.first for chain in chains):
        if row.from_structure:
            files[row.source] = None
        else:
            records[row.source].append(Record(row.chain or "", row.sequence, row.protein))
    return [*files, *(item for source in records for item in portions(source, records[source]))]


def _settings_for(chain: ChainResult, basis: ClassifySettings) -> ClassifySettings:
    return replace(basis, language_model=True) if chain.asked_language_model else basis


def with_domains(
    chain: ChainResult, domains: Sequence[Domain], setup: Setup, atoms: Chain | None = None
) -> ChainResult:
    """The chain classified again with these boundaries. Given its `atoms`, no file is read."""
    basis = setup.basis(chain.first.from_structure)
    rows = reclassify(chain.first, domains, _settings_for(chain, basis), atoms)
    return replace(chain, rows=tuple(rows), basis=basis)


def cut_afresh(chain: ChainResult, setup: Setup, progress: Progress) -> ChainResult:
    """The chain with the boundaries that GapFill finds itself."""
    basis = setup.basis(chain.first.from_structure)
    inputs = ClassifyInputs(tuple(items_of([chain])))
    [rows] = classify(inputs, _settings_for(chain, basis), progress)
    for group in by_chain(rows):
        if key_of(group[0]) == chain.key and chain.first.signature in ("", group[0].signature):
            return replace(chain, rows=group, basis=basis)
    raise InputError(f"{chain.first.source.label} has changed or gone since it was classified.")


def ask_language_model(chain: ChainResult, setup: Setup, progress: Progress) -> ChainResult:
    """The chain classified with ESM-2, whatever the settings say."""
    asked = replace(chain, asked_language_model=True)
    if chain.first.edited:
        return with_domains(asked, chain.domains, setup)
    return cut_afresh(asked, setup, progress)
