"""A protein FASTA file and its index, which is built once and kept in the cache."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from mmap import ACCESS_READ, mmap
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from gapfill_gui.common.errors import GapFillError, InputError
from gapfill_gui.common.files import file_signature, replacing, signature
from gapfill_gui.common.folders import cache_folder
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.formats.sequences.streaming import read_database
from gapfill_gui.homologs.shards import ArrayPlace, Shard, in_shards
from gapfill_gui.sequences.types import Record

# Raise this whenever a shard's content changes.
_FORMAT = 1
_MANIFEST = "manifest.json"
_NAME_DIGITS = 16
_LOCK_POLL_S = 0.2


@dataclass(frozen=True)
class Database:
    """The indexed proteins of the file at `path`."""

    path: Path
    shards: tuple[Shard, ...]

    @property
    def proteins(self) -> int:
        return sum(map(len, self.shards))

    @property
    def residues(self) -> int:
        return sum(len(shard.letters) - len(shard) for shard in self.shards)

    def record(self, number: int) -> Record:
        """A protein by its place in the file, from 0."""
        for shard in self.shards:
            if number < len(shard):
                return shard.record(number)
            number -= len(shard)
        raise IndexError(number)


@dataclass(frozen=True)
class _Manifest:
    """What an index was built from. It is written last, so an index that has one is whole.

    While the file's `stamp` stays the same, its `signature` need not be worked out again.
    Windows neither rewrites nor deletes a file that a window has mapped. So each build has an
    `index` file of a new name, and `leftovers` are the earlier ones that could not be deleted yet.
    """

    format: int
    path: str
    stamp: tuple[int, ...]
    signature: str
    index: str
    shards: tuple[tuple[ArrayPlace, ...], ...] = ()
    leftovers: tuple[str, ...] = ()


def open_database(path: Path, progress: Progress = UNWATCHED) -> Database:
    """Map a file's index, which is built first if it is missing, damaged or out of date."""
    stamp, real = _stamp(path), path.resolve()
    folder = cache_folder() / "databases" / signature(bytes(real))[:_NAME_DIGITS]
    manifest = _read_manifest(folder)
    if manifest and manifest.stamp == stamp and (shards := _mapped(folder, manifest)):
        for name in manifest.leftovers:
            with suppress(OSError):
                (folder / name).unlink()
        return Database(path, shards)
    try:
        with _locked(folder, progress):
            progress.report(0, 0, f"Checking {path.name}")
            index = f"{uuid.uuid4().hex[:_NAME_DIGITS]}.index"
            current = _Manifest(_FORMAT, str(real), stamp, file_signature(path), index)
            manifest = _read_manifest(folder)
            if manifest and manifest.signature == current.signature and _mapped(folder, manifest):
                current = replace(manifest, stamp=stamp)
            else:
                current = _build(path, folder, current, progress)
            with replacing(folder / _MANIFEST) as scratch:
                scratch.write_bytes(msgspec.json.encode(current))
            return Database(path, _shards(folder, current))
    except OSError as error:
        raise GapFillError(
            f"Cannot write the index of {path.name} in {folder.parent}: "
            f"{error.strerror or error}. It needs 5 bytes for each residue. Make "
            "room there, or set GAPFILL_CACHE to a folder on another disk."
        ) from error


def _stamp(path: Path) -> tuple[int, ...]:
    if not path.is_file():
        raise InputError(f"There is no database at {path}. Choose a FASTA file of proteins.")
    status = path.stat()
    # A copy can be given its original's time of modification, but not its time of change.
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _read_manifest(folder: Path) -> _Manifest | None:
    with suppress(OSError, msgspec.DecodeError):
        manifest = msgspec.json.decode((folder / _MANIFEST).read_bytes(), type=_Manifest)
        return manifest if manifest.format == _FORMAT else None
    return None


def _shards(folder: Path, manifest: _Manifest) -> tuple[Shard, ...]:
    # One file for all: each mapping holds a descriptor, and UniRef50 has hundreds of shards.
    with (folder / manifest.index).open("rb") as stream:
        file = mmap(stream.fileno(), 0, access=ACCESS_READ)
    return tuple(Shard.within(file, places) for places in manifest.shards)


def _mapped(folder: Path, manifest: _Manifest) -> tuple[Shard, ...]:
    """No shards, if their file is missing or cut short."""
    with suppress(FileNotFoundError, ValueError):
        return _shards(folder, manifest)
    return ()


@contextmanager
def _locked(folder: Path, progress: Progress) -> Iterator[None]:
    """Keep other runs from building the same index. The system frees a killed run's lock."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.with_suffix(".lock"))
    while not lock.is_locked:
        try:
            lock.acquire(_LOCK_POLL_S)
        except Timeout:
            progress.report(0, 0, "Waiting for another run to index the database")
    try:
        yield
    finally:
        lock.release()


def _build(path: Path, folder: Path, manifest: _Manifest, progress: Progress) -> _Manifest:
    shutil.rmtree(folder, ignore_errors=True)
    _remove_orphans(folder.parent)
    try:
        folder.mkdir(exist_ok=True)
        leftovers = tuple(file.name for file in folder.glob("*.index"))
        with (folder / manifest.index).open("wb") as stream:
            parts = in_shards(read_database(path, progress))
            shards = tuple(Shard.of(entries, progress).write(stream) for entries in parts)
            stream.flush()
            os.fsync(stream.fileno())
        if _stamp(path) != manifest.stamp:
            raise InputError(f"{path.name} changed while it was indexed. Try again.")
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return replace(manifest, shards=shards, leftovers=leftovers)


def _remove_orphans(indexes: Path) -> None:
    """Delete the indexes of deleted files, but not of those whose whole disk may be unplugged."""
    for folder in indexes.iterdir():
        if manifest := _read_manifest(folder):
            source = Path(manifest.path)
            with suppress(OSError):
                if source.parent.is_dir() and not source.exists():
                    shutil.rmtree(folder)
