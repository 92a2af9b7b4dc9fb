"""From the JSON of older formats to today's. Each function edits its argument in place.

A new field needs nothing here if its default means what older releases did.
"""

from typing import Any


def fill_from_1(stored: dict[str, Any]) -> None:
    """The content of fill.json."""
    del stored["linked_files"]
    for intact in filter(None, (entry["intact"] for entry in stored["entries"])):
        # It was alkylated as the digest was, its glycans were summed, and 0 was the default.
        intact["cysteine"] = stored["inputs"]["settings"]["chemistry"]["cysteine"]
        intact["glycans"] = ["/".join(intact["glycans"])] if intact["glycans"] else []
        intact["disulfides"] = intact["disulfides"] or None


def chain_from_1(stored: dict[str, Any]) -> None:
    """A chain's line of classify.jsonl."""
    for row in stored["rows"]:
        row["status"], _, row["reason"] = row["status"].partition(": ")
