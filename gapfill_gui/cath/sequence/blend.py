"""One probability for each architecture, from members that each see part of the evidence.

A domain is either of a known superfamily, which fixes its architecture, or of a new one, where
only the members' architecture outputs can speak. A few weights, fitted on held-out near, remote
and novel domains together, share the probability out between those cases.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.sequence.network import Matrix, Weights, dense, length_features
from gapfill_gui.common.probabilities import log_softmax, softmax

# A member's logits of the architectures, and of the superfamilies.
Logits = tuple[Matrix, Matrix]


def language_logits(weights: Weights, embeddings: Matrix, lengths: NDArray) -> Logits:
    """What the head on ESM-2's embeddings says."""
    inputs = np.hstack([embeddings - weights["language_centre"], length_features(lengths)])
    hidden = dense(weights, "language_hidden", inputs).clip(0)
    summary = dense(weights, "language_summary", np.hstack([inputs, hidden]))
    summary /= np.linalg.norm(summary, axis=1, keepdims=True)
    broad = dense(weights, "language_broad", inputs).clip(0)
    return dense(weights, "language_architecture", broad), summary @ weights["language_superfamily"]


def blend_terms(
    weights: Weights, members: Sequence[Logits], tallies: Matrix, lengths: NDArray
) -> tuple[list[Matrix], list[Matrix]]:
    """The terms to be weighed for each architecture, and for each superfamily."""
    network, *others = (member[1] for member in members)
    votes = tallies.clip(0) / np.sqrt(lengths, dtype=np.float32)[:, None]
    # Votes past 2 are a near copy's, and must outweigh a network that has forgotten its family.
    faint = votes.clip(max=2)
    heard = faint + np.log(votes.clip(min=2) / 2) / 2
    sizes = weights["family_size"][None]
    # The members learnt from large superfamilies most, and a new one is as likely to be any.
    broad = [log_softmax(member[0]) for member in members]
    shift = np.log(np.bincount(weights["architecture_of"]) / sizes.size / weights["prior"])
    return (
        [*broad, np.broadcast_to(shift.astype(np.float32), broad[0].shape)],
        [log_softmax(network), *others, heard, np.log1p(faint), sizes],
    )


def blend(
    coefficients: Matrix, terms: tuple[list[Matrix], list[Matrix]], architecture_of: NDArray
) -> tuple[Matrix, Matrix]:
    """Probabilities of the architectures and of the superfamilies, which are sorted by those.

    `coefficients` weigh the architecture terms for a new superfamily and for a known one, then the
    superfamily terms; the last is the logit of being new.
    """
    broad, fine = terms
    if_new, if_known, by_family = np.split(coefficients[:-1], [len(broad), 2 * len(broad)])
    logits = np.full((len(fine[0]), len(architecture_of) + 1), coefficients[-1], np.float32)
    logits[:, :-1] = np.tensordot(if_known, broad, 1)[:, architecture_of]
    for weight, term in zip(by_family, fine, strict=True):
        logits[:, :-1] += weight * term
    shares = softmax(logits)
    starts = np.flatnonzero(np.diff(architecture_of, prepend=-1))
    known = np.add.reduceat(shares[:, :-1], starts, axis=1)
    return known + shares[:, -1:] * softmax(np.tensordot(if_new, broad, 1)), shares[:, :-1]
