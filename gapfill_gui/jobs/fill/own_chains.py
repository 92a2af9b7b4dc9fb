"""Finding a scaffold's own finished chain among its homologs, where it would vouch for itself."""

from collections.abc import Iterable

from gapfill_gui.formats.kinds.own import is_marked
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.sequences.types import Record, Scaffold

# Set by hand: a renamed chain is the scaffold's if it holds this share of its words of this
# length, which allows for a few corrections.
_OWN_FROM, _WORD = 0.9, 5


def own_chains(homologs: Iterable[Record], scaffold: Scaffold) -> frozenset[Record]:
    """Those that GapFill wrote by filling this scaffold, under any name."""
    filled = (record for record in homologs if is_marked(record.description))
    return frozenset(r for r in filled if r.name == scaffold.name or _holds(r, scaffold))


def _holds(record: Record, scaffold: Scaffold) -> bool:
    known, chain = merge_isoleucine(scaffold.residues), merge_isoleucine(record.residues)
    held = [
        known[start : start + _WORD] in chain
        for start in range(len(known) - _WORD + 1)
        if not any(start < gap.position < start + _WORD for gap in scaffold.gaps)
    ]
    return sum(held) >= _OWN_FROM * len(held)
