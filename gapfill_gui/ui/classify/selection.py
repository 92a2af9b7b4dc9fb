"""The chain in view. The map, the sequence and the 3D trace all observe it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor

from gapfill_gui.structures.blocks import protein_blocks
from gapfill_gui.structures.disorder import ordered_residues
from gapfill_gui.structures.types import Chain, Domain
from gapfill_gui.ui import theme
from gapfill_gui.ui.classify.cartoon import Cartoon, Points, outline

UNASSIGNED = -1


@dataclass(frozen=True, eq=False)
class Depiction:
    """A chain with what the views draw of it, or the `problem` with its file.

    `ordered` marks the folded residues, and `others` is the outline of the file's other chains.
    """

    chain: Chain
    blocks: str = ""
    cartoon: Cartoon | None = None
    ordered: NDArray[np.bool_] | None = None
    others: Points | None = None
    problem: str = ""

    @classmethod
    def of(cls, chain: Chain, others: Sequence[Chain] = ()) -> Self:
        if chain.backbone is None:
            return cls(chain)
        return cls(
            chain,
            protein_blocks(chain),
            Cartoon.of(chain.alpha_carbons),
            ordered_residues(chain),
            outline([each.alpha_carbons for each in others]) if others else None,
        )


def domain_color(index: int) -> QColor:
    colors = theme.colors()
    return colors.tint(colors.muted, 0.6) if index == UNASSIGNED else colors.nth(index)


def plddt_bands(plddt: NDArray) -> NDArray[np.intp]:
    """AlphaFold's four bands of confidence, from 0 for under 50 to 3 for over 90."""
    return np.digitize(np.nan_to_num(plddt), (50, 70, 90))


def band_color(band: int) -> QColor:
    """Red, orange, light blue and blue, which are near AlphaFold's own."""
    return theme.colors().nth((5, 1, 4, 0)[band])


class ChainSelection(QObject):
    changed = Signal()
    # The user has pointed at a domain, or asks for these domains in place of the chain's.
    picked = Signal(int)
    edited = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.depiction: Depiction | None = None
        self.domains: tuple[Domain, ...] = ()
        self.labels: tuple[str, ...] = ()
        self.owners: NDArray[np.intp] = np.arange(0)
        self.current = UNASSIGNED
        self.cursor = 0
        self.settle()

    @property
    def chain(self) -> Chain:
        return self.depiction.chain if self.depiction else Chain("", "")

    def show(
        self,
        depiction: Depiction | None,
        domains: tuple[Domain, ...] = (),
        labels: tuple[str, ...] = (),
        current: int = UNASSIGNED,
    ) -> None:
        same_chain = depiction is self.depiction
        self.depiction, self.current = depiction, current
        self._assign(domains, labels)
        self.settle()
        picked_elsewhere = current != UNASSIGNED and not (
            same_chain and self.owners[self.cursor] in (current, UNASSIGNED)
        )
        if picked_elsewhere:
            self.cursor = domains[current].spans[0][0]
        elif not same_chain:
            self.cursor = 0
        self.changed.emit()

    def preview(self, domains: tuple[Domain, ...]) -> None:
        """Show boundaries that have not been classified yet: a changed domain loses its label."""
        known = dict(zip(*self._settled, strict=True))
        held = self.domains[self.current].positions
        self._assign(domains, tuple(known.get(domain, "") for domain in domains))
        # Domains are renumbered as they change places: stay with the one that has the residues.
        heirs = self.owners[held]
        self.current = int(np.bincount(heirs[heirs != UNASSIGNED], minlength=1).argmax())
        self.changed.emit()

    def settle(self) -> None:
        """Make the domains in view those that `restore` goes back to."""
        self._settled = self.domains, self.labels

    def restore(self) -> None:
        self.preview(self._settled[0])

    def point_at(self, position: int, pick: bool = True) -> None:
        self.cursor = min(max(position, 0), len(self.chain) - 1)
        self.changed.emit()
        owner = int(self.owners[self.cursor])
        if pick and owner not in (UNASSIGNED, self.current):
            self.current = owner
            self.picked.emit(owner)

    def describe(self, position: int) -> str:
        chain, owner = self.chain, self.owners[position]
        facts = [
            f"Residue {chain.sequence[position]}{chain.number(position)}",
            "unassigned" if owner == UNASSIGNED else f"domain {owner + 1}",
        ]
        if chain.plddt is not None:
            facts.append(f"pLDDT {chain.plddt[position]:.0f}")
        if self.depiction and self.depiction.blocks:
            facts.append(f"block {self.depiction.blocks[position]}")
        return " · ".join(facts)

    def _assign(self, domains: tuple[Domain, ...], labels: tuple[str, ...]) -> None:
        self.domains, self.labels = domains, labels
        self.owners = np.full(len(self.chain), UNASSIGNED)
        for index, domain in enumerate(domains):
            self.owners[domain.positions] = index
