"""Small pieces of forms: a question in a dialog, and fields that follow the document."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QSpinBox,
    QWidget,
)

from gapfill_gui.common.errors import InputError
from gapfill_gui.ui.widgets.controls import Slot, column
from gapfill_gui.ui.widgets.text import label, tooltip

_ERROR = "refusal"


def error_label() -> QLabel:
    widget = label(role="error", wrap=True)
    widget.setObjectName(_ERROR)
    widget.hide()
    return widget


@contextmanager
def complaining(error: QLabel) -> Iterator[None]:
    """Show in `error` why the block refused what was typed."""
    error.hide()
    try:
        yield
    except InputError as refusal:
        error.setText(str(refusal))
        error.show()


def form(fields: Mapping[str, QWidget | QLayout]) -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setVerticalSpacing(4)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for name, field in fields.items():
        layout.addRow(name, field)
        if isinstance(field, QWidget) and not field.accessibleName():
            field.setAccessibleName(name)
    return layout


def choice(names: Iterable[str], on_chosen: Callable[[int], object], tip: str = "") -> QComboBox:
    """It reports the user's choices alone, never those made for it."""
    box = QComboBox(minimumContentsLength=3)
    box.setToolTip(tooltip(tip))
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.addItems(list(names))
    box.activated.connect(on_chosen)
    return box


def counter(least: int, most: int, on_changed: Slot, tip: str = "") -> QSpinBox:
    box = QSpinBox(minimum=least, maximum=most)
    box.setKeyboardTracking(False)
    box.setToolTip(tooltip(tip))
    box.valueChanged.connect(lambda: on_changed())
    return box


def set_quietly(box: QSpinBox, value: int) -> None:
    box.blockSignals(True)
    box.setValue(value)
    box.blockSignals(False)


class MenuBox(QComboBox):
    """Looks like its neighbours in a form, but drops a menu, in which several may be ticked."""

    def __init__(self, name: str) -> None:
        super().__init__(minimumContentsLength=3)
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.addItem("")
        self.menu = QMenu(self)

    def showPopup(self) -> None:
        self.menu.popup(self.mapToGlobal(self.rect().bottomLeft()))


class LineField(QLineEdit):
    """Calls `on_edited` once the user has changed it and moved on, or pressed Enter.

    One that `needs_applying` has a button for that: moving on leaves what was typed as it is.
    """

    def __init__(
        self, on_edited: Slot, name: str, placeholder: str = "", needs_applying: bool = False
    ) -> None:
        super().__init__(placeholderText=placeholder)
        self.setAccessibleName(name)
        self._on_edited = on_edited
        if not needs_applying:
            self.editingFinished.connect(self.enter)

    def enter(self) -> None:
        if self.isModified():
            self.setModified(False)
            self._on_edited()


def enter_typed_values(parent: QWidget, applying: bool = False) -> None:
    """Enter what has been typed into any field under `parent`, as if its user had moved on.

    With `applying`, also into those that wait for their button.
    """
    for field in parent.findChildren(QLineEdit):
        if applying and isinstance(field, LineField):
            field.enter()
        elif field.isModified():
            field.editingFinished.emit()
    for box in parent.findChildren(QSpinBox):
        box.interpretText()


def refusals(parent: QWidget) -> list[str]:
    """Why values that still stand in the fields under `parent` were not taken."""
    return [each.text() for each in parent.findChildren(QLabel, _ERROR) if not each.isHidden()]


class Prompt(QDialog):
    """Stays open, showing the reason, for as long as `apply` refuses what it holds."""

    def __init__(
        self, parent: QWidget, title: str, words: str, field: QWidget, apply: Slot
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.field, self._apply = field, apply
        self.error = error_label()
        field.setAccessibleName(title)
        kinds = QDialogButtonBox.StandardButton
        buttons = self.buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        buttons.button(kinds.Ok).setProperty("role", "primary")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(label(words, wrap=True), field, self.error, buttons, margin=16))
        self.setMinimumWidth(460)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.open()

    def ask_consent(self, words: str) -> None:
        """Name what OK does, and let Enter cancel: it must not be done in passing."""
        kinds = QDialogButtonBox.StandardButton
        self.buttons.button(kinds.Ok).setText(words)
        self.buttons.button(kinds.Cancel).setDefault(True)

    def accept(self) -> None:
        with complaining(self.error):
            self._apply()
            super().accept()
