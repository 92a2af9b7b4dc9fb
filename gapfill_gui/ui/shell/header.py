"""The strip under the menus: the workspaces' tabs and the commonest commands."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QApplication, QFrame, QTabBar, QToolButton

from gapfill_gui.ui.shell.menus import Menus
from gapfill_gui.ui.shell.routing import Place
from gapfill_gui.ui.widgets.controls import Glyph, action_button, row
from gapfill_gui.ui.widgets.icons import icon
from gapfill_gui.ui.widgets.text import ElidedLabel, label

_PURPOSES = {
    Place.FILL: "Complete protein scaffolds from homologs, reads and spectra",
    Place.CLASSIFY: "Cut structures and sequences into domains and name their CATH architectures",
    Place.MODELS: "Train, evaluate and save models",
}


class Header(QFrame):
    def __init__(self, menus: Menus) -> None:
        super().__init__()
        self.setObjectName("header")
        self.tabs = QTabBar(expanding=False, usesScrollButtons=False)
        self.tabs.setAccessibleName("Workspaces")
        for place in Place:
            self.tabs.setTabToolTip(self.tabs.addTab(place.value), _PURPOSES[place])
        undo, redo, manual = (
            action_button(action, flat=True) for action in (menus.undo, menus.redo, menus.page_help)
        )
        for each in (undo, redo, manual):
            each.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
            each.setIconSize(QSize(18, 18))
        export = action_button(menus.export.menuAction(), flat=True)
        export.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menus.export.setIcon(icon("export"))
        files = (action_button(action, flat=True) for action in (menus.open, menus.save))
        buttons = [undo, redo, *files, export, manual]
        self.project = ElidedLabel(role="muted")
        self.project.setContentsMargins(0, 0, 12, 0)
        for each in buttons:
            # The menus give the keyboard all of these.
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        name = label("GapFill", "heading")
        name.setContentsMargins(4, 0, 20, 0)
        layout = row(
            Glyph(QApplication.windowIcon(), 24),
            name,
            self.tabs,
            None,
            self.project,
            *buttons,
            spacing=4,
        )
        layout.setContentsMargins(12, 0, 10, 0)
        self.setLayout(layout)
