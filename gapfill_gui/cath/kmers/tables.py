"""The k-mer method's results as tables."""

from collections.abc import Iterable, Iterator

import numpy as np

from gapfill_gui.cath.kmers.study import StudyScore
from gapfill_gui.cath.names import label
from gapfill_gui.common.metrics import Confusion
from gapfill_gui.common.tables import Cell, Column, Table

_SETTING = (
    Column("residue_k", "Residue k", "d"),
    Column("block_k", "Block k", "d"),
    Column("algorithm", "Classifier"),
    Column("protocol", "Measures"),
)
_REPORT = (
    Column("architecture", "Architecture"),
    *(Column(name.lower(), name, ".3f") for name in ("Precision", "Recall", "F1")),
    Column("domains", "Domains", "d", "How many were scored"),
)


def _setting(score: StudyScore) -> list[Cell]:
    features = score.features
    ks = [features.residue_k or None, features.block_k or None]
    return [*ks, score.algorithm.label, score.protocol.label]


def summary_table(scores: Iterable[StudyScore]) -> Table:
    """A row a score, as they come."""

    def cells(score: StudyScore) -> list[Cell]:
        folds, holdout = score.fold_f1, score.holdout
        return [
            *_setting(score),
            *((float(np.mean(folds)), float(np.std(folds))) if folds else (None, None)),
            *((holdout.macro.f1, holdout.accuracy) if holdout else (None, None)),
            score.failure or None,
        ]

    figures = (
        Column("validation_f1", "Validation F1", ".3f", "Macro F1, the mean of the five folds"),
        Column("validation_sd", "SD", ".3f", "Its standard deviation over the folds"),
        Column("holdout_f1", "Holdout F1", ".3f", "Macro F1 on the fifth that no fold saw"),
        Column("holdout_accuracy", "Holdout accuracy", ".3f"),
        Column("note", "Note"),
    )
    return Table((*_SETTING, *figures), map(cells, scores))


def report_table(confusion: Confusion) -> Table:
    """Precision, recall and F1 of each architecture that was scored, and their averages."""
    named = Confusion([label(code) for code in confusion.labels], confusion.counts)
    return Table(_REPORT, [(*row[:4], row[-1]) for row in named.class_table().rows if row[-1]])


def architecture_table(scores: Iterable[StudyScore]) -> Table:
    """The `report_table` of every score, stacked."""

    def rows() -> Iterator[list[Cell]]:
        for score in scores:
            for part, found in (("validation", score.validation), ("holdout", score.holdout)):
                for row in report_table(found).rows if found else ():
                    yield [*_setting(score), part, *row]

    return Table((*_SETTING, Column("scored_on", "Scored on"), *_REPORT), rows())


def confusion_table(scores: Iterable[StudyScore]) -> Table:
    """The holdout's confusion matrices, a row for each cell that is not empty."""

    def rows() -> Iterator[list[Cell]]:
        for score in scores:
            if found := score.holdout:
                for true, given in zip(*found.counts.nonzero(), strict=True):
                    names = label(found.labels[true]), label(found.labels[given])
                    yield [*_setting(score), *names, int(found.counts[true, given])]

    cells = Column("true", "True"), Column("predicted", "Predicted"), Column("domains", "", "d")
    return Table((*_SETTING, *cells), rows())
