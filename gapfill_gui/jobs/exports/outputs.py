"""The files that a job is asked to write."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.parallel.batches import Batching
from gapfill_gui.common.parallel.journal import journal_path
from gapfill_gui.common.table_files import refuse_overwriting


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path]) -> None:
    """Refuse, before any work, outputs that cannot be written or that would destroy something."""
    inputs = list(inputs)
    seen = set()
    for output in filter(None, outputs):
        refuse_overwriting(output, inputs)
        target = output.resolve()
        if target in seen:
            raise InputError(f"{output} is named for two outputs. Give each a file of its own.")
        if target.is_dir():
            raise InputError(f"{output} is a folder. Name a file for the output.")
        if not output.exists() and not os.access(target.parent, os.W_OK):
            raise InputError(f"Cannot write {output}: its folder is missing or read-only.")
        seen.add(target)


def resumable_batching(
    jobs: int | None, cluster: str | None, output: Path | None, note: Callable[[str], object]
) -> Batching:
    """Where a batch runs. One whose table goes to a file can be resumed, and `note` is told so."""
    if output and output.exists() and not output.is_file():
        output = None
    if output and journal_path(output).exists():
        note(f"Resuming: results of unchanged inputs are taken from {journal_path(output)}.")
    return Batching(jobs, cluster, resume_beside=output)
