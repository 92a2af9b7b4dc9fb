"""Zip and tar archives, whose files are read one at a time: a proteome may not fit in memory."""

import lzma
import tarfile
import zipfile
import zlib
from contextlib import suppress
from typing import IO, Protocol, cast

from gapfill_gui.common.progress import UNWATCHED, Progress

# What the standard library raises for an archive that is cut off, damaged or locked.
ARCHIVE_ERRORS = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(EOFError, KeyError, RuntimeError),
)

# Where each file's header was when a tar was last listed. A tar has no index, and finding one
# file anew would mean going through them all. The header is checked before it is believed.
_last_offsets: dict[str, int] = {}


class Archive(Protocol):
    """An open archive. Its files go by their paths inside it."""

    def names(self, progress: Progress) -> list[str]: ...

    def open(self, name: str) -> tuple[IO[bytes], int]:
        """A file's content, and its size in bytes."""
        ...

    def close(self) -> None: ...


def is_zip(path: str) -> bool:
    """Whether an archive is a zip, in which the files can be read in any order at no cost."""
    return path.lower().endswith(".zip")


def open_archive(path: str) -> Archive:
    return _Zip(path) if is_zip(path) else _Tar(path)


class _Zip:
    def __init__(self, path: str) -> None:
        self._zip = zipfile.ZipFile(path)

    def names(self, progress: Progress) -> list[str]:
        return [entry.filename for entry in self._zip.infolist() if not entry.is_dir()]

    def open(self, name: str) -> tuple[IO[bytes], int]:
        return self._zip.open(name), self._zip.getinfo(name).file_size

    def close(self) -> None:
        self._zip.close()


class _Tar:
    def __init__(self, path: str) -> None:
        self._path = path
        self._tar = tarfile.open(path)  # noqa: SIM115  `close` does.

    def names(self, progress: Progress) -> list[str]:
        return list(self._list(progress))

    def open(self, name: str) -> tuple[IO[bytes], int]:
        entry = None
        with suppress(KeyError, tarfile.TarError):
            entry = self._entry_at(_last_offsets[name])
        if not entry or _name(entry) != name or not entry.isfile():
            entry = self._entry_at(self._list(UNWATCHED)[name])
        return cast(IO[bytes], self._tar.extractfile(entry)), entry.size

    def close(self) -> None:
        self._tar.close()

    def _list(self, progress: Progress) -> dict[str, int]:
        global _last_offsets
        offsets = {}
        with tarfile.open(self._path) as tar:
            for entry in tar:
                progress.check()
                if entry.isfile():
                    offsets[_name(entry)] = entry.offset
        _last_offsets = offsets
        return offsets

    def _entry_at(self, offset: int) -> tarfile.TarInfo:
        cast(IO[bytes], self._tar.fileobj).seek(offset)
        return tarfile.TarInfo.fromtarfile(self._tar)


def _name(entry: tarfile.TarInfo) -> str:
    return entry.name.removeprefix("./")
