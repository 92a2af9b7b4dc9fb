"""Chains whose domains are known."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.formats.cath_folder import Row, parse_domains
from gapfill_gui.structures.types import Chain, Coordinates, Domain

# The label of a residue that is in no domain.
NO_DOMAIN = -1


class LabelledChain(NamedTuple):
    """C-alpha `points`; each residue's domain, in `labels`; and each domain's superfamily."""

    points: Coordinates
    labels: NDArray[np.intp]
    codes: Sequence[str]
    plddt: NDArray[np.float32] | None = None

    @classmethod
    def from_table(cls, row: Row, chain: Chain) -> Self:
        """A row of the chains table, or one of the structures table, which is one domain."""
        labels = np.full(len(chain), NO_DOMAIN)
        domains = parse_domains(row["domains"]) if "domains" in row else [chain.whole]
        for number, domain in enumerate(domains):
            labels[domain.positions] = number
        return cls(chain.alpha_carbons, labels, row["cath"].split(";"))

    @property
    def chain(self) -> Chain:
        """As the cutter reads it, which is without residue types or other atoms."""
        backbone = self.points[:, None].repeat(3, axis=1).astype(np.float32)
        return Chain("", "A" * len(backbone), backbone, plddt=self.plddt)

    @property
    def domains(self) -> list[Domain]:
        return [Domain.of(np.flatnonzero(self.labels == n)) for n in range(len(self.codes))]

    def part(self, kept: NDArray) -> "LabelledChain":
        """The residues of a mask, or at some positions."""
        plddt = None if self.plddt is None else self.plddt[kept]
        return LabelledChain(self.points[kept], self.labels[kept], self.codes, plddt)
