"""The files that a job is asked to write."""

import os
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.files import refuse_if_open
from gapfill_gui.common.parallel.batches import Batching
from gapfill_gui.common.parallel.journal import journal_path
from gapfill_gui.common.table_files import refuse_overwriting
from gapfill_gui.formats.kinds import MODEL_SUFFIX, PROJECT_SUFFIX

# What GapFill saves, by its suffix: a name for it, and a member that its zip archive has.
_SAVED = {PROJECT_SUFFIX: ("project", "manifest.json"), MODEL_SUFFIX: ("model", "header.npy")}


def check_outputs(
    outputs: Iterable[Path | None], inputs: Iterable[Path], model: Path | None = None
) -> None:
    """Refuse, before any work, outputs that cannot be written or that would destroy something.

    `model` is a further output, for a trained model: it alone may replace another.
    """
    inputs = list(inputs)
    seen = set()
    for output in filter(None, [*outputs, model]):
        refuse_overwriting(output, inputs)
        # Unlike `resolve`, this does not raise for a link that leads back to itself.
        target = Path(os.path.realpath(output))
        if target in seen and not output.is_char_device():
            raise InputError(f"{output} is named for two outputs. Give each a file of its own.")
        if target.is_dir():
            raise InputError(f"{output} is a folder. Name a file for the output.")
        if os.path.lexists(target) and not os.access(output, os.W_OK):
            raise InputError(f"Cannot write {output}: it is read-only, or a broken link.")
        _refuse_saved_work(output, [PROJECT_SUFFIX] if output is model else _SAVED)
        if not os.path.exists(output):
            _try_making(output, target)
        elif output.is_file():
            refuse_if_open(output)
        seen.add(target)


def _try_making(output: Path, target: Path) -> None:
    """Only trying tells: on Windows, `os.access` finds every folder writable."""
    try:
        target.touch(exist_ok=False)
        target.unlink()
    except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot write {output}: its folder is missing or read-only.") from error
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}.") from error


def _refuse_saved_work(output: Path, suffixes: Iterable[str]) -> None:
    """No result replaces a project or a model, whatever that is called, or takes such a name."""
    members: list[str] = []
    if output.is_file():
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(output) as archive:
            members = archive.namelist()
    for suffix in suffixes:
        name, member = _SAVED[suffix]
        if output.suffix.lower() == suffix or member in members:
            raise InputError(
                f"{output} names a GapFill {name}, which this output is not. Choose another name."
            )


def resumable_batching(
    jobs: int | None, cluster: str | None, output: Path | None, note: Callable[[str], object]
) -> Batching:
    """Where a batch runs. One whose table goes to a file can be resumed, and `note` is told so."""
    if output and output.exists() and not output.is_file():
        output = None
    if output and journal_path(output).exists():
        note(f"Resuming: results of unchanged inputs are taken from {journal_path(output)}.")
    return Batching(jobs, cluster, resume_beside=output)
