"""Sequences with the errors of a de novo assembly, or of a relative that stands in for one."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gapfill_gui.homologs.alignment import SIMILARITY
from gapfill_gui.sequences.alphabet import FREQUENCIES
from gapfill_gui.sequences.residues import UNKNOWN, encode, spell

# All set by hand. The shares of errors that are of each kind: in an assembly, and in any scaffold,
# which may also be a relative's sequence.
ASSEMBLY_ERRORS = {"substitution": 0.2, "swap": 0.25, "block": 0.2, "indel": 0.2, "loop": 0.15}
SCAFFOLD_ERRORS = {"substitution": 0.45, "swap": 0.15, "block": 0.1, "indel": 0.12, "loop": 0.18}
# The mean length of an indel; the shortest and longest loop, and the share of its residues that
# another loop has otherwise.
_INDEL_LENGTH = 2
_LOOP_LENGTHS = (3, 14)
_LOOP_DIFFERENCE = 0.7
# Blocks of equal mass that assemblies take for one another.
_BLOCKS = {"N": "GG", "Q": "GA", "GG": "N", "GA": "Q", "AG": "Q", "SL": "TV", "TV": "SL", "K": "Q"}
_BLOCKS |= {"W": "GE", "R": "GV", "AD": "GE", "GE": "AD", "AS": "GT", "GT": "AS", "D": "N"}

# [residue, what a relative has in its place], from BLOSUM62.
_MUTATIONS = FREQUENCIES * 2 ** (SIMILARITY[:UNKNOWN, :UNKNOWN] / 2) * (1 - np.eye(UNKNOWN))
_MUTATIONS /= _MUTATIONS.sum(axis=1, keepdims=True)


class Spoiled(NamedTuple):
    """A sequence with errors. `wrong` marks their residues, and the one after a deletion."""

    residues: str
    wrong: list[bool]


def with_errors(
    truth: str, rate: float, rng: np.random.Generator, kinds: Mapping[str, float] = SCAFFOLD_ERRORS
) -> Spoiled:
    """An error starts at each residue with the chance `rate`. None touches an X."""
    residues, wrong, at = "", [], 0
    while at < len(truth):
        ahead = truth[at : at + _LOOP_LENGTHS[1]].partition("X")[0]
        taken, text = _error(ahead, kinds, rng) if ahead and rng.random() < rate else (1, truth[at])
        if not text:
            taken, text = taken + 1, truth[at + taken : at + taken + 1]
        is_wrong = text != truth[at : at + taken]
        residues, at = residues + text, at + taken
        wrong += [is_wrong] * len(text)
    return Spoiled(residues, wrong)


def _error(ahead: str, kinds: Mapping[str, float], rng: np.random.Generator) -> tuple[int, str]:
    """How many leading residues an error takes, and what it puts in their place."""
    kind = rng.choice([*kinds], p=[*kinds.values()])
    block = next((ahead[:size] for size in (2, 1) if ahead[:size] in _BLOCKS), "")
    if kind == "block" and block:
        return len(block), _BLOCKS[block]
    if kind in ("swap", "block"):
        return len(ahead[:2]), ahead[:2][::-1]
    if kind == "substitution":
        return 1, _mutated(ahead[0], 1, rng)
    size = int(rng.geometric(1 / _INDEL_LENGTH))
    if kind == "indel":
        return (min(size, len(ahead)), "") if rng.random() < 0.5 else (0, _random(size, rng))
    loop = ahead[: rng.integers(*_LOOP_LENGTHS, endpoint=True)]
    text, cut = _mutated(loop, _LOOP_DIFFERENCE, rng), int(rng.integers(len(loop)))
    lengths = text, text, text[: cut + 1], text[:cut] + _random(size, rng) + text[cut:]
    return len(loop), lengths[rng.integers(len(lengths))]


def _random(count: int, rng: np.random.Generator) -> str:
    return spell(rng.choice(UNKNOWN, count, p=FREQUENCIES))


def _mutated(residues: str, share: float, rng: np.random.Generator) -> str:
    codes = encode(residues)
    others = [rng.choice(UNKNOWN, p=_MUTATIONS[code]) for code in codes]
    return spell(np.where(rng.random(len(codes)) < share, others, codes))
