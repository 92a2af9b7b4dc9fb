"""CATH's names for its classes, architectures, topologies and superfamilies."""

import json
from functools import cache

from gapfill_gui.common.files import read_bytes
from gapfill_gui.common.shipped import RESOURCES

NAMES_FILE = RESOURCES / "cath_names.json.gz"


@cache
def _names() -> dict[str, str]:
    return json.loads(read_bytes(NAMES_FILE))


def level(code: str, depth: int) -> str:
    """The first `depth` parts of a code: 2 for the architecture, 3 for the topology.

    >>> level("3.40.50.300", 2)
    '3.40'
    """
    return ".".join(code.split(".")[:depth])


def name(code: str) -> str:
    """Empty for a code that CATH does not name. An unnamed superfamily goes by its topology."""
    return _names().get(code) or _names().get(level(code, 3), "")


def label(code: str) -> str:
    """The code with its name, which keeps a spreadsheet from reading 3.40 as a number.

    >>> label("3.40")
    '3.40 3-Layer(aba) Sandwich'
    """
    return f"{code} {name(code) or '(unnamed)'}"
