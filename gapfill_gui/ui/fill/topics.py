"""What the banners and tasks of the Fill gaps workspace are about."""

from enum import auto

from gapfill_gui.ui.topics import Topic


class FillTopic(Topic):
    ASSEMBLE = auto()
    COMMAND = auto()
    EDIT = auto()
    EXAMPLE = auto()
    ROLE = auto()
    OPEN_NOTES = auto()
    TYPED_FILL = auto()
    GAP_NOTE = auto()
    UNUSED = auto()
    REVIEW = auto()
    BUILD = auto()
    WAITING = auto()
    LOOKUP = auto()
    HINT = auto()
    INTACT = auto()
