"""Known residues that homologs suggest were misread.

A real mutation changes the mass, and a misreading does not: only changes of equal mass are put
forward. How error-prone the scaffold is, is judged from all its suspect stretches together.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.filling.mosaic.features import GapView, HomologFeatures
from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.filling.mosaic.gap_model import GapModel, is_plain
from gapfill_gui.filling.results import SUGGESTED_FROM, Correction
from gapfill_gui.homologs.alignment import MERGED
from gapfill_gui.homologs.columns import Stretch, stretches
from gapfill_gui.homologs.segments import Segments, tally
from gapfill_gui.sequences.residues import ALPHABET, merge_isoleucine
from gapfill_gui.sequences.types import Scaffold

_ADVISERS, _LONGEST_BLOCK = 12, 6
_EQUAL_MASS = 0.02
# Misreadings a residue, in a checked, a good and a raw de novo sequence, and how common each is.
_ERROR_RATES, _RATE_PRIOR = np.array([1e-4, 3e-3, 2e-2]), np.array([0.5, 0.3, 0.2])
_ONE_LETTER_PRIOR = 0.2
_LEUCINE_REASON = "Mass cannot tell I from L, and homologs have {} here"


@dataclass(frozen=True)
class _Suspect:
    """`odds` is how much likelier homologs make the change than what is written."""

    change: Correction
    odds: float


class _Reviewer:
    """The suspect places of one stretch, in the whole scaffold's positions."""

    def __init__(self, filler: MosaicFiller, stretch: Stretch, offset: int) -> None:
        self._filler, self._stretch, self._offset = filler, stretch, offset
        self._kinship: HomologFeatures = filler.kinship(stretch.scaffold)
        self._columns = np.flatnonzero(self._kinship.layout.known).tolist()
        self._residues = stretch.scaffold.residues
        self._fixed = {placed.position for placed in stretch.scaffold.modifications}

    def _probabilities(self, start: int, stop: int, texts: list[str], either: bool) -> list[float]:
        view = GapView(self._kinship, self._columns[start], self._columns[stop - 1] + 1)
        model = GapModel(self._filler.network, view, np.arange(1, 2 * _LONGEST_BLOCK + 1))
        return model.probabilities(texts, either).tolist()

    def _change(self, start: int, stop: int, text: str, reason: str) -> Correction:
        return Correction(start + self._offset, stop + self._offset, text, 0, reason)

    def leucines(self, letters: str, progress: Progress) -> Iterator[_Suspect]:
        """Residues written with one of `letters` that the nearest homologs spell otherwise."""
        votes = tally(self._kinship.columns, self._kinship.nearness)[self._columns]
        for at in self._stretch.core[: len(self._residues) - self._stretch.core.start]:
            if (written := self._residues[at]) not in letters:
                continue
            for_i, for_l = (votes[at, ALPHABET.index(letter)] for letter in "IL")
            if {"I": for_l, "L": for_i}.get(written, for_i + for_l) <= 0.1 * (for_i + for_l):
                continue
            progress.check()
            chances = dict(
                zip("IL", self._probabilities(at, at + 1, ["I", "L"], False), strict=True)
            )
            other = {"I": "L", "L": "I"}.get(written) or max("IL", key=chances.__getitem__)
            change = self._change(at, at + 1, other, _LEUCINE_REASON.format(other))
            yield _Suspect(change, chances[other] / (sum(chances.values()) - chances[other]))

    def _rewrites(self) -> dict[tuple[int, int], set[str]]:
        """Short blocks, each end a mismatch, where a near homolog holds the same mass."""
        kinship, columns, chemistry = self._kinship, self._columns, self._filler.chemistry
        scale = chemistry.scale()
        found: dict[tuple[int, int], set[str]] = {}
        advisers = np.argsort(-kinship.nearness, kind="stable")[:_ADVISERS]
        differs = (MERGED[kinship.columns[advisers]] != MERGED[kinship.layout.codes])[:, columns]
        for start in self._stretch.core[: len(columns) - self._stretch.core.start]:
            for stop in range(start + 1, min(start + _LONGEST_BLOCK, len(columns)) + 1):
                first, last = columns[start], columns[stop - 1]
                if last - first >= stop - start or stop - 1 in self._fixed:
                    break
                rows = advisers[differs[:, start] & differs[:, stop - 1]].tolist()
                written = self._residues[start:stop]
                if not rows or not is_plain(merge_isoleucine(written)):
                    continue
                segments, mass = Segments(kinship.alignment, first, last + 1), scale.weigh(written)
                for text in filter(is_plain, set(map(segments.text, rows))):
                    near = abs(scale.weigh(text) - mass) <= _EQUAL_MASS
                    if near and merge_isoleucine(text) != merge_isoleucine(written):
                        found.setdefault((start, stop), set()).add(text)
        return found

    def blocks(self, progress: Progress) -> Iterator[_Suspect]:
        for (start, stop), rewrites in self._rewrites().items():
            progress.check()
            written, texts = merge_isoleucine(self._residues[start:stop]), sorted(rewrites)
            as_written, *others = self._probabilities(start, stop, [written, *texts], True)
            for text, chance in zip(texts, others, strict=True):
                swapped = len(text) == 2 and merge_isoleucine(text) == written[::-1]
                # The longer a block, the more ways there are to misread it, each of them rarer.
                share = 1 if swapped else 0.3 * 0.2 ** (max(len(text), len(written)) - 2)
                reason = "Swapped neighbours" if swapped else "A block of equal mass"
                change = self._change(start, stop, text, f"{reason}: homologs have {text} here")
                yield _Suspect(change, share * chance / as_written)


def _judge_blocks(suspects: Sequence[_Suspect], residues: int) -> list[Correction]:
    odds = np.array([suspect.odds for suspect in suspects])[:, None] * _ERROR_RATES
    rivals = np.array([[_overlap(a.change, b.change) for b in suspects] for a in suspects], float)
    rivals = rivals.reshape(len(suspects), len(suspects))
    contest = rivals @ odds
    # Rival readings of one place count once between them.
    support = (np.log1p(contest) / rivals.sum(axis=1, keepdims=True)).sum(axis=0)
    rates = np.log(_RATE_PRIOR) + support - 2 * residues * _ERROR_RATES
    chances = odds / (1 + contest) @ np.exp(rates - np.logaddexp.reduce(rates))
    return [
        replace(s.change, probability=p) for s, p in zip(suspects, chances.tolist(), strict=True)
    ]


def _judge_leucines(suspects: Sequence[_Suspect], residues: str) -> list[Correction]:
    """A short sequence may truly lack I or L; one that homologs often contradict does not."""
    against = sum(np.log1p(s.odds) for s in suspects if residues[s.change.start] != "J")
    one_letter = 1 / (1 + np.exp(-against) * (1 - _ONE_LETTER_PRIOR) / _ONE_LETTER_PRIOR)
    return [
        replace(s.change, probability=float(doubt * s.odds / (1 + s.odds)))
        for s in suspects
        for doubt in [1 if residues[s.change.start] == "J" else one_letter]
    ]


def _overlap(first: Correction, second: Correction) -> bool:
    return first.start < second.stop and second.start < first.stop


def without_overlaps(corrections: Sequence[Correction]) -> tuple[Correction, ...]:
    """Left to right, keeping the earlier listed of any two that touch the same residue."""
    kept: list[Correction] = []
    taken: set[int] = set()
    for change in corrections:
        if taken.isdisjoint(range(change.start, change.stop)):
            taken.update(range(change.start, change.stop))
            kept.append(change)
    return tuple(sorted(kept, key=lambda change: change.start))


def from_homologs(
    filler: MosaicFiller, scaffold: Scaffold, progress: Progress = UNWATCHED
) -> tuple[Correction, ...]:
    """I and L are exchanged only in a scaffold that uses one letter for both."""
    letters = "J" if {"I", "L"} <= set(scaffold.residues) else "IJL"
    blocks: list[_Suspect] = []
    leucines: list[_Suspect] = []
    done = 0
    for stretch in stretches(scaffold):
        progress.report(done, len(scaffold.residues), "Checking the known residues")
        reviewer = _Reviewer(filler, stretch, done - stretch.core.start)
        blocks += reviewer.blocks(progress)
        leucines += reviewer.leucines(letters, progress)
        done += len(stretch.core)
    judged = sorted(_judge_blocks(blocks, len(scaffold.residues)), key=lambda c: -c.probability)
    judged += _judge_leucines(leucines, scaffold.residues)
    return without_overlaps([change for change in judged if change.probability >= SUGGESTED_FROM])
