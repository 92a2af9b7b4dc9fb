"""The PyInstaller recipe for Linux, Windows and macOS. build.py runs it."""

import sys
import tomllib
from fnmatch import fnmatch
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

HERE = Path(CONF["specpath"])
ROOT = HERE.parents[1]
WORK = Path(CONF["workpath"])
sys.path[:0] = [str(HERE), str(ROOT)]
# ruff: noqa: E402 (PyInstaller runs this file with neither folder on the path)

from icon_files import write_icon
from notices import require_bundled, write_notices
from trimming import drop_orphans, strip_symbols

from gapfill_gui import __version__
from gapfill_gui.formats.kinds import MODEL_SUFFIX, PROJECT_SUFFIX

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
# Optional imports of our libraries, which a developer's environment may happen to satisfy.
UNUSED_MODULES = [
    *["dask", "distributed", "torch", "transformers", "pandas", "matplotlib", "IPython", "PIL"],
    "hf_xet",
    *["pytest", "hypothesis", "mypy", "setuptools", "pip", "tkinter", "readline", "curses"],
    *["PySide6.QtNetwork", "PySide6.QtTest", "PySide6.QtUiTools", "pyqtgraph.opengl"],
]
UNUSED_FILES = [
    "*/translations/*",
    "*/plugins/egldeviceintegrations/*",
    "*/plugins/generic/*",
    "*/plugins/xcbglintegrations/*",
    "*/plugins/wayland-graphics-integration-*",
    "*/plugins/imageformats/*q[!s]*",
    "*/plugins/platforms/*q[elmv]*",
    "*virtualkeyboard*",
    # It would bring all of GTK; the desktop portal gives the same dialogs and theme.
    "*qgtk3*",
    # OpenGL in software, for Windows. The window draws without it.
    "*/opengl32sw.dll",
    "archspec/json/tests/*",
    "sklearn/datasets/*",
    "*.pyx",
    "*.pxd",
    "*.pyi",
    "*.tp",
]


def is_used(entry):
    return not any(fnmatch(Path(entry[0]).as_posix(), pattern) for pattern in UNUSED_FILES)


def own_modules():
    """All but the training scripts: commands and workspaces are imported by name."""
    paths = (path.relative_to(ROOT).with_suffix("") for path in ROOT.glob("gapfill_gui/**/*.py"))
    return [
        ".".join(path.parts)
        for path in paths
        if not path.name.startswith("__") and path.parts[1] != "training"
    ]


def shipped_folders():
    """The folders that the wheel carries, in the same places."""
    folders = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    return [(str(ROOT / source), target) for source, target in folders.items()]


def without_tests(package):
    return collect_submodules(package, filter=lambda name: ".tests" not in name)


analysis = Analysis(
    [str(ROOT / "gapfill_gui" / "__main__.py")],
    pathex=[str(ROOT)],
    datas=[*shipped_folders(), *collect_data_files("Bio.Align"), *collect_data_files("archspec")],
    hiddenimports=[
        *own_modules(),
        *without_tests("pyopal"),
        *without_tests("scoring_matrices"),
        # Without it pyopal cannot see the processor's features, and silently runs its slowest code.
        "archspec.cpu",
    ],
    excludes=UNUSED_MODULES,
    # It finds its data by a path that leads through the folder of its own source.
    module_collection_mode={"archspec": "py"},
)
binaries = list(filter(is_used, analysis.binaries))
datas = list(filter(is_used, analysis.datas))
if sys.platform == "linux":
    binaries, datas = drop_orphans(binaries, datas)
entries = [*analysis.pure, *binaries, *datas]
require_bundled(PROJECT["project"]["dependencies"], entries)
notices = write_notices(WORK / "NOTICES.txt", entries)
datas.append((notices.name, str(notices), "DATA"))
if sys.platform == "linux":
    binaries = strip_symbols(binaries, WORK / "stripped")

# Windows needs one program without a console for the window, and one with for the command line.
# Their names must differ in more than case.
consoles = {
    "win32": {"gapfill-window": False, "gapfill": True},
    "darwin": {"gapfill": False},
}.get(sys.platform, {"gapfill": True})
icon_suffix = {"win32": "ico", "darwin": "icns"}.get(sys.platform)
icon = str(write_icon(WORK / f"gapfill.{icon_suffix}")) if icon_suffix else None
archive = PYZ(analysis.pure)
programs = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in consoles.items()
]
folder = COLLECT(*programs, binaries, datas, name="GapFill")

if sys.platform == "darwin":
    documents = {"GapFill project": PROJECT_SUFFIX, "GapFill model": MODEL_SUFFIX}
    BUNDLE(
        folder,
        name="GapFill.app",
        icon=icon,
        version=__version__,
        bundle_identifier="org.gapfill.GapFill",
        info_plist={
            "CFBundleDocumentTypes": [
                *(
                    {
                        "CFBundleTypeName": name,
                        "CFBundleTypeExtensions": [suffix[1:]],
                        "CFBundleTypeRole": "Editor",
                        "LSHandlerRank": "Owner",
                    }
                    for name, suffix in documents.items()
                ),
                {
                    "CFBundleTypeName": "Sequences and structures",
                    "CFBundleTypeExtensions": ["fasta", "fa", "faa", "pdb", "cif"],
                    "CFBundleTypeRole": "Viewer",
                    "LSHandlerRank": "Alternate",
                },
            ]
        },
    )
