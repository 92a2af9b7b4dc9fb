"""Finding, downloading and checking the ESM-2 checkpoint. Only the model travels."""

import hashlib
import io
import logging
import shutil
import threading
from concurrent.futures import Future, wait
from pathlib import Path

from gapfill_gui.common.errors import Cancelled, GapFillError, InputError
from gapfill_gui.common.files import replacing
from gapfill_gui.common.folders import cache_folder
from gapfill_gui.common.progress import UNWATCHED, Progress

REPOSITORY = "facebook/esm2_t12_35M_UR50D"
FILE_NAME = "model.safetensors"
SIZE_BYTES = 136_008_798
SIZE_MB = round(SIZE_BYTES / 1e6)
_REVISION = "6fbf070e65b0b7291e7bbcd451118c216cff79d8"
_SHA256 = "e35647818e0e064351d4531ed480d225a002567b4b2b93ad3a9246d753150fc0"


def _is_intact(path: Path) -> bool:
    """Other weights of the same shape would load, and give wrong answers without a sign."""
    try:
        with path.open("rb") as stream:
            return (
                path.stat().st_size == SIZE_BYTES
                and hashlib.file_digest(stream, "sha256").hexdigest() == _SHA256
            )
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _adopted() -> Path:
    return cache_folder() / "esm2" / FILE_NAME


def _downloaded() -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(REPOSITORY, FILE_NAME, revision=_REVISION)
    return Path(found) if isinstance(found, str) else None


def is_available() -> bool:
    """Whether the model is on this computer. Uses no network."""
    return _adopted().is_file() or _downloaded() is not None


def adopt_folder(folder: Path, progress: Progress = UNWATCHED) -> None:
    """Keep a copy of the checkpoint in a user's folder, which may be on a stick, for all runs."""
    places = (folder, folder / FILE_NAME, folder / "snapshots" / _REVISION / FILE_NAME)
    source = next((path for path in places if path.is_file()), None)
    if source is None:
        raise InputError(
            f"{folder} holds no {FILE_NAME}. Choose the folder with that file of {REPOSITORY}."
        )
    progress.report(0, 0, "Checking ESM-2")
    if not _is_intact(source):
        raise InputError(
            f"{source} is another model, or an incomplete copy. GapFill needs the "
            f"{FILE_NAME} of {REPOSITORY} ({SIZE_MB} MB)."
        )
    progress.report(0, 0, "Copying ESM-2")
    with replacing(_adopted()) as scratch:
        scratch.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, scratch)


def obtain_checkpoint(progress: Progress = UNWATCHED) -> Path:
    """The checkpoint on this computer, downloaded first if it is missing or damaged."""
    if _adopted().is_file() and _is_intact(_adopted()):
        return _adopted()
    cached = _downloaded()
    if cached and _is_intact(cached):
        return cached
    received = [0]
    outcome: Future[Path] = Future()

    def fetch() -> None:
        try:
            outcome.set_result(_fetch(received, progress, again=cached is not None))
        except Exception as error:
            outcome.set_exception(error)

    # On a thread of its own, so that a stalled connection cannot hold up a cancel or an exit.
    threading.Thread(target=fetch, daemon=True).start()
    while not wait([outcome], 0.2).done:
        progress.report(received[0] // 10**6, SIZE_MB, f"Downloading ESM-2 ({SIZE_MB} MB)")
    failure = outcome.exception()
    if isinstance(failure, Cancelled):
        raise failure
    if failure is None and _is_intact(outcome.result()):
        return outcome.result()
    cause = failure.strerror if isinstance(failure, OSError) else None
    raise GapFillError(
        f"ESM-2 could not be downloaded ({cause or 'huggingface.co did not deliver it'}). Check "
        f"the connection, or choose a folder that holds the {FILE_NAME} of {REPOSITORY}. "
        "Classifying without the language model still works."
    ) from failure


def _fetch(received: list[int], progress: Progress, again: bool) -> Path:
    from huggingface_hub import constants, hf_hub_download
    from tqdm import tqdm

    class Counter(tqdm):
        def __init__(self, *, initial: int = 0, **_: object) -> None:
            super().__init__(file=io.StringIO(), disable=True)
            received[0] = initial

        def update(self, n: float | None = 1) -> None:
            received[0] += int(n or 0)
            progress.check()

    # The Xet client cannot be stopped from its progress callback; plain HTTP can.
    constants.HF_HUB_DISABLE_XET = constants.HF_HUB_DISABLE_TELEMETRY = True
    constants.DOWNLOAD_CHUNK_SIZE = 2**20
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    path = hf_hub_download(
        REPOSITORY,
        FILE_NAME,
        revision=_REVISION,
        token=False,
        force_download=again,
        tqdm_class=Counter,
    )
    return Path(path)
