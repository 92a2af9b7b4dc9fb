"""Reads of a few therapeutic antibodies in one sample."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.random import Generator

from gapfill_gui.antibodies.germlines import genes
from gapfill_gui.antibodies.matching import match_germlines
from gapfill_gui.sequences.reads import Read
from gapfill_gui.sequences.types import Record, Scaffold
from gapfill_gui.training import simulated_reads

# All set by hand. Simulated heavy chains are those of a Fab: the Fc would only repeat what CH1
# teaches.
_FD = 103
# Antibodies are compared by their words of this length. The likest share of all mostly have the
# same V genes, or at least their families.
_WORD = 5
_LIKEST_SHARE = 0.06
# Antibodies that share half of the words here, in the first domain's CDR3, are one clone.
_CDR3 = slice(-24, -11)
_NOISE_READS_A_DEPTH = 100

Domains = Sequence[str]


def paired_domains(records: Iterable[Record]) -> list[Domains]:
    """The variable domains of each antibody that has two."""
    domains: dict[str, list[str]] = {}
    for record in records:
        domains.setdefault(record.name.partition("_")[0], []).append(record.residues)
    return [pair for pair in domains.values() if len(pair) == 2]


def _words(sequences: Iterable[str]) -> set[str]:
    return {each[at : at + _WORD] for each in sequences for at in range(len(each) - _WORD + 1)}


def companions(
    first: Domains, antibodies: Sequence[Domains], count: int, alike: bool, rng: Generator
) -> list[Domains]:
    """So many other clones: of those likest to the first, or of the less like half."""
    words = _words(first)
    ranked = sorted(antibodies, key=lambda other: -len(words & _words(other)))
    pool = ranked[: int(_LIKEST_SHARE * len(ranked))] if alike else ranked[len(ranked) // 2 :]
    chosen = [first]
    for row in rng.permutation(len(pool)):
        loop = _words([pool[row][0][_CDR3]])
        if 2 * len(loop & _words(each[0] for each in chosen)) < len(loop):
            chosen.append(pool[row])
    return chosen[1 : count + 1]


def with_constant(domain: str) -> str:
    """The domain as a chain of a human Fab."""
    chain = match_germlines(Scaffold("", domain)).domains[0].placement.chain
    return domain + genes("constant", chain)[0].residues[: _FD if chain == "heavy" else None]


def mixed_reads(
    chains: Sequence[str],
    depths: Sequence[float],
    profile: simulated_reads.ErrorProfile,
    rng: Generator,
) -> list[Read]:
    """Reads of each chain at about its depth, and reads of nothing."""
    reads = simulated_reads.noise(int(_NOISE_READS_A_DEPTH * np.mean(depths)), profile, rng)
    for chain, depth in zip(chains, depths, strict=True):
        reads += simulated_reads.digest(chain, depth, profile, rng)
    return reads
