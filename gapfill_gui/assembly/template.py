"""What a chain is expected to be before its reads are seen: a profile hidden Markov model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.sequences.alphabet import FREQUENCIES, padded_codes, seen_codes
from gapfill_gui.sequences.residues import ISOLEUCINE, LEUCINE, UNKNOWN, spell

# The column of a residue that is inserted between two.
INSERTED = -1

# The chance that an insertion or a deletion goes on for one more residue.
_INDEL_EXTENSION = 0.5  # by hand
_LONGEST_DELETION = 5  # by hand
# The probability from which a column's residue is in the consensus.
_LIKELY = 0.3  # by hand
# Keeps a sequence that the template rules out from dividing by zero.
TINY = 1e-300


def as_seen(emission: Doubles) -> Doubles:
    """Probabilities along the last axis, with that of I added to that of L."""
    seen = emission.copy()
    seen[..., LEUCINE] += seen[..., ISOLEUCINE]
    seen[..., ISOLEUCINE] = 0
    return seen


class Edit(NamedTuple):
    """`replacement` in place of a sequence's residues from `start` to before `stop`."""

    start: int
    stop: int
    replacement: str


@dataclass(frozen=True, eq=False)
class Template:
    """A match state and an insert state for each column of an alignment.

    `emission` is [state, residue], and `moves` is [to, from]. `columns` has each state's column,
    and `matches` says which are match states. `consensus` has a letter a column: the likeliest
    residue, X if none is likely, or a dot if most chains lack the column.
    """

    emission: Doubles
    moves: sparse.csr_array
    starts: Doubles
    ends: Doubles
    columns: NDArray[np.int_]
    matches: NDArray[np.bool_]
    consensus: str

    @classmethod
    def of(
        cls, emission: Doubles, links: sparse.csr_array, occupancy: Doubles, indels: Doubles
    ) -> "Template":
        """From columns, each used with the chance `occupancy`, and followed by an indel with that
        of `indels`. `links` is [from, to], over the start, the columns and the end."""
        count = len(emission)
        rate = np.r_[indels[0], indels, 0.0]
        skips, further = sparse.csr_array(links.shape), links
        for length in range(_LONGEST_DELETION):
            further = further @ links
            skips += further * (1 - _INDEL_EXTENSION) * _INDEL_EXTENSION**length
        onward = sparse.diags_array(1 - 2 * rate) @ links + sparse.diags_array(rate) @ skips
        inserting = sparse.diags_array(indels, offsets=-1, shape=(count + 2, count))
        resuming = links[1:-1] * (1 - _INDEL_EXTENSION)
        staying = sparse.eye_array(count) * _INDEL_EXTENSION
        graph = sparse.block_array([[onward, inserting], [resuming, staying]], format="csr")

        seen = as_seen(emission)
        likeliest = spell(np.where(seen.max(axis=1) > _LIKELY, seen.argmax(axis=1), UNKNOWN))
        states = np.r_[1 : count + 1, count + 2 : 2 * count + 2]
        return cls(
            np.vstack([emission, np.tile(FREQUENCIES, (count, 1))]),
            graph[states][:, states].T.tocsr(),
            graph[[0]].toarray()[0, states],
            graph[:, [count + 1]].toarray()[states, 0],
            np.tile(np.arange(count), 2),
            np.arange(2 * count) < count,
            "".join(np.where(occupancy > 0.5, list(likeliest), ".")),
        )

    @classmethod
    def free(cls) -> "Template":
        """Any sequence, with residues at their usual frequencies."""
        one, column = np.ones(1), np.zeros(1, int)
        return cls(FREQUENCIES[None], sparse.csr_array([one]), one, one, column, one < 0, "X")

    @property
    def width(self) -> int:
        """The number of columns."""
        return len(self.consensus)

    def __add__(self, other: "Template") -> "Template":
        """This template and then the other."""
        junction = sparse.csr_array(other.starts[:, None]) @ sparse.csr_array(self.ends[None])
        return Template(
            np.vstack([self.emission, other.emission]),
            sparse.block_array([[self.moves, None], [junction, other.moves]], format="csr"),
            np.r_[self.starts, 0 * other.starts],
            np.r_[0 * self.ends, other.ends],
            np.r_[self.columns, other.columns + self.width],
            np.r_[self.matches, other.matches],
            self.consensus + other.consensus,
        )

    @cached_property
    def mirrored(self) -> "Template":
        """The same template, from its C terminus."""
        return replace(
            self,
            moves=self.moves.T.tocsr(),
            starts=self.ends,
            ends=self.starts,
            columns=self.width - 1 - self.columns,
            consensus=self.consensus[::-1],
        )

    @cached_property
    def seen(self) -> Doubles:
        """`emission`, with I as L."""
        return as_seen(self.emission)

    def forward(self, sequence: str, starts: Doubles | None = None) -> "Forward":
        """The forward algorithm over a sequence, from the start or from those states' weights."""
        weights = np.empty((len(sequence) + 1, len(self.starts)))
        scales = np.zeros(len(sequence) + 1)
        weights[0] = self.starts if starts is None else starts
        for place, code in enumerate(seen_codes(sequence), 1):
            emitted = weights[place - 1] * self.seen[:, code]
            scales[place] = emitted.sum() + TINY
            weights[place] = self.moves @ (emitted / scales[place])
        scales[0] = 1
        return Forward(weights, np.cumsum(np.log(scales)))


class Forward(NamedTuple):
    """For each place of a sequence, and one more: the weight of each state for the residue there,
    given those before it, and the log of the factor that was taken out of those weights."""

    weights: Doubles
    log_scales: Doubles


class AlignedSequence:
    """A sequence laid along a template, in all the ways that it fits."""

    def __init__(self, template: Template, sequence: str) -> None:
        self.template, self.sequence = template, sequence
        self._ahead = template.forward(sequence)
        behind = template.mirrored.forward(sequence[::-1])
        # Row `place` is of the residue before that place, given all from the place on.
        self._behind = Forward(behind.weights[::-1], behind.log_scales[::-1])
        self._codes = seen_codes(sequence)

    @cached_property
    def _state_weights(self) -> Doubles:
        """[place, state], given all residues but the one at that place."""
        return self._ahead.weights[:-1] * self._behind.weights[1:]

    @cached_property
    def expected(self) -> Doubles:
        """[place, residue]: what the template expects there, given all the other residues."""
        chances = self._state_weights @ self.template.emission + TINY
        return chances / chances.sum(axis=1, keepdims=True)

    @cached_property
    def columns(self) -> NDArray[np.int_]:
        """The likeliest column of each residue, or `INSERTED`."""
        states = (self._state_weights * self.template.seen.T[self._codes]).argmax(axis=1)
        return np.where(self.template.matches[states], self.template.columns[states], INSERTED)

    def log_weights(self, edits: Sequence[Edit]) -> Doubles:
        """The log of the template's weight of the whole sequence after each edit."""
        # Each edit takes in a residue beside it, so that none is empty.
        widened = [self._widened(edit) for edit in edits]
        starts, stops, texts = map(list, zip(*widened, strict=True))
        codes, lengths = padded_codes(texts), np.array([len(text) for text in texts])
        totals = self._ahead.log_scales[starts] + self._behind.log_scales[stops]
        weights, going = self._ahead.weights[starts].T, np.arange(len(edits))
        for place, column in enumerate(codes.T, 1):
            weights = weights * self.template.seen[:, column[going].clip(max=UNKNOWN - 1)]
            ends = lengths[going] == place
            behind = self._behind.weights[np.array(stops)[going[ends]]]
            totals[going[ends]] += np.log((weights[:, ends].T * behind).sum(axis=1) + TINY)
            weights, going = self.template.moves @ weights[:, ~ends], going[~ends]
        return totals

    def log_weights_joined(
        self, stops: NDArray, other: "AlignedSequence", starts: NDArray
    ) -> Doubles:
        """[stop, start]: as `log_weights`, of this sequence before a stop and the other's from a
        start. It is very low where the second part is empty."""
        firsts = starts.clip(max=len(other.sequence) - 1)
        suffixes = self.template.seen.T[other._codes[firsts]] * other._behind.weights[firsts + 1]
        suffixes[starts > firsts] = 0
        scales = self._ahead.log_scales[stops, None] + other._behind.log_scales[firsts + 1]
        return scales + np.log(self._ahead.weights[stops] @ suffixes.T + TINY)

    def insertion_odds(self, places: NDArray[np.int_], longest: int) -> Doubles:
        """[place, count - 1]: the template's odds of any so many residues before that place's."""
        weights, behind = self._ahead.weights[places].T, self._behind.weights[places].T
        emitted = self.template.seen[:, self._codes[places]] * self._behind.weights[places + 1].T
        scales = np.exp(-np.diff(self._behind.log_scales)[places])
        none = (weights * emitted).sum(axis=0) / scales + TINY
        odds = np.empty((len(places), longest))
        for count in range(longest):
            odds[:, count] = (weights * behind).sum(axis=0) / none
            weights = self.template.moves @ weights
        return odds

    def _widened(self, edit: Edit) -> Edit:
        start, stop, replacement = edit
        if replacement:
            return edit
        if start:
            return Edit(start - 1, stop, self.sequence[start - 1])
        return Edit(start, min(stop + 1, len(self.sequence)), self.sequence[stop : stop + 1] or "X")
