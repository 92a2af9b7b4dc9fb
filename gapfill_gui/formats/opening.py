"""The first step of the readers of sequences, reads and labels: a file's identity and its text."""

from collections.abc import Container

from gapfill_gui.common.files import decode
from gapfill_gui.formats.kinds import FileFormat, Identity, identify_bytes, identify_text
from gapfill_gui.formats.tables import workbook_text


def open_text(
    data: bytes, name: str, formats: Container[FileFormat | None]
) -> tuple[Identity, str]:
    """What a file is, and its text. A workbook stands for the table that it holds.

    A file in none of the `formats` is refused, by what it is, before the whole of it is decoded.
    """
    identity = identify_bytes(data, name)
    if identity.format not in formats:
        raise identity.refusal(name)
    if identity.format is FileFormat.XLSX:
        text = workbook_text(data, name)
        return identify_text(text, name), text
    return identity, decode(data, name)
