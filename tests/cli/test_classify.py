import csv
import io
import shutil

from gapfill_gui.cath.structure.classifier import MODEL_FILE
from gapfill_gui.cli.main import main
from gapfill_gui.common.model_files import read_model, save_model
from tests.structures.entries import CAPSID, CAPSID_SEQUENCE, UROKINASE


def table(capsys, *arguments):
    assert main(["classify", *map(str, arguments)]) == 0
    return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))


def test_the_table_starts_with_the_promised_columns(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(CAPSID, "capsid.pdb")
    (row,) = table(capsys, "./capsid.pdb", "--fasta", "domains.fasta")
    assert float(row["probability"]) > 0.6
    assert list(row.items())[:7] == [
        ("file", "./capsid.pdb"),
        ("chain", "A"),
        ("domain", "1"),
        ("residues", "A:151..220"),
        ("architecture", "1.10 Orthogonal Bundle"),
        ("probability", row["probability"]),
        ("status", "ok"),
    ]
    assert (tmp_path / "domains.fasta").read_text().startswith(">capsid_A_1 A:151..220 1.10")


def test_a_model_for_structures_leaves_sequences_to_the_default(capsys, tmp_path):
    stored = read_model(MODEL_FILE.read_bytes(), "model")
    stored.arrays["prior"][0, stored.details["codes"][0].index("2.80")] = 100
    save_model(tmp_path / "own.npz", stored.kind, stored.arrays, stored.details, compress=False)
    fasta = tmp_path / "a.fasta"
    fasta.write_text(f">capsid\n{CAPSID_SEQUENCE}\n")
    structure, sequence = table(capsys, CAPSID, fasta, "--model", tmp_path / "own.npz")
    assert structure["architecture"] == "2.80 Trefoil"
    assert [sequence] == table(capsys, fasta)


def test_processes_give_the_same_table(capsys):
    assert table(capsys, CAPSID, UROKINASE, "--jobs", 2) == table(capsys, CAPSID, UROKINASE)


def test_when_nothing_can_be_read_one_line_says_why(capsys, tmp_path):
    (tmp_path / "a.pdb").write_text("HEADER    NO ATOMS\n")
    output = tmp_path / "old.csv"
    output.write_text("kept")
    assert main(["classify", str(tmp_path / "a.pdb"), "--output", str(output)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "no coordinates" in line
    assert output.read_text() == "kept"


def test_well_known_entries(capsys, data):
    def architectures(name, chains):
        rows = table(capsys, data / "inputs" / "structures" / name)
        return [row["architecture"].split()[0] for row in rows if row["chain"] in chains]

    assert architectures("1UBI_plain.pdb", "A") == ["3.10"]
    assert architectures("2XDQ_A_three_domains.pdb.gz", "A") == ["3.40"] * 3
    assert architectures("1NCB_fab_antigen.cif.gz", "HL") == ["2.60"] * 4
