"""What a check of a scaffold's known residues finds, beside the corrections that it suggests."""

from dataclasses import dataclass
from enum import StrEnum

from gapfill_gui.filling.results import Correction


class FlagKind(StrEnum):
    """Why known residues are worth checking."""

    UNCOVERED = "no read"
    DISPUTED = "disputed by reads"
    D_OR_N = "D or N"
    I_OR_L = "I or L"
    UNUSUAL = "unusual"


@dataclass(frozen=True)
class Flag:
    """Known residues, from `start` to before `stop`, to check by hand. Nothing changes them."""

    start: int
    stop: int
    kind: FlagKind
    reason: str


@dataclass(frozen=True)
class Audit:
    """A scaffold's known residues beside its reads and homologs. Both lists run left to right.

    `unchecked` has the positions on which no read, homolog or germline bears at all.
    """

    corrections: tuple[Correction, ...] = ()
    flags: tuple[Flag, ...] = ()
    unchecked: tuple[int, ...] = ()
