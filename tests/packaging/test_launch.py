import importlib.util
import os
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parents[2]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="tests the set-up on Linux")


@pytest.fixture
def launch(tmp_path, monkeypatch):
    """The launcher, pointed at an empty checkout, recording the commands that it would run."""
    path = ROOT / "packaging" / "launch.py"
    spec = importlib.util.spec_from_file_location("launch", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    (tmp_path / "pyproject.toml").write_text("one")
    module.ROOT, module.FONTS = tmp_path, tmp_path
    module.PYTHON, module.STAMP = tmp_path / "python", tmp_path / "stamp"
    module.PYTHON.touch()
    module.commands = []
    module.set_up = lambda command, **_: module.commands.append(command)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    return module


def installs(launch):
    return [command[-1] for command in launch.commands if "pip" in command]


def test_it_installs_once_and_again_only_for_a_change_or_a_new_extra(launch):
    for extras in ([], [], ["test"], ["lint"], ["test"], []):
        launch.install_project(extras)
    assert installs(launch) == [".", ".[test]", ".[lint]"]
    (launch.ROOT / "pyproject.toml").write_text("two")
    launch.install_project(["test"])
    assert installs(launch)[3:] == [".[test]"]


def test_a_failed_install_is_tried_again(launch):
    recording, launch.set_up = launch.set_up, lambda *_, **__: sys.exit("offline")
    with pytest.raises(SystemExit):
        launch.install_project([])
    launch.set_up = recording
    launch.install_project([])
    assert installs(launch) == ["."]


@on_linux
def test_only_what_is_missing_is_asked_for(launch):
    libraries = {"libc.so.6": "libc6", "libabsent.so.9": "libabsent9"}
    assert launch.missing_qt_packages(libraries) == ["libabsent9", "fonts-dejavu-core"]
    (launch.FONTS / "sans.ttf").touch()
    assert launch.missing_qt_packages(libraries) == ["libabsent9"]


@on_linux
def test_without_root_it_prints_the_line_to_run(launch, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(launch.shutil, "which", lambda name: name)
    with pytest.raises(SystemExit, match=r"\nsudo apt-get update && sudo apt-get .* libegl1$"):
        launch.install_system_packages(["libegl1"])
    assert not launch.commands


@on_linux
@pytest.mark.parametrize(
    ("arguments", "variables", "extras", "libraries"),
    [
        (["a b.fasta"], {"DISPLAY": ":0"}, [], ["libEGL.so.1", "libxcb-cursor.so.0"]),
        ([], {"QT_QPA_PLATFORM": "offscreen"}, [], ["libEGL.so.1"]),
        ([], {}, [], []),
        (["fill", "a.fasta"], {"DISPLAY": ":0"}, [], []),
        (["classify", "models", "--cluster=tcp://127.0.0.1:1"], {}, ["cluster"], []),
    ],
)
def test_each_use_gets_what_it_needs_and_its_arguments(
    launch, monkeypatch, arguments, variables, extras, libraries
):
    monkeypatch.setattr(os, "environ", variables)
    calls = []
    launch.prepare = launch.become = lambda *given: calls.append(given)
    launch.run_gapfill(arguments)
    (asked_extras, asked_libraries), command = calls
    assert asked_extras == extras
    assert sorted({"libEGL.so.1", "libxcb-cursor.so.0"} & set(asked_libraries or ())) == libraries
    assert list(command) == ["-P", "-m", "gapfill_gui", *arguments]


@pytest.mark.parametrize(("task", "has_torch"), [("tests", False), ("all-tests", True)])
def test_only_all_the_tests_need_torch(launch, monkeypatch, task, has_torch):
    monkeypatch.chdir(launch.ROOT)
    calls = []
    launch.prepare = launch.become = lambda *given: calls.append(given)
    launch.TASKS[task](["-q"])
    (extras, _), command = calls
    assert ("train" in extras) == has_torch
    assert command == ("-m", "pytest", "-q")


def test_it_allows_the_pythons_that_pip_does(launch):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    versions = (f"3.{minor}" for minor in range(30))
    assert (*SpecifierSet(project["requires-python"]).filter(versions),) == launch.PYTHON_VERSIONS


def test_another_python_is_found_or_named_in_one_line(launch, monkeypatch):
    monkeypatch.setattr(launch.shutil, "which", lambda _: None)
    with pytest.raises(SystemExit, match=r"^GapFill needs .* not 3\.14\. Install Python 3\.13\.$"):
        launch.require_usable_python("3.14")
    monkeypatch.setattr(launch.shutil, "which", {"python3.12": sys.executable}.get)
    launch.become = lambda *_, python: sys.exit(f"became {python}")
    with pytest.raises(SystemExit, match="became"):
        launch.require_usable_python("3.14")
