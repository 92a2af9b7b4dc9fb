"""Fit the few weights of `blend.blend` on held-out domains, which also calibrates it."""

from dataclasses import replace

import numpy as np
import torch

from gapfill_gui.cath.names import level
from gapfill_gui.cath.sequence.blend import blend
from gapfill_gui.cath.sequence.classifier import SequenceClassifier
from gapfill_gui.cath.sequence.reading import read
from gapfill_gui.training.sequence.examples import SequenceExample, mutate

_STEPS, _BATCH = 500, 96


def _terms(
    classifier: SequenceClassifier, examples: list[SequenceExample], language: bool
) -> tuple:
    readings = read(classifier.weights, [example.codes for example in examples])
    embeddings = np.array([e.embedding for e in examples], np.float32) if language else None
    return classifier.terms(readings, embeddings)


def _shuffled(
    examples: list[SequenceExample], random: np.random.Generator
) -> list[SequenceExample]:
    """Of no superfamily, and labelled with the architecture of another domain."""
    return [
        replace(example, codes=random.permutation(example.codes), cath=level(other.cath, 2))
        for example, other in zip(examples[::8], examples[::-8], strict=True)
    ]


def near_copies(examples: list[SequenceExample], count: int = 250) -> list[SequenceExample]:
    """Of fitted domains, one a superfamily: users also bring proteins that CATH has."""
    random = np.random.default_rng(0)
    usable = (examples[i] for i in random.permutation(len(examples)))
    each = list({e.cath: e for e in usable if e.embedding is not None}.values())
    return [
        replace(each[i], codes=mutate(each[i].codes, 0.3 * random.random(), random))
        for i in random.choice(len(each), count, replace=False)
    ]


def fit_blend(
    classifier: SequenceClassifier, held: dict[str, list[SequenceExample]], language: bool
) -> np.ndarray:
    random = np.random.default_rng(0)
    groups = dict(held)
    if not language:
        groups["shuffled"] = _shuffled(held["remote"] + held["novel"], random)
    known = {code: i for i, code in enumerate(classifier.architectures)}
    groups = {k: [e for e in group if level(e.cath, 2) in known] for k, group in groups.items()}
    examples = [example for group in groups.values() for example in group]
    numbers = {cath: i for i, cath in enumerate(classifier.superfamilies)}
    family = np.array([numbers.get(example.cath, len(numbers)) for example in examples])
    truth = np.array([known[level(example.cath, 2)] for example in examples])
    terms = _terms(classifier, examples, language)
    broad, fine = (torch.from_numpy(np.stack(np.broadcast_arrays(*part), 1)) for part in terms)
    architecture_of = classifier.weights["architecture_of"]
    membership = torch.eye(len(known))[architecture_of]
    sizes = [broad.shape[1], broad.shape[1], fine.shape[1], 1]
    coefficients = torch.full((sum(sizes),), 0.4, requires_grad=True)
    reach = torch.tensor([1.0] * (sum(sizes) - 4) + [4, 4, 1, 10])
    optimiser = torch.optim.Adam([coefficients], betas=(0.8, 0.95))
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.08, _STEPS, pct_start=0.1)
    for drawn in random.integers(len(examples), size=(_STEPS, _BATCH)):
        if_new, if_known, by_family, newness = (coefficients * reach).split(sizes)
        logits = by_family @ fine[drawn] + (if_known @ broad[drawn]) @ membership.T
        shares, rows = torch.cat([logits, newness.expand(_BATCH, 1)], 1).softmax(1), range(_BATCH)
        found = shares[:, :-1] @ membership + shares[:, -1:] * (if_new @ broad[drawn]).softmax(1)
        # The floor keeps the few near copies that CATH labels otherwise from setting the weights.
        loss = -(found[rows, truth[drawn]] + 1e-4).log()
        loss -= 0.25 * (shares[rows, family[drawn]] + 1e-3).log()
        optimiser.zero_grad()
        loss.mean().backward()
        optimiser.step()
        schedule.step()
    fitted = (coefficients * reach).detach().numpy()
    probabilities, families = blend(fitted, terms, architecture_of)
    right, sure = probabilities.argmax(1) == truth, probabilities.max(1) >= 0.9
    named, group_of = (
        families.max(1) >= 0.95,
        np.repeat(list(groups), list(map(len, groups.values()))),
    )
    for name in groups:
        own = group_of == name
        print(
            f"{'ESM-2' if language else 'offline'} {name}: accuracy {right[own].mean():.3f}, "
            f"stated {probabilities[own].max(1).mean():.3f}, sure {(own & sure).sum()} "
            f"({(own & sure & right).sum()} right), superfamily named {(own & named).sum()} "
            f"({(own & named & (families.argmax(1) == family)).sum()} right) of {own.sum()}"
        )
    return fitted
