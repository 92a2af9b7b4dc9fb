"""The chain in 3D, coloured by domain or pLDDT. Painted back to front, so it needs no OpenGL."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QAction,
    QBrush,
    QColor,
    QContextMenuEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from gapfill_gui.ui import theme
from gapfill_gui.ui.classify.cartoon import PIECE_BUDGET, Cartoon, Points, upright_rotation
from gapfill_gui.ui.classify.selection import (
    UNASSIGNED,
    ChainSelection,
    band_color,
    domain_color,
    plddt_bands,
)
from gapfill_gui.ui.widgets.pictures import show_picture_menu

_SHADES = 12
_RADIANS_A_PIXEL = 0.012
_LOOP_ANGSTROM = 0.5
# How much of its colour is left to a domain out of focus, and to the other chains.
_UNFOCUSED = 0.22
_OTHER_CHAINS = 0.3
_KEY_TURNS = {
    Qt.Key.Key_Left: (-15, 0),
    Qt.Key.Key_Right: (15, 0),
    Qt.Key.Key_Up: (0, -15),
    Qt.Key.Key_Down: (0, 15),
}
_KEY_ZOOMS = {Qt.Key.Key_Plus: 1.2, Qt.Key.Key_Equal: 1.2, Qt.Key.Key_Minus: 1 / 1.2}


def _is_on(option: QAction) -> bool:
    return option.isChecked() and option.isEnabled()


class TraceView(QWidget):
    """Its `actions` are the options of the view. They hold from one chain to the next."""

    def __init__(self, selection: ChainSelection) -> None:
        super().__init__(accessibleName="3D trace")
        self._selection = selection
        self._cartoon: Cartoon | None = None
        self.rotation: Points = np.eye(3)
        self._zoom = 1.0
        # The residues that are drawn, and those that the view is fitted to and turns about.
        self.drawn = self.framed = np.zeros(0, bool)
        self._centre = np.zeros(3)
        self._reach = np.ones(2)
        self.focus = self._option("Focus", "Fill the view with the selected domain")
        self.hide_disorder = self._option("No disorder", "Hide the disordered residues")
        self.by_plddt = self._option("pLDDT", "Colour by the predictor's confidence")
        self.other_chains = self._option("All chains", "Show the file's other chains, faintly")
        self.other_chains.setChecked(True)
        self._pressed = self._last = QPointF()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setToolTip("Drag or use the arrow keys to rotate; scroll, + or − to zoom")
        self.setMinimumSize(140, 100)
        selection.changed.connect(self._follow)

    def sizeHint(self) -> QSize:
        return QSize(280, 240)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._cartoon is None:
                depiction = self._selection.depiction
                painter.setPen(theme.colors().muted)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect(), flags, depiction.problem if depiction else "")
                return
            smooth = len(self._cartoon.ends) <= PIECE_BUDGET
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, smooth)
            self._paint_other_chains(painter)
            self._paint_pieces(painter, self._cartoon)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_marks(painter, self._cartoon)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._last = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._last = event.position() - self._last, event.position()
        self._turn(moved.x(), moved.y())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._cartoon and (event.position() - self._pressed).manhattanLength() < 3:
            atoms = self._project(self._cartoon.atoms)
            distances = np.hypot(*(atoms[:, :2] - event.position().toTuple()).T)
            near = np.flatnonzero((distances < 10) & self.drawn)
            if len(near):
                self._selection.point_at(int(near[atoms[near, 2].argmax()]))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._magnify(1.0015 ** event.angleDelta().y())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _KEY_TURNS:
            self._turn(*_KEY_TURNS[key])
        elif key in _KEY_ZOOMS:
            self._magnify(_KEY_ZOOMS[key])
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        show_picture_menu(self, event.globalPos())

    def _option(self, text: str, tip: str) -> QAction:
        action = QAction(text, self, checkable=True, toolTip=tip)
        action.triggered.connect(self._follow)
        self.addAction(action)
        return action

    def _follow(self) -> None:
        selection = self._selection
        depiction, before = selection.depiction, self._cartoon
        self._cartoon = depiction.cartoon if depiction else None
        self.update()
        if not depiction or not depiction.cartoon or depiction.ordered is None:
            return
        ordered, whole = depiction.ordered, np.ones(len(depiction.chain), bool)
        self.focus.setEnabled(selection.current != UNASSIGNED)
        self.hide_disorder.setEnabled(bool(ordered.any() and not ordered.all()))
        self.by_plddt.setEnabled(depiction.chain.plddt is not None)
        self.other_chains.setEnabled(depiction.others is not None)
        framed = self.drawn = ordered if _is_on(self.hide_disorder) else whole
        in_domain = self.drawn & (selection.owners == selection.current)
        if _is_on(self.focus) and in_domain.any():
            framed = in_domain
        if depiction.cartoon is not before or not np.array_equal(framed, self.framed):
            self._frame(depiction.cartoon, framed)

    def _frame(self, cartoon: Cartoon, residues: NDArray[np.bool_]) -> None:
        atoms = cartoon.atoms[residues]
        self.framed, self._centre = residues, atoms.mean(axis=0)
        self.rotation, self._zoom = upright_rotation(atoms), 1.0
        self._reach = np.abs((atoms - self._centre) @ self.rotation)[:, :2].max(axis=0) + 3

    def _turn(self, across: float, down: float) -> None:
        angles = np.array([across, down]) * _RADIANS_A_PIXEL
        (cos_y, cos_x), (sin_y, sin_x) = np.cos(angles), np.sin(angles)
        about_y = np.array([[cos_y, 0, -sin_y], [0, 1, 0], [sin_y, 0, cos_y]])
        about_x = np.array([[1, 0, 0], [0, cos_x, sin_x], [0, -sin_x, cos_x]])
        self.rotation = self.rotation @ about_y @ about_x
        self.update()

    def _magnify(self, factor: float) -> None:
        self._zoom = min(max(self._zoom * factor, 0.5), 8.0)
        self.update()

    def _scale(self) -> float:
        """Pixels to the angstrom, so that the first view fits."""
        return self._zoom * float(np.min((self.width(), self.height()) / self._reach)) / 2

    def _project(self, points: Points) -> Points:
        """Screen x and y, and nearness to the eye."""
        scale = self._scale()
        centre = (self.width() / 2, self.height() / 2, 0)
        return (points - self._centre) @ self.rotation * (scale, -scale, scale) + centre

    def _paint_other_chains(self, painter: QPainter) -> None:
        depiction, colors = self._selection.depiction, theme.colors()
        if depiction and depiction.others is not None and _is_on(self.other_chains):
            painter.setPen(QPen(colors.tint(colors.muted, _OTHER_CHAINS), 1))
            lines = self._project(depiction.others)[:, :, :2].reshape(-1, 4)
            painter.drawLines([QLineF(*line) for line in lines.tolist()])

    def _paint_pieces(self, painter: QPainter, cartoon: Cartoon) -> None:
        ends = self._project(cartoon.ends)
        nearness = ends[:, :, 2].mean(axis=1)
        # What is out of focus lies behind, so that it hides nothing.
        order = np.lexsort((nearness, self.framed[cartoon.residues]))
        order = order[self.drawn[cartoon.residues[order]]]
        fog = (nearness - nearness.min()) / max(np.ptp(nearness), 1e-6)
        normals = np.cross(cartoon.ends[:, 1] - cartoon.ends[:, 0], cartoon.edges.sum(axis=1))
        sizes = np.linalg.norm(normals, axis=1)
        facing = np.abs(normals @ self.rotation[:, 2]) / np.maximum(sizes, 1e-6)
        left, right = (self._project(cartoon.ends + s * cartoon.edges)[:, :, :2] for s in (1, -1))
        corners = np.concatenate([left, right[:, ::-1]], axis=1)
        is_ribbon = sizes > 1e-3
        loop_width = max(1.2, _LOOP_ANGSTROM * self._scale())
        colors, plddt = theme.colors(), self._selection.chain.plddt
        color_of: Callable[[int], QColor] = domain_color
        groups = self._selection.owners
        if plddt is not None and _is_on(self.by_plddt):
            color_of, groups = band_color, plddt_bands(plddt)

        @cache
        def tools(
            group: int, framed: bool, haze: int, light: int, ribbon: bool
        ) -> tuple[QPen, QBrush]:
            lit = color_of(group).darker(round(150 - 55 * light / _SHADES))
            color = colors.tint(lit, 0.42 + 0.58 * haze / _SHADES if framed else _UNFOCUSED)
            # A ribbon's outline closes the cracks between its pieces.
            return QPen(color, 1.0 if ribbon else loop_width), QBrush(color)

        styles = zip(
            groups[cartoon.residues[order]].tolist(),
            self.framed[cartoon.residues[order]].tolist(),
            np.rint(fog[order] * _SHADES).tolist(),
            np.rint(np.where(is_ribbon, facing, 0.8)[order] * _SHADES).tolist(),
            is_ribbon[order].tolist(),
            strict=True,
        )
        for style, quad in zip(styles, corners[order].reshape(-1, 8).tolist(), strict=True):
            pen, brush = tools(*style)
            painter.setPen(pen)
            if style[-1]:
                painter.setBrush(brush)
                painter.drawConvexPolygon(list(map(QPointF, quad[::2], quad[1::2])))
            else:
                painter.drawLine(QLineF(*quad[:4]))

    def _paint_marks(self, painter: QPainter, cartoon: Cartoon) -> None:
        """Each domain's number, so that colour is not the only sign, and the cursor's residue."""
        selection, colors = self._selection, theme.colors()
        atoms = self._project(cartoon.atoms)[:, :2]
        radius = self.fontMetrics().height() * 0.6
        for index, domain in enumerate(selection.domains if selection.domains[1:] else ()):
            x, y = atoms[domain.positions].mean(axis=0)
            badge = QRectF(x - radius, y - radius, 2 * radius, 2 * radius)
            current = index == selection.current != UNASSIGNED
            painter.setPen(QPen(domain_color(index), 1.5))
            painter.setBrush(colors.text if current else colors.surface)
            painter.drawEllipse(badge)
            painter.setPen(colors.surface if current else colors.text)
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, str(index + 1))
        painter.setPen(QPen(colors.text, 1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if self.drawn[selection.cursor]:
            painter.drawEllipse(QPointF(*atoms[selection.cursor]), 4, 4)
        if self.hasFocus():
            painter.setPen(colors.accent)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
