"""Set up a checkout's environment, then run the application, its tests or another task in it.

Usage: python packaging/launch.py gapfill|tests|all-tests|lint|bundle [ARGUMENT...]

`all-tests` also installs torch, without which the tests of the training scripts skip.

It needs only the standard library, and says everything on standard error, because standard output
may be a table.
"""

import hashlib
import importlib.util
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / ("python.exe" if os.name == "nt" else "python")
STAMP = ENVIRONMENT / "gapfill-installed.txt"
# As pyproject.toml says, which only pip reads.
PYTHON_VERSIONS = ("3.11", "3.12", "3.13")
FONTS = Path("/usr/share/fonts")

# Each library that Qt loads, with the Debian package that brings it and what it needs in turn.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
}
X11_LIBRARIES = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
}


def say(message):
    print(message, file=sys.stderr, flush=True)


def set_up(command, **options):
    if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, **options).returncode:
        sys.exit(f"Set-up stopped, because this failed: {shlex.join(map(str, command))}")


def missing_qt_packages(libraries):
    ldconfig = shutil.which("ldconfig") or shutil.which("/sbin/ldconfig")
    if sys.platform != "linux" or not ldconfig:
        return []
    present = subprocess.run([ldconfig, "-p"], capture_output=True, text=True).stdout.split()
    missing = [package for library, package in libraries.items() if library not in present]
    return missing if any(FONTS.rglob("*.[ot]tf")) else [*missing, "fonts-dejavu-core"]


def missing_python_packages():
    """Debian ships the part of `venv` that installs pip separately."""
    if PYTHON.exists() or importlib.util.find_spec("ensurepip"):
        return []
    return [f"python3.{sys.version_info.minor}-venv"]


def install_system_packages(packages):
    if not packages:
        return
    if not shutil.which("apt-get"):
        say(f"If GapFill fails, install your system's equivalents of: {' '.join(packages)}")
        return
    install = ["apt-get", "install", "-y", "--no-install-recommends", *packages]
    if os.geteuid():
        sys.exit(
            "GapFill needs system packages. Run this line, then start again:\n"
            f"sudo apt-get update && sudo {shlex.join(install)}"
        )
    say(f"Installing {' '.join(packages)}")
    # One unreachable source fails the update, though the others may have all that we need.
    subprocess.run(["apt-get", "update", "-qq"], stdout=sys.stderr)
    set_up([*install, "-qq"], env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"})


def install_project(extras):
    """Install the checkout with these extras, unless that is done and nothing has changed."""
    state = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = STAMP.read_text().split() if STAMP.exists() and PYTHON.exists() else []
    installed = set(stamp[1:]) if stamp[:1] == [state] else None
    if installed is not None and installed.issuperset(extras):
        return
    say(f"Installing GapFill's libraries into {ENVIRONMENT}. This takes a minute or two, once.")
    if not stamp:
        set_up([sys.executable, "-m", "venv", ENVIRONMENT])
    target = f".[{','.join(extras)}]" if extras else "."
    pip = [PYTHON, "-m", "pip", "--disable-pip-version-check"]
    set_up([*pip, "install", "--quiet", "--editable", target], cwd=ROOT)
    STAMP.write_text(" ".join([state, *sorted({*extras, *(installed or ())})]))


def prepare(extras=(), libraries=None, packages=()):
    qt_packages = missing_qt_packages(libraries) if libraries else []
    install_system_packages([*missing_python_packages(), *qt_packages, *packages])
    install_project(extras)
    os.environ["PATH"] = f"{SCRIPTS}{os.pathsep}{os.environ.get('PATH', os.defpath)}"


def become(*arguments, python=PYTHON):
    command = [str(python), *map(str, arguments)]
    if os.name == "nt":
        # Ctrl+C reaches the program too, which answers it.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.run(command).returncode)
    os.execv(python, command)


def run_gapfill(arguments):
    sys.path.insert(0, str(ROOT))
    from gapfill_gui.cli.main import COMMANDS, has_display

    libraries = None
    if not arguments or arguments[0] not in {*COMMANDS, "-h", "--help", "--version"}:
        if has_display():
            offscreen = os.environ.get("QT_QPA_PLATFORM", "").startswith("offscreen")
            libraries = QT_LIBRARIES if offscreen else QT_LIBRARIES | X11_LIBRARIES
        else:
            say("In this folder, `./run` stands for `gapfill`, as in `./run fill --help`.")
    on_cluster = any(word.split("=")[0] == "--cluster" for word in arguments)
    prepare(["cluster"] if on_cluster else [], libraries)
    # -P: no file in the user's folder may stand in for a library.
    become("-P", "-m", "gapfill_gui", *arguments)


def run_tests(arguments, extras=()):
    prepare(["cluster", "test", *extras], QT_LIBRARIES)
    os.chdir(ROOT)
    become("-m", "pytest", *arguments)


def run_all_tests(arguments):
    run_tests(arguments, ["train"])


def run_lint(_):
    prepare(["lint"])
    checks = ["ruff check", "ruff format --check", "mypy", "lint-imports"]
    failed = [check for check in checks if subprocess.run(check.split(), cwd=ROOT).returncode]
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


def run_bundle(arguments):
    # PyInstaller reads libraries with objdump, and copies Python's own shared library.
    packages = ["binutils"] if sys.platform == "linux" and not shutil.which("objdump") else []
    library = f"libpython3.{sys.version_info.minor}"
    if sys.base_prefix == "/usr" and not any(Path("/usr/lib").glob(f"*/{library}.so.1.0")):
        packages.append(library)
    prepare(["bundle"], QT_LIBRARIES | X11_LIBRARIES, packages)
    become(ROOT / "packaging" / "bundle" / "build.py", *arguments)


TASKS = {
    "gapfill": run_gapfill,
    "tests": run_tests,
    "all-tests": run_all_tests,
    "lint": run_lint,
    "bundle": run_bundle,
}


def require_usable_python(version):
    """Start again with another Python if this one will not do, or say which to install."""
    if version in PYTHON_VERSIONS:
        return
    for usable in reversed(PYTHON_VERSIONS):
        other = shutil.which(f"python{usable}")
        # pyenv has a stand-in for each version, which fails unless that one is selected.
        if other and not subprocess.run([other, "-c", "pass"], capture_output=True).returncode:
            become(*sys.argv, python=other)
    oldest, newest = PYTHON_VERSIONS[0], PYTHON_VERSIONS[-1]
    sys.exit(f"GapFill needs Python {oldest} to {newest}, not {version}. Install Python {newest}.")


if __name__ == "__main__":
    require_usable_python(f"{sys.version_info.major}.{sys.version_info.minor}")
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    TASKS[sys.argv[1]](sys.argv[2:])
