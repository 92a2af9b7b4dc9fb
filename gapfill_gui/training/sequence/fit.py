"""Refit the sequence classifier. Needs torch, and about half an hour of one core.

    python -m gapfill_gui.training.sequence.fit DATA/cath WORK

Three stages, each continuing from the last: `train` less the validation sets, which then set the
blend; all of `train`, saved as WORK/train_only.npz for scoring; every split, which is shipped.
Fitted modules are kept in WORK, and a second run resumes from them.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from gapfill_gui.cath.sequence.classifier import KIND, MODEL_FILE, SequenceClassifier
from gapfill_gui.common.model_files import save_model
from gapfill_gui.training.sequence.blending import fit_blend, near_copies
from gapfill_gui.training.sequence.cutting import Labelled, fit_windows, joined_chains, real_chains
from gapfill_gui.training.sequence.examples import (
    SequenceExample,
    carve,
    load_examples,
    training_examples,
    weigh_by_redundancy,
)
from gapfill_gui.training.sequence.export import assemble, compact
from gapfill_gui.training.sequence.language_head import LanguageHead, fit_language_head
from gapfill_gui.training.sequence.network import (
    DISTILLED,
    ConvolutionalNetwork,
    Labels,
    fit_network,
    whitening,
)


class Stage(NamedTuple):
    """The steps of the network and of the language head, and the share of the full rate."""

    steps: int
    head_steps: int
    rate: float


class Effort(NamedTuple):
    """How long each part is fitted, and on how many examples. All are set by hand."""

    first: Stage = Stage(14000, 900, 1.0)
    later: Stage = Stage(500, 200, 0.15)
    held_out: int = 1000
    blend_steps: int = 500
    window_steps: int = 1500
    joined_chains: int = 4000


class LabelledSet(NamedTuple):
    """What one model is fitted on, and where it goes."""

    domains: list[SequenceExample]
    chains: list[Labelled]
    output: Path


def _resume(module: torch.nn.Module, path: Path, fit: Callable[[], None]) -> None:
    if path.exists():
        module.load_state_dict(torch.load(path, weights_only=True))
    else:
        fit()
        torch.save(module.state_dict(), path)


def save(classifier: SequenceClassifier, extra: dict[str, np.ndarray], path: Path) -> None:
    details = {"architectures": classifier.architectures, "superfamilies": classifier.superfamilies}
    save_model(path, KIND, compact({**classifier.weights, **extra}), details)
    print(f"{path}: {path.stat().st_size / 1e6:.1f} MB", flush=True)


def refit(train: LabelledSet, everything: LabelledSet, work: Path, effort: Effort) -> None:
    torch.manual_seed(0)
    weigh_by_redundancy(train.domains)
    rest, held = carve(train.domains, effort.held_out)
    labels = Labels(everything.domains)
    network, head = ConvolutionalNetwork(labels), LanguageHead(rest, labels)
    teacher = whitening(rest, DISTILLED, 0.7)
    seen = np.zeros(len(labels.superfamilies), bool)

    def advance(name: str, stage: Stage, examples: list[SequenceExample]) -> SequenceClassifier:
        fit = partial(fit_network, network, examples, labels, teacher, stage.steps, stage.rate)
        _resume(network, work / f"{name}_network.pt", fit)
        fit = partial(fit_language_head, head, examples, stage.head_steps, seen, stage.rate)
        _resume(head, work / f"{name}_head.pt", fit)
        seen[labels.number(examples)] = True
        return assemble(network, head, examples)

    classifier = advance("validation", effort.first, rest)
    held["copies"] = near_copies(rest, effort.held_out // 4)
    blends = {
        "blend": fit_blend(classifier, held, False, effort.blend_steps),
        "language_blend": fit_blend(classifier, held, True, effort.blend_steps),
    }
    for name, (domains, chains, output) in {"train": train, "shipped": everything}.items():
        weigh_by_redundancy(domains)
        classifier = advance(name, effort.later, domains)
        # Real chains are few, so each counts three times.
        chains = 3 * chains + joined_chains(domains, effort.joined_chains)
        windows = fit_windows(classifier.weights, chains, effort.window_steps)
        save(classifier, blends | windows, output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    folder, work = arguments.folder, arguments.work
    work.mkdir(exist_ok=True)
    torch.set_flush_denormal(True)
    domains = load_examples(folder)
    tested = {example.id[:5] for example in domains if example.split != "train"}
    train = LabelledSet(
        training_examples(folder, domains),
        real_chains(folder, {"train"}, tested),
        work / "train_only.npz",
    )
    everything = LabelledSet(domains, real_chains(folder, {"train", "test"}, set()), MODEL_FILE)
    refit(train, everything, work, Effort())


if __name__ == "__main__":
    main()
