"""The open work in Classify, as the table and the undo stack see it."""

from collections.abc import Iterable, Iterator, Sequence

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand

from gapfill_gui.jobs.classify.chains import SHOWN_COLUMNS, ChainKey, ChainResult, Setup
from gapfill_gui.jobs.classify.inputs import Item
from gapfill_gui.jobs.classify.rows import DomainRow, Status
from gapfill_gui.jobs.classify.updates import Arrival, ChainList, Changes
from gapfill_gui.project.classify.document import ClassifyDocument
from gapfill_gui.ui.widgets.table_model import Row

_NAMES = [column.name for column in SHOWN_COLUMNS]
place_of = _NAMES.index
ARCHITECTURE, STATUS = place_of("architecture"), place_of("status")


def _cells_of(chains: ChainList, key: ChainKey) -> Sequence[Row]:
    chain = chains.get(key)
    if chain is None:
        return ()
    if key not in chains.out_of_date:
        return chain.shown
    status = str(Status.OUT_OF_DATE)
    return [(*cells[:STATUS], status, *cells[STATUS + 1 :]) for cells in chain.shown]


class Listing:
    """A document made ready for one `Results` to take over. Any thread may make it."""

    def __init__(self, document: ClassifyDocument) -> None:
        self.chains = ChainList(document.chains, document.waiting, document.setup)
        self.cells = {chain.key: _cells_of(self.chains, chain.key) for chain in self.chains}


class Results(QObject):
    """A `ChainList` as the rows of a table: `rows[i]` is shown as `shown[i]`."""

    # Carries the number of rows that there were before.
    extended = Signal(int)
    rebuilt = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.load(Listing(ClassifyDocument()))

    def load(self, listing: Listing) -> None:
        self.chains = listing.chains
        # In the order of `chains`. Kept, so that one change does not spell every row out again.
        self._cells = listing.cells
        self._rebuild(())

    @property
    def setup(self) -> Setup:
        return self.chains.setup

    def document(self) -> ClassifyDocument:
        return ClassifyDocument(tuple(self.chains), self.setup, tuple(self.chains.waiting))

    def chain(self, key: ChainKey | None) -> ChainResult | None:
        return self.chains.get(key) if key else None

    def statuses(self) -> Iterator[Status]:
        """Of each row, as it is shown."""
        for row, cells in zip(self.rows, self.shown, strict=True):
            yield Status.OUT_OF_DATE if cells[STATUS] == Status.OUT_OF_DATE else row.status

    def set_setup(self, setup: Setup) -> None:
        self._rebuild(self.chains.set_setup(setup))

    def replace(self, changes: Changes) -> None:
        self.chains.apply(changes)
        self._rebuild(changes)

    def enqueue(self, items: Sequence[Item]) -> None:
        if changes := self.chains.enqueue(items):
            self._rebuild(changes)

    def receive(self, arrivals: Iterable[Arrival]) -> None:
        changes = self.chains.receive(arrivals)
        if any(key in self._cells for key in changes):
            self._rebuild(changes)
            return
        before = len(self.rows)
        for key, chain in changes.items():
            self._cells[key] = _cells_of(self.chains, key)
            self.rows += chain.rows if chain else ()
            self.shown += self._cells[key]
        self.extended.emit(before)

    def _rebuild(self, changed: Iterable[ChainKey]) -> None:
        self._cells |= {key: _cells_of(self.chains, key) for key in changed}
        self.rows: list[DomainRow] = [row for chain in self.chains for row in chain.rows]
        self.shown: list[Row] = [row for cells in self._cells.values() for row in cells]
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
