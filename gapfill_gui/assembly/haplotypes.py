"""Variable domains of one chain type in common columns, and their reads in the same columns.

Here an acid is written as its amide, and `ABSENT` stands where a domain has no residue.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.assembly.family import Family
from gapfill_gui.assembly.germline_families import (
    BEFORE_CDR3,
    CDR3_FROM_J,
    LONGEST_CDR3,
    GivenGenes,
    joining_family,
    variable_family,
)
from gapfill_gui.assembly.laying import BETTER_BY, LaidReads
from gapfill_gui.assembly.placing import Sample
from gapfill_gui.assembly.search import Draft
from gapfill_gui.assembly.template import INSERTED
from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.reads.index import AMIDE
from gapfill_gui.sequences.alphabet import LOG_BACKGROUND, VISIBLE, seen_codes
from gapfill_gui.sequences.residues import SYMBOLS, UNKNOWN, Codes, spell

ABSENT = UNKNOWN
Floats = NDArray[np.float32]

# In nats: what a domain loses for a column that only it or only its gene has.
_COLUMN_COST = 6.0  # by hand
# Changes come in runs, as in a grafted CDR, so their costs are scaled by this.
_TEMPERING = 0.7  # by hand
# A heavy V gene ends so far into CDR3.
_CDR3_FROM_V = 2  # published (IMGT)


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

    @classmethod
    def spelled(cls, codes: Codes, sources: Sequence["Haplotype"]) -> "Haplotype":
        """With these codes. The first source that has one gives its acid or its insertion."""
        cells = [letter.replace("X", "") for letter in spell(codes)]
        for source in reversed(sources):
            for column in np.flatnonzero(source.codes == codes).tolist():
                cells[column] = source.cells[column]
        return cls(tuple(cells))

    @property
    def sequence(self) -> str:
        return "".join(self.cells)

    @property
    def loop(self) -> str:
        """Of a heavy domain: the residues of CDR3 that come from neither the V nor the J gene."""
        stop = BEFORE_CDR3 + LONGEST_CDR3 - CDR3_FROM_J["heavy"]
        return "".join(self.cells[BEFORE_CDR3 + _CDR3_FROM_V : stop])

    @cached_property
    def codes(self) -> Codes:
        """By column."""
        return AMIDE[seen_codes("".join(cell[:1] or "X" for cell in self.cells))]

    @property
    def columns(self) -> NDArray[np.int_]:
        """By residue: its column or, if it is inserted, that of the residue before it."""
        return np.repeat(np.arange(len(self.cells)), [len(cell) for cell in self.cells])

    def taking(self, other: "Haplotype", columns: NDArray[np.bool_]) -> "Haplotype":
        cells = zip(self.cells, other.cells, columns, strict=True)
        return Haplotype(tuple(theirs if taken else own for own, theirs, taken in cells))


class GeneTable(NamedTuple):
    """The V or the J genes, over some `columns` of the domain.

    `log_chances` is [column, code, gene], against the gene's likeliest code there. `exits` is
    the chance that CDR3 has ended just before each column.
    """

    columns: slice
    log_chances: Floats
    log_usage: Floats
    exits: Doubles

    @classmethod
    def of(cls, family: Family, start: int) -> "GeneTable":
        width = family.rows.shape[1]
        table = np.full((SYMBOLS, *family.rows.shape), -np.inf)
        for code in VISIBLE:
            chances = family.log_likelihoods(np.full(width, code, np.uint8)) + LOG_BACKGROUND[code]
            table[AMIDE[code]] = np.logaddexp(table[AMIDE[code]], chances)
        table -= table.max(axis=0) + _COLUMN_COST * ~family.present
        table[ABSENT] = -_COLUMN_COST * (family.rows != UNKNOWN)
        usage = np.asarray(family.log_usage, np.float32)
        by_column = np.ascontiguousarray(_TEMPERING * table.transpose(2, 0, 1), np.float32)
        exits = np.r_[0, family.exits[:-1]]
        return cls(slice(start, start + width), by_column, usage - usage.max(), exits)

    def along(self, codes: Codes) -> Floats:
        """[column, gene], of a whole domain's codes."""
        own = codes[self.columns]
        return self.log_chances[np.arange(len(own)), own]

    def scores(self, codes: Codes) -> Floats:
        """By gene: the log of its usage and of the chance of a whole domain's codes."""
        return self.along(codes).sum(axis=0) + self.log_usage


GeneTables = tuple[GeneTable, GeneTable]


@lru_cache
def gene_tables(chain: str, given: GivenGenes) -> GeneTables:
    variable = GeneTable.of(variable_family(chain, given), 0)
    return variable, GeneTable.of(joining_family(chain, given), variable.columns.stop)


class ReadColumns(NamedTuple):
    """[column, read]: what each read says, and with what weight: 0 where it does not reach."""

    codes: Codes
    weights: Floats

    @classmethod
    def of(
        cls, sample: Sample, domains: Sequence[Haplotype], donors: Sequence[Haplotype]
    ) -> "ReadColumns":
        """Each read lies on the domain that it fits best, unless it fits a donor better."""
        laid, columns = _laid_on(sample, domains)
        if donors:
            other, other_columns = _laid_on(sample, donors)
            moved = other.agreeing_mass(sample) > laid.agreeing_mass(sample) + BETTER_BY
            other = other._replace(places=other.places + len(columns)).take(moved[other.reads])
            laid = LaidReads.joined([laid.take(~moved[laid.reads]), other])
            columns = np.r_[columns, other_columns]
        laid = laid.take(columns[laid.places] != INSERTED)
        reads, rows = np.unique(laid.reads, return_inverse=True)
        codes = np.full((len(domains[0].cells), len(reads)), ABSENT, np.uint8)
        weights, present = np.zeros(codes.shape, np.float32), np.zeros(codes.shape, bool)
        cells = columns[laid.places], rows
        codes[cells], present[cells] = laid.codes, True
        weights[cells] = laid.weights * (laid.codes < UNKNOWN)
        return cls(codes, weights + _absences(present, weights))

    def counts(self) -> Doubles:
        """[column, code]: the reads' summed weights."""
        columns, reads = np.nonzero(self.weights)
        cells = columns * SYMBOLS + self.codes[columns, reads]
        counts = np.bincount(cells, self.weights[columns, reads], len(self.codes) * SYMBOLS)
        return counts.reshape(-1, SYMBOLS).astype(float)


def _laid_on(sample: Sample, haplotypes: Sequence[Haplotype]) -> tuple[LaidReads, NDArray]:
    """The reads along all of these end to end, and the column of each place there."""
    columns = np.concatenate([np.r_[each.columns, INSERTED] for each in haplotypes])
    laid = LaidReads.of(sample, "X".join(each.sequence for each in haplotypes))
    return laid, np.where(np.diff(columns, prepend=INSERTED), columns, INSERTED)


def _absences(present: NDArray[np.bool_], weights: Floats) -> Floats:
    """The weights of the columns that a read skips: at each end of a run, half its neighbour's."""
    begun = np.logical_or.accumulate(present)
    skipped = begun & np.logical_or.accumulate(present[::-1])[::-1] & ~present
    beside = np.roll(weights, 1, axis=0) + np.roll(weights, -1, axis=0)
    return (skipped * beside / 2).astype(np.float32)
