"""How close the domains cut from a chain are to its true domains."""

from collections.abc import Sequence, Set


def domain_overlap(true: Sequence[Set[int]], cut: Sequence[Set[int]]) -> float:
    """Intersection over union (IoU) of a chain's domains, each given as its set of residues.

    True and cut domains are paired one to one, best first. The pairs are weighted by the true
    domains' sizes, and a true domain that is left without a partner counts as 0.

    >>> halves = [set(range(50)), set(range(50, 100))]
    >>> domain_overlap(halves, halves), domain_overlap(halves, [set(range(100))])
    (1.0, 0.25)
    """
    pairs = [(len(t & c) / len(t | c), i, j) for i, t in enumerate(true) for j, c in enumerate(cut)]
    paired: dict[int, float] = {}
    taken = set()
    for ratio, i, j in sorted(pairs, reverse=True):
        if i not in paired and j not in taken:
            paired[i] = ratio
            taken.add(j)
    return sum(ratio * len(true[i]) for i, ratio in paired.items()) / sum(map(len, true))
