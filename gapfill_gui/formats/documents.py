"""The text of Excel workbooks and Word documents, which then goes the way of any other text."""

import csv
import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.common.files import MAX_UNPACKED_MB

# The runs of a paragraph as Word shows it with every tracked change accepted.
_SHOWN_RUNS = ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom)]"


def workbook_sheets(data: bytes, name: str, most_rows: int | None = None) -> dict[str, str]:
    """Each visible sheet that is not empty, by its title, as tab-separated text."""
    from openpyxl import load_workbook

    sheets = {}
    with _unpacking(data, name, "Save it as CSV.") as stream:
        for sheet in load_workbook(stream, read_only=True, data_only=True).worksheets:
            if sheet.sheet_state != "visible":
                continue
            sheet.reset_dimensions()  # Some programs misstate them, which would cut rows off.
            rows = list(islice(sheet.iter_rows(values_only=True), most_rows))
            text = io.StringIO()
            # A row of one empty cell would be written as a pair of quotation marks.
            filled = (row if any(cell is not None for cell in row) else () for row in rows)
            csv.writer(text, delimiter="\t").writerows(filled)
            if text.getvalue().strip():
                sheets[sheet.title] = text.getvalue()
    if not sheets:
        raise InputError(f"{name} is an empty workbook.")
    return sheets


def document_text(data: bytes, name: str) -> str:
    """A line for each paragraph, and for each row of a table, with tabs between its cells."""
    from docx import Document
    from docx.text.run import Run

    def text_of(element: Any) -> str:
        runs = [Run(run, document) for run in element.xpath(_SHOWN_RUNS)]
        if struck := next((run.text for run in runs if run.font.strike and run.text.strip()), ""):
            raise InputError(f'{name} has text that is struck out ("{struck[:20]}"). Delete it.')
        return "".join(run.text for run in runs)

    with _unpacking(data, name, "Save it as plain text.") as stream:
        document: Any = Document(stream)
        lines = []
        for block in document.element.body.xpath(
            ".//*[self::w:p or self::w:tr][not(ancestor::w:tr)]"
        ):
            cells = [" ".join(text_of(cell).split()) for cell in block.xpath("./w:tc")]
            lines.append("\t".join(cells) if cells else text_of(block))
    return "\n".join(lines)


@contextmanager
def _unpacking(data: bytes, name: str, advice: str) -> Iterator[io.BytesIO]:
    """A stream of the file, unless it unpacks past the limit. Damage becomes an `InputError`."""
    stream = io.BytesIO(data)
    try:
        if sum(part.file_size for part in ZipFile(stream).infolist()) > MAX_UNPACKED_MB * 2**20:
            raise LimitError(f"{name}, unpacked,", MAX_UNPACKED_MB, "MB")
        yield stream
    except InputError:
        raise
    except (BadZipFile, ZlibError, EOFError, KeyError, OSError, SyntaxError, ValueError) as error:
        raise InputError(f"{name} is damaged, or no Office document. {advice}") from error
