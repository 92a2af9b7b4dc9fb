"""Cutting a structure into domains, each with the chance that its boundaries are right.

The method is our own. `candidates` proposes parts by their contacts, and `part_network` gives each
its expected overlap with a true domain. The best partition wins. Its boundaries are then moved,
and its tails and linkers trimmed, by what the network says of single elements. `leftovers`
tidies each domain's ends, and lists the long helices that are left.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.boundaries import RIGHT_OVERLAP, CutDomain, Evidence, chance_of_boundaries
from gapfill_gui.cath.structure import part_network
from gapfill_gui.cath.structure.candidates import Candidates, pieces
from gapfill_gui.cath.structure.leftovers import lone_helices, tidied
from gapfill_gui.cath.structure.network import StructureLayers
from gapfill_gui.cath.structure.partitions import refined, regrets
from gapfill_gui.cath.structure.splits import WHOLE_CHAIN
from gapfill_gui.common.layers import Weights
from gapfill_gui.common.model_files import load_model, shipped_path
from gapfill_gui.common.probabilities import logistic
from gapfill_gui.structures.plausibility import has_core
from gapfill_gui.structures.types import Chain, Coordinates, Domain

KIND = "domain cutter"
MODEL_FILE = shipped_path("domain_cutter")

# The prefixes of two sets of the network's weights, whose logits are averaged. The last of the fit
# knows its folds best; the mean along the fit is less apt to leave an unfamiliar pair whole.
NETWORKS = ("last", "mean")

# All set on held-out chains. The logit from which an element is trimmed off as a tail or a linker:
# in a crystal, which has few, and in a predicted model, as set on the synthetic chains.
_LOOSE, _LOOSE_IF_PREDICTED = 0.5, -0.5
# The network merges more often than it splits.
_WHOLE_CHAIN_PENALTY = 0.7
# A regret under this is rounding error.
_TIE = 1e-6


def cut_domains(chain: Chain, ordered: NDArray[np.bool_]) -> list[CutDomain]:
    """The domains, in order. Residues not `ordered` stay unassigned, but for short loops.

    A long lone helix is among them, as it is in CATH, but its boundaries have no probability.
    """
    weights, free, found = _shipped_weights(), ordered.copy(), []
    for domain, evidence in domains_with_evidence(chain, ordered, weights):
        found.append(CutDomain(domain, chance_of_boundaries(weights, evidence)))
        free[domain.positions] = False
    return sorted([*found, *map(CutDomain, lone_helices(chain.alpha_carbons, free))])


@cache
def _shipped_weights() -> Weights:
    return load_model(MODEL_FILE, KIND).weights()


def domains_with_evidence(
    chain: Chain, ordered: NDArray[np.bool_], weights: Weights
) -> Iterator[tuple[Domain, Evidence]]:
    """Each domain is in one piece, and has a core: a lone helix is none."""
    points = chain.alpha_carbons
    loose_from = _LOOSE if chain.plddt is None else _LOOSE_IF_PREDICTED
    for piece in pieces(points, np.flatnonzero(ordered)):
        scored = _ScoredPiece.of(points[piece], weights, loose_from)
        for part, members in scored.best_partition():
            for positions in pieces(points, piece[members]):
                if has_core(points[positions]):
                    evidence = scored.evidence(part, np.isin(piece, positions))
                    yield tidied(chain, positions, ordered), evidence


def _mean_logits(candidates: Candidates, weights: Weights) -> tuple[NDArray, ...]:
    """Over the networks: each element's `loose`, each edge's `together`, each part's overlap."""
    tree, features, graph = candidates
    membership = part_network.Membership.of(np.array(tree.parts), tree.sizes, graph.neighbours)
    scaled = (features - weights["centre"]) * weights["scale"]
    outputs = []
    for network in (StructureLayers(weights, f"{name}/") for name in NETWORKS):
        loose, together, nodes, edges = part_network.read_elements(network, graph)
        summaries = part_network.part_summaries(network, membership, nodes, edges)
        embedding = part_network.part_embedding(network, summaries, scaled)
        outputs.append((loose, together, part_network.overlap_logits(network, embedding)))
    return tuple(np.mean(each, axis=0) for each in zip(*outputs, strict=True))


@dataclass(frozen=True)
class _ScoredPiece:
    """The candidates of a connected piece of chain, and what the network says of them.

    `loose` and `together` are as in `ElementOutputs`, and `kept` marks the elements that are not
    trimmed. For each part, `logits` is that of its expected overlap, and `regrets` is in residues.
    """

    candidates: Candidates
    loose: NDArray
    kept: NDArray[np.bool_]
    together: NDArray
    logits: NDArray
    regrets: NDArray

    @classmethod
    def of(cls, points: Coordinates, weights: Weights, loose_from: float) -> "_ScoredPiece":
        tree, _, _ = candidates = Candidates.of(points)
        loose, together, logits = _mean_logits(candidates, weights)
        logits[WHOLE_CHAIN] -= _WHOLE_CHAIN_PENALTY
        # The residues that are expected to be in the right domain.
        in_domains = np.array(tree.parts) @ (tree.sizes * logistic(-loose))
        worth = in_domains * logistic(logits.astype(float))
        return cls(candidates, loose, loose < loose_from, together, logits, regrets(tree, worth))

    def best_partition(self) -> Iterator[tuple[int, NDArray[np.bool_]]]:
        """Each winning part, with its residues once the boundaries are moved and trimmed."""
        tree, _, graph = self.candidates
        winners = np.flatnonzero(self.regrets < _TIE)
        labels = np.array(tree.parts)[winners].argmax(axis=0)
        labels = refined(labels, graph.neighbours, self.together)
        for label, part in enumerate(winners.tolist()):
            members = (labels == label) & self.kept
            yield part, members[tree.elements.element_of]

    def evidence(self, part: int, members: NDArray[np.bool_]) -> Evidence:
        """For the domain of these residues, which came from this part."""
        tree, size = self.candidates.tree, members.sum()
        inside = tree.elements.mean(members[:, None]).ravel() * tree.sizes
        parts, loose = np.array(tree.parts), logistic(self.loose)
        shared = parts @ inside
        kept_sizes = parts @ (tree.sizes * self.kept)
        overlaps = shared / (kept_sizes + size - shared)
        rivals = (overlaps < RIGHT_OVERLAP) & (shared > size / 3)
        margin = np.min(self.regrets[rivals] / size, initial=1).clip(0)
        in_doubt = parts[part] @ (tree.sizes * np.minimum(loose, 1 - loose))
        return {
            "logit of the expected overlap": self.logits[part],
            "root of the lead over the best rival, per residue": np.sqrt(margin),
            "overlap with the part that it came from": overlaps[part],
            "root of the share that may be loose": np.sqrt(in_doubt / size),
            "log size": np.log(size),
        }
