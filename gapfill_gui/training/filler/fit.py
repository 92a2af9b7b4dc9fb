"""Fit the default filler's network on gaps cut from protein families. Needs torch.

    python -m gapfill_gui.training.filler.fit DATA/gaps/families --cache FOLDER

Five whole families and a tenth of the antibodies are held out, and their loss is printed.
"""

import argparse
import pickle
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from gapfill_gui.common.model_files import save_model, shipped_path
from gapfill_gui.filling.mosaic import features
from gapfill_gui.filling.mosaic.features import PRECEDING, GapInputs, LengthInputs
from gapfill_gui.filling.mosaic.network import LENGTH_KERNELS, MODEL_KIND, MosaicNetwork
from gapfill_gui.homologs.alignment import SIMILARITY
from gapfill_gui.sequences.residues import SYMBOLS, UNKNOWN
from gapfill_gui.training.descent import Descent
from gapfill_gui.training.filler.examples import ANTIBODIES, HELD_OUT, Family, GapExample, examples

# All set by hand. The network's shape: its heads of attention, and the widths of its layers.
HEADS = 5
QUALITIES = 6
KEY = 32
HOMOLOG = 96
PLACE = 32
HIDDEN = 256
DIGEST = 48

GAPS_PER_SHARD = 250
ANTIBODY_FACTOR = 6
BATCH = 96
RATE = 3e-3
DECAY = 0.1
DROPOUT = 0.1
PROFILE_WEIGHT = 0.3
LARGEST_GRADIENT = 8
# Gaps with no more homologs than this are batched apart, which saves padding.
_FEW_HOMOLOGS = 41


class BatchLosses(NamedTuple):
    """Sums over a batch: three cross-entropies, and the fills that a greedy search gets right."""

    fill: Tensor
    profile: Tensor
    length: Tensor
    exact: Tensor


def shard(folder: Path, name: str, seed: int, validation: bool, cache: Path) -> list[GapExample]:
    """Examples of one family, cut once and then read from the cache."""
    path = cache / f"{name}-{seed}-{validation}.cache"
    if not path.exists():
        family = Family(folder / f"{name}.fasta.gz")
        other = Family(folder / f"{'tnf' if name == 'profilin' else 'profilin'}.fasta.gz")
        targets, count = family.targets, GAPS_PER_SHARD
        if name == ANTIBODIES:
            targets = [t for i, t in enumerate(targets) if (i // 2 % 10 == 0) == validation]
            count *= 1 if validation else ANTIBODY_FACTOR
        path.write_bytes(pickle.dumps(list(examples(family, other, targets, count, seed))))
    return pickle.loads(path.read_bytes())


def initial_weights() -> dict[str, Tensor]:
    profiles, summary = len(features.PROFILES), len(features.SUMMARY_FEATURES)
    attended = HEADS * (SYMBOLS + QUALITIES + 3)
    context = attended + profiles * UNKNOWN + features.FOLLOWING * SYMBOLS + PLACE
    layers = {
        "homolog_summary": (summary, HOMOLOG),
        "homolog_in": (len(features.HOMOLOG_FEATURES), HOMOLOG),
        "homolog_hidden": (HOMOLOG, HOMOLOG),
        "length": (HOMOLOG, 1 + LENGTH_KERNELS),
        "key": (HOMOLOG, KEY),
        "quality": (KEY, QUALITIES),
        "place_summary": (summary, PLACE),
        "place_in": (len(features.PLACE_FEATURES), PLACE),
        "query": (PLACE, HEADS * KEY),
        "context_in": (context, HIDDEN),
        "digest": (HIDDEN, DIGEST),
        "neighbours": (HIDDEN + 3 * DIGEST, HIDDEN),
        "context": (HIDDEN, HIDDEN),
        "step_in": (attended + PRECEDING * SYMBOLS, HIDDEN),
        "step_hidden": (HIDDEN, HIDDEN),
    }
    for name in ("profile", "step"):
        layers[f"{name}_gate"] = (HIDDEN, 1 + HEADS + profiles)
        layers[f"{name}_lean"] = (HIDDEN, 2 * (HEADS + profiles))
        layers[f"{name}_mutation"] = (HIDDEN, UNKNOWN)
    weights = {}
    for name, (inputs, outputs) in layers.items():
        weights[name] = torch.randn(inputs, outputs) / inputs**0.5
        weights[f"{name}_bias"] = torch.zeros(outputs)
    sharpness = torch.linspace(0.1, 1, HEADS)
    substitution = 0.15 * torch.tensor(SIMILARITY)[:, None] * sharpness[:, None]
    weights |= {
        "surplus": 0.3 * torch.randn(2 * features.MOST_SURPLUS + 1, KEY),
        "reliability": -torch.tensor([0, 2, 1.5, 1, 0.5, 2.0])[:, None].repeat(1, HEADS),
        "substitution": substitution.reshape(SYMBOLS, -1),
        "exchange": 0.5 * torch.tensor(SIMILARITY[:UNKNOWN, :UNKNOWN]).clip(max=3),
        "match": 0.6 * sharpness,
        "rare_match": 0.3 * sharpness,
        "memory": torch.linspace(0, 2.5, HEADS).roll(2),
    }
    return {name: value.requires_grad_() for name, value in weights.items()}


class NetworkWithDropout(MosaicNetwork):
    """The filler's network on torch tensors."""

    dropout = 0.0

    def activate(self, inputs: Tensor) -> Tensor:
        return torch.nn.functional.dropout(inputs.relu(), self.dropout)


def _stack(arrays: Sequence[np.ndarray]) -> Tensor:
    """Pad with zeros to the largest shape."""
    stacked = np.zeros((len(arrays), *np.max([a.shape for a in arrays], axis=0)), arrays[0].dtype)
    for slot, array in zip(stacked, arrays, strict=True):
        slot[tuple(map(slice, array.shape))] = array
    tensor = torch.from_numpy(stacked)
    return tensor.float() if tensor.is_floating_point() else tensor.long()


def batches(pool: list[GapExample], rng: np.random.Generator) -> list[list[GapExample]]:
    """Gaps of one length, with about as many homologs."""
    groups: dict[tuple[int, bool], list[GapExample]] = defaultdict(list)
    for each in (pool[index] for index in rng.permutation(len(pool))):
        groups[len(each.history), len(each.gap.lengths) > _FEW_HOMOLOGS].append(each)
    cut = [g[i : i + BATCH] for g in groups.values() for i in range(0, len(g), BATCH)]
    return [cut[i] for i in rng.permutation(len(cut))]


def losses(network: MosaicNetwork, batch: list[GapExample]) -> BatchLosses:
    """With teacher forcing: each residue is predicted from the true ones before it."""
    gap = GapInputs(*map(_stack, zip(*(each.gap for each in batch), strict=True)))
    inputs = LengthInputs(*map(_stack, zip(*(each.inputs for each in batch), strict=True)))
    history = _stack([each.history for each in batch])
    counts = torch.tensor([len(each.gap.lengths) for each in batch])
    padding = -1e4 * (torch.arange(gap.lengths.shape[1]) >= counts[:, None])
    answer = history[:, PRECEDING:, None]

    embedded = network.embed_homologs(gap)
    lengths = network.length_probabilities(gap, embedded, padding)
    lengths = lengths * _stack([each.length_odds for each in batch])
    encoded = network.encode(gap, embedded, inputs, padding[:, None])
    changes = network.belief_change(encoded, answer).unbind(1)
    beliefs = [torch.zeros_like(changes[0])]
    for change in changes[:-1]:
        beliefs.append(network.fade(beliefs[-1]) + change)
    recent = history[:, :-1].unfold(1, PRECEDING, 1)[:, :, None]
    predicted = network.predict(encoded, torch.stack(beliefs, 1), recent)[:, :, 0]
    return BatchLosses(
        fill=-predicted.gather(2, answer).log().sum(),
        profile=-encoded.profile.gather(2, answer).log().sum(),
        length=-(lengths[:, answer.shape[1]] / lengths.sum(dim=1)).log().sum(),
        exact=(predicted.argmax(dim=2) == answer[..., 0]).all(dim=1).sum(),
    )


def refit(
    pool: list[GapExample], held_out: Mapping[str, list[GapExample]], epochs: int, output: Path
) -> None:
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    weights = initial_weights()
    network = NetworkWithDropout(weights, torch)
    matrices = [tensor for name, tensor in weights.items() if name in network.layers]
    others = [tensor for name, tensor in weights.items() if name not in network.layers]
    steps = epochs * len(batches(pool, rng))
    descent = Descent(matrices, others, steps, RATE, DECAY, other_decay=0)

    def loss(batch: list[GapExample]) -> Tensor:
        sums = losses(network, batch)
        return (sums.fill + PROFILE_WEIGHT * sums.profile + sums.length) / BATCH

    for epoch in range(1, epochs + 1):
        network.dropout = DROPOUT
        mean = descent.minimise(loss, batches(pool, rng), LARGEST_GRADIENT)
        print(f"epoch {epoch}: loss {mean:.3f}, {time.process_time():.0f} s", flush=True)
        network.dropout = 0
        for name, gaps in held_out.items():
            with torch.no_grad():
                sums = np.sum([losses(network, batch) for batch in batches(gaps, rng)], axis=0)
            print(f"  {name}: {(sums / len(gaps)).round(3)}", flush=True)
    arrays = {name: tensor.detach().numpy() for name, tensor in weights.items()}
    save_model(output, MODEL_KIND, arrays, {}, features=features.FEATURES)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="a folder for the cut gaps")
    parser.add_argument("--shards", type=int, default=30)
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--output", type=Path, default=shipped_path(MODEL_KIND))
    arguments = parser.parse_args(argv)
    arguments.cache.mkdir(exist_ok=True)
    torch.set_flush_denormal(True)

    def gaps(names: Iterable[str], shards: int, validation: bool) -> list[GapExample]:
        return [
            example
            for seed in range(shards)
            for name in names
            for example in shard(arguments.families, name, seed, validation, arguments.cache)
        ]

    names = sorted(path.name.split(".")[0] for path in arguments.families.glob("*.fasta.gz"))
    held_out = {"families": gaps(HELD_OUT, 2, True), "antibodies": gaps([ANTIBODIES], 3, True)}
    pool = gaps([name for name in names if name not in HELD_OUT], arguments.shards, False)
    print(f"{len(pool)} gaps. The held-out figures are per gap: {', '.join(BatchLosses._fields)}")
    refit(pool, held_out, arguments.epochs, arguments.output)


if __name__ == "__main__":
    main()
