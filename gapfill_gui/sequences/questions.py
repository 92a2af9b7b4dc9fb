"""Text that can be read in two ways. The window asks which is meant; the command line refuses."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

from gapfill_gui.common.errors import InputError

# The reading that the user chose, 0 or 1, by the `subject` of each question.
Answers = Mapping[str, int]
NO_ANSWERS: Answers = MappingProxyType({})


@dataclass
class Question(InputError):
    """A refusal that choosing one of two `readings` would lift, for every place with its `subject`.

    `doubt` names the place; `advice` says how to write it so that it can be read one way only.
    """

    subject: str
    doubt: str
    readings: tuple[str, str]
    advice: str

    def __str__(self) -> str:
        return f"{self.doubt} {self.advice}"

    def __reduce__(self) -> tuple[type, tuple]:
        return type(self), (self.subject, self.doubt, self.readings, self.advice)
