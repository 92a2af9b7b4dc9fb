"""What the banners and tasks of the Models workspace are about."""

from enum import auto

from gapfill_gui.ui.topics import Topic


class ModelsTopic(Topic):
    MODEL = auto()
    HOMOLOGS = auto()
    TRAIN = auto()
    SELF_TEST = auto()
    KMER_DATA = auto()
    KMER_SCORES = auto()
    KMER_MODEL = auto()
