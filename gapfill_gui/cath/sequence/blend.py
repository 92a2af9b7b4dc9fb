"""The blend: one probability for each architecture, from the network, the votes and ESM-2.

It is a mixture of log-linear models. A domain is either of a known superfamily, which fixes its
architecture, or of a new one, where only the models' architecture heads can speak. A few weights,
fitted on held-out close, remote and novel domains together, share the probability out between
those cases.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.sequence.network import Matrix, SequenceLogits, length_features
from gapfill_gui.common.layers import Array, Dense, Weights, relu
from gapfill_gui.common.probabilities import log_softmax, softmax

# Set by hand: more votes than this, for the root of the length, are those of a near copy.
_NEAR_COPY_VOTES = 2


class BlendTerms(NamedTuple):
    """What is weighed for each class, by name, as [domain, class]. The weights go by this order."""

    architecture: dict[str, Matrix]
    superfamily: dict[str, Matrix]


class BlendWeights(NamedTuple):
    """The fitted weights of the terms, in the order in which a model file holds them."""

    architecture_if_new: Array
    architecture_if_known: Array
    superfamily: Array
    logit_of_new: Array

    @classmethod
    def of(cls, vector: Array, terms: BlendTerms) -> "BlendWeights":
        count = len(terms.architecture)
        return cls(vector[:count], vector[count : 2 * count], vector[2 * count : -1], vector[-1])


def language_logits(weights: Weights, embeddings: Matrix, lengths: NDArray) -> SequenceLogits:
    """The head on ESM-2's embeddings. A superfamily's logit is a scaled cosine with its centre."""
    inputs = np.hstack([embeddings - weights["language_centre"], length_features(lengths)])
    hidden = relu(Dense.named(weights, "language_hidden")(inputs))
    summary = Dense.named(weights, "language_summary")(np.hstack([inputs, hidden]))
    summary /= np.linalg.norm(summary, axis=1, keepdims=True)
    for_architecture = relu(Dense.named(weights, "language_broad")(inputs))
    return SequenceLogits(
        Dense.named(weights, "language_architecture")(for_architecture),
        summary @ weights["language_superfamily"],
    )


def blend_terms(
    weights: Weights,
    network: SequenceLogits,
    language: SequenceLogits | None,
    excess_votes: Matrix,
    lengths: NDArray,
) -> BlendTerms:
    architecture = {"network": log_softmax(network.architecture)}
    superfamily = {"network": log_softmax(network.superfamily)}
    if language:
        architecture["ESM-2"] = log_softmax(language.architecture)
        superfamily["ESM-2"] = language.superfamily

    # The models learnt from large superfamilies most, and a new one is as likely to be any.
    sizes = weights["family_size"]
    shift = np.log(np.bincount(weights["architecture_of"]) / len(sizes) / weights["prior"])
    architecture["prior shift"] = np.broadcast_to(
        shift.astype(np.float32), network.architecture.shape
    )

    votes = excess_votes.clip(0) / np.sqrt(lengths, dtype=np.float32)[:, None]
    capped = votes.clip(max=_NEAR_COPY_VOTES)
    # A near copy's votes still grow, to outweigh a network that has forgotten its family.
    beyond = np.log(votes.clip(min=_NEAR_COPY_VOTES) / _NEAR_COPY_VOTES) / 2
    superfamily |= {
        "votes": capped + beyond,
        "log votes": np.log1p(capped),
        "log size": sizes[None],
    }
    return BlendTerms(architecture, superfamily)


def blend(vector: Matrix, terms: BlendTerms, architecture_of: NDArray) -> tuple[Matrix, Matrix]:
    """The probabilities of the architectures and of the superfamilies, as [domain, class].

    `vector` holds the `BlendWeights`. The superfamilies are sorted by `architecture_of`.
    """
    weights, by_architecture = BlendWeights.of(vector, terms), list(terms.architecture.values())
    if_known = np.tensordot(weights.architecture_if_known, by_architecture, 1)
    if_new = np.tensordot(weights.architecture_if_new, by_architecture, 1)
    # A column for each known superfamily, and a last one for a new one.
    logits = np.full((len(if_known), len(architecture_of) + 1), weights.logit_of_new, np.float32)
    logits[:, :-1] = if_known[:, architecture_of]
    for weight, term in zip(weights.superfamily, terms.superfamily.values(), strict=True):
        logits[:, :-1] += weight * term
    known, new = np.hsplit(softmax(logits), [-1])
    starts = np.flatnonzero(np.diff(architecture_of, prepend=-1))
    return np.add.reduceat(known, starts, axis=1) + new * softmax(if_new), known
