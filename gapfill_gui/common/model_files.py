"""A fitted model on disk: an .npz archive of arrays and one JSON header, with no pickle."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.common.files import MAX_UNPACKED_MB, read_bytes, replacing
from gapfill_gui.common.shipped import RESOURCES

FORMAT_VERSION = 1
_FORMAT = "gapfill-model"
_HEADER = "header"
_FEATURES = "features"

# For each of a network's inputs, the names of its columns in order.
FeatureNames = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class StoredModel:
    """The content of a model file.

    `kind` says which model the arrays belong to; `details` is plain JSON data.
    """

    kind: str
    arrays: dict[str, NDArray]
    details: dict[str, Any]

    def weights(self) -> dict[str, NDArray[np.float32]]:
        """The arrays in single precision, in which the networks run whatever the file holds."""
        return {name: array.astype(np.float32, copy=False) for name, array in self.arrays.items()}


def shipped_path(name: str) -> Path:
    """The file of a model that comes with GapFill."""
    return RESOURCES / "models" / f"{name}.npz"


def save_model(
    path: Path,
    kind: str,
    arrays: Mapping[str, NDArray],
    details: Mapping[str, Any],
    compress: bool = True,
    features: FeatureNames | None = None,
) -> None:
    """Write a model file. `features` are stored for `load_model` to check."""
    if features is not None:
        details = {**details, _FEATURES: features}
    header = {"format": _FORMAT, "version": FORMAT_VERSION, "kind": kind, "details": details}
    entries = {**arrays, _HEADER: np.frombuffer(json.dumps(header).encode(), np.uint8)}
    with replacing(path) as scratch, scratch.open("wb") as stream:
        (np.savez_compressed if compress else np.savez)(stream, allow_pickle=False, **entries)


def load_model(path: Path, kind: str, features: FeatureNames | None = None) -> StoredModel:
    """The model in a file, which must be of this `kind` and fitted on just these `features`."""
    stored = read_model(read_bytes(path), path.name)
    if stored.kind != kind:
        raise InputError(f'{path.name} holds a "{stored.kind}" model, not a "{kind}" one.')
    if features is not None:
        _check_features(path.name, stored.details.get(_FEATURES, {}), features)
    return stored


def _check_features(name: str, fitted: FeatureNames, computed: FeatureNames) -> None:
    """Weights know their inputs only by position, so any other list gives wrong answers."""
    for group in sorted({*fitted, *computed}):
        pairs = zip_longest(fitted.get(group, ()), computed.get(group, ()), fillvalue="nothing")
        for number, (then, now) in enumerate(pairs, 1):
            if then != now:
                raise InputError(
                    f"{name} was fitted with {then} as {group} feature {number}, where this "
                    f"GapFill computes {now}. Fit the model again."
                )


def read_model(data: bytes, name: str) -> StoredModel:
    """A model of any kind, from the bytes of the file called `name`."""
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
