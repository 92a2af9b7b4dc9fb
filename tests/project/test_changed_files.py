"""A linked file that changes, with its size, its time and its middle left as they were."""

import gzip
import json
import os
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

import gapfill_gui
from gapfill_gui.common.errors import InputError
from gapfill_gui.common.files import file_signature
from gapfill_gui.common.progress import UNWATCHED
from gapfill_gui.jobs.classify.chains import Setup
from gapfill_gui.jobs.classify.inputs import list_inputs
from gapfill_gui.jobs.classify.job import load_chain
from gapfill_gui.jobs.classify.settings import ClassifySettings
from gapfill_gui.jobs.classify.updates import catch_up
from gapfill_gui.jobs.exports.domains import write_coordinates
from gapfill_gui.jobs.fill.command import NeedsProjectError, repeating_command
from gapfill_gui.jobs.fill.prepared import InputCache
from gapfill_gui.jobs.fill.reading import GivenInput, Role, read_input
from gapfill_gui.jobs.train.ensemble import load_ensemble
from gapfill_gui.project import project_file
from gapfill_gui.project.classify.document import ClassifyDocument
from gapfill_gui.project.fill.document import FillDocument
from gapfill_gui.project.project_file import Project, autosave_project, load_project, save_project
from tests.filling.globins import SCAFFOLD_FILE
from tests.project.sample_project import STRUCTURES
from tests.project.test_project_file import rewrite
from tests.project.test_release import PROJECT, RELEASE

CAPSID = gzip.decompress((STRUCTURES / "1A8O.pdb.gz").read_bytes())
SPECTRUM = "BEGIN IONS\nPEPMASS=466.76\nCHARGE=2+\n147.113 10\n204.134 20\nEND IONS\n"


def overwrite(path, old, new):
    before = path.stat()
    assert old in path.read_bytes() and len(old) == len(new)
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def move_an_atom(path):
    """The first one, which is far from the middle of the file."""
    overwrite(path, b"19.594", b"19.595")


def classified(*paths):
    arrivals = catch_up((), list_inputs(paths).items, Setup())
    return ClassifyDocument(tuple(chain for arrival in arrivals for chain in arrival.chains))


def opened(document, role, path, cache=None):
    content = read_input(GivenInput(role, path), cache or InputCache(), UNWATCHED)
    return document.with_file(content.file)


def structure_in(project):
    return Path(project.classify.chains[0].first.source.path).read_bytes()


@pytest.fixture
def structure(tmp_path):
    (tmp_path / "capsid.pdb").write_bytes(CAPSID)
    return tmp_path / "capsid.pdb"


@pytest.fixture
def spectra(tmp_path):
    (tmp_path / "run.mgf").write_text(SPECTRUM)
    return tmp_path / "run.mgf"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "day.gapfill"


@pytest.fixture
def saved(structure, spectra, path):
    fill = opened(opened(FillDocument(), Role.SCAFFOLDS, SCAFFOLD_FILE), Role.SPECTRA, spectra)
    return save_project(Project(fill, classified(structure)), path)


def test_a_changed_structure_is_neither_drawn_nor_exported_under_old_rows(structure, tmp_path):
    rows = classified(structure).chains[0].rows
    move_an_atom(structure)
    with pytest.raises(InputError, match="has changed"):
        load_chain(rows[0])
    with pytest.raises(InputError, match="has changed"):
        write_coordinates(rows, tmp_path / "domains.zip")


@pytest.mark.parametrize("write", [None, save_project, autosave_project])
def test_the_good_copy_outlives_a_change(saved, structure, path, write):
    move_an_atom(structure)
    target = path.with_name("recovery.gapfill") if write is autosave_project else path
    if write:
        write(saved, target)
    project = load_project(target)
    assert structure_in(project) == CAPSID
    assert list(project.set_aside().values()) == [str(structure)]


def test_the_good_copy_outlives_a_move_and_then_a_change(saved, tmp_path):
    stick = tmp_path / "stick"
    stick.mkdir()
    for file in list(tmp_path.glob("*.*")):
        shutil.move(file, stick)
    project = load_project(stick / "day.gapfill")
    move_an_atom(stick / "capsid.pdb")
    save_project(project, stick / "day.gapfill")
    assert structure_in(load_project(stick / "day.gapfill")) == CAPSID


def test_a_file_that_is_put_back_is_used_again(saved, structure, path):
    move_an_atom(structure)
    save_project(load_project(path), path)
    structure.write_bytes(CAPSID)
    assert load_project(path).classify == saved.classify


def test_a_copy_that_was_tampered_with_is_unpacked_afresh(saved, structure, path):
    structure.unlink()
    move_an_atom(Path(load_project(path).classify.chains[0].first.source.path))
    assert structure_in(load_project(path)) == CAPSID


def test_a_file_that_changed_before_the_first_save_is_not_taken_for_good(structure, path):
    document = classified(structure)
    move_an_atom(structure)
    assert save_project(Project(classify=document), path).missing == (str(structure),)
    assert load_project(path).missing == (str(structure),)


def test_an_archive_is_known_by_the_members_that_were_read(tmp_path, path, monkeypatch):
    def pack(members):
        with zipfile.ZipFile(tmp_path / "models.zip", "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    monkeypatch.setattr(project_file, "COPIES_MB", 0)
    pack({"a.pdb": CAPSID})
    save_project(Project(classify=classified(tmp_path / "models.zip")), path)
    pack({"notes.txt": "more", "a.pdb": CAPSID})
    assert not load_project(path).missing
    pack({"a.pdb": CAPSID.replace(b"19.594", b"19.595")})
    assert load_project(path).missing


@pytest.mark.parametrize("with_copies", [True, False])
def test_a_project_of_the_release_finds_its_files_and_then_knows_them_whole(
    tmp_path, path, with_copies
):
    shutil.copy(PROJECT, path)
    with zipfile.ZipFile(path) as archive:
        manifest = json.loads(archive.read("manifest.json"))
        for old, link in manifest["links"].items():
            (tmp_path / Path(old).name).write_bytes(archive.read(link["copy"]))
            link["copy"] = link["copy"] if with_copies else ""
    rewrite(path, "manifest.json", lambda _: json.dumps(manifest))
    project = load_project(path)
    assert {Path(each).parent for each in project.contents()} == {tmp_path}
    assert not project.set_aside()
    move_an_atom(tmp_path / "capsid.pdb")
    with pytest.raises(InputError, match="has changed"):
        load_chain(project.classify.chains[0].first)
    # Format 1 knows no more than the middle of a file, unless it has a copy.
    assert bool(load_project(path).set_aside()) == with_copies


def test_spectra_that_are_opened_again_replace_the_old(spectra):
    cache = InputCache()
    old = opened(FillDocument(), Role.SPECTRA, spectra, cache)
    indexed = cache.prepare(old.inputs, UNWATCHED).spectra
    overwrite(spectra, b"204.134", b"260.197")
    new = opened(old, Role.SPECTRA, spectra, cache)
    assert new.inputs.spectra == old.inputs.spectra
    assert cache.prepare(new.inputs, UNWATCHED).spectra is not indexed
    with pytest.raises(InputError, match="has changed"):
        cache.prepare(old.inputs, UNWATCHED)


def test_the_same_spectra_under_two_names_count_once(spectra, tmp_path):
    twin = Path(shutil.copy(spectra, tmp_path / "twin.mgf"))
    document = opened(opened(FillDocument(), Role.SPECTRA, spectra), Role.SPECTRA, twin)
    assert document.inputs.spectra == (str(twin),)


@pytest.mark.parametrize(
    ("role", "text", "old", "new"),
    [
        (Role.HOMOLOGS, ">a\nVHLTPEEKSAVTALWGKV\n", b"LWG", b"LFG"),
        (Role.READS, "SAVTALWGK\nVNVDEVGGEALGR\n", b"LWG", b"LFG"),
        (Role.SPECTRA, SPECTRUM, b"204.134", b"260.197"),
    ],
    ids=["homologs", "reads", "spectra"],
)
def test_no_copied_command_names_a_changed_file(tmp_path, role, text, old, new):
    file = tmp_path / "evidence.txt"
    file.write_text(text)
    document = opened(opened(FillDocument(), Role.SCAFFOLDS, SCAFFOLD_FILE), role, file)
    work = document.entries, document.inputs, document.scaffold_files, UNWATCHED
    assert str(file) in repeating_command(*work)
    overwrite(file, old, new)
    with pytest.raises(NeedsProjectError):
        repeating_command(*work)


def test_a_model_saved_over_puts_its_rows_out_of_date(structure, tmp_path):
    model = Path(shutil.copy(RELEASE / "kmers.gapfill-model", tmp_path))
    old = Setup.of(ClassifySettings(model=model))
    [(_, [chain])] = catch_up((), list_inputs([structure]).items, old)
    with zipfile.ZipFile(model, "a") as archive:
        archive.comment = b"another fit"
    assert not Setup.of(ClassifySettings(model=model)).is_current(chain)
    with pytest.raises(InputError, match="has changed"):
        list(catch_up((), list_inputs([structure]).items, old))


def test_an_ensemble_is_not_remembered_by_its_size_and_time(tmp_path):
    model = Path(shutil.copy(RELEASE / "ensemble.gapfill-model", tmp_path))
    document = FillDocument().with_model(str(model), file_signature(model))
    load_ensemble(model)
    overwrite(model, b"header.npy", b"footer.npy")
    with pytest.raises(InputError, match="damaged"):
        load_ensemble(model)
    with pytest.raises(InputError, match="has changed"):
        InputCache().prepare(document.inputs, UNWATCHED)


def test_a_run_says_that_it_uses_the_copy_until_the_file_is_given_again(saved, structure, path):
    move_an_atom(structure)
    [note] = gapfill_gui.classify(path).notes
    assert str(structure) in note and "own copy" in note
    again = gapfill_gui.classify([path, structure])
    [row] = saved.classify.chains[0].rows
    assert (again.rows, again.notes) == ([replace(row, signature=file_signature(structure))], [])
