"""A chain as the drafts that it is made of, and as one sequence beside its evidence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.assembly.forks import forks, merged_pairs
from gapfill_gui.assembly.isobars import amide_log_odds, isoleucine_shares
from gapfill_gui.assembly.pileup import Pileup
from gapfill_gui.assembly.placing import WORD, Sample
from gapfill_gui.assembly.search import Draft
from gapfill_gui.assembly.template import Edit, as_seen
from gapfill_gui.assembly.ties import Ties
from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.sequences.alphabet import seen_codes
from gapfill_gui.sequences.residues import LEUCINE, spell

# With fewer reads of it than this, an amide or acid is left as the search had it.
_LEAST_AMIDE_READS = 2.0  # by hand
# Two chains share a stretch from this many equal residues in a row.
_SHARED_RUN = 10  # by hand
# The chance that the residues beside a true join are right, and in the right order.
_RIGHT_AT_JOIN = 0.8  # by hand
# The chance of a residue that no template expects, where more reads have another.
_RIGHT_IF_DISPUTED = 0.75  # by hand
# The units of a repeat, such as a His tag or a linker, are counted only by a template that expects
# it, or by a read that holds it with a flank on each side. Else its last unit has this chance.
_REPEAT = re.compile(r"(.)\1{4,}|(.{2})\2{2,}|(.{3,7})\3+")
_FLANK = 2  # by hand
_EXPECTED = 0.5  # by hand
_RIGHT_IN_REPEAT = 0.6  # by hand


class ChainKind(StrEnum):
    """What a chain is. The values name the chains."""

    HEAVY = "heavy"
    LIGHT = "light"
    NANOBODY = "nanobody"
    SCFV = "scFv"
    PROTEIN = "protein"
    FC = "Fc"
    CONTIG = "contig"


class ChainDraft(NamedTuple):
    """A chain as its `pieces` from N to C. `origin` says what it followed.

    `has_gene_end` says that it holds the end of a constant gene, where a chain is known to stop.
    `joins` has each place before which contigs were joined by mass alone, with the chance of that.
    """

    kind: ChainKind
    origin: str
    pieces: tuple[Draft, ...]
    has_gene_end: bool = False
    joins: tuple[tuple[int, float], ...] = ()

    @property
    def sequence(self) -> str:
        return "".join(piece.sequence for piece in self.pieces)


@dataclass(frozen=True, eq=False)
class WeighedChain:
    """A sequence, with I as L, beside the reads that are its own and its rivals' log-odds.

    By place: `expected` [place, residue] is the templates' view, and `isoleucine` the chance of I.
    `open_ends` says of each end whether it is only where the reads give out. `shared` marks
    the stretches that another chain has too. No probability may exceed its place's `ceilings`.
    `contested` has the log-odds of those rivals that are another chain's stretches.
    """

    sequence: str
    sample: Sample
    rivals: dict[Edit, float]
    expected: Doubles
    pileup: Pileup
    isoleucine: Doubles
    open_ends: tuple[bool, bool]
    shared: NDArray[np.bool_]
    ceilings: Doubles
    ties: Ties
    contested: dict[Edit, float]

    @property
    def expects_leucine(self) -> NDArray[np.bool_]:
        """By place: whether the templates have I or L there."""
        return as_seen(self.expected)[:, LEUCINE] > _EXPECTED

    @classmethod
    def of(
        cls, chain: ChainDraft, sample: Sample, others: Sequence[str], ties: Ties
    ) -> "WeighedChain":
        rivals = _end_to_end(chain, [piece.rivals for piece in chain.pieces])
        contested = _end_to_end(chain, [piece.contested for piece in chain.pieces])
        expected = np.vstack([piece.aligned.expected for piece in chain.pieces])
        letters, codes = list(chain.sequence), seen_codes(chain.sequence)
        pileup = Pileup.of(sample, chain.sequence)
        for pair in ("ND", "QE"):
            log_odds = amide_log_odds(codes, pileup, expected, pair)
            reads = pileup.trusted[:, seen_codes(pair)].sum(axis=1)
            for place in np.flatnonzero(reads >= _LEAST_AMIDE_READS).tolist():
                # A first Q and a first E both turn into pyroglutamate, and are then read as either.
                if letters[place] in pair and place:
                    letters[place], other = list(pair if log_odds[place] > 0 else pair[::-1])
                    rivals.pop(Edit(place, place + 1, letters[place]), None)
                    rivals[Edit(place, place + 1, other)] = -abs(float(log_odds[place]))
        isoleucine = isoleucine_shares(chain.sequence, sample.index, expected)
        first, last = (not chain.pieces[end].setting.template.matches.any() for end in (0, -1))
        first |= chain.kind in (ChainKind.PROTEIN, ChainKind.FC)
        # A tag or a constant region that no read reaches may follow a variable domain.
        open_ends = first, last or not chain.has_gene_end
        sequence, shared = "".join(letters), _shared(chain.sequence, others)
        ceilings = _ceilings(chain, sample, as_seen(expected)[np.arange(len(codes)), codes])
        rivals |= {edit: max(odds, rivals.get(edit, odds)) for edit, odds in contested.items()}
        return cls(
            sequence,
            sample,
            rivals,
            expected,
            pileup,
            isoleucine,
            open_ends,
            shared,
            ceilings,
            ties,
            contested,
        )


def _end_to_end(chain: ChainDraft, edits: Sequence[dict[Edit, float]]) -> dict[Edit, float]:
    """Each piece's edits as those of the whole chain."""
    offsets = accumulate((len(piece.sequence) for piece in chain.pieces), initial=0)
    return {
        Edit(start + offset, stop + offset, text): log_odds
        for of_piece, offset in zip(edits, offsets, strict=False)
        for (start, stop, text), log_odds in of_piece.items()
    }


def _ceilings(chain: ChainDraft, sample: Sample, expected: Doubles) -> Doubles:
    """By place: the highest probability that a join, a fork or a repeat there allows."""
    sequence, ceilings = chain.sequence, np.ones(len(expected))
    for place, chance in chain.joins:
        ceilings[place - 1 : place + 1] = _RIGHT_AT_JOIN * chance
    disputed = merged_pairs(sequence, sample) & (expected < _EXPECTED)
    if chain.kind is ChainKind.CONTIG:
        # With the reads of the other contigs, into which this one may have strayed.
        disputed |= forks(sequence, chain.pieces[0].setting.sample)
    elif len(chain.pieces) > 1:
        # Each piece may be well read and yet not follow the last, as in an engineered format.
        forked = forks(sequence, sample)
        for joint in accumulate(len(piece.sequence) for piece in chain.pieces[:-1]):
            disputed[joint : joint + WORD] |= forked[joint : joint + WORD]
    ceilings[disputed] = ceilings[disputed].clip(max=_RIGHT_IF_DISPUTED)
    for repeat in _REPEAT.finditer(sequence):
        start, stop = repeat.span()
        flanked = sequence[max(start - _FLANK, 0) : stop + _FLANK]
        if expected[start:stop].mean() < _EXPECTED and flanked not in spell(sample.index.codes):
            ceilings[stop - len(repeat[repeat.lastindex or 0]) : stop] = _RIGHT_IN_REPEAT
    return ceilings


def _shared(sequence: str, others: Sequence[str]) -> NDArray[np.bool_]:
    shared, text = np.zeros(len(sequence), bool), "X".join(others)
    for start in range(len(sequence) - _SHARED_RUN + 1):
        shared[start : start + _SHARED_RUN] |= sequence[start : start + _SHARED_RUN] in text
    return shared
