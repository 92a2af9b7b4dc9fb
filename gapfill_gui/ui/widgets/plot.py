"""The base of every chart. Importing it loads pyqtgraph, so do that only once there is data."""

import pyqtgraph as pg
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QContextMenuEvent

from gapfill_gui.ui import theme
from gapfill_gui.ui.widgets.pictures import show_picture_menu

pg.setConfigOptions(antialias=True)


class Plot(pg.PlotWidget):
    """A themed plot that stays put under the mouse and can be copied or saved as PNG or SVG.

    Draw on `item`. Colours given to curves are fixed, so override `redraw` to draw them again:
    it is called when the theme changes. pyqtgraph reads titles and legends as HTML.
    """

    def __init__(self, name: str = "plot", x_label: str = "", y_label: str = "") -> None:
        super().__init__(enableMenu=False)
        self.item: pg.PlotItem = self.getPlotItem()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.item.hideButtons()
        self.item.setMouseEnabled(False, False)
        self.item.layout.setContentsMargins(4, 8, 10, 4)
        for side, text in (("bottom", x_label), ("left", y_label)):
            self.item.getAxis(side).enableAutoSIPrefix(False)
            if text:
                self.item.setLabel(side, text)
        self._dress()
        theme.changed.connect(self._follow_theme)

    def redraw(self) -> None:
        pass

    def sizeHint(self) -> QSize:
        return QSize(320, 200)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        show_picture_menu(self, event.globalPos())

    def _dress(self) -> None:
        colors = theme.colors()
        self.setBackground(colors.surface)
        for side in ("left", "bottom", "right", "top"):
            self.item.getAxis(side).setPen(colors.border)
            self.item.getAxis(side).setTextPen(colors.muted)
        if self.item.legend:
            self.item.legend.setLabelTextColor(colors.text)

    def _follow_theme(self) -> None:
        self._dress()
        self.redraw()
