"""What the banners and tasks of the Classify workspace are about."""

from enum import auto

from gapfill_gui.ui.topics import Topic


class ClassifyTopic(Topic):
    CHAIN = auto()
    EDIT = auto()
    MODEL = auto()
    BATCH = auto()
    UNFINISHED = auto()
    LANGUAGE_MODEL = auto()
