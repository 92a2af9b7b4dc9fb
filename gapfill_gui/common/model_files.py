"""A fitted model on disk: an .npz archive of arrays and one JSON header, with no pickle."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.common.files import MAX_UNPACKED_MB, replacing

FORMAT_VERSION = 1
_FORMAT = "gapfill-model"
_HEADER = "header"


@dataclass(frozen=True)
class StoredModel:
    """`kind` says which model the arrays belong to; `details` is plain JSON data."""

    kind: str
    arrays: dict[str, NDArray]
    details: dict[str, Any]


def save_model(
    path: Path,
    kind: str,
    arrays: Mapping[str, NDArray],
    details: Mapping[str, Any],
    compress: bool = True,
) -> None:
    header = {"format": _FORMAT, "version": FORMAT_VERSION, "kind": kind, "details": details}
    entries = {**arrays, _HEADER: np.frombuffer(json.dumps(header).encode(), np.uint8)}
    with replacing(path) as scratch, scratch.open("wb") as stream:
        (np.savez_compressed if compress else np.savez)(stream, allow_pickle=False, **entries)


def read_model(data: bytes, name: str) -> StoredModel:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
        if size > MAX_UNPACKED_MB * 2**20:
            raise LimitError(f"{name}, unpacked,", MAX_UNPACKED_MB, "MB")
        with np.load(io.BytesIO(data), allow_pickle=False) as stored:
            header = json.loads(stored[_HEADER].tobytes())
            if header["format"] != _FORMAT:
                raise KeyError(_FORMAT)
            if header["version"] > FORMAT_VERSION:
                raise InputError(f"{name} was saved by a newer GapFill. Update to use it.")
            arrays = {key: stored[key] for key in stored.files if key != _HEADER}
        return StoredModel(str(header["kind"]), arrays, dict(header["details"]))
    except InputError:
        raise
    except (
        zipfile.BadZipFile, zlib.error, AttributeError, EOFError, KeyError, MemoryError,
        RuntimeError, TypeError, ValueError,
    ) as error:  # fmt: skip
        raise InputError(f"{name} is not a GapFill model, or is damaged.") from error
