"""Problems and notes, shown inline beside their cause."""

from collections.abc import Mapping
from enum import StrEnum

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton, QWidget

from gapfill_gui.ui.topics import TopicKey
from gapfill_gui.ui.widgets.controls import Glyph, Slot, button, column, row
from gapfill_gui.ui.widgets.icons import icon
from gapfill_gui.ui.widgets.text import label, tooltip

_MOST_BANNERS = 3
_MOST_CHARACTERS = 600
_SUCCESS_MS = 6000

# The buttons of a banner, by their text.
Actions = Mapping[str, Slot]


class Level(StrEnum):
    """How grave a banner is. The values name its icon and its style."""

    ERROR = "error"
    WARNING = "warning"
    INFO = "info"
    SUCCESS = "success"


class Banner(QFrame):
    def __init__(self, level: Level, text: str, actions: Actions, dismiss: Slot) -> None:
        super().__init__()
        self.level, self.text = level, text
        self.setProperty("level", level.value)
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
        glyph = Glyph(icon(level, "accent" if level is Level.INFO else level), 18)
        layout = row(glyph, words, *self.buttons.values(), close)
        layout.setStretchFactor(words, 1)
        layout.setContentsMargins(10, 2, 4, 2)
        self.setLayout(layout)
        if level is Level.SUCCESS and not actions:
            QTimer.singleShot(_SUCCESS_MS, close, close.click)

    @property
    def urgency(self) -> tuple[bool, ...]:
        """An error comes before an offer, and that before a warning or a note."""
        return self.level is Level.ERROR, bool(self.buttons), self.level is Level.WARNING


class MessageArea(QWidget):
    """A stack of banners that takes no room while empty. A message replaces its key's last."""

    def __init__(self) -> None:
        super().__init__()
        self.banners: dict[TopicKey, Banner] = {}
        self._layout = column(spacing=4)
        self.setLayout(self._layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def post(self, level: Level, text: str, key: TopicKey, actions: Actions | None = None) -> None:
        self.clear(key)
        if len(self.banners) == _MOST_BANNERS:
            self.clear(min(self.banners, key=lambda each: self.banners[each].urgency))
        self.banners[key] = Banner(level, text, actions or {}, lambda: self.clear(key))
        self._layout.addWidget(self.banners[key])
        self._arrange()

    def error(self, text: str, key: TopicKey, actions: Actions | None = None) -> None:
        self.post(Level.ERROR, text, key, actions)

    def warning(self, text: str, key: TopicKey, actions: Actions | None = None) -> None:
        self.post(Level.WARNING, text, key, actions)

    def info(self, text: str, key: TopicKey, actions: Actions | None = None) -> None:
        self.post(Level.INFO, text, key, actions)

    def success(self, text: str, key: TopicKey, actions: Actions | None = None) -> None:
        self.post(Level.SUCCESS, text, key, actions)

    def clear(self, key: TopicKey | None = None) -> None:
        """Remove one message, or all."""
        for each in list(self.banners) if key is None else [key]:
            if banner := self.banners.pop(each, None):
                banner.hide()
                banner.deleteLater()
                self._arrange()

    def text(self) -> str:
        return "\n".join(banner.text for banner in self.banners.values())

    def _arrange(self) -> None:
        self.setVisible(bool(self.banners))


class MessageTray(MessageArea):
    """A workspace's banners, which the status bar shows over itself so that no control moves.

    Until it is unfolded it shows one: the most urgent, or a success that has just come.
    """

    changed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__()
        self.setParent(parent)
        self.more = QToolButton()
        self.more.setCheckable(True)
        self.more.toggled.connect(self._arrange)
        outer, self._layout = self._layout, column(spacing=2)
        line = row(self._layout, self.more, spacing=4)
        line.setStretch(0, 1)
        line.setAlignment(self.more, Qt.AlignmentFlag.AlignBottom)
        outer.addLayout(line)

    def post(self, level: Level, text: str, key: TopicKey, actions: Actions | None = None) -> None:
        """It unfolds by itself rather than hide an error or an offer."""
        super().post(level, text, key, actions)
        pressing = [b for b in self.banners.values() if b.level is Level.ERROR or b.buttons]
        if len(pressing) > 1 and self.banners[key] in pressing:
            self.more.setChecked(True)

    def _arrange(self) -> None:
        banners = list(reversed(self.banners.values()))
        if banners and banners[0].level is not Level.SUCCESS:
            banners.sort(key=lambda banner: banner.urgency, reverse=True)
        is_unfolded = self.more.isChecked() and len(banners) > 1
        for banner in banners:
            # Its size is asked for at once, and depends on the style sheet.
            banner.ensurePolished()
            banner.setVisible(is_unfolded or banner is banners[0])
        self.more.setChecked(is_unfolded)
        self.more.setText("Fewer" if is_unfolded else f"{len(banners) - 1} more")
        self.more.setVisible(len(banners) > 1)
        self.changed.emit()
