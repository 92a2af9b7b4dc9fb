"""The columns in which de novo tools state their confidence, and the scale of each."""

import math
from dataclasses import dataclass
from enum import Enum, auto

from gapfill_gui.formats.tables import Row


class ScoreScale(Enum):
    """How a tool writes a probability."""

    FRACTION = auto()
    PERCENT = auto()
    FRACTION_OR_PERCENT = auto()
    LOG = auto()  # The natural logarithm.
    SUMMED_LOG = auto()  # That of the whole read: the sum over its residues.


# By `heading_key`. The first that a row fills counts, so each residue's score precedes the read's.
_SCALES = {
    "localconfidence": ScoreScale.PERCENT,
    "aascore": ScoreScale.PERCENT,
    "optmsrun1aascores": ScoreScale.FRACTION,
    "optglobalaascores": ScoreScale.FRACTION,
    "powernovoaascore": ScoreScale.FRACTION,
    "positionalscore": ScoreScale.FRACTION,
    "tokenlogprobs": ScoreScale.LOG,
    "predictedpositionscore": ScoreScale.LOG,
    # One score for the read.
    "alc": ScoreScale.PERCENT,
    "denovoscore": ScoreScale.PERCENT,
    "powernovoscore": ScoreScale.FRACTION,
    "logprobs": ScoreScale.SUMMED_LOG,
    "finallogprobabilities": ScoreScale.SUMMED_LOG,
    "predictedscore": ScoreScale.LOG,
    "score": ScoreScale.FRACTION_OR_PERCENT,
    "confidence": ScoreScale.FRACTION_OR_PERCENT,
}
_LIST_MARKS = str.maketrans(dict.fromkeys("[](),;%", " "))


@dataclass(frozen=True)
class ScoreColumn:
    """A column of confidence: one number for the read, or one for each residue."""

    index: int
    scale: ScoreScale

    def probabilities(self, row: Row, length: int) -> list[float]:
        """The cell's numbers from 0 to 1, for a read of `length`; none if empty or off scale."""
        try:
            numbers = _numbers(row[self.index])
        except (IndexError, ValueError):
            return []
        if not numbers or math.isnan(sum(numbers)):
            return []
        scale = self.scale
        if scale is ScoreScale.FRACTION_OR_PERCENT:
            scale = ScoreScale.FRACTION if numbers[0] <= 1 else ScoreScale.PERCENT
        if scale is ScoreScale.PERCENT:
            return [number / 100.0 for number in numbers] if max(numbers) <= 100 else []
        if scale is ScoreScale.FRACTION:
            return numbers
        share = length if scale is ScoreScale.SUMMED_LOG else 1
        # No log-probability is positive: a spreadsheet has put its sign elsewhere.
        return [math.exp(-abs(number) / share) for number in numbers]


def score_columns(keys: list[str]) -> list[ScoreColumn]:
    """The columns of confidence under a table's heading keys, the most telling first."""
    return [ScoreColumn(keys.index(key), scale) for key, scale in _SCALES.items() if key in keys]


def _numbers(cell: str) -> list[float]:
    """The numbers in a cell, whatever parts them and whichever decimal mark they have.

    >>> _numbers("[-0.5, -1e-05]"), _numbers("99-87"), _numbers("0,5 0,25"), _numbers("97,9")
    ([-0.5, -1e-05], [99.0, 87.0], [0.5, 0.25], [97.9])
    >>> _numbers("−1,5"), _numbers("1.5-"), _numbers("(1.5)")
    ([-1.5], [1.5], [1.5])
    """
    cell = cell.replace("−", "-").rstrip("-")
    if "." not in cell:
        if ", " not in cell and (" " in cell or cell.count(",") == 1):
            cell = cell.replace(",", ".")
        elif cell[:1].isdigit():
            cell = cell.replace("-", " ")
    return list(map(float, cell.translate(_LIST_MARKS).split()))
