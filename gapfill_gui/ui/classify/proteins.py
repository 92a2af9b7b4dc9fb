"""The batch with one row for each protein, whose domains are drawn along a bar."""

import zlib
from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QComboBox, QStyledItemDelegate, QStyleOptionViewItem

from gapfill_gui.cath.names import Depth, level
from gapfill_gui.cath.names import label as cath_label
from gapfill_gui.common.tables import Column, Table
from gapfill_gui.jobs.classify.chains import ChainResult
from gapfill_gui.jobs.classify.content import domain_codes, has_domains
from gapfill_gui.jobs.classify.rows import DomainRow, Status
from gapfill_gui.ui import theme
from gapfill_gui.ui.classify.results import Results
from gapfill_gui.ui.widgets.table_model import Index, Row
from gapfill_gui.ui.widgets.table_view import TableView

_COLUMNS = (
    Column("protein", "Protein"),
    Column("file", "File"),
    Column("chain", "Chain"),
    Column("length", "Length", "d", "Residues in the chain"),
    Column("domains", "Domains", tooltip="From the N terminus. A dashed outline is uncertain"),
)
_DOMAINS = len(_COLUMNS) - 1
# Set by hand: a chain of this many residues fills its bar, and longer ones are drawn smaller.
_FULL_BAR = 600
_MARGIN = 4


def _box(cell: QRectF, length: int, start: int, stop: int) -> QRectF:
    scale = (cell.width() - 2 * _MARGIN) / max(length, _FULL_BAR)
    left = cell.left() + _MARGIN + start * scale
    return QRectF(left, cell.top() + 3, (stop - start) * scale, cell.height() - 6)


class _DomainBars(QStyledItemDelegate):
    def __init__(self, table: "ProteinTable") -> None:
        super().__init__(table)
        self._table = table

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if self._table.bar_at(index):
            option.text = ""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if not (chain := self._table.bar_at(index)):
            return
        cell, length = QRectF(option.rect), len(chain.first.sequence)
        whole = _box(cell, length, 0, length)
        line = QRectF(whole.left(), whole.center().y() - 1, whole.width(), 2)
        painter.fillRect(line, theme.colors().border)
        painter.save()
        for row in chain.rows:
            for span in row.domain.spans if row.domain and row.architectures else ():
                self._paint_span(painter, _box(cell, length, *span), row)
        painter.restore()

    def _paint_span(self, painter: QPainter, box: QRectF, row: DomainRow) -> None:
        """Coloured by CATH code, so that one kind of domain looks the same in every protein."""
        colors, (code, _) = theme.colors(), row.deepest_sure or row.architectures[0]
        color, sure = colors.nth(zlib.crc32(code.encode())), row.status is Status.OK
        outline = painter.pen()
        outline.setColor(color)
        outline.setStyle(Qt.PenStyle.SolidLine if sure else Qt.PenStyle.DashLine)
        painter.setPen(outline)
        painter.setBrush(colors.tint(color, 0.3 if sure else 0.06))
        painter.drawRect(box.adjusted(0, 0, -1, -1))
        painter.setPen(colors.text)
        metrics, room = painter.fontMetrics(), int(box.width()) - 6
        elided = metrics.elidedText(cath_label(code), Qt.TextElideMode.ElideRight, room)
        wordings = (elided if code in elided else code), level(code, Depth.ARCHITECTURE)
        fitting = (text for text in wordings if metrics.horizontalAdvance(text) <= room)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, next(fitting, ""))


class ProteinTable(TableView):
    """`chains[i]` is row i. Only chains that have the domains chosen in `wanted` are rows."""

    # Carries the `DomainRow` that was clicked in a bar.
    domain_clicked = Signal(object)

    def __init__(self, results: Results) -> None:
        super().__init__("proteins")
        self._results = results
        self.chains: list[ChainResult] = []
        self.widest = {"protein": 200, "file": 130, "chain": 110}
        self.set_table(Table(_COLUMNS, []))
        self._domain_bars = _DomainBars(self)
        self.wanted = QComboBox(), QComboBox()
        for box, name in zip(self.wanted, ("With the domain", "And the domain"), strict=True):
            box.setAccessibleName(name)
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMinimumContentsLength(18)
            box.setToolTip("An architecture, fold or superfamily. Uncertain domains do not count")

    def fit_columns(self) -> None:
        super().fit_columns()
        if self.rows:
            self.setItemDelegateForColumn(_DOMAINS, self._domain_bars)

    def refresh(self) -> None:
        """Show the batch as it now is."""
        everything, stale = list(self._results.chains), self._results.chains.out_of_date
        current = [chain for chain in everything if not stale or chain.key not in stale]
        wanted = [box.currentData() for box in self.wanted if box.currentData()]
        self._offer(current)
        self.chains = [c for c in current if has_domains(c, wanted)] if wanted else everything
        self.update_rows(map(self._cells, self.chains))

    def bar_at(self, index: Index) -> ChainResult | None:
        """The chain of a row, if it has an answer to draw."""
        chain = self.chains[self.shown_rows[index.row()]]
        answered = any(row.architectures for row in chain.rows)
        return chain if answered and chain.key not in self._results.chains.out_of_date else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        index = self.indexAt(event.position().toPoint())
        if index.column() != _DOMAINS or not (chain := self.bar_at(index)):
            return
        cell, length = QRectF(self.visualRect(index)), len(chain.first.sequence)
        for row in chain.rows:
            spans = row.domain.spans if row.domain else ()
            if any(_box(cell, length, *span).contains(event.position()) for span in spans):
                self.domain_clicked.emit(row)

    def _offer(self, chains: Sequence[ChainResult]) -> None:
        """The codes of the batch, each with its number of proteins. A choice stays on offer."""
        counts = Counter(code for chain in chains for code in set().union(*domain_codes(chain)))
        for box in self.wanted:
            if box.view().isVisible():
                continue
            chosen = box.currentData()
            box.clear()
            box.addItem("any domain")
            codes = {*counts, *filter(None, [chosen])}
            for code in sorted(codes, key=lambda code: [int(part) for part in code.split(".")]):
                box.addItem(f"{cath_label(code)} ({counts[code]:,})", code)
            box.setCurrentIndex(max(box.findData(chosen), 0) if chosen else 0)
            box.view().setMinimumWidth(min(box.view().sizeHintForColumn(0) + 24, 600))

    def _cells(self, chain: ChainResult) -> Row:
        first, stale = chain.first, self._results.chains.out_of_date
        domains = str(Status.OUT_OF_DATE) if stale and chain.key in stale else chain.summary
        name = "_" if first.chain == "" else first.chain
        return chain.name, chain.title, name, len(first.sequence) or None, domains
