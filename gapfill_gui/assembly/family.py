"""Aligned relatives of a chain, which make a template once each has its weight."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from Bio.Align import substitution_matrices
from Bio.Data.CodonTable import unambiguous_dna_by_name
from numpy.typing import NDArray
from scipy import sparse

from gapfill_gui.assembly.template import INSERTED, Template, as_seen
from gapfill_gui.common.probabilities import Doubles, softmax
from gapfill_gui.sequences.alphabet import FREQUENCIES, LOG_BACKGROUND, MERGED
from gapfill_gui.sequences.residues import ALPHABET, UNKNOWN, Codes, encode, spell

# BLOSUM62's odds are softened to this power of 2, since somatic mutation is less selective. They
# grow by this much for each change of one base that gives the substitute.
_BLOSUM_POWER = 0.25  # by hand
_ONE_BASE_ODDS = 0.7  # by hand
_HIGHEST_RATE = 0.9  # by hand
# The least weight of all members together, so that the loop lengths of each stay within reach.
_WEIGHT_FLOOR = 0.01  # by hand
# In nats: what a member loses for a column that only it or only the chain has.
_COLUMN_COST = 2.0  # by hand
# Residues are not independent evidence for a member, so their log-likelihood is scaled by this.
_TEMPERING = 0.6  # by hand
# The usual rates of change count for this many observed changes.
_PRIOR_CHANGES = 4.0  # by hand


@cache
def _substitution_odds() -> Doubles:
    """[residue or `UNKNOWN`, its substitute]. They tell I from L: T turns into I, P into L."""
    blosum = substitution_matrices.load("BLOSUM62").select(ALPHABET)
    codons = unambiguous_dna_by_name["Standard"].forward_table
    residues, bases = encode("".join(codons.values())), np.array([[*codon] for codon in codons])
    coding = np.eye(UNKNOWN)[residues]
    is_near = (bases[:, None] != bases).sum(axis=2) == 1
    one_base = (coding / coding.sum(axis=0)).T @ is_near @ coding
    odds = 2 ** (_BLOSUM_POWER * np.array(blosum)) * (1 + _ONE_BASE_ODDS * one_base)
    return np.vstack([odds * (1 - np.eye(UNKNOWN)), np.ones(UNKNOWN)])


@dataclass(frozen=True, eq=False)
class Family:
    """Members (rows) by columns, with how a chain departs from the member that it comes from.

    A member has the columns that `present` marks, and `UNKNOWN` where it leaves the residue open.
    By column: `rates` is the chance of another residue than the member's, `usual` [column, residue]
    what stands there then, `indels` the chance of an insertion or of a deletion after it, and
    `exits` that of ending there. `log_usage` says how often each member is the source.
    """

    names: tuple[str, ...]
    rows: Codes
    present: NDArray[np.bool_]
    rates: Doubles
    usual: Doubles
    indels: Doubles
    exits: Doubles
    log_usage: Doubles | float = 0.0

    @classmethod
    def uniform(
        cls, names: tuple[str, ...], rows: Codes, present: NDArray, rate: float, indels: float
    ) -> "Family":
        """A family of which no column is known to change more than another."""
        ones = np.ones(rows.shape[1])
        usual = np.outer(ones, FREQUENCIES)
        return cls(names, rows, present, rate * ones, usual, indels * ones, 0 * ones)

    @cached_property
    def sequences(self) -> list[str]:
        return [spell(row[has]) for row, has in zip(self.rows, self.present, strict=True)]

    @property
    def aligned_sequences(self) -> list[str]:
        """The members with a letter in each column: X where they have none."""
        return [spell(row) for row in self.rows]

    def between(self, start: int, stop: int) -> "Family":
        """The same members, over those columns."""
        by_column = (self.rates, self.usual, self.indels, self.exits)
        cut = (values[start:stop] for values in by_column)
        return Family(self.names, self.rows[:, start:stop], self.present[:, start:stop], *cut)

    @cached_property
    def _emissions(self) -> Doubles:
        """[column, the member's code, the chain's residue]."""
        changed = self.usual[:, None, :] * _substitution_odds()
        changed /= changed.sum(axis=2, keepdims=True)
        rates = self.rates[:, None, None]
        changed[:, :UNKNOWN] = rates * changed[:, :UNKNOWN] + (1 - rates) * np.eye(UNKNOWN)
        return changed

    @cached_property
    def _seen(self) -> Doubles:
        return as_seen(self._emissions)

    def template(self, weights: Doubles) -> Template:
        """The template of a chain that comes from each member with these chances."""
        weights = (1 - _WEIGHT_FLOOR) * weights + _WEIGHT_FLOOR / len(weights)
        count = self.rows.shape[1]
        members, columns = np.nonzero(self.present)
        shares = np.zeros(self._emissions.shape[:2])
        np.add.at(shares, (columns, self.rows[members, columns]), weights[members])
        occupancy = shares.sum(axis=1)
        shares[occupancy == 0, UNKNOWN] = 1
        emission = np.einsum("cm,cmr->cr", shares, self._emissions) / shares.sum(1, keepdims=True)

        members, nodes = np.nonzero(np.pad(self.present, ((0, 0), (1, 1)), constant_values=True))
        within = members[1:] == members[:-1]
        sources, targets, size = nodes[:-1][within], nodes[1:][within], count + 2
        exits = np.r_[0, self.exits, 0]
        chances = weights[members[1:][within]] / np.r_[1, occupancy][sources] * (1 - exits[sources])
        leaving = np.flatnonzero(exits)
        places = np.r_[sources, leaving], np.r_[targets, np.full(len(leaving), size - 1)]
        links = sparse.csr_array((np.r_[chances, exits[leaving]], places), shape=(size, size))
        reached = np.cumprod(1 - exits[:count])
        return Template.of(emission, links, occupancy * reached, self.indels)

    def log_likelihoods(self, codes: Codes) -> Doubles:
        """[member, column], of a chain's codes by column, with `UNKNOWN` where it has none.

        They are odds against any residue, so that a longer loop is not the less likely for it.
        """
        has, columns = codes != UNKNOWN, np.arange(len(codes))
        known = codes.clip(max=UNKNOWN - 1)
        odds = np.log(self._seen[columns, self.rows, known]) - LOG_BACKGROUND[known]
        fixed = (self.rows != UNKNOWN) | ~self.present
        return odds * has - _COLUMN_COST * (self.present != has) * fixed

    def fitted_to(
        self, columns: NDArray[np.int_], codes: Codes, support: Doubles
    ) -> tuple["Family", Doubles]:
        """The family at a chain's own rate of change, and each member's chance to be its source.

        The chain has `codes` in `columns`, each borne out by reads to the degree `support`.
        """
        count = self.rows.shape[1]
        inside = (columns != INSERTED) & (columns >= 0) & (columns < count)
        columns, codes, support = columns[inside], codes[inside], support[inside]
        if not len(columns):
            return self, np.full(len(self.rows), 1 / len(self.rows))
        theirs = self.rows[:, columns]
        likelihoods = np.log(self._seen[columns, theirs, codes]) @ support
        used = np.isin(np.arange(count), columns)
        nearby = np.interp(np.arange(count), columns, support, left=0, right=0)
        likelihoods -= _COLUMN_COST * (self.present != used) @ nearby
        weights = softmax(_TEMPERING * likelihoods + self.log_usage)

        nearest = MERGED[theirs[weights.argmax()]]
        compared = support * (nearest != UNKNOWN)
        changes, expected = compared @ (nearest != codes), compared @ self.rates[columns]
        factor = (changes + _PRIOR_CHANGES) / (expected + _PRIOR_CHANGES)
        odds = factor * self.rates / (1 - self.rates)
        return replace(self, rates=(odds / (1 + odds)).clip(max=_HIGHEST_RATE)), weights
