"""Whole chains put together from germline genes, to stand beside a scaffold's homologs."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.filling.antibody.germlines import Gene, genes, may_be_antibody
from gapfill_gui.filling.antibody.matching import (
    ConstantRegion,
    Domain,
    Match,
    has_exact_length,
    match_germlines,
)
from gapfill_gui.filling.antibody.numbering import CDRS
from gapfill_gui.sequences.types import Record, Scaffold

TEMPLATE_COUNT = 96

_BEFORE_CDR3 = CDRS["CDR3"][0] - 1
# A gene's share of the templates halves with each step of this many BLOSUM62 units.
_HALVING = 2.0
_CDR3_LENGTHS = {"heavy": (13, 3.5), "kappa": (9, 0.5), "lambda": (10.5, 0.9)}


def germline_homologs(scaffold: Scaffold) -> list[Record]:
    """The nearest V genes, each joined to a fitting J and constant region; none for other proteins.

    Templates have the scaffold's own domains in its own order, so an scFv gets scFvs. What no
    gene encodes, such as a linker or the middle of CDR3, is X. The same scaffold always gets
    the same templates.
    """
    if not may_be_antibody(scaffold.residues):
        return []
    match = match_germlines(scaffold)
    random = np.random.default_rng(0)
    parts = [list(_recombine(domain, match, random)) for domain in match.domains]
    names = ["+".join(name for name, _ in row) for row in zip(*parts, strict=True)]
    spacers = [
        "X" * (after.placement.start - before.placement.stop)
        for before, after in zip(match.domains, match.domains[1:], strict=False)
    ]
    chains = [
        "".join(
            residues + spacer for (_, residues), spacer in zip(row, [*spacers, ""], strict=True)
        )
        for row in zip(*parts, strict=True)
    ]
    tail = _tail(match)
    alone = [gene for region in match.constants if region is not tail for gene in region.genes]
    if tail:
        # Most templates take the nearest region; the rest show where its relatives differ.
        choices = [*tail.genes[1:], *[tail.genes[0]] * TEMPLATE_COUNT][:TEMPLATE_COUNT][::-1]
        names = [f"{name}/{_label(gene)}" for name, gene in zip(names, choices, strict=False)]
        chains = [chain + _from(g, tail.offset) for chain, g in zip(chains, choices, strict=False)]
    names += map(_label, alone)
    chains += (gene.residues for gene in alone)
    return [Record(name, chain, "germline") for name, chain in zip(names, chains, strict=True)]


def _label(gene: Gene) -> str:
    return gene.name.replace(" ", "")


def _from(gene: Gene, offset: int) -> str:
    """A constant region from where the scaffold takes it up, as in an scFv-Fc or after a linker."""
    if abs(offset) < 20:
        return gene.residues
    return gene.residues[offset:] if offset > 0 else "X" * -offset + gene.residues


def _tail(match: Match) -> ConstantRegion | None:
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


def _allot(scores: NDArray[np.float64], random: np.random.Generator) -> NDArray[np.int_]:
    """One index a template, each as often as its score deserves."""
    shares = np.cumsum(0.5 ** ((scores.max() - scores) / _HALVING))
    marks = (np.arange(TEMPLATE_COUNT) + 0.5) / TEMPLATE_COUNT * shares[-1]
    return random.permutation(np.searchsorted(shares, marks))


def _cdr3_lengths(domain: Domain, match: Match, random: np.random.Generator) -> NDArray[np.int_]:
    usual, spread = _CDR3_LENGTHS[domain.placement.chain]
    start, stop = domain.placement.loops.get("CDR3", (0, domain.placement.stop))
    if stop < domain.placement.stop and has_exact_length(match.layout, start, stop):
        return np.full(TEMPLATE_COUNT, stop - start)
    if stop < domain.placement.stop and domain.placement.chain == "heavy":
        usual, spread = stop - start, 1.5
    return np.rint(random.normal(usual, spread, TEMPLATE_COUNT)).astype(int).clip(3)


def _recombine(
    domain: Domain, match: Match, random: np.random.Generator
) -> Iterator[tuple[str, str]]:
    """Names and residues of variable domains, nearest V gene first."""
    joining = [domain.joining.genes[i] for i in _allot(domain.joining.scores, random)]
    lengths = _cdr3_lengths(domain, match, random)
    for variable, joint, length in zip(domain.variable.genes, joining, lengths, strict=False):
        body, head = variable.residues[:_BEFORE_CDR3], variable.residues[_BEFORE_CDR3:]
        tail, framework = (
            joint.residues[: joint.framework_start],
            joint.residues[joint.framework_start :],
        )
        loop = _junction(head, tail, int(length), variable, random)
        yield f"{variable.name}/{joint.name}", body.replace(".", "") + loop + framework


def _junction(
    head: str, tail: str, length: int, variable: Gene, random: np.random.Generator
) -> str:
    """A CDR3 of that length: the V gene's end, a piece of a D gene and the J gene's start."""
    if variable.chain == "heavy":
        tail = tail[-int(random.integers(3, 7)) :]
    tail = tail[max(len(tail) - max(length - 2, 1), 0) :] if length else ""
    head = head[: length - len(tail)]
    room = length - len(head) - len(tail)
    middle = ""
    if variable.chain == "heavy" and room > 2 and USE_D:
        own = [gene for gene in genes("diversity") if gene.species == variable.species]
        frame = own[random.integers(len(own))].residues
        start = random.integers(max(len(frame) - (room - 2), 0) + 1)
        middle = frame[start : start + room - 2]
    return head + middle.center(room, "X") + tail


USE_D = True
