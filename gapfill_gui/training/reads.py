"""Rebuild resources/models/reads.npz.

    GAPFILL_DATA=FOLDER python -m gapfill_gui.training.reads

The network learns the next residue of proteins from `families` given their simulated reads.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from gapfill_gui.common.model_files import shipped_path
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.reads.votes import FEATURES
from gapfill_gui.reads.walk import MODEL_KIND, ReadWalk
from gapfill_gui.sequences.alphabet import LOG_BACKGROUND, padded_codes
from gapfill_gui.sequences.types import Record
from gapfill_gui.training import simulated_reads
from gapfill_gui.training.data import data_folder
from gapfill_gui.training.perceptron import as_perceptron, fit, new_network

# All set by hand: how many samples are simulated, of how many residues, and how far one walk goes.
EXPERIMENTS = 500
RESIDUES = 160
STRETCH = 16
HIDDEN_LAYERS = (32, 16)


def examples(index: ReadIndex, protein: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Features and true residues, wherever some read is being followed."""
    for backward, sequence in ((False, protein), (True, protein[::-1])):
        starts = range(0, len(sequence) - STRETCH + 1, STRETCH)
        walk = ReadWalk.after(index, [sequence[:start] for start in starts], backward)
        for column in padded_codes([sequence[start : start + STRETCH] for start in starts]).T:
            votes = walk.votes()
            yield votes.features().astype(np.float16, order="C"), column[votes.sequences]
            walk = walk.step(np.arange(len(column)), column)


def simulate(data: Path, experiments: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The `examples` of samples at many depths, each with the errors of one real tool."""
    rng = np.random.default_rng(0)
    profiles = simulated_reads.real_profiles(data)
    print(
        *(f"blocks {p.blocks}, junk {p.junk}, N to D {p.deamidation}" for p in profiles), sep="\n"
    )
    families = simulated_reads.fitting_half(simulated_reads.families(data))

    def draw(family: list[Record]) -> str:
        return family[rng.integers(len(family))].residues

    backgrounds = [
        simulated_reads.contaminants([draw(family) for family in families * 2], profile, rng)
        for profile in profiles
    ]
    for number in range(experiments):
        family, tool = families[rng.integers(len(families))], number % len(profiles)
        protein, relative = draw(family)[:RESIDUES], draw(family)[:RESIDUES]
        depth = np.exp(rng.uniform(-0.5, 4.5))
        reads = simulated_reads.sample(
            protein, relative, backgrounds[tool], depth, profiles[tool], rng
        )
        yield from examples(ReadIndex.of(reads), protein)


def refit(data: Path, output: Path, experiments: int = EXPERIMENTS) -> None:
    simulated = zip(*simulate(data, experiments), strict=True)
    features, truths = (torch.from_numpy(np.concatenate(part)) for part in simulated)
    background = torch.from_numpy(LOG_BACKGROUND).float()

    def loss(network: torch.nn.Module, chosen: torch.Tensor) -> torch.Tensor:
        logits = network(features[chosen].float())[..., 0] + background
        return torch.nn.functional.cross_entropy(logits, truths[chosen].long())

    network = new_network([len(FEATURES), *HIDDEN_LAYERS])
    fit(network, loss, len(truths), epochs=8, batch=256, decay=0.01)
    as_perceptron(network).save(output, MODEL_KIND, FEATURES)


if __name__ == "__main__":
    refit(data_folder(), shipped_path(MODEL_KIND))
