"""Fit the default filler's network on gaps cut from protein families. Needs torch.

    python -m gapfill_gui.training.filler.fit DATA/gaps/families --cache FOLDER

Five whole families and a tenth of the antibodies are held out, and their loss is printed.
"""

import argparse
import pickle
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch

from gapfill_gui.filling.mosaic.features import MEMORY, GapInputs, LengthInputs
from gapfill_gui.filling.mosaic.network import WEIGHTS_FILE, MosaicNetwork
from gapfill_gui.homologs.alignment import SIMILARITY
from gapfill_gui.homologs.segments import SYMBOLS
from gapfill_gui.sequences.residues import UNKNOWN
from gapfill_gui.training.descent import Descent
from gapfill_gui.training.filler.examples import ANTIBODIES, HELD_OUT, Family, GapExample, examples

HEADS, QUALITIES, KEY, WITNESS, PLACE, HIDDEN, DIGEST = 5, 6, 32, 96, 32, 256, 48
LENGTH_KERNELS, SURPLUSES = 5, 5
GAPS_PER_SHARD, ANTIBODY_FACTOR, BATCH = 250, 6, 96
RATE, DECAY = 3e-3, 0.1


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


def initial_weights(example: GapExample) -> dict[str, torch.Tensor]:
    voters, summary = example.inputs.votes.shape[1], len(example.gap.summary)
    seen = HEADS * (SYMBOLS + QUALITIES + 3)
    layers = {
        "witness_summary": (summary, WITNESS),
        "witness_in": (example.gap.witnesses.shape[1], WITNESS),
        "witness_hidden": (WITNESS, WITNESS),
        "length": (WITNESS, 1 + LENGTH_KERNELS),
        "key": (WITNESS, KEY),
        "quality": (KEY, QUALITIES),
        "place_summary": (summary, PLACE),
        "place_in": (example.inputs.places.shape[1], PLACE),
        "query": (PLACE, HEADS * KEY),
        "context_in": (seen + voters * UNKNOWN + 2 * SYMBOLS + PLACE, HIDDEN),
        "digest": (HIDDEN, DIGEST),
        "neighbours": (HIDDEN + 3 * DIGEST, HIDDEN),
        "context": (HIDDEN, HIDDEN),
        "step_in": (seen + MEMORY * SYMBOLS, HIDDEN),
        "step_hidden": (HIDDEN, HIDDEN),
    }
    for name in ("profile", "step"):
        layers[f"{name}_gate"] = (HIDDEN, 1 + HEADS + voters)
        layers[f"{name}_lean"] = (HIDDEN, 2 * (HEADS + voters))
        layers[f"{name}_mutation"] = (HIDDEN, UNKNOWN)
    weights = {}
    for name, (inputs, outputs) in layers.items():
        weights[name] = torch.randn(inputs, outputs) / inputs**0.5
        weights[f"{name}_bias"] = torch.zeros(outputs)
    sharpness = torch.linspace(0.1, 1, HEADS)
    substitution = 0.15 * torch.tensor(SIMILARITY)[:, None] * sharpness[:, None]
    weights |= {
        "surplus": 0.3 * torch.randn(SURPLUSES, KEY),
        "reliability": -torch.tensor([0, 2, 1.5, 1, 0.5, 2.0])[:, None].repeat(1, HEADS),
        "substitution": substitution.reshape(SYMBOLS, -1),
        "exchange": 0.5 * torch.tensor(SIMILARITY[:UNKNOWN, :UNKNOWN]).clip(max=3),
        "match": 0.6 * sharpness,
        "rare_match": 0.3 * sharpness,
        "memory": torch.linspace(0, 2.5, HEADS).roll(2),
    }
    return {name: value.requires_grad_() for name, value in weights.items()}


class Trainee(MosaicNetwork):
    dropout = 0.0

    def activate(self, inputs):
        return torch.nn.functional.dropout(inputs.relu(), self.dropout)

    def peak(self, logits):
        return logits.max(dim=-1, keepdim=True).values


def _stack(arrays) -> torch.Tensor:
    """Pad with zeros to the largest shape."""
    stacked = np.zeros((len(arrays), *np.max([a.shape for a in arrays], axis=0)), arrays[0].dtype)
    for slot, array in zip(stacked, arrays, strict=True):
        slot[tuple(map(slice, array.shape))] = array
    tensor = torch.from_numpy(stacked)
    return tensor.float() if tensor.is_floating_point() else tensor.long()


def batches(pool: list[GapExample], rng: np.random.Generator) -> list[list[GapExample]]:
    """Gaps of one length, with about as many homologs."""
    groups = defaultdict(list)
    for index in rng.permutation(len(pool)):
        groups[len(pool[index].history), len(pool[index].gap.lengths) > 41].append(pool[index])
    cut = [g[i : i + BATCH] for g in groups.values() for i in range(0, len(g), BATCH)]
    return [cut[i] for i in rng.permutation(len(cut))]


def losses(network: Trainee, batch: list[GapExample]) -> torch.Tensor:
    """Summed over the batch: the fills', the profiles' and the lengths' losses, and exact fills."""
    gap = GapInputs(*map(_stack, zip(*(e.gap for e in batch), strict=True)))
    inputs = LengthInputs(*map(_stack, zip(*(e.inputs for e in batch), strict=True)))
    history = _stack([e.history for e in batch])
    counts = torch.tensor([len(e.gap.lengths) for e in batch])
    padding = -1e4 * (torch.arange(gap.lengths.shape[1]) >= counts[:, None])
    answer = history[:, MEMORY:, None]

    witnesses = network.witnesses(gap)
    lengths = network.length_probabilities(gap, witnesses, padding)
    lengths = lengths * _stack([e.length_odds for e in batch])
    template = network.template(gap, witnesses, inputs, padding[:, None])
    lessons = network.lesson(template, answer).unbind(1)
    beliefs = [torch.zeros_like(lessons[0])]
    for lesson in lessons[:-1]:
        beliefs.append(network.fade(beliefs[-1]) + lesson)
    recent = history[:, :-1].unfold(1, MEMORY, 1)[:, :, None]
    predicted = network.predict(template, torch.stack(beliefs, 1), recent)[:, :, 0]
    return torch.stack(
        [
            -predicted.gather(2, answer).log().sum(),
            -template.profile.gather(2, answer).log().sum(),
            -(lengths[:, answer.shape[1]] / lengths.sum(dim=1)).log().sum(),
            (predicted.argmax(dim=2) == answer[..., 0]).all(dim=1).sum(),
        ]
    )


def fit(pool: list[GapExample], held_out: dict[str, list[GapExample]], epochs: int) -> dict:
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    weights = initial_weights(pool[0])
    network = Trainee(weights, torch)
    matrices = [w for name, w in weights.items() if f"{name}_bias" in weights]
    others = [w for name, w in weights.items() if f"{name}_bias" not in weights]
    steps = epochs * len(batches(pool, rng))
    descent = Descent(matrices, others, steps, RATE, DECAY, other_decay=0)
    for epoch in range(epochs):
        network.dropout, total = 0.1, 0
        for batch in batches(pool, rng):
            parts = losses(network, batch)
            ((parts[0] + 0.3 * parts[1] + parts[2]) / BATCH).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 8)
            descent.step()
            total += parts.detach()
        network.dropout = 0
        figures = {"train": total / len(pool)}
        with torch.no_grad():
            for name, gaps in held_out.items():
                figures[name] = sum(losses(network, b) for b in batches(gaps, rng)) / len(gaps)
        report = "  ".join(f"{name} {value.numpy().round(3)}" for name, value in figures.items())
        print(f"epoch {epoch + 1} ({time.process_time():.0f} s)  {report}", flush=True)
    return {name: value.detach().numpy() for name, value in weights.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="a folder for the cut gaps")
    parser.add_argument("--shards", type=int, default=30)
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--output", type=Path, default=WEIGHTS_FILE)
    arguments = parser.parse_args()
    arguments.cache.mkdir(exist_ok=True)
    torch.set_flush_denormal(True)

    def gaps(names, shards: int, validation: bool) -> list[GapExample]:
        return [
            example
            for seed in range(shards)
            for name in names
            for example in shard(arguments.families, name, seed, validation, arguments.cache)
        ]

    names = sorted(path.name.split(".")[0] for path in arguments.families.glob("*.fasta.gz"))
    held_out = {"families": gaps(HELD_OUT, 2, True), "antibodies": gaps([ANTIBODIES], 3, True)}
    pool = gaps([name for name in names if name not in HELD_OUT], arguments.shards, False)
    print(f"{len(pool)} gaps; per gap: loss of fill, of profile, of length; exact by greedy search")
    np.savez_compressed(arguments.output, **fit(pool, held_out, arguments.epochs))


if __name__ == "__main__":
    main()
