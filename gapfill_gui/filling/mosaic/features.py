"""What the network is told of a gap: how near each homolog is, and what it holds there."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.homologs.alignment import MERGED, SIMILARITY, Alignment, Codes
from gapfill_gui.homologs.columns import ScaffoldColumns
from gapfill_gui.homologs.segments import SYMBOLS, Segments, Threading, tally
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.lengths import LONGEST_FILL
from gapfill_gui.sequences.residues import ALPHABET, MONOISOTOPIC_MASS, UNKNOWN
from gapfill_gui.sequences.types import Record

Floats = NDArray[np.float32]

WITNESSES = 128
MEMORY = 3
_MASSES = np.array([*map(MONOISOTOPIC_MASS.get, ALPHABET), np.nan], np.float32)
_FLANK_REACHES = np.array([1.5, 5, 18], np.float32)[:, None]
_PLACE_REACHES = np.array([1, 3, 8], np.float32)


class GapInputs(NamedTuple):
    """Row 0 of `witnesses` and `lengths` stands for no homolog at all."""

    witnesses: Any  # [witness, feature]
    lengths: Any  # [witness]
    summary: Any  # [feature]


class LengthInputs(NamedTuple):
    """A gap at one length."""

    residues: Any  # [place, witness]
    reliability: Any  # [place, witness]: no indel, four distances from it, or no residue
    surplus: Any  # [witness]: two or more short, to two or more long
    votes: Any  # [place, voter, residue]
    places: Any  # [place, feature]
    following: Any  # [place, 2]: the next residues, where they are known


def _distances(onehot: Floats, sizes: Floats) -> Floats:
    """Half the squared distances between rows, whose own squared lengths are `sizes`."""
    distances = (sizes[:, None] + sizes) / 2 - onehot @ onehot.T
    np.fill_diagonal(distances, 0)
    return distances


def _kriging_weights(distances: Floats, falloff: float, noise: float) -> Floats:
    """Weights that predict row 0 from the others. Near copies share one vote between them."""
    kernel = np.exp(-falloff * distances) + np.float32(0.5)
    others = kernel[1:, 1:] + np.float32(noise) * np.eye(len(kernel) - 1, dtype=np.float32)
    return np.linalg.solve(others, kernel[1:, 0])


def _forgive_misreadings(rows: Codes, query: Codes) -> Codes:
    """Let a homolog match the query in short blocks of equal mass, which sequencing confuses."""
    excess = _MASSES[rows] - _MASSES[query]
    differs, forgiven = rows != query, np.zeros(rows.shape, bool)
    for size in (2, 3):
        starts = max(len(query) - size + 1, 0)
        places = [slice(i, starts + i) for i in range(size)]
        equal = np.abs(sum(excess[:, place] for place in places)) < 0.005
        for place in places:
            forgiven[:, place] |= equal & differs[:, places[0]] & differs[:, places[-1]]
    return np.where(forgiven, query, rows)


class HomologFeatures:
    """How each aligned homolog relates to the scaffold and to the other homologs."""

    def __init__(
        self,
        layout: ScaffoldColumns,
        alignment: Alignment,
        germlines: Container[Record],
        chemistry: Chemistry,
    ) -> None:
        self.layout, self.alignment = layout, alignment
        self.columns = alignment.columns()
        self.evidence = alignment.evidence_without(layout.codes, ~layout.known)
        query, known = MERGED[layout.codes], layout.known
        rows = _forgive_misreadings(MERGED[self.columns], np.where(known, query, UNKNOWN))
        present = (rows != UNKNOWN) & known
        match = (rows == query) & present

        # Row 0 is the scaffold. A residue that one row alone has adds nothing to any overlap.
        stacked = np.where(known, np.vstack([query, rows]), UNKNOWN)
        shared_columns, shared = np.nonzero(tally(stacked, np.ones(len(stacked)))[:, :-1] > 1)
        self.onehot = (stacked[:, shared_columns] == shared).astype(np.float32)
        self.onehot_columns = shared_columns
        self.occupied = (stacked != UNKNOWN).astype(np.float32)
        size = np.float32(max(known.sum(), 1))
        distances = _distances(self.onehot, self.occupied.sum(axis=1)) / size
        self.kriging = [_kriging_weights(distances, *fit) for fit in ((1.5, 0.04), (6, 0.1))]
        crowding = [np.exp(-falloff * distances[1:, 1:]).sum(axis=1) for falloff in (10, 40)]
        self.spread = 1 / crowding[0] / (1 / crowding[0]).sum()

        self.identity = match.sum(axis=1) / (present.sum(axis=1) + 1e-6)
        share = match.sum(axis=1) / size
        self.best_share = share.max(initial=0)
        self.nearness = np.exp(20 * (share - self.best_share))
        self.agreement = (self.nearness @ match / (self.nearness.sum() + 1e-12)).astype(np.float32)
        self.conservation = self.spread @ match
        rarity = -np.log(self.conservation + 0.02) / 2
        jumps = np.diff(alignment.index, axis=1, prepend=alignment.index[:, :1] - 1) != 1
        self.signals = np.stack(
            [
                match,
                SIMILARITY[rows, query] / 4,
                match * rarity,
                ~present,
                jumps,
                ~alignment.inside,
            ],
            dtype=np.float32,
        )
        means = self.signals @ (known / size).astype(np.float32)
        self.overall = np.array(
            [
                *means,
                self.identity,
                5 * (share - self.best_share),
                5 * (means[2] - means[2].max(initial=0)),
                np.log1p(100 * (1 - self.identity)) / 3,
                np.log1p(np.argsort(np.argsort(-share, kind="stable"))) / 4,
                np.log(alignment.evidence) / 4,
                *np.log(crowding) / 2,
                *np.arcsinh(20 * np.array(self.kriging)) / 2,
                [record in germlines for record in alignment.records],
            ],
            np.float32,
        )
        self.mass_fits = {
            span: Segments(alignment, *span).weigh_as(gap.mass, chemistry)
            for gap, span in zip(layout.gaps, layout.spans, strict=True)
            if gap.mass
        }
        counts = np.bincount(layout.codes[known], minlength=SYMBOLS)[:-1] + 2
        self.composition = counts / counts.sum()


@dataclass(frozen=True)
class _Flanks:
    """Weights over columns, [reach, column], that fade with distance from a gap."""

    left: Floats
    right: Floats
    distance: Floats

    @classmethod
    def of(cls, known: NDArray[np.bool_], start: int, stop: int) -> "_Flanks":
        column = np.arange(len(known), dtype=np.float32)
        distance = np.maximum(start - 1 - column, column - stop).clip(0, 100)
        fading = np.exp(-distance / _FLANK_REACHES) * known * -np.expm1(-1 / _FLANK_REACHES)
        return cls(fading * (column < start), fading * (column >= stop), distance)


class GapView:
    """The homologs as seen from the columns `start` to `stop`, a gap or known residues."""

    def __init__(self, kinship: HomologFeatures, start: int, stop: int) -> None:
        self.kinship, self.start, self.stop = kinship, start, stop
        self.segments = Segments(kinship.alignment, start, stop)
        self._threadings: dict[int, Threading] = {}
        layout = kinship.layout
        flanks = _Flanks.of(layout.known, start, stop)
        sides = np.vstack([flanks.left, flanks.right])
        local = (kinship.signals @ sides.T).transpose(0, 2, 1)  # [signal, side x reach, row]
        both = local[:3, :3] + local[:3, 3:]
        behind = both - both.max(axis=2, keepdims=True, initial=0)
        merit = behind[0, 1] + 2 * behind[0, 2] + kinship.overall[7] + 2 * kinship.kriging[0]
        self.weights = np.exp(3 * merit)
        self.rows = np.argsort(-merit, kind="stable")[:WITNESSES]
        self.kriging = np.zeros(len(merit), np.float32)
        self.kriging[self.rows] = self._local_kriging(flanks)

        # A homolog that has the masses of the other gaps is nearer than its flanks can show.
        others = [fits for span, fits in kinship.mass_fits.items() if span != (start, stop)]
        fits = np.array(others, np.float32).reshape(len(others), len(merit))
        telling = -np.log(fits @ kinship.spread + 0.02) / 2
        features = np.vstack(
            [
                np.ones(len(merit)),
                kinship.overall,
                *local[:3],
                *local[3:, 1::3],
                *behind,
                np.arcsinh(20 * self.kriging) / 2,
                fits.sum(axis=0) / (len(fits) + 1),
                telling @ fits / (len(fits) + 1),
                np.full(len(merit), len(fits) / (len(fits) + 1)),
            ],
            dtype=np.float32,
        ).T
        summary = [
            kinship.best_share,
            np.log1p(100 * (1 - kinship.identity.max(initial=0))) / 3,
            np.log1p(len(merit)) / 4,
            np.log1p(kinship.nearness.sum()) / 3,
            kinship.agreement[layout.known].mean(),
            self.segments.opens_chain,
            self.segments.ends_chain,
            *sides.sum(axis=1),
            *sides @ kinship.agreement,
            *local[0].max(axis=1, initial=0),
        ]
        self.inputs = GapInputs(
            np.vstack([np.zeros((1, features.shape[1]), np.float32), features[self.rows]]),
            np.append(0, np.minimum(self.segments.lengths[self.rows], LONGEST_FILL)),
            np.array(summary, np.float32),
        )
        flank = np.pad(
            np.where(layout.known, layout.codes, UNKNOWN), MEMORY, constant_values=UNKNOWN
        )
        self.preceding, self._following = flank[start:][:MEMORY], flank[stop + MEMORY :][:2]

    def _local_kriging(self, flanks: _Flanks) -> Floats:
        kinship, rows = self.kinship, np.append(0, self.rows + 1)
        weights = (flanks.left + flanks.right)[1:].sum(axis=0) * (flanks.distance < 30)
        weights /= weights @ kinship.occupied[0] + np.float32(1e-6)
        near = np.flatnonzero(weights[kinship.onehot_columns])
        onehot = kinship.onehot[:, near][rows] * np.sqrt(weights[kinship.onehot_columns[near]])
        return _kriging_weights(_distances(onehot, kinship.occupied[rows] @ weights), 2.5, 0.2)

    def threading(self, length: int) -> Threading:
        if length not in self._threadings:
            self._threadings[length] = self.segments.thread(length, self.weights)
        return self._threadings[length]

    def at_length(self, length: int) -> LengthInputs:
        kinship = self.kinship
        threading = self.threading(length)
        voters = (*kinship.kriging, self.kriging, kinship.spread)
        counts = np.stack([tally(threading.residues, v) for v in voters], axis=1)[..., :-1].clip(0)
        votes = counts / np.maximum(counts.sum(axis=2, keepdims=True), 1)
        composition = np.broadcast_to(kinship.composition, (length, 1, UNKNOWN))

        residues = np.vstack(
            [np.full((1, length), UNKNOWN, np.uint8), threading.residues[self.rows]]
        )
        surplus = np.append(0, threading.surplus[self.rows])
        reliability = np.zeros(residues.shape, np.uint8)
        reliability[1:] = np.digitize(threading.from_indel[self.rows], (0, 1, 2, 4))
        reliability[surplus == 0] = 0
        reliability[residues == UNKNOWN] = 5

        place = np.arange(length, dtype=np.float32)[:, None]
        fading = np.exp(-place / _PLACE_REACHES)
        size = np.full((length, 1), np.log(min(length, 30)) / 2)
        following = np.append(np.full(length - 1, UNKNOWN), self._following)
        return LengthInputs(
            residues.T,
            reliability.T,
            surplus.clip(-2, 2) + 2,
            np.concatenate([votes, composition], axis=1, dtype=np.float32),
            np.hstack([fading, fading[::-1], size], dtype=np.float32),
            np.stack([following[:-1], following[1:]], axis=1),
        )
