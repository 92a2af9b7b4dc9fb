"""Errors whose message is written for the user."""

import errno

OUT_OF_MEMORY = "There is not enough memory for this. Close other programs or use a smaller input."
# How the loader of libraries, Python's threads and C++ say it.
_WORDS_FOR_NO_MEMORY = ("failed to map segment", "can't start new thread", "bad_alloc")


def is_out_of_memory(error: BaseException | None) -> bool:
    """Whether this, or an error that led to it, is a want of memory."""
    if error is None or isinstance(error, GapFillError):
        return False
    return (
        isinstance(error, MemoryError)
        or (isinstance(error, OSError) and error.errno == errno.ENOMEM)
        or any(words in str(error) for words in _WORDS_FOR_NO_MEMORY)
        or is_out_of_memory(error.__context__)
    )


class GapFillError(Exception):
    """A failure that the user can act on: shown as it is, with no traceback."""


class InputError(GapFillError, ValueError):
    """Unusable input. The message names the cause and its place, and says what to do next."""


class LimitError(InputError):
    """Input past a limit that the manual states."""

    def __init__(self, what: str, limit: int, unit: str) -> None:
        super().__init__(what, limit, unit)
        self.what, self.limit, self.unit = what, limit, unit

    def __str__(self) -> str:
        return f"{self.what} is past the limit of {self.limit:,} {self.unit}."


class OptionError(InputError):
    """An option that cannot be obeyed: wrong usage, on the command line."""

    def __init__(self, option: str, reason: str) -> None:
        super().__init__(option, reason)
        self.option, self.reason = option, reason

    def __str__(self) -> str:
        return f"{self.option}: {self.reason}"


class Cancelled(Exception):
    """The user stopped a job."""
