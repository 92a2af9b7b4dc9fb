"""Whole chains put together from germline genes, to stand beside a scaffold's homologs."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.antibodies.germlines import Gene, genes, may_be_antibody
from gapfill_gui.antibodies.matching import (
    ConstantRegion,
    GermlineMatch,
    MatchedDomain,
    gaps_within,
    match_germlines,
)
from gapfill_gui.antibodies.numbering import CDRS
from gapfill_gui.homologs.columns import ScaffoldColumns
from gapfill_gui.sequences.types import Record, Scaffold

TEMPLATE_COUNT = 96  # by hand, refit
GERMLINE = "germline"

_BEFORE_CDR3 = CDRS["CDR3"][0] - 1
# A gene's share of the templates halves with each step of this many BLOSUM62 units.
_HALVING = 2.0  # by hand, refit
# The mean and standard deviation of CDR3 lengths, and the deviation left once a mass is known.
_CDR3_LENGTHS = {"heavy": (13, 3.5), "kappa": (9, 0.5), "lambda": (10.5, 0.9)}  # by hand, refit
_WEIGHED_SPREAD = 1.5  # by hand, refit
_SHORTEST_CDR3 = 3  # by hand, refit
# Joining trims a J gene to its last few residues before the framework: this many, half-open.
_KEPT_OF_J = (3, 7)  # by hand, refit
# A template's CDR3 has at least this many residues before those of the J gene.
_KEPT_OF_V = 2  # by hand, refit
# A constant region is taken whole if the scaffold's starts within this many residues of its start.
_NEGLIGIBLE_OFFSET = 20  # by hand, refit
_GOLDEN_RATIO_STEP = (5**0.5 - 1) / 2  # derived


def germline_homologs(scaffold: Scaffold) -> list[Record]:
    """The nearest V genes, each joined to a fitting J and constant region; none for other proteins.

    Templates have the scaffold's own domains in its own order, so an scFv gets scFvs. What no
    V or J gene encodes, such as a linker or the middle of CDR3, is X. The same scaffold always gets
    the same templates.
    """
    if not may_be_antibody(scaffold.residues):
        return []
    match = match_germlines(scaffold)
    rng = np.random.default_rng(0)
    templates = [
        _linked(domains, match)
        for domains in zip(*(_recombine(d, match.layout, rng) for d in match.domains), strict=True)
    ]
    tail = _tail(match)
    if tail:
        # Most templates take the nearest region; the last ones show where its relatives differ.
        regions = [tail.genes[0]] * (len(templates) - len(tail.genes)) + list(tail.genes)
        templates = [
            Record(f"{t.name}/{_label(gene)}", t.residues + _from(gene, tail.offset), GERMLINE)
            for t, gene in zip(templates, regions, strict=True)
        ]
    alone = (gene for region in match.constants if region is not tail for gene in region.genes)
    return [*templates, *(Record(_label(gene), gene.residues, GERMLINE) for gene in alone)]


def _linked(domains: Sequence[Record], match: GermlineMatch) -> Record:
    """Variable domains as far apart as the scaffold has them."""
    placements = [domain.placement for domain in match.domains]
    linkers = ["", *("X" * (after.start - before.stop) for before, after in pairwise(placements))]
    residues = "".join(linker + d.residues for linker, d in zip(linkers, domains, strict=True))
    return Record("+".join(domain.name for domain in domains), residues, GERMLINE)


def _label(gene: Gene) -> str:
    return gene.name.replace(" ", "")


def _from(gene: Gene, offset: int) -> str:
    """A constant region from where the scaffold takes it up, as in an scFv-Fc or after a linker."""
    if abs(offset) < _NEGLIGIBLE_OFFSET:
        return gene.residues
    return gene.residues[offset:] if offset > 0 else "X" * -offset + gene.residues


def _tail(match: GermlineMatch) -> ConstantRegion | None:
    """The constant region after the last variable domain, even if little of it is known."""
    if not match.domains:
        return None
    last = match.domains[-1]
    stop = last.placement.stop
    if seen := next((region for region in match.constants if region.start == stop), None):
        return seen
    if not any(last_column > stop for _, last_column in match.layout.spans):
        return None
    species = last.variable.genes[0].species
    usual = sorted(genes("constant", last.placement.chain), key=lambda g: g.species != species)
    return ConstantRegion(tuple(usual), 0.0, stop, 0)


def _allot(scores: NDArray[np.float64]) -> NDArray[np.int_]:
    """One index a template, each as often as its score deserves, starting with the best."""
    shares = np.cumsum(0.5 ** ((scores.max() - scores) / _HALVING))
    # Steps of the golden ratio keep the shares true among the first few templates too.
    return np.searchsorted(shares, np.arange(TEMPLATE_COUNT) * _GOLDEN_RATIO_STEP % 1 * shares[-1])


def _cdr3_lengths(
    domain: MatchedDomain, layout: ScaffoldColumns, rng: np.random.Generator
) -> NDArray[np.int_]:
    """The scaffold's own CDR3 length as far as it is known, or else those found in nature."""
    placement = domain.placement
    usual, spread = _CDR3_LENGTHS[placement.chain]
    start, stop = placement.loops.get("CDR3", (0, placement.stop))
    if stop < placement.stop:
        gaps = [layout.gaps[index] for index in gaps_within(layout, start, stop)]
        if all(gap.length for gap in gaps):
            usual, spread = stop - start, 0
        elif placement.chain == "heavy" and all(gap.length or gap.mass for gap in gaps):
            usual, spread = stop - start, _WEIGHED_SPREAD
    return np.rint(rng.normal(usual, spread, TEMPLATE_COUNT)).astype(int).clip(_SHORTEST_CDR3)


def _recombine(
    domain: MatchedDomain, layout: ScaffoldColumns, rng: np.random.Generator
) -> Iterator[Record]:
    """Variable domains, nearest V gene first."""
    joining = [domain.joining.genes[i] for i in _allot(domain.joining.scores)]
    lengths = _cdr3_lengths(domain, layout, rng).tolist()
    for variable, joint, length in zip(domain.variable.genes, joining, lengths, strict=False):
        kept = min(int(rng.integers(*_KEPT_OF_J)), joint.framework_start, length - _KEPT_OF_V)
        before_j = _BEFORE_CDR3 + length - kept
        head = variable.residues[:before_j].ljust(before_j, "X").replace(".", "")
        residues = head + joint.residues[joint.framework_start - kept :]
        yield Record(f"{variable.name}/{joint.name}", residues, GERMLINE)
