"""Answers that are worked out in the background the first time that a view asks for them."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from gapfill_gui.ui.fill.topics import FillTopic
from gapfill_gui.ui.workspace import Workspace

Answer = TypeVar("Answer")
Question = tuple[Any, ...]

STOPPED = "Stopped before it finished."


@dataclass(frozen=True)
class Reply(Generic[Answer]):
    """An answer, or why there is none, or neither while it is being worked out."""

    answer: Answer | None = None
    failure: str = ""
    pending: bool = False


PENDING: Reply[Any] = Reply(pending=True)


class Lookup(Generic[Answer]):
    """Files each answer under the whole of its question, so that none can be shown for another.

    Questions are compared, not hashed: they hold big tuples that are nearly always the same object.
    """

    def __init__(
        self,
        workspace: Workspace,
        title: str,
        work: Callable[..., Answer],
        on_reply: Callable[[], object],
        keep: int = 32,
    ) -> None:
        """`work` takes the parts of a question and then a progress object."""
        self._workspace, self._title, self._work, self._on_reply = workspace, title, work, on_reply
        self._key = FillTopic.LOOKUP, self
        self._replies: deque[tuple[Question, Reply[Answer]]] = deque(maxlen=keep)
        self._asked: Question | None = None

    def ask(self, *question: Any) -> Reply[Answer]:
        """A new question takes the place of one that is still being worked on."""
        if reply := self.known(*question):
            return reply
        if question != self._asked or not self._workspace.is_running(self._key):
            self._asked = question
            self._workspace.run(
                self._key,
                self._title,
                lambda progress: self._work(*question, progress),
                on_done=lambda answer: self._file(question, Reply(answer)),
                on_error=lambda failure: self._file(question, Reply(failure=failure)),
                on_cancel=lambda: self._file(question, Reply(failure=STOPPED)),
            )
        return PENDING

    def known(self, *question: Any) -> Reply[Answer] | None:
        return next((reply for asked, reply in self._replies if asked == question), None)

    def answered(self) -> list[tuple[Question, Answer]]:
        return [(asked, reply.answer) for asked, reply in self._replies if reply.answer]

    def forget_failures(self) -> None:
        for failed in [each for each in self._replies if each[1].failure]:
            self._replies.remove(failed)

    def _file(self, question: Question, reply: Reply[Answer]) -> None:
        self._asked = None
        self._replies.appendleft((question, reply))
        self._on_reply()
