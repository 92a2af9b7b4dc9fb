"""Test the Linux bundle with no Python on its path and no network, the window included.

Usage: python3 packaging/check_bundle.py [dist/GapFill]
It needs xvfb-run and xdotool (Debian: xvfb, xauth, xdotool), and drives the window by keyboard.
"""

import os
import socket
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from check_jobs import ROOT, Installation, require
from check_window import check_window

_ISOLATED = "GAPFILL_CHECK_ISOLATED"


def main():
    if _ISOLATED not in os.environ:
        screen = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x720x24"]
        command = [*screen, "unshare", "--net", "--map-root-user", sys.executable, *sys.argv]
        os.execvpe(command[0], command, {**os.environ, _ISOLATED: "1"})
    require([name for _, name in socket.if_nameindex()] == ["lo"], "there is no network")
    command = Path(sys.argv[1] if sys.argv[1:] else ROOT / "dist" / "GapFill").resolve() / "gapfill"
    with tempfile.TemporaryDirectory() as scratch:
        environment = {name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY")}
        environment |= {"HOME": scratch, "PATH": scratch, "LANG": "C.UTF-8"}
        # scikit-learn counts cores with it, and warns without it.
        Path(scratch, "lscpu").symlink_to("/usr/bin/lscpu")
        Installation(command, Path(scratch), environment).check_everything()
        start = partial(subprocess.Popen, [command], cwd=scratch, env=environment)
        check_window(start, Path(scratch))


if __name__ == "__main__":
    main()
