"""What a workspace shows before it has anything: what to drop, and a way to start."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from gapfill_gui.ui.widgets.controls import Glyph, Slot, button, column, row
from gapfill_gui.ui.widgets.icons import icon
from gapfill_gui.ui.widgets.text import label

_TEXT_WIDTH = 560


class EmptyState(QFrame):
    """The first of `actions` is the primary one. `footnote` suits a list of formats."""

    def __init__(
        self, title: str, text: str, actions: Mapping[str, Slot], footnote: str = ""
    ) -> None:
        super().__init__()
        self.setObjectName("dropZone")
        heading = label(title, "title")
        words, small = label(text, wrap=True), label(footnote, "muted", wrap=True)
        for each in (heading, words, small):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        words.setFixedWidth(_TEXT_WIDTH)
        small.setFixedWidth(_TEXT_WIDTH)
        self.buttons = {
            name: button(name, slot, primary=index == 0)
            for index, (name, slot) in enumerate(actions.items())
        }
        self.setLayout(
            column(
                None,
                row(None, Glyph(icon("drop", "accent"), 52), None),
                heading,
                row(None, words, None),
                row(None, *self.buttons.values(), None, margin=8, spacing=10),
                row(None, small, None),
                None,
                margin=24,
                spacing=12,
            )
        )
