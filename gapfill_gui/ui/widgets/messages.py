"""Problems and notes, shown inline beside their cause."""

from collections.abc import Mapping
from functools import partialmethod

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton, QWidget

from gapfill_gui.ui.widgets.controls import Glyph, Slot, button, column, row
from gapfill_gui.ui.widgets.icons import icon
from gapfill_gui.ui.widgets.text import label, tooltip

_MOST_BANNERS = 3
_MOST_CHARACTERS = 600
_SUCCESS_MS = 6000


class Banner(QFrame):
    def __init__(self, level: str, text: str, actions: Mapping[str, Slot], dismiss: Slot) -> None:
        super().__init__()
        self.level, self.text = level, text
        self.setProperty("level", level)
        self.setAccessibleName(f"{level}: {text}")
        words = label(text[:_MOST_CHARACTERS], wrap=True)
        if len(text) > _MOST_CHARACTERS:
            words.setText(words.text() + "…")
            words.setToolTip(tooltip(text))
        words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        # A long path must not widen the window.
        words.setMinimumWidth(120)
        self.buttons = {name: button(name, slot) for name, slot in actions.items()}
        close = QToolButton(autoRaise=True)
        close.setAccessibleName("Dismiss")
        close.setToolTip("Dismiss")
        close.setIcon(icon("close", "muted"))
        close.clicked.connect(lambda: dismiss())
        glyph = Glyph(icon(level, "accent" if level == "info" else level), 18)
        layout = row(glyph, words, *self.buttons.values(), close)
        layout.setStretchFactor(words, 1)
        layout.setContentsMargins(10, 4, 4, 4)
        self.setLayout(layout)
        if level == "success" and not actions:
            QTimer.singleShot(_SUCCESS_MS, close, close.click)


class MessageArea(QWidget):
    """A stack of banners that takes no room while empty. A message replaces its key's last."""

    def __init__(self) -> None:
        super().__init__()
        self.banners: dict[str, Banner] = {}
        self._layout = column(spacing=4)
        self.setLayout(self._layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def post(
        self, level: str, text: str, key: str = "", actions: Mapping[str, Slot] | None = None
    ) -> None:
        self.clear(key)
        if len(self.banners) == _MOST_BANNERS:
            # The oldest note gives way before any error or question does.
            weight = {k: (b.level == "error", bool(b.buttons)) for k, b in self.banners.items()}
            self.clear(min(weight, key=weight.__getitem__))
        self.banners[key] = Banner(level, text, actions or {}, lambda: self.clear(key))
        self._layout.addWidget(self.banners[key])
        self.show()

    error = partialmethod(post, "error")
    warning = partialmethod(post, "warning")
    info = partialmethod(post, "info")
    success = partialmethod(post, "success")

    def clear(self, key: str | None = None) -> None:
        """Remove one message, or all."""
        for each in list(self.banners) if key is None else [key]:
            if banner := self.banners.pop(each, None):
                banner.hide()
                banner.deleteLater()
        if not self.banners:
            self.hide()

    def text(self) -> str:
        return "\n".join(banner.text for banner in self.banners.values())
