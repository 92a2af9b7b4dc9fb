"""What the three workspaces have in common, and what they may ask of the window."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import Any, Protocol

from PySide6.QtCore import QLocale, QObject, Signal
from PySide6.QtGui import QAction, QKeySequence, QUndoStack
from PySide6.QtWidgets import QWidget

from gapfill_gui.common.table_files import refuse_overwriting, separator_for_locale, write_table
from gapfill_gui.common.tables import Cell, Table
from gapfill_gui.formats.kinds import Kind
from gapfill_gui.ui.runner import Job, Runner, Task
from gapfill_gui.ui.topics import ShellTopic, Topic, TopicKey
from gapfill_gui.ui.widgets import dialogs
from gapfill_gui.ui.widgets.controls import Slot, column
from gapfill_gui.ui.widgets.forms import enter_typed_values
from gapfill_gui.ui.widgets.messages import MessageTray
from gapfill_gui.ui.widgets.text import tooltip

_CSV_FORMATS = {"CSV with commas": ",", "CSV with semicolons and decimal commas": ";"}


class Menu(Enum):
    FILE = auto()
    EXPORT = auto()
    EDIT = auto()
    VIEW = auto()
    TOOLS = auto()


class Shell(Protocol):
    runner: Runner

    def open_paths(self, paths: Sequence[Path]) -> None:
        """As if they had been dropped."""

    def ask_and_open(self) -> None: ...

    def paste(self) -> None: ...

    def classify_sequences(self, sequences: Sequence[tuple[str, str]]) -> None:
        """Show Classify and add these names and residues to it."""

    def classify_with(self, model: Path) -> None: ...

    def fill_with(self, model: Path) -> None: ...

    def fill_document(self) -> Any:
        """The `FillDocument` that is open, or None."""

    def once_settled(self, then: Slot) -> None:
        """Call `then` once the documents hold every value typed and every edit made so far."""

    def take_up_changed(self, paths: Sequence[Path], then: Slot) -> None:
        """Call `then`, to add these files, once they have replaced the project's older copies."""

    def input_paths(self) -> Iterable[Path]:
        """Every file that the open work was read from; to be gone through once, on any thread."""

    def show_help(self, page: str = "index.md") -> None: ...


def make_action(
    parent: QObject,
    text: str,
    slot: Slot,
    shortcut: str | QKeySequence.StandardKey = "",
    tip: str = "",
) -> QAction:
    action = QAction(text, parent)
    if isinstance(shortcut, str):
        action.setShortcut(shortcut)
    else:
        action.setShortcuts(shortcut)
    action.setToolTip(tooltip(tip))
    action.triggered.connect(lambda: slot())
    return action


def _topic_of(key: TopicKey) -> Topic:
    return key[0] if isinstance(key, tuple) else key


class Workspace(QWidget):
    # The work that a project saves has changed. Every step of `undo_stack` emits it.
    changed = Signal()
    # The status text or the menu actions have changed.
    chrome_changed = Signal()

    help_page = "index.md"
    # Of the short tasks that carry out an edit. Saving, closing and exporting wait for them.
    edit_topics: tuple[Topic, ...] = ()

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.shell = shell
        self.status = ""
        self.menu_actions: dict[Menu, list[QAction]] = {menu: [] for menu in Menu}
        self.messages = MessageTray(self)
        self.undo_stack = QUndoStack(self)
        self.undo_stack.indexChanged.connect(self.changed)
        self._layout = column(margin=6, spacing=6)
        self.setLayout(self._layout)

    def accepts(self, kind: Kind) -> bool:
        """Whether files of this kind, dropped while this workspace is in view, should stay here."""
        return False

    def open_files(self, files: Mapping[Kind, list[Path]]) -> None:
        raise NotImplementedError

    def open_text(self, text: str, kind: Kind) -> None:
        self.messages.error(
            "This cannot be pasted here. Save it as a file and drop that.", ShellTopic.OPEN
        )

    def open_example(self) -> None:
        raise NotImplementedError

    def input_paths(self) -> Iterable[Path]:
        """No export may replace these. They are gone through on a worker."""
        return ()

    def has_own_work(self) -> bool:
        """Whether its document is worth saving: more than the example. No export replaces that."""
        return False

    def loss_on_closing(self) -> str:
        """What closing would lose even with the project saved, as a sentence, or else nothing."""
        writing = self.is_busy_with([ShellTopic.WRITING])
        return "An export is still being written." if writing else ""

    def copy(self) -> None:
        """Edit > Copy, when the widget with the focus has no `copy` of its own."""

    def document(self) -> Any:
        """An immutable snapshot for the project file, or None if there is nothing to save."""
        return None

    def set_document(self, document: Any) -> None:
        """Replace the work. Its tasks have been stopped and the undo stack cleared."""

    def start_over(self, document: Any) -> None:
        """Drop the work, with its tasks, history and messages, for `document` or for none."""
        # First, since what listens to the history may start a task.
        self.undo_stack.clear()
        for key in self._running():
            if _topic_of(key) is not ShellTopic.WRITING:
                self.shell.runner.discard((self, key))
        self.messages.clear()
        self.set_document(document)

    def set_content(self, content: QWidget, stretch: int = 1) -> None:
        self._layout.addWidget(content, stretch)

    def set_status(self, text: str) -> None:
        self.status = text
        self.chrome_changed.emit()

    def add_action(
        self,
        menu: Menu,
        text: str,
        slot: Slot,
        shortcut: str | QKeySequence.StandardKey = "",
        tip: str = "",
    ) -> QAction:
        """It is in the menu, and its shortcut works, while this workspace is in view."""

        def act() -> None:
            if menu is Menu.EXPORT:
                self.shell.once_settled(slot)
            else:
                # A shortcut leaves the focus where it is, so a field would not know to enter.
                enter_typed_values(self)
                slot()

        action = make_action(self, text, act, shortcut, tip)
        self.menu_actions[menu].append(action)
        self.chrome_changed.emit()
        return action

    def run(
        self,
        key: TopicKey,
        title: str,
        job: Job,
        on_done: Callable[[Any], object],
        on_partial: Callable[[list[Any]], object] | None = None,
        on_error: Callable[[str], object] | None = None,
        on_cancel: Slot | None = None,
    ) -> None:
        """Run `job(progress)` on a worker, in place of any task with the same key.

        A failure shows in `messages` under that key, unless `on_error` takes it.
        """
        self.messages.clear(key)
        on_error = on_error or (lambda message: self.messages.error(message, key))
        self.shell.runner.start(
            (self, key), Task(title, job, on_done, on_error, on_partial, on_cancel)
        )

    def cancel(self, key: TopicKey) -> None:
        self.shell.runner.cancel((self, key))

    def is_running(self, key: TopicKey) -> bool:
        return key in self._running()

    def is_busy_with(self, topics: Collection[Topic]) -> bool:
        return any(_topic_of(key) in topics for key in self._running())

    def _running(self) -> list[TopicKey]:
        keys = self.shell.runner.tasks
        return [key[1] for key in keys if isinstance(key, tuple) and key[0] is self]

    def export(
        self,
        title: str,
        suggested_name: str,
        formats: Mapping[str, str],
        write: Callable[[Path], object],
        on_done: Slot | None = None,
    ) -> None:
        """Ask for a path and call `write` with it on a worker. `formats` maps names to suffixes."""
        if answer := dialogs.ask_save_path(self, title, suggested_name, formats):
            self.export_to(answer[0], lambda _: write(answer[0]), on_done)

    def export_table(
        self,
        table: Table,
        suggested_name: str,
        settings: Mapping[str, Cell] | None = None,
        on_done: Slot | None = None,
    ) -> None:
        local = separator_for_locale(QLocale().decimalPoint())
        names = sorted(_CSV_FORMATS, key=lambda name: _CSV_FORMATS[name] != local)
        formats = dict.fromkeys(names, ".csv") | {"Excel": ".xlsx", "Tab-separated": ".tsv"}
        if answer := dialogs.ask_save_path(self, "Export the table", suggested_name, formats):
            path, separator = answer[0], _CSV_FORMATS.get(answer[1])
            self.export_to(
                path,
                lambda _: write_table(table, path, separator=separator, settings=settings),
                on_done,
            )

    def export_to(self, path: Path, job: Job, on_done: Slot | None = None) -> None:
        """Run a job that writes `path`, unless that is an input."""
        inputs = self.shell.input_paths()

        def write(progress: Any) -> None:
            refuse_overwriting(path, inputs)
            job(progress)

        def finish(_: None) -> None:
            self.messages.success(f"Saved {path}", ShellTopic.EXPORT)
            if on_done:
                on_done()

        self.messages.clear(ShellTopic.EXPORT)
        self.messages.clear(ShellTopic.EXPORT_FAILURE)
        self.run(
            (ShellTopic.WRITING, path),
            f"Writing {path.name}",
            write,
            finish,
            on_error=lambda message: self.messages.error(message, ShellTopic.EXPORT_FAILURE),
        )


def workspace_of(widget: QWidget | None) -> Workspace | None:
    while widget is not None and not isinstance(widget, Workspace):
        widget = widget.parentWidget()
    return widget
