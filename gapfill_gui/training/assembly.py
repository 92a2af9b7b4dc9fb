"""Rebuild resources/models/assembly.npz.

    GAPFILL_DATA=FOLDER python -m gapfill_gui.training.assembly

The network learns which residues of assembled chains are right. The chains come from real samples
with most of their reads left out, and from simulated antibodies, mixtures and other proteins. No
feature names a residue, so it learns how reads go wrong and nothing of the samples' sequences.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from Bio.Align import PairwiseAligner
from numpy.random import Generator
from numpy.typing import NDArray

from gapfill_gui.antibodies.germlines import genes
from gapfill_gui.antibodies.matching import match_germlines
from gapfill_gui.assembly.confidence import FEATURES, MODEL_KIND, features
from gapfill_gui.assembly.drafting import draft_chains
from gapfill_gui.assembly.placing import Sample
from gapfill_gui.common.model_files import shipped_path
from gapfill_gui.common.progress import UNWATCHED
from gapfill_gui.formats.reads.files import load_reads
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.sequences.reads import ReadSet
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.sequences.types import Record, Scaffold
from gapfill_gui.training import simulated_reads
from gapfill_gui.training.data import data_folder
from gapfill_gui.training.variable_domains import is_scored, therapeutic_antibodies

# All set by hand. The real samples whose whole chains are known, and the shares of their reads.
REAL_SAMPLES = ("trastuzumab", "trastuzumab_poor", "wigg1", "2b4", "nanobody_nb6")
SHARES = (0.03, 0.1, 0.3, 0.7)
SIMULATED = 40
HIDDEN_LAYERS = (16, 8)
# Simulated heavy chains are those of a Fab: the Fc would only repeat what CH1 teaches.
_FD = 103
_LONGEST_PROTEIN = 300
_MOST_HOMOLOGS = 30

_ALIGNER = PairwiseAligner(
    match_score=2, mismatch_score=-1, open_gap_score=-3, extend_gap_score=-1, end_gap_score=0
)


class Case(NamedTuple):
    """A sample and its true chains, in which lower-case residues are not known."""

    name: str
    reads: Sequence[ReadSet]
    truths: Sequence[str]
    antibodies: int = 1
    homologs: Sequence[Record] = ()


def real_case(folder: Path, share: float, rng: Generator) -> Case:
    reads = [
        ReadSet.of(read for read in load_reads(path) if rng.random() < share)
        for path in sorted(folder.glob("reads*"))
    ]
    entries = (folder / "truth.fasta").read_text("ascii").split(">")[1:]
    return Case(f"{folder.name} {share}", reads, ["".join(e.split("\n")[1:]) for e in entries])


def fabs(records: Iterable[Record]) -> list[list[str]]:
    """The chains of each antibody that has one heavy and one light domain, as a human Fab."""
    domains: dict[str, list[str]] = {}
    for record in records:
        domains.setdefault(record.name.partition("_")[0], []).append(record.residues)
    return [pair for pair in domains.values() if len(pair) == 2]


def with_constant(domain: str) -> str:
    chain = match_germlines(Scaffold("", domain)).domains[0].placement.chain
    return domain + genes("constant", chain)[0].residues[: _FD if chain == "heavy" else None]


def simulated_cases(data: Path, count: int, rng: Generator, scored: bool = False) -> Iterator[Case]:
    """Of four: two antibodies, a mixture, and another protein with or without its homologs."""
    profiles = simulated_reads.real_profiles(data)
    antibodies = fabs(r for r in therapeutic_antibodies(data) if is_scored(r) == scored)
    half = simulated_reads.scoring_half if scored else simulated_reads.fitting_half
    families = half(simulated_reads.families(data))
    for number in range(count):
        profile = profiles[rng.integers(len(profiles))].varied(rng)
        mixed, homologs, depths = 1, [], (4, 80)
        if number % 4 == 3:
            family = families[rng.integers(len(families))]
            target, *homologs = (family[row] for row in rng.permutation(len(family)))
            truths = [target.residues[:_LONGEST_PROTEIN]]
            homologs = homologs[:_MOST_HOMOLOGS] if number % 8 == 3 else []
        else:
            if number % 4 == 2:
                mixed, depths = int(rng.integers(2, 4)), (20, 100)
            chosen = rng.choice(len(antibodies), mixed, replace=False)
            truths = [with_constant(domain) for row in chosen for domain in antibodies[row]]
        depth = np.exp(rng.uniform(*np.log(depths)))
        reads = simulated_reads.noise(int(100 * depth), profile, rng)
        for truth in truths:
            reads += simulated_reads.digest(truth, depth * rng.uniform(0.5, 1.5), profile, rng)
        yield Case(
            f"simulated {number} at {depth:.0f}", [ReadSet.of(reads)], truths, mixed, homologs
        )


def right_residues(sequence: str, truths: Sequence[str]) -> NDArray[np.bool_]:
    """Which residues are those of the nearest true chain, with nothing missing beside them."""
    truth = max(truths, key=lambda one: _ALIGNER.score(merge_isoleucine(one.upper()), sequence))
    seen = merge_isoleucine(truth.upper())
    right, last = np.ones(len(sequence), bool), -1
    for true, given in _ALIGNER.align(seen, sequence)[0].indices.T.tolist():
        if given < 0:
            # What is missing past an end is allowed for apart from the network.
            right[max(last, 0) : last + 2] &= last in (-1, len(sequence) - 1)
        else:
            right[given] &= true >= 0 and (seen[true] == sequence[given] or truth[true].islower())
            last = given
    return right


def examples(case: Case) -> Iterator[tuple[NDArray, NDArray]]:
    sample = Sample(ReadIndex.of(case.reads))
    for chain in draft_chains(sample, case.homologs, case.antibodies, UNWATCHED).weighed():
        right = right_residues(chain.sequence, case.truths)
        print(f"{case.name}: {len(right) - right.sum()} of {len(right)} wrong", flush=True)
        yield features(chain), right


def cases(data: Path, shares: Sequence[float], simulated: int) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    for name in REAL_SAMPLES:
        yield from (real_case(data / "assembly" / name, share, rng) for share in shares)
    yield from simulated_cases(data, simulated, rng)


def refit(found: Iterable[tuple[NDArray, NDArray]], output: Path) -> None:
    import torch

    from gapfill_gui.training.perceptron import as_perceptron, fit, new_network

    inputs, right = (torch.from_numpy(np.concatenate(part)) for part in zip(*found, strict=True))

    def loss(network: torch.nn.Module, chosen: torch.Tensor) -> torch.Tensor:
        logits = network(inputs[chosen])[:, 0]
        return torch.nn.functional.binary_cross_entropy_with_logits(logits, right[chosen].float())

    network = new_network([len(FEATURES), *HIDDEN_LAYERS])
    fit(network, loss, len(right), epochs=20, batch=256, decay=0.05)
    as_perceptron(network).save(output, MODEL_KIND, FEATURES)


if __name__ == "__main__":
    every = cases(data_folder(), SHARES, SIMULATED)
    refit((each for case in every for each in examples(case)), shipped_path(MODEL_KIND))
