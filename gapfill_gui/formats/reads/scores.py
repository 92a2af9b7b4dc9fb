"""The columns in which de novo tools state their confidence, and the scale of each.

A scale belongs to a column, never to a row: a score of 1.0 is 1% among scores that reach 75.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from gapfill_gui.formats.tables import Row, cell_of


class ScoreScale(Enum):
    """How a tool writes a probability."""

    FRACTION = auto()
    PERCENT = auto()
    PERCENT_OR_FRACTION = auto()  # A spreadsheet or a converter may have divided it by 100.
    LOG = auto()  # The natural logarithm.
    SUMMED_LOG = auto()  # That of the whole read: the sum over its residues.


# By `heading_key`; the first that a row fills counts. None leaves the scale to the column's values.
_OF_EACH_RESIDUE = {
    "localconfidence": ScoreScale.PERCENT_OR_FRACTION,
    "aascore": ScoreScale.PERCENT_OR_FRACTION,
    "aac": ScoreScale.PERCENT,
    "optmsrun1aascores": ScoreScale.FRACTION,
    "optglobalaascores": ScoreScale.FRACTION,
    "powernovoaascore": ScoreScale.FRACTION,
    "positionalscore": ScoreScale.FRACTION,
    "tokenlogprobs": ScoreScale.LOG,
    "tokenlogprobabilities": ScoreScale.LOG,
    "predictedpositionscore": ScoreScale.LOG,
}
_OF_THE_READ = {
    "alc": ScoreScale.PERCENT_OR_FRACTION,
    "denovoscore": ScoreScale.PERCENT_OR_FRACTION,
    "deepnovoscore": ScoreScale.PERCENT_OR_FRACTION,
    "dncombinedscore": ScoreScale.PERCENT,
    "powernovoscore": ScoreScale.FRACTION,
    "logprobs": ScoreScale.SUMMED_LOG,
    "finallogprobabilities": ScoreScale.SUMMED_LOG,
    "logprobabilities": ScoreScale.SUMMED_LOG,
    "logprobability": ScoreScale.SUMMED_LOG,
    "diffusionlogprobabilities": ScoreScale.SUMMED_LOG,
    "predictedscore": ScoreScale.LOG,
    "score": None,
    "confidence": None,
    "peptidescore": None,
    "probability": None,
}
# InstaNovo+ keeps the residue scores of the read that it refined, in a column beside that read.
_OF_ANOTHER_READ = {
    "transformertokenlogprobabilities": "transformerpredictions",
    "instanovopredictiontokenlogprobabilities": "instanovopredictions",
}
_SCORE_HEADING = re.compile("score|conf|prob")
# With every ASCII character, since `translate` raises and catches an error for each that it lacks.
_LIST_MARKS = "".join(" " if chr(code) in "[](),;%|" else chr(code) for code in range(128))


@dataclass(frozen=True)
class ScoreColumn:
    """A column of confidence. `scored` is that of the read that it scores, if not the table's."""

    index: int
    scale: ScoreScale | None
    of_each_residue: bool
    scored: int | None = None

    def probabilities(self, row: Row, length: int) -> list[float]:
        """The cell's numbers from 0 to 1, for a read of `length`."""
        values = numbers(cell_of(row, self.index))
        if self.scale is ScoreScale.PERCENT:
            return [value / 100.0 for value in values]
        if self.scale is ScoreScale.FRACTION:
            return values
        share = length if self.scale is ScoreScale.SUMMED_LOG else 1
        # No log-probability is positive: a spreadsheet has put its sign elsewhere.
        return [math.exp(-abs(value) / share) for value in values]


def score_columns(keys: list[str], sample: Sequence[tuple[Row, int]]) -> list[ScoreColumn]:
    """The columns of confidence under a table's heading keys, the most telling first.

    `sample` has some rows, each with the length of its read. They show a column of residue scores
    under a heading that no tool is known to write.
    """

    def named(scales: Mapping[str, ScoreScale | None], of_each_residue: bool) -> list[ScoreColumn]:
        found = (key for key in scales if key in keys)
        return [ScoreColumn(keys.index(key), scales[key], of_each_residue) for key in found]

    def has_residue_scores(index: int) -> bool:
        fitting = sum(len(numbers(cell_of(row, index))) == size > 1 for row, size in sample)
        return fitting > len(sample) / 2

    residues = named(_OF_EACH_RESIDUE, True) + [
        ScoreColumn(keys.index(key), ScoreScale.LOG, True, keys.index(scored))
        for key, scored in _OF_ANOTHER_READ.items()
        if key in keys and scored in keys
    ]
    residues = residues or [
        ScoreColumn(index, None, True)
        for index, key in enumerate(keys)
        if _SCORE_HEADING.search(key) and has_residue_scores(index)
    ]
    taken = {column.index for column in residues}
    return residues + [column for column in named(_OF_THE_READ, False) if column.index not in taken]


def scale_of(column: ScoreColumn, rows: Iterable[Row]) -> ScoreScale | None:
    """The scale that all of a column's values fit, or None if they are no probabilities."""
    if column.scale not in (None, ScoreScale.PERCENT_OR_FRACTION):
        return column.scale
    least, most = math.inf, -math.inf
    for row in rows:
        if values := numbers(cell_of(row, column.index)):
            least, most = min(least, *values), max(most, *values)
            if column.scale and most > 1:
                break
    if least < 0:
        return ScoreScale.LOG if most <= 0 and column.of_each_residue else None
    return ScoreScale.FRACTION if most <= 1 else ScoreScale.PERCENT if most <= 100 else None


def numbers(cell: str) -> list[float]:
    """The numbers in a cell, whatever parts them and whichever decimal mark they have, if any.

    >>> numbers("[-0.5, -1e-05]"), numbers("99-87"), numbers("0,5 0,25"), numbers("97,9")
    ([-0.5, -1e-05], [99.0, 87.0], [0.5, 0.25], [97.9])
    >>> numbers("−1,5"), numbers("1.5-"), numbers("(1.5)"), numbers("null"), numbers("nan")
    ([-1.5], [1.5], [1.5], [], [])
    """
    cell = cell.replace("−", "-").strip().rstrip("-")
    if "." not in cell:
        if ", " not in cell and (" " in cell or cell.count(",") == 1):
            cell = cell.replace(",", ".")
        elif cell[:1].isdigit() and "e-" not in cell.lower():
            cell = cell.replace("-", " ")
    try:
        values = list(map(float, cell.translate(_LIST_MARKS).split()))
    except ValueError:
        return []
    return [] if math.isnan(sum(values)) else values
