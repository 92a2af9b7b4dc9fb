import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from gapfill_gui.common import shell
from tests.systems import split_command

FOR_CMD = {
    r"C:\lab\β.fasta": r"C:\lab\β.fasta",
    "my chain.fasta": '"my chain.fasta"',
    "R&D^2(a).fasta": '"R&D^2(a).fasta"',
    "--intact-scaffold=sp|P1|A>B": '"--intact-scaffold=sp|P1|A>B"',
    'the "a&b" chain': '"the ""a&b"" chain"',
    "C:\\my lab\\": '"C:\\my lab\\\\"',
    "a%PATH%.fasta": '"a"%"PATH"%".fasta"',
    "": '""',
}


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(shell, "os", SimpleNamespace(name="nt"))


@pytest.mark.parametrize("word", FOR_CMD)
def test_cmd_is_left_nothing_to_interpret(windows, word):
    assert shell.gapfill_command(["fill", word]) == f"gapfill fill {FOR_CMD[word]}"


def test_this_systems_shell_gives_the_words_back():
    assert split_command(shell.gapfill_command(FOR_CMD)) == ["gapfill", *FOR_CMD]


def test_a_bundles_window_names_the_program_with_a_console(monkeypatch, windows):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", "/Programs/gapfill-window.exe")
    assert shell.gapfill_command(["fill"]) == f"{Path('/Programs/gapfill.exe')} fill"


def test_wildcards_are_expanded_on_windows_alone(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("run[1]").mkdir()
    files = [os.path.join("run[1]", name) for name in ("a.pdb", "b.pdb")]
    for name in (*files, "run[1]/c.cif"):
        Path(name).touch()
    words = ["classify", os.path.join("run[1]", "*.pdb"), "no?.cif", "--whole"]
    monkeypatch.setattr(shell, "os", SimpleNamespace(name="posix"))
    assert shell.expand_wildcards(words) == words
    monkeypatch.setattr(shell, "os", SimpleNamespace(name="nt"))
    assert shell.expand_wildcards(words) == ["classify", *files, "no?.cif", "--whole"]
