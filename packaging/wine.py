"""Windows' Python and GapFill's libraries under Wine 8, on Debian 12. check_windows.py uses it."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = Path("/usr/lib/wine")
FONTS = Path("/usr/share/fonts/truetype/dejavu")
PYTHON_VERSION = "3.11"
# Later releases need icuuc.dll, which Wine lacks.
NEWEST_QT = "PySide6-Essentials==6.9.3"
# Wine 8 lacks the first, which Qt loads, and the second, which safetensors does.
NEWER_LIBRARIES = ("windows.ui.dll", "bcryptprimitives.dll")
NEWER_DEBIAN = "trixie"
UI_SETTINGS = (
    r"HKLM\Software\Microsoft\WindowsRuntime\ActivatableClassId"
    r"\Windows.UI.ViewManagement.UISettings"
)
# No prompts for .NET or a browser, no menus on the host, no debugger, and Microsoft's C runtime.
OVERRIDES = "mscoree=;mshtml=;winemenubuilder.exe=d;winedbg.exe=d;ucrtbase=n,b"
# Windows' clock ticks 64 times a second. Dask waits to see one tick last, and Wine's never does.
COARSE_CLOCK = """import functools, time
time.time = functools.partial(lambda exact: int(exact() * 64) / 64, time.time)
"""


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def _run(*command, **options):
    return subprocess.run(command, check=True, **options)


def _unpack_newer_wine(folder):
    """Download Wine 10 from this machine's Debian mirror, and leave apt's own state alone."""
    listing = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    mirror = _run(*listing, capture_output=True, text=True).stdout.split()[0]
    keys = "/usr/share/keyrings/debian-archive-keyring.gpg"
    (folder / "sources.list").write_text(f"deb [signed-by={keys}] {mirror} {NEWER_DEBIAN} main\n")
    (folder / "lists" / "partial").mkdir(parents=True)
    settings = {
        "Dir::Etc::SourceList": folder / "sources.list",
        "Dir::Etc::SourceParts": "-",
        "Dir::State::Lists": folder / "lists",
        "Dir::Cache": folder,
    }
    apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
    _run(*apt, "update")
    _run(*apt, "download", f"libwine/{NEWER_DEBIAN}", cwd=folder)
    _run("dpkg-deb", "--extract", *folder.glob("libwine_*.deb"), folder)


def _gather_licences(home):
    """Into one file, as python.org's Python has it: the bundle's notices quote that."""
    texts = []
    for record in sorted(home.glob("conda-meta/*.json")):
        package = Path(json.loads(record.read_bytes())["extracted_package_dir"])
        for file in sorted(package.glob("info/licenses/**/*")):
            if file.is_file() and file.suffix.lower() not in (".docx", ".pdf", ".rtf"):
                texts += [record.stem.encode(), file.read_bytes()]
    (home / "LICENSE.txt").write_bytes(b"\n\n".join(texts))


class Wine:
    """A Windows machine of its own, kept in `folder`."""

    def __init__(self, folder):
        self.folder = folder
        self.drive = folder / "prefix" / "drive_c"
        self.python = self.drive / "Python" / "python.exe"
        # The host's settings for Python, Qt and fonts mean nothing to Windows programs.
        kept = ("PATH", "HOME", "DISPLAY", "XAUTHORITY", "OPENBLAS", "OMP_")
        self.environment = {
            **{name: value for name, value in os.environ.items() if name.startswith(kept)},
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(self.drive.parent),
            "WINEDLLPATH": str(folder / "libraries"),
            "WINEDLLOVERRIDES": OVERRIDES,
            "WINEDEBUG": "-all",
        }

    def start(self, *command, variables=None, cwd=None, stderr=None):
        """Start a Windows program. All that it prints goes to `stderr`, or else to our output."""
        # Under Wine, Python cannot start with a Unix file for its output, but can with a pipe.
        relay = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=stderr)
        with relay.stdin as pipe:
            return subprocess.Popen(
                [PROGRAMS / "wine64", *command],
                env={**self.environment, **(variables or {})},
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=pipe,
                stderr=pipe,
            )

    def run(self, *command, **options):
        """Run a Windows program to its end, and return its exit status."""
        return self.start(*command, **options).wait()

    def check(self, *command, **options):
        if status := self.run(*command, **options):
            raise subprocess.CalledProcessError(status, command)

    def shut_down(self):
        """End this machine's programs: Wine's services would hold our output's pipe open."""
        for flag in ("--kill", "--wait"):
            subprocess.run([PROGRAMS / "wineserver", flag], env=self.environment)

    def set_up(self):
        """Make the machine unless it is made, and bring its libraries up to pyproject.toml."""
        if not self.python.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            self.check("wineboot", "--init")
            self.check("winecfg", "-v", "win10")
            with tempfile.TemporaryDirectory() as scratch:
                self._add_newer_libraries(Path(scratch))
            # Wine has none of Windows' own.
            shutil.copytree(FONTS, self.drive / "windows" / "Fonts", dirs_exist_ok=True)
            self._add_python()
        install = ["uv", "pip", "install", "--quiet", "--only-binary=:all:"]
        platform = ["--python-platform=windows", f"--python-version={PYTHON_VERSION}"]
        extras = ["--extra=test", "--extra=cluster", "--extra=bundle"]
        target = self.python.parent / "Lib" / "site-packages"
        wanted = ["--requirements", ROOT / "pyproject.toml", *extras, NEWEST_QT]
        _run(*install, *platform, "--link-mode=copy", "--target", target, *wanted)
        (target / "sitecustomize.py").write_text(COARSE_CLOCK)

    def _add_newer_libraries(self, scratch):
        _unpack_newer_wine(scratch)
        own = self.folder / "libraries" / "x86_64-windows"
        own.mkdir(parents=True, exist_ok=True)
        for name in NEWER_LIBRARIES:
            (library,) = scratch.glob(f"usr/lib/*/wine/x86_64-windows/{name}")
            shutil.copy(library, own)
            shutil.copy(library, self.drive / "windows" / "system32")
        library = rf"C:\windows\system32\{NEWER_LIBRARIES[0]}"
        self.check("reg", "add", UI_SETTINGS, "/v", "DllPath", "/d", library, "/f")

    def _add_python(self):
        home = self.folder / "python"
        create = ["micromamba", "create", "--yes", "--quiet", "--platform=win-64", "--prefix", home]
        _run(*create, "--override-channels", "--channel=conda-forge", f"python={PYTHON_VERSION}")
        # Laid out for Linux; `lib` would hide `Lib` where case does not count.
        for name in ("lib", "bin"):
            shutil.rmtree(home / name, ignore_errors=True)
        _gather_licences(home)
        # numpy aborts on Wine's own C runtime.
        self.shut_down()
        shutil.copy(home / "ucrtbase.dll", self.drive / "windows" / "system32")
        home.rename(self.python.parent)
