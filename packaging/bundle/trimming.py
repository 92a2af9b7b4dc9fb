"""Making the Linux bundle smaller. An entry is PyInstaller's (name in the bundle, source, kind)."""

import re
import subprocess
from pathlib import Path


def _dynamic_section(library):
    return subprocess.run(["objdump", "-p", library], capture_output=True, text=True).stdout


def drop_orphans(binaries, datas):
    """Leave out the libraries that only dropped plug-ins needed, and the links to them."""
    sources = {}
    for name, source, _ in binaries:
        sources.setdefault(Path(name).name, []).append(source)
    # Python and Qt load these by name; every other library is loaded because one of them needs it.
    waiting = [
        Path(name).name
        for name, _, kind in binaries
        if kind == "EXTENSION"
        or "/plugins/" in name
        or not re.match(r"lib(?!python)", Path(name).name)
    ]
    needed = set()
    while waiting:
        if (library := waiting.pop()) not in needed:
            needed.add(library)
            for source in sources.get(library, ()):
                waiting += re.findall(r"NEEDED\s+(\S+)", _dynamic_section(source))
    kept = [entry for entry in binaries if Path(entry[0]).name in needed]
    present = {name for name, _, _ in kept + datas}
    return kept, [entry for entry in datas if entry[2] != "SYMLINK" or entry[1] in present]


def strip_symbols(binaries, folder):
    """Entries for copies without debugging symbols."""
    entries = []
    for name, source, kind in binaries:
        # `strip` corrupts what patchelf has rewritten, which is what has a search path of its own.
        if ".libs/" not in name and "$ORIGIN" not in _dynamic_section(source):
            copy = folder / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            subprocess.run(["strip", "--strip-unneeded", "-o", copy, source], check=True)
            source = str(copy)
        entries.append((name, source, kind))
    return entries
