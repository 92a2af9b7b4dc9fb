"""Which stretches belong together in a mixture's variable domains.

The walk remembers a read only over its last few residues, so a search crosses from one antibody to
another wherever they share a stretch. Here whole reads decide: each counts for the domain that it
fits best, and stretches are swapped or copied between domains while that explains more of them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.assembly.germline_families import joining_family, variable_family
from gapfill_gui.assembly.placing import Sample
from gapfill_gui.assembly.search import Draft
from gapfill_gui.assembly.template import INSERTED
from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.common.progress import Progress
from gapfill_gui.common.ranges import spread
from gapfill_gui.reads.index import AMIDE, MASS_TOLERANCE, PLACING_MASS
from gapfill_gui.sequences.alphabet import seen_codes
from gapfill_gui.sequences.residues import UNKNOWN, Codes

# In nats: what a read gains for each residue of full confidence that a domain shares with it.
_MATCH = 2.5  # by hand
# A read that no domain fits counts as if this share of it matched.
_UNEXPLAINED_SHARE = 0.5  # by hand
# Reads repeat each other's errors, so each counts for this much.
_READ_SHARE = 0.25  # by hand
# A read that fits two domains alike gains the log of 2 over this. At 1, the stretch that is read
# most deeply would be copied over others that are read thinly.
_SHARPNESS = 3.0  # by hand
# Stretches up to this many columns are tried, and any that reach an end.
_LONGEST_SPAN = 16  # by hand
# In nats: what a swap must gain, and a copy, which could take up reads that share an error.
_LEAST_SWAP_GAIN = 0.5  # by hand
_LEAST_COPY_GAIN = 2.0  # by hand
_LARGEST_EXPONENT = 700  # derived
_MOST_MOVES = 30  # by hand
# A swap that loses less than this many nats is a rival.
_RIVAL_MARGIN = 6.0  # by hand


@dataclass(frozen=True)
class Haplotype:
    """A domain by the columns of its template: each one's residue, and any inserted after it."""

    cells: tuple[str, ...]

    @classmethod
    def of(cls, draft: Draft) -> "Haplotype":
        cells, last = [""] * draft.setting.template.width, 0
        for letter, column in zip(draft.sequence, draft.aligned.columns.tolist(), strict=True):
            last = last if column == INSERTED else max(column, last)
            cells[last] += letter
        return cls(tuple(cells))

    @property
    def sequence(self) -> str:
        return "".join(self.cells)

    @property
    def codes(self) -> Codes:
        """By column, with `UNKNOWN` where it has no residue."""
        return seen_codes("".join(cell[:1] or "X" for cell in self.cells))

    def taking(self, other: "Haplotype", start: int, stop: int) -> "Haplotype":
        return Haplotype(self.cells[:start] + other.cells[start:stop] + self.cells[stop:])


class Move(NamedTuple):
    """The columns from `start` to before `stop` of `source` go to `target`, and in a swap back."""

    gain: float
    target: int
    source: int
    start: int
    stop: int


class Mixture:
    """The `domains` of one chain type, and further `donors` of stretches, beside the reads."""

    def __init__(
        self, chain: str, domains: Sequence[Haplotype], donors: Sequence[Haplotype], sample: Sample
    ) -> None:
        self._count, self._all = len(domains), [*domains, *donors]
        self._families = variable_family(chain), joining_family(chain)
        self._codes, self._confidence = _reads_by_column(self._all, sample)
        self._floor = _MATCH * _UNEXPLAINED_SHARE * self._confidence.sum(axis=1)
        self._tables = [self._scores_so_far(each) for each in self._all]

    @property
    def domains(self) -> list[Haplotype]:
        return self._all[: self._count]

    def improve(self, progress: Progress) -> None:
        for _ in range(_MOST_MOVES):
            progress.check()
            swap = max(self._moves(swapping=True), default=None)
            if swap and swap.gain > _LEAST_SWAP_GAIN:
                self._make(swap, swapping=True)
            elif (copy := max(self._moves(swapping=False), default=None)) and (
                copy.gain > _LEAST_COPY_GAIN
            ):
                self._make(copy, swapping=False)
            else:
                break

    def close_swaps(self) -> Iterator[tuple[int, str, float]]:
        """A domain's index, what a swap that loses little would make of it, and the log-odds."""
        for gain, a, b, start, stop in self._moves(swapping=True):
            if gain > -_RIVAL_MARGIN:
                for ours, theirs in ((a, b), (b, a)):
                    own, other = self._all[ours], self._all[theirs]
                    differs = own.codes != other.codes
                    # Swapping one end is swapping the other. It is the smaller that is in doubt.
                    if 2 * differs[start:stop].sum() <= differs.sum():
                        yield ours, own.taking(other, start, stop).sequence, gain

    def _make(self, move: Move, swapping: bool) -> None:
        _, target, source, start, stop = move
        old = list(self._all)
        for ours, theirs in [(target, source), (source, target)][: 2 if swapping else 1]:
            self._all[ours] = old[ours].taking(old[theirs], start, stop)
            self._tables[ours] = self._scores_so_far(self._all[ours])

    def _scores_so_far(self, haplotype: Haplotype) -> list[NDArray]:
        """[column, row] sums over the columns before each: of reads, of V genes, and of J genes."""
        codes, (variable, joining) = haplotype.codes, self._families
        split = variable.rows.shape[1]
        of_variable = np.pad(
            variable.log_likelihoods(codes[:split]), ((0, 0), (0, len(codes) - split))
        )
        of_joining = np.pad(joining.log_likelihoods(codes[split:]), ((0, 0), (split, 0)))
        of_reads = _MATCH * self._confidence * (self._codes == AMIDE[codes])
        by_column = (np.pad(rows, ((0, 0), (1, 0))) for rows in (of_reads, of_variable, of_joining))
        return [np.cumsum(rows.T, axis=0, dtype=np.float32) for rows in by_column]

    def _moves(self, swapping: bool) -> Iterator[Move]:
        rows = range(self._count)
        pairs = combinations(rows, 2) if swapping else product(rows, range(len(self._all)))
        for target, source in pairs:
            spans = _spans(self._all[target], self._all[source], swapping)
            if spans:
                starts, stops = np.array(spans).T
                gains = self._gains(target, source, starts, stops, swapping).tolist()
                yield from (Move(g, target, source, *s) for g, s in zip(gains, spans, strict=True))

    def _gains(
        self, target: int, source: int, starts: NDArray, stops: NDArray, swapping: bool
    ) -> Doubles:
        changed = {target: 1, source: -1} if swapping else {target: 1}
        # The first row is of no move at all.
        starts, stops = np.r_[0, starts], np.r_[0, stops]
        tables = [b - a for a, b in zip(self._tables[target], self._tables[source], strict=True)]
        touched = np.flatnonzero(tables[0].any(axis=0))
        tables[0] = tables[0][:, touched]
        of_reads, *of_genes = (table[stops] - table[starts] for table in tables)
        likelihoods = _sharpened(self._floor[touched]) + np.zeros(of_reads.shape)
        totals = np.zeros(len(starts))
        for row in range(self._count):
            reads, *genes = (table[-1] for table in self._tables[row])
            sign = changed.get(row, 0)
            likelihoods += _sharpened(reads[touched] + (sign * of_reads if sign else 0))
            for family, own, change in zip(self._families, genes, of_genes, strict=True):
                totals += (own + sign * change + family.log_usage).max(axis=1) if sign else 0
        totals += _READ_SHARE / _SHARPNESS * np.log(likelihoods).sum(axis=1)
        return totals[1:] - totals[0]


def _sharpened(scores: NDArray) -> Doubles:
    return np.exp(np.minimum(_SHARPNESS * scores, _LARGEST_EXPONENT), dtype=float)


def _spans(ours: Haplotype, theirs: Haplotype, swapping: bool) -> list[tuple[int, int]]:
    """Runs of columns that start and end where the two differ.

    A loop's length varies as a whole, so a run of differences is never split. No copy is made of
    a stretch that only weighs the same: that is how reads are misread.
    """
    differs = AMIDE[ours.codes] != AMIDE[theirs.codes]
    used = np.flatnonzero((ours.codes != UNKNOWN) | (theirs.codes != UNKNOWN))
    edges = np.flatnonzero(np.diff(differs[used], prepend=False, append=False))
    runs = [(int(used[a]), int(used[b - 1]) + 1) for a, b in edges.reshape(-1, 2)]

    def weigh(haplotype: Haplotype, start: int, stop: int) -> float:
        return PLACING_MASS[seen_codes("".join(haplotype.cells[start:stop]))].sum()

    shifts = np.cumsum([0, *(weigh(ours, *run) - weigh(theirs, *run) for run in runs)])
    return [
        (runs[i][0], runs[j][1])
        for i, j in combinations_with_replacement(range(len(runs)), 2)
        if i in (0, j) or j == len(runs) - 1 or runs[j][1] - runs[i][0] <= _LONGEST_SPAN
        if swapping or abs(shifts[j + 1] - shifts[i]) > MASS_TOLERANCE
    ]


def _reads_by_column(haplotypes: Sequence[Haplotype], sample: Sample) -> tuple[Codes, NDArray]:
    """[read, column] residues and confidences, with each read on the domain that it fits best."""
    width = len(haplotypes[0].cells)
    placements = [sample.place(each.sequence) for each in haplotypes]
    reads = np.unique(np.concatenate([each.reads for each in placements]))
    matches = np.zeros((len(haplotypes), len(reads)))
    for row, placed in zip(matches, placements, strict=True):
        row[reads.searchsorted(placed.reads)] = placed.matches
    codes = np.full((len(reads), width), UNKNOWN, np.uint8)
    confidence = np.zeros(codes.shape, np.float32)
    for number, (haplotype, placed) in enumerate(zip(haplotypes, placements, strict=True)):
        own = matches.argmax(axis=0)[reads.searchsorted(placed.reads)] == number
        lengths = sample.lengths[placed.reads[own]]
        places = spread(sample.starts[placed.reads[own]], lengths)
        offsets = spread(placed.columns[own], lengths)
        columns = [
            c if not at else -1 for c, cell in enumerate(haplotype.cells) for at in range(len(cell))
        ]
        column = np.r_[columns, -1][offsets.clip(-1, len(columns))]
        rows = np.repeat(reads.searchsorted(placed.reads[own]), lengths)[column >= 0]
        places, column = places[column >= 0], column[column >= 0]
        codes[rows, column] = AMIDE[sample.index.codes[places]]
        confidence[rows, column] = sample.index.confidence[places]
    return codes, confidence
