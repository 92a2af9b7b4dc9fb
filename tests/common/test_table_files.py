import csv
import io
import os

import numpy as np
import openpyxl
import pytest

from gapfill_gui import __version__
from gapfill_gui.common import table_files
from gapfill_gui.common.errors import GapFillError, InputError, LimitError
from gapfill_gui.common.table_files import separator_for_locale, write_csv, write_table
from gapfill_gui.common.tables import Column, Table
from tests.systems import needs_symlinks

COLUMNS = [Column("name"), Column("rank"), Column("error", spec="+,.3f"), Column("p", spec=".0%")]
ROWS = [("β-globin, 1.5", 1, -1234.5678, 0.934), ("3.40", np.int64(2), None, float("nan"))]
FORMULAS = ["=cmd|' /C calc'!A0", "+A1", "-A1", "@SUM(A1)", " =1+1", "\t=1", "-2+3"]


def csv_text(table, *options):
    stream = io.StringIO()
    write_csv(table, stream, *options)
    return stream.getvalue()


def names(texts):
    return Table([Column("name"), Column("rank")], [(text, 1) for text in texts])


def read_names(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return [row["name"] for row in csv.DictReader(stream)]


def test_numbers_are_plain_at_the_columns_precision():
    assert csv_text(Table(COLUMNS, ROWS)) == (
        'name,rank,error,p\n"β-globin, 1.5",1,-1234.568,0.93\n3.40,2,,\n'
    )


def test_a_decimal_comma_locale_gets_semicolons_and_keeps_its_text():
    text = csv_text(Table(COLUMNS, ROWS), separator_for_locale(","))
    assert text.splitlines()[1] == "β-globin, 1.5;1;-1234,568;0,93"


def test_formulas_stay_text_in_csv(tmp_path):
    write_table(names(FORMULAS), tmp_path / "t.csv")
    for written, name in zip(read_names(tmp_path / "t.csv"), FORMULAS, strict=True):
        assert written.startswith("'")
        assert written.replace("'", "") == name.replace("'", "")


def test_no_formula_appears_when_the_file_is_split_at_another_separator():
    cells = csv_text(names(["a;=1+1"])).splitlines()[1].split(";")
    assert not any(cell.startswith("=") for cell in cells)


def test_ordinary_text_is_untouched(tmp_path):
    texts = ["sp|P68871|HBB", "A:-3..21,-9..-5", "-0.5", "+57.02", 'a "b"', "a\nb", "<b>"]
    write_table(names(texts), tmp_path / "t.csv")
    assert read_names(tmp_path / "t.csv") == texts


def test_a_carriage_return_starts_no_row():
    assert csv_text(names(["a\r=1"])).splitlines()[1:] == ["a =1,1"]


def test_a_file_has_the_mark_that_excel_needs_and_a_tsv_has_tabs(tmp_path):
    write_table(names(["β"]), tmp_path / "t.TSV")
    assert (tmp_path / "t.TSV").read_text("utf-8").splitlines() == ["\ufeffname\trank", "β\t1"]


def test_xlsx_has_typed_cells_and_settings(tmp_path):
    write_table(Table(COLUMNS, iter(ROWS)), tmp_path / "t.xlsx", settings={"tolerance": 0.02})
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert list(book["Results"].values)[1:] == [ROWS[0], ("3.40", 2, None, None)]
    assert book["Results"]["C2"].number_format == "0.000"
    assert list(book["Settings"].values)[1:] == [
        ("GapFill version", __version__),
        ("tolerance", 0.02),
    ]


def test_formulas_and_markup_stay_text_in_xlsx(tmp_path):
    texts = [*FORMULAS, "{=A1}", "<b>", "<r><t>x</t></r>", "<r>&</r>", "http://example.org"]
    write_table(names(texts), tmp_path / "t.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx")["Results"]["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in texts]


def test_xlsx_refuses_what_excel_would_cut_short(tmp_path, monkeypatch):
    with pytest.raises(LimitError, match="32,767 characters"):
        write_table(names(["A" * 35_000]), tmp_path / "t.xlsx")
    monkeypatch.setattr(table_files, "MAX_SHEET_ROWS", 3)
    with pytest.raises(LimitError, match="3 rows"):
        write_table(names("abc"), tmp_path / "t.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
class TestEitherFormat:
    def test_a_failure_midway_keeps_the_last_file(self, tmp_path, name):
        def rows():
            yield ROWS[0]
            raise InputError("unreadable")

        (tmp_path / name).write_text("before")
        with pytest.raises(InputError, match="unreadable"):
            write_table(Table(COLUMNS, rows()), tmp_path / name)
        assert [path.read_text() for path in tmp_path.iterdir()] == ["before"]

    def test_a_missing_folder_is_named(self, tmp_path, name):
        with pytest.raises(GapFillError, match=r"Cannot write .*absent"):
            write_table(names("a"), tmp_path / "absent" / name)

    def test_a_file_name_that_is_not_utf8_is_written(self, tmp_path, name):
        write_table(names(["caf\udce9.pdb"]), tmp_path / name)
        assert (tmp_path / name).stat().st_size

    @pytest.mark.parametrize("link", [pytest.param(os.symlink, marks=needs_symlinks), os.link])
    def test_an_input_is_never_overwritten(self, tmp_path, name, link):
        source = tmp_path / "reads.csv"
        source.write_text("reads")
        link(source, tmp_path / name)
        with pytest.raises(InputError, match="one of the inputs"):
            write_table(names("a"), tmp_path / name, inputs=[tmp_path / "gone", source])
        assert (tmp_path / name).read_text() == "reads"
