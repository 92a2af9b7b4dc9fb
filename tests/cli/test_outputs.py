"""No output destroys anything, and a run that cannot go on says why and leaves nothing behind."""

import argparse
import errno
import importlib
import io
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gapfill_gui.cli import classify, options
from gapfill_gui.cli.main import COMMANDS, main
from gapfill_gui.common.errors import OUT_OF_MEMORY
from gapfill_gui.project.project_file import save_project
from tests.cath.kmers.families import invent, write_files
from tests.filling.globins import BETA, SCAFFOLD_FILE
from tests.project.sample_project import STRUCTURES, make_project
from tests.project.test_release import RELEASE
from tests.systems import ON_WINDOWS, held_open, unix_only

GAPFILL = [sys.executable, "-m", "gapfill_gui"]
# Each command with every kind of input that it takes.
RUNS = {
    "assemble": "assemble r.txt --homologs h.fasta --database t.fasta --spectra spectra.mgf",
    "fill": "fill s.fasta --homologs h.fasta --peptides r.txt --spectra spectra.mgf "
    "--reference t.fasta --comparison c.csv --method ensemble --model ensemble.gapfill-model",
    "fill by search": "fill s.fasta --database h.fasta --reference t.fasta --comparison c.csv",
    "search": "search s.fasta --database h.fasta",
    "fill a project": "fill day.gapfill --reference t.fasta --comparison c.csv",
    "classify": "classify h.fasta pdb --model kmers.gapfill-model",
    "classify a project": "classify day.gapfill h.fasta",
    "kmers": "kmers domains.fasta labels.csv",
    "train": "train --homologs h.fasta",
    "evaluate": "evaluate s.fasta --homologs h.fasta",
}
LINKED = ["spectra.mgf", "pdb/1A8O.pdb.gz"]


def output_flags(command):
    parser = argparse.ArgumentParser()
    importlib.import_module(f"gapfill_gui.cli.{command}").add_arguments(parser)
    writing = (a for a in parser._actions if str(a.metavar).startswith(("OUT", "MODEL")))
    return [action.option_strings[-1] for action in writing]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    save_project(make_project(folder), folder / "day.gapfill")
    shutil.copy(folder / "day.gapfill", folder / "backup.old")
    shutil.copy(SCAFFOLD_FILE, folder / "s.fasta")
    for model in RELEASE.glob("*.gapfill-model"):
        shutil.copy(model, folder)
    for name in ("h.fasta", "t.fasta"):
        (folder / name).write_text(f">beta\n{BETA}\n")
    (folder / "r.txt").write_text("SAVTALWGK\nVNVDEVGGEALGR\n")
    write_files(folder, invent(families=2, members=2))
    (os.link if ON_WINDOWS else os.symlink)(folder / "day.gapfill", folder / "link.csv")
    return folder


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_every_command_is_tried():
    assert {words.split()[0] for words in RUNS.values()} == set(COMMANDS)


@pytest.mark.parametrize("run", RUNS)
def test_no_output_replaces_an_input_a_project_or_a_model(lab, monkeypatch, capsys, run):
    monkeypatch.chdir(lab)
    words, before = RUNS[run].split(), files_in(lab)
    kept = [word for word in words if Path(word).is_file()]
    kept += ["day.gapfill", "backup.old", "link.csv", "new.gapfill"]
    kept += LINKED if "day.gapfill" in words else LINKED[1:] * ("pdb" in words)
    for flag in output_flags(words[0]):
        for target in kept if flag == "--save" else [*kept, "kmers.gapfill-model"]:
            assert main([*words, flag, target]) == 1, (flag, target)
            assert "Choose another name" in capsys.readouterr().err, (flag, target)
    assert files_in(lab) == before


@pytest.mark.parametrize("run", RUNS)
def test_an_output_that_is_open_in_excel_is_refused_at_once(lab, monkeypatch, capsys, run):
    monkeypatch.chdir(lab)
    words, table = RUNS[run].split(), lab / "open.csv"
    table.write_text("old")
    monkeypatch.setattr(options, "write_output", lambda *_: pytest.fail("the work was done"))
    with held_open(table):
        for flag in output_flags(words[0]):
            assert main([*words, flag, table.name]) == 1, flag
            assert "such as Excel. Close it" in capsys.readouterr().err, flag


def test_redirected_notes_are_utf8_whatever_the_code_page(monkeypatch):
    log = io.TextIOWrapper(io.BytesIO(), "cp1252", "backslashreplace")
    monkeypatch.setattr(sys, "stderr", log)
    assert main(["fill", "β.fasta"]) == 1
    assert "β.fasta".encode() in log.buffer.getvalue()


def test_a_closed_pipe_as_windows_reports_it_is_no_failure(monkeypatch, capsys):
    def fail(*_):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(options, "write_csv", fail)
    assert (main(["fill", str(SCAFFOLD_FILE)]), capsys.readouterr().err) == (0, "")


@pytest.mark.parametrize(
    "words",
    [["classify", STRUCTURES / "1A8O.pdb.gz"], ["fill", SCAFFOLD_FILE]],
    ids=["classify", "fill"],
)
def test_other_outputs_are_written_though_nobody_reads_the_table_or_the_notes(tmp_path, words):
    (tmp_path / "d.fa").write_text("old")
    reading, writing = os.pipe()
    os.close(reading)
    command = [*GAPFILL, *words, "--fasta", tmp_path / "d.fa"]
    status = subprocess.run(command, stdout=writing, stderr=writing).returncode
    os.close(writing)
    assert (status, (tmp_path / "d.fa").read_text()[0]) == (0, ">")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a device that is always full")
@pytest.mark.parametrize("more", [[], ["-o", "/dev/full"]], ids=["standard", "named"])
def test_a_full_output_gives_one_line(more):
    with open("/dev/full", "w") as full:
        command = [*GAPFILL, "classify", STRUCTURES / "1A8O.pdb.gz", *more]
        ended = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    [line] = ended.stderr.splitlines()
    assert ended.returncode == 1 and line.endswith("No space left on device.")


@pytest.mark.parametrize(
    "error",
    [
        MemoryError(),
        OSError(errno.ENOMEM, "Cannot allocate memory"),
        ImportError("_fblas.so: failed to map segment from shared object"),
        RuntimeError("can't start new thread"),
    ],
    ids=lambda error: type(error).__name__,
)
def test_a_want_of_memory_gives_one_line(monkeypatch, capsys, error):
    def fail(_):
        raise error

    monkeypatch.setattr(classify, "run", fail)
    assert main(["classify", "a.pdb"]) == 1
    assert capsys.readouterr().err == f"gapfill: {OUT_OF_MEMORY}\n"


@unix_only("signal that asks a program to end")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_being_told_to_end_leaves_the_old_outputs_and_no_scratch_file(tmp_path, name):
    many = "".join(f">s{n}\n{BETA[:40]}-----{BETA[45:]}\n" for n in range(2000))
    (tmp_path / "many.fasta").write_text(many)
    (tmp_path / "out.csv").write_text("old")
    command = [*GAPFILL, "fill", "many.fasta", "-j", "1", "-o", "out.csv", "--fasta", "out.fasta"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as process:
        while process.poll() is None and len(list(tmp_path.glob(".*.part*"))) < 2:
            time.sleep(0.02)
        process.send_signal(getattr(signal, name))
    assert process.returncode == 128 + getattr(signal, name)
    assert not list(tmp_path.glob(".*")) and (tmp_path / "out.csv").read_text() == "old"
