"""Where two whole chains differ, such as two tools' assemblies of one antibody."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from Bio.Align import PairwiseAligner

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.ranges import runs
from gapfill_gui.evaluation.true_fills import MAX_CELLS
from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.residues import encode, merge_isoleucine
from gapfill_gui.sequences.types import Record

# All set by hand. Either chain may lack the other's ends, at no cost.
_ALIGNER = PairwiseAligner(
    match_score=2, mismatch_score=-1, open_gap_score=-3, extend_gap_score=-1, end_gap_score=0
)
# That of chains about half identical.
_LEAST_SCORE_A_RESIDUE = 0.5
# Two differences with so few residues between them are one, if together they keep the mass.
_WITHIN_A_BLOCK = 3
# In Da: wide enough for K against Q.
_EQUAL_MASS = 0.04

_MASSES = MassScale().array(unknown=np.nan)


class DifferenceKind(StrEnum):
    """How a chain differs from its reference at one place."""

    LEUCINE = "I or L"
    AMIDE = "amide or acid"
    SAME_MASS = "same mass"
    SUBSTITUTION = "substitution"
    INSERTION = "insertion"
    DELETION = "deletion"
    END = "end"


@dataclass(frozen=True)
class Difference:
    """The chain has `residues` from `start` on, and its reference `theirs` from `their_start`."""

    start: int
    residues: str
    their_start: int
    theirs: str
    at_end: bool = False

    @property
    def shift(self) -> float:
        """The chain's mass here less the reference's, in Da; NaN if a residue is unknown."""
        return float(_MASSES[encode(self.residues)].sum() - _MASSES[encode(self.theirs)].sum())

    @property
    def kind(self) -> DifferenceKind:
        ours, theirs = merge_isoleucine(self.residues), merge_isoleucine(self.theirs)
        if not ours or not theirs:
            inside = DifferenceKind.INSERTION if ours else DifferenceKind.DELETION
            return DifferenceKind.END if self.at_end else inside
        if ours == theirs:
            return DifferenceKind.LEUCINE
        if {ours, theirs} in ({"N", "D"}, {"Q", "E"}):
            return DifferenceKind.AMIDE
        is_equal = abs(self.shift) < _EQUAL_MASS
        return DifferenceKind.SAME_MASS if is_equal else DifferenceKind.SUBSTITUTION


@dataclass(frozen=True)
class ChainComparison:
    """`identical` of the `aligned` columns agree, letter for letter. Ends are not aligned."""

    differences: tuple[Difference, ...]
    identical: int
    aligned: int


def compare_chains(chain: str, reference: Record) -> ChainComparison:
    """Align two chains, with I and L as one, and list all their differences left to right.

    >>> found = compare_chains("EVQIVESGGGVLQPGGSLRLS", Record("r", "EVQLVESGGGLVQPGGSLRLSCA"))
    >>> [(each.residues, each.theirs, str(each.kind)) for each in found.differences]
    [('I', 'L', 'I or L'), ('VL', 'LV', 'same mass'), ('', 'CA', 'end')]
    """
    theirs = reference.residues
    if len(chain) * len(theirs) > MAX_CELLS:
        raise InputError(f"{reference.name} and the scaffold are too long to compare.")
    alignment = _ALIGNER.align(merge_isoleucine(chain), merge_isoleucine(theirs))[0]
    if alignment.score < _LEAST_SCORE_A_RESIDUE * min(len(chain), len(theirs)):
        raise InputError(f"{reference.name} does not resemble this scaffold.")
    # [chain or reference, column]: a position, or -1 where it has no residue.
    columns = alignment.indices
    paired = (columns >= 0).all(axis=0)
    same = paired & (np.array([*chain])[columns[0]] == np.array([*theirs])[columns[1]])
    first, last = np.flatnonzero(paired)[[0, -1]].tolist()
    before = np.cumsum(np.insert(columns >= 0, 0, False, axis=1), axis=1).T.tolist()

    def between(start: int, stop: int) -> Difference:
        (ours, their), (our_stop, their_stop) = before[start], before[stop]
        at_end = stop <= first or start > last
        return Difference(ours, chain[ours:our_stop], their, theirs[their:their_stop], at_end)

    def blocks(spans: list[tuple[int, int]]) -> Iterator[Difference]:
        while spans:
            start, stop = spans.pop(0)
            is_near = spans and spans[0][0] - stop <= _WITHIN_A_BLOCK
            keeps_mass = abs(between(start, stop).shift) < _EQUAL_MASS
            if is_near and not keeps_mass and abs(between(start, spans[0][1]).shift) < _EQUAL_MASS:
                _, stop = spans.pop(0)
            yield between(start, stop)

    differences = tuple(blocks(runs(~same, [first, last + 1])))
    return ChainComparison(differences, int(same.sum()), last + 1 - first)
