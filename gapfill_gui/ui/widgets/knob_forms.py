"""Controls for settings: a set of ticks, and a control for each setting that has a `Knob`."""

from collections.abc import Collection, Mapping
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QGridLayout,
    QToolButton,
    QWidget,
)

from gapfill_gui.common.knobs import knobs
from gapfill_gui.ui.widgets.controls import column
from gapfill_gui.ui.widgets.text import label, tooltip

_NUMBER_WIDTH = 100


def _grid(owner: QWidget) -> QGridLayout:
    grid = QGridLayout(owner)
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setSpacing(4)
    return grid


class Ticks(QWidget):
    """Any number of `titles`' keys."""

    changed = Signal()

    def __init__(
        self,
        titles: Mapping[Any, str],
        ticked: Collection[Any],
        tips: Mapping[Any, str] | None = None,
        columns: int = 2,
    ) -> None:
        super().__init__()
        self.boxes = {choice: QCheckBox(title) for choice, title in titles.items()}
        self.set_value(ticked)
        grid = _grid(self)
        for place, (choice, box) in enumerate(self.boxes.items()):
            box.setToolTip(tooltip((tips or {}).get(choice, "")))
            box.toggled.connect(self.changed)
            grid.addWidget(box, *divmod(place, columns))

    def value(self) -> tuple[Any, ...]:
        return tuple(choice for choice, box in self.boxes.items() if box.isChecked())

    def set_value(self, ticked: Collection[Any]) -> None:
        for choice, box in self.boxes.items():
            box.setChecked(choice in ticked)


class _Number(QDoubleSpinBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling past it must not change it."""
        event.ignore()


class KnobForm(QWidget):
    changed = Signal()

    def __init__(self, defaults: Any) -> None:
        super().__init__()
        self.controls: dict[str, QCheckBox | QDoubleSpinBox] = {}
        self._defaults = defaults
        grid = _grid(self)
        grid.setColumnStretch(0, 1)
        for place, (name, knob) in enumerate(knobs(defaults).items()):
            default = getattr(defaults, name)
            control: QCheckBox | QDoubleSpinBox
            if isinstance(default, bool):
                control = QCheckBox()
                control.toggled.connect(self.changed)
            else:
                whole = isinstance(default, int)
                control = _Number(decimals=0 if whole else 3, singleStep=1 if whole else 0.01)
                control.setRange(knob.low, knob.high)
                control.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
                control.setFixedWidth(_NUMBER_WIDTH)
                control.valueChanged.connect(self.changed)
            control.setAccessibleName(knob.title)
            control.setToolTip(f"--{name.replace('_', '-')} on the command line")
            self.controls[name] = control
            grid.addWidget(label(knob.title, wrap=True), place, 0)
            grid.addWidget(control, place, 1)
        self.set_values(defaults)

    def values(self) -> dict[str, Any]:
        return {
            name: control.isChecked()
            if isinstance(control, QCheckBox)
            else type(getattr(self._defaults, name))(control.value())
            for name, control in self.controls.items()
        }

    def set_values(self, settings: Any) -> None:
        for name, control in self.controls.items():
            setter = control.setChecked if isinstance(control, QCheckBox) else control.setValue
            setter(getattr(settings, name))


class Folded(QWidget):
    """Shows `content` on request."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self._content = content
        self.button = QToolButton(autoRaise=True)
        self.button.setText(title)
        self.button.setCheckable(True)
        self.button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.button.toggled.connect(self._unfold)
        self.setLayout(column(self.button, content, spacing=4))
        self._unfold(False)

    def _unfold(self, unfolded: bool) -> None:
        self.button.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)
        self._content.setVisible(unfolded)
