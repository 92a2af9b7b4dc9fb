"""The icon in the formats that Windows and macOS want."""

from pathlib import Path

from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

SOURCE = Path(__file__).parents[2] / "resources" / "icons" / "gapfill.svg"
LARGEST_SIDE = {".ico": 256, ".icns": 1024}


def write_icon(path):
    side = LARGEST_SIDE[path.suffix]
    image = QImage(side, side, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(SOURCE)).render(painter)
    if not image.save(str(path)):
        raise OSError(f"Qt cannot write {path}")
    return path
