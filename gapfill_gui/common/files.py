"""Reading users' files and writing ours without losing the last good version."""

import errno
import gzip
import hashlib
import io
import os
import shutil
import time
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from charset_normalizer import from_bytes

from gapfill_gui.common.errors import GapFillError, InputError, LimitError

MAX_UNPACKED_MB = 1024
_MAX_BYTES = MAX_UNPACKED_MB * 2**20
GZIP_MAGIC = b"\x1f\x8b"
# Windows' errors for a file that a program has open. Replacing such a file gives either.
_ACCESS_DENIED, _SHARING_VIOLATION = 5, 32
# Virus scanners and OneDrive hold each new file for a moment. Set by hand.
_WAITS_S = (0.05, 0.15, 0.3, 0.5, 1.0)
_OPEN_ELSEWHERE = "it is open in another program, such as Excel"


class ReaderGoneError(GapFillError):
    """An output is a pipe, and the program that reads it has ended."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"Cannot write {path}: its reader has stopped.")
        self.path = path


def unpack(data: bytes, name: str) -> bytes:
    """The bytes themselves or, if they are gzipped whatever their name, what they hold."""
    if not data.startswith(GZIP_MAGIC):
        return data
    unpacked = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            while chunk := stream.read(2**22):
                unpacked.write(chunk)
                if unpacked.tell() > _MAX_BYTES:
                    raise LimitError(f"{name}, unpacked,", MAX_UNPACKED_MB, "MB")
    except (EOFError, OSError, zlib.error) as error:
        raise InputError(
            f"{name} is a truncated or damaged gzip file. Download or copy it again."
        ) from error
    return unpacked.getvalue()


def read_bytes(path: Path) -> bytes:
    """A file's content, gzipped or not."""
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise LimitError(path.name, MAX_UNPACKED_MB, "MB")
        return unpack(path.read_bytes(), path.name)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def signature(content: bytes) -> str:
    """What a file is known by: a digest of all that it holds. Its size or time will not do."""
    return hashlib.sha256(content).hexdigest()


def file_signature(path: str | Path) -> str:
    """The `signature` of a file of any size; empty for a pipe, or what cannot be read."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    return ""


def check_unchanged(name: str, then: str, now: str) -> None:
    """Raise if a file's signature is not the one that it had. An empty one says nothing."""
    if then and now and then != now:
        raise InputError(f"{name} has changed since it was read. Add it again to use it as it is.")


def decode(data: bytes, name: str) -> str:
    """A user's bytes as text."""
    # The library would say the same, some milliseconds later: that tells in a batch of files.
    if data.isascii():
        return data.decode()
    # Left to guess among all code pages, the library reads Word's dashes as Japanese.
    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0)
    # Nearly any bytes are valid cp1252, so it says the least.
    text = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if text is None:
        raise InputError(f"{name} is not a text file. Save it as plain text.")
    return str(text)


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path.name)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only once the block has succeeded."""
    try:
        if path.is_char_device() or path.is_fifo():
            yield path
        else:
            yield from _through_scratch(path.resolve())
    except BrokenPipeError as error:
        raise ReaderGoneError(path) from error
    except OSError as error:
        raise GapFillError(f"Cannot write {path}: {error.strerror or error}.") from error


def refuse_if_open(path: Path) -> None:
    """Raise if Windows will not let a file be replaced, because a program has it open."""
    try:
        # This changes nothing, but needs the same right.
        _when_released(lambda: os.rename(path, path), _SHARING_VIOLATION)
    except _HeldError as error:
        raise InputError(f"Cannot write {path}: {_OPEN_ELSEWHERE}. Close it there.") from error
    except OSError:
        # The write itself will name any other cause.
        return


class _HeldError(OSError):
    """Windows has kept on refusing to rename a file."""


def _when_released(rename: Callable[[], object], *passing: int) -> None:
    """Try again for a while after Windows' errors of these numbers."""
    for wait_s in (0, *_WAITS_S):
        time.sleep(wait_s)
        try:
            rename()
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in passing:
                raise
    raise _HeldError


def _through_scratch(target: Path) -> Iterator[Path]:
    # Renaming would get past a file's own protection.
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    refuse_if_open(target)
    scratch = target.with_name(f".{uuid.uuid4().hex[:12]}.part{target.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as stream:
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        _when_released(lambda: scratch.replace(target), _ACCESS_DENIED, _SHARING_VIOLATION)
    except _HeldError as error:
        # It was opened during the work, which may have taken hours.
        raise GapFillError(
            f"Cannot replace {target}: {_OPEN_ELSEWHERE}. The new version is kept as {scratch}."
        ) from error
    except BaseException:
        with suppress(OSError):
            scratch.unlink()
        raise
