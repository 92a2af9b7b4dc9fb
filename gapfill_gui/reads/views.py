"""Reads laid out under a sequence, for a person to judge."""

from dataclasses import dataclass
from enum import StrEnum


class Agreement(StrEnum):
    """How a read's residue compares with the sequence above it. I and L count as the same."""

    SAME = "same"
    SAME_MASS = "same mass"
    DEAMIDATED = "deamidated"
    DIFFERENT = "different"


@dataclass(frozen=True)
class StackedRead:
    """A distinct read, seen `copies` times. The other fields have an entry a residue.

    `columns` index the stack's `sequence`, and may fall outside it. Where the read has GG for N,
    two residues share a column; where it has N for GG, a column is skipped.
    """

    residues: str
    columns: tuple[int, ...]
    agreement: tuple[Agreement, ...]
    confidence: tuple[float, ...]
    copies: int


@dataclass(frozen=True)
class ReadStack:
    """The reads under `sequence[start:stop]`, a fill or any other stretch, from left to right.

    `total` counts the distinct reads found, of which `reads` are the best.
    """

    sequence: str
    start: int
    stop: int
    reads: tuple[StackedRead, ...]
    total: int
