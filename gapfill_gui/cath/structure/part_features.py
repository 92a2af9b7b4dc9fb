"""What the contacts say of each candidate domain: how compact it is, and how self-contained."""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.structure.splits import SplitTree, link_kinds
from gapfill_gui.structures.geometry import dot
from gapfill_gui.structures.trace import HELIX, STRAND


def part_features(tree: SplitTree) -> NDArray[np.float32]:
    """A row for each of the tree's parts."""
    elements = tree.elements
    masks = np.array(tree.parts)
    inside = masks.astype(np.float32)
    outside = 1 - inside
    weighted = inside * tree.sizes
    size, total = weighted.sum(axis=1), tree.sizes.sum()
    smaller = np.minimum(size, total - size) + 10
    crossings = (masks[:, 1:] != masks[:, :-1]).astype(np.float32)
    columns = [
        np.log(size),
        np.log(total - size + 10),
        size / total,
        size == total,
        masks[:, 0],
        masks[:, -1],
        (masks[:, 1:] & ~masks[:, :-1]).sum(axis=1) + masks[:, 0],
        crossings.sum(axis=1),
        *(crossings @ (link_kinds(elements) == kind) for kind in (HELIX, STRAND)),
        *(weighted @ (elements.kinds == kind) / size for kind in (HELIX, STRAND)),
        np.log(np.array(tree.lowest) + 0.02),
    ]
    for matrix in (tree.weights, elements.contacts, elements.bridges, elements.nearby):
        reach = inside @ matrix
        own, severed = dot(reach, inside), dot(reach, outside)
        columns += [np.sqrt(own / size), np.sqrt(severed / (own + 1)), np.log1p(severed)]
        columns.append(np.sqrt(severed / smaller ** (2 / 3)))

    centres = elements.centres
    middle = weighted @ centres / size[:, None]
    squares = (weighted @ (centres[:, :, None] * centres[:, None]).reshape(-1, 9)).reshape(-1, 3, 3)
    spread = np.linalg.eigvalsh(squares / size[:, None, None] - middle[:, None] * middle[..., None])
    columns += list(np.log(np.abs(spread).T + 1) - np.log(size) * 2 / 3)
    columns.append(np.sqrt(dot(middle, middle)) * total / (total - size + 1) / total ** (1 / 3))

    # Strands of a sheet that is mostly elsewhere, and the size of the part's largest sheet.
    strands = np.flatnonzero(elements.kinds == STRAND)
    same_sheet = (elements.sheet[strands, None] == elements.sheet[strands]).astype(np.float32)
    here, there = weighted[:, strands] @ same_sheet, (outside * tree.sizes)[:, strands] @ same_sheet
    columns.append(dot(weighted[:, strands], there / (here + there)) / size)
    columns.append(np.log1p(here.max(axis=1, initial=0)))

    own = np.stack(columns, axis=1, dtype=np.float32)
    # A part that falls into two good domains is unlikely to be one itself.
    halves = np.zeros((len(own), 2, own.shape[1]), np.float32)
    for index, splits in enumerate(tree.splits):
        pair = (splits[0].first, splits[0].second) if splits else (index, index)
        halves[index] = own[sorted(pair, key=size.__getitem__)]
    unsplit = np.array([[not splits] for splits in tree.splits])
    return np.concatenate([own, halves[:, 0], halves[:, 1], unsplit], axis=1, dtype=np.float32)
