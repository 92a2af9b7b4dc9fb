"""The finished results of a batch, kept on disk so that an interrupted run can resume."""

import hashlib
import io
import pickle
import sqlite3
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import msgspec

from gapfill_gui import __version__
from gapfill_gui.common.errors import GapFillError

# A run shorter than this writes no journal, and an interrupted one loses about this much work.
SAVE_INTERVAL_S = 2.0


def journal_path(output: Path) -> Path:
    target = output.resolve()
    return target.with_name(f"{target.name}.resume")


class _SortingPickler(pickle.Pickler):
    """Sorts sets, whose order differs from one run of Python to the next."""

    def persistent_id(self, value: Any) -> list[str] | None:
        return sorted(map(_fingerprint, value)) if type(value) in (set, frozenset) else None


def _fingerprint(value: object) -> str:
    content = io.BytesIO()
    _SortingPickler(content).dump(value)
    return hashlib.sha256(content.getbuffer()).hexdigest()


def _from_numpy(value: Any) -> Any:
    return value.tolist()


class Journal:
    """A batch's finished results, in a database beside its output.

    They are filed by the content of the work and of the item, so that a changed one never matches,
    and are stored as MessagePack: the file is never unpickled. It goes when the `with` block
    succeeds. With no output, nothing is kept.
    """

    def __init__(self, output: Path | None, packed_work: bytes, result_type: Any) -> None:
        self._path = journal_path(output) if output else None
        self._packed_work = packed_work
        self._result_type = result_type
        self._resuming = self._path is not None and self._path.exists()
        self._database: sqlite3.Connection | None = None
        self._unsaved: list[tuple[str, bytes]] = []
        self._due = time.monotonic() + SAVE_INTERVAL_S

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if self._database and self._path:
            self._database.close()
            if not failure:
                self._path.unlink(missing_ok=True)

    def find(self, item: object) -> list[Any]:
        """A list of the item's result from an earlier run; empty if it is missing or damaged."""
        if not self._resuming:
            return []
        rows = self._execute("SELECT result FROM results WHERE key = ?", self._key(item))
        try:
            return [msgspec.msgpack.decode(stored, type=self._result_type) for (stored,) in rows]
        except msgspec.DecodeError:
            return []

    def keep(self, item: object, result: object) -> None:
        due = time.monotonic() >= self._due
        if not (self._path and (self._database or due)):
            return
        # A file's name need not be valid text. Such a result is computed again.
        with suppress(UnicodeEncodeError):
            stored = msgspec.msgpack.encode(result, enc_hook=_from_numpy)
            self._unsaved.append((self._key(item), stored))
        if due:
            self._execute("BEGIN")
            while self._unsaved:
                self._execute("INSERT OR REPLACE INTO results VALUES (?, ?)", *self._unsaved.pop())
            self._execute("COMMIT")
            self._due = time.monotonic() + SAVE_INTERVAL_S

    @cached_property
    def _work_key(self) -> str:
        return _fingerprint((__version__, pickle.loads(self._packed_work)))

    def _key(self, item: object) -> str:
        return _fingerprint((self._work_key, item))

    def _execute(self, statement: str, *values: str | bytes) -> list[Any]:
        try:
            if not self._database:
                self._database = sqlite3.connect(str(self._path), isolation_level=None)
                self._database.execute(
                    "CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, result BLOB)"
                )
            return self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise GapFillError(
                f"Cannot keep this run's progress in {self._path}: {error}. "
                "If that file is damaged, delete it and run again."
            ) from error
