"""Copies of unsaved work, from which it is recovered after a crash."""

import threading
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


def _folder() -> Path:
    return home_folder() / "recovery"


class RecoveryFile:
    """One window's copy. It is locked while that window lives, so no other takes it for a crash."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or _folder() / f"{uuid.uuid4().hex}{PROJECT_SUFFIX}"
        self._lock = QLockFile(f"{self.path}.lock")
        # Stale only once its process has gone, however old it is.
        self._lock.setStaleLockTime(0)
        self._writing = threading.Lock()

    @classmethod
    def claim_abandoned(cls) -> Self | None:
        """The newest copy whose window has died."""
        copies = _folder().glob(f"[!.]*{PROJECT_SUFFIX}")
        with suppress(OSError):
            for path in sorted(copies, key=lambda path: -path.stat().st_mtime):
                if (found := cls(path))._lock.tryLock(0):
                    return found
        return None

    def write(self, project: "Project", progress: Progress) -> None:
        """For a worker. One that was cancelled leaves no file behind."""
        from gapfill_gui.project.project_file import autosave_project

        with self._writing:
            progress.check()
            try:
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError as error:
                raise GapFillError(f"Cannot make {self.path.parent}: {error.strerror}.") from error
            if not self._lock.isLocked():
                self._lock.tryLock(0)
            autosave_project(project, self.path)
            if progress.cancelled:
                self.discard()

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink()

    def release(self) -> None:
        """Whatever is left can now be claimed by another window."""
        self._lock.unlock()
