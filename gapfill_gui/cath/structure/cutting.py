"""A chain's domains: the best of many contact-based partitions, by learned scores.

Every candidate part is scored by its contacts. The few that could win are scored again by how much
they look like a known family, which costs ten times as much.
"""

from collections.abc import Mapping
from functools import cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.structure.elements import Elements
from gapfill_gui.cath.structure.embeddings import heads, histogram_embedding
from gapfill_gui.cath.structure.histograms import REACH, histograms
from gapfill_gui.cath.structure.network import Array, StructureLayers
from gapfill_gui.cath.structure.part_features import part_features
from gapfill_gui.cath.structure.splits import SplitTree, cheapest_split
from gapfill_gui.common.files import read_bytes
from gapfill_gui.common.model_files import read_model
from gapfill_gui.common.probabilities import softmax
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.structures.trace import Trace
from gapfill_gui.structures.types import MIN_DOMAIN_RESIDUES, Chain, Domain

MODEL_FILE = RESOURCES / "models" / "domain_cutter.npz"
NETWORKS = 4
_RIVALS = 7
_MARGIN = 0.35
_TIE = 1e-6
# The scores were fitted on chains of the usual length. A longer one is first parted where it nearly
# falls apart anyway, or failing that, where it costs least.
_USUAL_CHAIN = 500
_LONGEST_CHAIN = 1000
_CLEAN_CUT = 0.06
# A disordered loop up to this long stays in the domain that it leaves and comes back to.
_LONGEST_INNER_LOOP = 25
_SHORTEST_SPAN = 5


def fine_elements(chain: Chain) -> Elements:
    """Short enough that a boundary between two of them is nearly exact."""
    return Elements(Trace(chain.alpha_carbons), longest=(3, 5, 4), shortest_loop=1)


def part_scores(network: StructureLayers, features: Array) -> Array:
    """Logits of how well each part, by its scaled features, matches a true domain."""
    hidden = network.relu(network.linear("first", network.dropout(features, 0.05), 96))
    hidden = network.relu(network.linear("second", network.dropout(hidden, 0.1), 48))
    return network.linear("score", hidden, 1)[..., 0]


def judge(weights: Mapping[str, NDArray], stage: str, features: NDArray) -> NDArray:
    """The mean of `part_scores` over the networks of one stage."""
    scaled = (features - weights[f"{stage}/centre"]) * weights[f"{stage}/scale"]
    networks = (StructureLayers(weights, f"{stage}/{index}/") for index in range(NETWORKS))
    return np.mean([part_scores(network, scaled) for network in networks], axis=0)


def regrets(tree: SplitTree, logits: NDArray) -> NDArray:
    """How much worse than the best partition, in residues, is the best one that holds each part.

    A partition is worth the sum of its parts' sizes times their qualities.
    """
    sizes = np.array(tree.parts) @ tree.sizes
    worth = sizes.astype(float) * (1 + np.tanh(logits.astype(float) / 2)) / 2
    worth[np.isneginf(logits)] = -np.inf
    within, around = worth.tolist(), [0.0] + [-np.inf] * (len(sizes) - 1)
    order = np.argsort(sizes).tolist()
    for index in order:
        for first, second in tree.splits[index]:
            within[index] = max(within[index], within[first] + within[second])
    for index in reversed(order):
        for first, second in tree.splits[index]:
            around[first] = max(around[first], around[index] + within[second])
            around[second] = max(around[second], around[index] + within[first])
    return within[0] - worth - np.array(around)


def contenders(tree: SplitTree, logits: NDArray) -> NDArray[np.intp]:
    """The parts of the best partition and of its closest rivals."""
    losses = regrets(tree, logits)
    chosen = int(np.count_nonzero(losses < _TIE))
    last = np.sort(losses)[: chosen + max(_RIVALS, 2 * chosen)][-1]
    return np.flatnonzero(losses <= min(last, _MARGIN * min(tree.sizes.sum(), 400)) + _TIE)


def best_owners(tree: SplitTree, parts: NDArray[np.intp], logits: NDArray) -> NDArray[np.intp]:
    """For each residue, its part in the best partition that these parts make."""
    every = np.full(len(tree.parts), -np.inf)
    every[parts] = logits
    winners = np.flatnonzero(regrets(tree, every) < _TIE)
    return np.array(tree.parts)[winners].argmax(axis=0)[tree.elements.owner]


def likeness(weights: Mapping[str, NDArray], chain: Chain, masks: NDArray[np.bool_]) -> NDArray:
    """For each mask of residues: how like a known family it looks, and how near that one's size."""
    parts = ((chain.alpha_carbons[m], "".join(compress(chain.sequence, m))) for m in masks)
    counts = np.array([histograms(Trace(points, REACH), residues) for points, residues in parts])
    network = StructureLayers(weights, "families/")
    scaled = (counts - weights["families/centre"]) * weights["families/scale"]
    columns = []
    for logits in heads(network, histogram_embedding(network, scaled)):
        chances = softmax(logits)
        entropy = -(chances * np.log(chances + 1e-9)).sum(axis=1)
        columns += [logits.max(axis=1) - logits.mean(axis=1), chances.max(axis=1), entropy]
    sizes, sure = np.log(masks.sum(axis=1)), chances.max(axis=1)
    surplus = sizes - weights["families/log_size"][chances.argmax(axis=1)]
    for excess in (sizes - chances @ weights["families/log_size"], surplus, surplus * sure):
        columns += [excess, np.abs(excess)]
    columns += [chances @ weights["families/log_count"], sizes]
    return np.stack(columns, axis=1, dtype=np.float32)


def second_look(
    weights: Mapping[str, NDArray], chain: Chain, tree: SplitTree, parts: NDArray, logits: NDArray
) -> NDArray:
    """What the second stage knows of these parts: the first's `logits`, and their likeness."""
    masks = np.array(tree.parts)[parts][:, tree.elements.owner]
    return np.column_stack([logits[parts], likeness(weights, chain, masks)])


@cache
def _shipped_weights() -> dict[str, NDArray]:
    stored = read_model(read_bytes(MODEL_FILE), MODEL_FILE.name)
    return {name: array.astype(np.float32) for name, array in stored.arrays.items()}


def cut_domains(chain: Chain, ordered: NDArray[np.bool_]) -> list[Domain]:
    """In chain order. Residues that are not `ordered` stay unassigned, but for short loops."""
    positions = np.flatnonzero(ordered)
    if len(positions) < MIN_DOMAIN_RESIDUES:
        return []
    owners = _owners(chain.part(Domain.of(positions)), _shipped_weights())
    domains = (Domain.of(positions[owners == owner]) for owner in np.unique(owners))
    return sorted(_tidied(domain, ordered) for domain in domains)


def _owners(chain: Chain, weights: Mapping[str, NDArray]) -> NDArray[np.intp]:
    """The domain of each residue."""
    elements = fine_elements(chain)
    if len(chain) > _USUAL_CHAIN:
        cost, side = cheapest_split(elements)
        if cost < _CLEAN_CUT or len(chain) > _LONGEST_CHAIN:
            owners = np.zeros(len(chain), np.intp)
            for half in map(np.flatnonzero, (side, ~side)):
                owners[half] = owners.max() + 1 + _owners(chain.part(Domain.of(half)), weights)
            return owners
    tree = SplitTree(elements)
    logits = judge(weights, "contacts", part_features(tree))
    parts = contenders(tree, logits)
    if len(parts) == np.count_nonzero(regrets(tree, logits) < _TIE):
        return best_owners(tree, parts, logits[parts])
    features = second_look(weights, chain, tree, parts, logits)
    return best_owners(tree, parts, judge(weights, "likeness", features))


def _tidied(domain: Domain, ordered: NDArray[np.bool_]) -> Domain:
    """With its short disordered loops, and without stray residues."""
    spans = [domain.spans[0]]
    for start, stop in domain.spans[1:]:
        between = ordered[spans[-1][1] : start]
        if len(between) <= _LONGEST_INNER_LOOP and not between.any():
            spans[-1] = (spans[-1][0], stop)
        else:
            spans.append((start, stop))
    return Domain(
        tuple(span for span in spans if span[1] - span[0] >= _SHORTEST_SPAN) or tuple(spans)
    )
