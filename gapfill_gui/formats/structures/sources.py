"""The files to classify among the paths that a user gives: files, folders and archives."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Self

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.formats.kinds import (
    Kind,
    identify_bytes,
    is_named_as_archive,
    is_named_as_fasta,
    is_named_as_structure,
    is_named_as_unread_structure,
    is_vaguely_named,
)
from gapfill_gui.formats.structures.archives import ARCHIVE_ERRORS, Archive, is_zip, open_archive
from gapfill_gui.formats.structures.limits import MAX_FILE_MB, MAX_ZIPPED_FILES

# Set by hand: enough bytes to tell a structure, and few enough for a folder of thousands.
_GLANCE_SIZE = 2**14
# What predictors searched with, and what operating systems leave behind.
_SIDECAR = re.compile(r"(?:^|/)(?:\.[^/]|__MACOSX/|msas/)|_env/templates|templates/.*template_hit")
_ALPHAFOLD_MMCIF = re.compile(r"((?:.*/)?AF-[^/]+-model_v\d+)\.cif(\.gz)?")


@dataclass(frozen=True)
class SourceFile:
    """A file, by its path as the user gave it, or a `member` of the archive at that path."""

    path: str
    member: str = ""

    @property
    def label(self) -> str:
        return f"{self.path}/{self.member}" if self.member else self.path

    @property
    def name(self) -> str:
        return PurePosixPath(self.member).name if self.member else Path(self.path).name


@dataclass(frozen=True)
class Listing:
    """The files to classify, and what the user should know about those passed over."""

    sources: tuple[SourceFile, ...]
    notes: tuple[str, ...]


class SourceReader:
    """Reads sources, keeping the last archive open: opening one costs as much as listing it."""

    def __init__(self) -> None:
        self._archive: Archive | None = None
        self._path = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._archive:
            self._archive.close()

    def members(self, path: str, progress: Progress = UNWATCHED) -> list[str]:
        """The files in an archive, by their paths inside it."""
        try:
            return self._open(path).names(progress)
        except (OSError, *ARCHIVE_ERRORS) as error:
            raise InputError(_unreadable(Path(path).name)) from error

    def read(self, source: SourceFile, size: int = -1) -> bytes:
        """The content, perhaps still gzipped, or its first `size` bytes."""
        try:
            if source.member:
                stream, stored = self._open(source.path).open(source.member)
            else:
                stored = Path(source.path).stat().st_size
                stream = Path(source.path).open("rb")  # noqa: SIM115
            with stream:
                if size < 0 and stored > MAX_FILE_MB * 2**20:
                    raise LimitError(source.name, MAX_FILE_MB, "MB")
                return stream.read(size)
        except OSError as error:
            reason = error.strerror or "it is damaged"
            raise InputError(f"Cannot read {source.label}: {reason}.") from error
        except ARCHIVE_ERRORS as error:
            raise InputError(_unreadable(source.label)) from error

    def _open(self, path: str) -> Archive:
        if not self._archive or self._path != path:
            self.__exit__()
            self._archive = None
            self._archive, self._path = open_archive(path), path
        return self._archive


def _unreadable(name: str) -> str:
    return f"Cannot unpack {name}: the archive is incomplete, damaged or locked by a password."


def list_sources(paths: Iterable[str | Path], progress: Progress = UNWATCHED) -> Listing:
    """Every file that is named, and the structures in each folder or archive, in natural order.

    A folder or archive without structures gives its FASTA files instead.
    """
    sources: dict[SourceFile, None] = {}
    notes: list[str] = []
    with SourceReader() as reader:
        for path in map(str, paths):
            if not Path(path).is_dir() and not is_named_as_archive(path):
                sources[SourceFile(path)] = None
                continue
            structures: list[SourceFile] = []
            sequences, unread, passed = [], [], 0
            for source, inner in _contents(path, reader, notes, progress):
                progress.report(len(sources) + len(structures), 0, "Listing files")
                if _SIDECAR.search(inner):
                    passed += 1
                elif _is_structure(source, inner, reader):
                    structures.append(source)
                elif is_named_as_fasta(inner):
                    sequences.append(source)
                elif is_named_as_unread_structure(inner):
                    unread.append(source)
                else:
                    passed += 1
            # Alone, each of these keeps a row that says what to bring instead.
            structures, passed = structures or unread, passed + len(unread) * bool(structures)
            sources |= dict.fromkeys(sorted(structures or sequences, key=_natural_order))
            if not structures and not sequences:
                notes.append(f"There is no structure or FASTA file in {path}.")
                continue
            if structures:
                passed += len(sequences)
            if passed:
                files = "file" if passed == 1 else "files"
                notes.append(f"Passed over {passed:,} other {files} in {path}.")
    return Listing(tuple(sources), tuple(notes))


def _contents(
    path: str, reader: SourceReader, notes: list[str], progress: Progress
) -> Iterator[tuple[SourceFile, str]]:
    """Each file under a folder or in an archive, with its path from there."""
    if not Path(path).is_dir():
        try:
            members = reader.members(path, progress)
        except InputError:
            yield SourceFile(path), ""
            return
        if len(members) > MAX_ZIPPED_FILES:
            raise LimitError(Path(path).name, MAX_ZIPPED_FILES, "files")
        if not is_zip(path):
            members = _each_model_once(members, Path(path).name, notes)
        yield from ((SourceFile(path, member), member) for member in members)
        return
    walk = os.walk(path, onerror=lambda error: notes.append(f"Cannot open {error.filename}."))
    for folder, folders, names in walk:
        folders[:] = [name for name in folders if not name.startswith(".")]
        prefix = f"{Path(folder).relative_to(path).as_posix()}/".removeprefix("./")
        for name in names:
            found = os.path.join(folder, name)
            if is_named_as_archive(name) and not name.startswith("."):
                yield from _contents(found, reader, notes, progress)
            elif os.path.isfile(found) or not os.path.exists(found):
                yield SourceFile(found), prefix + name


def _each_model_once(members: list[str], name: str, notes: list[str]) -> list[str]:
    """A tar's files without repeats: AlphaFold's proteomes hold each model in two formats."""
    present = set(members)
    matches = filter(None, map(_ALPHAFOLD_MMCIF.fullmatch, members))
    if repeats := {match[0] for match in matches if match.expand(r"\1.pdb\2") in present}:
        notes.append(f"Models that {name} holds both as PDB and as mmCIF were read once, as PDB.")
    return [member for member in members if member not in repeats]


def _is_structure(source: SourceFile, inner: str, reader: SourceReader) -> bool:
    """Whether a file is a structure. Only one with a vague name is opened to see.

    An archive that could not be listed counts as one, so that it keeps a row with the reason.
    """
    if is_named_as_structure(source.name) or not inner:
        return True
    try:
        head = reader.read(source, _GLANCE_SIZE) if is_vaguely_named(source.name) else b""
    except InputError:
        return False
    return bool(head) and identify_bytes(head, source.name).kind is Kind.STRUCTURE


def _natural_order(source: SourceFile) -> list[str]:
    """A key that sorts model_2 before model_10.

    A tar's files keep their order: if it is compressed, each step back would unpack it again.
    """
    label = source.path if source.member and not is_zip(source.path) else source.label
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", label)]
