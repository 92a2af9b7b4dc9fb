"""Weighing the networks' votes on domains that they were not fitted on."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from gapfill_gui.cath.structure.classifier import SURE, HeadOutputs, head_parents, pooled_logits
from gapfill_gui.training.structure.learning import TorchLayers
from gapfill_gui.training.structure.members import Corpus

# New superfamilies count for half, so that a sure answer can be trusted on them too.
_SHARES = {"close": 0.15, "remote": 0.35, "novel": 0.5}


def calibrate(
    corpus: Corpus, members: dict[str, TorchLayers], held_out: dict[str, NDArray]
) -> dict[str, NDArray]:
    rows = np.concatenate([held_out[name] for name in _SHARES])
    sets = np.concatenate([[name] * len(held_out[name]) for name in _SHARES])
    shares = torch.tensor([_SHARES[name] / len(held_out[name]) for name in sets])
    logits = [corpus.outputs(name, learner, rows) for name, learner in members.items()]
    outputs = HeadOutputs(logits, head_parents(corpus.codes))
    evidence, clues = (
        torch.tensor(x).float() for x in (outputs.log_probabilities, outputs.similarity)
    )
    truth = torch.from_numpy(corpus.labels[0, rows])
    is_family = torch.from_numpy(outputs.superfamily == corpus.labels[2, rows]).float()

    _, heads, classes = evidence.shape
    shapes = {"trust": (clues.shape[1], heads), "prior": (clues.shape[1], classes)}
    weights = {name: torch.zeros(shape, requires_grad=True) for name, shape in shapes.items()}
    weights["family"] = torch.zeros(clues.shape[1], requires_grad=True)
    search = torch.optim.LBFGS(weights.values(), max_iter=150, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        search.zero_grad()
        errors = functional.cross_entropy(
            pooled_logits(evidence, clues, weights), truth, reduction="none"
        )
        errors = errors + functional.binary_cross_entropy_with_logits(
            clues @ weights["family"], is_family, reduction="none"
        )
        uneven = weights["trust"] - weights["trust"].mean(dim=1, keepdim=True)
        value = (
            errors @ shares + 2e-3 * weights["prior"].square().sum() + 1e-3 * uneven.square().sum()
        )
        value.backward()
        return value

    search.step(loss)
    with torch.no_grad():
        stated, guess = pooled_logits(evidence, clues, weights).softmax(dim=1).max(dim=1)
        named = (clues @ weights["family"]).sigmoid() >= SURE
    right = (guess == truth).numpy()
    for name in _SHARES:
        own = sets == name
        sure = own & (stated >= SURE).numpy()
        print(
            f"held-out {name}: accuracy {right[own].mean():.3f}, stated {stated[own].mean():.3f}; "
            f"sure of {sure.sum()} of {own.sum()}, right {right[sure].mean():.3f}; "
            f"{named[own].sum()} superfamilies named, {is_family[own][named[own]].sum():.0f} right"
        )
    return {name: weight.detach().numpy() for name, weight in weights.items()}
