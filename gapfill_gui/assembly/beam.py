"""A beam search along a template, in one direction, with the reads as its language model."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.assembly.template import TINY, Template
from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.common.progress import Progress
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.reads.walk import ReadWalk, log_odds_along
from gapfill_gui.sequences.alphabet import LOG_BACKGROUND, VISIBLE, seen_codes
from gapfill_gui.sequences.residues import SYMBOLS, spell, word_codes

# What the reads' log-odds count for beside the template's.
READ_WEIGHT = 1.0  # by hand

_WIDTH = 40  # by hand
# At most so many of the beam are in one column, so that one path's variants cannot fill it.
_WIDTH_IN_COLUMN = 10  # by hand
# In nats behind the best: where a sequence is dropped, of all and of those in its column, and
# where it is no longer a variant.
_MARGIN = 30.0  # by hand
_COLUMN_MARGIN = 18.0  # by hand
_VARIANT_MARGIN = 9.0  # by hand
# A sequence that would lose more nats than this by ending is far from the template's end.
_CLOSING = 100.0  # by hand
# Smaller weights of states are dropped, since arithmetic on denormal numbers is slow.
_NEGLIGIBLE = 1e-30  # by hand
# For speed, a sequence is walked as pieces of this length, side by side.
_PIECE = 12  # by hand
# Sequences in one column that end in this many equal residues have the same future.
_REJOINED = 6  # by hand
# An insertion may not repeat this many residues of the chain or of its template.
_REPEAT = 6  # by hand
# A column is settled if the reads give the template's consensus this probability, there and in so
# many columns ahead. With both against it, a sequence that falls behind there cannot catch up.
_SETTLED, _AHEAD = 0.5, 6  # by hand
# A shorter run of settled columns is searched, since starting a walk anew costs as much.
_SHORTEST_SKIP = 6  # by hand
# No chain has more residues than this for each column of its template.
_RESIDUES_A_COLUMN = 1.5  # by hand


class Spelled(NamedTuple):
    """The best sequence, and whole sequences that differ from it in one place and come close."""

    best: str
    variants: list[str]


def spell_along(
    template: Template, index: ReadIndex, context: str, backward: bool, progress: Progress
) -> Spelled:
    """The sequence that best fits both the template and the reads, in the search's direction.

    `context` is what comes before it, also written in that direction.
    """
    template = template.mirrored if backward else template
    consensus = _Consensus(template, index, context, backward)
    par = consensus.scores[template.columns]
    walk = ReadWalk.after(index, [context], backward)
    weights, scores = template.starts[None], np.zeros(1)
    texts = np.zeros((1, 0), np.uint8)
    endings: NDArray = np.zeros(1, np.int64)
    emission = template.seen[:, VISIBLE].T.copy()
    emitted_par = emission * par
    finished: list[tuple[float, NDArray]] = []
    rejoined: list[tuple[NDArray, NDArray]] = []
    best_finished = -np.inf
    for _ in range(int(_RESIDUES_A_COLUMN * template.width) + _REJOINED):
        progress.check()
        prior = weights @ emission.T + TINY
        totals = scores[:, None] + np.log(prior) + READ_WEIGHT * walk.log_odds[:, VISIBLE]
        leads = (totals - weights @ emitted_par.T / prior).ravel()
        order = np.argsort(-leads, kind="stable")[: 2 * _WIDTH]
        front = max(leads[order[0]], best_finished - par.max())
        if not len(order := order[leads[order] > front - _MARGIN]):
            break
        parents, letters = np.divmod(order, len(VISIBLE))
        codes, scores = VISIBLE[letters], totals.ravel()[order]
        weights = weights[parents] * emission[letters]
        scales = prior[parents, letters]
        texts = np.column_stack([texts[parents], codes.astype(np.uint8)])
        endings = (endings[parents] * SYMBOLS + codes) % SYMBOLS**_REJOINED
        states = weights.argmax(axis=1)
        columns = template.columns[states]
        hopeful = consensus.hopeful(columns, endings, leads[order])
        for row in np.flatnonzero(hopeful & ~template.matches[states]):
            if _ends_in_repeat(texts[row].tobytes(), consensus.text):
                scores[row] -= 2 * _MARGIN

        closing = scores + np.log(weights @ template.ends / scales + TINY)
        best_finished = max(best_finished, closing.max())
        closed = np.flatnonzero(
            closing > max(best_finished - _VARIANT_MARGIN, scores[0] - _CLOSING)
        )
        finished += [(closing[row], texts[row]) for row in closed]

        hopeful &= (columns < template.width - 1) | (scores > best_finished - _VARIANT_MARGIN)
        winners = _first_equal(endings * template.width + columns)
        wins = winners == np.arange(len(winners))
        for row in np.flatnonzero(~wins & (scores > scores[winners] - _VARIANT_MARGIN)):
            rejoined.append((texts[winners[row]], texts[row]))
        if not len(kept := np.flatnonzero(wins & hopeful)):
            break
        columns, behind = columns[kept], scores[kept[_first_equal(columns[kept])]] - scores[kept]
        kept = kept[(_rank_among_equal(columns) < _WIDTH_IN_COLUMN) & (behind < _COLUMN_MARGIN)]
        kept = kept[:_WIDTH]
        weights = (template.moves @ (weights[kept].T / scales[kept])).T
        weights = np.where(weights > _NEGLIGIBLE, weights, 0)
        scores, texts, endings = scores[kept], texts[kept], endings[kept]
        run = consensus.run_after(template.columns[states[kept]], endings)
        if run.stop - run.start < _SHORTEST_SKIP:
            walk = walk.step(parents[kept], codes[kept])
            continue
        skipped = template.forward(spell(consensus.codes[run]), weights[0])
        weights = skipped.weights[-1:]
        scores += skipped.log_scales[-1] + READ_WEIGHT * consensus.log_odds[run].sum()
        texts, endings = np.append(texts, consensus.codes[run])[None], consensus.endings[run][-1:]
        walk = ReadWalk.after(index, [context + spell(texts[0])], backward)

    best = spell(max(finished, default=(0, texts[0]), key=lambda pair: pair[0])[1])
    variants = [spell(text) for score, text in finished if score > best_finished - _VARIANT_MARGIN]
    for winner, loser in rejoined:
        if best.startswith(spell(winner)):
            variants.append(spell(loser) + best[len(winner) :])
    return Spelled(best, variants)


def residue_log_odds(index: ReadIndex, context: str, text: str, backward: bool) -> Doubles:
    """The reads' log-odds of each residue of a text after its context, in the walk's direction."""
    if not text:
        return np.zeros(0)
    starts = range(0, len(text), _PIECE)
    walk = ReadWalk.after(index, [context + text[:start] for start in starts], backward)
    pieces = [text[start : start + _PIECE] for start in starts]
    return log_odds_along(walk, pieces).ravel()[: len(text)]


class _Consensus:
    """A template's consensus beside the reads. Its residues are `codes`, without the dots.

    `scores` has, by column, what the reads have given it so far, leaving out their objections. That
    makes sequences comparable that are not equally far along, and keeps a stretch with no reads
    from looking like a dead end.
    """

    def __init__(self, template: Template, index: ReadIndex, context: str, backward: bool) -> None:
        used = np.array([letter != "." for letter in template.consensus])
        residues = template.consensus.replace(".", "")
        self.codes = seen_codes(residues)
        self.text = self.codes.tobytes()
        self.log_odds = residue_log_odds(index, context, residues, backward)
        self.endings = word_codes(seen_codes("X" * (_REJOINED - 1) + residues), _REJOINED)
        # By column: the last residue of the consensus so far, or -1.
        self._places = np.cumsum(used) - 1
        self.scores = np.append(np.cumsum(READ_WEIGHT * self.log_odds.clip(0)), 0)[self._places]

        chances = np.exp(self.log_odds + np.append(LOG_BACKGROUND, -np.inf)[self.codes])
        doubts = np.flatnonzero(np.append(chances < _SETTLED, True))
        # By column: where the settled residues that follow it stop.
        self._stops = doubts[doubts.searchsorted(self._places)] - _AHEAD
        self._settled = used & (self._stops > self._places)
        self._endings = np.append(self.endings, -1)[self._places]

    def hopeful(self, columns: NDArray, endings: NDArray, leads: Doubles) -> NDArray[np.bool_]:
        """Which sequences are not in a settled column and far behind one that has the consensus."""
        settled = self._settled[columns]
        best = leads[settled & (endings == self._endings[columns])].max(initial=-np.inf)
        return ~settled | (leads > best - _VARIANT_MARGIN)

    def run_after(self, columns: NDArray, endings: NDArray) -> slice:
        """The settled residues that come next, if the beam is one sequence on the consensus."""
        if len(columns) != 1 or endings[0] != self._endings[columns[0]]:
            return slice(0, 0)
        return slice(self._places[columns[0]] + 1, self._stops[columns[0]])


def _ends_in_repeat(codes: bytes, consensus: bytes) -> bool:
    """Whether the reads of these last residues belong to another place.

    Where the template is not read, it would pay to insert a well-read stretch again and again.
    """
    word = codes[-_REPEAT:]
    return len(word) == _REPEAT and (word in codes[:-1] or word in consensus)


def _first_equal(keys: NDArray) -> NDArray[np.int_]:
    """For each key, the index of the first that equals it."""
    return (keys[:, None] == keys).argmax(axis=1)


def _rank_among_equal(keys: NDArray) -> NDArray[np.int_]:
    """For each key, how many equal ones come before it."""
    return np.tril(keys[:, None] == keys, -1).sum(axis=1)
