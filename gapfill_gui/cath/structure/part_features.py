"""The features of each candidate domain: how compact it is, and how self-contained.

The weights know these features by their order, so any change to them calls for a refit. The small
numbers added before a logarithm or a division are set by hand.
"""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.structure.splits import SplitTree, link_kinds
from gapfill_gui.structures.geometry import dot
from gapfill_gui.structures.trace import HELIX, STRAND

# By name, a value for each part.
Columns = dict[str, NDArray]
# Physical: a globule's surface, and the square of its radius, grow as this power of its size.
_AREA_POWER = 2 / 3


def part_features(tree: SplitTree) -> NDArray[np.float32]:
    """A row for each of the tree's parts.

    It has the part's own features, those of the smaller and the larger half of its cheapest split,
    and whether it has no split: a part that falls into two good domains is unlikely to be one.
    """
    masks = np.array(tree.parts)
    residues = masks * tree.sizes
    sizes = residues.sum(axis=1)
    columns = (
        _along_the_chain(tree, masks, residues, sizes)
        | _contacts(tree, masks, sizes)
        | _shape(tree, residues, sizes)
        | _sheets(tree, residues, sizes)
    )
    own = np.stack(list(columns.values()), axis=1, dtype=np.float32)
    cheapest = (splits[0] if splits else (part, part) for part, splits in enumerate(tree.splits))
    smaller, larger = np.array([sorted(halves, key=sizes.item) for halves in cheapest]).T
    unsplit = np.array([[not splits] for splits in tree.splits])
    return np.concatenate([own, own[smaller], own[larger], unsplit], axis=1, dtype=np.float32)


def _along_the_chain(tree: SplitTree, masks: NDArray, residues: NDArray, sizes: NDArray) -> Columns:
    total, kinds, links = tree.sizes.sum(), tree.elements.kinds, link_kinds(tree.elements)
    boundaries = (masks[:, 1:] != masks[:, :-1]).astype(np.float32)
    return {
        "log size": np.log(sizes),
        "log size of the rest": np.log(total - sizes + 10),
        "share of the chain": sizes / total,
        "is the whole chain": sizes == total,
        "has the N terminus": masks[:, 0],
        "has the C terminus": masks[:, -1],
        "segments": (masks[:, 1:] & ~masks[:, :-1]).sum(axis=1) + masks[:, 0],
        "boundaries": boundaries.sum(axis=1),
        "boundaries in helices": boundaries @ (links == HELIX),
        "boundaries in strands": boundaries @ (links == STRAND),
        "share of helix": residues @ (kinds == HELIX) / sizes,
        "share of strand": residues @ (kinds == STRAND) / sizes,
        "log cost of splitting": np.log(np.array(tree.lowest_costs) + 0.02),
    }


def _contacts(tree: SplitTree, masks: NDArray, sizes: NDArray) -> Columns:
    elements, inside = tree.elements, masks.astype(np.float32)
    outside = 1 - inside
    smaller_side = np.minimum(sizes, tree.sizes.sum() - sizes) + 10
    matrices = {
        "weighted contacts": tree.weights,
        "side-chain contacts": elements.contacts,
        "bridges": elements.bridges,
        "nearby pairs": elements.nearby,
    }
    columns: Columns = {}
    for name, matrix in matrices.items():
        with_each_element = inside @ matrix
        internal, cut = dot(with_each_element, inside), dot(with_each_element, outside)
        columns |= {
            f"{name}: internal, per residue": np.sqrt(internal / sizes),
            f"{name}: cut, per internal": np.sqrt(cut / (internal + 1)),
            f"{name}: log cut": np.log1p(cut),
            f"{name}: cut, per area": np.sqrt(cut / smaller_side**_AREA_POWER),
        }
    return columns


def _shape(tree: SplitTree, residues: NDArray, sizes: NDArray) -> Columns:
    """The principal moments of gyration, and how far the part lies from the rest."""
    centres, total = tree.elements.centres, tree.sizes.sum()
    centroids = residues @ centres / sizes[:, None]
    products = (centres[:, :, None] * centres[:, None]).reshape(-1, 9)
    mean_products = (residues @ products).reshape(-1, 3, 3) / sizes[:, None, None]
    moments = np.linalg.eigvalsh(mean_products - centroids[:, None] * centroids[..., None])
    least, middle, greatest = np.log(np.abs(moments).T + 1) - np.log(sizes) * _AREA_POWER
    # The chain's centroid is the origin, which places that of the rest.
    from_the_rest = np.sqrt(dot(centroids, centroids)) * total / (total - sizes + 1)
    return {
        "log least moment, per area": least,
        "log middle moment, per area": middle,
        "log greatest moment, per area": greatest,
        "distance from the rest, per radius": from_the_rest / total ** (1 / 3),
    }


def _sheets(tree: SplitTree, residues: NDArray, sizes: NDArray) -> Columns:
    elements = tree.elements
    strands = np.flatnonzero(elements.kinds == STRAND)
    same_sheet = (elements.sheet[strands, None] == elements.sheet[strands]).astype(np.float32)
    # For each strand, the residues of its sheet that are in the part, and that are not.
    inside = residues[:, strands] @ same_sheet
    outside = (tree.sizes - residues)[:, strands] @ same_sheet
    elsewhere = outside / (inside + outside)
    return {
        "strands of sheets that lie elsewhere": dot(residues[:, strands], elsewhere) / sizes,
        "log size of the largest sheet": np.log1p(inside.max(axis=1, initial=0)),
    }
