"""A domain's residues in the author's numbers, as users type them."""

import re

import numpy as np

from gapfill_gui.common.errors import InputError
from gapfill_gui.structures.types import Chain, Domain

_NUMBER = r"(-?\d+[A-Za-z]?)"
_RANGE = re.compile(rf"{_NUMBER}\s*(?:\.{{2,3}}|[-–—…]|to)\s*{_NUMBER}")


def parse_residues(text: str, chain: Chain) -> Domain:
    """The domain that typed ranges name. The chain's own name may stand before them.

    >>> chain = Chain("A", "ACDEFG", numbers=("-1", "0", "1", "1A", "2", "3"))
    >>> parse_residues("A:-1..0, 1a-3", chain).spans
    ((0, 2), (3, 6))
    """
    name, _, ranges = text.replace("\N{MINUS SIGN}", "-").rpartition(":")
    if name.strip() not in ("", chain.name or "_"):
        raise InputError(f"Those residues are of chain {name.strip()}, which is not this one.")
    if not _RANGE.search(ranges) or _RANGE.sub("", ranges).strip(" ,;+"):
        raise InputError("Type the first and last residue of each part, as in 6..21, 311..459.")
    numbers = [chain.number(position).upper() for position in range(len(chain))]

    def position(number: str) -> int:
        if (count := numbers.count(number.upper())) > 1:
            raise InputError(f"{count} residues have the number {number}. Drag the boundary.")
        if not count:
            whole = f"{chain.number(0)} to {chain.number(len(chain) - 1)}"
            raise InputError(f"The chain has no residue {number}. It runs from {whole}.")
        return numbers.index(number.upper())

    parts = []
    for first, last in _RANGE.findall(ranges):
        if position(first) > position(last):
            raise InputError(f"Residue {first} comes after {last}.")
        parts.append(np.arange(position(first), position(last) + 1))
    return Domain.of(np.concatenate(parts))
