import csv
import gzip

import pytest

import gapfill_gui
from gapfill_gui.cli.main import main
from gapfill_gui.formats.sequences.files import read_records
from tests.filling.globins import ANSWERS, GLOBINS, HOMOLOG_FILE, SCAFFOLD_FILE
from tests.homologs.small_database import (
    STRANGERS,
    as_fasta,
    blast_answer,
    random_protein,
    serving,
    write_database,
)


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    return write_database(tmp_path_factory.mktemp("db") / "db.fasta")


def first_fills(result):
    return [row["sequence"] for row in result.records() if row["rank"] == 1]


def test_the_command_and_the_function_give_the_same_hits(database, tmp_path, capsys):
    scaffolds, fasta = tmp_path / "s.fasta", tmp_path / "hits.fasta"
    more = f">other\n{random_protein(999, 60)}---K\n>bad\nMK[V\n"
    scaffolds.write_text(SCAFFOLD_FILE.read_text() + more)
    assert main(["search", str(scaffolds), "--database", str(database), "--fasta", str(fasta)]) == 0
    printed = capsys.readouterr()
    *hits, other, bad = rows = list(csv.DictReader(printed.out.splitlines()))
    assert "other: no homolog" in printed.err and other["note"] and bad["note"]
    assert hits[0]["gaps"] == "1 2 3 4" and float(hits[0]["identity"]) > 0.8
    assert {r.name for r in read_records(fasta).items} == {row["hit"] for row in hits}
    result = gapfill_gui.search(scaffolds, database=database)
    assert [row["hit"] or "" for row in result.records()] == [row["hit"] for row in rows]


def test_search_needs_a_database(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["search", str(SCAFFOLD_FILE)])
    assert main(["search", str(SCAFFOLD_FILE), "--database", "lost.fasta"]) == 1
    assert "no database at lost.fasta" in capsys.readouterr().err


def test_fill_from_a_database_is_as_good_as_from_homologs(database):
    searched = gapfill_gui.fill(SCAFFOLD_FILE, database=database)
    given = gapfill_gui.fill(SCAFFOLD_FILE, homologs=HOMOLOG_FILE)
    assert first_fills(searched) == first_fills(given) and first_fills(given)[1] == ANSWERS[1]
    assert "homologs in db.fasta" in searched.notes[0]


def test_homologs_of_another_protein_are_named(tmp_path):
    (tmp_path / "wrong.fasta").write_text(as_fasta(STRANGERS[:20]))
    result = gapfill_gui.fill(SCAFFOLD_FILE, homologs=[HOMOLOG_FILE, tmp_path / "wrong.fasta"])
    assert result.notes[0].startswith("No homolog in wrong.fasta matches")


def test_swissprot_is_downloaded_once(tmp_path, monkeypatch):
    monkeypatch.setenv("GAPFILL_HOME", str(tmp_path))
    with serving(lambda _: gzip.compress(as_fasta(GLOBINS).encode())) as heard:
        results = [gapfill_gui.search(SCAFFOLD_FILE, database="swissprot") for _ in range(2)]
    assert len(heard) == 1 and results[0].sequences == results[1].sequences != {}


def test_ncbi_is_asked_only_with_its_flag_and_what_is_sent_is_shown(database):
    with serving(blast_answer(GLOBINS)) as heard:
        gapfill_gui.fill(SCAFFOLD_FILE, database=database)
        assert not heard
        result = gapfill_gui.fill(SCAFFOLD_FILE, ncbi=True)
    assert result.notes[0] == f"Sending to NCBI:\n{heard[0][1]['QUERY'].rstrip()}"
    assert first_fills(result)[1] == ANSWERS[1]


def test_assemble_names_the_proteins_that_the_reads_hold_and_follows_them(database):
    def reads(residues, step):
        return [residues[start : start + 12] for start in range(0, len(residues) - 11, step)]

    major, minor = STRANGERS[5].residues[:72], STRANGERS[200].residues[:48]
    peptides = "\n".join([*reads(major, 1), *reads(minor, 2), *reads(random_protein(999), 13)])
    result = gapfill_gui.assemble(peptides, database=database)
    assert "read first: random5 A random protein; random200 A random protein." in str(result.notes)
    assert major[5:-5].replace("I", "L") in result.sequences["protein"].replace("I", "L")
