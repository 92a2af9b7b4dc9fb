"""Light and dark colours, fonts, and the one style sheet."""

from dataclasses import dataclass
from enum import StrEnum
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from gapfill_gui.common.colors import SERIES
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.ui import preferences

STYLE_FOLDER = RESOURCES / "style"


class Scheme(StrEnum):
    SYSTEM = "system"
    LIGHT = "light"
    DARK = "dark"


@dataclass(frozen=True)
class Colors:
    """`series` and the evidence colours follow Okabe and Ito's colour-blind-safe palette."""

    window: QColor
    surface: QColor
    stripe: QColor
    border: QColor
    text: QColor
    muted: QColor
    accent: QColor
    on_accent: QColor
    selection: QColor
    inferred: QColor
    guess: QColor
    gap: QColor
    error: QColor
    warning: QColor
    success: QColor
    series: tuple[QColor, ...]

    def tint(self, color: QColor, strength: float = 0.14) -> QColor:
        """A pale, opaque wash of `color`, to stand behind text."""
        base = self.surface
        return QColor(
            round(base.red() + strength * (color.red() - base.red())),
            round(base.green() + strength * (color.green() - base.green())),
            round(base.blue() + strength * (color.blue() - base.blue())),
        )

    def nth(self, index: int) -> QColor:
        return self.series[index % len(self.series)]


_LIGHT_AND_DARK = {
    "window": ("#f3f5f8", "#16191e"),
    "surface": ("#ffffff", "#1f232a"),
    "stripe": ("#f8f9fb", "#23282f"),
    "border": ("#d7dce3", "#39404b"),
    "text": ("#1b2430", "#e4e8ee"),
    "muted": ("#5d6878", "#9aa5b4"),
    "accent": ("#0b69b7", "#5cb0f0"),
    "on_accent": ("#ffffff", "#0c1620"),
    "selection": ("#d6e8f9", "#28445f"),
    "inferred": ("#0067a5", "#56b4e9"),
    "guess": ("#b34d00", "#f2a93b"),
    "gap": ("#9a4a7b", "#e39cc4"),
    "error": ("#b8321a", "#ff8f78"),
    "warning": ("#8f6000", "#f0c050"),
    "success": ("#00765a", "#45c9a0"),
}
_SERIES = (
    SERIES,
    ("#4aa3e0", "#e69f00", "#2fbf95", "#de8fbb", "#a5d8f5", "#f07a2e", "#a596e0", "#e3d84a"),
)
LIGHT, DARK = (
    Colors(
        **{name: QColor(pair[side]) for name, pair in _LIGHT_AND_DARK.items()},
        series=tuple(map(QColor, _SERIES[side])),
    )
    for side in (0, 1)
)


class _Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.scheme = Scheme.SYSTEM
        self.colors = LIGHT
        self.applied = False

    def refresh(self) -> None:
        system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_dark if self.scheme is Scheme.SYSTEM else self.scheme is Scheme.DARK
        wanted = DARK if dark else LIGHT
        if self.applied and wanted is self.colors:
            return
        self.colors, self.applied = wanted, True
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.setPalette(_palette(wanted))
        application.setStyleSheet(_style_sheet(wanted))
        self.changed.emit()


_theme = _Theme()
# Widgets that read `colors()` as they paint need not listen: they are repainted anyway.
changed = _theme.changed


def colors() -> Colors:
    return _theme.colors


def apply(scheme: Scheme = Scheme.SYSTEM) -> None:
    """Dress the application; with `SYSTEM`, keep following the desktop's choice."""
    if not _theme.applied:
        QApplication.setStyle("Fusion")
        QGuiApplication.styleHints().colorSchemeChanged.connect(_theme.refresh)
        if QApplication.font().family() == "Sans Serif":
            # No desktop has named a font: take a better one than fontconfig's first, if present.
            QApplication.setFont(QFont(["Inter", "Noto Sans", "Sans Serif"], 10))
    _theme.scheme = scheme
    _theme.refresh()


def preferred_scheme() -> Scheme:
    name = preferences.text("appearance")
    return Scheme(name) if name in list(Scheme) else Scheme.SYSTEM


def prefer(scheme: Scheme) -> None:
    preferences.store("appearance", scheme.value)
    apply(scheme)


def monospace(scale: float = 1.0) -> QFont:
    """The font of residues, sized relative to the window's text."""
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setPointSizeF(QApplication.font().pointSizeF() * scale)
    return font


def _palette(colors: Colors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(colors.surface, colors.window)
    texts = (role.WindowText, role.Text, role.ButtonText)
    for roles, color in (
        ((*texts, role.HighlightedText, role.ToolTipText), colors.text),
        ((role.Base, role.Button, role.ToolTipBase), colors.surface),
        ((role.AlternateBase,), colors.stripe),
        ((role.Highlight,), colors.selection),
        ((role.Accent, role.Link, role.LinkVisited), colors.accent),
        ((role.PlaceholderText,), colors.muted),
        ((role.Mid,), colors.border),
    ):
        for each in roles:
            palette.setColor(each, color)
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, colors.tint(colors.text, 0.4))
    return palette


def _style_sheet(colors: Colors) -> str:
    size = QApplication.font().pointSizeF()
    values = {name: getattr(colors, name).name() for name in _LIGHT_AND_DARK}
    for name in ("accent", "error", "warning", "success"):
        values[f"{name}_wash"] = colors.tint(getattr(colors, name), 0.11).name()
        values[f"{name}_edge"] = colors.tint(getattr(colors, name), 0.45).name()
    return Template((STYLE_FOLDER / "window.qss").read_text(encoding="utf-8")).substitute(
        values,
        hover=colors.tint(colors.text, 0.07).name(),
        faint=colors.tint(colors.text, 0.4).name(),
        handle=colors.tint(colors.text, 0.25).name(),
        accent_hover=colors.accent.lighter(112).name(),
        title_size=f"{size * 1.7:.1f}pt",
        heading_size=f"{size * 1.2:.1f}pt",
        small_size=f"{size * 0.9:.1f}pt",
        folder=STYLE_FOLDER.as_posix(),
    )
