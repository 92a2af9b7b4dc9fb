"""The open work in Classify, as the table and the undo stack see it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand

from gapfill_gui.formats.structures.sources import SourceFile
from gapfill_gui.jobs.classify.inputs import Item, Sequences
from gapfill_gui.jobs.classify.rows import COLUMNS, DomainRow
from gapfill_gui.project.classify.document import (
    OUT_OF_DATE,
    Arrival,
    ChainKey,
    ChainResult,
    ClassifyDocument,
    Setup,
)
from gapfill_gui.ui.widgets.table_model import Row

_NAMES = [column.name for column in COLUMNS]
ARCHITECTURE, STATUS, METHOD = map(_NAMES.index, ("architecture", "status", "method"))

Changes = Mapping[ChainKey, ChainResult | None]


class _Slot:
    """A chain's place in the table, which it keeps while removed so that Undo can put it back."""

    __slots__ = ("chain", "is_current", "rows", "shown")

    def __init__(self) -> None:
        self.chain: ChainResult | None = None
        self.is_current = True
        self.rows: Sequence[DomainRow] = ()
        self.shown: Sequence[Row] = ()


class Results(QObject):
    """`rows[i]` is shown as `shown[i]`."""

    # Carries the number of rows that there were before.
    extended = Signal(int)
    rebuilt = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._slots: dict[ChainKey, _Slot] = {}
        self._keys: dict[SourceFile, list[ChainKey]] = defaultdict(list)
        self.load(ClassifyDocument())

    def load(self, document: ClassifyDocument) -> None:
        self._slots.clear()
        self._keys.clear()
        self.waiting: dict[Item, None] = dict.fromkeys(document.waiting)
        self._adopt(document.setup)
        for chain in document.chains:
            self._put(chain.key, chain)
        self._rebuild()

    def document(self) -> ClassifyDocument:
        chains = tuple([slot.chain for slot in self._slots.values() if slot.chain])
        return ClassifyDocument(chains, self.setup, tuple(self.waiting))

    def chain(self, key: ChainKey | None) -> ChainResult | None:
        return self._slots[key].chain if key in self._slots else None

    def is_current(self, key: ChainKey) -> bool:
        return self._slots[key].is_current

    def count_waiting(self) -> int:
        return sum(len(item.records) if isinstance(item, Sequences) else 1 for item in self.waiting)

    def count_out_of_date(self) -> int:
        return sum([not slot.is_current for slot in self._slots.values()])

    def set_setup(self, setup: Setup) -> None:
        self._adopt(setup)
        for slot in self._slots.values():
            if slot.chain and slot.is_current != self._matches_setup(slot.chain):
                self._fill(slot, slot.chain)
        self._rebuild()

    def replace(self, changes: Changes) -> None:
        for key, chain in changes.items():
            self._put(key, chain)
        self._rebuild()

    def enqueue(self, items: Sequence[Item]) -> None:
        """A sequence file that comes again loses the rows of what it no longer holds."""
        files = {item.source for item in items if isinstance(item, Sequences)} & self._keys.keys()
        again = {source for source in files if Path(source.path).is_absolute()}
        held = {
            (item.source, *record)
            for item in items
            if isinstance(item, Sequences) and item.source in again
            for record in item.records
        }
        self.waiting |= dict.fromkeys(items)
        if gone := [key for source in again for key in self._keys[source] if key not in held]:
            self.replace(dict.fromkeys(gone))

    def receive(self, arrivals: Iterable[Arrival]) -> None:
        changes: dict[ChainKey, ChainResult | None] = {}
        for item, chains in arrivals:
            if item is None:
                # A chain that was removed or edited in the meantime stays so.
                stale = (c for c in chains if c.key in self._slots and not self.is_current(c.key))
                changes |= {chain.key: chain for chain in stale}
                continue
            self.waiting.pop(item, None)
            if isinstance(item, SourceFile):
                changes |= dict.fromkeys(self._keys.get(item, ()))
            for chain in chains:
                old = self.chain(chain.key)
                edited_since = old and old.first.edited and old.domains != chain.domains
                changes[chain.key] = old if edited_since else chain
        if any(key in self._slots for key in changes):
            self.replace(changes)
            return
        before = len(self.rows)
        for key, added in changes.items():
            slot = self._put(key, added)
            self.rows += slot.rows
            self.shown += slot.shown
        self.extended.emit(before)

    def for_export(self, indices: Iterable[int]) -> list[DomainRow]:
        """These rows, with any that are out of date saying so."""
        return [
            replace(self.rows[i], status=OUT_OF_DATE)
            if self.shown[i][STATUS] == OUT_OF_DATE
            else self.rows[i]
            for i in indices
        ]

    def _adopt(self, setup: Setup) -> None:
        self.setup, self._bases = setup, (setup.basis(False), setup.basis(True))

    def _matches_setup(self, chain: ChainResult) -> bool:
        first = chain.first
        return not first.sequence or chain.basis == self._bases[first.from_structure]

    def _put(self, key: ChainKey, chain: ChainResult | None) -> _Slot:
        slot = self._slots.setdefault(key, fresh := _Slot())
        if slot is fresh:
            self._keys[key[0]].append(key)
        self._fill(slot, chain)
        return slot

    def _fill(self, slot: _Slot, chain: ChainResult | None) -> None:
        slot.chain, slot.is_current = chain, not chain or self._matches_setup(chain)
        slot.rows, slot.shown = (chain.rows, chain.shown) if chain else ((), ())
        if not slot.is_current:
            slot.shown = [(*r[:STATUS], OUT_OF_DATE, *r[STATUS + 1 :]) for r in slot.shown]

    def _rebuild(self) -> None:
        self.rows: list[DomainRow] = [row for slot in self._slots.values() for row in slot.rows]
        self.shown: list[Row] = [row for slot in self._slots.values() for row in slot.shown]
        self.rebuilt.emit()


class ChangeChains(QUndoCommand):
    """Replaces chains; None removes one."""

    def __init__(self, text: str, results: Results, changes: Changes) -> None:
        super().__init__(text)
        self._results, self._after = results, changes
        self._before = {key: results.chain(key) for key in changes}

    def redo(self) -> None:
        self._results.replace(self._after)

    def undo(self) -> None:
        self._results.replace(self._before)
