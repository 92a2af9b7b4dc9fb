"""Build the self-contained application in dist/. Run it as `python packaging/launch.py bundle`."""

import argparse
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from gapfill_gui import __version__

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
MAX_MB = 400


def size_mb(folder):
    return sum(path.lstat().st_size for path in folder.rglob("*")) / 1e6


def add_loose_files(bundle):
    """The notices where users find them and, on Linux, what puts GapFill in the menus."""
    shutil.move(bundle / "_internal" / "NOTICES.txt", bundle)
    if sys.platform == "linux":
        shutil.copytree(HERE / "linux", bundle, dirs_exist_ok=True)
        shutil.copy(ROOT / "resources" / "icons" / "gapfill.svg", bundle)


def pack(bundle):
    stem = bundle.parent / f"GapFill-{__version__}-{platform.system()}-{platform.machine()}".lower()
    if sys.platform == "darwin":
        # Unlike zipfile, ditto keeps the links and the signature of an application.
        subprocess.run(["ditto", "-c", "-k", "--keepParent", bundle, f"{stem}.zip"], check=True)
        return f"{stem}.zip"
    return shutil.make_archive(
        stem, "gztar" if sys.platform == "linux" else "zip", bundle.parent, bundle.name
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-archive", action="store_true", help="leave the bundle unpacked")
    parser.add_argument("--folder", type=Path, default=ROOT, help="where to put dist/ and build/")
    arguments = parser.parse_args()
    dist = arguments.folder / "dist"
    places = ["--distpath", dist, "--workpath", arguments.folder / "build"]
    recipe = ["--noconfirm", "--log-level=WARN", *places, HERE / "gapfill.spec"]
    subprocess.run([sys.executable, "-m", "PyInstaller", *recipe], check=True)
    if sys.platform == "darwin":
        bundle = dist / "GapFill.app"
    else:
        bundle = dist / "GapFill"
        add_loose_files(bundle)
    print(f"{bundle}: {size_mb(bundle):.0f} MB")
    if size_mb(bundle) > MAX_MB:
        sys.exit(f"The bundle is past its limit of {MAX_MB} MB.")
    if not arguments.no_archive:
        print(pack(bundle))


if __name__ == "__main__":
    main()
