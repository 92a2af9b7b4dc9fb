"""Reads and spectra that bear on no gap are not lost in silence."""

from gapfill_gui.cli.main import main
from gapfill_gui.common.shipped import RESOURCES

SPECTRUM = "BEGIN IONS\nPEPMASS=500.25\nCHARGE=2+\n175.119 30\n147.113 20\nEND IONS\n"


def notes(tmp_path, capsys, reads):
    (tmp_path / "reads.txt").write_text(reads)
    (tmp_path / "run.mgf").write_text(SPECTRUM)
    given = ["--peptides", str(tmp_path / "reads.txt"), "--spectra", str(tmp_path / "run.mgf")]
    scaffold = str(RESOURCES / "examples/haemoglobin_beta.fasta")
    assert main(["fill", scaffold, "--jobs", "1", *given]) == 0
    return capsys.readouterr().err


def test_another_protein_s_reads_and_spectra_are_named_as_unused(tmp_path, capsys):
    said = notes(tmp_path, capsys, "TITLEVEPSDTIENVK\nEGIPPDQQR")
    assert "No read runs" in said and "No spectrum matches" in said


def test_reads_that_reach_one_gap_are_used(tmp_path, capsys):
    assert "No read runs" not in notes(tmp_path, capsys, "TPEEKSAVTALWGKVNVDEVGGEALGR")
