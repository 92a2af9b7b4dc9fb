"""A `ClassifyDocument` as lines of JSON: a head, and then a line for each chain."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from gapfill_gui.cath.types import InputKind
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.formats.structures.sources import SourceFile
from gapfill_gui.jobs.classify.chains import ChainResult, Setup
from gapfill_gui.jobs.classify.inputs import Item, Refusal, Sequences
from gapfill_gui.jobs.classify.rows import DomainRow
from gapfill_gui.jobs.classify.settings import ClassifySettings
from gapfill_gui.jobs.classify.updates import source_of
from gapfill_gui.project.classify.document import ClassifyDocument

# Shipped models lie elsewhere on each machine.
_SHIPPED = "shipped:"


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


def _restored(stored: _Settings) -> ClassifySettings:
    name = stored.model
    if name and name.startswith(_SHIPPED):
        model: Path | None = RESOURCES / name.removeprefix(_SHIPPED)
    else:
        model = Path(name) if name else None
    return ClassifySettings(stored.whole, stored.language_model, model)


def _waiting(item: Item) -> _Waiting:
    if isinstance(item, Sequences):
        return _Waiting(item.source, item.records)
    if isinstance(item, Refusal):
        return _Waiting(item.source, reason=item.reason, record=item.record)
    return _Waiting(source_of(item))


def _item(stored: _Waiting) -> Item:
    if stored.records:
        return Sequences(stored.source, stored.records)
    return Refusal(stored.source, stored.reason, stored.record) if stored.reason else stored.source


def _chain_record(chain: ChainResult) -> dict[str, Any]:
    """Format 1 keeps a row's status and its reason in one text, as the table does."""
    stored = _Chain(chain.title, _stored(chain.basis), chain.asked_language_model, chain.rows)
    record = msgspec.to_builtins(stored)
    for row, fields in zip(chain.rows, record["rows"], strict=True):
        fields["status"] = row.status_text
        del fields["reason"]
    return record


def _chain(record: Any) -> ChainResult:
    for fields in record["rows"]:
        fields["status"], _, fields["reason"] = fields["status"].partition(": ")
    stored = msgspec.convert(record, _Chain)
    _check(stored.rows)
    basis = _restored(stored.basis)
    return ChainResult(stored.rows, stored.title, basis, stored.asked_language_model)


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
    yield from map(_chain_record, document.chains)


def from_records(records: Iterable[object]) -> ClassifyDocument:
    """The document that `to_records` gave. Raises for anything but a document."""
    remaining = iter(records)
    head = msgspec.convert(next(remaining, None), _Head)
    setup = Setup(_restored(head.settings), tuple(InputKind[name] for name in head.model_reads))
    chains, waiting = tuple(map(_chain, remaining)), tuple(map(_item, head.waiting))
    return ClassifyDocument(chains, setup, waiting)


def relinked(document: ClassifyDocument, places: Mapping[str, str]) -> ClassifyDocument:
    """The document with each path that is among `places` replaced by its present one."""

    def moved(source: SourceFile) -> SourceFile:
        return SourceFile(places.get(source.path, source.path), source.member)

    def moved_model(settings: ClassifySettings) -> ClassifySettings:
        place = places.get(str(settings.model)) if settings.model else None
        return replace(settings, model=Path(place)) if place else settings

    def moved_chain(chain: ChainResult) -> ChainResult:
        source, basis = moved(chain.first.source), moved_model(chain.basis)
        if (source, basis) == (chain.first.source, chain.basis):
            return chain
        rows = tuple(replace(row, source=source) for row in chain.rows)
        return replace(chain, rows=rows, basis=basis)

    def moved_item(item: Item) -> Item:
        if isinstance(item, SourceFile):
            return moved(item)
        return replace(item, source=moved(item.source))

    return ClassifyDocument(
        tuple(map(moved_chain, document.chains)),
        replace(document.setup, settings=moved_model(document.setup.settings)),
        tuple(map(moved_item, document.waiting)),
    )
