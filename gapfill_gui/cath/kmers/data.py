"""Labelled domains to train on, and the selections of them that the method offers."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gapfill_gui.cath.kmers.settings import MAIN_ARCHITECTURES, RARE_ARCHITECTURES, DomainFilter
from gapfill_gui.cath.names import label, level
from gapfill_gui.common.errors import InputError
from gapfill_gui.common.tables import Column, Table
from gapfill_gui.structures.blocks import UNDEFINED, protein_blocks
from gapfill_gui.structures.types import Chain

# Set by hand, and stated in the manual.
MAX_DOMAINS = 250_000


class Text(NamedTuple):
    """What the method reads of a domain. `blocks` is empty where no backbone is known."""

    residues: str
    blocks: str = ""

    @classmethod
    def of(cls, chain: Chain, with_blocks: bool = True) -> "Text":
        blocks = protein_blocks(chain) if with_blocks and chain.backbone is not None else ""
        return cls(chain.sequence, blocks if blocks.strip(UNDEFINED) else "")

    @property
    def is_gapless(self) -> bool:
        """No residue is unknown and, but for the two at each end, no block."""
        return "X" not in self.residues and UNDEFINED not in self.blocks[2:-2]


class Labelled(NamedTuple):
    """A domain with its CATH code, of two levels or more."""

    text: Text
    cath: str

    @property
    def architecture(self) -> str:
        return level(self.cath, 2)

    @property
    def has_superfamily(self) -> bool:
        """Whether the code has all four levels."""
        return self.cath.count(".") == 3


def select(
    domains: Sequence[Labelled], selection: DomainFilter, with_blocks: bool
) -> list[Labelled]:
    """The domains that take part; `with_blocks`, only those with a backbone.

    Raises `InputError` unless two architectures are left.
    """
    if with_blocks and not any(domain.text.blocks for domain in domains):
        raise InputError(
            "Protein Blocks need structures with their backbone atoms, and these data have "
            "none. Use residue k-mers only, or add structures."
        )
    kept = [
        domain
        for domain in domains
        if (domain.text.blocks or not with_blocks)
        and (domain.text.is_gapless or not selection.gapless)
        and domain.architecture not in RARE_ARCHITECTURES
        and (domain.architecture in MAIN_ARCHITECTURES or not selection.main_only)
    ]
    if len(found := architectures_of(kept)) < 2:
        raise InputError(
            "Training needs domains of at least two architectures; with these settings there "
            f"{f'is only {label(found[0])}' if found else 'are none'}."
        )
    return kept


def architectures_of(domains: Sequence[Labelled]) -> list[str]:
    """The architectures that occur, in CATH's order."""
    codes = {domain.architecture for domain in domains}
    return sorted(codes, key=lambda code: [*map(int, code.split("."))])


def size_table(domains: Sequence[Labelled]) -> Table:
    """A row an architecture: how many domains and superfamilies it has."""
    sizes = Counter(domain.architecture for domain in domains)
    backbones = Counter(domain.architecture for domain in domains if domain.text.blocks)
    gapless = Counter(domain.architecture for domain in domains if domain.text.is_gapless)
    families = Counter(level(c, 2) for c in {d.cath for d in domains if d.has_superfamily})
    columns = (
        Column("architecture", "Architecture"),
        Column("domains", "Domains", "d"),
        Column("share", "Share", ".3f"),
        Column("with_blocks", "With blocks", "d", "Domains whose backbone is known"),
        Column("gapless", "Gapless", "d", "Domains with no unknown residue, break or missing atom"),
        Column("superfamilies", "Superfamilies", "d"),
    )
    rows = [
        (label(a), sizes[a], sizes[a] / len(domains), backbones[a], gapless[a], families[a] or None)
        for a in architectures_of(domains)
    ]
    return Table(columns, rows)
