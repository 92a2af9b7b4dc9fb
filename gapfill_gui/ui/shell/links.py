"""Telling the user of a project's files that have changed or gone, and putting that right."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gapfill_gui.common.progress import Progress
from gapfill_gui.project.opening import changed_among, changed_files, link_notes, with_changed_files
from gapfill_gui.project.project_file import Project, find_missing
from gapfill_gui.ui.runner import Task
from gapfill_gui.ui.topics import ShellTopic
from gapfill_gui.ui.widgets import dialogs
from gapfill_gui.ui.widgets.controls import Slot

if TYPE_CHECKING:
    from gapfill_gui.ui.shell.main_window import MainWindow


def report_links(window: "MainWindow") -> None:
    """The files are looked at on a worker: a batch has thousands, perhaps on a network drive."""
    for workspace in window.workspaces.values():
        workspace.messages.clear(ShellTopic.MISSING_FILES)
    project = window.projects.snapshot()
    if project.set_aside():
        task = Task("", partial(_inspect, project), lambda found: _warn(window, project, *found))
        window.runner.start(ShellTopic.MISSING_FILES, task)


def _inspect(project: Project, _: Progress) -> tuple[list[str], list[Path]]:
    """The notes on the files that the project still links to, and those that have changed."""
    linked = project.contents()
    changed = [Path(own) for path, own in changed_files(project).items() if path in linked]
    return link_notes(project, linked), changed


def _warn(window: "MainWindow", project: Project, notes: list[str], changed: list[Path]) -> None:
    if not notes:
        return
    actions: dict[str, Slot] = {}
    if changed:
        add = partial(window.open_paths, changed)
        actions["Use the changed files"] = partial(take_up_changed, window, changed, add)
    if project.missing:
        actions["Look in a folder…"] = partial(_look_for_missing, window)
    for workspace in window.workspaces.values():
        if workspace is window.current or workspace.document():
            workspace.messages.warning(" ".join(notes), ShellTopic.MISSING_FILES, actions)


def take_up_changed(window: "MainWindow", given: Sequence[Path], then: Slot) -> None:
    """Before files are added: those that the project has older copies of take the copies' place."""
    if changed := changed_among(window.projects.snapshot(), given):
        _revise(window, "Reading", lambda project, _: with_changed_files(project, changed), then)
    else:
        then()


def _look_for_missing(window: "MainWindow") -> None:
    if not (folder := dialogs.ask_folder(window, "Where are the files now?")):
        return
    before = window.projects.snapshot().missing

    def report() -> None:
        if window.projects.snapshot().missing == before:
            window.current.messages.info(f"None of them is in {folder}.", ShellTopic.PROJECT)

    def search(project: Project, progress: Progress) -> Project:
        return find_missing(project, folder, progress)

    _revise(window, "Looking for moved files", search, report)


def _revise(
    window: "MainWindow", title: str, job: Callable[[Project, Progress], Project], then: Slot
) -> None:
    """Change the open project's links on a worker."""
    project = window.projects.snapshot()

    def finish(revised: Project) -> None:
        if window.projects.snapshot() != project:
            # The work has moved on meanwhile, and must not be set back.
            _revise(window, title, job, then)
            return
        if revised != project:
            window.projects.revise(revised)
        then()

    def arrive(revised: Project) -> None:
        window.once_settled(partial(finish, revised))

    window.current.run((ShellTopic.PROJECT, job), title, partial(job, project), arrive)
