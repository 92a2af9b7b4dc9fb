"""What the tabs of the Models workspace have in common."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QStackedWidget, QToolButton, QWidget

from gapfill_gui.common.tables import Table
from gapfill_gui.formats.kinds import Kind
from gapfill_gui.ui.widgets import dialogs
from gapfill_gui.ui.widgets.controls import Part, Slot, card, column, row, scrolling
from gapfill_gui.ui.widgets.icons import icon
from gapfill_gui.ui.widgets.pictures import export_picture
from gapfill_gui.ui.widgets.table_model import Row
from gapfill_gui.ui.widgets.table_view import TableView
from gapfill_gui.ui.widgets.text import ElidedLabel, label, tooltip
from gapfill_gui.ui.workspace import workspace_of

# Together they fit a 1080p screen at 200%.
_SIDEBAR_WIDTH, _STAGE_WIDTH = 330, 595
_INVITATION, _WORKING, _RESULTS = range(3)


class ModelsPage(QWidget):
    """While it is in view, the workspace passes these calls of the window on to it."""

    help_page = "using/models.md"

    def __init__(self) -> None:
        super().__init__()
        # The rows of the main table when it was last exported whole.
        self.exported_rows: Sequence[Row] = ()

    def accepts(self, kind: Kind) -> bool:
        return False

    def open_files(self, files: Mapping[Kind, list[Path]]) -> None:
        raise NotImplementedError

    def open_text(self, text: str, kind: Kind) -> None:
        raise NotImplementedError

    def open_example(self) -> None:
        raise NotImplementedError

    def input_paths(self) -> Iterable[Path]:
        return ()

    def has_unsaved_work(self) -> bool:
        """Whether its results are in no file. A project does not hold them."""
        table = self.main_table()
        return bool(table and table.rows and list(table.rows) != self.exported_rows)

    def main_table(self) -> TableView | None:
        """The one that Ctrl+E exports."""
        return None

    def may_replace_results(self, question: str) -> bool:
        """Asks, unless there is nothing to lose."""
        loss = "The results in view have not been saved, and will be lost."
        return not self.has_unsaved_work() or bool(
            dialogs.ask_choice(self, question, loss, ["Go on"])
        )


def sidebar(*parts: Part, footer: Part) -> QFrame:
    """Settings that scroll, above buttons that stay."""
    body, layout = QWidget(), column(*parts, None, spacing=6)
    layout.setContentsMargins(0, 0, 6, 0)
    body.setLayout(layout)
    frame = card(scrolling(body), footer)
    frame.setFixedWidth(_SIDEBAR_WIDTH)
    return frame


def export_table_of(widget: QWidget, table: Table) -> None:
    """Under the widget's name."""
    if workspace := workspace_of(widget):
        workspace.export_table(table, widget.accessibleName())


class Figure(QWidget):
    """A table or a plot under its title, with buttons that export it and, for a plot, its data."""

    def __init__(
        self, title: str, content: QWidget, data: Callable[[], Table] | None = None
    ) -> None:
        super().__init__()
        self.title, self.content = ElidedLabel(title, "section"), content
        self.buttons: dict[str, QToolButton] = {}
        if isinstance(content, TableView):
            data = content.shown_table
        else:
            self._add_button("Picture", "Save as PNG or SVG", lambda: export_picture(content))
        if data:
            self._add_button(
                "Table", "Export as CSV or Excel", lambda: export_table_of(content, data())
            )
        heading = row(self.title, *self.buttons.values(), spacing=0)
        heading.setStretch(0, 1)
        layout = column(heading, content, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def _add_button(self, text: str, tip: str, slot: Slot) -> None:
        button = self.buttons[text] = QToolButton(autoRaise=True)
        button.setText(text)
        button.setIcon(icon("export"))
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        button.setToolTip(tooltip(tip))
        button.setAccessibleName(f"{tip}: {self.content.accessibleName()}")
        button.clicked.connect(lambda: slot())


def side_by_side(*figures: Figure) -> QWidget:
    widget, layout = QWidget(), row(*figures, margin=4, spacing=12)
    for figure in figures:
        layout.setStretchFactor(figure, 1)
    widget.setLayout(layout)
    return widget


class Stage(QStackedWidget):
    """An invitation until there are results; their view, slow to build, waits until then."""

    def __init__(self, invitation: QWidget, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self.addWidget(invitation)
        self.addWidget(card(None, row(None, label("Working…", "muted"), None), None))
        self._build = build
        self.setMinimumWidth(_STAGE_WIDTH)

    @property
    def has_results(self) -> bool:
        return self.currentIndex() == _RESULTS

    def results(self) -> Any:
        if self.count() == _RESULTS:
            self.addWidget(self._build())
        self.setCurrentIndex(_RESULTS)
        return self.widget(_RESULTS)

    def set_working(self, working: bool) -> None:
        """Put the last results out of sight while new ones are awaited."""
        if working:
            self.setCurrentIndex(_WORKING)
        elif not self.has_results:
            self.setCurrentIndex(_INVITATION)
