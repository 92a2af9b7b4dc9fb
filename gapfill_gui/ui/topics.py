"""What banners and background tasks are about. A new one replaces the last on its topic."""

from collections.abc import Hashable
from enum import Enum, auto


class Topic(Enum):
    """Each workspace declares its own topics in a subclass."""


# A topic, with whatever tells apart several banners or tasks that may stand on it together.
TopicKey = Topic | tuple[Topic, Hashable]


class ShellTopic(Topic):
    """Those that arise in any workspace."""

    WRITING = auto()
    OPEN = auto()
    EXPORT = auto()
    EXPORT_FAILURE = auto()
    WINDOW = auto()
    PROJECT = auto()
    AUTOSAVE = auto()
    RECOVERY = auto()
    SAVE = auto()
    MISSING_FILES = auto()
