"""What tests do differently on Windows, and the named reasons for which they skip there."""

import ctypes
import json
import os
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

ON_WINDOWS = os.name == "nt"
UNDER_WINE = ON_WINDOWS and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")
# Ends a process as a crash does, with no clearing up.
CRASH, CRASH_STATUS = "os._exit(9)", 9


def unix_only(what):
    """For a test of something that Windows does not have."""
    return pytest.mark.skipif(ON_WINDOWS, reason=f"Windows has no {what}")


def wine_gap(what):
    """For a test that Windows should pass and Wine cannot."""
    return pytest.mark.skipif(UNDER_WINE, reason=f"Wine {what}")


needs_symlinks = wine_gap("makes no symbolic links")


def split_command(line):
    """The words that a `gapfill` command receives from this system's shell."""
    if not ON_WINDOWS:
        return shlex.split(line)
    program, _, rest = line.partition(" ")
    echo = f'"{sys.executable}" -S -c "import json, sys; print(json.dumps(sys.argv[1:]))" {rest}'
    return [program, *json.loads(subprocess.check_output(echo, shell=True))]


@contextmanager
def held_open(path):
    """As by Excel. Other systems replace an open file, so there Windows' refusal is mimicked."""

    def refusing(rename):
        def call(source, target):
            if Path(target).resolve() == path.resolve():
                error = PermissionError(13, "Access is denied")
                error.winerror = 32 if source == target else 5
                raise error
            rename(source, target)

        return call

    with path.open("rb"), pytest.MonkeyPatch.context() as patch:
        patch.setattr("gapfill_gui.common.files._WAITS_S", (0.01,))
        if not ON_WINDOWS:
            patch.setattr(os, "rename", refusing(os.rename))
            patch.setattr(os, "replace", refusing(os.replace))
        yield
