"""Run the tests with the lowest release that pyproject.toml allows of each library.

Usage: python3 packaging/check_lowest.py [--folder FOLDER] [PYTEST ARGUMENT...]
It needs uv (pip install uv), and should be run with the lowest Python that GapFill allows.
"""

import argparse
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def lowest_requirements():
    """The tests' own tools have no minimum, and come at their newest."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    libraries = [*project["dependencies"], *extras["cluster"]]
    if unbounded := [library for library in libraries if ">=" not in library]:
        sys.exit(f"No minimum is declared for {', '.join(unbounded)}.")
    return [*(library.replace(">=", "==") for library in libraries), *extras["test"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0], allow_abbrev=False)
    parser.add_argument("--folder", type=Path, default=ROOT / "build" / "lowest")
    arguments, for_pytest = parser.parse_known_args()
    folder = arguments.folder.resolve()
    python = folder / "bin" / "python"
    create = ["uv", "venv", "--quiet", "--allow-existing", "--python", sys.executable, folder]
    subprocess.run(create, check=True)
    install = ["uv", "pip", "install", "--quiet", "--only-binary=:all:", "--python", python]
    subprocess.run([*install, *lowest_requirements()], check=True)
    # The tests start programs in other folders, which must find this checkout.
    (libraries,) = folder.glob("lib/*/site-packages")
    (libraries / "gapfill.pth").write_text(str(ROOT), "utf-8")
    sys.exit(subprocess.run([python, "-m", "pytest", *for_pytest], cwd=ROOT).returncode)


if __name__ == "__main__":
    main()
