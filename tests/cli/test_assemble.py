import csv

from gapfill_gui.cli.main import main
from gapfill_gui.formats.sequences.files import read_records, read_scaffolds
from gapfill_gui.sequences.residues import merge_isoleucine
from tests.assembly.samples import LIGHT_DOMAIN, tiled


def test_the_table_the_chains_and_the_scaffolds_agree(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    before, after = LIGHT_DOMAIN.split("GSGSGT")
    (tmp_path / "a.txt").write_text("\n".join(tiled(before)))
    (tmp_path / "b.txt").write_text("\n".join(tiled(after)))
    words = "assemble a.txt b.txt --fasta chains.fasta --scaffolds open.fasta"
    assert main(words.split()) == 0
    printed = capsys.readouterr()
    rows = list(csv.DictReader(printed.out.splitlines()))
    assert list(rows[0])[:4] == ["chain", "position", "residue", "probability"]
    assert all(0 < float(row["probability"]) <= 1 for row in rows)
    (chain,) = read_records(tmp_path / "chains.fasta").items
    assert chain.residues == "".join(row["residue"] for row in rows)
    assert merge_isoleucine(chain.residues) == merge_isoleucine(LIGHT_DOMAIN)
    (scaffold,) = read_scaffolds(tmp_path / "open.fasta").items
    assert scaffold.residues == "".join(row["residue"] for row in rows if not row["gap"])
    assert all(row["gap"] for row in rows[len(before) :][:6]), "what no read covers is a gap"
    assert "No heavy chain was found" in printed.err
