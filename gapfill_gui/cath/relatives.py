"""The default for structures: their shape, helped by the sequence where it has a known relative.

A fifth of CATH's superfamilies, many of them mainly beta, were fitted on as sequences only.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from gapfill_gui.cath.families import classifier as by_profiles
from gapfill_gui.cath.names import Depth, level
from gapfill_gui.cath.sequence import classifier as by_sequence
from gapfill_gui.cath.structure import classifier as by_structure
from gapfill_gui.cath.types import RANKS, Classifier, Guess, InputKind, Prediction
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.structures.types import Chain

# Set by hand, so that a shape that rules the architecture out still wins: the fold may be
# mispredicted or engineered.
_SUREST = 0.999


def with_relative(shape: Prediction, relative: Guess) -> Prediction:
    """The prediction from the shape, updated by Bayes' rule for a relative found by sequence.

    The odds of the relative's architecture are multiplied by the odds of being its relative.
    Where the shape is sure of another topology, one of the two is wrong, and neither is named.
    """
    family, chance = relative
    architecture, chance = level(family, 2), min(chance, _SUREST)
    # An architecture that the shape does not rank is less likely than the last that it does.
    _, least = shape.architectures[-1]
    shares = {architecture: least / 2, **dict(shape.architectures)}
    gain = shares[architecture] * (chance / (1 - chance) - 1)
    shares[architecture] += gain
    shares = {code: share / (1 + gain) for code, share in shares.items()}
    ranked = tuple(sorted(shares.items(), key=lambda guess: -guess[1])[:RANKS])
    chance = min(chance, shares[architecture])
    superfamily = (family, chance) if chance >= by_structure.SURE else None
    method, topology = f"{shape.method} and sequence", shape.topology
    if topology and topology[0] != level(family, Depth.TOPOLOGY):
        return Prediction(ranked, None, method)
    if topology and superfamily:
        topology = topology[0], max(topology[1], chance)
    return Prediction(ranked, superfamily, method, topology)


@dataclass(frozen=True)
class ShapeAndSequence:
    """A `Classifier` of structures that asks `sequence` where `shape` is sure of no superfamily."""

    shape: Classifier
    sequence: Classifier
    reads = InputKind.STRUCTURE

    def predict(self, domains: Sequence[Chain], progress: Progress = UNWATCHED) -> list[Prediction]:
        predictions = self.shape.predict(domains, progress)
        # A shape that is sure of its superfamily leaves the sequence nothing to add.
        open_rows = [
            row
            for row, found in enumerate(predictions)
            if not found.superfamily or found.superfamily[1] < by_structure.SURE
        ]
        answers = self.sequence.predict([domains[row] for row in open_rows], progress)
        for row, answer in zip(open_rows, answers, strict=True):
            if answer.superfamily:
                predictions[row] = with_relative(predictions[row], answer.superfamily)
        return predictions


def default_for_structures() -> ShapeAndSequence:
    return ShapeAndSequence(by_profiles.shipped_classifier(), by_sequence.shipped_classifier())
