import gzip
import shutil
import zipfile
from dataclasses import replace

import gemmi
import pytest

from gapfill_gui.common.errors import GapFillError, InputError
from gapfill_gui.formats.structures.files import parse_structure
from gapfill_gui.jobs.classify.job import (
    ClassifyInputs,
    ClassifySettings,
    classify,
    list_inputs,
    load_chain,
    reclassify,
)
from gapfill_gui.jobs.classify.rows import Status
from gapfill_gui.jobs.exports import domains as domain_exports
from gapfill_gui.structures.edits import merge
from gapfill_gui.structures.types import Domain
from tests.structures.entries import (
    CAPSID,
    CAPSID_SEQUENCE,
    UROKINASE,
    capsid_lines,
    number,
    put,
    renumbered,
)


def rows_of(*paths, **settings):
    return [
        row for rows in classify(list_inputs(paths), ClassifySettings(**settings)) for row in rows
    ]


def saved(path, lines):
    path.write_text("\n".join([*lines, ""]))
    return path


@pytest.fixture(scope="module")
def protease():
    return rows_of(UROKINASE)


def test_a_row_for_each_domain_and_for_a_peptide(protease):
    assert [(row.chain, row.number, row.status) for row in protease] == [
        ("U", 1, "ok"), ("U", 2, "ok"), ("P", 1, "too short"),
    ]  # fmt: skip
    assert [row.architectures[0][0] for row in protease[:2]] == ["2.40", "2.40"]
    assert protease[2].architectures == ()


def test_whole_chains_are_not_cut():
    assert [row.residues for row in rows_of(UROKINASE, whole=True)] == ["U:16..244", "P:1..10"]


def test_a_bad_file_keeps_a_row_and_the_batch_goes_on(tmp_path):
    (tmp_path / "a.pdb").write_text("<html><body>Not found</body></html>")
    (tmp_path / "b.zip").write_bytes(b"PK\x03\x04 cut short")
    shutil.copy(CAPSID, tmp_path / "c.pdb")
    statuses = [row.status_text for row in rows_of(tmp_path, tmp_path / "gone.cif")]
    causes = (
        "failed: a.pdb is an HTML",
        "failed: Cannot unpack b.zip",
        "ok",
        "failed: Cannot read",
    )
    assert [status[: len(cause)] for status, cause in zip(statuses, causes, strict=True)] == [
        *causes
    ]


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize(("plddt", "status"), [(30, "disordered"), (62, "uncertain"), (90, "ok")])
def test_a_predictors_doubt_becomes_ours(tmp_path, plddt, status, whole):
    lines = [put(line, 60, f"{plddt + number(line) % 5:6.2f}") for line in capsid_lines()]
    (row,) = rows_of(saved(tmp_path / "m.pdb", ["TITLE     ALPHAFOLD", *lines]), whole=whole)
    assert (row.status, bool(row.architectures)) == (status, status != "disordered")


def test_sequences_take_the_same_road():
    inputs = ClassifyInputs.of_sequences([("capsid", CAPSID_SEQUENCE), ("tag", "HHHHHH")], "pasted")
    (rows,) = classify(inputs, ClassifySettings(whole=True))
    assert [(row.residues, bool(row.architectures)) for row in rows] == [
        ("capsid:1..70", True), ("tag:1..6", False),
    ]  # fmt: skip
    assert load_chain(rows[0]).sequence == CAPSID_SEQUENCE


def test_edited_boundaries_are_classified_again(protease):
    (row,) = reclassify(
        protease[0], merge([r.domain for r in protease[:2]], 0, 1), ClassifySettings()
    )
    assert replace(row, edited=False) == rows_of(UROKINASE, whole=True)[0]
    assert row.edited
    (stub,) = reclassify(protease[0], [Domain(((0, 20),))], ClassifySettings())
    assert stub.status is Status.TOO_SHORT


def test_a_file_that_changed_is_not_taken_for_the_old_one(tmp_path):
    path = saved(tmp_path / "a.pdb", capsid_lines())
    (row,) = rows_of(path)
    saved(path, capsid_lines()[50:])
    with pytest.raises(InputError, match="has changed"):
        load_chain(row)


def test_exported_domains_read_back_with_their_numbers_and_atoms(protease, tmp_path):
    domain_exports.write_fasta(protease, tmp_path / "d.fasta")
    domain_exports.write_coordinates(protease, tmp_path / "d.zip")
    records = [text.split("\n", 1) for text in (tmp_path / "d.fasta").read_text().split(">")[1:]]
    with zipfile.ZipFile(tmp_path / "d.zip") as archive:
        for row, (header, residues) in zip(protease, records, strict=True):
            expected = load_chain(row).part(row.domain)
            (chain,) = parse_structure(archive.read(f"{header.split()[0]}.pdb"), "d").chains
            assert chain.sequence == expected.sequence == residues.replace("\n", "")
            assert chain.numbers == expected.numbers
    domain_exports.write_coordinates(protease, tmp_path / "d.cif")
    original = gemmi.read_structure(str(UROKINASE))
    original.remove_ligands_and_waters()
    exported = gemmi.read_structure(str(tmp_path / "d.cif"))
    assert sum(model.count_atom_sites() for model in exported) == original[0].count_atom_sites()


def test_selections_follow_the_numbers_and_names_stay_text(tmp_path):
    lines = renumbered(capsid_lines(), lambda n: n + 821 if 180 <= n < 190 else n - 154)
    rows = rows_of(saved(tmp_path / "a; delete all #'.pdb", lines), whole=True)
    domain_exports.write_pymol(rows, tmp_path / "d.pml")
    domain_exports.write_chimerax(rows, tmp_path / "d.cxc")
    pymol, chimerax = ((tmp_path / name).read_text() for name in ("d.pml", "d.cxc"))
    assert 'chain "A" and resi \\-3-25+1001-1010+36-66\n' in pymol
    assert "#1/A:-3-25,1001-1010,36-66\n" in chimerax
    assert ";" not in pymol + chimerax


@pytest.mark.parametrize("export", ["fasta", "coordinates", "pymol", "chimerax"])
def test_no_export_replaces_an_input(tmp_path, export):
    path = tmp_path / "a.pdb"
    path.write_bytes(original := gzip.decompress(CAPSID.read_bytes()))
    with pytest.raises(GapFillError, match="input"):
        getattr(domain_exports, f"write_{export}")(rows_of(path), path)
    assert path.read_bytes() == original
