"""From the JSON of older formats to today's. Each function edits its argument in place.

A new field needs nothing here if its default means what older releases did.
"""

from typing import Any


def fill_from_1(stored: dict[str, Any]) -> None:
    """The content of fill.json."""
    del stored["linked_files"]


def chain_from_1(stored: dict[str, Any]) -> None:
    """A chain's line of classify.jsonl."""
    for row in stored["rows"]:
        row["status"], _, row["reason"] = row["status"].partition(": ")
