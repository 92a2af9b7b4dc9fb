"""New, Open, Save and recovery: which project the window holds, and whether it is saved."""

import hashlib
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from gapfill_gui.common.errors import GapFillError
from gapfill_gui.common.folders import home_folder
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.common.table_files import refuse_overwriting
from gapfill_gui.formats.kinds import PROJECT_SUFFIX
from gapfill_gui.ui import preferences
from gapfill_gui.ui.runner import Task
from gapfill_gui.ui.shell.autosave import RecoveryFile
from gapfill_gui.ui.shell.recovery import RecoveryOffers
from gapfill_gui.ui.shell.routing import Place
from gapfill_gui.ui.topics import ShellTopic
from gapfill_gui.ui.widgets import dialogs
from gapfill_gui.ui.widgets.controls import Slot
from gapfill_gui.ui.widgets.forms import refusals

if TYPE_CHECKING:
    from gapfill_gui.project.project_file import Project
    from gapfill_gui.ui.classify.results import Listing
    from gapfill_gui.ui.shell.main_window import MainWindow

SAVED_PLACES = (Place.FILL, Place.CLASSIFY)
AUTOSAVE_MS = 250
# A large project is autosaved less often, so that it takes at most this share of the time.
_AUTOSAVE_SHARE = 0.1
_LOCK_PATIENCE_MS = 30_000


def _nothing() -> None:
    pass


def _documents(project: "Project | None") -> tuple[Any, Any]:
    """One for each of `SAVED_PLACES`."""
    return (project.fill, project.classify) if project else (None, None)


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


def _load_and_list(path: Path, progress: Progress) -> "tuple[Project, Listing | None]":
    """Listing a large batch would stall the window."""
    from gapfill_gui.ui.classify.results import Listing

    project = _load(path, progress)
    return project, Listing(project.classify) if project.classify else None


class Projects(QObject):
    state_changed = Signal()

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        # The project as it was opened or last saved, without its documents.
        self._stored: Project | None = None
        self._revision = self._saved_revision = 0
        # The user's own changes, as against results that arrive.
        self._edits = 0
        self._after_saving: list[Slot] = []
        self._recovery = RecoveryFile()
        self.offers = RecoveryOffers(self._recover, self.state_changed.emit)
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

    def note_edit(self) -> None:
        self._edits += 1

    def new(self) -> None:
        self.confirm_leaving(partial(self._adopt, None))

    def open(self, path: Path, then: Slot = _nothing) -> None:
        """The open work stays until the file has been read and the user has agreed to leave it."""

        before = self._stored

        def adopt(project: "Project", listing: "Listing | None") -> None:
            if self._stored is not before:
                # There has been a save since, perhaps over this very file.
                self.open(path, then)
                return
            self._adopt(project, listing)
            preferences.add_recent_project(path)
            then()

        def arrive(loaded: "tuple[Project, Listing | None]") -> None:
            self.confirm_leaving(partial(adopt, *loaded))

        self._window.current.run(
            ShellTopic.PROJECT, f"Opening {path.name}", partial(_load_and_list, path), arrive
        )

    def save(self, then: Slot = _nothing) -> None:
        def start() -> None:
            if self.path:
                self._save_to(self.path, then)
            else:
                self.save_as(then)

        self._once_ready(start)

    def save_as(self, then: Slot = _nothing) -> None:
        def ask() -> None:
            formats = {"GapFill project": PROJECT_SUFFIX}
            if answer := dialogs.ask_save_path(
                self._window, "Save the project", self.name, formats
            ):
                self._save_to(answer[0], then)

        self._once_ready(ask)

    def confirm_leaving(self, then: Slot) -> None:
        """Call `then` once the work is saved or given up, which may be later, or never."""
        self._once_ready(partial(self._ask_before_leaving, then))

    def _once_ready(self, then: Slot) -> None:
        """Once the documents hold all that the user has done, and no save is under way."""

        def go_on() -> None:
            if self.saving:
                self._after_saving.append(partial(self._once_ready, then))
            else:
                then()

        self._window.once_settled(go_on)

    def _ask_before_leaving(self, then: Slot) -> None:
        built = [self._window.workspaces.get(place) for place in SAVED_PLACES]
        at_risk = self.path or any(each.has_own_work() for each in built if each)
        left_out = self._left_out()
        if not (left_out or (self.modified and at_risk)):
            then()
            return
        question = f"Save the changes to {self.name}?" if self.path else "Save your work?"
        detail = "What has not been saved will be lost. An export cannot be opened as a project."
        choice = dialogs.ask_choice(
            self._window, question, f"{detail}\n\n{left_out}", ["Save", "Don't save"]
        )
        edits = self._edits

        def leave() -> None:
            # The window stays in use while a large project is being written.
            if self._edits == edits:
                then()
            else:
                self.confirm_leaving(then)

        if choice == "Save":
            self.save(partial(self._window.once_settled, leave))
        elif choice:
            then()

    def _left_out(self) -> str:
        """What the user should know if a field holds something that the project cannot."""
        reasons = " ".join(refusals(self._window))
        return f"A value that you typed is not saved. {reasons}" if reasons else ""

    def autosave(self) -> None:
        if ShellTopic.AUTOSAVE in self._window.runner.tasks:
            self._autosave_timer.start()
            return
        if not self.modified:
            return
        project, started = self.snapshot(), time.monotonic()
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

    def autosave_now(self) -> None:
        """For when the system is about to end the program, with no time to ask."""
        self._window.enter_typed_values()
        self._window.runner.discard(ShellTopic.AUTOSAVE)
        if self.modified and any(_documents(project := self.snapshot())):
            with suppress(GapFillError):
                self._recovery.write(project, UNWATCHED)

    def close(self) -> None:
        """The user has agreed to leave, and the workers have stopped."""
        self._forget_autosave()
        self._recovery.release()
        self.offers.release()

    def snapshot(self) -> "Project":
        """The project as it stands in the window."""
        from gapfill_gui.project.project_file import Project

        built = (self._window.workspaces.get(place) for place in SAVED_PLACES)
        fill, classify = (workspace.document() if workspace else None for workspace in built)
        return replace(self._stored or Project(), fill=fill, classify=classify)

    def revise(self, project: "Project") -> None:
        """Go on with the same project, whose files are now elsewhere or otherwise."""
        pairs = zip(SAVED_PLACES, _documents(self.snapshot()), _documents(project), strict=True)
        self._show(project, [place for place, old, new in pairs if old != new])
        self.note_change()
        self._report_links()

    def files_set_aside(self) -> Iterator[Path]:
        """The user's files that are missing, or that the project reads from its own copies."""
        return map(Path, self._stored.set_aside().values() if self._stored else ())

    def take_up_changed(self, paths: Sequence[Path], then: Slot) -> None:
        if any(self.files_set_aside()):
            from gapfill_gui.ui.shell.links import take_up_changed

            take_up_changed(self._window, paths, then)
        else:
            then()

    def _recover(self, copy: RecoveryFile) -> None:
        def adopt(project: "Project") -> None:
            is_untitled = project.origin and project.origin.path == str(copy.path.absolute())
            self._adopt(replace(project, origin=None) if is_untitled else project)
            self._recovery.release()
            self._recovery = copy
            self._revision += 1
            self.offers.withdraw(copy)

        self._window.current.run(
            ShellTopic.PROJECT,
            "Recovering",
            partial(_load, copy.path),
            lambda project: self.confirm_leaving(partial(adopt, project)),
        )

    def _forget_autosave(self) -> None:
        self._autosave_timer.stop()
        self._window.runner.discard(ShellTopic.AUTOSAVE)
        self._recovery.discard()

    def _save_to(self, path: Path, then: Slot) -> None:
        project, revision, left_out = self.snapshot(), self._revision, self._left_out()

        def finish(saved: "Project") -> None:
            self._stored = replace(saved, fill=None, classify=None)
            self._saved_revision = revision
            if saved.missing != project.missing:
                self._report_links()
            if left_out:
                self._revision += 1
                self._window.current.messages.warning(left_out, ShellTopic.SAVE)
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
        job = partial(_save, project, path, self._window.work_inputs())
        # Untitled, so that it cannot be cancelled with the file already replaced.
        self._window.runner.start(ShellTopic.SAVE, Task("", job, finish, fail))
        self.state_changed.emit()

    def _adopt(self, project: "Project | None", listing: "Listing | None" = None) -> None:
        """Put another project in the window, or none."""
        self._show(project, SAVED_PLACES, listing)
        documents = zip(SAVED_PLACES, _documents(project), strict=True)
        held = [place for place, document in documents if document]
        if held and self._window.place not in held:
            self._window.show_place(held[0])
        self._saved_revision = self._revision
        self._forget_autosave()
        if self.offers.has_changes_to(self.path):
            self.offers.show_offers(first=self.path)
        self.state_changed.emit()
        self._report_links()

    def _show(
        self, project: "Project | None", places: Collection[Place], listing: "Listing | None" = None
    ) -> None:
        for place, document in zip(SAVED_PLACES, _documents(project), strict=True):
            if place in places and (document or place in self._window.workspaces):
                ready = listing if listing and place is Place.CLASSIFY else document
                self._window.workspace(place).start_over(ready)
        self._stored = replace(project, fill=None, classify=None) if project else None

    def _report_links(self) -> None:
        self._window.runner.discard(ShellTopic.MISSING_FILES)
        if self._stored:
            from gapfill_gui.ui.shell.links import report_links

            report_links(self._window)
