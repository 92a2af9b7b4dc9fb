"""The window: three workspaces, each built when it is first needed, and the way into them."""

from collections import deque
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QMimeData, QSize
from PySide6.QtGui import (
    QCloseEvent,
    QGuiApplication,
    QShowEvent,
    QUndoGroup,
)
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from gapfill_gui.formats.kinds import PROJECT_SUFFIX, Kind, identify_text
from gapfill_gui.ui import preferences, theme
from gapfill_gui.ui.runner import Runner, describe
from gapfill_gui.ui.shell.drops import DropCatcher, local_paths
from gapfill_gui.ui.shell.header import Header
from gapfill_gui.ui.shell.menus import Menus
from gapfill_gui.ui.shell.projects import SAVED_PLACES, Projects
from gapfill_gui.ui.shell.routing import Place, Sorted, home_of, sort_paths
from gapfill_gui.ui.shell.status_bar import StatusBar
from gapfill_gui.ui.topics import ShellTopic
from gapfill_gui.ui.widgets import dialogs
from gapfill_gui.ui.widgets.controls import Slot, column
from gapfill_gui.ui.widgets.forms import enter_typed_values
from gapfill_gui.ui.widgets.text import counted
from gapfill_gui.ui.workspace import Workspace

_USUAL_SIZE = QSize(1360, 860)
# Room for the title bar, which the window's size leaves out.
_FRAME = QSize(0, 32)
_REFUSALS_NAMED = 3


def _workspace_class(place: Place) -> type[Workspace]:
    if place is Place.FILL:
        from gapfill_gui.ui.fill.workspace import FillWorkspace

        return FillWorkspace
    if place is Place.CLASSIFY:
        from gapfill_gui.ui.classify.workspace import ClassifyWorkspace

        return ClassifyWorkspace
    from gapfill_gui.ui.models.workspace import ModelsWorkspace

    return ModelsWorkspace


class MainWindow(QMainWindow):
    def __init__(self, scheme: theme.Scheme | None = None) -> None:
        """Without a `scheme`, the one chosen under View > Appearance."""
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowTitle("GapFill")
        theme.apply(scheme or theme.preferred_scheme())
        self.runner = Runner(self)
        self.undo_group = QUndoGroup(self)
        self.workspaces: dict[Place, Workspace] = {}
        self.help_window: Any = None
        self._openings = count()
        self._pages = QStackedWidget()
        self._may_close = False
        self._unsettled: deque[Slot] = deque()
        self.runner.changed.connect(self._go_on_if_settled)
        self.projects = Projects(self)
        self.projects.state_changed.connect(self._refresh_title)
        self.status_bar = StatusBar(self.runner)
        self.menus = Menus(self)
        self.header = Header(self.menus)
        self.header.tabs.currentChanged.connect(lambda index: self._try_place(list(Place)[index]))
        centre = QWidget()
        centre.setLayout(column(self.header, self.projects.offers, self._pages, spacing=0))
        self.setCentralWidget(centre)
        self.setStatusBar(self.status_bar)
        self._drops = DropCatcher(self._pages)
        self._drops.dropped.connect(self._take)
        if not self.restoreGeometry(preferences.state("geometry")):
            room = self.screen().availableSize()
            self.resize(_USUAL_SIZE.boundedTo(room - _FRAME))

    def start(self, files: Sequence[Path] = ()) -> None:
        """Fill the window, which is on screen by now."""
        last = preferences.text("workspace")
        wanted = Place[last] if last in Place.__members__ and not files else Place.FILL
        self._refresh_title()
        self.projects.offers.look_for_abandoned()
        if any(map(self._try_place, dict.fromkeys([wanted, *Place]))):
            self.open_paths(files)

    @property
    def place(self) -> Place:
        return list(Place)[self.header.tabs.currentIndex()]

    @property
    def current(self) -> Workspace:
        return self.workspace(self.place)

    def workspace(self, place: Place) -> Any:
        if place not in self.workspaces:
            workspace = self.workspaces[place] = _workspace_class(place)(self)
            self._pages.addWidget(workspace)
            self.undo_group.addStack(workspace.undo_stack)
            workspace.chrome_changed.connect(self._refresh_chrome)
            if place in SAVED_PLACES:
                workspace.changed.connect(self.projects.note_change)
                workspace.undo_stack.indexChanged.connect(self.projects.note_edit)
        return self.workspaces[place]

    def show_place(self, place: Place) -> Any:
        workspace = self.workspace(place)
        self.header.tabs.setCurrentIndex(list(Place).index(place))
        self._pages.setCurrentWidget(workspace)
        self.undo_group.setActiveStack(workspace.undo_stack)
        self._refresh_chrome()
        return workspace

    def show_error(self, message: str) -> None:
        if isinstance(workspace := self._pages.currentWidget(), Workspace):
            workspace.messages.error(message, ShellTopic.WINDOW)

    def show_help(self, page: str = "index.md") -> None:
        from gapfill_gui.ui.shell.help import HelpWindow

        self.help_window = self.help_window or HelpWindow(self)
        self.help_window.show_page(page)

    def ask_and_open(self) -> None:
        filters = f"All files (*);;GapFill projects (*{PROJECT_SUFFIX})"
        self.open_paths(dialogs.ask_open_paths(self, "Open a project or data", filters))

    def open_paths(self, paths: Sequence[Path]) -> None:
        if paths:
            job = partial(sort_paths, [path.absolute() for path in paths])
            self.current.messages.clear(ShellTopic.WINDOW)
            self.current.run(
                (ShellTopic.WINDOW, next(self._openings)), "Opening", job, self._distribute
            )

    def paste(self) -> None:
        self._take(QGuiApplication.clipboard().mimeData())

    def classify_sequences(self, sequences: Sequence[tuple[str, str]]) -> None:
        self.show_place(Place.CLASSIFY).add_sequences(sequences)

    def classify_with(self, model: Path) -> None:
        self.show_place(Place.CLASSIFY).use_model(model)

    def fill_with(self, model: Path) -> None:
        self.show_place(Place.FILL).use_model(model)

    def fill_document(self) -> Any:
        fill = self.workspaces.get(Place.FILL)
        return fill.document() if fill else None

    def enter_typed_values(self) -> None:
        enter_typed_values(self, applying=True)

    def once_settled(self, then: Slot) -> None:
        self.enter_typed_values()
        self._unsettled.append(then)
        self._go_on_if_settled()

    def take_up_changed(self, paths: Sequence[Path], then: Slot) -> None:
        self.projects.take_up_changed(paths, then)

    def input_paths(self) -> Iterable[Path]:
        return chain(self.work_inputs(), filter(None, [self.projects.path]))

    def work_inputs(self) -> Iterable[Path]:
        read = [workspace.input_paths() for workspace in self.workspaces.values()]
        return chain(*read, self.projects.files_set_aside())

    def showEvent(self, event: QShowEvent) -> None:
        self._drops.watch(self.windowHandle())

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close and self._agrees_to_lose_the_rest():
            self.projects.confirm_leaving(self._agree_to_close)
        if not self._may_close:
            event.ignore()
            return
        preferences.store("geometry", self.saveGeometry())
        preferences.store("workspace", self.place.name)
        self.runner.shut_down()
        self.projects.close()

    def _try_place(self, place: Place) -> bool:
        """A workspace that cannot be built, as with a faulty library, leaves the others in use."""
        try:
            self.show_place(place)
        except Exception as error:
            message = f"“{place.value}” cannot be opened. {describe(error)}"
            self.projects.offers.error(message, (ShellTopic.WINDOW, place))
            for shown, workspace in self.workspaces.items():
                if workspace is self._pages.currentWidget():
                    self.show_place(shown)
            return False
        return True

    def _agrees_to_lose_the_rest(self) -> bool:
        """Asks about what saving the project would not keep."""
        losses = dict.fromkeys(each.loss_on_closing() for each in self.workspaces.values())
        loss = " ".join(filter(None, losses))
        return not loss or bool(dialogs.ask_choice(self, "Close GapFill?", loss, ["Close anyway"]))

    def _go_on_if_settled(self) -> None:
        workspaces = self.workspaces.values()
        while self._unsettled and not any(w.is_busy_with(w.edit_topics) for w in workspaces):
            self._unsettled.popleft()()

    def _agree_to_close(self) -> None:
        self._may_close = True
        # Within `closeEvent`, Qt ignores this; after a save that took a while, it closes.
        self.close()

    def _refresh_title(self) -> None:
        projects = self.projects
        self.setWindowTitle(f"{projects.name}[*] – GapFill")
        self.setWindowModified(projects.modified)
        state = "Edited" if projects.modified else "Saved" if projects.path else ""
        if not projects.modified and projects.offers.has_changes_to(projects.path):
            state = "Changes to recover"
        state = "Saving…" if projects.saving else state
        self.header.project.setText(f"{projects.name} · {state}" if state else "")

    def _refresh_chrome(self) -> None:
        if self.place in self.workspaces:
            self.menus.show_actions_of(self.current)
            self.status_bar.follow(self.current)

    def _place_for(self, kind: Kind) -> Place:
        return self.place if self.current.accepts(kind) else home_of(kind)

    def _take(self, content: QMimeData | None) -> None:
        if content and (paths := local_paths(content)):
            self.open_paths(paths)
        elif content and content.hasUrls():
            self.show_error("That is a link. GapFill works offline: download the file and drop it.")
        elif not content or not content.text().strip():
            self.show_error("There is nothing to paste. Copy a sequence or a file first.")
        else:
            self.current.messages.clear(ShellTopic.WINDOW)
            identity = identify_text(content.text())
            if identity.kind is Kind.OTHER:
                self.show_error(str(identity.refusal("The pasted text")))
            else:
                workspace = self.show_place(self._place_for(identity.kind))
                workspace.open_text(content.text(), identity.kind)

    def _distribute(self, found: Sorted) -> None:
        if projects := found.files.pop(Kind.PROJECT, None):
            found.refusals += [f"{path.name} needs a window of its own." for path in projects[1:]]
            self.projects.open(projects[0], partial(self._distribute, found))
            return
        places = {kind: self._place_for(kind) for kind in found.files}
        if Kind.SCAFFOLDS in places and Kind.SEQUENCES in places:
            # Sequences that come with a scaffold are its homologs.
            places[Kind.SEQUENCES] = places[Kind.SCAFFOLDS]
        for place in dict.fromkeys(places.values()):
            files = {kind: found.files[kind] for kind in places if places[kind] is place}
            self.show_place(place).open_files(files)
        if found.refusals:
            more = len(found.refusals[_REFUSALS_NAMED:])
            rest = [f"{counted(more, 'more file')} could not be opened."] if more else []
            self.show_error("\n".join(found.refusals[:_REFUSALS_NAMED] + rest))
