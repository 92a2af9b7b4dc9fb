"""The menu bar, with room in it for the actions of the workspace in view."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox

from gapfill_gui import __version__
from gapfill_gui.ui import preferences, theme
from gapfill_gui.ui.shell.routing import Place
from gapfill_gui.ui.widgets.icons import icon
from gapfill_gui.ui.widgets.text import menu_text
from gapfill_gui.ui.workspace import Menu, Workspace, make_action

if TYPE_CHECKING:
    from gapfill_gui.ui.shell.main_window import MainWindow

_Key = QKeySequence.StandardKey
_ABOUT = (
    f"<h3>GapFill {__version__}</h3><p>Fills gaps in protein scaffolds and classifies structures "
    "and sequences into CATH architectures.</p><p>It works offline: your sequences stay on this "
    "computer.</p>"
)


class Menus(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        # Where each menu takes a workspace's actions: before this separator, or at its end.
        self._slots: dict[Menu, tuple[QMenu, QAction | None]] = {}
        self._shown: dict[Menu, list[QAction]] = {menu: [] for menu in Menu}
        bar = window.menuBar()
        self._build_file(bar.addMenu("&File"))
        self._build_edit(bar.addMenu("&Edit"))
        self._build_view(bar.addMenu("&View"))
        self._build_tools(bar.addMenu("&Tools"))
        self._build_help(bar.addMenu("&Help"))

    def show_actions_of(self, workspace: Workspace) -> None:
        for name, (menu, before) in self._slots.items():
            if self._shown[name] != workspace.menu_actions[name]:
                for action in self._shown[name]:
                    menu.removeAction(action)
                    action.enabledChanged.disconnect(self._enable_export)
                self._shown[name] = list(workspace.menu_actions[name])
                for action in self._shown[name]:
                    menu.insertAction(before, action)  # type: ignore[arg-type]
                    action.enabledChanged.connect(self._enable_export)
        self._enable_export()

    def _enable_export(self) -> None:
        self.export.menuAction().setEnabled(any(a.isEnabled() for a in self._shown[Menu.EXPORT]))

    def list_recent(self) -> None:
        self.recent.clear()
        for path in preferences.recent_projects():
            text = menu_text(f"{path.stem}  ({path.parent})")
            self.recent.addAction(
                make_action(self.recent, text, partial(self._window.projects.open, path))
            )
        self.recent.setEnabled(not self.recent.isEmpty())

    def _add(
        self, menu: QMenu, text: str, slot: Callable[[], object], key: str | _Key = ""
    ) -> QAction:
        action = make_action(self._window, text, slot, key)
        menu.addAction(action)
        return action

    def _build_file(self, menu: QMenu) -> None:
        window = self._window
        self._add(menu, "&New project", window.projects.new, _Key.New)
        self.open = self._add(menu, "&Open…", window.ask_and_open, _Key.Open)
        self.open.setIcon(icon("open"))
        self.recent = menu.addMenu("Open &recent")
        menu.aboutToShow.connect(self.list_recent)
        self._add(menu, "Open the e&xample", lambda: window.current.open_example(), "Ctrl+Shift+X")
        menu.addSeparator()
        self._slots[Menu.FILE] = menu, menu.addSeparator()
        self.save = self._add(menu, "&Save", window.projects.save, _Key.Save)
        self.save.setIcon(icon("save"))
        self._add(menu, "Sa&ve as…", window.projects.save_as, "Ctrl+Shift+S")
        self.export = menu.addMenu("&Export")
        self._slots[Menu.EXPORT] = self.export, None
        menu.addSeparator()
        self._add(menu, "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _build_edit(self, menu: QMenu) -> None:
        window = self._window
        self.undo = window.undo_group.createUndoAction(window, "&Undo")
        self.redo = window.undo_group.createRedoAction(window, "&Redo")
        for action, name, key in ((self.undo, "undo", _Key.Undo), (self.redo, "redo", _Key.Redo)):
            action.setShortcuts(key)
            action.setIcon(icon(name))
            menu.addAction(action)
        menu.addSeparator()
        self._add(menu, "&Copy", self._copy, _Key.Copy)
        self._add(menu, "&Paste", window.paste, _Key.Paste)
        menu.addSeparator()
        self._slots[Menu.EDIT] = menu, None

    def _build_view(self, menu: QMenu) -> None:
        for number, place in enumerate(Place, 1):
            self._add(menu, place.value, partial(self._window.show_place, place), f"Ctrl+{number}")
        menu.addSeparator()
        self._slots[Menu.VIEW] = menu, menu.addSeparator()
        appearance = menu.addMenu("&Appearance")
        group = QActionGroup(appearance)
        for scheme in theme.Scheme:
            action = self._add(appearance, f"&{scheme.title()}", partial(theme.prefer, scheme))
            action.setCheckable(True)
            action.setChecked(scheme is theme.preferred_scheme())
            group.addAction(action)

    def _build_tools(self, menu: QMenu) -> None:
        self._slots[Menu.TOOLS] = menu, menu.addSeparator()
        self._add(menu, "Cancel the running tas&k", self._window.status_bar.cancel_newest, "Ctrl+.")

    def _build_help(self, menu: QMenu) -> None:
        window = self._window
        self.page_help = self._add(
            menu,
            "&Help on this workspace",
            lambda: window.show_help(window.current.help_page),
            "F1",
        )
        self.page_help.setIcon(icon("help"))
        self._add(menu, "&Manual", window.show_help)
        menu.addSeparator()
        self._add(menu, "&About GapFill", lambda: QMessageBox.about(window, "GapFill", _ABOUT))
        self._add(menu, "About &Qt", QApplication.aboutQt)

    def _copy(self) -> None:
        focused = QApplication.focusWidget()
        getattr(focused, "copy", self._window.current.copy)()
