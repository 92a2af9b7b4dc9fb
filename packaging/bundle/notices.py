"""The licence notices of everything that is in the bundle."""

import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)


def _read(path):
    return Path(path).read_text("utf-8", errors="replace")


def _sources(entries):
    """`entries` are PyInstaller's: (name in the bundle, source, kind)."""
    return {Path(source) for _, source, _ in entries if source and Path(source).is_absolute()}


def _is_among(package, sources):
    return any(Path(file.locate()) in sources for file in package.files or [])


def require_bundled(requirements, entries):
    """Some libraries load only for a download, which no check of the bundle makes."""
    sources = _sources(entries)
    for requirement in map(Requirement, requirements):
        if not _is_among(metadata.distribution(requirement.name), sources):
            raise SystemExit(f"{requirement.name} is a dependency, but is not in the bundle.")


def _python_packages(sources):
    for package in sorted(metadata.distributions(), key=lambda package: package.name.lower()):
        if not _is_among(package, sources):
            continue
        about = package.metadata
        terms = about.get_all("License-Expression") or about.get_all("License") or []
        addresses = about.get_all("Project-URL", []) + about.get_all("Home-page", [])
        texts = [
            _read(file.locate())
            for file in package.files
            if _LICENCE_FILE.search(file.name) and file.suffix not in (".py", ".pyc")
        ]
        if not texts and not terms:
            raise SystemExit(f"{package.name} is in the bundle but states no licence.")
        summary = [term.splitlines()[0] for term in terms] if texts else terms
        yield f"{package.name} {package.version}", "\n".join([*summary, *addresses, "", *texts])


def _debian_packages(sources):
    if not shutil.which("dpkg"):
        return
    libraries = {source.resolve().name for source in sources if source.parts[1] in ("lib", "usr")}
    patterns = [f"*/{name}" for name in libraries if ".so" in name]
    owners = subprocess.run(["dpkg", "-S", *patterns], capture_output=True, text=True).stdout
    for package in sorted({line.split(":")[0] for line in owners.splitlines()}):
        if (notice := Path("/usr/share/doc", package, "copyright")).exists():
            yield f"{package} (source: Debian's or Ubuntu's package of that name)", _read(notice)
    for licence in ("LGPL-2.1", "GPL-2", "Apache-2.0"):
        yield (
            f"/usr/share/common-licenses/{licence}",
            _read(f"/usr/share/common-licenses/{licence}"),
        )


def _python_licence():
    folders = (sysconfig.get_path("stdlib"), sys.base_prefix)
    return next(_read(path) for folder in folders for path in Path(folder).glob("LICENSE.txt"))


def write_notices(path, entries):
    sources = _sources(entries)
    sections = [
        ("GapFill", _read(ROOT / "LICENSE")),
        ("Data and models", _read(ROOT / "resources" / "README.md")),
        ("HMMER's examples", _read(ROOT / "resources" / "examples" / "LICENSE-HMMER.txt")),
        (f"Python {sys.version.split()[0]}", _python_licence()),
        *((text.stem, _read(text)) for text in sorted((HERE / "licences").iterdir())),
        *_python_packages(sources),
        *_debian_packages(sources),
    ]
    rule = "=" * 79
    path.write_text(
        "".join(f"{rule}\n{name}\n{rule}\n{text}\n" for name, text in sections), "utf-8"
    )
    return path
