"""Runs jobs off the GUI thread and hands their progress and results back to it."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from gapfill_gui.common.errors import OUT_OF_MEMORY, Cancelled, GapFillError, is_out_of_memory
from gapfill_gui.common.progress import Progress

THREAD_NAME = "gapfill-task"
_REFRESH_MS = 100
_log = logging.getLogger(__name__)


def describe(error: BaseException) -> str:
    """A failure in words for the user. The traceback of an unforeseen one goes to the log."""
    if isinstance(error, GapFillError):
        return str(error)
    if is_out_of_memory(error):
        return OUT_OF_MEMORY
    _log.error("Unexpected failure", exc_info=error)
    return f"GapFill could not finish this, through a fault of its own ({error!r})."


class TaskProgress(Progress):
    """What a job is given. The window polls it, so reporting costs the job next to nothing."""

    def __init__(self) -> None:
        super().__init__(self._note)
        self.latest = (0, 0, "")
        self._published: deque[Any] = deque()

    def _note(self, done: int, total: int, message: str) -> None:
        self.latest = (done, total, message)

    def publish(self, item: Any) -> None:
        """Hand over a partial result."""
        self._published.append(item)

    def take_published(self) -> list[Any]:
        return [self._published.popleft() for _ in range(len(self._published))]


Job = Callable[[TaskProgress], Any]


@dataclass(eq=False)
class Task:
    """A job and its callbacks, which run on the GUI thread. One without a title runs unseen."""

    title: str
    job: Job
    on_done: Callable[[Any], object]
    on_error: Callable[[str], object] = _log.error
    on_partial: Callable[[list[Any]], object] | None = None
    on_cancel: Callable[[], object] | None = None
    progress: TaskProgress = field(default_factory=TaskProgress)

    def deliver_partial(self) -> None:
        if self.on_partial and (items := self.progress.take_published()):
            self.on_partial(items)


class Runner(QObject):
    """At most one task a key: a task that was replaced or cancelled is never heard from again."""

    changed = Signal()
    _ended = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._tasks: dict[Hashable, Task] = {}
        self._threads: list[threading.Thread] = []
        self._ended.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        self._timer = QTimer(self, interval=_REFRESH_MS)
        self._timer.timeout.connect(self._refresh)

    @property
    def tasks(self) -> dict[Hashable, Task]:
        """The running tasks, oldest first."""
        return dict(self._tasks)

    @property
    def idle(self) -> bool:
        return not self._tasks

    def start(self, key: Hashable, task: Task) -> None:
        self.discard(key)
        self._tasks[key] = task
        # Not an executor's threads: those hold up the exit until a fit that cannot stop has ended.
        thread = threading.Thread(
            target=self._work, args=(key, task), name=THREAD_NAME, daemon=True
        )
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        thread.start()
        if not self._timer.isActive():
            self._timer.start()

    def discard(self, key: Hashable) -> Task | None:
        """Stop a task without calling it back."""
        task = self._tasks.pop(key, None)
        if task:
            task.progress.cancel()
        return task

    def cancel(self, key: Hashable) -> None:
        """Stop a task, keeping what it has published."""
        if task := self.discard(key):
            task.deliver_partial()
            if task.on_cancel:
                task.on_cancel()
            self.changed.emit()

    def shut_down(self, patience_s: float = 10.0) -> None:
        for key in self.tasks:
            self.discard(key)
        deadline = time.monotonic() + patience_s
        for thread in self._threads:
            thread.join(max(0.0, deadline - time.monotonic()))

    def _work(self, key: Hashable, task: Task) -> None:
        result = failure = None
        try:
            result = task.job(task.progress)
        except Cancelled:
            task.progress.cancel()
        except Exception as error:
            failure = describe(error)
        self._ended.emit((key, task, result, failure))

    def _finish(self, ending: tuple[Hashable, Task, Any, str | None]) -> None:
        key, task, result, failure = ending
        if self._tasks.get(key) is not task:
            return
        if task.progress.cancelled:
            self.cancel(key)
            return
        del self._tasks[key]
        task.deliver_partial()
        if failure is None:
            task.on_done(result)
        else:
            task.on_error(failure)
        self.changed.emit()

    def _refresh(self) -> None:
        for key, task in self.tasks.items():
            if self._tasks.get(key) is task:
                task.deliver_partial()
        if self.idle:
            self._timer.stop()
        self.changed.emit()
