import gzip

import pytest
import xlsxwriter

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.jobs.train.kmer_data import Unpaired, load_training_data

FIRST, SECOND = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEG", "VLSPADKTNVKAAWGKVGAHAGEYGAEALERMFLSF"
FASTA = f">1ubqA00 ubiquitin\n{FIRST}\n>cath|4_3_0|1a3nA00/1-36\n{SECOND}\n"
STRUCTURES = RESOURCES / "examples" / "structures"


@pytest.fixture
def load(tmp_path):
    def load(labels, *others, encoding="utf-8", **options):
        (tmp_path / "a.fasta").write_text(FASTA)
        (tmp_path / "labels.txt").write_bytes(labels.encode(encoding))
        paths = [tmp_path / "labels.txt", *(others or [tmp_path / "a.fasta"])]
        return load_training_data(paths, **options)

    return load


def pairs(data):
    return [(domain.text.residues, domain.architecture) for domain in data.domains]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "labels",
    [
        "id,cath\n1ubqA00,3.10.20.90\n1a3nA00,1.10.490.10\n",
        "1ubqA00\t3.10\r\n\r\n1a3nA00\t1.10\r\n",
        "My labels, May\n\ncath,id\n(level),(text)\n3.10,1ubqA00\n1.10,1a3nA00\n",
        "1ubqA00 3.10\r1a3nA00 1.10",
        "Architecture;Score;Name\n3.10 Roll;0,5;1ubqA00\n1,1;0,7;1a3nA00\n;;\n",
        "# CATH\n1ubqA00     3    10    20    90  76 1.8\n1a3nA00     1    10   490    10 1\n",
        "1ubqA00 v4_3_0 3.10.20.90 1-76:A\n1a3nA00 putative 1.10.490.10 1-141:A\n",
    ],
)
def test_labels_as_people_keep_them(load, labels, encoding):
    data = load(labels, encoding=encoding)
    assert pairs(data) == [(FIRST, "3.10"), (SECOND, "1.10")]
    assert not data.notes


def test_a_workbook_with_its_own_sequences(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "own.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([("Sequence", "CATH"), (FIRST.lower(), 3.4), (SECOND, 1.1)]):
            sheet.write_row(row, 0, cells)
    assert pairs(load_training_data([tmp_path / "own.xlsx"])) == [(FIRST, "3.40"), (SECOND, "1.10")]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("id,cath\n1a3nA00,1.1\n1ubqA00,3.1\n", r"row 3.*3\.10 or 3\.100"),
        ("id,cath\n1a3nA00,1.10\n1ubqA00,roll\n", 'row 3: "roll" is not a CATH code'),
        ("id,architecture,superfamily\n1ubqA00,1.10,3.10.20.90\n", "does not belong"),
        ("id,fold\n1a3nA00,globin\n1ubqA00,roll\n", "no column of CATH codes"),
        ("id,cath\nother,1.10\n", "No label matches"),
    ],
)
def test_labels_that_cannot_be_used_name_the_cause(load, labels, message):
    with pytest.raises(InputError, match=message):
        load(labels)


def test_what_is_left_out_is_counted(load):
    data = load("id,cath\n1ubqA00,3.10\nghost,1.10\n")
    assert pairs(data) == [(FIRST, "3.10")]
    assert "1a3nA00" in data.notes[0]
    assert "ghost" in data.notes[1]


def test_half_of_the_data_asks_for_the_other_half(tmp_path):
    (tmp_path / "a.fasta").write_text(FASTA)
    (tmp_path / "b.csv").write_text("id,cath\n1ubqA00,3.10\n")
    for name, wanted in (("a.fasta", "Add the labels"), ("b.csv", "Add the sequences")):
        with pytest.raises(Unpaired, match=wanted):
            load_training_data([tmp_path / name])


def test_structures_are_cut_by_author_numbers_and_give_blocks(load):
    labels = "file,chain,residues,cath\n1A8O.pdb.gz,A,A:152..191,1.10\n4cup,,,1.20\n"
    data = load(labels, STRUCTURES / "1A8O.pdb.gz", STRUCTURES / "4CUP.cif.gz")
    capsid, bromodomain = data.domains
    assert capsid.text.residues == "DIRQGPKEPFRDYVDRFYKTLRAEQASQEVKNWMTETLLV"
    assert len(capsid.text.blocks) == 40
    assert bromodomain.text.blocks.count("m") > 50


def test_a_folder_of_cath_tables_and_its_splits(tmp_path):
    rows = f"id\tcath\tsplit\tsequence\na\t3.10.20.90\ttrain\t{FIRST}\nb\t1.10\tnovel\t{SECOND}\n"
    (tmp_path / "sequences.tsv.gz").write_bytes(gzip.compress(rows.encode()))
    data = load_training_data([tmp_path], "train")
    assert (pairs(data), data.splits) == ([(FIRST, "3.10")], ("novel", "train"))
    with pytest.raises(InputError, match="novel, train"):
        load_training_data([tmp_path], "test")
