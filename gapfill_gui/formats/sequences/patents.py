"""The proteins of patents' sequence listings: WIPO's ST.25 (text) and ST.26 (XML)."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from gapfill_gui.common.errors import InputError
from gapfill_gui.formats.sequences.biopython import CUT_OFF
from gapfill_gui.formats.sequences.entries import TextEntry, unpadded_entry
from gapfill_gui.sequences.pasted import one_letter

# The numbered fields of ST.25, in which the United States' office also spells their names out.
_LISTED = re.compile(
    r"\D*(?P<number>\d+)\s*<211>\D*(?P<length>\d+)\s*<212>\s*(?:TYPE:\s*)?(?P<molecule>\w+)"
    r"(?:.*?<400>\D*\d+(?P<residues>.*))?",
    re.DOTALL,
)


class _Listed(NamedTuple):
    number: str
    is_protein: bool
    length: int
    residues: str


def read_listing_text(text: str, notes: list[str]) -> Iterator[TextEntry]:
    """A listing in ST.25, with three-letter codes."""

    def listed(match: re.Match[str]) -> _Listed:
        is_protein = match["molecule"] == "PRT"
        residues = one_letter(match["residues"] or "") if is_protein else ""
        return _Listed(match["number"], is_protein, int(match["length"]), residues)

    matches = map(_LISTED.match, text.split("<210>")[1:])
    return _proteins(map(listed, filter(None, matches)), notes)


def read_listing_xml(text: str, notes: list[str]) -> Iterator[TextEntry]:
    """A listing in ST.26."""
    try:
        listed = [
            _Listed(
                data.get("sequenceIDNumber", ""),
                data.findtext(".//INSDSeq_moltype") == "AA",
                int(data.findtext(".//INSDSeq_length") or 0),
                data.findtext(".//INSDSeq_sequence", ""),
            )
            for data in ElementTree.fromstring(text.strip()).iter("SequenceData")
        ]
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"The XML is damaged. {CUT_OFF}") from error
    return _proteins(listed, notes)


def _proteins(listing: Iterable[_Listed], notes: list[str]) -> Iterator[TextEntry]:
    others = 0
    for listed in listing:
        if not listed.is_protein:
            others += 1
            continue
        entry = unpadded_entry(f"SEQ_ID_NO_{listed.number}", listed.residues)
        if len(entry.body) != listed.length:
            fault = f"It has {len(entry.body)} residues where the listing states {listed.length}."
            entry = entry._replace(fault=fault)
        yield entry
    if others:
        notes.append(f"The listing's sequences that are no proteins were left out ({others:,}).")
