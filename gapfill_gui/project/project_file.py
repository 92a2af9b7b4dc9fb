"""A zip of JSON and of the linked files that fit. See docs/developing/project-format.md."""

import io
import json
import os
import tempfile
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from gapfill_gui import __version__
from gapfill_gui.common.errors import GapFillError
from gapfill_gui.common.files import file_signature, replacing, signature
from gapfill_gui.common.folders import home_folder
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.formats.structures.sources import SourceFile
from gapfill_gui.project.archive import (
    FORMAT,
    FORMAT_VERSION,
    MANIFEST,
    Link,
    Manifest,
    SavedFile,
    check_size,
    read_manifest,
    reading,
    unpack,
)
from gapfill_gui.project.classify.document import ClassifyDocument
from gapfill_gui.project.classify.storage import from_records, to_records
from gapfill_gui.project.fill.document import FillDocument
from gapfill_gui.project.fill.storage import from_json, to_json
from gapfill_gui.project.linked_files import (
    Contents,
    by_path,
    contents_of,
    holds,
    is_sampled,
    moved_along,
    search,
)

COPIES_MB = 50

_FILL, _CLASSIFY = "fill.json", "classify.jsonl"


class ChangedElsewhereError(GapFillError):
    """Saving would replace what another window or program has saved."""


@dataclass(frozen=True)
class Project:
    """The documents of Fill gaps and Classify, and the files that they link to.

    `missing` files were not to be had as they were read, when it was opened or last saved.
    """

    fill: FillDocument | None = None
    classify: ClassifyDocument | None = None
    origin: SavedFile | None = None
    links: Mapping[str, Link] = field(default_factory=dict)
    missing: tuple[str, ...] = ()

    def _documents(self) -> list[ClassifyDocument | FillDocument]:
        return [each for each in (self.classify, self.fill) if each]

    def contents(self) -> dict[str, Contents]:
        """What each linked file held when it was read, those that matter most first."""
        return by_path(
            {file: mark for each in self._documents() for file, mark in each.signatures().items()}
        )

    def paths(self) -> Iterator[Path]:
        """Every file that it was read from, which no output may replace."""
        for document in self._documents():
            yield from document.paths()
        yield from map(Path, self.set_aside().values())

    def set_aside(self) -> dict[str, str]:
        """The user's own path of each file that is read from a copy, or is missing."""
        copied = {path: link.original for path, link in self.links.items() if link.original}
        return {path: path for path in self.missing} | copied

    def relinked(self, places: Mapping[str, str]) -> "Project":
        """With its linked files at their new paths, which are given by the old."""
        return Project(
            self.fill.relinked(places) if self.fill else None,
            self.classify.relinked(places) if self.classify else None,
            self.origin,
            {places.get(path, path): link for path, link in self.links.items()},
            tuple(path for path in self.missing if path not in places),
        )

    def signed(self, contents: Mapping[str, Contents]) -> "Project":
        """With these as what some of its files held."""
        if not contents:
            return self
        marks = {
            SourceFile(path, member): mark
            for path, members in contents.items()
            for member, mark in members.items()
        }
        return replace(
            self,
            fill=self.fill.signed(marks) if self.fill else None,
            classify=self.classify.signed(marks) if self.classify else None,
        )


def save_project(project: Project, path: Path) -> Project:
    """Write atomically, and return the project as it now stands.

    If `path` is where the project came from, it must be unchanged since, or gone.
    """
    path = path.absolute()
    with replacing(path) as scratch:
        with _new_archive(scratch) as archive:
            project = _write_copies(project, archive)
            _write_documents(project, archive, path.parent, origin=None)
        origin = project.origin
        same = origin and path.exists() and Path(origin.path).resolve() == path.resolve()
        if origin and same and file_signature(path) != origin.digest:
            raise ChangedElsewhereError(
                f"{path.name} has been changed by another window or program since you opened it. "
                "Save your work under another name, so that both versions are kept."
            )
        saved = SavedFile(str(path), file_signature(scratch))
    return replace(project, origin=saved)


def autosave_project(project: Project, path: Path) -> None:
    """Quick to write, since it reads no linked file. It remembers which project it belongs to."""
    folder = Path(project.origin.path).parent if project.origin else path.parent
    with replacing(path) as scratch, _new_archive(scratch) as archive:
        _write_documents(project, archive, folder, project.origin)


def load_project(
    path: Path, unpack_into: Path | None = None, progress: Progress = UNWATCHED
) -> Project:
    """Read a project, and find its linked files.

    Copies of those that are nowhere to be found are put under `unpack_into`: by default one
    folder for the window, the command line and the API, so that all three name the same files.
    """
    path = path.absolute()
    with reading(path) as (archive, digest):
        manifest = read_manifest(archive, path.name)
        folder = Path(manifest.origin.path).parent if manifest.origin else path.parent
        project = _read_documents(archive, manifest, SavedFile(str(path), digest), progress)

        def read_copies(members: Collection[str]) -> dict[str, bytes]:
            if manifest.origin:
                return _saved_copies(manifest.origin, members)
            return {member: archive.read(member) for member in members}

        project = _with_files_found(
            project,
            lambda old: str(moved_along(old, manifest.folder, folder)),
            read_copies,
            unpack_into or home_folder() / "unpacked",
            progress,
        )
    return find_missing(project, folder, progress)


def find_missing(project: Project, folder: Path, progress: Progress = UNWATCHED) -> Project:
    """The project with its missing files replaced by those found under `folder`."""
    contents = project.contents()
    lost = {path: contents[path] for path in project.missing if path in contents}
    project = project.relinked(search(lost, contents.keys() - lost.keys(), folder, progress))
    # From here on, the files of format 1 too are known by all of their content.
    missing = set(project.missing)
    return project.signed(
        {
            path: contents_of(path, members, progress)
            for path, members in project.contents().items()
            if is_sampled(members) and path not in missing
        }
    )


def _read_documents(
    archive: zipfile.ZipFile, manifest: Manifest, file: SavedFile, progress: Progress
) -> Project:
    fill = classify = None
    if _FILL in manifest.parts:
        fill = from_json(_parse(archive.read(_FILL), progress), manifest.version)
    if _CLASSIFY in manifest.parts:
        with io.TextIOWrapper(archive.open(_CLASSIFY), encoding="utf-8") as lines:
            classify = from_records(_parse_lines(lines, progress), manifest.version)
    links = {path: replace(link, signature="") for path, link in manifest.links.items()}
    project = Project(fill, classify, manifest.origin or file, links)
    # Format 1 kept a file's signature in the manifest.
    return project.signed(
        {
            path: dict.fromkeys(members, link.signature)
            for path, members in project.contents().items()
            if (link := manifest.links.get(path)) and link.signature
        }
    )


def _parse(text: bytes, progress: Progress) -> Any:
    def checked(value: dict[str, Any]) -> dict[str, Any]:
        progress.check()
        return value

    # The hook also lets the window's thread run in the middle of a long parse.
    return json.loads(text, object_hook=checked)


def _parse_lines(lines: Iterable[str], progress: Progress) -> Iterator[Any]:
    for line in lines:
        progress.check()
        yield json.loads(line)


def _with_files_found(
    project: Project,
    moved: Callable[[str], str],
    read_copies: Callable[[Collection[str]], Mapping[str, bytes]],
    unpack_into: Path,
    progress: Progress,
) -> Project:
    """With each linked file in its place, or moved along, or else as its copy, or missing."""
    contents = project.contents()
    links = {path: project.links.get(path, Link()) for path in contents}
    # Where the signature is of a sample, the copy has the rest to compare with.
    whole = read_copies({links[p].copy for p in links if is_sampled(contents[p])} - {""})

    def is_at(place: str, path: str) -> bool:
        copy = whole.get(links[path].copy)
        is_taken = place != path and place in contents
        return (
            not is_taken
            and holds(place, contents[path], progress)
            and (copy is None or file_signature(place) == signature(copy))
        )

    places, lost = {}, {}
    for done, (path, link) in enumerate(list(links.items())):
        progress.report(done, len(links))
        own = link.original or path
        if place := next((p for p in dict.fromkeys([own, moved(own)]) if is_at(p, path)), None):
            places[path], links[path] = place, replace(link, original="")
        else:
            # The file beside the project is the one that its user will know.
            lost[path] = moved(own) if os.path.isfile(moved(own)) else own
    copies = read_copies({links[path].copy for path in lost} - {""})
    for path, own in lost.items():
        progress.check()
        copy = copies.get(links[path].copy)
        place = path if copy is None else unpack(copy, own, unpack_into)
        if (copy is not None or links[path].original) and holds(place, contents[path], progress):
            places[path], links[path] = place, replace(links[path], original=own)
    return replace(project, links=links, missing=tuple(lost)).relinked(places)


def _new_archive(path: Path) -> zipfile.ZipFile:
    return zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)


def _write_documents(
    project: Project, archive: zipfile.ZipFile, folder: Path, origin: SavedFile | None
) -> None:
    written = []
    if project.fill:
        written.append(_FILL)
        with io.TextIOWrapper(archive.open(_FILL, "w"), encoding="utf-8") as stream:
            # In pieces: a single call would hold the interpreter lock throughout.
            json.dump(to_json(project.fill), stream)
    if project.classify:
        written.append(_CLASSIFY)
        with io.TextIOWrapper(archive.open(_CLASSIFY, "w"), encoding="utf-8") as stream:
            for record in to_records(project.classify):
                stream.write(json.dumps(record) + "\n")
    manifest = Manifest(
        FORMAT, FORMAT_VERSION, __version__, str(folder), (*written,), dict(project.links), origin
    )
    archive.writestr(MANIFEST, json.dumps(msgspec.to_builtins(manifest)))
    check_size(archive, "The project")


def _saved_copies(origin: SavedFile | None, members: Collection[str]) -> dict[str, bytes]:
    """Those of these members that the last save still has."""
    if origin and members:
        with suppress(GapFillError), reading(Path(origin.path)) as (archive, _):
            present = set(archive.namelist()).intersection(members)
            return {member: archive.read(member) for member in present}
    return {}


def _only_copies(project: Project, contents: Mapping[str, Contents]) -> dict[str, bytes]:
    """The last save's copies of the files that have changed or gone since."""
    members = {
        path: link.copy
        for path, link in project.links.items()
        if link.copy and path in contents and not holds(path, contents[path])
    }
    saved = _saved_copies(project.origin, set(members.values()))
    if not saved:
        return {}
    with tempfile.TemporaryDirectory() as folder:
        return {
            path: saved[member]
            for path, member in members.items()
            if member in saved and holds(unpack(saved[member], path, Path(folder)), contents[path])
        }


def _write_copies(project: Project, archive: zipfile.ZipFile) -> Project:
    """Copy the files that fit, each only as it was read. A copy that is the last one stays."""
    contents = project.contents()
    rescued = _only_copies(project, contents)
    room = COPIES_MB * 2**20 - sum(map(len, rescued.values()))
    links, written, missing, was_missing = {}, set(), [], set(project.missing)
    for path in contents:
        content = rescued.get(path)
        if content is None:
            fits = os.path.isfile(path) and os.path.getsize(path) <= room
            # Reading all the files of a large batch would make each save slow.
            is_checked = fits or path in was_missing or not os.path.isfile(path)
            if is_checked and not holds(path, contents[path]):
                missing.append(path)
            elif fits:
                with suppress(OSError):
                    content = Path(path).read_bytes()
                    room -= len(content)
        member = f"files/{signature(content)}" if content else ""
        if content and member not in written:
            archive.writestr(member, content)
            written.add(member)
        links[path] = replace(project.links.get(path, Link()), copy=member)
    return replace(project, links=links, missing=tuple(missing))
