"""A `FillDocument` as JSON."""

from typing import Any

import msgspec

from gapfill_gui.jobs.fill.entry import ScaffoldEntry
from gapfill_gui.project.archive import FORMAT_VERSION
from gapfill_gui.project.fill.document import FillDocument
from gapfill_gui.project.migrations import fill_from_1
from gapfill_gui.sequences.residues import MONOISOTOPIC_MASS


def to_json(document: FillDocument) -> dict[str, Any]:
    # A filler's figures may be numpy's scalars.
    return msgspec.to_builtins(document, enc_hook=lambda scalar: scalar.item())


def from_json(stored: dict[str, Any], version: int = FORMAT_VERSION) -> FillDocument:
    """Raises `KeyError` or `ValueError` if `stored` is no document of that format."""
    if version == 1:
        fill_from_1(stored)
    document = msgspec.convert(stored, FillDocument)
    if "entries" not in stored or not all(map(_is_sound, document.entries)):
        raise ValueError("it holds what no release could have written")
    return document


def _is_sound(entry: ScaffoldEntry) -> bool:
    scaffold, size = entry.scaffold, len(entry.scaffold.residues)
    gaps = [gap.position for gap in scaffold.gaps]
    places = [each.position for each in scaffold.modifications]
    places += [each.position for each in entry.corrected]
    places += [each.position for each in entry.assembled]
    letters = scaffold.residues + "".join(fill.sequence for fill in entry.fills if fill)
    return (
        set(letters) <= MONOISOTOPIC_MASS.keys()
        and gaps == sorted({position for position in gaps if 0 <= position <= size})
        and all(0 <= position < size for position in places)
    )
