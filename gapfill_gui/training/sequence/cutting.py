"""Fit the scorer of windows, on real chains and on chains joined from domains and linkers."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from gapfill_gui.cath.sequence.network import Weights
from gapfill_gui.cath.sequence.reading import read
from gapfill_gui.cath.sequence.votes import cast_votes
from gapfill_gui.cath.sequence.windows import (
    MAX_STEPS,
    STEP,
    Windows,
    join_windows,
    list_windows,
    match_logits,
)
from gapfill_gui.formats.cath_folder import parse_domains, read_rows
from gapfill_gui.sequences.residues import ALPHABET, encode
from gapfill_gui.training.sequence.examples import (
    BACKGROUND,
    SequenceExample,
    mutate,
    sampling_odds,
)

# Residues, and for each the number of its domain from 1, or 0.
Labelled = tuple[np.ndarray, np.ndarray]

_REDUCED, _HIDDEN, _BATCH = 64, 48, 24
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
    """Its windows and how well each matches. The votes have seen these domains, so they are cast
    on a copy mutated by `distance`, as those for a user's protein would be."""
    codes, owners = chain
    [reading] = read(weights, [mutate(codes, 0.25 * distance, random)])
    votes = cast_votes(weights["votes"], mutate(codes, distance, random))
    windows = list_windows(weights, replace(reading, votes=votes))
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
    inputs, supports = samples[0][0].steps.shape[1], samples[0][0].support.shape[1]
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
    optimiser = torch.optim.AdamW([t.requires_grad_() for t in fitted.values()], weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 8e-3, steps, pct_start=0.1)
    fitted["window_scale"] = 2 / torch.arange(MAX_STEPS + 1.0).clip(1)[:, None]
    for drawn in random.integers(len(samples), size=(steps, _BATCH)):
        batch, matches = zip(*(samples[i] for i in drawn), strict=True)
        windows, match = join_windows(batch), torch.from_numpy(np.concatenate(matches))
        rows = functional.dropout(torch.from_numpy(windows.steps) / spread, 0.15)
        logits = match_logits(fitted, rows, *windows[1:3], torch.from_numpy(windows.support))
        # Every chain counts alike, though a long one has far more windows.
        shares = torch.cat([torch.full((len(m),), len(m) ** -0.7) for m in matches])
        loss = functional.binary_cross_entropy_with_logits(logits, match, shares, reduction="sum")
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    fitted["window_steps"] = fitted["window_steps"] / spread[:, None]
    return {name: tensor.detach().numpy() for name, tensor in fitted.items()}
