"""The offers to recover the work of windows that did not close properly."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

from gapfill_gui.ui.shell.autosave import RecoveryFile
from gapfill_gui.ui.topics import ShellTopic
from gapfill_gui.ui.widgets.controls import Slot
from gapfill_gui.ui.widgets.messages import MessageArea

_MOST_SHOWN = 3


class RecoveryOffers(MessageArea):
    """They stand above the workspaces, so that nothing that is opened meanwhile can hide them.

    One that is dismissed, or left unanswered, is made again at the next start.
    """

    def __init__(self, recover: Callable[[RecoveryFile], object], on_change: Slot) -> None:
        super().__init__()
        self._recover, self._on_change = recover, on_change
        # Each copy, newest first, with the project that it belongs to.
        self._held: dict[RecoveryFile, Path | None] = {}
        self._layout.setContentsMargins(10, 10, 10, 0)

    def look_for_abandoned(self) -> None:
        self._held |= {copy: copy.project_path() for copy in RecoveryFile.claim_abandoned()}
        self.show_offers()

    def has_changes_to(self, project: Path | None) -> bool:
        return project is not None and project.resolve() in self._held.values()

    def show_offers(self, first: Path | None = None) -> None:
        """The newest few, beginning with those of the project at `first`."""
        wanted = first.resolve() if first else None
        copies = sorted(self._held, key=lambda copy: not wanted or self._held[copy] != wanted)
        self.clear()
        for copy in copies[:_MOST_SHOWN]:
            project = self._held[copy]
            work = f"changes to “{project.stem}”" if project else "work"
            when = datetime.fromtimestamp(copy.written_at)
            self.warning(
                f"GapFill did not close properly. It kept your unsaved {work} "
                f"from {when:%d %B at %H:%M}.",
                (ShellTopic.RECOVERY, copy),
                {"Recover": partial(self._recover, copy), "Discard": partial(self._discard, copy)},
            )
        self._on_change()

    def withdraw(self, copy: RecoveryFile) -> None:
        self._held.pop(copy, None)
        self.show_offers()

    def release(self) -> None:
        for copy in self._held:
            copy.release()

    def _discard(self, copy: RecoveryFile) -> None:
        copy.discard()
        copy.release()
        self.withdraw(copy)
