"""Cutting a chain into domains: the best of many contact-based partitions, by learned scores.

The method is our own. `splits` proposes parts, and a first stage scores each by its contacts. The
few that could win are scored again by their similarity to a known superfamily, which costs ten
times as much. Dynamic programming over the tree of splits finds the best partition.
"""

from functools import cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.boundaries import CutDomain
from gapfill_gui.cath.structure.elements import Elements
from gapfill_gui.cath.structure.embeddings import heads, histogram_embedding
from gapfill_gui.cath.structure.histograms import REACH, histograms
from gapfill_gui.cath.structure.network import StructureLayers
from gapfill_gui.cath.structure.part_features import Columns, part_features
from gapfill_gui.cath.structure.splits import WHOLE_CHAIN, SplitTree, cheapest_split
from gapfill_gui.common.layers import Array, Weights
from gapfill_gui.common.model_files import load_model, shipped_path
from gapfill_gui.common.probabilities import softmax
from gapfill_gui.structures.trace import HELIX, LOOP, STRAND, Trace
from gapfill_gui.structures.types import MIN_DOMAIN_RESIDUES, Chain, Domain

KIND = "domain cutter"
MODEL_FILE = shipped_path("domain_cutter")
# The prefixes of the weights: the two stages, and the network that knows superfamilies.
FIRST_STAGE, SECOND_STAGE, FAMILIES = "contacts", "likeness", "families"

# The rest are set by hand. Each stage averages this many networks, one for each fold of its fit.
NETWORKS = 4
# Residues: short enough that a boundary between two elements is nearly exact.
_LONGEST_ELEMENT = {LOOP: 3, HELIX: 5, STRAND: 4}
# The shortlist takes this many rival parts, or two for each part of the best partition...
_RIVALS = 7
# ...unless their regret is over this share of the chain, counted up to so many residues.
_GREATEST_REGRET = 0.35
_REGRET_RESIDUES = 400
# A regret under this is rounding error.
_TIE = 1e-6
# The scores were fitted on chains of the usual length. A longer one is first parted where it nearly
# falls apart anyway, or failing that, where it costs least.
_USUAL_CHAIN = 500
_LONGEST_CHAIN = 1000
_CLEAN_CUT_COST = 0.06
# A disordered loop up to this long stays in the domain that it leaves and comes back to.
_LONGEST_INNER_LOOP = 25
_SHORTEST_SPAN = 5


def cut_domains(chain: Chain, ordered: NDArray[np.bool_]) -> list[CutDomain]:
    """The domains, in order. Residues not `ordered` stay unassigned, but for short loops."""
    positions = np.flatnonzero(ordered)
    if len(positions) < MIN_DOMAIN_RESIDUES:
        return []
    labels = _domain_labels(chain.part(Domain.of(positions)), _shipped_weights())
    domains = (Domain.of(positions[labels == label]) for label in np.unique(labels))
    return sorted(CutDomain(_tidied(domain, ordered)) for domain in domains)


@cache
def _shipped_weights() -> Weights:
    return load_model(MODEL_FILE, KIND).weights()


def _domain_labels(chain: Chain, weights: Weights) -> NDArray[np.intp]:
    """For each residue, a number that it shares with the rest of its domain."""
    elements = fine_elements(chain)
    if len(chain) > _USUAL_CHAIN:
        cost, side = cheapest_split(elements)
        if cost < _CLEAN_CUT_COST or len(chain) > _LONGEST_CHAIN:
            labels = np.zeros(len(chain), np.intp)
            for half in map(np.flatnonzero, (side, ~side)):
                unused = labels.max() + 1
                labels[half] = unused + _domain_labels(chain.part(Domain.of(half)), weights)
            return labels
    tree = SplitTree(elements)
    logits = stage_logits(weights, FIRST_STAGE, part_features(tree))
    parts = shortlist(tree, logits)
    has_no_rival = len(parts) == np.count_nonzero(regrets(tree, logits) < _TIE)
    if has_no_rival:
        return best_partition(tree, parts, logits[parts])
    features = second_stage_features(weights, chain, tree, parts, logits)
    return best_partition(tree, parts, stage_logits(weights, SECOND_STAGE, features))


def fine_elements(chain: Chain) -> Elements:
    """The units that the cutter moves between domains. They cover every residue."""
    return Elements(Trace(chain.alpha_carbons), _LONGEST_ELEMENT, shortest_loop=1)


def part_logits(network: StructureLayers, features: Array) -> Array:
    """A perceptron: from a part's scaled features, the logit of its overlap with a true domain."""
    hidden = network.relu(network.linear("first", network.dropout(features, 0.05), width=96))
    hidden = network.relu(network.linear("second", network.dropout(hidden, 0.1), width=48))
    return network.linear("score", hidden, width=1)[..., 0]


def stage_logits(weights: Weights, stage: str, features: NDArray) -> NDArray:
    """The mean of `part_logits` over the networks of one stage."""
    scaled = (features - weights[f"{stage}/centre"]) * weights[f"{stage}/scale"]
    networks = (StructureLayers(weights, f"{stage}/{index}/") for index in range(NETWORKS))
    return np.mean([part_logits(network, scaled) for network in networks], axis=0)


def regrets(tree: SplitTree, logits: NDArray) -> NDArray:
    """For each part, how much less than the best partition is worth the best one that holds it.

    A partition is worth the sum of its parts' sizes, in residues, times their expected overlaps.
    This is the inside-outside algorithm, with maxima for sums. A logit of -inf bars a part.
    """
    sizes = np.array(tree.parts) @ tree.sizes
    # The logistic function, in a form that cannot overflow.
    worth = sizes.astype(float) * (1 + np.tanh(logits.astype(float) / 2)) / 2
    worth[np.isneginf(logits)] = -np.inf
    inside, outside = worth.tolist(), [-np.inf] * len(sizes)
    outside[WHOLE_CHAIN] = 0.0
    order = np.argsort(sizes).tolist()
    for index in order:
        for first, second in tree.splits[index]:
            inside[index] = max(inside[index], inside[first] + inside[second])
    for index in reversed(order):
        for first, second in tree.splits[index]:
            outside[first] = max(outside[first], outside[index] + inside[second])
            outside[second] = max(outside[second], outside[index] + inside[first])
    return inside[WHOLE_CHAIN] - worth - np.array(outside)


def shortlist(tree: SplitTree, logits: NDArray) -> NDArray[np.intp]:
    """The parts of the best partition and of its closest rivals."""
    losses = regrets(tree, logits)
    chosen = int(np.count_nonzero(losses < _TIE))
    last = np.sort(losses)[: chosen + max(_RIVALS, 2 * chosen)][-1]
    greatest = _GREATEST_REGRET * min(tree.sizes.sum(), _REGRET_RESIDUES)
    return np.flatnonzero(losses <= min(last, greatest) + _TIE)


def best_partition(tree: SplitTree, parts: NDArray[np.intp], logits: NDArray) -> NDArray[np.intp]:
    """For each residue, its part in the best partition that these parts make."""
    every = np.full(len(tree.parts), -np.inf)
    every[parts] = logits
    winners = np.flatnonzero(regrets(tree, every) < _TIE)
    return tree.residue_masks(winners).argmax(axis=0)


def second_stage_features(
    weights: Weights, chain: Chain, tree: SplitTree, parts: NDArray, logits: NDArray
) -> NDArray:
    """For each of these parts, the first stage's logit and then its `_family_features`."""
    columns = _family_features(weights, chain, tree.residue_masks(parts))
    similarity = np.stack(list(columns.values()), axis=1, dtype=np.float32)
    return np.column_stack([logits[parts], similarity])


def _family_features(weights: Weights, chain: Chain, masks: NDArray) -> Columns:
    """For each mask of residues: how like a known family it looks, and how near that one's size."""
    parts = ((chain.alpha_carbons[m], "".join(compress(chain.sequence, m))) for m in masks)
    counts = np.array([histograms(Trace(points, REACH), residues) for points, residues in parts])
    network = StructureLayers(weights, f"{FAMILIES}/")
    scaled = (counts - weights[f"{FAMILIES}/centre"]) * weights[f"{FAMILIES}/scale"]
    levels = heads(network, histogram_embedding(network, scaled))._asdict()
    chances = {name: softmax(logits) for name, logits in levels.items()}
    columns: Columns = {}
    for name, logits in levels.items():
        columns |= {
            f"{name}: margin of the best": logits.max(axis=1) - logits.mean(axis=1),
            f"{name}: probability of the best": chances[name].max(axis=1),
            f"{name}: entropy": -(chances[name] * np.log(chances[name] + 1e-9)).sum(axis=1),
        }
    families, usual_log_sizes = chances["superfamily"], weights[f"{FAMILIES}/log_size"]
    log_sizes = np.log(masks.sum(axis=1))
    over_the_best = log_sizes - usual_log_sizes[families.argmax(axis=1)]
    excesses = {
        "the expected family's": log_sizes - families @ usual_log_sizes,
        "the best family's": over_the_best,
        "the best family's, if sure": over_the_best * families.max(axis=1),
    }
    for name, excess in excesses.items():
        columns |= {f"log size over {name}": excess, f"log size apart from {name}": np.abs(excess)}
    return columns | {
        "log members of the expected family": families @ weights[f"{FAMILIES}/log_count"],
        "log size": log_sizes,
    }


def _tidied(domain: Domain, ordered: NDArray[np.bool_]) -> Domain:
    """The domain with its short disordered loops, and without stray residues."""
    spans = [domain.spans[0]]
    for start, stop in domain.spans[1:]:
        last_start, last_stop = spans[-1]
        between = ordered[last_stop:start]
        if len(between) <= _LONGEST_INNER_LOOP and not between.any():
            spans[-1] = (last_start, stop)
        else:
            spans.append((start, stop))
    long = [(start, stop) for start, stop in spans if stop - start >= _SHORTEST_SPAN]
    return Domain(tuple(long or spans))
