"""Tables as the files that spreadsheets and scripts open: CSV and XLSX."""

import csv
import math
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TextIO

from gapfill_gui import __version__
from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.common.files import replacing
from gapfill_gui.common.tables import Cell, Column, Table

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t"}
MAX_SHEET_ROWS = 1_048_576
MAX_CELL_CHARACTERS = 32_767

_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")
# A spreadsheet that expects another separator starts a cell after that one too.
_FORMULA_START = re.compile(r"^(?=\s*[=+\-@])|(?<=[,;\t])(?==)")
_PRECISION = re.compile(r"\.(\d+)([efg%])$")


def separator_for_locale(decimal_mark: str) -> str:
    """The separator that Excel expects where numbers are written with this mark."""
    return ";" if decimal_mark == "," else ","


def as_inert_text(text: str) -> str:
    """Text that no spreadsheet takes for a formula.

    >>> [as_inert_text(text) for text in ("=cmd", "sp|P68871", "-3.5")]
    ["'=cmd", 'sp|P68871', '-3.5']
    """
    harmless = (text[:1].isalnum() and "=" not in text) or _NUMBER.fullmatch(text)
    return text if harmless else _FORMULA_START.sub("'", text)


def _plain_spec(column: Column) -> str:
    """The column's precision without the signs, grouping and percentages that the window shows."""
    match = _PRECISION.search(column.spec)
    if not match:
        return ".15g"
    return f".{int(match[1]) + 2}f" if match[2] == "%" else match[0]


def _csv_rows(table: Table, decimal_mark: str) -> Iterator[list[str]]:
    def spell(cell: Cell, spec: str) -> str:
        if isinstance(cell, str):
            # The writer leaves a lone carriage return unquoted, where it would end the row.
            return as_inert_text(cell.replace("\r", " "))
        if cell is None or not math.isfinite(cell):
            return ""
        return format(cell, spec).replace(".", decimal_mark)

    specs = [f"z{_plain_spec(column)}" for column in table.columns]
    yield [as_inert_text(column.name) for column in table.columns]
    for row in table.rows:
        yield [spell(cell, spec) for cell, spec in zip(row, specs, strict=True)]


def write_csv(
    table: Table, stream: TextIO, separator: str = ",", decimal_mark: str | None = None
) -> None:
    """Write row by row. Unless told, semicolons go with decimal commas, as Excel pairs them."""
    decimal_mark = decimal_mark or ("," if separator == ";" else ".")
    writer = csv.writer(stream, delimiter=separator, lineterminator="\n")
    writer.writerows(_csv_rows(table, decimal_mark))


def _write_text_cell(sheet: Any, row: int, column: int, text: str) -> None:
    if len(text) > MAX_CELL_CHARACTERS:
        raise LimitError(f"Row {row + 1}", MAX_CELL_CHARACTERS, "characters a cell. Export as CSV")
    # A file name may hold bytes that are not UTF-8.
    text = text.encode(errors="backslashreplace").decode()
    if text.startswith("<r>"):
        # XlsxWriter copies such a string into the file as markup, unless it comes in pieces.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    elif text:
        sheet.write_string(row, column, text)


def _add_sheet(book: Any, name: str, table: Table, width: int = 14) -> None:
    sheet = book.add_worksheet(name)
    heading = book.add_format({"bold": True, "bottom": 1})
    for index, column in enumerate(table.columns):
        spec = _plain_spec(column)
        shown = {"num_format": format(0, spec)} if spec.endswith("f") else {}
        sheet.set_column(index, index, max(width, len(column.name) + 4), book.add_format(shown))
        sheet.write_string(0, index, column.name, heading)
    number = 0
    for number, row in enumerate(table.rows, 1):
        if number >= MAX_SHEET_ROWS:
            raise LimitError("The table", MAX_SHEET_ROWS, "rows a sheet. Export as CSV")
        for index, cell in enumerate(row):
            if isinstance(cell, str):
                _write_text_cell(sheet, number, index, cell)
            elif cell is not None and math.isfinite(cell):
                sheet.write_number(number, index, float(cell))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, number, len(table.columns) - 1)


def _write_xlsx(table: Table, path: Path, settings: Mapping[str, Cell]) -> None:
    import xlsxwriter

    described = Table(
        [Column("setting"), Column("value")], [("GapFill version", __version__), *settings.items()]
    )
    with tempfile.TemporaryDirectory() as spool:
        try:
            with xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": spool}) as book:
                _add_sheet(book, "Results", table)
                _add_sheet(book, "Settings", described, width=40)
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None


def refuse_overwriting(output: Path, inputs: Iterable[Path]) -> None:
    """Raise if `output` is one of `inputs`, under whatever name or link."""
    if output.is_file() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output} is one of the inputs. Choose another name for the output.")


def write_table(
    table: Table,
    path: Path,
    *,
    separator: str | None = None,
    settings: Mapping[str, Cell] | None = None,
    inputs: Iterable[Path] = (),
) -> None:
    """Write XLSX, with `settings` on a second sheet, if `path` ends so, and otherwise CSV.

    The separator defaults to a tab for `.tsv` and to a comma for any other name.
    """
    refuse_overwriting(path, inputs)
    suffix = path.suffix.lower()
    with replacing(path) as scratch:
        if suffix == ".xlsx":
            _write_xlsx(table, scratch, settings or {})
            return
        # Without the byte-order mark, Excel reads UTF-8 in the system's old code page.
        with scratch.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
            write_csv(table, file, separator or ("\t" if suffix == ".tsv" else ","))
