"""The scaffolds, the evidence and the settings, down the side of the workspace."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import (
    QCheckBox,
    QLayout,
    QListView,
    QMenu,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolButton,
    QWidget,
)

from gapfill_gui.jobs.fill.entry import ScaffoldEntry
from gapfill_gui.jobs.fill.inputs import FillInputs
from gapfill_gui.ui.fill.look import Look, write
from gapfill_gui.ui.fill.session import Selection, Session
from gapfill_gui.ui.fill.settings_panel import SettingsPanel
from gapfill_gui.ui.widgets.controls import card, column, icon_button, row
from gapfill_gui.ui.widgets.table_model import Index
from gapfill_gui.ui.widgets.text import counted, label, tooltip
from gapfill_gui.ui.workspace import make_action

_TOP = QModelIndex()


class _Items(QAbstractListModel):
    """`describe` gives an item's name and the line under it."""

    def __init__(self, describe: Callable[[Any], tuple[str, str]]) -> None:
        super().__init__()
        self.items: Sequence[Any] = ()
        self.describe = describe

    def set_items(self, items: Sequence[Any]) -> None:
        if len(items) != len(self.items):
            self.beginResetModel()
            self.items = items
            self.endResetModel()
        elif items != self.items:
            self.items = items
            self.layoutChanged.emit()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.items)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return ", ".join(self.describe(self.items[index.row()]))
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip("\n".join(self.describe(self.items[index.row()])))
        return None


class _TwoLines(QStyledItemDelegate):
    def __init__(self, model: _Items) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(60, round(option.fontMetrics.height() * 2.3))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        look, area = Look.of_window(), QRectF(option.rect).adjusted(6, 2, -4, -2)
        name, detail = self._model.describe(self._model.items[index.row()])
        area.setHeight(area.height() / 2)
        write(painter, area.translated(0, 1), name, look.colors.text, look.text)
        write(painter, area.translated(0, area.height()), detail, look.colors.muted, look.small)


class _List(QListView):
    def __init__(self, name: str, describe: Callable[[Any], tuple[str, str]]) -> None:
        super().__init__(uniformItemSizes=True)
        self.setAccessibleName(name)
        self.items = _Items(describe)
        self.setModel(self.items)
        self.setItemDelegate(_TwoLines(self.items))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def minimumSizeHint(self) -> QSize:
        return QSize(60, round(self.fontMetrics().height() * 2.4))

    def sizeHint(self) -> QSize:
        return QSize(60, min(max(len(self.items.items), 1), 12) * self.minimumSizeHint().height())

    def set_items(self, items: Sequence[Any]) -> None:
        if len(items) != len(self.items.items):
            self.updateGeometry()
        self.items.set_items(items)


class _File(NamedTuple):
    """`field` names the part of `FillInputs` that holds it, at `place`."""

    name: str
    detail: str
    field: str
    place: int


def _files(inputs: FillInputs) -> Iterator[_File]:
    for place, homologs in enumerate(inputs.homologs):
        yield _File(homologs.name, counted(len(homologs.records), "homolog"), "homologs", place)
    for place, file in enumerate(inputs.reads):
        count, tool = counted(len(file.reads), "read"), file.reads.tool
        detail = f"{count} from {tool}" if tool else count
        yield _File(file.reads.name, detail, "reads", place)
    for place, path in enumerate(inputs.spectra):
        yield _File(Path(path).name, "Spectra", "spectra", place)


def _describe_entry(entry: ScaffoldEntry) -> tuple[str, str]:
    gaps, accepted = len(entry.states), sum(map(bool, entry.fills))
    progress = f"{counted(gaps, 'gap')}, {accepted} accepted" if gaps else "no gaps"
    return entry.scaffold.name, f"✓ {progress}" if gaps and accepted == gaps else progress


class Sidebar(QWidget):
    def __init__(
        self,
        session: Session,
        add_scaffolds: Sequence[QAction],
        add_evidence: Sequence[QAction],
        scaffold_actions: Sequence[QAction],
    ) -> None:
        super().__init__()
        self._session = session
        self._inputs: FillInputs | None = None
        self._following = False
        self.scaffolds = _List("Scaffolds", _describe_entry)
        self.scaffolds.addActions(scaffold_actions)
        self.scaffolds.selectionModel().currentRowChanged.connect(self._choose_scaffold)
        self.files = _List("Evidence", lambda file: (file.name, file.detail))
        self.no_files = label("Drop homologs, de novo reads or spectra.", "muted", wrap=True)
        self.germlines = QCheckBox("Antibody germlines")
        self.germlines.setToolTip(tooltip("For an antibody, use the shipped germlines as homologs"))
        self.germlines.clicked.connect(self._use_germlines)
        self.settings = SettingsPanel(session)
        top = card(
            self._heading(
                "Scaffolds", "scaffold", add_scaffolds, self.scaffolds, self.remove_scaffold
            ),
            self.scaffolds,
            self._heading("Evidence", "file", add_evidence, self.files, self.remove_file),
            self.files,
            self.no_files,
            self.germlines,
            spacing=2,
        )
        top.layout().addStretch(1)  # type: ignore[union-attr]
        layout = column(top, card(self.settings), spacing=6)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def refresh(self, is_antibody: bool) -> None:
        document = self._session.document
        self.germlines.setVisible(is_antibody or not document.settings.germlines)
        self._following = True
        self.scaffolds.set_items(document.entries)
        self.scaffolds.setCurrentIndex(self.scaffolds.items.index(self._session.selection.entry))
        self._following = False
        if document.inputs is not self._inputs:
            self._inputs = document.inputs
            files = list(_files(document.inputs))
            self.files.set_items(files)
            self.files.setVisible(bool(files))
            self.no_files.setVisible(not files)
            self.germlines.setChecked(document.settings.germlines)
        self.settings.refresh()

    def remove_scaffold(self) -> None:
        session = self._session
        if session.entry:
            index = session.selection.entry
            session.edit("remove a scaffold", session.document.with_entry(index), Selection(index))

    def remove_file(self) -> None:
        if files := self.files.items.items:
            file, document = files[self.files.currentIndex().row()], self._session.document
            held = getattr(document.inputs, file.field)
            rest = held[: file.place] + held[file.place + 1 :]
            self._session.edit(f"remove {file.field}", document.with_inputs(**{file.field: rest}))

    def _heading(
        self,
        title: str,
        noun: str,
        adders: Sequence[QAction],
        view: _List,
        remove: Callable[[], None],
    ) -> QLayout:
        add, drop = (
            icon_button("add", f"Add a {noun}"),
            icon_button("close", f"Remove the selected {noun}"),
        )
        add.setMenu(QMenu(add))
        add.menu().addActions(adders)
        add.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        drop.clicked.connect(remove)
        action = make_action(view, "&Remove", remove, "Del")
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        view.addAction(action)
        follow = partial(_enable_with_selection, drop, view)
        view.selectionModel().currentRowChanged.connect(follow)
        view.items.modelReset.connect(follow)
        drop.setEnabled(False)
        return row(label(title, "section"), None, add, drop, spacing=0)

    def _choose_scaffold(self, index: QModelIndex) -> None:
        if index.isValid() and not self._following and index.row() != self._session.selection.entry:
            self._session.select(Selection(index.row()))

    def _use_germlines(self, used: bool) -> None:
        self._session.edit("change a setting", self._session.document.with_settings(germlines=used))


def _enable_with_selection(tool: QToolButton, view: QListView, *_: object) -> None:
    tool.setEnabled(view.currentIndex().isValid())
