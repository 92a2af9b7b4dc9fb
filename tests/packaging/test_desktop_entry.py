import configparser
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.formats.kinds import MODEL_SUFFIX, PROJECT_SUFFIX

LINUX = Path(__file__).parents[2] / "packaging" / "bundle" / "linux"


@pytest.mark.skipif(sys.platform != "linux", reason="a Linux desktop entry")
def test_installing_associates_our_files_and_removing_undoes_it(tmp_path, monkeypatch):
    bundle, share = tmp_path / "my apps" / "GapFill", tmp_path / "share"
    shutil.copytree(LINUX, bundle)
    shutil.copy(RESOURCES / "icons" / "gapfill.svg", bundle)
    monkeypatch.setenv("XDG_DATA_HOME", str(share))
    subprocess.run([bundle / "install.sh"], check=True)

    parser = configparser.ConfigParser(interpolation=None)
    parser.read(share / "applications" / "gapfill.desktop")
    entry = parser["Desktop Entry"]
    assert shlex.split(entry["Exec"]) == [str(bundle / "gapfill"), "%F"]
    types = ElementTree.parse(share / "mime" / "packages" / "gapfill.xml").getroot()
    opened = {
        glob.get("pattern")
        for kind in types
        if kind.get("type") in entry["MimeType"].split(";")
        for glob in kind.findall("{*}glob")
    }
    assert {f"*{PROJECT_SUFFIX}", f"*{MODEL_SUFFIX}", "*.fasta", "*.pdb", "*.cif"} <= opened

    subprocess.run([bundle / "install.sh", "--remove"], check=True)
    assert not list(share.rglob("gapfill*"))
