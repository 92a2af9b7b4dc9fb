"""Following the reads where there is no template: past a chain's ends, or from a seed."""

from collections.abc import Iterator, Sequence

import numpy as np

from gapfill_gui.assembly.chains import ChainDraft, ChainKind
from gapfill_gui.assembly.joining import joined
from gapfill_gui.assembly.placing import WORD, Sample
from gapfill_gui.assembly.search import Draft, Setting, polished
from gapfill_gui.assembly.template import Edit, Template
from gapfill_gui.common.progress import Progress
from gapfill_gui.reads.walk import ReadWalk
from gapfill_gui.sequences.alphabet import LOG_BACKGROUND, VISIBLE, seen_codes
from gapfill_gui.sequences.residues import ALPHABET, SYMBOLS, spell

_WIDTH = 24  # by hand
# In nats. A residue earns this and its log-probability, so it pays where the reads give it over
# about a third. A search stops once all its sequences are `_DROP` behind the best there has been.
_EARNING = 1.1  # by hand
_DROP = 9.0  # by hand
# A word needs this share of the support of those before it, or it is a misreading of them.
_STEEPEST_FALL = 0.1  # by hand
# What each word keeps of the level before it.
_MEMORY = 0.6  # by hand
# No stretch of this length is spelled twice: the reads of a repeat would lead round it for ever.
_REPEAT = 8  # by hand
# A shorter stretch that comes again costs this, since it is most often a misread copy.
_ECHO, _ECHO_COST = 5, 3.0  # by hand
_LONGEST_EXTENSION = 1000  # by hand

# A tag or a further end is taken if it has this many residues, and for as long as its words have
# this much support, and this share of what the chain's have.
_SHORTEST_END = 3  # by hand
_LEAST_END_SUPPORT = 1.5  # by hand
_LEAST_END_SHARE = 0.05  # by hand

# A residue may be swapped with a neighbour if the reads of one side give it less than this.
_DOUBTFUL = np.log(0.9)  # by hand
_MOST_CONTIGS = 10
_MOST_SEEDS = 25  # by hand
_SHORTEST_CONTIG = 15
# A shorter one may still be joined to another.
_SHORTEST_PART = 8  # by hand
_LEAST_CONTIG_SUPPORT = 0.2  # by hand
_LEAST_SEED_SUPPORT = 1.5  # by hand
# A contig is a contaminant's if that has this share of its stretches of `_ECHO` residues.
_CONTAMINANT_SHARE = 0.3  # by hand
# It is a misread copy of others if they have this share of its stretches of this length.
_COPIED_SHARE, _COPIED_WORD = 0.4, 4  # by hand


def free_draft(sample: Sample, sequence: str, before: str = "", after: str = "") -> Draft:
    return Draft(Setting(Template.free(), sample, before, after), sequence, {})


def extension(
    sample: Sample, sequence: str, backward: bool, least: float, progress: Progress
) -> str:
    """What the reads spell past one end of a sequence, in words that have the `least` support.

    The walk alone would go on through any three residues that an unrelated read shares.
    """
    step = -1 if backward else 1
    texts, scores = [sequence[::step]], np.zeros(1)
    walk = ReadWalk.after(sample.index, texts, backward)
    best_score, best = 0.0, texts[0]
    # The log of the support that the last few words had.
    levels = np.log(sample.word_support(texts[0][-WORD:][::step])[:1].clip(least))
    for _ in range(_LONGEST_EXTENSION):
        progress.check()
        totals = (scores[:, None] + walk.log_probabilities[:, VISIBLE] + _EARNING).ravel()
        order = np.argsort(-totals, kind="stable")[: 3 * _WIDTH]
        order = order[totals[order] > max(best_score, totals.max()) - _DROP]
        parents, letters = np.divmod(order, len(VISIBLE))
        longer = [
            texts[p] + ALPHABET[code] for p, code in zip(parents, VISIBLE[letters], strict=True)
        ]
        support = sample.word_support("".join(text[-WORD:][::step] for text in longer))[::WORD]
        kept: dict[str, int] = {}
        levels = _MEMORY * levels[parents] + (1 - _MEMORY) * np.log(support.clip(least))
        wanted = support >= np.maximum(least, _STEEPEST_FALL * np.exp(levels))
        for row in np.flatnonzero(wanted).tolist():
            if len(kept) < _WIDTH and longer[row][-_REPEAT:] not in longer[row][:-1]:
                kept.setdefault(longer[row][-WORD:], row)
        if not (rows := list(kept.values())):
            break
        walk = walk.step(parents[rows], VISIBLE[letters[rows]])
        texts = [longer[row] for row in rows]
        repeated = np.array([text[-_ECHO:] in text[:-1] for text in texts])
        scores = totals[order[rows]] - _ECHO_COST * repeated
        levels = levels[rows]
        if scores.max() > best_score:
            best_score, best = scores.max(), texts[scores.argmax()]
    return best[len(sequence) :][::step]


def further_end(sample: Sample, chain: str, backward: bool, progress: Progress) -> str:
    """What many reads hold before or after a chain, such as a tag."""
    least = max(_LEAST_END_SUPPORT, _LEAST_END_SHARE * sample.depth(chain))
    found = extension(sample, chain, backward, least, progress)
    return found if len(found) >= _SHORTEST_END else ""


def longest_contigs(
    sample: Sample, contaminants: str, progress: Progress, chains: Sequence[str] = ()
) -> list[ChainDraft]:
    """The longest contigs, without those that misread `contaminants` or `chains` have left."""
    found: list[str] = []
    for contig in _contigs(sample, progress):
        is_copy = is_misread_copy(contig, [*chains, *found])
        if not is_copy and _share_in(contig, contaminants, _ECHO) <= _CONTAMINANT_SHARE:
            found.append(contig)
    contigs = sorted(joined(sample, found), key=lambda contig: -len(contig.sequence))
    return [
        ChainDraft(ChainKind.CONTIG, "", (_reordered(sample, sequence),), joins=(*joins.items(),))
        for sequence, joins in contigs[:_MOST_CONTIGS]
        if len(sequence) >= _SHORTEST_CONTIG
    ]


def _reordered(sample: Sample, sequence: str) -> Draft:
    """A contig with its doubtful neighbours in the order that the reads of both sides favour."""
    draft = free_draft(sample, sequence)
    doubtful = draft.read_log_odds.min(axis=0) + LOG_BACKGROUND[seen_codes(sequence)] < _DOUBTFUL
    places = np.flatnonzero(doubtful[:-1] | doubtful[1:]).tolist()
    return polished(draft, {Edit(at, at + 2, sequence[at : at + 2][::-1]) for at in places})


def is_misread_copy(sequence: str, others: Sequence[str]) -> bool:
    """Whether it may be made of misread peptides of the others, which no placing caught."""
    return _share_in(sequence, "X".join(others), _COPIED_WORD) >= _COPIED_SHARE


def _share_in(sequence: str, text: str, length: int) -> float:
    """The share of a sequence's stretches of that length that the text holds."""
    starts = range(len(sequence) - length + 1)
    return float(np.mean([sequence[at : at + length] in text for at in starts]))


def _contigs(sample: Sample, progress: Progress) -> Iterator[str]:
    """Stretches grown from the best-read words, each from reads that no earlier one took."""
    for done in range(_MOST_SEEDS):
        progress.report(done, _MOST_SEEDS, "Joining reads into contigs")
        words, support = sample.words
        if support.max(initial=0) < _LEAST_SEED_SUPPORT:
            return
        seed = spell(np.array(np.unravel_index(words[support.argmax()], (SYMBOLS,) * WORD)))
        contig = extension(sample, seed, True, _LEAST_CONTIG_SUPPORT, progress) + seed
        contig += extension(sample, contig, False, _LEAST_CONTIG_SUPPORT, progress)
        if len(contig) >= _SHORTEST_PART:
            yield contig
        sample = sample.without(sample.sharing(seed, WORD) | (sample.matches(contig) > 0))
