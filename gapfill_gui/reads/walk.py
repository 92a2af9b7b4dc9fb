"""The reads as a language model: the probability of a sequence's next residue.

A walk spells sequences residue by residue, while following the reads that lie along each. A fitted
network turns the reads' votes into probabilities, and knows how often all reads share one error.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.model_files import shipped_path
from gapfill_gui.common.perceptron import Perceptron
from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.reads.following import HISTORY, FollowedReads, Lookahead, advance, seed
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.reads.votes import FEATURES, ReadVotes
from gapfill_gui.sequences.alphabet import LOG_BACKGROUND, padded_codes
from gapfill_gui.sequences.residues import SYMBOLS, UNKNOWN, Codes

MODEL_KIND = "reads"
# The residues before a walk's start that it reads. They are more than its `HISTORY`, so that it
# also finds reads that err just at the start.
CONTEXT = 16  # by hand, refit


@cache
def shipped_network() -> Perceptron:
    return Perceptron.load(shipped_path(MODEL_KIND), MODEL_KIND, FEATURES)


@dataclass(frozen=True, eq=False)
class ReadWalk:
    """Many growing sequences at once, with the reads that lie along each.

    `history` holds the latest residues of each. A `backward` walk goes towards the N terminus.
    """

    index: ReadIndex
    backward: bool
    history: Codes
    followed: FollowedReads

    @classmethod
    def after(cls, index: ReadIndex, contexts: Sequence[str], backward: bool = False) -> "ReadWalk":
        """Ready to spell what follows each context, which is written in the walk's direction."""
        codes = padded_codes([context[-CONTEXT:].rjust(CONTEXT, "X") for context in contexts])
        index = index.mirrored if backward else index
        walk = cls(index, backward, codes[:, :HISTORY], FollowedReads.none())
        for column in codes.T[HISTORY:]:
            walk = walk.step(np.arange(len(codes)), column)
        return walk

    @cached_property
    def _ahead(self) -> Lookahead:
        return self.followed.look_ahead(self.index)

    def step(self, parents: NDArray[np.integer], codes: NDArray[np.integer]) -> "ReadWalk":
        """New sequences: each of `parents` followed by its residue in `codes`."""
        history = np.column_stack([self.history[parents, 1:], codes.astype(np.uint8)])
        followed = advance(self.index, self.followed, self._ahead, parents, codes)
        followed = followed.merged(seed(self.index, history, followed))
        return ReadWalk(self.index, self.backward, history, followed)

    def votes(self) -> ReadVotes:
        return ReadVotes(self.index, self.followed, self._ahead, self.backward)

    @cached_property
    def log_odds(self) -> Doubles:
        """[sequence, code]: the log of each next residue's probability over its background one.

        It is 0 where no read is being followed, and for `UNKNOWN`.
        """
        log_odds = np.zeros((len(self.history), SYMBOLS))
        if len(self.followed.sequence):
            votes = self.votes()
            logits = shipped_network()(votes.features()).astype(np.float64)
            total = np.exp(logits + LOG_BACKGROUND).sum(axis=1, keepdims=True)
            log_odds[votes.sequences, :UNKNOWN] = logits - np.log(total)
        return log_odds

    @property
    def log_probabilities(self) -> Doubles:
        """[sequence, residue], of the next residue."""
        return self.log_odds[:, :UNKNOWN] + LOG_BACKGROUND


def log_odds_along(start: ReadWalk, sequences: Sequence[str], lead: float = np.inf) -> Doubles:
    """[sequence, place]: `ReadWalk.log_odds` of each residue, from one start or one a sequence.

    Sequences that begin alike share their steps. One that falls `lead` behind the best is given
    up, and has NaN from there on.
    """
    codes = padded_codes(sequences)
    lengths = np.array([len(sequence) for sequence in sequences])
    log_odds = np.zeros(codes.shape)
    walk, going = start, np.arange(len(codes))
    # The walk's row for each sequence that is still going.
    nodes = going % len(start.history)
    for place, column in enumerate(codes.T):
        log_odds[going, place] = walk.log_odds[nodes, column[going]]
        sums = log_odds[going].sum(axis=1)
        hopeful = sums >= sums.max() - lead
        log_odds[going[~hopeful], place + 1 :] = np.nan
        longer = hopeful & (lengths[going] > place + 1)
        going = going[longer]
        if not len(going):
            break
        steps, nodes = np.unique(nodes[longer] * SYMBOLS + column[going], return_inverse=True)
        walk = walk.step(*np.divmod(steps, SYMBOLS))
    return log_odds
