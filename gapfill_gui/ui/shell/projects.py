"""New, Open, Save and recovery: which project the window holds, and whether it is saved."""

import hashlib
import time
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from gapfill_gui.common.errors import GapFillError
from gapfill_gui.common.folders import home_folder
from gapfill_gui.common.progress import Progress
from gapfill_gui.common.table_files import refuse_overwriting
from gapfill_gui.formats.kinds import PROJECT_SUFFIX
from gapfill_gui.ui import preferences
from gapfill_gui.ui.runner import Task
from gapfill_gui.ui.shell.autosave import RecoveryFile
from gapfill_gui.ui.shell.routing import Place
from gapfill_gui.ui.topics import ShellTopic
from gapfill_gui.ui.widgets import dialogs
from gapfill_gui.ui.widgets.controls import Slot
from gapfill_gui.ui.widgets.text import counted

if TYPE_CHECKING:
    from gapfill_gui.project.project_file import Project
    from gapfill_gui.ui.shell.main_window import MainWindow

SAVED_PLACES = (Place.FILL, Place.CLASSIFY)
AUTOSAVE_MS = 3000
# A large project is autosaved less often, so that it takes at most this share of the time.
_AUTOSAVE_SHARE = 0.1
_LOCK_PATIENCE_MS = 30_000


def _nothing() -> None:
    pass


def _save(project: "Project", path: Path, inputs: Iterable[Path], _: Progress) -> "Project":
    """Windows take turns, so that none can slip in between another's check and its write."""
    from gapfill_gui.project.project_file import save_project

    refuse_overwriting(path, inputs)
    name = hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]
    lock = QLockFile(str(home_folder() / f"{name}.lock"))
    lock.setStaleLockTime(0)
    if not lock.tryLock(_LOCK_PATIENCE_MS) and lock.error() == QLockFile.LockError.LockFailedError:
        raise GapFillError(f"Another window is still saving {path.name}. Try again in a moment.")
    try:
        return save_project(project, path)
    finally:
        lock.unlock()


def _load(path: Path, progress: Progress) -> "Project":
    from gapfill_gui.project.project_file import load_project

    return load_project(path, progress=progress)


class Projects(QObject):
    state_changed = Signal()

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        # The project as it was opened or last saved, without its documents.
        self._stored: Project | None = None
        self._revision = self._saved_revision = 0
        self._after_saving: list[Slot] = []
        self._recovery = RecoveryFile()
        self._abandoned: RecoveryFile | None = None
        self._autosave_timer = QTimer(self, singleShot=True, interval=AUTOSAVE_MS)
        self._autosave_timer.timeout.connect(self.autosave)

    @property
    def path(self) -> Path | None:
        return Path(self._stored.origin.path) if self._stored and self._stored.origin else None

    @property
    def name(self) -> str:
        return self.path.stem if self.path else "Untitled"

    @property
    def modified(self) -> bool:
        return self._revision != self._saved_revision

    @property
    def saving(self) -> bool:
        return ShellTopic.SAVE in self._window.runner.tasks

    def note_change(self) -> None:
        self._revision += 1
        if not self._autosave_timer.isActive():
            self._autosave_timer.start()
        self.state_changed.emit()

    def new(self) -> None:
        self.confirm_leaving(partial(self._adopt, None))

    def open(self, path: Path, then: Slot = _nothing) -> None:
        """The open work stays until the file has been read and the user has agreed to leave it."""

        before = self._stored

        def adopt(project: "Project") -> None:
            if self._stored is not before:
                # There has been a save since, perhaps over this very file.
                self.open(path, then)
                return
            self._adopt(project)
            preferences.add_recent_project(path)
            then()

        def arrive(project: "Project") -> None:
            self.confirm_leaving(partial(adopt, project))

        self._window.current.run(
            ShellTopic.PROJECT, f"Opening {path.name}", partial(_load, path), arrive
        )

    def save(self, then: Slot = _nothing) -> None:
        if self.saving:
            self._after_saving.append(partial(self.save, then))
        elif self.path:
            self._save_to(self.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Slot = _nothing) -> None:
        if self.saving:
            self._after_saving.append(partial(self.save_as, then))
        elif answer := dialogs.ask_save_path(
            self._window, "Save the project", self.name, {"GapFill project": PROJECT_SUFFIX}
        ):
            self._save_to(answer[0], then)

    def confirm_leaving(self, then: Slot) -> None:
        """Call `then` once the work is saved or given up, which may be later, or never."""
        if self.saving:
            self._after_saving.append(partial(self.confirm_leaving, then))
            return
        built = [self._window.workspaces.get(place) for place in SAVED_PLACES]
        at_risk = self.path or any(each.has_own_work() for each in built if each)
        if not self.modified or not at_risk:
            then()
            return
        question = f"Save the changes to {self.name}?" if self.path else "Save your work?"
        detail = "What has not been saved will be lost. An export cannot be opened as a project."
        choice = dialogs.ask_choice(self._window, question, detail, ["Save", "Don't save"])
        if choice == "Save":
            self.save(then)
        elif choice:
            then()

    def autosave(self) -> None:
        if ShellTopic.AUTOSAVE in self._window.runner.tasks:
            self._autosave_timer.start()
            return
        if not self.modified:
            return
        project, started = self._snapshot(), time.monotonic()
        if not (project.fill or project.classify):
            self._recovery.discard()
            return

        def finish(_: None) -> None:
            pause = (time.monotonic() - started) * 1000 / _AUTOSAVE_SHARE
            self._autosave_timer.setInterval(round(max(AUTOSAVE_MS, pause)))

        def fail(message: str) -> None:
            text = f"Your work is not being autosaved. {message}"
            self._window.current.messages.warning(text, ShellTopic.AUTOSAVE, {"Save": self.save})

        job = partial(self._recovery.write, project)
        self._window.runner.start(ShellTopic.AUTOSAVE, Task("", job, finish, fail))

    def offer_recovery(self) -> None:
        found = self._abandoned = RecoveryFile.claim_abandoned()
        if not found:
            return
        workspace = self._window.current

        def recover(project: "Project") -> None:
            own = project.origin and project.origin.path == str(found.path.absolute())
            self._adopt(replace(project, origin=None) if own else project)
            self._recovery.release()
            self._recovery = found
            self._revision += 1
            self.state_changed.emit()

        def load() -> None:
            workspace.run(
                ShellTopic.PROJECT,
                "Recovering",
                partial(_load, found.path),
                lambda project: self.confirm_leaving(partial(recover, project)),
            )

        def discard() -> None:
            workspace.messages.clear(ShellTopic.RECOVERY)
            found.discard()
            found.release()
            self.offer_recovery()

        when = datetime.fromtimestamp(found.path.stat().st_mtime)
        workspace.messages.warning(
            f"GapFill did not close properly. Unsaved work from {when:%d %B at %H:%M} was kept.",
            ShellTopic.RECOVERY,
            {"Recover": load, "Discard": discard},
        )

    def close(self) -> None:
        """The user has agreed to leave, and the workers have stopped."""
        self._forget_autosave()
        for each in filter(None, (self._recovery, self._abandoned)):
            each.release()

    def _snapshot(self) -> "Project":
        from gapfill_gui.project.project_file import Project

        built = (self._window.workspaces.get(place) for place in SAVED_PLACES)
        fill, classify = (workspace.document() if workspace else None for workspace in built)
        return replace(self._stored or Project(), fill=fill, classify=classify)

    def _forget_autosave(self) -> None:
        self._autosave_timer.stop()
        self._window.runner.discard(ShellTopic.AUTOSAVE)
        self._recovery.discard()

    def _save_to(self, path: Path, then: Slot) -> None:
        revision = self._revision

        def finish(saved: "Project") -> None:
            self._stored = replace(saved, fill=None, classify=None)
            self._saved_revision = revision
            if self.modified:
                self._autosave_timer.start()
            else:
                self._forget_autosave()
            preferences.add_recent_project(path)
            self.state_changed.emit()
            queued, self._after_saving = self._after_saving, []
            for each in (then, *queued):
                each()

        def fail(message: str) -> None:
            self._after_saving.clear()
            self.state_changed.emit()
            text = f"The project was not saved. {message}"
            self._window.current.messages.error(text, ShellTopic.SAVE, {"Save as…": self.save_as})

        for workspace in self._window.workspaces.values():
            workspace.messages.clear(ShellTopic.SAVE)
        job = partial(_save, self._snapshot(), path, self._window.work_inputs())
        # Untitled, so that it cannot be cancelled with the file already replaced.
        self._window.runner.start(ShellTopic.SAVE, Task("", job, finish, fail))
        self.state_changed.emit()

    def _adopt(self, project: "Project | None") -> None:
        window = self._window
        documents = (project.fill, project.classify) if project else (None, None)
        held = [place for place, each in zip(SAVED_PLACES, documents, strict=True) if each]
        for place, document in zip(SAVED_PLACES, documents, strict=True):
            if document or place in window.workspaces:
                window.workspace(place).start_over(document)
        if held and window.place not in held:
            window.show_place(held[0])
        self._stored = replace(project, fill=None, classify=None) if project else None
        self._saved_revision = self._revision
        self._forget_autosave()
        self.state_changed.emit()
        self._report_missing()

    def _report_missing(self) -> None:
        if missing := self._stored.missing if self._stored else ():
            which = f"{missing[0]} and others" if len(missing) > 1 else missing[0]
            self._window.current.messages.warning(
                f"{counted(len(missing), 'file')} of this project cannot be found as saved: "
                f"{which}. The results are all here.",
                ShellTopic.MISSING_FILES,
                {"Look in a folder…": self._look_for_missing},
            )

    def _look_for_missing(self) -> None:
        if folder := dialogs.ask_folder(self._window, "Where are the files now?"):
            self._search(folder)

    def _search(self, folder: Path) -> None:
        from gapfill_gui.project.project_file import find_missing

        project, revision = self._snapshot(), self._revision

        def finish(found: "Project") -> None:
            if found.missing == project.missing:
                self._window.current.messages.info(
                    f"None of them is in {folder}.", ShellTopic.PROJECT
                )
            elif self._revision != revision or self._snapshot().origin != project.origin:
                # The work has moved on meanwhile, and must not be set back.
                self._search(folder)
            else:
                self._adopt(found)
                self.note_change()

        job = partial(find_missing, project, folder)
        self._window.current.run(ShellTopic.PROJECT, "Looking for moved files", job, finish)
