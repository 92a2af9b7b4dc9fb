"""GapFill's own exports. They hold guesses, which would come back as measurements or as support."""

import re
from collections.abc import Iterable

from gapfill_gui.formats.kinds.identity import FileFormat, as_other
from gapfill_gui.formats.tables import Row, heading_key

_ADVICE = "It holds answers, not evidence: open the files that it was made from."
OWN_TABLE = as_other("GapFill's own table of results", _ADVICE, FileFormat.OWN_TABLE)
OWN_ALTERNATIVES = as_other("GapFill's own list of alternative fills", _ADVICE)
OWN_GUESSES = as_other("GapFill's own FASTA of filled chains", _ADVICE)
# What the header of such a chain ends with. It is still a sequence like any other.
FILLED_MARK, UNCERTAIN_MARK = "[GapFill: has fills]", "[GapFill: has uncertain fills]"

# Keys of cells that only our tables have in one row, whatever other columns were added or cut:
# fills (also as copied from the window), corrections and checks, residues, domains, settings.
_OWN_ROWS = (
    "somethingelse", "gapgivenas", "gap rank sequence", "fill probability", "scaffold gap rank",
    "scaffold gap fill", "scaffold firstresidue", "check place",
    "chain position residue probability", "chain domain residues architecture", "gapfillversion",
)  # fmt: skip
_ALTERNATIVE_NAME = re.compile(r"\|gap\d+\|rank\d+\|")


def is_own_table(first_rows: Iterable[Row]) -> bool:
    keys = ({heading_key(cell) for cell in row} for row in first_rows)
    return any(row.issuperset(own.split()) for row in keys for own in _OWN_ROWS)


def is_marked(text: str) -> bool:
    """Whether a text has the header of a chain that we filled."""
    return FILLED_MARK in text or UNCERTAIN_MARK in text


def unmarked(description: str) -> str:
    return description.removesuffix(FILLED_MARK).removesuffix(UNCERTAIN_MARK).rstrip()


def is_alternative_name(text: str) -> bool:
    """Whether a text has the name that we give a chain with one of its other fills."""
    return bool(_ALTERNATIVE_NAME.search(text))
