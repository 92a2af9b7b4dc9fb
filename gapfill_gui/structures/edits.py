"""Changing a chain's domains by hand. Each edit returns all of them, in chain order."""

from collections.abc import Iterable, Sequence
from enum import IntEnum

import numpy as np

from gapfill_gui.structures.types import Domain


class Edge(IntEnum):
    """One end of a span, and its index in the span's `(start, stop)`."""

    START = 0
    STOP = 1


def _in_order(domains: Iterable[Domain]) -> tuple[Domain, ...]:
    return tuple(sorted(domain for domain in domains if domain.spans))


def move_boundary(
    domains: Sequence[Domain], index: int, span: int, edge: Edge, position: int
) -> tuple[Domain, ...]:
    """Put one edge of a domain's span just before `position`.

    Residues that the domain gains are taken from the others. Those that it gives up go to the
    domain that it touched there, if any. The span keeps at least one residue.

    >>> halves = [Domain(((0, 50),)), Domain(((50, 99),))]
    >>> [domain.spans for domain in move_boundary(halves, 0, 0, Edge.STOP, 40)]
    [((0, 40),), ((40, 99),)]
    """
    start, stop = old = domains[index].spans[span]
    if edge == Edge.STOP:
        position, facing = max(position, start + 1), Edge.START
    else:
        position, facing = min(max(position, 0), stop - 1), Edge.STOP
    moved = np.arange(*sorted((old[edge], position)))
    grows = position > stop or position < start
    touching = (i for i, d in enumerate(domains) if any(s[facing] == old[edge] for s in d.spans))
    taker = index if grows else next(touching, None)
    return _in_order(
        Domain.of((np.union1d if i == taker else np.setdiff1d)(domain.positions, moved))
        for i, domain in enumerate(domains)
    )


def split(domains: Sequence[Domain], index: int, position: int) -> tuple[Domain, ...]:
    """Part a domain into its residues before `position` and the rest."""
    held = domains[index].positions
    parts = Domain.of(held[held < position]), Domain.of(held[held >= position])
    return _in_order([*domains[:index], *parts, *domains[index + 1 :]])


def merge(domains: Sequence[Domain], first: int, second: int) -> tuple[Domain, ...]:
    """Make one domain of two. What lies between them stays as it is."""
    joined = Domain.of(np.union1d(domains[first].positions, domains[second].positions))
    return _in_order([joined, *(d for i, d in enumerate(domains) if i not in (first, second))])
