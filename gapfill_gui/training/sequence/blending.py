"""Fit the few weights of `blend.blend` on held-out domains, which also calibrates it."""

from dataclasses import replace

import numpy as np
import torch

from gapfill_gui.cath.names import level
from gapfill_gui.cath.sequence.blend import BlendTerms, BlendWeights, blend
from gapfill_gui.cath.sequence.classifier import SURE_SUPERFAMILY, SequenceClassifier
from gapfill_gui.cath.sequence.features import sequence_features
from gapfill_gui.training.descent import OneCycle
from gapfill_gui.training.sequence.examples import SequenceExample, mutate

# Set by hand. Some weights must grow further than others, and so take longer steps.
_BATCH = 96
_STEP_SIZES = {"votes": 4, "log votes": 4}
_STEP_SIZE_OF_NEW = 10


def _terms(
    classifier: SequenceClassifier, examples: list[SequenceExample], language: bool
) -> BlendTerms:
    features = sequence_features(classifier.weights, [example.codes for example in examples])
    embeddings = np.array([e.embedding for e in examples], np.float32) if language else None
    return classifier.terms(features, embeddings)


def _shuffled(
    examples: list[SequenceExample], random: np.random.Generator
) -> list[SequenceExample]:
    """Of no superfamily, and labelled with the architecture of another domain."""
    return [
        replace(example, codes=random.permutation(example.codes), cath=level(other.cath, 2))
        for example, other in zip(examples[::8], examples[::-8], strict=True)
    ]


def near_copies(examples: list[SequenceExample], count: int) -> list[SequenceExample]:
    """Of fitted domains, one a superfamily: users also bring proteins that CATH has."""
    random = np.random.default_rng(0)
    usable = (examples[i] for i in random.permutation(len(examples)))
    each = list({e.cath: e for e in usable if e.embedding is not None}.values())
    return [
        replace(each[i], codes=mutate(each[i].codes, 0.3 * random.random(), random))
        for i in random.choice(len(each), count, replace=False)
    ]


def fit_blend(
    classifier: SequenceClassifier,
    held: dict[str, list[SequenceExample]],
    language: bool,
    steps: int,
) -> np.ndarray:
    """The vector of `BlendWeights`, with ESM-2 or without. Each held-out set's figures print."""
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
    by_architecture, by_family = (
        torch.from_numpy(np.stack(np.broadcast_arrays(*part.values()), 1)) for part in terms
    )
    architecture_of = classifier.weights["architecture_of"]
    membership = torch.eye(len(known))[architecture_of]
    step_sizes = torch.tensor(
        [1.0] * (2 * len(terms.architecture))
        + [_STEP_SIZES.get(name, 1) for name in terms.superfamily]
        + [_STEP_SIZE_OF_NEW]
    )
    unscaled = torch.full_like(step_sizes, 0.4, requires_grad=True)

    def loss(drawn: np.ndarray) -> torch.Tensor:
        weights, rows = BlendWeights.of(unscaled * step_sizes, terms), range(_BATCH)
        if_known = weights.architecture_if_known @ by_architecture[drawn]
        if_new = weights.architecture_if_new @ by_architecture[drawn]
        logits = weights.superfamily @ by_family[drawn] + if_known @ membership.T
        shares = torch.cat([logits, weights.logit_of_new.expand(_BATCH, 1)], 1).softmax(1)
        found = shares[:, :-1] @ membership + shares[:, -1:] * if_new.softmax(1)
        # The floor keeps the few near copies that CATH labels otherwise from setting the weights.
        of_architecture = -(found[rows, truth[drawn]] + 1e-4).log()
        return (of_architecture - 0.25 * (shares[rows, family[drawn]] + 1e-3).log()).mean()

    optimiser = OneCycle([unscaled], steps, 0.08, decay=0, memory=0.95)
    optimiser.minimise(loss, random.integers(len(examples), size=(steps, _BATCH)))
    fitted = (unscaled * step_sizes).detach().numpy()
    probabilities, families = blend(fitted, terms, architecture_of)
    right, sure = probabilities.argmax(1) == truth, probabilities.max(1) >= 0.9
    named, group_of = (
        families.max(1) >= SURE_SUPERFAMILY,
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
