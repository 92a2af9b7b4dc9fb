"""Line icons that take the theme's colours."""

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from gapfill_gui.ui import theme

_RING = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0"
# SVG paths on a grid of 24.
_PATHS = {
    "open": "M3 18V6a1 1 0 0 1 1-1h5l2 3h7a1 1 0 0 1 1 1v2M3 19l3-8h16l-3 8z",
    "save": "M5 4h11l4 4v11a1 1 0 0 1-1 1H5a1 1 0 0 1-1-1V5a1 1 0 0 1 1-1M8 4v5h6M8 20v-6h8v6",
    "export": "M12 15V4M8 8l4-4 4 4M5 14v5a1 1 0 0 0 1 1h12a1 1 0 0 0 1-1v-5",
    "drop": "M12 3v11M8 10l4 4 4-4M4 14v5a1 1 0 0 0 1 1h14a1 1 0 0 0 1-1v-5",
    "undo": "M8 5L4 9l4 4M4 9h11a5 5 0 0 1 0 10h-5",
    "redo": "M16 5l4 4-4 4M20 9H9a5 5 0 0 0 0 10h5",
    "back": "M15 5l-7 7 7 7",
    "forward": "M9 5l7 7-7 7",
    "close": "M7 7l10 10M17 7L7 17",
    "add": "M12 5v14M5 12h14",
    "search": "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5L20 20",
    "to do": _RING,
    "not needed": f"{_RING}M8.5 12h7",
    "info": f"{_RING}M12 11v6M12 7.5v.1",
    "help": f"{_RING}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3q-1 .6-1 1.7M12 17v.1",
    "success": f"{_RING}M8 12.5l3 3 5-6",
    "error": f"{_RING}M9 9l6 6M15 9l-6 6",
    "warning": "M12 4L2.5 20h19zM12 10v4.5M12 17.3v.1",
}


class _Engine(QIconEngine):
    def __init__(self, name: str, color: str) -> None:
        super().__init__()
        self._name, self._color = name, color

    def clone(self) -> QIconEngine:
        return _Engine(self._name, self._color)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        colors = theme.colors()
        color = getattr(colors, self._color)
        if mode == QIcon.Mode.Disabled:
            color = colors.tint(color, 0.3)
        drawing = (
            f'<svg viewBox="0 0 24 24"><path d="{_PATHS[self._name]}" fill="none" '
            f'stroke="{color.name()}" stroke-width="1.8" stroke-linecap="round" '
            'stroke-linejoin="round"/></svg>'
        )
        # A wide rectangle leaves a gap between the icon and a button's text.
        side = min(rect.width(), rect.height())
        QSvgRenderer(drawing.encode()).render(painter, QRectF(rect.x(), rect.y(), side, side))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, QRect(QPoint(), size), mode, state)
        return pixmap


def icon(name: str, color: str = "text") -> QIcon:
    """`color` names a field of `theme.Colors`."""
    return QIcon(_Engine(name, color))
