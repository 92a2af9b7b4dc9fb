"""Make the Windows installer from the built bundle, with NSIS's `makensis`, on any system.

Usage: python packaging/bundle/installer.py
"""

import runpy
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
VERSION = runpy.run_path(str(ROOT / "gapfill_gui" / "__init__.py"))["__version__"]


def installer_path(folder):
    return folder / "dist" / f"gapfill-{VERSION}-windows-setup.exe"


def make_installer(folder=ROOT, target="x86-unicode"):
    """`folder` holds the `dist` and `build` of build.py. `target` is the installer's own kind."""
    defined = {
        "VERSION": VERSION,
        "BUNDLE": folder / "dist" / "GapFill",
        "ICON": folder / "build" / "gapfill" / "gapfill.ico",
        "LICENCE": ROOT / "LICENSE",
        "OUTPUT": installer_path(folder),
    }
    flags = ["-V2", "-WX", f"-XTarget {target}", *(f"-D{k}={v}" for k, v in defined.items())]
    subprocess.run(["makensis", *flags, HERE / "windows" / "gapfill.nsi"], check=True)


if __name__ == "__main__":
    make_installer()
