"""Spelling sequences residue by residue, while following the reads that lie along each.

A read is followed by mass, not by letter. Where it has swapped neighbours or a block of equal
mass it falls out of step, and it votes again once the masses meet. A fitted network turns the
votes into the next residue's probability, and knows how often all reads share one error.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.perceptron import shipped
from gapfill_gui.common.ranges import spread
from gapfill_gui.reads.index import AMIDE, MASS_TOLERANCE, PLACING_MASS, ReadIndex, context_keys
from gapfill_gui.sequences.alphabet import BACKGROUND, LOG_BACKGROUND, padded_codes, recoded
from gapfill_gui.sequences.residues import UNKNOWN, encode

# A walk remembers `_HISTORY` residues, and starts early enough to find reads that err at the end.
_HISTORY, CONTEXT = 11, 16
_SEED, _SEEDS_EACH = 3, 32
_LONGEST_BLOCK = 4
_SYMBOLS = UNKNOWN + 1

# A trail's score is the log-odds of its matches. About one read in a thousand starts at any one
# place, so these levels are "perhaps", "probably" and "surely" placed.
_LEVELS = np.array([[6.0], [10.5], [16.0]], np.float32)
_LEAST_SCORE = 5.0
_MATCH = -np.log(np.bincount(AMIDE[:-1], BACKGROUND, _SYMBOLS)[AMIDE].clip(1e-3)).astype(np.float32)

_PARTNER = recoded(D="N", N="D", E="Q", Q="E")[:-1]
_ASPARTATE, _GLYCINE = encode("DG")
_KINDS = np.eye(_SYMBOLS, dtype=np.float32)[:-1, encode("DNEQGK")].T
_IS_VISIBLE = (BACKGROUND > 0).astype(np.float32)
_BIN = 0.01


class Trails(NamedTuple):
    """Reads being followed, sorted by the sequence that `owner` indexes."""

    owner: NDArray[np.int64]
    place: NDArray[np.int64]  # the read's last residue that was in step
    lag: NDArray[np.float32]  # the mass spelled since
    score: NDArray[np.float32]
    clean: NDArray[np.bool_]  # no disagreement so far

    def join(self, other: "Trails") -> "Trails":
        fields: Iterable[Any] = zip(self, other, strict=True)
        return Trails(*map(np.concatenate, fields))

    def take(self, chosen: NDArray) -> "Trails":
        return Trails(*(field[chosen] for field in self))


@dataclass(frozen=True, eq=False)
class ReadWalk:
    """Many sequences at once. `history` holds the latest residues of each."""

    index: ReadIndex
    backward: bool
    history: NDArray[np.uint8]
    trails: Trails

    @classmethod
    def after(cls, index: ReadIndex, contexts: Sequence[str], backward: bool = False) -> "ReadWalk":
        """Ready to spell what follows each context, which is written in the walk's direction."""
        codes = padded_codes([context[-CONTEXT:].rjust(CONTEXT, "X") for context in contexts])
        none = Trails(*(np.empty(0, kind) for kind in (int, int, np.float32, np.float32, bool)))
        walk = cls(index.mirrored if backward else index, backward, codes[:, :_HISTORY], none)
        for column in codes.T[_HISTORY:]:
            walk = walk.step(np.arange(len(codes)), column)
        return walk

    def step(self, parents: NDArray[np.integer], codes: NDArray[np.integer]) -> "ReadWalk":
        """New sequences: each of `parents` followed by its residue in `codes`."""
        history = np.column_stack([self.history[parents, 1:], codes.astype(np.uint8)])
        followed = self._advance(parents, codes)
        found = _seed(self.index, history, followed)
        trails = followed.join(found)
        order = np.argsort(trails.owner, kind="stable")
        return ReadWalk(self.index, self.backward, history, trails.take(order))

    @cached_property
    def _ahead(self) -> NDArray[np.uint8]:
        return self.index.codes[np.arange(1, _LONGEST_BLOCK + 1)[:, None] + self.trails.place]

    @cached_property
    def _targets(self) -> NDArray[np.float32]:
        """[cleavage, trail]: the mass still to spell to meet each of the read's next cleavages."""
        return _running_sum(PLACING_MASS[self._ahead]) - self.trails.lag

    @cached_property
    def _levels(self) -> NDArray[np.float32]:
        weight = self.index.witness_weight(self.trails.place)
        return weight / (1 + np.exp(_LEVELS - self.trails.score))

    def _advance(self, parents: NDArray[np.integer], codes: NDArray[np.integer]) -> Trails:
        edges = np.searchsorted(self.trails.owner, np.arange(len(self.history) + 1))
        counts = np.diff(edges)[parents] * (codes < UNKNOWN)
        chosen = spread(edges[parents], counts)
        owner = np.repeat(np.arange(len(parents)), counts)
        _, place, lag, score, clean = self.trails.take(chosen)
        mass = PLACING_MASS[codes][owner]
        left = self._targets.take(chosen, axis=1) - mass
        taken = (left < MASS_TOLERANCE).sum(axis=0)
        met = (np.abs(left) < MASS_TOLERANCE).any(axis=0)
        same = met & (taken == 1) & (lag == 0)
        place = place + taken * met
        open_block = ((left > 57) & (left < 380)).any(axis=0) & (lag < 300)
        alive = np.where(met, self.index.codes[place + 1] < UNKNOWN, open_block)
        score = score + np.where(same, _MATCH[codes][owner], np.where(met, 1, np.float32(-1)))
        moved = Trails(owner, place, (lag + mass) * ~met, score, clean & same)
        return moved.take(np.flatnonzero(alive & (score > _LEAST_SCORE)))

    @cached_property
    def _rows(self) -> NDArray[np.int64]:
        """Each trail's owner, counting only sequences that are `heard`."""
        return np.cumsum(np.bincount(self.trails.owner) > 0)[self.trails.owner] - 1

    def _tally(self, codes: NDArray[np.uint8], weights: Sequence[NDArray]) -> NDArray[np.float32]:
        """[kind of weight, sequence, residue] sums over the trails that are in step."""
        cells = self._rows * _SYMBOLS + np.where(self.trails.lag == 0, codes, UNKNOWN)
        sums = [np.bincount(cells, one, len(self.heard) * _SYMBOLS) for one in weights]
        return np.array(sums, np.float32).reshape(len(weights), -1, _SYMBOLS)[..., :UNKNOWN]

    def _closers(self) -> NDArray[np.float32]:
        """[way, sequence, residue]: trails that a residue, or a pair that it starts, would meet."""
        classes, members = _mass_classes()
        found = classes.take((self._targets / _BIN).astype(np.int32), mode="clip")
        way = (self.trails.lag == 0) * np.array([[1], [2], [2], [2]])
        cells = (self._rows * 3 + way) * len(members) + found
        weights = np.tile(self._levels[1], len(cells))
        sums = np.bincount(cells.ravel(), weights, len(self.heard) * 3 * len(members))
        closers = sums.reshape(-1, len(members)).astype(np.float32) @ members
        return closers.reshape(-1, 6, UNKNOWN).swapaxes(0, 1)

    @cached_property
    def heard(self) -> NDArray[np.int64]:
        """The sequences that some read lies along."""
        return np.flatnonzero(np.bincount(self.trails.owner))

    def features(self) -> NDArray[np.float32]:
        """[sequence that is `heard`, next residue, feature]: what the network sees."""
        first, second, third, _ = self._ahead
        placed = self._levels[1]
        sure = np.square(np.square(self.index.confidence[self.trails.place + 1]))
        # Asparagine before glycine deamidates so fast that every read may show the acid.
        neighbour = self.index.codes[self.trails.place] if self.backward else second
        labile = (first == _ASPARTATE) & (neighbour == _GLYCINE)
        qualities = (
            sure,
            sure * np.square(sure * sure),
            labile,
            self.trails.clean,
            third < UNKNOWN,
        )
        votes = self._tally(first, [*self._levels, *(placed * one for one in qualities)])
        partners = votes[1:6][:, :, _PARTNER] * (np.arange(UNKNOWN) != _PARTNER)
        own = np.vstack([votes, self._tally(second, [placed]), self._closers(), partners])
        shared = np.vstack([own[:11] @ _IS_VISIBLE, own[1:4].max(axis=2)])
        setting = np.array([np.log(len(self.index.codes)) / 4 - 2.5, self.backward], np.float32)
        parts = (
            np.log1p(8 * own) / 2,
            np.log1p(8 * shared)[..., None] / 2,
            setting[:, None, None],
            _KINDS[:, None],
        )
        planes = np.vstack([np.broadcast_to(part, (len(part), *own.shape[1:])) for part in parts])
        return planes.transpose(1, 2, 0)

    @cached_property
    def gains(self) -> NDArray[np.float64]:
        """[sequence, code]: the log of how much likelier the reads make each next residue."""
        gains = np.zeros((len(self.history), _SYMBOLS))
        if len(self.trails.owner):
            logits = shipped("reads")(self.features()).astype(np.float64)
            total = np.exp(logits + LOG_BACKGROUND).sum(axis=1, keepdims=True)
            gains[self.heard, :UNKNOWN] = logits - np.log(total)
        return gains


def _running_sum(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    # Several times faster than cumsum, for so few rows.
    for row in range(1, len(rows)):
        rows[row] += rows[row - 1]
    return rows


def _seed(index: ReadIndex, history: NDArray[np.uint8], followed: Trails) -> Trails:
    """Reads that share a sequence's last three residues, scored by how they agree before those."""
    owner, place = index.find(context_keys(history), _SEED, _SEEDS_EACH)
    known = np.sort(np.append(followed.owner * len(index.codes) + followed.place, -1))
    wanted = owner * len(index.codes) + place
    new = known[np.searchsorted(known, wanted, side="right") - 1] != wanted
    new &= index.codes[place + 1] < UNKNOWN
    owner, place = owner[new], place[new].astype(np.int64)

    read = AMIDE[index.codes[place - np.arange(_SEED, _HISTORY)[:, None]]]
    spelled = AMIDE[history[:, -1 - _SEED :: -1].T].take(owner, axis=1)
    read_mass, own_mass = (_running_sum(PLACING_MASS[codes]) for codes in (read, spelled))
    compared = np.maximum(read_mass, own_mass) < PLACING_MASS[UNKNOWN]
    met = np.abs(read_mass - own_mass) < MASS_TOLERANCE
    met[1:] |= np.abs(read_mass[1:] - own_mass[:-1]) < MASS_TOLERANCE
    met[:-1] |= np.abs(read_mass[:-1] - own_mass[1:]) < MASS_TOLERANCE
    met &= compared
    same = (read == spelled) & compared
    same[1:] |= met[1:] & met[:-1]
    in_block = _running_sum(met[::-1].astype(np.float32))[::-1] > 0
    wrong = (compared & ~same & ~in_block).sum(axis=0, dtype=np.float32)
    score = _MATCH[history[:, -_SEED:]].sum(axis=1)[owner] - 1.6 * wrong
    score += (_MATCH[read] * same).sum(axis=0)
    clean = (same == compared).all(axis=0)
    found = Trails(owner, place, np.zeros(len(owner), np.float32), score, clean)
    return found.take(np.flatnonzero(score > _LEAST_SCORE))


@cache
def _mass_classes() -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Each mass bin's class (0: none); and by class, the residues that weigh it, then those that
    start a pair that does."""
    single = PLACING_MASS[:UNKNOWN].astype(float)
    pairs = single[:, None] + single
    masses = np.append(-1, np.unique(np.append(single, pairs).round(2)))
    bins = np.arange(0, masses[-1] + 1, _BIN)
    nearest = np.searchsorted((masses[1:] + masses[:-1]) / 2, bins)
    classes = np.where(np.abs(masses[nearest] - bins) < MASS_TOLERANCE, nearest, 0)
    alone = np.abs(masses[:, None] - single) < MASS_TOLERANCE
    paired = (np.abs(masses[:, None, None] - pairs) < MASS_TOLERANCE).any(axis=2)
    return classes, np.hstack([alone, paired]).astype(np.float32)


def gains_along(
    start: ReadWalk, sequences: Sequence[str], lead: float = np.inf
) -> NDArray[np.float64]:
    """[sequence, place]: `ReadWalk.gains` of each residue, from one start or from one a sequence.

    Sequences that begin alike share their steps. One that falls `lead` behind the best is given
    up, and has NaN from there on.
    """
    codes = padded_codes(list(sequences))
    lengths = np.array([len(sequence) for sequence in sequences])
    gains = np.zeros(codes.shape)
    walk, going = start, np.arange(len(codes))
    nodes = going % len(start.history)
    for place, column in enumerate(codes.T):
        gains[going, place] = walk.gains[nodes, column[going]]
        sums = gains[going].sum(axis=1)
        hopeful = sums >= sums.max() - lead
        gains[going[~hopeful], place + 1 :] = np.nan
        longer = hopeful & (lengths[going] > place + 1)
        going = going[longer]
        if not len(going):
            break
        steps, nodes = np.unique(nodes[longer] * _SYMBOLS + column[going], return_inverse=True)
        walk = walk.step(*np.divmod(steps, _SYMBOLS))
    return gains
