"""A project whose files have changed: what to tell its user, and how to take them up again."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from gapfill_gui.common.files import file_signature
from gapfill_gui.common.progress import Progress
from gapfill_gui.jobs.classify.chains import Setup
from gapfill_gui.project.project_file import Project, load_project


def open_project(path: Path, given: Iterable[Path], progress: Progress) -> Project:
    """A project that is about to have the `given` files added, which replace its own of them."""
    project = load_project(path, progress=progress)
    return with_changed_files(project, changed_among(project, given))


def changed_files(project: Project) -> dict[str, str]:
    """Those of `set_aside` that are still there, but no longer hold what was read from them."""
    return {path: own for path, own in project.set_aside().items() if os.path.isfile(own)}


def link_notes(project: Project, paths: Collection[str]) -> list[str]:
    """What the user should know about those of the linked files that are among `paths`."""
    changed, missing = changed_files(project), set(project.missing)
    copied = [own for path, own in changed.items() if path in paths and path not in missing]
    lost = [path for path in project.missing if path in paths]
    notes = {
        "{} has changed since it was read. The project's own copy is used.": copied,
        "{} has changed since it was read, and the project has no copy.": [
            path for path in lost if path in changed
        ],
        "{} cannot be found as saved.": [path for path in lost if path not in changed],
    }
    return [words.format(_named(files)) for words, files in notes.items() if files]


def _named(files: list[str]) -> str:
    return f"{files[0]} (like {len(files) - 1:,} more)" if len(files) > 1 else files[0]


def changed_among(project: Project, given: Iterable[Path]) -> dict[str, str]:
    """The changed files that the user has given again, by name or in a folder."""
    roots = {Path(os.path.abspath(path)) for path in given}
    return {
        path: own
        for path, own in changed_files(project).items()
        if not roots.isdisjoint([Path(own), *Path(own).parents])
    }


def with_changed_files(project: Project, changed: Mapping[str, str]) -> Project:
    """The project with these files, as they are now, in place of what it had read from them.

    Spectra and models take effect at once. The rows of a structure wait to be classified again.
    """
    links = {path: link for path, link in project.links.items() if path not in changed}
    project, own = replace(project, links=links).relinked(changed), set(changed.values())
    fill, classify = project.fill, project.classify
    if fill:
        taken = (source for source in fill.signatures() if source.path in own)
        fill = fill.signed({source: file_signature(source.path) for source in taken})
    if classify and str(classify.setup.settings.model) in own:
        settings = replace(classify.setup.settings, model_signature="")
        classify = replace(classify, setup=Setup.of(settings))
    return replace(project, fill=fill, classify=classify)
