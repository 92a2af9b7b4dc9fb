"""Copies of unsaved work, from which it is recovered after a crash."""

import threading
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from PySide6.QtCore import QLockFile

from gapfill_gui.common.errors import GapFillError
from gapfill_gui.common.folders import home_folder
from gapfill_gui.common.progress import Progress
from gapfill_gui.formats.kinds import PROJECT_SUFFIX

if TYPE_CHECKING:
    from gapfill_gui.project.project_file import Project

# Set by hand.
_LONGEST_WRITE_S = 600


def _folder() -> Path:
    return home_folder() / "recovery"


class RecoveryFile:
    """One window's copy. It is locked while that window lives, so no other takes it for a crash."""

    def __init__(self, path: Path | None = None, written_at: float = 0.0) -> None:
        self.written_at = written_at
        self.path = path or _folder() / f"{uuid.uuid4().hex}{PROJECT_SUFFIX}"
        self._lock = QLockFile(f"{self.path}.lock")
        # Stale only once its process has gone, however old it is.
        self._lock.setStaleLockTime(0)
        self._writing = threading.Lock()
        self._is_wanted = True

    @classmethod
    def claim_abandoned(cls) -> list[Self]:
        """The copies whose windows have died, newest first."""
        claimed = []
        for path in _folder().glob(f"*{PROJECT_SUFFIX}"):
            with suppress(OSError):
                written_at = path.stat().st_mtime
                if path.name.startswith("."):
                    # A write that was cut short, unless another window is still at it.
                    if time.time() - written_at > _LONGEST_WRITE_S:
                        path.unlink()
                elif (found := cls(path, written_at))._lock.tryLock(0):
                    claimed.append(found)
        return sorted(claimed, key=lambda found: -found.written_at)

    def project_path(self) -> Path | None:
        """The project whose changes these are, if it has a file."""
        from gapfill_gui.project.archive import read_manifest, reading

        with suppress(GapFillError), reading(self.path) as (archive, _):
            origin = read_manifest(archive, self.path.name).origin
            return Path(origin.path).resolve() if origin else None
        return None

    def write(self, project: "Project", progress: Progress) -> None:
        """For a worker. If it is cancelled, nothing that `discard` has removed comes back."""
        from gapfill_gui.project.project_file import autosave_project

        with self._writing:
            try:
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError as error:
                raise GapFillError(f"Cannot make {self.path.parent}: {error.strerror}.") from error
            if not self._lock.isLocked():
                self._lock.tryLock(0)
            self._is_wanted = True
            progress.check()
            autosave_project(project, self.path)
            if not self._is_wanted:
                self.discard()

    def discard(self) -> None:
        self._is_wanted = False
        with suppress(OSError):
            self.path.unlink()

    def release(self) -> None:
        """Whatever is left can now be claimed by another window."""
        self._lock.unlock()
