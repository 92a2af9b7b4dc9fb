"""The best sequence along a template, and the rivals that it has in each place.

A beam search runs from each end. What either proposes is weighed in both directions, since a read
vouches for a residue only after it has matched a few before it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gapfill_gui.assembly.beam import READ_WEIGHT, residue_log_odds, spell_along
from gapfill_gui.assembly.edits import carried, differences, edit_between, edited
from gapfill_gui.assembly.placing import Sample
from gapfill_gui.assembly.template import INSERTED, AlignedSequence, Edit, Template
from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.reads.walk import CONTEXT, ReadWalk, log_odds_along
from gapfill_gui.sequences.alphabet import LOG_BACKGROUND, seen_codes

# An edit is scored together with this many residues beyond it.
_FLANK = 7  # by hand
# Where the two searches differ, so many joins of one's start to the other's end are tried.
_JOINS = 16  # by hand
_MOST_ROUNDS = 6  # by hand
# In nats behind the sequence: where a rival is forgotten.
_RIVAL_MARGIN = 12.0  # by hand
# Iodoacetamide also reacts with other residues than cysteine, and adds what a glycine weighs. Then
# every read of the place has a G too many, so reads can give one G no more than these log-odds.
# That is more than an insertion costs in a CDR, and less than it does in a framework.
_MOST_FOR_A_GLYCINE = 10.0  # by hand


@dataclass(frozen=True, eq=False)
class Setting:
    """Where a search takes place: a template, reads, and what is known on each side of it."""

    template: Template
    sample: Sample
    before: str = ""
    after: str = ""


@dataclass(frozen=True, eq=False)
class Draft:
    """A sequence, with I as L, and the log-odds of each rival edit against it.

    `contested` has the same of stretches that may be another chain's, with that chain's in their
    place.
    """

    setting: Setting
    sequence: str
    rivals: dict[Edit, float]
    contested: dict[Edit, float] = field(default_factory=dict)

    def after(self, before: str) -> "Draft":
        """The same draft, with this known to come before it."""
        return replace(self, setting=replace(self.setting, before=before))

    @cached_property
    def aligned(self) -> AlignedSequence:
        return AlignedSequence(self.setting.template, self.sequence)

    @cached_property
    def read_log_odds(self) -> Doubles:
        """[direction, place]: forward, and backward."""
        setting, index = self.setting, self.setting.sample.index
        forward = residue_log_odds(index, setting.before, self.sequence, False)
        backward = residue_log_odds(index, setting.after[::-1], self.sequence[::-1], True)
        return np.array([forward, backward[::-1]])

    @cached_property
    def support(self) -> Doubles:
        """The probability of each residue by the reads alone, from its better side."""
        return np.exp(self.read_log_odds.max(axis=0) + LOG_BACKGROUND[seen_codes(self.sequence)])


def search(setting: Setting, progress: Progress = UNWATCHED, earlier: Draft | None = None) -> Draft:
    """The sequence that best fits both the template and the reads.

    What an `earlier` draft had, and its rivals, are tried again.
    """
    template, index = setting.template, setting.sample.index
    forward, variants = spell_along(template, index, setting.before, False, progress)
    edits = {edit_between(forward, variant) for variant in set(variants)}
    mirrored, variants = spell_along(template, index, setting.after[::-1], True, progress)
    backward = mirrored[::-1]
    edits |= carried({edit_between(backward, text[::-1]) for text in variants}, backward, forward)
    draft = Draft(setting, forward, {})
    edits |= set(_joins(draft, Draft(setting, backward, {})))
    edits |= set(_without_inserted_glycines(draft))
    if earlier:
        edits |= carried(earlier.rivals, earlier.sequence, forward)
    return polished(draft, edits, progress)


def polished(draft: Draft, edits: set[Edit], progress: Progress = UNWATCHED) -> Draft:
    """The draft after those edits that improve it, with the others as its rivals."""
    for rounds_left in reversed(range(_MOST_ROUNDS)):
        progress.check()
        tried = sorted(carried(edits, draft.sequence, draft.sequence))
        gains = dict(zip(tried, _gains(draft, tried).tolist(), strict=True))
        rivals = {edit: gain for edit, gain in gains.items() if gain > -_RIVAL_MARGIN}
        better = _far_apart(sorted((e for e in rivals if gains[e] > 0), key=lambda e: -gains[e]))
        if not better or not rounds_left:
            break
        sequence = edited(draft.sequence, better)
        # A rival near a change may be worth more than before, whatever it was worth.
        near = {edit for edit in tried if len(_far_apart([*better, edit])) == len(better)}
        edits = carried({*rivals, *near}, draft.sequence, sequence)
        draft = Draft(draft.setting, sequence, {})
    return Draft(draft.setting, draft.sequence, rivals)


def _far_apart(edits: Sequence[Edit]) -> list[Edit]:
    """The first edit, and each later one whose score those kept before it do not touch."""
    kept: list[Edit] = []
    for edit in edits:
        if all(edit.start > o.stop + _FLANK or o.start > edit.stop + _FLANK for o in kept):
            kept.append(edit)
    return kept


def _gains(draft: Draft, edits: Sequence[Edit]) -> Doubles:
    """The log-odds of each edit: the template's, and the mean of the reads' in both directions."""
    if not edits:
        return np.zeros(0)
    setting, sequence = draft.setting, draft.sequence
    unchanged = [Edit(start, stop, sequence[start:stop]) for start, stop, _ in edits]
    versions = list(dict.fromkeys([*edits, *unchanged]))
    whole, offset = setting.before + sequence + setting.after, len(setting.before)
    parts = [
        (whole[: offset + start][-CONTEXT:], middle, whole[offset + stop :][:CONTEXT])
        for start, stop, middle in versions
    ]
    mirrored = [(right[::-1], middle[::-1], left[::-1]) for left, middle, right in parts]
    reads = _log_odds(setting.sample.index, parts, False) + _log_odds(
        setting.sample.index, mirrored, True
    )
    scores = np.column_stack([READ_WEIGHT * reads / 2, draft.aligned.log_weights(versions)])
    score_of = dict(zip(versions, scores, strict=True))
    pairs = list(zip(edits, unchanged, strict=True))
    of_reads, of_template = np.transpose([score_of[new] - score_of[old] for new, old in pairs])
    changes = np.array([(old.replacement, new.replacement) for new, old in pairs])
    adds, drops = ((changes == change).all(axis=1) for change in (("", "G"), ("G", "")))
    of_reads[adds] = of_reads[adds].clip(max=_MOST_FOR_A_GLYCINE)
    of_reads[drops] = of_reads[drops].clip(min=-_MOST_FOR_A_GLYCINE)
    return of_reads + of_template


def _log_odds(index: ReadIndex, parts: Sequence[tuple[str, str, str]], backward: bool) -> Doubles:
    """Of each middle and the start of the flank after it, given the flank before it."""
    walk = ReadWalk.after(index, [before for before, _, _ in parts], backward)
    texts = [(middle + after[:_FLANK]) or "X" for _, middle, after in parts]
    return log_odds_along(walk, texts).sum(axis=1)


def _without_inserted_glycines(draft: Draft) -> Iterator[Edit]:
    """No search proposes these if all the reads have the G."""
    for place in np.flatnonzero(draft.aligned.columns == INSERTED).tolist():
        if draft.sequence[place] == "G":
            yield Edit(place, place + 1, "")


def _joins(forward: Draft, backward: Draft) -> Iterator[Edit]:
    """Edits of the forward search's sequence that end as the backward one's does.

    Where reads reach into a loop from both sides and do not meet, each search finds only its own.
    """
    for ours, theirs in differences(forward.sequence, backward.sequence):
        left, right = forward.sequence[ours], backward.sequence[theirs]
        of_left = np.r_[0, np.cumsum(forward.read_log_odds[0, ours])]
        of_right = np.r_[np.cumsum(backward.read_log_odds[1, theirs][::-1])[::-1], 0]
        kept = ours.start + np.arange(len(left) + 1)
        taken = theirs.start + np.arange(len(right) + 1)
        scores = READ_WEIGHT * (of_left[:, None] + of_right)
        scores += forward.aligned.log_weights_joined(kept, backward.aligned, taken)
        for cell in np.argsort(-scores, axis=None)[:_JOINS].tolist():
            i, j = divmod(cell, len(taken))
            yield Edit(ours.start + i, ours.stop, right[j:])
