"""From a domain's hits to the probability of each superfamily and topology.

A domain is in one of the superfamilies that it hit; or in another superfamily of the topology of
one; or in none of these. Two small networks give the log-odds of the first two against the third.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.families.alignment import MATCH_COST, STRIDE, Vectors, as_columns
from gapfill_gui.cath.families.profiles import Hits, Profiles
from gapfill_gui.cath.names import Depth
from gapfill_gui.common.layers import Array, Dense, Weights, feed_forward, stack_features
from gapfill_gui.common.probabilities import softmax
from gapfill_gui.structures.geometry import dot

# Set by hand: the residues of a typical domain, and the power of length by which scores grow.
_TYPICAL_LENGTH = 150
_LENGTH_POWER = 0.2
# Set by hand, on held-out domains: the log score that a whole unit of cosine is worth in ranking.
_COSINE_WEIGHT = 1.5

# Set by hand, on held-out domains: the probability from which a level is named. At this, one in
# thirty of those whose superfamily has no profile is given another.
NAMED_FROM = 0.8

_MEASURES = ("strength", "log score", "cosine")
_RIVALS = ("superfamily", "topology", "superfamily of its topology")
FEATURES = (
    *_MEASURES,
    *(f"{measure} over any other {rival}" for measure in _MEASURES for rival in _RIVALS),
    "strength over its second profile",
    "share of the domain's own score",
    "share of the profile's own score",
    "log length",
    "log ratio of lengths",
    "log members of the profile",
    "log members of the superfamily",
    "log superfamilies in the topology",
)


class Candidates(NamedTuple):
    """The superfamilies that a domain hit, each by its best profile."""

    superfamilies: list[str]
    topologies: list[str]
    features: Vectors  # [candidate, feature]


def length_factor(residues: Array, other_residues: Array) -> Array:
    """What makes the scores of long and of short domains comparable."""
    return (residues * other_residues / _TYPICAL_LENGTH**2) ** -_LENGTH_POWER


def candidates(profiles: Profiles, hits: Hits, vectors: Vectors) -> Candidates:
    found, size = hits.profiles, len(vectors)
    scores, lengths = hits.scores, profiles.lengths[found]
    log_scores = np.log1p(scores * length_factor(size, STRIDE * lengths))
    strength = log_scores + _COSINE_WEIGHT * hits.cosines
    superfamily, topology = profiles.superfamily[found], profiles.topology[found]
    same_superfamily, same_topology = (
        superfamily[:, None] == superfamily,
        topology[:, None] == topology,
    )
    ranked = np.argsort(-strength, kind="stable")
    best = ranked[np.sort(np.unique(superfamily[ranked], return_index=True)[1])]

    rivals = (~same_superfamily, ~same_topology, same_topology & ~same_superfamily)
    features: dict[str, Array] = {}
    for measure, values in zip(_MEASURES, (strength, log_scores, hits.cosines), strict=True):
        features[measure] = values
        for rival, mask in zip(_RIVALS, rivals, strict=True):
            features[f"{measure} over any other {rival}"] = _lead(values, mask)
    siblings = same_superfamily & ~np.eye(len(found), dtype=bool)
    features |= {
        "strength over its second profile": _lead(strength, siblings),
        "share of the domain's own score": scores / _own_score(as_columns(vectors)),
        "share of the profile's own score": scores / _own_score(hits.columns),
        "log length": np.log(size),
        "log ratio of lengths": np.abs(np.log(STRIDE * lengths / size)),
        "log members of the profile": np.log(profiles.members[found]),
        "log members of the superfamily": np.log(profiles.superfamily_size[found]),
        "log superfamilies in the topology": np.log(profiles.superfamilies_in_topology[found]),
    }
    return Candidates(
        [profiles.codes[Depth.SUPERFAMILY][index] for index in superfamily[best]],
        [profiles.codes[Depth.TOPOLOGY][index] for index in topology[best]],
        stack_features(features, FEATURES, found.shape).T[best],
    )


def _lead(values: NDArray, rivals: NDArray[np.bool_]) -> NDArray:
    """Each value less the best of its rivals; with no rival, less the worst of all."""
    return values - np.where(rivals, values, values.min()).max(axis=1)


def _own_score(columns: Vectors) -> Array:
    """About what a profile would score against itself, and at least 1."""
    return np.maximum(dot(columns, columns) - MATCH_COST, 0).sum(axis=-1) + 1


def log_odds(weights: Weights, features: Array) -> Array:
    """[candidate, 2]: of being in its superfamily, and in another of its topology."""
    scaled = (features - weights["centre"]) * weights["scale"]
    layers = [Dense.named(weights, "hidden"), Dense.named(weights, "odds")]
    return feed_forward(layers, scaled, lambda hidden: hidden.clip(min=0))


class Chances(NamedTuple):
    """The probabilities of the superfamilies and topologies that a domain hit, by code."""

    superfamilies: dict[str, float]
    topologies: dict[str, float]

    @property
    def unmatched(self) -> float:
        """The chance that none of the topologies is right."""
        return max(1 - sum(self.topologies.values()), 0)


def chances(weights: Weights, found: Candidates) -> Chances:
    shares = softmax(np.append(log_odds(weights, found.features), 0))[:-1].reshape(-1, 2)
    topologies: dict[str, float] = defaultdict(float)
    for code, share in zip(found.topologies, shares.sum(axis=1).tolist(), strict=True):
        topologies[code] += share
    return Chances(dict(zip(found.superfamilies, shares[:, 0].tolist(), strict=True)), topologies)
