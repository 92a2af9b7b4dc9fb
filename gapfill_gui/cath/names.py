"""CATH's names for its levels, its example domains, and the addresses of its pages."""

import json
from enum import IntEnum
from functools import cache
from urllib.parse import quote

from gapfill_gui.common.files import read_bytes
from gapfill_gui.common.shipped import RESOURCES

NAMES_FILE = RESOURCES / "cath_names.json.gz"
_SITE = "https://www.cathdb.info"


class Depth(IntEnum):
    """The levels of CATH, by how many parts their codes have."""

    CLASS = 1
    ARCHITECTURE = 2
    TOPOLOGY = 3
    SUPERFAMILY = 4


@cache
def _tables() -> dict[str, dict[str, str]]:
    """The "names" and the "examples", each by code."""
    return json.loads(read_bytes(NAMES_FILE))


def level(code: str, depth: int) -> str:
    """The first `depth` parts of a code: 2 for the architecture, 3 for the topology.

    >>> level("3.40.50.300", 2)
    '3.40'
    """
    return ".".join(code.split(".")[:depth])


def name(code: str) -> str:
    """Empty for a code that CATH does not name, as with nearly half of the superfamilies."""
    return _tables()["names"].get(code, "")


def label(code: str) -> str:
    """The code with its name, which keeps a spreadsheet from reading 3.40 as a number.

    >>> label("3.40")
    '3.40 3-Layer(aba) Sandwich'
    >>> label("3.30.60.20")
    '3.30.60.20 (unnamed)'
    """
    return f"{code} {name(code) or '(unnamed)'}"


def example_domain(code: str) -> str:
    """The domain by which CATH illustrates a superfamily; empty for any other code.

    >>> example_domain("3.30.60.20")
    '2orwB02'
    """
    return _tables()["examples"].get(code, "")


def page_url(code: str) -> str:
    """The page at CATH of any level. Only a superfamily has one apart from CATH's browser.

    >>> page_url("2.60.40.10")
    'https://www.cathdb.info/version/latest/superfamily/2.60.40.10'
    >>> page_url("2.60")
    'https://www.cathdb.info/browse/sunburst?from_cath_id=2.60'
    """
    if level(code, Depth.TOPOLOGY) != code:
        return f"{_SITE}/version/latest/superfamily/{quote(code, safe='')}"
    return f"{_SITE}/browse/sunburst?from_cath_id={quote(code, safe='')}"


def domain_url(domain_id: str) -> str:
    """The page at CATH of a domain, such as an `example_domain`."""
    return f"{_SITE}/version/latest/domain/{quote(domain_id, safe='')}"
