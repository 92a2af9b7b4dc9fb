"""Which residues belong together in the variable domains of a mixture.

The walk remembers a read only over its last few residues, so a search crosses from one antibody to
another wherever they share a stretch. Here whole reads decide. A set of domains scores, in nats:

- each one's probability under its likeliest V and J gene;
- less, for each read, the cost of its residues that the domain it fits best has not;
- less a charge for each residue that no read holds.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.assembly.haplotypes import ABSENT, Floats, GeneTables, Haplotype, ReadColumns
from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.sequences.residues import SYMBOLS, Codes

# Reads repeat each other's errors, so those of one residue share its worth. That is this many nats
# for each factor of e by which they outnumber those expected by error: one, and a share of all.
_FOR_BEING_READ = 3.0  # by hand
_ERROR_SHARE = 0.01  # by hand
# It is also so many nats a read, which are halved at this share of the column, and at this depth.
_A_READ = 1.5  # by hand
_HALVING_SHARE = 0.05  # by hand
_HALVING_DEPTH = 40.0  # by hand
# In nats: the charge for a residue that no read holds, and the depth at which it is half of that.
_UNREAD = 3.0  # by hand
_HALF_UNREAD_DEPTH = 15.0  # by hand
# The log of the ratio of two domains' depths varies so much from place to place, and stays alike
# over so many columns. Before any place is seen, equal depths count for so many places.
_DEPTH_SPREAD = 1.4  # by hand
_DEPTH_REACH = 8  # by hand
_PRIOR_PLACES = 2  # by hand
# A swap puts in doubt whichever side of it has up to this share of the differences.
_SMALLER_SIDE = 0.6  # by hand
# A read that goes wrong may match anything by chance. Each of its residues that no domain has
# leaves this share of its say in a swap.
_AFTER_MISREADING = 0.5  # by hand


class Swaps(NamedTuple):
    """Exchanges between two domains: their `gains` in nats, and [swap, column] what is `taken`."""

    first: int
    second: int
    gains: Doubles
    taken: NDArray[np.bool_]


class Phasing:
    """The scores of sets of domains of one chain type, given its genes and its reads.

    `counts`, `worth` and `charges` are [column, code]. `codes` and `costs` are [column, read].
    """

    def __init__(self, tables: GeneTables, reads: ReadColumns) -> None:
        self.tables, self.codes, self._weights = tables, reads.codes, reads.weights
        self.counts = counts = reads.counts()
        depth = counts.sum(axis=1, keepdims=True)
        by_error = 1 + _ERROR_SHARE * depth
        credible = counts**2 / (counts**2 + (_HALVING_SHARE * depth) ** 2 + 1)
        self.worth = _FOR_BEING_READ * np.log1p((counts - 1).clip(0) / by_error)
        self.worth += _A_READ * counts * credible / (1 + depth / _HALVING_DEPTH)
        each = np.divide(
            self.worth, counts, out=np.zeros(counts.shape, np.float32), where=counts > 0
        )
        self.costs = reads.weights * np.take_along_axis(each, self.codes, axis=1)
        self.charges = _UNREAD * depth / (depth + _HALF_UNREAD_DEPTH) * np.exp(-counts / by_error)
        self.charges[:, ABSENT] = 0

    def held(self, domains: Sequence[Haplotype]) -> NDArray[np.int_]:
        """[column, code]: how many of the domains have it."""
        held = np.zeros((len(self.codes), SYMBOLS), int)
        for domain in domains:
            held[np.arange(len(held)), domain.codes] += 1
        return held

    def losses(self, domains: Sequence[Haplotype]) -> Floats:
        """[domain, column, read]: the cost if the read is that domain's."""
        return np.array([self.codes != domain.codes[:, None] for domain in domains]) * self.costs

    def score(self, domains: Sequence[Haplotype]) -> float:
        genes = sum(table.scores(d.codes).max() for d in domains for table in self.tables)
        of_reads = self.losses(domains).sum(axis=1).min(axis=0).sum()
        return float(genes - of_reads - (self.held(domains) * self.charges).sum())

    def own_weights(self, domains: Sequence[Haplotype]) -> Doubles:
        """For each domain, the weight of the reads that it alone has in full."""
        unread = self._weights == 0
        whole = np.array([((self.codes == d.codes[:, None]) | unread).all(axis=0) for d in domains])
        return (whole & (whole.sum(axis=0) == 1)) @ self._weights.sum(axis=0, dtype=float)

    def swaps(self, domains: Sequence[Haplotype]) -> Iterator[Swaps]:
        """For each pair of domains, every exchange of one stretch. The first is of nothing."""
        losses = self.losses(domains)
        totals, depths = losses.sum(axis=1), self.counts / self.held(domains).clip(1)
        says = _AFTER_MISREADING ** np.count_nonzero(losses.min(axis=0), axis=0)
        for a, b in combinations(range(len(domains)), 2):
            ours, theirs = domains[a].codes, domains[b].codes
            spans = _Spans.between(ours, theirs)
            change = (losses[b] - losses[a])[spans.columns]
            # A read with one of the differences fits one domain or the other, whatever is swapped.
            linking = np.count_nonzero(change, axis=0) > 1
            change, own = spans.sums(change[:, linking]), totals[:, linking]
            elsewhere = np.delete(own, (a, b), axis=0).min(axis=0, initial=np.inf)
            of_reads = np.minimum(np.minimum(own[a] + change, own[b] - change), elsewhere)
            scores = self._by_genes(ours, theirs, spans) + _by_depth(ours, theirs, spans, depths)
            scores -= of_reads @ says[linking]
            yield Swaps(a, b, scores - scores[0], spans.taken(len(ours)))

    def doubts(self, domains: Sequence[Haplotype]) -> Iterator[tuple[int, int, Doubles]]:
        """A domain, a sibling, and by column the most that a swap there gains.

        Exchanging one side is exchanging the other, and a domain is known by its larger part.
        """
        for a, b, gains, taken in self.swaps(domains):
            sides = np.r_[taken, ~taken] & (domains[a].codes != domains[b].codes)
            sizes = sides.sum(axis=1, keepdims=True)
            in_doubt = sides & (sizes <= _SMALLER_SIDE * sizes.max())
            by_column = np.where(in_doubt, np.tile(gains, 2)[:, None], -np.inf).max(axis=0)
            yield a, b, by_column
            yield b, a, by_column

    def _by_genes(self, ours: Codes, theirs: Codes, spans: "_Spans") -> Doubles:
        scores = np.zeros(len(spans.starts))
        for table in self.tables:
            change = np.zeros((len(ours), len(table.log_usage)), np.float32)
            change[table.columns] = table.along(theirs) - table.along(ours)
            change = spans.sums(change[spans.columns])
            scores += (table.scores(ours) + change).max(axis=1)
            scores += (table.scores(theirs) - change).max(axis=1)
        return scores


class _Spans(NamedTuple):
    """Runs of the `columns` in which two domains differ, each from a start to before a stop."""

    columns: NDArray[np.int_]
    starts: NDArray[np.int_]
    stops: NDArray[np.int_]

    @classmethod
    def between(cls, ours: Codes, theirs: Codes) -> "_Spans":
        """The empty run, and all that do not split a difference in a loop's length."""
        columns = np.flatnonzero(ours != theirs)
        in_length = ((ours == ABSENT) | (theirs == ABSENT))[columns]
        cuts = np.flatnonzero(~(np.r_[False, in_length] & np.r_[in_length, False]))
        starts, stops = (np.r_[0, cuts[ends]] for ends in np.triu_indices(len(cuts), 1))
        return cls(columns, starts, stops)

    def sums(self, values: NDArray) -> NDArray:
        """Over each run, of values by difference."""
        sums = np.cumsum(np.insert(values, 0, 0, axis=0), axis=0)
        return sums[self.stops] - sums[self.starts]

    def taken(self, width: int) -> NDArray[np.bool_]:
        """[run, column]. A column goes with the nearest difference, and so does an acid in it."""
        nearest = ((self.columns[:-1] + self.columns[1:]) / 2).searchsorted(np.arange(width))
        return (self.starts[:, None] <= nearest) & (nearest < self.stops[:, None])


def _by_depth(ours: Codes, theirs: Codes, spans: _Spans, depths: Doubles) -> Doubles:
    """What each swap earns by leaving one domain the deeper all along."""
    columns = spans.columns
    ours, theirs = ours[columns], theirs[columns]
    ratios = np.log1p(depths[columns, ours]) - np.log1p(depths[columns, theirs])
    neighbours = (np.abs(columns[:, None] - columns) <= _DEPTH_REACH).sum(axis=1)
    weights = ((ours != ABSENT) & (theirs != ABSENT)) / neighbours
    lead = ratios @ weights - 2 * spans.sums(ratios * weights)
    return lead**2 / (2 * _DEPTH_SPREAD**2 * (weights.sum() + _PRIOR_PLACES))
