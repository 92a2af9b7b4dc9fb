"""Fit the scorer of windows, on real chains and on chains joined from domains and linkers."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from gapfill_gui.cath.sequence.features import sequence_features
from gapfill_gui.cath.sequence.votes import cast_votes
from gapfill_gui.cath.sequence.windows import (
    MAX_STEPS,
    STEP,
    Windows,
    join_windows,
    list_windows,
    match_logits,
)
from gapfill_gui.common.layers import Weights
from gapfill_gui.formats.cath_folder import parse_domains, read_rows
from gapfill_gui.sequences.residues import ALPHABET, encode
from gapfill_gui.training.descent import OneCycle
from gapfill_gui.training.sequence.examples import (
    BACKGROUND,
    SequenceExample,
    mutate,
    sampling_odds,
)

# Residues, and for each the number of its domain from 1, or 0.
Labelled = tuple[np.ndarray, np.ndarray]

# Set by hand: the widths of two layers, and the chains in a batch.
_REDUCED = 64
_HIDDEN = 48
_BATCH = 24
# Disordered regions are short of the residues that pack a core, and rich in these.
_DISORDERED = BACKGROUND * [
    1.7 if a in "PESQKG" else 0.4 if a in "WCFIYVL" else 1 for a in ALPHABET
]


def real_chains(folder: Path, splits: set[str], barred: set[str]) -> list[Labelled]:
    chains = []
    for row in read_rows(folder, "chains"):
        if row["split"] in splits and row["id"] not in barred:
            owners = np.zeros(len(row["sequence"]), int)
            for number, domain in enumerate(parse_domains(row["domains"]), 1):
                owners[domain.positions] = number
            chains.append((encode(row["sequence"]), owners))
    return chains


def joined_chains(examples: list[SequenceExample], count: int) -> list[Labelled]:
    """Whole proteins are longer than crystallised chains, and have disordered tails and linkers."""
    random = np.random.default_rng(0)
    domains = iter(random.choice(len(examples), 5 * count, p=sampling_odds(examples)))
    chains = []
    for size in random.choice(6, count, p=[0.05, 0.4, 0.25, 0.15, 0.1, 0.05]):
        codes, owners, loose = [], [], size == 0 or random.random() < 0.4
        for number in range(size + 1):
            if number:
                codes.append(examples[next(domains)].codes)
                owners.append(np.full(len(codes[-1]), number))
            length = 40 + random.geometric(1 / 120) if not size else random.geometric(1 / 40)
            if loose and (not size or random.random() < 0.6):
                shares = random.dirichlet(_DISORDERED * random.choice((0.05, 0.3, 1)))
                codes.append(random.choice(len(ALPHABET), length, p=shares).astype(np.uint8))
                owners.append(np.zeros(length, int))
        chains.append((np.concatenate(codes), np.concatenate(owners)))
    return [chain for chain in chains if len(chain[0]) >= 2 * STEP]


def describe(
    weights: Weights, chain: Labelled, distance: float, random: np.random.Generator
) -> tuple[Windows, np.ndarray]:
    """A chain's windows, and how well each matches a domain.

    The votes have seen these domains, so they are cast on a copy mutated by `distance`, as those
    for a user's protein would be.
    """
    codes, owners = chain
    [features] = sequence_features(weights, [mutate(codes, 0.25 * distance, random)])
    votes = cast_votes(weights["votes"], mutate(codes, distance, random))
    windows = list_windows(weights, replace(features, votes=votes))
    running = np.pad(
        (owners[:, None] == np.arange(1, owners.max() + 2)).cumsum(0), ((1, 0), (0, 0))
    )
    start, stop = windows.first * STEP, np.minimum(windows.last * STEP, len(codes))
    shared, sizes = running[stop] - running[start], (stop - start)[:, None]
    match = shared / (sizes + running[-1] - shared) * np.minimum(running[-1] / sizes, 1)
    return windows, match.max(1).astype(np.float32)


def fit_windows(weights: Weights, chains: list[Labelled], steps: int) -> dict[str, np.ndarray]:
    random = np.random.default_rng(0)
    distances = random.uniform(-0.1, 0.9, len(chains)).clip(0, 0.8)
    samples = [describe(weights, *pair, random) for pair in zip(chains, distances, strict=True)]
    first, _ = samples[0]
    inputs, supports = first.steps.shape[1], first.votes.shape[1]
    spread = torch.from_numpy(np.vstack([w.steps for w, _ in samples[::10]]).std(0) + 0.05)
    fitted = {
        "window_steps": torch.randn(inputs, _REDUCED) / inputs**0.5 / 2,
        "window_places": torch.randn(6, _REDUCED, _HIDDEN) / _REDUCED,
        "window_size": torch.zeros(MAX_STEPS + 1, _HIDDEN),
        "window_support": torch.randn(supports, _HIDDEN) / supports**0.5,
        "window_hidden": torch.randn(_HIDDEN, _HIDDEN // 2) / _HIDDEN**0.5,
        "window_hidden_bias": torch.zeros(_HIDDEN // 2),
        "window_match": torch.randn(_HIDDEN // 2) / _HIDDEN**0.5,
    }
    optimiser = OneCycle([each.requires_grad_() for each in fitted.values()], steps, 8e-3, 0.1)
    fitted["window_scale"] = 2 / torch.arange(MAX_STEPS + 1.0).clip(1)[:, None]

    def loss(drawn: np.ndarray) -> torch.Tensor:
        batch, matches = zip(*(samples[i] for i in drawn), strict=True)
        windows, match = join_windows(batch), torch.from_numpy(np.concatenate(matches))
        rows = functional.dropout(torch.from_numpy(windows.steps) / spread, 0.15)
        logits = match_logits(
            fitted, windows._replace(steps=rows, votes=torch.from_numpy(windows.votes))
        )
        # Every chain counts alike, though a long one has far more windows.
        shares = torch.cat([torch.full((len(each),), len(each) ** -0.7) for each in matches])
        return functional.binary_cross_entropy_with_logits(logits, match, shares, reduction="sum")

    optimiser.minimise(loss, random.integers(len(samples), size=(steps, _BATCH)))
    fitted["window_steps"] = fitted["window_steps"] / spread[:, None]
    return {name: tensor.detach().numpy() for name, tensor in fitted.items()}
