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

import numpy as np
import torch

from gapfill_gui.cath.sequence.classifier import KIND, MODEL_FILE, SequenceClassifier
from gapfill_gui.common.model_files import save_model
from gapfill_gui.training.sequence.blending import fit_blend, near_copies
from gapfill_gui.training.sequence.cutting import fit_windows, joined_chains, real_chains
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
    ConvolutionalNetwork,
    Labels,
    fit_network,
    whitening,
)

# Steps of the network and of the language head, and the learning rate relative to the first.
STAGES = {"validation": (14000, 900, 1.0), "train": (500, 200, 0.15), "shipped": (500, 200, 0.15)}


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    folder, work = arguments.folder, arguments.work
    work.mkdir(exist_ok=True)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    everything = load_examples(folder)
    train = training_examples(folder, everything)
    weigh_by_redundancy(train)
    rest, held = carve(train)
    labels = Labels(everything)
    network, head, axes = (
        ConvolutionalNetwork(labels),
        LanguageHead(rest, labels),
        whitening(rest, 128, 0.7),
    )
    seen = np.zeros(len(labels.superfamilies), bool)

    def advance(stage: str, examples: list[SequenceExample]) -> SequenceClassifier:
        steps, head_steps, rate = STAGES[stage]
        fit = partial(fit_network, network, examples, labels, axes, steps, rate)
        _resume(network, work / f"{stage}_network.pt", fit)
        fit = partial(fit_language_head, head, examples, head_steps, seen, rate)
        _resume(head, work / f"{stage}_head.pt", fit)
        seen[labels.number(examples)] = True
        return assemble(network, head, examples)

    classifier = advance("validation", rest)
    held["copies"] = near_copies(rest)
    blends = {
        "blend": fit_blend(classifier, held, language=False),
        "language_blend": fit_blend(classifier, held, language=True),
    }
    tested = {example.id[:5] for example in everything if example.split != "train"}
    for stage, examples, chains, path in (
        ("train", train, real_chains(folder, {"train"}, tested), work / "train_only.npz"),
        ("shipped", everything, real_chains(folder, {"train", "test"}, set()), MODEL_FILE),
    ):
        weigh_by_redundancy(examples)
        classifier = advance(stage, examples)
        windows = fit_windows(classifier.weights, 3 * chains + joined_chains(examples, 4000), 1500)
        save(classifier, blends | windows, path)


if __name__ == "__main__":
    main()
