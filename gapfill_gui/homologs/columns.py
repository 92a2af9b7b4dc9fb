"""A scaffold as columns to align to, with a first draft of each gap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.homologs.alignment import MERGED, Alignment, Codes, HomologSet, align
from gapfill_gui.homologs.segments import Segments, tally
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.lengths import mass_density, permitted_lengths
from gapfill_gui.sequences.residues import UNKNOWN, encode
from gapfill_gui.sequences.types import Gap, Record, Scaffold

ALIGNED_HOMOLOGS = 256
_DRAFTING_HOMOLOGS = 40
_CHEAP_GAP_OPEN = 8
_USUAL_LENGTH = 8
# Aligning costs query x homolog cells, so long scaffolds are taken a stretch at a time.
_STRETCH, _MARGIN = 600, 100


@dataclass(frozen=True)
class ScaffoldColumns:
    """Known residues and drafted gaps as columns; `spans` are the gaps' half-open columns."""

    codes: Codes
    known: NDArray[np.bool_]
    gaps: Sequence[Gap]
    spans: Sequence[tuple[int, int]]

    @classmethod
    def of(cls, scaffold: Scaffold, drafts: Sequence[Codes]) -> "ScaffoldColumns":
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
        return [i for i, gap in enumerate(self.scaffold.gaps) if gap.position in self.core]


def stretches(scaffold: Scaffold) -> Iterator[Stretch]:
    """Overlapping parts whose cores hold each residue and each gap once."""
    size = len(scaffold.residues)
    edges, text = [0], scaffold.residues.encode()
    while size - edges[-1] > _STRETCH + 2 * _MARGIN:
        # Cuts follow the residues, not their count, so that an edit moves none of the later ones.
        places = range(edges[-1] + _STRETCH // 2, edges[-1] + _STRETCH)
        edges.append(min(places, key=lambda at: crc32(text[at : at + 8])))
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


def _length_odds(gap: Gap, lengths: NDArray[np.int_]) -> NDArray[np.float64]:
    if gap.mass:
        return mass_density(gap.mass.value, lengths)
    return 1 / (20.0 + np.abs(lengths - _USUAL_LENGTH))


def wildcards(gap: Gap) -> Codes:
    lengths = permitted_lengths(gap)
    return np.full(lengths[_length_odds(gap, lengths).argmax()], UNKNOWN, np.uint8)


def _draft(
    gap: Gap, segments: Segments, weights: NDArray[np.float64], chemistry: Chemistry
) -> Codes:
    """The nearest homologs' consensus at their likeliest length."""
    if gap.mass:
        weights = weights * np.where(segments.weigh_as(gap.mass, chemistry), 30, 1)
    lengths = permitted_lengths(gap)
    votes = (lengths[:, None] == segments.lengths) @ weights + 0.02 * weights.sum()
    length = int(lengths[(votes * _length_odds(gap, lengths)).argmax()])
    threading = segments.thread(length, weights)
    counts = tally(threading.residues, np.where(threading.surplus == 0, weights, 0.2 * weights))
    return counts.argmax(axis=1).astype(np.uint8)


def align_twice(
    scaffold: Scaffold, homologs: HomologSet, germlines: Sequence[Record], chemistry: Chemistry
) -> tuple[ScaffoldColumns, Alignment]:
    """Draft the gaps from a few homologs aligned over wildcards, then align many to the draft."""
    layout = ScaffoldColumns.of(scaffold, [wildcards(gap) for gap in scaffold.gaps])
    nearest = homologs.cropped_to(layout.codes).select(layout.codes, ALIGNED_HOMOLOGS)
    if germlines:
        nearest = HomologSet([*germlines, *nearest]).select(layout.codes, ALIGNED_HOMOLOGS)
    rough = align(
        layout.codes, nearest[: _DRAFTING_HOMOLOGS if layout.gaps else 0], _CHEAP_GAP_OPEN
    )
    if rough.records:
        matches = MERGED[rough.columns()] == MERGED[layout.codes]
        identity = matches[:, layout.known].mean(axis=1)
        weights = np.exp(20 * (identity - identity.max()))
        drafts = [
            _draft(gap, Segments(rough, *span), weights, chemistry)
            for gap, span in zip(layout.gaps, layout.spans, strict=True)
        ]
        layout = ScaffoldColumns.of(scaffold, drafts)
    return layout, align(layout.codes, nearest)
