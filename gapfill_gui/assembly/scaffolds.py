"""An assembled chain as a scaffold: sure residues are known, and the others are gaps with fills."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.assembly.chains import ChainDraft, WeighedChain
from gapfill_gui.assembly.confidence import residue_chances, touched
from gapfill_gui.assembly.template import Edit
from gapfill_gui.assembly.unread import missing_chances
from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.results import Candidate, ResidueSource
from gapfill_gui.sequences.alphabet import seen_codes
from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.lengths import LONGEST_FILL
from gapfill_gui.sequences.types import Gap, Scaffold

SURE_FROM = 0.9  # by hand
# Fewer sure residues than this between two gaps are taken into one.
_SHORTEST_KNOWN = 2  # by hand
# A rival with these log-odds widens a gap that it touches, and the gap's range of lengths.
_CLOSE_RIVAL = -3.0  # by hand
# No residue of a gap this improbable is placed for sure, so its length may be off by so many.
_LOST_BELOW, _LOST_LENGTHS = 0.5, 0.3  # by hand
# Where no read crosses a gap, it is longer than its range with this chance.
_BEYOND_RANGE = 0.05  # by hand
_LISTED_FILLS = 10


@dataclass(frozen=True)
class AssembledChain:
    """A scaffold, the probability of each of its known residues, and each gap's ranked fills."""

    scaffold: Scaffold
    probabilities: tuple[float, ...]
    fills: tuple[tuple[Candidate, ...], ...]


def as_scaffold(chain: WeighedChain, name: str, draft: ChainDraft) -> AssembledChain:
    spelling = _Spelling(chain, missing_chances(draft))
    known, gaps, fills = np.ones(len(chain.sequence), bool), [], []
    for start, stop in spelling.doubtful_spans():
        known[start:stop] = False
        fills.append(spelling.fills(start, stop))
        gaps.append(Gap(int(known[:start].sum()), spelling.lengths(start, stop)))
    residues = "".join(np.array(list(spelling.letters))[known])
    scaffold = Scaffold(name, residues, tuple(gaps), description=draft.origin)
    return AssembledChain(scaffold, tuple(spelling.chances[known].tolist()), tuple(fills))


class _Spelling:
    """A chain with its I and L chosen, and each residue's probability."""

    def __init__(self, chain: WeighedChain, missing: Doubles) -> None:
        self._chain = chain
        self._most_missing = (missing > _BEYOND_RANGE).sum(axis=1)
        unbroken = 1 - np.maximum(missing[:, 0], np.append(missing[1:, 0], 0))
        letters = np.array(list(chain.sequence))
        isoleucine = np.where(letters == "L", chain.isoleucine, 0)
        self.letters = "".join(np.where(isoleucine > 0.5, "I", letters))
        self._right_isomer = np.maximum(isoleucine, 1 - isoleucine)
        self._right_mass = np.min([residue_chances(chain), chain.ceilings, unbroken], axis=0)
        self.chances: Doubles = self._right_mass * self._right_isomer
        places = np.arange(len(letters))
        self._is_read = chain.pileup.votes[places, seen_codes(chain.sequence)] > 0

    def doubtful_spans(self) -> list[tuple[int, int]]:
        doubtful = self.chances < SURE_FROM
        for edit, log_odds in self._chain.rivals.items():
            if log_odds > _CLOSE_RIVAL and doubtful[touched(edit)].any():
                doubtful[touched(edit)] = True
        for start, stop in _runs(self._chain.pileup.votes.sum(axis=1) == 0):
            doubtful[start:stop] |= stop - start <= LONGEST_FILL
        for start, stop in _runs(~doubtful):
            doubtful[start:stop] = stop - start < _SHORTEST_KNOWN
        if doubtful.all():
            # A scaffold needs a known residue.
            doubtful[self.chances.argmax()] = False
        return list(_runs(doubtful))

    def lengths(self, start: int, stop: int) -> tuple[int, int]:
        close = [text for text, odds in self._rivals(start, stop) if odds > np.exp(_CLOSE_RIVAL)]
        lengths = [stop - start, *map(len, close)]
        slack = int(_LOST_LENGTHS * (self._right_mass[start:stop] < _LOST_BELOW).sum())
        longest = stop - start + int(self._most_missing[start : stop + 1].max())
        return max(min(lengths) - slack, 1), max(max(lengths) + slack, min(longest, LONGEST_FILL))

    def fills(self, start: int, stop: int) -> tuple[Candidate, ...]:
        """The chain's own residues first. Its rivals share what probability that leaves."""
        chances = self._right_mass[start:stop]
        # Neighbours' errors go together, so the whole is between their product and their least.
        best = float(
            np.sqrt(chances.prod() * chances.min()) * self._right_isomer[start:stop].prod()
        )
        odds = dict(self._rivals(start, stop))
        scale = min(best, (1 - best) / max(sum(odds.values()), 1e-9))
        sources = [ResidueSource.READS if r else ResidueSource.HOMOLOGS for r in self._is_read]
        own, expected = self.letters[start:stop], self._chain.expects_leucine[start:stop]
        first = Candidate(
            own,
            MassScale().weigh(own),
            probability=best,
            residue_probabilities=tuple(self.chances[start:stop].tolist()),
            sources=tuple(sources[start:stop]),
            open_leucines=tuple(at for at, r in enumerate(own) if r in "IL" and not expected[at]),
        )
        others = sorted(odds, key=lambda text: -odds[text])[: _LISTED_FILLS - 1]
        return first, *(
            Candidate(t, MassScale().weigh(t), probability=scale * odds[t]) for t in others
        )

    def _rivals(self, start: int, stop: int) -> Iterator[tuple[str, float]]:
        """Other fills of a span, with their odds against the chain's own."""
        edits = {edit: np.exp(min(log_odds, 0)) for edit, log_odds in self._chain.rivals.items()}
        for place in range(start, stop):
            if isomer := {"I": "L", "L": "I"}.get(self.letters[place]):
                edits[Edit(place, place + 1, isomer)] = 1 / self._right_isomer[place] - 1
        for (first, last, middle), odds in edits.items():
            if start <= first and last <= stop:
                text = self.letters[start:first] + middle + self.letters[last:stop]
                if text:
                    yield text, float(odds)


def _runs(marked: NDArray[np.bool_]) -> Iterator[tuple[int, int]]:
    """The half-open spans in which all are marked."""
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).tolist()
    return zip(edges[::2], edges[1::2], strict=True)
