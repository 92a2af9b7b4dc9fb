"""A `ClassifyDocument` as lines of JSON: a head, and then a line for each chain."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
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
from gapfill_gui.project.archive import FORMAT_VERSION
from gapfill_gui.project.classify.document import ClassifyDocument
from gapfill_gui.project.migrations import chain_from_1

# Shipped models lie elsewhere on each machine.
_SHIPPED = "shipped:"


@dataclass(frozen=True)
class _Settings:
    whole: bool
    language_model: bool
    model: str | None
    model_signature: str = ""


@dataclass(frozen=True)
class _Waiting:
    """A structure file, unless it has `records` or a `reason` for being refused."""

    source: SourceFile
    records: tuple[tuple[str, str], ...] = ()
    reason: str = ""
    record: str | None = None
    descriptions: tuple[str, ...] = ()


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
    orphaned: bool = False


def _stored(settings: ClassifySettings) -> _Settings:
    model = settings.model
    if model and model.is_relative_to(RESOURCES):
        name: str | None = _SHIPPED + model.relative_to(RESOURCES).as_posix()
    else:
        name = str(model) if model else None
    return _Settings(settings.whole, settings.language_model, name, settings.model_signature)


def _restored(stored: _Settings) -> ClassifySettings:
    name = stored.model
    if name and name.startswith(_SHIPPED):
        model: Path | None = RESOURCES / name.removeprefix(_SHIPPED)
    else:
        model = Path(name) if name else None
    return ClassifySettings(stored.whole, stored.language_model, model, stored.model_signature)


def _waiting(item: Item) -> _Waiting:
    if isinstance(item, Sequences):
        return _Waiting(item.source, item.records, descriptions=item.descriptions)
    if isinstance(item, Refusal):
        return _Waiting(item.source, reason=item.reason, record=item.record)
    return _Waiting(source_of(item))


def _item(stored: _Waiting) -> Item:
    if stored.records:
        return Sequences(stored.source, stored.records, stored.descriptions)
    return Refusal(stored.source, stored.reason, stored.record) if stored.reason else stored.source


def _chain_record(chain: ChainResult) -> dict[str, Any]:
    basis = _stored(chain.basis)
    stored = _Chain(chain.title, basis, chain.asked_language_model, chain.rows, chain.orphaned)
    return msgspec.to_builtins(stored)


def _chain(record: Any, version: int) -> ChainResult:
    if version == 1:
        chain_from_1(record)
    stored = msgspec.convert(record, _Chain)
    _check(stored.rows)
    basis = _restored(stored.basis)
    return ChainResult(
        stored.rows, stored.title, basis, stored.asked_language_model, stored.orphaned
    )


def _check(rows: tuple[DomainRow, ...]) -> None:
    for row in rows:
        ends = [end for span in (row.domain.spans if row.domain else ()) for end in span]
        inside = ends == sorted(ends) and all(0 <= end <= len(row.sequence) for end in ends)
        if not inside or bool(ends) != bool(row.sequence) or row.sequence != rows[0].sequence:
            raise ValueError(f"a domain of {row.source.label} lies outside its chain")


def to_records(document: ClassifyDocument) -> Iterator[object]:
    setup = document.setup
    waiting = tuple(map(_waiting, document.waiting))
    reads = tuple(str(each.name) for each in setup.model_reads)
    yield msgspec.to_builtins(_Head(_stored(setup.settings), reads, waiting))
    yield from map(_chain_record, document.chains)


def from_records(records: Iterable[object], version: int = FORMAT_VERSION) -> ClassifyDocument:
    """The document that `to_records` gave. Raises for anything but a document."""
    remaining = iter(records)
    head = msgspec.convert(next(remaining, None), _Head)
    setup = Setup(_restored(head.settings), tuple(InputKind[name] for name in head.model_reads))
    chains = tuple(_chain(record, version) for record in remaining)
    return ClassifyDocument(chains, setup, tuple(map(_item, head.waiting)))
