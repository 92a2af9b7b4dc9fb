"""Changing a chain's domains by hand. Each edit returns all of them, in chain order."""

from collections.abc import Iterable, Sequence
from enum import IntEnum

import numpy as np

from gapfill_gui.structures.types import Domain

# Set by hand, in residues. A drag leaves no shorter part of a domain, and no shorter unassigned
# stretch, since on the map one pixel may be several residues.
SHORTEST_PART = 5
_SHORTEST_LINKER = 3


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


def drag_boundary(
    domains: Sequence[Domain], index: int, span: int, edge: Edge, position: int, length: int
) -> tuple[Domain, ...]:
    """As `move_boundary`, in a chain of `length`, but snapping so as to leave no crumbs.

    >>> halves = [Domain(((0, 50),)), Domain(((50, 99),))]
    >>> [domain.spans for domain in drag_boundary(halves, 0, 0, Edge.STOP, 98, 99)]
    [((0, 99),)]
    """
    start, stop = own = domains[index].spans[span]
    others = [each for domain in domains for each in domain.spans if each != own]
    # Moving on, the edge would meet these ends of other spans, and the end of the chain.
    onward = 1 if edge is Edge.STOP else -1
    near_edge = Edge.START if edge is Edge.STOP else Edge.STOP
    stops = [(each[edge], SHORTEST_PART) for each in others]
    stops += [
        (each[near_edge], _SHORTEST_LINKER) for each in others if each[near_edge] != own[edge]
    ]
    stops.append((length if edge is Edge.STOP else 0, _SHORTEST_LINKER))
    if position != own[edge]:
        for end, reach in sorted(stops, key=lambda each: onward * each[0]):
            if 0 < onward * (end - position) < reach:
                position = end
    least = min(SHORTEST_PART, stop - start)
    position = max(position, start + least) if edge is Edge.STOP else min(position, stop - least)
    return move_boundary(domains, index, span, edge, position)


def assign(domains: Sequence[Domain], index: int, domain: Domain) -> tuple[Domain, ...]:
    """Give a domain just these residues. Any that others have are taken from them."""
    others = (each for i, each in enumerate(domains) if i != index)
    return _in_order(
        [domain, *(Domain.of(np.setdiff1d(o.positions, domain.positions)) for o in others)]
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
