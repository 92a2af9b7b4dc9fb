"""The frozen types that carry chains and their domains."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Coordinates = NDArray[np.float32]

# Set by hand: CATH has few shorter domains.
MIN_DOMAIN_RESIDUES = 30


@dataclass(frozen=True, order=True)
class Domain:
    """Half-open spans of positions in a chain, from 0, ascending and apart."""

    spans: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, positions: NDArray[np.integer]) -> Self:
        """The domain that holds these positions.

        >>> Domain.of(np.array([7, 0, 1, 2]))
        Domain(spans=((0, 3), (7, 8)))
        """
        ordered = np.unique(positions)
        runs = np.split(ordered, np.flatnonzero(np.diff(ordered) > 1) + 1)
        return cls(tuple((int(run[0]), int(run[-1]) + 1) for run in runs if len(run)))

    @property
    def positions(self) -> NDArray[np.intp]:
        return np.concatenate([np.arange(0), *(np.arange(*span) for span in self.spans)])

    def __len__(self) -> int:
        return sum(stop - start for start, stop in self.spans)


@dataclass(frozen=True, eq=False)
class Chain:
    """A protein chain in file order; from a sequence file it has a name and a sequence only.

    `backbone` is [residue, (N, CA, C), xyz] in angstrom; N and C may be NaN, CA never.
    `numbers` are the author's, with insertion codes ("100A"); without them, residues count from 1.
    `plddt` runs from 0 to 100, and is None unless the structure is a prediction.
    """

    name: str
    sequence: str
    backbone: Coordinates | None = None
    numbers: tuple[str, ...] = ()
    plddt: NDArray[np.float32] | None = None

    def __len__(self) -> int:
        return len(self.sequence)

    @property
    def alpha_carbons(self) -> Coordinates:
        if self.backbone is None:
            raise ValueError(f"Chain {self.name} has no coordinates")
        return self.backbone[:, 1]

    @property
    def whole(self) -> Domain:
        return Domain(((0, len(self)),))

    def number(self, position: int) -> str:
        return self.numbers[position] if self.numbers else str(position + 1)

    def part(self, domain: Domain) -> "Chain":
        """The domain's residues, joined end to end."""
        kept = domain.positions
        return Chain(
            self.name,
            "".join(self.sequence[start:stop] for start, stop in domain.spans),
            None if self.backbone is None else self.backbone[kept],
            tuple(map(self.number, kept.tolist())),
            None if self.plddt is None else self.plddt[kept],
        )

    def ranges(self, domain: Domain) -> tuple[tuple[str, str], ...]:
        """The numbers of the first and last residue of each span."""
        return tuple((self.number(start), self.number(stop - 1)) for start, stop in domain.spans)
