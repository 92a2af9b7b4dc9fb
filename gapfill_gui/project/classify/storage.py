"""A `ClassifyDocument` as lines of JSON: a head, and then a line for each chain."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from gapfill_gui.cath.types import InputKind
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.formats.structures.sources import SourceFile
from gapfill_gui.jobs.classify.inputs import Item, Refusal, Sequences
from gapfill_gui.jobs.classify.rows import DomainRow
from gapfill_gui.jobs.classify.settings import ClassifySettings
from gapfill_gui.project.classify.document import ChainResult, ClassifyDocument, Setup, source_of

# Shipped models lie elsewhere on each machine.
_SHIPPED = "shipped:"

Relink = Callable[[str], str]


@dataclass(frozen=True)
class _Settings:
    whole: bool
    language_model: bool
    model: str | None


@dataclass(frozen=True)
class _Waiting:
    """A structure file, unless it has `records` or a `reason` for being refused."""

    source: SourceFile
    records: tuple[tuple[str, str], ...] = ()
    reason: str = ""
    record: str | None = None


@dataclass(frozen=True)
class _Head:
    settings: _Settings
    model_reads: tuple[str, ...]
    waiting: tuple[_Waiting, ...]


@dataclass(frozen=True)
class _Chain:
    title: str
    basis: _Settings
    asked_language_model: bool
    rows: tuple[DomainRow, ...]


def _stored(settings: ClassifySettings) -> _Settings:
    model = settings.model
    if model and model.is_relative_to(RESOURCES):
        name: str | None = _SHIPPED + model.relative_to(RESOURCES).as_posix()
    else:
        name = str(model) if model else None
    return _Settings(settings.whole, settings.language_model, name)


def _restored(stored: _Settings, relink: Relink) -> ClassifySettings:
    name = stored.model
    if name and name.startswith(_SHIPPED):
        model: Path | None = RESOURCES / name.removeprefix(_SHIPPED)
    else:
        model = Path(relink(name)) if name else None
    return ClassifySettings(stored.whole, stored.language_model, model)


def _waiting(item: Item) -> _Waiting:
    if isinstance(item, Sequences):
        return _Waiting(item.source, item.records)
    if isinstance(item, Refusal):
        return _Waiting(item.source, reason=item.reason, record=item.record)
    return _Waiting(source_of(item))


def _item(stored: _Waiting, source: SourceFile) -> Item:
    if stored.records:
        return Sequences(source, stored.records)
    return Refusal(source, stored.reason, stored.record) if stored.reason else source


def _check(rows: tuple[DomainRow, ...]) -> None:
    for row in rows:
        ends = [end for span in (row.domain.spans if row.domain else ()) for end in span]
        inside = ends == sorted(ends) and all(0 <= end <= len(row.sequence) for end in ends)
        if not inside or bool(ends) != bool(row.sequence) or row.sequence != rows[0].sequence:
            raise ValueError(f"a domain of {row.source.label} lies outside its chain")


def linked_paths(document: ClassifyDocument) -> list[str]:
    """The files that the document refers to, those that matter most first."""
    model = document.setup.settings.model
    own = [str(model)] if model and not model.is_relative_to(RESOURCES) else []
    firsts = (chain.first for chain in document.chains)
    edited = [row.source.path for row in firsts if row.edited and row.from_structure]
    return list(dict.fromkeys([*own, *edited, *document.structure_paths()]))


def to_records(document: ClassifyDocument) -> Iterator[object]:
    setup = document.setup
    waiting = tuple(map(_waiting, document.waiting))
    reads = tuple(str(each.name) for each in setup.model_reads)
    yield msgspec.to_builtins(_Head(_stored(setup.settings), reads, waiting))
    for chain in document.chains:
        stored = _Chain(chain.title, _stored(chain.basis), chain.asked_language_model, chain.rows)
        yield msgspec.to_builtins(stored)


def from_records(records: Iterable[object], relink: Relink) -> ClassifyDocument:
    """`relink` gives each path's present place. Raises `ValueError` for anything but a document."""

    def moved(source: SourceFile) -> SourceFile:
        return SourceFile(relink(source.path), source.member)

    remaining = iter(records)
    head = msgspec.convert(next(remaining, None), _Head)
    chains = []
    for record in remaining:
        stored = msgspec.convert(record, _Chain)
        _check(stored.rows)
        rows = stored.rows
        if (source := moved(rows[0].source)) != rows[0].source:
            rows = tuple(replace(row, source=source) for row in rows)
        basis = _restored(stored.basis, relink)
        chains.append(ChainResult(rows, stored.title, basis, stored.asked_language_model))
    return ClassifyDocument(
        tuple(chains),
        Setup(
            _restored(head.settings, relink), tuple(InputKind[name] for name in head.model_reads)
        ),
        tuple(_item(stored, moved(stored.source)) for stored in head.waiting),
    )
