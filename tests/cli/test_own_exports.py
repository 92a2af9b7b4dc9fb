"""Nothing that GapFill exports comes back as evidence."""

import csv

import pytest

from gapfill_gui.cli.main import main
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.formats.kinds import Kind, identify_file, identify_text

SCAFFOLD = RESOURCES / "examples/haemoglobin_beta.fasta"
HOMOLOGS = RESOURCES / "examples/globins.fasta"
TABLES = {"--corrections": "corrections.tsv", "--comparison": "comparison.xlsx", "-o": "fills.csv"}


def fill(*arguments):
    return main(["fill", str(SCAFFOLD), "--jobs", "1", *map(str, arguments)])


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    outputs = {**TABLES, "--alternatives": "alternatives.fasta"}
    flags = [word for flag, name in outputs.items() for word in (flag, folder / name)]
    assert fill("--homologs", HOMOLOGS, "--reference", HOMOLOGS, *flags) == 0
    return folder


@pytest.mark.parametrize("name", TABLES.values())
def test_a_table_is_refused_even_with_its_column_named(exports, name, capsys):
    assert identify_file(exports / name).kind is Kind.OTHER
    assert fill("--peptides", exports / name, "--peptide-column", "4") == 1
    assert "GapFill's own" in capsys.readouterr().err


@pytest.mark.parametrize("flag", ["--homologs", "--peptides"])
def test_alternatives_are_refused(exports, flag, capsys):
    assert fill(flag, exports / "alternatives.fasta") == 1
    assert "GapFill's own" in capsys.readouterr().err


def test_a_table_is_still_ours_once_a_spreadsheet_has_had_it(exports):
    with (exports / "fills.csv").open(encoding="utf-8-sig") as stream:
        rows = [";".join([row[3].upper(), row[2], row[1]]) for row in csv.reader(stream)]
    assert "GapFill's own" in identify_text("\n".join(["For Anna;;", *rows])).label


def test_a_table_of_residues_is_ours():
    assert "GapFill's own" in identify_text("chain,position,residue,probability\nH,1,E,1").label
