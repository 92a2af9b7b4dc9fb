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

from gapfill_gui.assembly.confidence import FEATURES, MODEL_KIND, features
from gapfill_gui.assembly.drafting import draft_chains
from gapfill_gui.assembly.placing import Sample
from gapfill_gui.common.model_files import shipped_path
from gapfill_gui.common.progress import UNWATCHED
from gapfill_gui.formats.reads.files import load_reads
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.sequences.reads import ReadSet
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.sequences.types import Record
from gapfill_gui.training import simulated_mixtures, simulated_reads
from gapfill_gui.training.data import data_folder
from gapfill_gui.training.variable_domains import is_scored, therapeutic_antibodies

# All set by hand. The real samples whose whole chains are known, and the shares of their reads.
REAL_SAMPLES = ("trastuzumab", "trastuzumab_poor", "wigg1", "2b4", "nanobody_nb6")
SHARES = (0.03, 0.1, 0.3, 0.7)
SIMULATED = 66
HIDDEN_LAYERS = (16, 8)
# Real samples that are also pooled, each with the share of its reads.
POOLS = (
    {"trastuzumab_poor": 1.0, "wigg1": 0.3, "2b4": 0.4},
    {"trastuzumab": 0.15, "nanobody_nb6": 1.0},
    {"trastuzumab": 0.1, "2b4": 0.7},
)
# The range of reads over each residue: of one protein, and of a mixture's first antibody.
_DEPTHS, _MIXTURE_DEPTHS = (4, 80), (25, 130)
_LEAST_ABUNDANCE = 0.15
_ALIKE_SHARE = 0.65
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


def pooled_case(cases: Sequence[Case]) -> Case:
    reads = [each for case in cases for each in case.reads]
    truths = [each for case in cases for each in case.truths]
    return Case(" + ".join(case.name for case in cases), reads, truths, len(cases))


def simulated_cases(data: Path, count: int, rng: Generator) -> Iterator[Case]:
    """Of six: an antibody, another protein with or without its homologs, and four mixtures."""
    profiles = simulated_reads.real_profiles(data)
    records = (record for record in therapeutic_antibodies(data) if not is_scored(record))
    antibodies = simulated_mixtures.paired_domains(records)
    families = simulated_reads.fitting_half(simulated_reads.families(data))
    for number in range(count):
        profile = profiles[rng.integers(len(profiles))].varied(rng)
        asked, homologs, depth = 1, [], np.exp(rng.uniform(*np.log(_DEPTHS)))
        if number % 6 == 1:
            family = families[rng.integers(len(families))]
            target, *homologs = (family[row] for row in rng.permutation(len(family)))
            truths, shares = [target.residues[:_LONGEST_PROTEIN]], [1.0]
            homologs = homologs[:_MOST_HOMOLOGS] if number % 12 == 1 else []
        else:
            truths, shares = _antibody_chains(antibodies, number % 6 > 1, rng)
            if number % 6 > 1:
                depth = np.exp(rng.uniform(*np.log(_MIXTURE_DEPTHS)))
                asked = 1 if number % 6 == 2 else len(truths) // 2
        depths = depth * rng.uniform(0.7, 1.3, len(truths)) * shares
        reads = ReadSet.of(simulated_mixtures.mixed_reads(truths, depths.tolist(), profile, rng))
        yield Case(f"simulated {number} at {depth:.0f}", [reads], truths, asked, homologs)


def _antibody_chains(
    antibodies: Sequence[simulated_mixtures.Domains], is_mixture: bool, rng: Generator
) -> tuple[list[str], list[float]]:
    """The chains of one antibody or of a mixture, each with its share of the first one's depth."""
    first = antibodies[int(rng.integers(len(antibodies)))]
    more, alike = int(rng.integers(1, 3)) * is_mixture, rng.random() < _ALIKE_SHARE
    chosen = [first, *simulated_mixtures.companions(first, antibodies, more, alike, rng)]
    shares = [1.0, *np.exp(rng.uniform(np.log(_LEAST_ABUNDANCE), 0, more))]
    chains = [simulated_mixtures.with_constant(domain) for each in chosen for domain in each]
    return chains, np.repeat(shares, 2).tolist()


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
    for pool in POOLS:
        yield pooled_case([real_case(data / "assembly" / n, s, rng) for n, s in pool.items()])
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
