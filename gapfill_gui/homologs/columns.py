"""A scaffold as columns to align to, with a first draft of each gap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.homologs.alignment import Alignment, HomologSet, align
from gapfill_gui.homologs.segments import Segments, tally
from gapfill_gui.sequences.alphabet import MERGED
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.lengths import mass_density, permitted_lengths
from gapfill_gui.sequences.residues import UNKNOWN, Codes, encode
from gapfill_gui.sequences.types import Gap, Record, Scaffold

# How many homologs are aligned to the drafted scaffold, and how many draft it.
ALIGNED_HOMOLOGS = 256  # by hand, refit
_DRAFTING_HOMOLOGS = 40  # by hand, refit
# The cost of opening an indel while the gaps' lengths are only guessed.
_DRAFTING_GAP_OPEN = 8  # by hand, refit
# A homolog's weight falls by a factor of e for each 1/20 of identity that it is behind the best.
IDENTITY_SHARPNESS = 20  # by hand, refit
# In a draft, what a homolog's weight is multiplied by if it has the gap's mass, or another length.
_RIGHT_MASS_FACTOR = 30  # by hand, refit
_OTHER_LENGTH_FACTOR = 0.2  # by hand, refit
# The share of all homologs' weight that any length gets, though no homolog has it.
_LENGTH_PSEUDOCOUNT = 0.02  # by hand, refit
# Without a mass, the likeliest length of a gap, and how far from it the odds have halved.
_USUAL_LENGTH = 8  # by hand, refit
_LENGTH_HALF_WIDTH = 20.0  # by hand, refit
# Aligning costs query x homolog cells, so long scaffolds are taken a stretch at a time: up to
# this many residues, with a margin on each side.
_STRETCH = 600  # by hand
_MARGIN = 100  # by hand
# The residues whose hash decides where a stretch ends.
_HASHED = 8  # by hand


@dataclass(frozen=True)
class ScaffoldColumns:
    """Known residues and drafted gaps as columns; `spans` are the gaps' half-open columns."""

    codes: Codes
    known: NDArray[np.bool_]
    gaps: Sequence[Gap]
    spans: Sequence[tuple[int, int]]

    @classmethod
    def of(cls, scaffold: Scaffold, drafts: Sequence[Codes]) -> "ScaffoldColumns":
        """`drafts` has the residues to put in each gap."""
        sizes = [len(draft) for draft in drafts]
        positions = np.array([gap.position for gap in scaffold.gaps], int)
        places = np.repeat(positions, sizes)
        known = encode(scaffold.residues)
        stops = (positions + np.cumsum(sizes, dtype=int)).tolist()
        return cls(
            np.insert(known, places, np.concatenate([known[:0], *drafts])),
            np.insert(np.ones(len(known), bool), places, False),
            scaffold.gaps,
            [(stop - size, stop) for stop, size in zip(stops, sizes, strict=True)],
        )


@dataclass(frozen=True)
class Stretch:
    """A part of a scaffold. It answers for the positions in `core`; the rest is margin."""

    scaffold: Scaffold
    core: range

    @property
    def gaps(self) -> list[int]:
        """The indices of the gaps in the core."""
        return [i for i, gap in enumerate(self.scaffold.gaps) if gap.position in self.core]

    @property
    def positions(self) -> range:
        """Those of the known residues in the core, which may also hold the place after the last."""
        return range(self.core.start, min(self.core.stop, len(self.scaffold.residues)))


def stretches(scaffold: Scaffold) -> Iterator[Stretch]:
    """Overlapping parts whose cores hold each residue and each gap once."""
    size = len(scaffold.residues)
    edges, text = [0], scaffold.residues.encode()
    while size - edges[-1] > _STRETCH + 2 * _MARGIN:
        # Cuts follow the residues, not their count, so that an edit moves none of the later ones.
        places = range(edges[-1] + _STRETCH // 2, edges[-1] + _STRETCH)
        edges.append(min(places, key=lambda at: crc32(text[at : at + _HASHED])))
    for first, last in pairwise([*edges, size + 1]):
        start, stop = max(0, first - _MARGIN), min(size, last + _MARGIN)
        gaps = (g for g in scaffold.gaps if start <= g.position <= stop)
        modifications = (m for m in scaffold.modifications if start <= m.position < stop)
        part = Scaffold(
            scaffold.name,
            scaffold.residues[start:stop],
            tuple(replace(gap, position=gap.position - start) for gap in gaps),
            tuple(replace(placed, position=placed.position - start) for placed in modifications),
        )
        yield Stretch(part, range(first - start, last - start))


def length_odds(gap: Gap, lengths: NDArray[np.int_]) -> NDArray[np.float64]:
    """How likely the gap is to have each of these lengths, up to a common factor."""
    if gap.mass:
        return mass_density(gap.mass.value, lengths)
    return 1 / (_LENGTH_HALF_WIDTH + np.abs(lengths - _USUAL_LENGTH))


def wildcards(gap: Gap) -> Codes:
    """Unknown residues, as many as the gap most likely has."""
    lengths = permitted_lengths(gap)
    return np.full(lengths[length_odds(gap, lengths).argmax()], UNKNOWN, np.uint8)


def with_wildcards(scaffold: Scaffold) -> ScaffoldColumns:
    return ScaffoldColumns.of(scaffold, [wildcards(gap) for gap in scaffold.gaps])


def _draft(
    gap: Gap, segments: Segments, weights: NDArray[np.float64], chemistry: Chemistry
) -> Codes:
    """The nearest homologs' consensus at their likeliest length."""
    if gap.mass:
        weights = weights * np.where(segments.have_mass(gap.mass, chemistry), _RIGHT_MASS_FACTOR, 1)
    lengths = permitted_lengths(gap)
    votes = (lengths[:, None] == segments.lengths) @ weights + _LENGTH_PSEUDOCOUNT * weights.sum()
    length = int(lengths[(votes * length_odds(gap, lengths)).argmax()])
    threading = segments.thread(length, weights)
    weights = np.where(threading.surplus == 0, weights, _OTHER_LENGTH_FACTOR * weights)
    return tally(threading.residues, weights).argmax(axis=1).astype(np.uint8)


@dataclass(frozen=True)
class RoughAlignment:
    """A scaffold's `nearest` homologs, the first few aligned over wildcards in place of its gaps.

    `weights` favour the aligned ones that are most like the scaffold. Chemistry plays no part.
    """

    scaffold: Scaffold
    nearest: Sequence[Record]
    layout: ScaffoldColumns
    alignment: Alignment
    weights: NDArray[np.float64]

    @classmethod
    def of(
        cls, scaffold: Scaffold, homologs: HomologSet, germlines: Sequence[Record]
    ) -> "RoughAlignment":
        layout = with_wildcards(scaffold)
        nearest = homologs.cropped_to(layout.codes).select(layout.codes, ALIGNED_HOMOLOGS)
        if germlines:
            nearest = HomologSet([*germlines, *nearest]).select(layout.codes, ALIGNED_HOMOLOGS)
        drafting = nearest[:_DRAFTING_HOMOLOGS] if layout.gaps else []
        rough, weights = align(layout.codes, drafting, _DRAFTING_GAP_OPEN), np.zeros(0)
        if rough.records:
            matches = MERGED[rough.columns()] == MERGED[layout.codes]
            identity = matches[:, layout.known].mean(axis=1)
            weights = np.exp(IDENTITY_SHARPNESS * (identity - identity.max()))
        return cls(scaffold, nearest, layout, rough, weights)

    def segments(self, gap_index: int) -> Segments:
        return Segments(self.alignment, *self.layout.spans[gap_index])

    def drafted(self, chemistry: Chemistry) -> ScaffoldColumns:
        """The gaps as the aligned homologs have them, or as wildcards if there are none."""
        if not self.alignment.records:
            return self.layout
        drafts = [
            _draft(gap, self.segments(index), self.weights, chemistry)
            for index, gap in enumerate(self.layout.gaps)
        ]
        return ScaffoldColumns.of(self.scaffold, drafts)

    def refined(self, chemistry: Chemistry) -> tuple[ScaffoldColumns, Alignment]:
        """Draft the gaps from the aligned homologs, then align all the nearest to the draft."""
        layout = self.drafted(chemistry)
        return layout, align(layout.codes, self.nearest)


def align_twice(
    scaffold: Scaffold, homologs: HomologSet, germlines: Sequence[Record], chemistry: Chemistry
) -> tuple[ScaffoldColumns, Alignment]:
    """Draft the gaps from a few homologs aligned over wildcards, then align many to the draft."""
    return RoughAlignment.of(scaffold, homologs, germlines).refined(chemistry)
