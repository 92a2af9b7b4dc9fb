"""Install the wheel, the source archive and the last commit outside the checkout, and run each.

Usage, after ./run-tests: .venv/bin/python packaging/check_install.py
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from check_jobs import ROOT, Installation, has_true_architectures, has_true_fills, require

OPEN_EVERY_WORKSPACE = """
from PySide6.QtWidgets import QApplication
from gapfill_gui.ui.shell.main_window import MainWindow
from gapfill_gui.ui.shell.routing import Place

application, window = QApplication(), MainWindow()
for place in Place:
    window.show_place(place)
window.close()
"""

# A plain script, with no guard around it.
BOTH_JOBS_BY_API = """
import json
import gapfill_gui

fills = gapfill_gui.fill("haemoglobin_beta.fasta", homologs="globins.fasta")
domains = gapfill_gui.classify("structures", jobs=2)
print(json.dumps([gapfill_gui.__file__, fills.records(), domains.records()]))
"""


def run(*command, **options):
    return subprocess.run(command, check=True, **options)


def shipped_files():
    listing = run("git", "ls-files", "-z", "resources", "docs", cwd=ROOT, capture_output=True)
    return [os.fsdecode(name) for name in listing.stdout.split(b"\0") if name]


def check_api(python, package, folder, variables):
    script = folder / "both_jobs.py"
    script.write_text(BOTH_JOBS_BY_API, encoding="utf-8")
    printed = run(python, script, cwd=folder, env=variables, stdout=subprocess.PIPE).stdout
    imported, fills, domains = json.loads(printed)
    require(Path(imported).parent.samefile(package), "the script imports the installed package")
    require(has_true_fills(fills), "fills the example's gaps from Python")
    require(has_true_architectures(domains), "classifies the example structures from Python")


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        environment, dist, work = scratch / "environment", scratch / "dist", scratch / "work"
        python, pip = environment / "bin" / "python", environment / "bin" / "pip"
        # This builds the wheel from the source archive, so a file missing there is missed here.
        run(sys.executable, "-m", "build", "--outdir", dist, ROOT, stdout=subprocess.DEVNULL)
        run(sys.executable, "-m", "venv", environment)
        # The window must not find, or leave, a user's preferences.
        variables = {**os.environ, "QT_QPA_PLATFORM": "offscreen", "GAPFILL_HOME": str(work)}
        variables.pop("PYTHONPATH", None)
        installation = Installation(environment / "bin" / "gapfill", work, variables)
        (wheel,), (archive,) = dist.glob("*.whl"), dist.glob("*.tar.gz")
        for source in (wheel, archive, f"git+{ROOT.as_uri()}"):
            print(f"Installing {source}", flush=True)
            run(pip, "install", "--quiet", "--disable-pip-version-check", source)
            (package,) = environment.glob("lib/*/site-packages/gapfill_gui")
            missing = [name for name in shipped_files() if not (package / name).is_file()]
            require(not missing, f"has the resources and the manual {' '.join(missing)}")
            if source == wheel:
                installation.check_everything()
                check_api(python, package, work, variables)
                opening = subprocess.run(
                    [python, "-c", OPEN_EVERY_WORKSPACE], cwd=work, env=variables
                )
                require(opening.returncode == 0, "opens each workspace")
            else:
                installation.check_both_jobs()
            run(pip, "uninstall", "--quiet", "--yes", "gapfill-gui")


if __name__ == "__main__":
    main()
