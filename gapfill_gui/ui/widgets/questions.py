"""Showing the two readings of a text, and asking which is meant."""

from collections.abc import Callable

from PySide6.QtWidgets import QRadioButton, QWidget

from gapfill_gui.common.errors import InputError
from gapfill_gui.sequences.questions import Answers, Question
from gapfill_gui.ui.widgets.controls import Slot, column
from gapfill_gui.ui.widgets.forms import Prompt


def ask_reading(
    parent: QWidget, question: Question, answered: Callable[[Answers], object], declined: Slot
) -> None:
    """Neither reading is ticked at first, so that Enter cannot choose one unread."""
    choices = [QRadioButton(reading.replace("&", "&&")) for reading in question.readings]
    field = QWidget()
    field.setLayout(column(*choices))

    def apply() -> None:
        ticked = [choice.isChecked() for choice in choices]
        if not any(ticked):
            raise InputError("Choose one of the two.")
        answered({question.subject: ticked.index(True)})

    prompt = Prompt(parent, "Which is meant?", question.doubt, field, apply)
    prompt.rejected.connect(declined)
