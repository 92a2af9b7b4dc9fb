"""Fit the table of k-mer votes that `cath.sequence.votes` casts, by counting."""

import numpy as np

from gapfill_gui.cath.sequence.network import pack
from gapfill_gui.cath.sequence.votes import FAMILY_BITS, PATTERNS, WORDS, words
from gapfill_gui.training.sequence.examples import BACKGROUND, SequenceExample, sampling_odds
from gapfill_gui.training.sequence.network import Labels


def fit_votes(examples: list[SequenceExample], labels: Labels) -> dict[str, np.ndarray]:
    """Give each word to the superfamily that holds it most, as strongly as it is enriched there."""
    family, count = labels.number(examples), len(labels.superfamilies)
    assert count <= 2**FAMILY_BITS
    weight = np.array([example.weight for example in examples], np.float32)
    lengths = np.array([len(example.codes) for example in examples])
    residues = np.bincount(family, weight * lengths) + 300
    line, starts = pack([example.codes for example in examples])
    owner = np.repeat(np.arange(len(examples), dtype=np.int32), np.diff(starts, append=len(line)))
    shares = BACKGROUND / BACKGROUND.sum()
    expected = np.einsum("a,b,c,d,e->abcde", *[shares] * 5).ravel()
    table, chance = np.zeros((len(PATTERNS), WORDS + 1), np.uint16), np.zeros(count)
    for row, pattern in zip(table, PATTERNS, strict=True):
        found = words(line, pattern).astype(np.int64)
        holder = owner[found < WORDS]
        pairs, pair = np.unique(found[found < WORDS] * count + family[holder], return_inverse=True)
        held, (word, voted) = np.bincount(pair, weight[holder]), np.divmod(pairs, count)
        claim = held / residues[voted] ** 0.25
        firsts = np.flatnonzero(np.diff(word, prepend=-1))
        best = np.repeat(np.maximum.reduceat(claim, firsts), np.diff(firsts, append=len(word)))
        held, word, voted = (column[claim == best] for column in (held, word, voted))
        enrichment = held / residues[voted] / expected[word]
        strength = np.clip(np.rint(1.5 * np.log1p(0.03 * enrichment)), 1, 7).astype(int)
        row[word] = voted | strength << FAMILY_BITS
        chance += np.bincount(
            row[:-1] % 2**FAMILY_BITS, (row[:-1] >> FAMILY_BITS) * expected, count
        )
    size = np.bincount(family, weight)
    return {
        "votes": table,
        "vote_chance": chance,
        "family_size": np.log1p(size),
        "family_length": np.exp(np.bincount(family, weight * np.log(lengths)) / size),
        "prior": np.bincount(labels.architecture_of[family], sampling_odds(examples)),
    }
