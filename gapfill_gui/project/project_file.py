"""The project file: a zip of JSON and of the linked files that fit. See docs/projects.md."""

import hashlib
import io
import json
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from gapfill_gui import __version__
from gapfill_gui.common.errors import GapFillError, InputError, LimitError
from gapfill_gui.common.files import MAX_UNPACKED_MB, replacing
from gapfill_gui.common.folders import home_folder
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.project.classify.document import ClassifyDocument
from gapfill_gui.project.classify.storage import from_records, linked_paths, relinked, to_records
from gapfill_gui.project.fill.document import FillDocument
from gapfill_gui.project.fill.storage import from_json, to_json
from gapfill_gui.project.linked_files import moved_along, parts, search, signature

FORMAT = "GapFill project"
FORMAT_VERSION = 1
COPIES_MB = 50

_MANIFEST, _FILL, _CLASSIFY = "manifest.json", "fill.json", "classify.jsonl"
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, RuntimeError,
    AttributeError, msgspec.ValidationError,
)  # fmt: skip


class ChangedElsewhereError(GapFillError):
    """Saving would replace what another window or program has saved."""


@dataclass(frozen=True)
class SavedFile:
    """A project file, and the digest of its content when it was opened or last saved."""

    path: str
    digest: str


@dataclass(frozen=True)
class Project:
    """The documents of Fill gaps and Classify, and the files that they link to.

    `signatures` has each linked file's last known one; `missing` were not found on opening.
    """

    fill: FillDocument | None = None
    classify: ClassifyDocument | None = None
    origin: SavedFile | None = None
    signatures: Mapping[str, str] = field(default_factory=dict)
    missing: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Link:
    signature: str
    copy: str = ""


@dataclass(frozen=True)
class _Manifest:
    """Only an autosaved project has an `origin`."""

    format: str
    version: int
    written_by: str
    folder: str
    parts: tuple[str, ...]
    links: dict[str, _Link]
    origin: SavedFile | None = None


def save_project(project: Project, path: Path) -> Project:
    """Write atomically, and return the project as it now stands.

    If `path` is where the project came from, it must be unchanged since, or gone.
    """
    path = path.absolute()
    with replacing(path) as scratch:
        signatures = _write(project, scratch, path.parent, autosave=False)
        origin = project.origin
        same = origin and path.exists() and Path(origin.path).resolve() == path.resolve()
        if origin and same and _digest(path) != origin.digest:
            raise ChangedElsewhereError(
                f"{path.name} has been changed by another window or program since you opened it. "
                "Save your work under another name, so that both versions are kept."
            )
        saved = SavedFile(str(path), _digest(scratch))
    return replace(project, origin=saved, signatures=signatures)


def autosave_project(project: Project, path: Path) -> None:
    """Quick to write, since it holds no copies, and it remembers which project it belongs to."""
    folder = Path(project.origin.path).parent if project.origin else path.parent
    with replacing(path) as scratch:
        _write(project, scratch, folder, autosave=True)


def load_project(
    path: Path, unpack_into: Path | None = None, progress: Progress = UNWATCHED
) -> Project:
    """Read a project, and find its linked files.

    Copies of those that are nowhere to be found are put under `unpack_into`: by default one
    folder for the window, the command line and the API, so that all three name the same files.
    """
    unpack_into = unpack_into or home_folder() / "unpacked"
    path = path.absolute()
    with _reading(path) as (archive, digest):
        manifest = _read_manifest(archive, path.name)
        places = _find_links(manifest, archive, path.parent, unpack_into, progress)
        fill = classify = None
        if _FILL in manifest.parts:
            fill = from_json(_parse(archive.read(_FILL), progress)).relinked(places)
        if _CLASSIFY in manifest.parts:
            with io.TextIOWrapper(archive.open(_CLASSIFY), encoding="utf-8") as lines:
                records = _parse_lines(lines, progress)
                classify = relinked(from_records(records), places)
    return Project(
        fill,
        classify,
        manifest.origin or SavedFile(str(path), digest),
        {places.get(old, old): link.signature for old, link in manifest.links.items()},
        tuple(old for old in manifest.links if old not in places),
    )


def find_missing(project: Project, folder: Path, progress: Progress = UNWATCHED) -> Project:
    """The project with its missing files replaced by those found under `folder`."""
    found = search({path: project.signatures[path] for path in project.missing}, folder, progress)
    fill, classify = project.fill, project.classify
    if fill:
        fill = fill.relinked(found)
    if classify:
        classify = relinked(classify, found)
    return Project(
        fill,
        classify,
        project.origin,
        {found.get(path, path): mark for path, mark in project.signatures.items()},
        tuple(path for path in project.missing if path not in found),
    )


def _digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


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


def _write(project: Project, scratch: Path, folder: Path, autosave: bool) -> dict[str, str]:
    paths = linked_paths(project.classify) if project.classify else []
    paths += project.fill.linked_paths() if project.fill else []
    with zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        if project.fill:
            with io.TextIOWrapper(archive.open(_FILL, "w"), encoding="utf-8") as stream:
                # In pieces: a single call would hold the interpreter lock throughout.
                json.dump(to_json(project.fill), stream)
        if project.classify:
            with io.TextIOWrapper(archive.open(_CLASSIFY, "w"), encoding="utf-8") as stream:
                for record in to_records(project.classify):
                    stream.write(json.dumps(record) + "\n")
        written = tuple(archive.namelist())
        links = _write_links(project, paths, archive, room=0 if autosave else COPIES_MB * 2**20)
        origin = project.origin if autosave else None
        manifest = _Manifest(
            FORMAT, FORMAT_VERSION, __version__, str(folder), written, links, origin
        )
        archive.writestr(_MANIFEST, json.dumps(msgspec.to_builtins(manifest)))
        _check_size(archive, "The project")
    return {path: link.signature for path, link in links.items()}


def _saved_copies(origin: SavedFile | None, paths: Sequence[str]) -> dict[str, bytes]:
    """The last save's copies of these files, which may by now be the only ones."""
    if not origin or not paths:
        return {}
    with suppress(GapFillError), _reading(Path(origin.path)) as (archive, _):
        links = _read_manifest(archive, "").links
        return {p: archive.read(links[p].copy) for p in paths if p in links and links[p].copy}
    return {}


def _write_links(
    project: Project, paths: Iterable[str], archive: zipfile.ZipFile, room: int
) -> dict[str, _Link]:
    present = {path: signature(path) for path in paths}
    gone = [path for path, mark in present.items() if room and not mark]
    saved = _saved_copies(project.origin, gone)
    # What lies where a missing file was is not the project's, and must not travel with it.
    strangers = set(project.missing)
    links = {}
    for index, (path, mark) in enumerate(present.items()):
        content = saved.get(path)
        if mark and path not in strangers and os.path.getsize(path) <= room:
            content = Path(path).read_bytes()
        copy = f"files/{index}" if content else ""
        if content:
            archive.writestr(copy, content)
            room -= len(content)
        links[path] = _Link(mark or project.signatures.get(path, ""), copy)
    return links


def _check_size(archive: zipfile.ZipFile, name: str) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MB * 2**20:
        raise LimitError(f"{name}, unpacked,", MAX_UNPACKED_MB, "MB")


@contextmanager
def _reading(path: Path) -> Iterator[tuple[zipfile.ZipFile, str]]:
    """The archive and its digest, from one handle in case another window saves meanwhile."""
    try:
        with path.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
            with zipfile.ZipFile(stream) as archive:
                _check_size(archive, path.name)
                yield archive, digest
    except GapFillError:
        raise
    except _DAMAGE as error:
        raise _damaged(path.name) from error
    except OSError as error:
        if error.filename is None:
            raise _damaged(path.name) from error
        raise InputError(f"Cannot open {error.filename}: {error.strerror}.") from error


def _damaged(name: str) -> InputError:
    return InputError(
        f"{name} is damaged, or is not a GapFill project. It has been left as it is. "
        "Copy it again, or open a backup."
    )


def _read_manifest(archive: zipfile.ZipFile, name: str) -> _Manifest:
    stored = json.loads(archive.read(_MANIFEST))
    if stored["format"] != FORMAT:
        raise _damaged(name)
    if stored["version"] > FORMAT_VERSION:
        raise InputError(
            f"{name} was saved by a newer GapFill (format {stored['version']}; this one reads up "
            f"to {FORMAT_VERSION}). It has been left as it is. Update GapFill to open it."
        )
    return msgspec.convert(stored, _Manifest)


def _find_links(
    manifest: _Manifest,
    archive: zipfile.ZipFile,
    folder: Path,
    unpack_into: Path,
    progress: Progress,
) -> dict[str, str]:
    """Where each linked file is now: in its place, moved along, nearby, or else the copy."""
    places, lost = {}, {}
    for done, (path, link) in enumerate(manifest.links.items()):
        progress.report(done, len(manifest.links))
        for place in (path, str(moved_along(path, manifest.folder, folder))):
            if signature(place) == link.signature:
                places[path] = place
                break
        else:
            lost[path] = link.signature
    uncopied = {path: mark for path, mark in lost.items() if not manifest.links[path].copy}
    places |= search(uncopied, folder, progress)
    for path in lost.keys() - uncopied.keys():
        progress.check()
        places[path] = str(_unpack(archive, manifest.links[path].copy, path, unpack_into))
    return places


def _unpack(archive: zipfile.ZipFile, member: str, original: str, folder: Path) -> Path:
    key = hashlib.sha256(ascii((original, archive.getinfo(member).CRC)).encode()).hexdigest()
    target = folder / key[:16] / (parts(original)[-1].strip(".\\/:") or "file")
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with (
            replacing(target) as scratch,
            archive.open(member) as source,
            scratch.open("wb") as out,
        ):
            shutil.copyfileobj(source, out)
    return target
