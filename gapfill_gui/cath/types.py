"""What every classifier takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Flag, auto
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.structures.types import Chain

# Set by hand: how many architectures a prediction keeps.
RANKS = 5
# Set by hand: what is left of an answer that cannot be trusted, so that it reads as uncertain.
DOUBTED = 0.4
# A CATH code, such as "3.40", and its probability.
Guess = tuple[str, float]


class InputKind(Flag):
    """What a classifier is for. Projects store these names."""

    STRUCTURE = auto()
    SEQUENCE = auto()


@dataclass(frozen=True)
class Prediction:
    """The likeliest architectures, best first, and the deeper levels that are sure.

    `method` says in a word or two what the answer came from. `topology` may be left out where
    the superfamily implies it.
    """

    architectures: tuple[Guess, ...]
    superfamily: Guess | None = None
    method: str = ""
    topology: Guess | None = None

    @classmethod
    def of(
        cls,
        codes: Sequence[str],
        probabilities: NDArray[np.floating],
        superfamily: Guess | None = None,
        method: str = "",
    ) -> Self:
        best = np.argsort(-probabilities, kind="stable")[:RANKS]
        return cls(
            tuple((str(codes[i]), float(probabilities[i])) for i in best), superfamily, method
        )

    def doubted(self) -> "Prediction":
        """The answer for input that no calibration covers: a guess, and no deeper level.

        >>> Prediction((("3.40", 1.0),), ("3.40.50.300", 1.0)).doubted()
        Prediction(architectures=(('3.40', 0.4),), superfamily=None, method='', topology=None)
        """
        doubted = tuple((code, DOUBTED * share) for code, share in self.architectures)
        return Prediction(doubted, method=self.method)


class Classifier(Protocol):
    """A model that names the CATH architectures of domains that have already been cut."""

    @property
    def reads(self) -> InputKind:
        """The kind of input that it is for. Chains from sequence files have no coordinates."""
        ...

    def predict(self, domains: Sequence[Chain], progress: Progress = UNWATCHED) -> list[Prediction]:
        """One prediction for each domain of 30 residues or more, whatever the others are."""
        ...
