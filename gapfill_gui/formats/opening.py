"""The first step of the readers of sequences, reads and labels: a file's texts, identified."""

from collections.abc import Container
from typing import NamedTuple

from gapfill_gui.common.files import decode
from gapfill_gui.formats.documents import document_text, workbook_sheets
from gapfill_gui.formats.kinds import FileFormat, Identity, identify_bytes, identify_text


class OpenText(NamedTuple):
    """The text of a file, or of one `sheet` among several of a workbook, and what it is."""

    identity: Identity
    text: str
    sheet: str = ""

    def name_in(self, file_name: str) -> str:
        """What to call it in a message."""
        return f'{file_name} (sheet "{self.sheet}")' if self.sheet else file_name


def open_texts(
    data: bytes, name: str, formats: Container[FileFormat | None], notes: list[str]
) -> list[OpenText]:
    """A file's one text, or each sheet that is in one of the `formats`. `notes` names the others.

    A file with no such text is refused, by what it is, before the whole of it is decoded.
    """
    identity = identify_bytes(data, name)
    if identity.format is FileFormat.XLSX:
        texts = workbook_sheets(data, name)
    elif identity.format is FileFormat.DOCX:
        texts = {"": document_text(data, name)}
    elif identity.format in formats:
        return [OpenText(identity, decode(data, name))]
    else:
        raise identity.refusal(name)
    opened = [
        OpenText(identify_text(text, name), text, sheet if len(texts) > 1 else "")
        for sheet, text in texts.items()
    ]
    wanted = [each for each in opened if each.identity.format in formats]
    if not wanted:
        raise opened[0].identity.refusal(name)
    notes += [passed_over(each, name) for each in opened if each not in wanted]
    return wanted


def passed_over(opened: OpenText, name: str) -> str:
    """The note for a sheet that was not read."""
    return f"Passed over {opened.name_in(name)}, which is {opened.identity.label}."
