"""Known residues that homologs suggest were misread.

A real mutation changes the mass, and a misreading does not: only changes of equal mass are put
forward. How error-prone the scaffold is, is judged from all its suspect stretches together.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.filling.error_rates import ErrorRates
from gapfill_gui.filling.flags import Audit, Flag
from gapfill_gui.filling.mosaic.features import GapView
from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.filling.mosaic.gap_model import GapModel, is_plain
from gapfill_gui.filling.mosaic.unusual import ColumnComparison
from gapfill_gui.filling.results import SUGGESTED_FROM, Correction
from gapfill_gui.homologs.columns import Stretch, stretches
from gapfill_gui.homologs.segments import Segments, tally
from gapfill_gui.sequences.alphabet import MERGED
from gapfill_gui.sequences.residues import ISOLEUCINE, LEUCINE, merge_isoleucine
from gapfill_gui.sequences.types import Scaffold

# The nearest homologs, this many, propose rewrites of blocks up to this long.
_PROPOSING_HOMOLOGS = 12  # by hand
_LONGEST_BLOCK = 6  # by hand
# In Da.
_EQUAL_MASS = 0.02  # by hand
# Misreadings a residue in a checked, a good and a raw de novo sequence, and how common each is.
_MISREADINGS = ErrorRates(rates=(1e-4, 3e-3, 2e-2), shares=(0.5, 0.3, 0.2))  # by hand
# The rates are those of swapped neighbours. All kinds of misreading together count as this many.
_KINDS_OF_MISREADING = 2  # by hand
# Beside a swap: how common another block of two is, and the factor for each further residue.
# The longer a block, the more ways there are to misread it, each of them rarer.
_BLOCK_SHARE = 0.3  # by hand
_LONGER_BLOCK_FACTOR = 0.2  # by hand
# The prior that a scaffold with only I, or only L, writes that letter for both.
_ONE_LETTER_PRIOR = 0.2  # by hand
# An I or L is looked into if more than this share of the near homologs have the other.
_CONTRARY_SHARE = 0.1  # by hand


@dataclass(frozen=True)
class _Suspect:
    """A change under consideration. Homologs make it `odds` times likelier than what is written."""

    change: Correction
    odds: float


class _StretchCheck:
    """Finds the suspect places of one stretch. `offset` makes its positions the scaffold's."""

    def __init__(self, filler: MosaicFiller, stretch: Stretch, offset: int) -> None:
        self._filler, self._stretch, self._offset = filler, stretch, offset
        self._aligned = filler.align(stretch.scaffold)
        # The column of each known residue.
        self._columns = np.flatnonzero(self._aligned.layout.known).tolist()
        self._residues = stretch.scaffold.residues
        self._modified = {placed.position for placed in stretch.scaffold.modifications}

    def _model(self, start: int, stop: int) -> GapModel:
        """The network's prior for some known residues, as if they were a gap."""
        view = GapView(self._aligned, self._columns[start], self._columns[stop - 1] + 1)
        return GapModel(self._filler.network, view, np.arange(1, 2 * _LONGEST_BLOCK + 1))

    def _change(self, start: int, stop: int, text: str, reason: str) -> Correction:
        return Correction(start + self._offset, stop + self._offset, text, 0, reason)

    def unusual(self) -> Audit:
        """The stretch's flags, and those of its residues that no homolog covers."""
        compared, core = ColumnComparison(self._aligned), self._stretch.positions
        flags = (
            replace(flag, start=flag.start + self._offset, stop=flag.stop + self._offset)
            for flag in (*compared.flags(), *compared.leucine_flags())
            if flag.start in core
        )
        covered = compared.covered[self._columns][core.start : core.stop]
        bare = np.flatnonzero(~covered) + core.start + self._offset
        return Audit(flags=tuple(flags), unchecked=tuple(bare.tolist()))

    def as_i_or_l(self, at: int) -> tuple[float, float]:
        """The probabilities of an I and of an L at a position of the stretch."""
        as_i, as_l = self._model(at, at + 1).probabilities(["I", "L"]).tolist()
        return as_i, as_l

    def leucines(self, letters: str, progress: Progress) -> Iterator[_Suspect]:
        """Residues written with one of `letters` that the nearest homologs spell otherwise."""
        votes = tally(self._aligned.residues, self._aligned.nearness)[self._columns]
        for at in self._stretch.positions:
            if (written := self._residues[at]) not in letters:
                continue
            for_i, for_l = votes[at, ISOLEUCINE], votes[at, LEUCINE]
            contrary = {"I": for_l, "L": for_i, "J": for_i + for_l}[written]
            if contrary <= _CONTRARY_SHARE * (for_i + for_l):
                continue
            progress.check()
            as_i, as_l = self.as_i_or_l(at)
            to_i = written == "L" or (written == "J" and as_i >= as_l)
            letter, chance = ("I", as_i) if to_i else ("L", as_l)
            reason = f"Mass cannot tell I from L, and homologs have {letter} here"
            yield _Suspect(
                self._change(at, at + 1, letter, reason), chance / (as_i + as_l - chance)
            )

    def _rewrites(self) -> dict[tuple[int, int], set[str]]:
        """Short blocks, each end a mismatch, where a near homolog holds the same mass."""
        aligned, columns = self._aligned, self._columns
        nearest = np.argsort(-aligned.nearness, kind="stable")[:_PROPOSING_HOMOLOGS]
        differs = (MERGED[aligned.residues[nearest]] != MERGED[aligned.layout.codes])[:, columns]
        found = {}
        for start in self._stretch.positions:
            for stop in range(start + 1, min(start + _LONGEST_BLOCK, len(columns)) + 1):
                crosses_gap = columns[stop - 1] - columns[start] >= stop - start
                if crosses_gap or stop - 1 in self._modified:
                    break
                rows = nearest[differs[:, start] & differs[:, stop - 1]].tolist()
                if rows and (texts := self._of_equal_mass(start, stop, rows)):
                    found[start, stop] = texts
        return found

    def _of_equal_mass(self, start: int, stop: int, rows: Sequence[int]) -> set[str]:
        """What the homologs `rows` hold in place of a block, if it is different and as heavy."""
        written = merge_isoleucine(self._residues[start:stop])
        if not is_plain(written):
            return set()
        weigh = self._filler.chemistry.scale().weigh
        span = self._columns[start], self._columns[stop - 1] + 1
        held = set(map(Segments(self._aligned.alignment, *span).text, rows))
        mass = weigh(written)
        return {
            text
            for text in filter(is_plain, held)
            if abs(weigh(text) - mass) <= _EQUAL_MASS and merge_isoleucine(text) != written
        }

    def blocks(self, progress: Progress) -> Iterator[_Suspect]:
        """Blocks that may have been misread as others of the same mass."""
        for (start, stop), rewrites in self._rewrites().items():
            progress.check()
            written, texts = merge_isoleucine(self._residues[start:stop]), sorted(rewrites)
            chances = self._model(start, stop).probabilities([written, *texts], either_leucine=True)
            as_written, *others = chances.tolist()
            for text, chance in zip(texts, others, strict=True):
                share, kind = _misreading(written, text)
                change = self._change(start, stop, text, f"{kind}: homologs have {text} here")
                yield _Suspect(change, share * chance / as_written)


def _misreading(written: str, true: str) -> tuple[float, str]:
    """How common such a misreading is, beside swapped neighbours, and what to call it."""
    if len(true) == 2 and merge_isoleucine(true) == written[::-1]:
        return 1, "Swapped neighbours"
    further = max(len(true), len(written)) - 2
    return _BLOCK_SHARE * _LONGER_BLOCK_FACTOR**further, "A block of equal mass"


def _judge_blocks(suspects: Sequence[_Suspect], residues: int) -> list[Correction]:
    """Each block's change with its probability, in a scaffold of so many residues."""
    changes = [suspect.change for suspect in suspects]
    rivals = np.array([[_overlap(a, b) for b in changes] for a in changes], bool)
    probabilities = _MISREADINGS.probabilities(
        np.array([suspect.odds for suspect in suspects]),
        _KINDS_OF_MISREADING * residues,
        rivals.reshape(len(changes), len(changes)),
    ).tolist()
    return [replace(c, probability=p) for c, p in zip(changes, probabilities, strict=True)]


def _judge_leucines(suspects: Sequence[_Suspect], residues: str) -> list[Correction]:
    """Each I/L change with its probability.

    A short sequence may truly lack I or L; one that homologs often contradict does not.
    """
    against = sum(np.log1p(s.odds) for s in suspects if residues[s.change.start] != "J")
    one_letter = 1 / (1 + np.exp(-against) * (1 - _ONE_LETTER_PRIOR) / _ONE_LETTER_PRIOR)
    judged = []
    for suspect in suspects:
        undecided = 1 if residues[suspect.change.start] == "J" else one_letter
        probability = float(undecided * suspect.odds / (1 + suspect.odds))
        judged.append(replace(suspect.change, probability=probability))
    return judged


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
) -> Audit:
    """The corrections that homologs suggest, none overlapping another, and what is unusual.

    I and L are exchanged only in a scaffold that uses one letter for both.
    """
    letters = "J" if {"I", "L"} <= set(scaffold.residues) else "IJL"
    blocks: list[_Suspect] = []
    leucines: list[_Suspect] = []
    flags: list[Flag] = []
    unchecked: tuple[int, ...] = ()
    done = 0
    for stretch in stretches(scaffold):
        progress.report(done, len(scaffold.residues), "Checking the known residues")
        check = _StretchCheck(filler, stretch, done - stretch.core.start)
        blocks += check.blocks(progress)
        leucines += check.leucines(letters, progress)
        found = check.unusual()
        flags += found.flags
        done, unchecked = done + len(stretch.core), unchecked + found.unchecked
    judged = sorted(_judge_blocks(blocks, len(scaffold.residues)), key=lambda c: -c.probability)
    judged += _judge_leucines(leucines, scaffold.residues)
    likely = [change for change in judged if change.probability >= SUGGESTED_FROM]
    return Audit(without_overlaps(likely), tuple(flags), unchecked)


def isoleucine_log_odds(filler: MosaicFiller, scaffold: Scaffold) -> Doubles:
    """By known residue: the log-odds of I against L that homologs give each J. Elsewhere 0."""
    log_odds, done = np.zeros(len(scaffold.residues)), 0
    for stretch in stretches(scaffold):
        offset, part = done - stretch.core.start, stretch.scaffold.residues
        if open_places := [at for at in stretch.positions if part[at] == "J"]:
            check = _StretchCheck(filler, stretch, offset)
            for at in open_places:
                log_odds[at + offset] = np.log(np.divide(*check.as_i_or_l(at)))
        done += len(stretch.core)
    return log_odds
