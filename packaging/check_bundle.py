"""Test the Linux bundle with no Python on its path and no network, the window included.

Usage: python3 packaging/check_bundle.py [dist/GapFill]
It needs xvfb-run and xdotool (Debian: xvfb, xauth, xdotool), and drives the window by keyboard.
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from check_jobs import (
    ROOT,
    Installation,
    has_true_architectures,
    has_true_fills,
    read_table,
    require,
)

PATIENCE_S = 120
_ISOLATED = "GAPFILL_CHECK_ISOLATED"


def xdotool(*words):
    return subprocess.run(["xdotool", *map(str, words)], capture_output=True, text=True).stdout


def wait_for(find, seconds=PATIENCE_S):
    deadline = time.monotonic() + seconds
    while not (found := find()) and time.monotonic() < deadline:
        time.sleep(0.5)
    return found


def window_named(pattern):
    return xdotool("search", "--onlyvisible", "--limit", 1, "--name", pattern).strip()


def press(window, keys):
    # With no window manager, nothing else moves the focus.
    xdotool("windowfocus", "--sync", window, "sleep", 1, "key", keys)


def export_table(window, folder):
    """The table that Ctrl+E saves: empty while there are no results to export."""
    press(window, "ctrl+e")
    if not (dialog := wait_for(lambda: window_named("^Export"), 10)):
        return []
    path = folder / f"{time.monotonic_ns()}.csv"
    press(dialog, "ctrl+a")
    xdotool("type", f"{path}\r")
    return read_table(path) if wait_for(path.exists, 20) else []


def check_example(window, keys, folder, is_right):
    press(window, keys)
    press(window, "ctrl+shift+x")
    return wait_for(lambda: is_right(export_table(window, folder)))


def check_window(command, folder, environment):
    log = folder / "window.log"
    with log.open("w") as stream:
        process = subprocess.Popen([command], cwd=folder, env=environment, stderr=stream)
    try:
        window = wait_for(lambda: window_named("GapFill$"))
        require(window, "the window opens")
        require(check_example(window, "ctrl+1", folder, has_true_fills), "it fills its example")
        classified = check_example(window, "ctrl+2", folder, has_true_architectures)
        require(classified, "it classifies its example")
        press(window, "ctrl+3")
        press(window, "F1")
        require(wait_for(lambda: window_named("[Mm]anual")), "it opens the manual")
        require("Traceback" not in log.read_text(), "it meets no error")
    finally:
        process.kill()
        process.wait()
        sys.stderr.write(log.read_text())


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
        check_window(command, Path(scratch), environment)


if __name__ == "__main__":
    main()
