import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gapfill_gui.cath.kmers.shipped import CHOICES
from gapfill_gui.cath.types import InputKind
from gapfill_gui.common.errors import GapFillError, InputError, LimitError
from gapfill_gui.formats.structures.sources import SourceFile
from gapfill_gui.jobs.classify.inputs import Refusal, Sequences
from gapfill_gui.jobs.classify.job import ClassifySettings, load_chain
from gapfill_gui.jobs.classify.rows import DomainRow
from gapfill_gui.project import archive, project_file
from gapfill_gui.project.archive import unpack
from gapfill_gui.project.classify.document import ChainResult, ClassifyDocument, Setup
from gapfill_gui.project.fill.document import FillDocument
from gapfill_gui.project.project_file import (
    FORMAT_VERSION,
    ChangedElsewhereError,
    Project,
    find_missing,
    load_project,
    save_project,
)
from gapfill_gui.sequences.types import Gap, Scaffold
from gapfill_gui.structures.types import Domain
from tests.project.sample_project import EDITED, NOTE, SAMPLES, make_project
from tests.systems import CRASH, CRASH_STATUS, unix_only


@pytest.fixture
def lab(tmp_path):
    (tmp_path / "lab").mkdir()
    return tmp_path / "lab"


@pytest.fixture
def path(lab):
    return lab / "day.gapfill"


@pytest.fixture
def saved(lab, path):
    return save_project(make_project(lab), path)


@pytest.fixture
def load(tmp_path):
    return lambda path: load_project(path, tmp_path / "unpacked")


@pytest.fixture
def no_copies(monkeypatch):
    monkeypatch.setattr(project_file, "COPIES_MB", 0)


def structure_of(project):
    return load_chain(project.classify.chains[0].first)


def rewrite(path, member, change):
    with zipfile.ZipFile(path) as zipped:
        members = {name: zipped.read(name) for name in zipped.namelist()}
    members[member] = change(members[member])
    with zipfile.ZipFile(path, "w") as zipped:
        for name, content in members.items():
            if content is not None:
                zipped.writestr(name, content)


def test_a_project_opens_as_it_was_saved(saved, path, load):
    assert load(path) == saved


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_the_sample_of_each_format_version_opens(version, load):
    project = load(SAMPLES / f"format_{version}.gapfill")
    [entry] = project.fill.entries
    assert (entry.note, entry.fills[0].sequence, entry.intact.mass) == (NOTE, "TALWGK", 15867.2)
    assert (len(entry.scaffold.gaps), len(project.fill.homologs)) == (4, 8)
    assert len(project.fill.inputs.reads[0].reads) == 2
    assert project.fill.settings.chemistry.scale().weigh("C") == pytest.approx(160.03, abs=0.01)
    assert "BEGIN IONS" in Path(project.fill.inputs.spectra[0]).read_text()
    edited, failed, sequence = project.classify.chains
    assert (edited.domains, edited.first.edited, len(structure_of(project))) == (EDITED, True, 70)
    assert failed.first.status.startswith("failed")
    assert sequence.first.architectures[0][0] == "1.10"
    assert [item.name for item in project.classify.waiting] == ["1A7G.cif.gz"]
    assert not project.missing


names = st.text(max_size=12)
residues = st.text("ACDEFGHIKLMNPQRSTVWY", min_size=2, max_size=40)
models = st.sampled_from([None, Path("/gone/own model"), *CHOICES.values()])
settings = st.builds(ClassifySettings, st.booleans(), st.booleans(), models)
sources = st.builds(SourceFile, names, names)


@st.composite
def chains(draw):
    source, name, sequence = draw(sources), draw(names), draw(residues)
    cut = draw(st.integers(1, len(sequence) - 1))
    guesses = (("3.40", draw(st.floats(0, 1))), ("2.100", 0.0))
    rows = tuple(
        DomainRow(source, name, "ok", number, Domain((span,)), "", guesses, sequence=sequence)
        for number, span in enumerate([(0, cut), (cut, len(sequence))], 1)
    )
    return ChainResult(rows, draw(names), draw(settings), draw(st.booleans()))


def tuples(strategy, least=0):
    return st.lists(strategy, min_size=least, max_size=3).map(tuple)


waiting = st.one_of(
    st.builds(Sequences, sources, tuples(st.tuples(names, residues), 1)),
    st.builds(Refusal, sources, st.text(min_size=1), st.none() | names),
)
setups = st.builds(
    Setup, settings, tuples(st.sampled_from([InputKind.SEQUENCE, InputKind.STRUCTURE]))
)
scaffolds = st.builds(Scaffold, names, residues, st.sampled_from([(), (Gap(1, (2, 5)),)]))


@given(st.builds(ClassifyDocument, tuples(chains()), setups, tuples(waiting)), tuples(scaffolds))
def test_any_project_survives_saving(classify, scaffolds):
    fill = FillDocument().with_scaffolds(scaffolds)
    with tempfile.TemporaryDirectory() as folder:
        save_project(Project(fill, classify), Path(folder, "p.gapfill"))
        opened = load_project(Path(folder, "p.gapfill"), Path(folder))
    assert (opened.fill, opened.classify) == (fill, classify)


def test_it_opens_on_a_machine_without_the_inputs(saved, lab, path, tmp_path, load):
    moved = Path(shutil.move(path, tmp_path))
    shutil.rmtree(lab)
    opened = load(moved)
    assert not opened.missing
    assert len(structure_of(opened)) == 70
    assert opened.fill.entries == saved.fill.entries


def test_saving_again_keeps_the_copy_of_a_deleted_input(saved, lab, path, load):
    shutil.rmtree(lab / "pdb")
    save_project(saved, path)
    assert len(structure_of(load(path))) == 70


def test_the_copy_is_used_if_the_input_has_become_another_file(saved, lab, path, load):
    (lab / "pdb" / "1A8O.pdb.gz").write_text("something else")
    assert len(structure_of(load(path))) == 70


def test_files_that_moved_with_the_project_are_found(no_copies, saved, lab, tmp_path, load):
    opened = load(lab.rename(tmp_path / "stick") / "day.gapfill")
    assert opened.fill.inputs.spectra == (str(tmp_path / "stick" / "spectra.mgf"),)
    assert len(structure_of(opened)) == 70


def test_files_moved_within_its_folder_are_found(no_copies, saved, lab, path, load):
    (lab / "pdb").rename(lab / "done")
    assert len(structure_of(load(path))) == 70


def test_a_namesake_is_not_taken_for_a_moved_file(no_copies, saved, lab, path, tmp_path, load):
    (lab / "pdb").rename(tmp_path / "archive")
    (lab / "1A8O.pdb.gz").write_text("another structure")
    opened = load(path)
    assert sorted(Path(each).name for each in opened.missing) == ["1A7G.cif.gz", "1A8O.pdb.gz"]
    assert opened.classify == saved.classify
    # They can be found later, also after a save without them.
    found = find_missing(load(Path(save_project(opened, path).origin.path)), tmp_path)
    assert not found.missing
    assert found.classify.chains[0].first.source.path == str(tmp_path / "archive" / "1A8O.pdb.gz")


def test_a_kill_in_the_middle_of_a_save_loses_nothing(saved, path, load):
    script = f"""
import os, pathlib, sys
from gapfill_gui.project import project_file
path = pathlib.Path(sys.argv[1])
project = project_file.load_project(path, path.parent)
project_file._write_documents = lambda *_, **__: {CRASH}
project_file.save_project(project, path)
"""
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == CRASH_STATUS
    assert load(path) == saved


@unix_only("limit on a file's size with which to mimic a full disk")
def test_a_full_disk_loses_nothing(saved, lab, path, load):
    import resource

    before, limits = sorted(lab.iterdir()), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size // 2, limits[1]))
    try:
        with pytest.raises(GapFillError, match="Cannot write"):
            save_project(saved, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert load(path) == saved
    assert sorted(lab.iterdir()) == before


@unix_only("read-only flag that binds a folder")
def test_a_read_only_folder_loses_nothing(saved, load):
    with tempfile.TemporaryDirectory() as name:
        path, user = Path(name, "day.gapfill"), os.geteuid()
        project = save_project(saved, path)
        path.parent.chmod(0o555)
        # Permissions do not bind root.
        os.seteuid(user or 65534)
        try:
            with pytest.raises(GapFillError, match="Permission denied"):
                save_project(replace(project, fill=None), path)
        finally:
            os.seteuid(user)
        assert load(path) == project


def test_one_window_does_not_save_over_anothers_work(saved, path, load):
    first, second = load(path), load(path)
    first = save_project(replace(first, fill=None), path)
    with pytest.raises(ChangedElsewhereError):
        save_project(replace(second, classify=None), path)
    assert load(path).classify == saved.classify
    assert save_project(first, path).origin.path == str(path)


def newer(content):
    return json.dumps(json.loads(content) | {"version": FORMAT_VERSION + 1, "parts": 7})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda p: p.write_bytes(b""), "damaged"),
        (lambda p: p.write_bytes(p.read_bytes()[:3000]), "damaged"),
        (
            lambda p: p.write_bytes(p.read_bytes()[:200] + bytes(50) + p.read_bytes()[250:]),
            "damaged",
        ),
        (lambda p: rewrite(p, "manifest.json", lambda _: b"[]"), "damaged"),
        (lambda p: rewrite(p, "fill.json", lambda _: None), "damaged"),
        (lambda p: rewrite(p, "fill.json", lambda _: b"{}"), "damaged"),
        (lambda p: rewrite(p, "classify.jsonl", lambda _: b""), "damaged"),
        (
            lambda p: rewrite(p, "classify.jsonl", lambda c: c.replace(b"34, 70", b"34, 99")),
            "damaged",
        ),
        (lambda p: rewrite(p, "manifest.json", newer), "newer GapFill"),
    ],
)
def test_a_damaged_or_newer_project_is_named_and_left_alone(damage, message, path, load):
    shutil.copy(SAMPLES / "format_1.gapfill", path)
    damage(path)
    content = path.read_bytes()
    with pytest.raises(InputError, match=message):
        load(path)
    assert path.read_bytes() == content


def test_a_project_that_unpacks_past_the_limit_is_refused(load, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_MB", 0)
    with pytest.raises(LimitError):
        load(SAMPLES / "format_1.gapfill")


@pytest.mark.parametrize(
    ("original", "name"),
    [("/lab/sp|P1?.pdb", "sp_P1_.pdb"), ("/lab/D:a.pdb", "D_a.pdb"), ("/lab/aux.pdb", "_aux.pdb")],
)
def test_a_copy_is_unpacked_under_a_name_that_windows_allows(monkeypatch, tmp_path, original, name):
    monkeypatch.setattr("gapfill_gui.project.archive.os", SimpleNamespace(name="nt"))
    copy = Path(unpack(b"ATOM", original, tmp_path))
    assert (copy.parents[1], copy.name, copy.read_bytes()) == (tmp_path, name, b"ATOM")
