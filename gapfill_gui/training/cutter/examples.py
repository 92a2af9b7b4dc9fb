"""A labelled chain as the cutter's network reads it, with the right answers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.structure.candidates import Candidates, pieces
from gapfill_gui.cath.structure.graph import Graph
from gapfill_gui.structures.disorder import ordered_residues
from gapfill_gui.training.cutter.labelled import NO_DOMAIN, LabelledChain


class Example(NamedTuple):
    """One connected piece of a chain.

    For each element: its `sizes` in residues, and the share of it that is `loose`. For each edge of
    the `graph`: the chance that its ends are `together` in a domain. For each of the `parts`: its
    `features`, its `overlaps` with a true domain, and that domain's superfamily in `codes`.
    """

    graph: Graph
    sizes: NDArray[np.float32]
    loose: NDArray[np.float32]
    together: NDArray[np.float32]
    parts: NDArray[np.bool_]
    features: NDArray[np.float32]
    overlaps: NDArray[np.float32]
    codes: list[str]


def examples_of(chain: LabelledChain) -> Iterator[Example]:
    """The pieces that the cutter would be given, less any without a residue of a domain."""
    for piece in pieces(chain.points, np.flatnonzero(ordered_residues(chain.chain))):
        if (chain.labels[piece] != NO_DOMAIN).any():
            yield _example(chain.part(piece))


def _example(chain: LabelledChain) -> Example:
    tree, features, graph = Candidates.of(chain.points)
    # [element, domain]
    shares = tree.elements.mean(chain.labels[:, None] == np.arange(len(chain.codes)))
    residues, parts = shares * tree.sizes[:, None], np.array(tree.parts)
    # Loose residues count for nothing, since they are trimmed off whichever part they fall in.
    shared, true_sizes = parts @ residues, residues.sum(axis=0)
    sizes = shared.sum(axis=1, keepdims=True).clip(1)
    # A part that swallows a second domain also costs that domain its match.
    overlaps = shared / (sizes + true_sizes - shared) * np.minimum(true_sizes / sizes, 1)
    geometry, edges = graph.geometry.astype(np.float16), graph.edges.astype(np.float16)
    return Example(
        Graph(geometry, geometry[:, :0], edges, graph.neighbours),
        tree.sizes,
        (1 - shares.sum(axis=1)).clip(0, 1),
        (shares[:, None] * shares[graph.neighbours]).sum(axis=-1).clip(0, 1),
        parts,
        features,
        overlaps.max(axis=1),
        [chain.codes[best] for best in overlaps.argmax(axis=1)],
    )
