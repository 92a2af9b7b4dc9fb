import gzip
import shutil
from dataclasses import replace

import pytest

import gapfill_gui
from gapfill_gui.cli.main import main
from gapfill_gui.common.errors import GapFillError, InputError
from gapfill_gui.jobs.classify.chains import Setup, with_domains
from gapfill_gui.jobs.classify.inputs import list_inputs
from gapfill_gui.jobs.classify.updates import catch_up
from gapfill_gui.project import project_file
from gapfill_gui.project.classify.document import ClassifyDocument
from gapfill_gui.project.project_file import Project, save_project
from gapfill_gui.structures.types import Domain
from tests.structures.entries import CAPSID, CAPSID_SEQUENCE, UROKINASE


def column(result, name):
    return [record[name] for record in result.records()]


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Saves a project with the capsid's boundaries edited, and the protease still waiting."""
    monkeypatch.setenv("GAPFILL_HOME", str(tmp_path / "home"))
    done, waiting = (list_inputs([shutil.copy(p, tmp_path)]).items for p in (CAPSID, UROKINASE))
    [(_, [chain])] = catch_up((), done, Setup())
    edited = with_domains(chain, [Domain(((5, 65),))], Setup())

    def write(**changes):
        document = replace(ClassifyDocument((edited,), waiting=waiting), **changes)
        save_project(Project(classify=document), tmp_path / "day.gapfill")
        return tmp_path / "day.gapfill"

    return write


def test_paths_and_texts_give_the_same_answers(tmp_path):
    fasta = f">capsid\n{CAPSID_SEQUENCE}\n>gene\n{'ACGT' * 30}\n"
    (tmp_path / "a.fasta").write_text(fasta)
    from_files = gapfill_gui.classify([str(CAPSID), tmp_path / "a.fasta"])
    from_texts = gapfill_gui.classify([gzip.decompress(CAPSID.read_bytes()).decode(), fasta])
    assert column(from_texts, "file") == ["pasted 1", "pasted 2", "pasted 2"]
    assert [r | {"file": ""} for r in from_texts.records()] == [
        r | {"file": ""} for r in from_files.records()
    ]
    assert repr(from_files) == "<Classification: 2 ok, 1 failed>"
    assert {type(status) for status in column(from_files, "status")} == {str}


def test_keywords_are_the_commands_flags(tmp_path):
    names = {"output": "t.csv", "fasta": "d.fasta", "coordinates": "d.cif", "pymol": "d.pml"}
    names["chimerax"] = "d.cxc"
    api, command = tmp_path / "api", tmp_path / "command"
    api.mkdir(), command.mkdir()
    outputs = {flag: str(api / name) for flag, name in names.items()}
    gapfill_gui.classify(UROKINASE, whole=True, model="kmers", separator="semicolon", **outputs)
    flags = [f"--{flag}={command / name}" for flag, name in names.items()]
    flags += ["--whole", "--model=kmers", "--separator=semicolon"]
    assert main(["classify", str(UROKINASE), *flags]) == 0
    for name in names.values():
        assert (api / name).read_bytes() == (command / name).read_bytes()
    assert ";U:16..244;" in (api / "t.csv").read_text("utf-8-sig")


@pytest.mark.parametrize(
    ("inputs", "keywords", "cause"),
    [
        ("capsid.pdb", {}, "no file named capsid.pdb"),
        ([], {}, "nothing to classify"),
        (CAPSID, {"separator": ";"}, "comma, semicolon, tab"),
        (CAPSID, {"model": "kmer"}, "kmer"),
    ],
)
def test_bad_input_names_its_cause(inputs, keywords, cause):
    with pytest.raises(GapFillError, match=cause):
        gapfill_gui.classify(inputs, **keywords)


def test_a_project_is_brought_up_to_date_and_left_as_it_is(save):
    project = save()
    before = project.read_bytes()
    result = gapfill_gui.classify(project)
    assert column(result, "chain") == ["A", "U", "U", "P"]
    assert result.records()[0]["residues"] == "A:156..215"
    assert (result.notes, project.read_bytes()) == ([], before)


def test_flags_and_further_inputs_apply_to_a_project_and_its_edits_stay(save, monkeypatch):
    project = save()
    monkeypatch.chdir(project.parent)
    inputs = [project, CAPSID.name, f">more\n{CAPSID_SEQUENCE}"]
    result = gapfill_gui.classify(inputs, whole=True, model="kmers")
    assert column(result, "residues") == ["A:156..215", "U:16..244", "P:1..10", "more:1..70"]
    assert len({*filter(None, column(result, "method"))}) == 1
    assert "C-alpha" not in result.records()[0]["method"]


def test_a_row_that_cannot_be_brought_up_to_date_says_so(save, tmp_path, monkeypatch):
    monkeypatch.setattr(project_file, "COPIES_MB", 0)
    project = save(waiting=())
    (tmp_path / CAPSID.name).unlink()
    assert column(gapfill_gui.classify(project), "status") == ["ok"]
    result = gapfill_gui.classify(project, whole=True)
    assert column(result, "status") == ["out of date"]
    assert CAPSID.name in result.notes[-1]
    outputs = {"output": tmp_path / "t.csv", "fasta": tmp_path / "d.fasta"}
    with pytest.raises(InputError, match="out of date"):
        gapfill_gui.classify(project, whole=True, **outputs)
    assert not any(path.exists() for path in outputs.values())


def test_no_output_replaces_a_project_or_its_files(save, tmp_path):
    project = save()
    for path in (project, tmp_path / CAPSID.name, tmp_path / UROKINASE.name):
        with pytest.raises(InputError, match="one of the inputs"):
            gapfill_gui.classify(project, output=path)


def test_a_project_must_be_alone_and_hold_a_classification(save, tmp_path):
    save_project(Project(), tmp_path / "empty.gapfill")
    with pytest.raises(InputError, match="one project at a time"):
        gapfill_gui.classify([save(), tmp_path / "empty.gapfill"])
    with pytest.raises(InputError, match="holds nothing to classify"):
        gapfill_gui.classify(tmp_path / "empty.gapfill")
