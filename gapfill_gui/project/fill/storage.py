"""A `FillDocument` as JSON."""

from typing import Any

import msgspec

from gapfill_gui.jobs.fill.entry import ScaffoldEntry
from gapfill_gui.project.fill.document import FillDocument
from gapfill_gui.sequences.residues import MONOISOTOPIC_MASS

_LINKED = "linked_files"


def to_json(document: FillDocument) -> dict[str, Any]:
    return {
        # A filler's figures may be numpy's scalars.
        **msgspec.to_builtins(document, enc_hook=lambda scalar: scalar.item()),
        _LINKED: document.linked_paths(),
    }


def from_json(stored: dict[str, Any]) -> FillDocument:
    """Raises `KeyError` or `ValueError` if `stored` is no document."""
    document = msgspec.convert(stored, FillDocument)
    if stored[_LINKED] != document.linked_paths() or not all(map(_is_sound, document.entries)):
        raise ValueError("it holds what no release could have written")
    return document


def _is_sound(entry: ScaffoldEntry) -> bool:
    scaffold, size = entry.scaffold, len(entry.scaffold.residues)
    gaps = [gap.position for gap in scaffold.gaps]
    places = [each.position for each in scaffold.modifications]
    places += [each.position for each in entry.corrected]
    letters = scaffold.residues + "".join(fill.sequence for fill in entry.fills if fill)
    return (
        set(letters) <= MONOISOTOPIC_MASS.keys()
        and gaps == sorted({position for position in gaps if 0 <= position <= size})
        and all(0 <= position < size for position in places)
    )
