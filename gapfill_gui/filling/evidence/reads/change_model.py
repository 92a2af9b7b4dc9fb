"""The probability that a change which the reads propose is right.

A walk's likelihood ratio alone trusts thin reads too much: it also leads through reads of other
places that share a few residues. So a small network weighs it together with how many reads hold
each word of the sequence, with and without the change. The factors around features are set by
hand, to bring each to about unit size. Changing one forces a refit.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.layers import stack_features
from gapfill_gui.common.model_files import shipped_path
from gapfill_gui.common.perceptron import Perceptron
from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.reads.changes import Change, mass_shift
from gapfill_gui.reads.index import MASS_TOLERANCE, ReadIndex
from gapfill_gui.reads.survey import BATCH, SCORED_FLANK, context_before
from gapfill_gui.reads.walk import CONTEXT, ReadWalk, log_odds_along
from gapfill_gui.sequences.alphabet import LOG_BACKGROUND, seen_codes

MODEL_KIND = "read_changes"

# The lengths of the words whose reads are counted.
_WORDS = {"short": 5, "long": 7}  # by hand, refit
_OF_WORDS = ("unread", "least", "mean", "most")
_OF_VERSION = (
    *(f"{figure}_{size}" for size in _WORDS for figure in _OF_WORDS),
    "weakest_residue",
    "length",
)
_OF_CHANGE = (
    *("lesser_ratio", "greater_ratio", "net_ratio", "surprisal", "growth"),
    *("same_mass", "is_reversal", "loses_cysteine", "loses_methionine"),
    *("thinner_flank", "deeper_flank", "all_read_residues"),
)
_OF_REWRITE = (*_OF_CHANGE, *(f"{v}_{name}" for v in ("new", "old") for name in _OF_VERSION))
FEATURES = (*_OF_REWRITE, "error_rate")


class Rewrite(NamedTuple):
    """`new` in place of `old`, between two flanks."""

    left: str
    old: str
    new: str
    right: str

    @classmethod
    def of(cls, change: Change, sequence: str) -> "Rewrite":
        start, stop, new = change
        left, right = context_before(sequence, start), sequence[stop : stop + CONTEXT]
        return cls(left, sequence[start:stop], new, right)

    @property
    def undone(self) -> "Rewrite":
        return Rewrite(self.left, self.new, self.old, self.right)


@cache
def shipped_network() -> Perceptron:
    return Perceptron.load(shipped_path(MODEL_KIND), MODEL_KIND, FEATURES)


def with_error_rate(described: NDArray[np.float32], rate: float) -> NDArray[np.float32]:
    """[rewrite, one of `FEATURES`], from their `features` and the scaffold's errors a residue."""
    return np.insert(described, len(_OF_REWRITE), np.log(rate) / 2 + 2, axis=1)


def probabilities(described: NDArray[np.float32], rate: float) -> Doubles:
    """That each rewrite with these `features` is right in all its residues."""
    return 1 / (1 + np.exp(-shipped_network()(with_error_rate(described, rate)).astype(float)))


def features(index: ReadIndex, rewrites: Sequence[Rewrite]) -> NDArray[np.float32]:
    """[rewrite, one of `FEATURES` but the last]."""
    batches = (_features(index, rewrites[at : at + BATCH]) for at in range(0, len(rewrites), BATCH))
    return np.vstack([np.empty((0, len(_OF_REWRITE)), np.float32), *batches])


def _features(index: ReadIndex, rewrites: Sequence[Rewrite]) -> NDArray[np.float32]:
    new, old = _Version(index, rewrites), _Version(index, [each.undone for each in rewrites])
    lesser, greater = np.sort(new.totals - old.totals, axis=0)
    surprisal = np.array([_surprisal(each) for each in rewrites])
    flanks = np.sort([[_most(side) for side in sides] for sides in new.flank_counts], axis=1)
    values = {
        "lesser_ratio": np.arcsinh(lesser / 8),
        "greater_ratio": np.arcsinh(greater / 8),
        "net_ratio": np.arcsinh(((lesser + greater) / 2 - surprisal) / 5),
        "surprisal": np.log1p(surprisal) / 2,
        "growth": np.arcsinh([len(each.new) - len(each.old) for each in rewrites]) / 2,
        "same_mass": [abs(mass_shift(each.new, each.old)) < MASS_TOLERANCE for each in rewrites],
        "is_reversal": [each.old == each.new[::-1] for each in rewrites],
        # The chemistry of these two often misleads every read.
        "loses_cysteine": [each.old.count("C") > each.new.count("C") for each in rewrites],
        "loses_methionine": [each.old.count("M") > each.new.count("M") for each in rewrites],
        "thinner_flank": flanks[:, 0],
        "deeper_flank": flanks[:, 1],
        "all_read_residues": np.log(len(index.codes)) / 4 - 2.5,
        **{f"new_{name}": value for name, value in new.figures().items()},
        **{f"old_{name}": value for name, value in old.figures().items()},
    }
    return stack_features(values, _OF_REWRITE, (len(rewrites),)).T


def _surprisal(rewrite: Rewrite) -> float:
    """Of the new residues that the old ones lack, by their frequencies in proteins."""
    steps = SequenceMatcher(None, rewrite.old, rewrite.new, autojunk=False).get_opcodes()
    added = "".join(rewrite.new[start:stop] for kind, _, _, start, stop in steps if kind != "equal")
    return float(-LOG_BACKGROUND[seen_codes(added)].sum())


def _most(counts: Doubles) -> float:
    return float(counts.max(initial=0))


class _Version:
    """What the reads say of each rewrite's `new` residues between its flanks.

    `totals` is [direction, rewrite]: the log-odds of a walk through them into the far flank.
    """

    def __init__(self, index: ReadIndex, rewrites: Sequence[Rewrite]) -> None:
        self._rewrites = rewrites
        mirrored = [Rewrite(r[::-1], "", new[::-1], l[::-1]) for l, _, new, r in rewrites]  # noqa: E741
        self._walks = [_walk(index, rewrites, False), _walk(index, mirrored, True)]
        self.totals = np.array([log_odds.sum(axis=1) for log_odds in self._walks])
        texts = [f"{left}{new}{right}X" for left, _, new, right in rewrites]
        edges = np.cumsum([*map(len, texts)])[:-1]
        # By rewrite: on a log scale, the reads that hold the word that ends at each place.
        self._counts = {
            name: np.split(np.log1p(index.word_reads("".join(texts), size)) / 2, edges)
            for name, size in _WORDS.items()
        }

    @property
    def flank_counts(self) -> list[tuple[Doubles, Doubles]]:
        """Of the short words that lie wholly in each flank."""
        return [
            (counts[: len(left)], counts[len(left + new) + _WORDS["short"] - 1 :])
            for (left, _, new, _), counts in zip(self._rewrites, self._counts["short"], strict=True)
        ]

    def figures(self) -> dict[str, Doubles]:
        """Each of `_OF_VERSION`, by rewrite."""
        rows = [self._figures(row) for row in range(len(self._rewrites))]
        return dict(zip(_OF_VERSION, np.array(rows).T, strict=True))

    def _figures(self, row: int) -> list[float]:
        left, _, new, right = self._rewrites[row]
        figures = []
        for name, size in _WORDS.items():
            # The words that hold a new residue, or the bond that a deletion makes.
            last = len(left + new) + min(size - 1, len(right))
            counts = self._counts[name][row][max(len(left), size - 1) : last]
            counts = counts if len(counts) else np.zeros(1)
            figures += [np.sqrt((counts == 0).sum()), counts.min(), counts.mean(), counts.max()]
        forward, backward = (log_odds[row, : len(new)] for log_odds in self._walks)
        surest = np.maximum(forward, backward[::-1]) + LOG_BACKGROUND[seen_codes(new)]
        return [*figures, np.arcsinh(surest.min(initial=0)), np.log1p(len(new))]


def _walk(index: ReadIndex, rewrites: Sequence[Rewrite], backward: bool) -> Doubles:
    """[rewrite, place]: the log-odds of the new residues, and of the start of the far flank."""
    walk = ReadWalk.after(index, [each.left for each in rewrites], backward)
    return log_odds_along(walk, [each.new + each.right[:SCORED_FLANK] + "X" for each in rewrites])
