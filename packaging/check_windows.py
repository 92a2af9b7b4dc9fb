"""Test GapFill for Windows under Wine, from the test suite to the uninstaller.

Usage: python3 packaging/check_windows.py [--folder FOLDER] [STAGE...] [-- PYTEST ARGUMENT...]

Without a stage, all are run. Each needs what `setup`, `bundle`, `installer` and `install` leave,
if they come before it; `tests` and `launcher` need only `setup`. It needs micromamba, uv, 6 GB and
Debian 12's wine, wine64, nsis, xvfb, xauth, xdotool and fonts-dejavu-core.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path, PureWindowsPath

from bundle.installer import installer_path, make_installer
from check_jobs import FILL, ROOT, has_true_fills, read_table, require
from check_window import check_window, wait_for, window_named
from wine import NEWEST_QT, Wine, windows_path

_ON_OWN_SCREEN = "GAPFILL_CHECK_SCREEN"
# Names like those of users' folders.
INSTALLED = "Müller & Co/GapFill"


def script(name):
    return windows_path(ROOT / "packaging" / name)


def from_checkout(wine):
    # PyInstaller looks along the path for the libraries that conda keeps apart from its Python.
    libraries = wine.python.parent / "Library" / "bin"
    variables = {"PYTHONPATH": windows_path(ROOT), "WINEPATH": windows_path(libraries)}
    if data := os.environ.get("GAPFILL_DATA"):
        variables["GAPFILL_DATA"] = windows_path(Path(data).resolve())
    return {"cwd": ROOT, "variables": variables}


def run_tests(wine, arguments=()):
    status = wine.run(wine.python, "-m", "pytest", "-rfEs", *arguments, **from_checkout(wine))
    require(status == 0, "the tests pass")


def check_launcher(wine):
    """In a copy of the checkout, where run.cmd must install every library with pip."""
    with tempfile.TemporaryDirectory(dir=wine.drive) as scratch:
        copy = Path(scratch, "my GapFill")
        left_out = shutil.ignore_patterns(".*", "__pycache__", "build", "dist", "tests")
        shutil.copytree(ROOT, copy, ignore=left_out)
        (copy / "qt.txt").write_text(NEWEST_QT)
        variables = {name: value for name, value in os.environ.items() if name.startswith("PIP_")}
        variables |= {"WINEPATH": windows_path(wine.python.parent), "PIP_CONSTRAINT": "qt.txt"}
        examples = copy / "resources" / "examples"
        fill = ["cmd", "/c", r"..\..\run.cmd", *FILL.split(), "--output", "fills.csv"]
        wine.check(*fill, cwd=examples, variables=variables)
        require(has_true_fills(read_table(examples / "fills.csv")), "run.cmd installs, and fills")
        wine.start("cmd", "/c", "run.cmd", cwd=copy, variables=variables)
        require(wait_for(lambda: window_named("Untitled.*GapFill$")), "run.cmd opens the window")
        wine.shut_down()


def build_bundle(wine):
    flags = ["--no-archive", "--folder", windows_path(wine.folder)]
    wine.check(wine.python, script("bundle/build.py"), *flags, **from_checkout(wine))


def build_installer(wine):
    # Without its 32-bit half, Wine runs only a 64-bit installer.
    make_installer(wine.folder, "amd64-unicode")
    print(f"The installer has {installer_path(wine.folder).stat().st_size / 1e6:.0f} MB.")


def run_installer(wine):
    # NSIS wants this folder unquoted, spaces and all.
    folder = f"/D={PureWindowsPath('C:/', INSTALLED)}"
    return wine.run(installer_path(wine.folder), "/S", *folder.split())


def shortcuts(wine):
    return list(wine.drive.glob("users/*/AppData/Roaming/Microsoft/Windows/*/Programs/GapFill*"))


def is_registered(wine):
    listing = wine.folder / "registry.txt"
    wine.check("regedit", "/e", windows_path(listing), r"HKEY_CURRENT_USER\Software")
    entries = ("GapFill.File", r"\.gapfill", r"\Uninstall\GapFill")
    return any(entry in listing.read_text("utf-16") for entry in entries)


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def install(wine):
    folder = wine.drive / INSTALLED
    require(run_installer(wine) == 0, "the installer runs")
    (folder / "_internal" / "earlier.dll").touch()
    require(run_installer(wine) == 0, "it runs over an earlier version")
    expected = files_in(wine.folder / "dist" / "GapFill") | {Path("uninstall.exe")}
    require(files_in(folder) == expected, "it leaves the bundle's files and no others")
    require(len(shortcuts(wine)) == 2 and is_registered(wine), "it registers GapFill")


def run_jobs(wine):
    program = windows_path(wine.drive / INSTALLED / "gapfill.exe")
    wine.check(wine.python, script("check_jobs.py"), program)


def use_window(wine):
    folder = wine.drive / INSTALLED
    with tempfile.TemporaryDirectory() as scratch:
        variables = {"GAPFILL_HOME": windows_path(Path(scratch, "home"))}
        start = partial(wine.start, folder / "gapfill-window.exe", cwd=scratch, variables=variables)
        project = check_window(start, Path(scratch), windows_path)
        wine.shut_down()
        # Wine, unlike Windows, looks for file types only among those of the whole machine.
        for key in (".gapfill", "GapFill.File"):
            places = [rf"{root}\Software\Classes\{key}" for root in ("HKCU", "HKLM")]
            wine.check("reg", "copy", *places, "/s", "/f")
        wine.check("start", windows_path(project), variables=variables)
        opened = wait_for(lambda: window_named(f"^{project.stem}.*GapFill$"))
        require(opened, "a project opens by its file type")
        before = files_in(folder)
        refused = run_installer(wine) != 0 and files_in(folder) == before
        require(refused, "the installer leaves a running GapFill alone")
        wine.shut_down()


def uninstall(wine):
    folder = wine.drive / INSTALLED
    (folder / "mine.fasta").touch()
    wine.check(folder / "uninstall.exe", "/S")
    # The uninstaller hands its work to a copy of itself, and ends.
    require(wait_for(lambda: not is_registered(wine)), "the uninstaller clears the registry")
    require(not shortcuts(wine), "it removes the shortcuts")
    require(os.listdir(folder) == ["mine.fasta"], "it removes GapFill's files, and no others")
    shutil.rmtree(folder)


STAGES = {
    "setup": Wine.set_up,
    "tests": run_tests,
    "launcher": check_launcher,
    "bundle": build_bundle,
    "installer": build_installer,
    "install": install,
    "jobs": run_jobs,
    "window": use_window,
    "uninstall": uninstall,
}


def main():
    words, split = sys.argv[1:], [*sys.argv[1:], "--"].index("--")
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("stages", nargs="*", metavar="STAGE", help=", ".join(STAGES))
    parser.add_argument("--folder", type=Path, default=ROOT / "build" / "wine")
    arguments = parser.parse_args(words[:split])
    if unknown := set(arguments.stages) - set(STAGES):
        parser.error(f"there is no stage {unknown.pop()}")
    if _ON_OWN_SCREEN not in os.environ:
        screen = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1366x768x24"]
        variables = {**os.environ, _ON_OWN_SCREEN: "1"}
        os.execvpe(screen[0], [*screen, sys.executable, *sys.argv], variables)
    stages = STAGES | {"tests": partial(run_tests, arguments=words[split + 1 :])}
    wine = Wine(arguments.folder.resolve())
    try:
        for name in arguments.stages or stages:
            print(f"== {name}", flush=True)
            started = time.monotonic()
            stages[name](wine)
            print(f"== {time.monotonic() - started:.0f} s", flush=True)
    except subprocess.CalledProcessError as error:
        sys.exit(f"FAILED: {error}")
    finally:
        wine.shut_down()


if __name__ == "__main__":
    main()
