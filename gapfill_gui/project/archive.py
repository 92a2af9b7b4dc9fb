"""The zip archive of a project: its manifest, and the copies of linked files in it."""

import hashlib
import json
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from gapfill_gui.common.errors import GapFillError, InputError, LimitError
from gapfill_gui.common.files import MAX_UNPACKED_MB, replacing, signature
from gapfill_gui.project.linked_files import parts

FORMAT = "GapFill project"
FORMAT_VERSION = 2
MANIFEST = "manifest.json"
# What no name may hold on Windows, and the place before the name of one of its devices.
_BARRED_ON_WINDOWS = re.compile(r'[<>:"|?*\x00-\x1f]|^(?=(con|prn|aux|nul|com\d|lpt\d)\b)', re.I)

_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, RuntimeError,
    AttributeError, msgspec.ValidationError,
)  # fmt: skip


@dataclass(frozen=True)
class SavedFile:
    """A project file, and the digest of its content when it was opened or last saved."""

    path: str
    digest: str


@dataclass(frozen=True)
class Link:
    """What a project knows of a linked file, beside the signatures that its documents hold.

    `copy` is the member of the last save that holds the file. If the file in use is such a copy,
    unpacked, `original` is the user's own. Only format 1 has a `signature` here.
    """

    copy: str = ""
    original: str = ""
    signature: str = ""


@dataclass(frozen=True)
class Manifest:
    """What an archive holds. Only an autosave has an `origin`, in which its copies are."""

    format: str
    version: int
    written_by: str
    folder: str
    parts: tuple[str, ...]
    links: dict[str, Link]
    origin: SavedFile | None = None


@contextmanager
def reading(path: Path) -> Iterator[tuple[zipfile.ZipFile, str]]:
    """The archive and its digest, from one handle in case another window saves meanwhile."""
    try:
        with path.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
            with zipfile.ZipFile(stream) as archive:
                check_size(archive, path.name)
                yield archive, digest
    except GapFillError:
        raise
    except _DAMAGE as error:
        raise _damaged(path.name) from error
    except OSError as error:
        if error.filename is None:
            raise _damaged(path.name) from error
        raise InputError(f"Cannot open {error.filename}: {error.strerror}.") from error


def check_size(archive: zipfile.ZipFile, name: str) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MB * 2**20:
        raise LimitError(f"{name}, unpacked,", MAX_UNPACKED_MB, "MB")


def _damaged(name: str) -> InputError:
    return InputError(
        f"{name} is damaged, or is not a GapFill project. It has been left as it is. "
        "Copy it again, or open a backup."
    )


def read_manifest(archive: zipfile.ZipFile, name: str) -> Manifest:
    stored = json.loads(archive.read(MANIFEST))
    if stored["format"] != FORMAT:
        raise _damaged(name)
    if stored["version"] > FORMAT_VERSION:
        raise InputError(
            f"{name} was saved by a newer GapFill (format {stored['version']}; this one reads up "
            f"to {FORMAT_VERSION}). It has been left as it is. Update GapFill to open it."
        )
    return msgspec.convert(stored, Manifest)


def unpack(content: bytes, original: str, folder: Path) -> str:
    """Put the copy of a file under `folder`, by the name of its original."""
    key = signature(ascii((original, signature(content))).encode())
    name = parts(original)[-1].strip(".\\/:") or "file"
    if os.name == "nt":
        name = _BARRED_ON_WINDOWS.sub("_", name)
    target = folder / key[:16] / name
    if not target.is_file() or target.read_bytes() != content:
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as scratch:
            scratch.write_bytes(content)
    return str(target)
