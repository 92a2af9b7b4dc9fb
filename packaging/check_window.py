"""Drive a bundle's window by keyboard, with xdotool, and check what it exports."""

import subprocess
import sys
import time

from check_jobs import has_true_architectures, has_true_fills, read_table, require

PATIENCE_S = 300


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


def save_as(window, keys, title, path, spell):
    """Whether these keys bring up a dialog which then saves `path`."""
    press(window, keys)
    if not (dialog := wait_for(lambda: window_named(title), 20)):
        return False
    press(dialog, "ctrl+a")
    xdotool("type", f"{spell(path)}\r")
    return wait_for(path.exists, 30)


def check_example(window, keys, folder, spell, is_right):
    def exported():
        """Empty while there are no results to export."""
        path = folder / f"{time.monotonic_ns()}.csv"
        return read_table(path) if save_as(window, "ctrl+e", "^Export", path, spell) else []

    press(window, keys)
    press(window, "ctrl+shift+x")
    return wait_for(lambda: is_right(exported()))


def check_window(start, folder, spell=str):
    """`start(stderr=...)` opens the window, and `spell` gives a path as it is typed there.

    Returns the project that it saved.
    """
    log, project = folder / "window.log", folder / "examples.gapfill"
    with log.open("w") as stream:
        process = start(stderr=stream)
    try:
        window = wait_for(lambda: window_named("Untitled.*GapFill$"))
        require(window, "the window opens")
        filled = check_example(window, "ctrl+1", folder, spell, has_true_fills)
        require(filled, "it fills its example")
        classified = check_example(window, "ctrl+2", folder, spell, has_true_architectures)
        require(classified, "it classifies its example")
        require(save_as(window, "ctrl+s", "^Save", project, spell), "it saves a project")
        press(window, "ctrl+3")
        press(window, "F1")
        require(wait_for(lambda: window_named("[Mm]anual")), "it opens the manual")
        require("Traceback" not in log.read_text(errors="replace"), "it meets no error")
    finally:
        process.kill()
        process.wait()
        sys.stderr.write(log.read_text(errors="replace"))
    return project
