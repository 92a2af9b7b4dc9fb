"""Copying any drawn widget, or saving it as PNG or SVG."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QRectF, Qt
from PySide6.QtGui import QGuiApplication, QImage, QImageWriter, QPainter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsView, QMenu, QWidget

from gapfill_gui.common.files import replacing
from gapfill_gui.ui import theme
from gapfill_gui.ui.workspace import workspace_of

# Enough for a column of a printed page.
_PRINT_SCALE = 3


def _draw(widget: QWidget, device: QImage | QSvgGenerator) -> None:
    with QPainter(device) as painter:
        painter.fillRect(widget.rect(), theme.colors().surface)
        if isinstance(widget, QGraphicsView):
            widget.scene().render(painter, QRectF(widget.rect()), widget.sceneRect())
        else:
            widget.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)


def as_image(widget: QWidget) -> QImage:
    image = QImage(widget.size() * _PRINT_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_PRINT_SCALE)
    _draw(widget, image)
    return image


def as_svg(widget: QWidget) -> bytes:
    buffer = QBuffer()
    generator = QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setSize(widget.size())
    generator.setViewBox(widget.rect())
    generator.setResolution(widget.logicalDpiX())
    generator.setTitle(widget.accessibleName())
    _draw(widget, generator)
    return bytes(buffer.data().data())


def export_picture(widget: QWidget) -> None:
    workspace = workspace_of(widget)
    assert workspace is not None
    # Widgets can be drawn only on the GUI thread; the file is written on a worker.
    image, svg = as_image(widget), as_svg(widget)

    def write(path: Path) -> None:
        with replacing(path) as scratch:
            if path.suffix.lower() == ".svg":
                scratch.write_bytes(svg)
            else:
                buffer = QBuffer()
                QImageWriter(buffer, b"PNG").write(image)
                scratch.write_bytes(buffer.data().data())

    formats = {"PNG picture": ".png", "SVG drawing": ".svg"}
    workspace.export("Save the picture", widget.accessibleName(), formats, write)


def show_picture_menu(widget: QWidget, position: QPoint) -> None:
    menu = QMenu(widget)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.addActions(widget.actions())
    menu.addSeparator()
    menu.addAction("&Copy picture", lambda: QGuiApplication.clipboard().setImage(as_image(widget)))
    if workspace_of(widget):
        menu.addAction("&Save picture…", lambda: export_picture(widget))
    menu.popup(position)
