"""How often fills from reads are right, and how honest their probabilities are.

    python -m tests.benchmarks.score_reads simulated|frameworks|foreign|mixed_up [--proteins N]

`simulated` cuts gaps from proteins of `families` that the network was not fitted on. `frameworks`
cuts them from the known residues of `peptide_cases`, with a share of the real reads and no
homologs. `foreign` gives each protein simulated reads of a relative, and `mixed_up` gives other
antibodies the real reads. I and L count as the same.
"""

import argparse
from collections import defaultdict
from dataclasses import replace

import numpy as np

from gapfill_gui.common.metrics import calibration_error
from gapfill_gui.evaluation.simulated_gaps import GapKind, choose_spans, hide
from gapfill_gui.filling.evidence.reads.evidence import ReadEvidence
from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.formats.reads.files import load_reads
from gapfill_gui.formats.sequences.files import read_scaffolds
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.reads import ReadSet
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.sequences.types import Scaffold
from gapfill_gui.training import simulated_reads
from gapfill_gui.training.data import data_folder

KINDS = (GapKind.MASS, GapKind.LENGTH)
GAP_LENGTHS, SPACING = (5, 16), (14, 30)
HOMOLOGS = 30


def first_fills(task, homologs, evidence, chemistry=None):
    """For each hidden stretch: whether the first fill is right, its probability, and itself."""
    filler = MosaicFiller(homologs, chemistry or Chemistry(), evidence=evidence, germlines=False)
    gaps, outcomes = filler.fill(task.scaffold).gaps, []
    for index, answer in task.answers.items():
        fills = [(merge_isoleucine(c.sequence), c.probability) for c in gaps[index].candidates]
        first = fills[0][0] if fills else ""
        probability = sum(chance for fill, chance in fills if fill == first)
        outcomes.append((first == merge_isoleucine(answer), probability, first))
    return outcomes


def summarise(label, outcomes):
    right, stated = np.array([outcome[:2] for outcome in outcomes], float).T
    error = calibration_error(stated, right)
    sure = stated >= 0.9
    print(
        f"{label:34} gaps {len(right):4}  first {right.mean():.3f}  stated {stated.mean():.3f}  "
        f"calibration error {error:.3f}  right at 0.9+ {right[sure].sum():.0f}/{sure.sum()}"
    )


def tasks(scaffold, rng):
    spans = choose_spans(scaffold, rng, GAP_LENGTHS, SPACING)
    return [(kind, hide(scaffold, spans, kind, rng)) for kind in KINDS]


def experiments(data, count, rng):
    """A protein (half are antibodies), its family nearest first, a profile and contaminants."""
    profiles, by_name = simulated_reads.real_profiles(data), simulated_reads.families(data)
    families = simulated_reads.scoring_half(by_name)
    antibodies = by_name["therapeutic_antibodies"][1::2]
    others = [family[0].residues for family in families]
    backgrounds = [simulated_reads.contaminants(others, profile, rng) for profile in profiles]
    for number in range(count):
        family = antibodies if number % 4 < 2 else families[rng.integers(len(families))]
        protein, *rest = (family[i] for i in rng.permutation(len(family))[:300])
        protein = replace(protein, residues=protein.residues[:130])
        words = {protein.residues[i : i + 5] for i in range(126)}
        rest.sort(key=lambda other: -sum(word in other.residues for word in words))
        rest = [other for other in rest if protein.residues not in other.residues]
        tool = number % len(profiles)
        yield protein, rest, profiles[tool], backgrounds[tool]


def simulated(data, count, rng):
    results = defaultdict(list)
    for number, (protein, rest, profile, background) in enumerate(experiments(data, count, rng)):
        depth = (3, 10, 40)[number % 3]
        relative = rest[rng.integers(len(rest))].residues
        reads = simulated_reads.sample(protein.residues, relative, background, depth, profile, rng)
        evidence = [ReadEvidence(reads)]
        homologs = rest[5 : 5 + HOMOLOGS] if number % 5 else []
        for kind, task in tasks(Scaffold(protein.name, protein.residues), rng):
            outcomes = first_fills(task, homologs, evidence)
            results[f"{kind}, depth {depth:2}"] += outcomes
            results[f"{kind}, all depths"] += outcomes
            results[f"{kind}, without reads"] += first_fills(task, homologs, [])
    for label in sorted(results):
        summarise(label, results[label])


def frameworks(data, count, rng):
    results = defaultdict(list)
    for case in sorted((data / "gaps/peptide_cases").iterdir()):
        reads = list(load_reads(case / "peptides.csv"))
        for share in (1, 0.1, 0.02) * max(count // 60, 1):
            chosen = [read for read in reads if rng.random() < share]
            evidence = [ReadEvidence([ReadSet.of(chosen)])]
            for scaffold in read_scaffolds(case / "length.fasta").items:
                for kind, task in tasks(scaffold, rng):
                    outcomes = first_fills(task, [], evidence)
                    results[f"{kind}, {share:4.0%} of the reads"] += outcomes
                    results[f"{kind}, all shares"] += outcomes
    for label in sorted(results):
        summarise(label, results[label])


def foreign(data, count, rng):
    pairs = defaultdict(list)
    for number, (protein, rest, profile, background) in enumerate(experiments(data, count, rng)):
        label, rank = (("nearest of 300", 0), ("tenth nearest", 9), ("any", -1))[number % 3]
        relative = rest[rank if rank >= 0 else rng.integers(len(rest))].residues[:200]
        reads = simulated_reads.sample(relative, relative, background, 30, profile, rng)
        homologs, evidence = rest[10 : 10 + HOMOLOGS], [ReadEvidence(reads)]
        for _, task in tasks(Scaffold(protein.name, protein.residues), rng):
            before, after = (first_fills(task, homologs, given) for given in ([], evidence))
            pairs[label] += zip(before, after, strict=True)
    for label, outcomes in pairs.items():
        compare(f"relative: {label}", outcomes)


def compare(label, pairs):
    sure = [before[2] != after[2] for before, after in pairs if before[1] >= 0.9]
    misled = sum(before[1] < 0.9 <= after[1] and not after[0] for before, after in pairs)
    print(
        f"{label:32} gaps {len(pairs):4}  sure first fills changed {sum(sure)}/{len(sure)}  "
        f"wrong fills made sure {misled}"
    )


def mixed_up(data, count, rng):
    chains = simulated_reads.families(data)["therapeutic_antibodies"][1::2]
    for case in sorted((data / "gaps/peptide_cases").iterdir()):
        evidence, pairs = [ReadEvidence([load_reads(case / "peptides.csv")])], []
        for _ in range(count // 2):
            protein, *homologs = (chains[i] for i in rng.permutation(len(chains))[: 4 * HOMOLOGS])
            for _, task in tasks(Scaffold(protein.name, protein.residues), rng):
                before, after = (first_fills(task, homologs, given) for given in ([], evidence))
                pairs += zip(before, after, strict=True)
        compare(f"reads of {case.name}", pairs)


def main():
    runs = {run.__name__: run for run in (simulated, frameworks, foreign, mixed_up)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", choices=runs)
    parser.add_argument("--proteins", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    runs[args.run](data_folder(), args.proteins, np.random.default_rng(args.seed))


if __name__ == "__main__":
    main()
