"""How each model did, and the tables that say so."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from gapfill_gui.common.metrics import Confusion
from gapfill_gui.common.tables import Cell, Column, Table
from gapfill_gui.filling.ensemble.settings import EXPLANATIONS, TITLES, ModelName, ValidationSplit

ENSEMBLE = "Weighted ensemble"
TOP_K = (1, 2, 3, 5)


class CurvePoint(NamedTuple):
    """After `step` trees, rounds or epochs. Loss is the mean cross-entropy in nats."""

    step: int
    training_accuracy: float
    validation_accuracy: float
    training_loss: float
    validation_loss: float


@dataclass(frozen=True, eq=False)
class Scores:
    """On the validation samples, but for `training_accuracy`, which a plain fill skips."""

    confusion: Confusion
    top_k: tuple[float, ...]
    training_accuracy: float | None = None
    curve: tuple[CurvePoint, ...] = ()


@dataclass(frozen=True, eq=False)
class ModelScore:
    """A model, or the ensemble if `name` is None, under one protocol.

    It has `scores` once it has finished, and otherwise a `status` of a word or two, which a `note`
    may explain. `weight` is its part in the ensemble.
    """

    split: ValidationSplit
    name: ModelName | None
    scores: Scores | None = None
    status: str = ""
    weight: float | None = None
    note: str = ""

    @property
    def key(self) -> tuple[ValidationSplit, ModelName | None]:
        return self.split, self.name

    @property
    def title(self) -> str:
        return str(self.name or ENSEMBLE)


_MEASURES = (
    Column("weight", "Weight", ".4f", "Its part in the ensemble of the three best models"),
    Column("training_accuracy", "Training accuracy", ".4f"),
    Column("error", "Error", ".4f", "One less the accuracy"),
    Column("macro_precision", "Macro precision", ".4f", "Each of the 20 residues counts equally"),
    Column("macro_recall", "Macro recall", ".4f"),
    Column("macro_f1", "Macro F1", ".4f"),
    Column("weighted_precision", "Weighted precision", ".4f", "Common residues count for more"),
    Column("weighted_recall", "Weighted recall", ".4f"),
    Column("weighted_f1", "Weighted F1", ".4f"),
    *(
        Column(f"top_{k}", f"Top {k}", ".4f", f"The true residue is among the likeliest {k}")
        for k in TOP_K[1:]
    ),
)


def _accuracy(standing: ModelScore | None) -> Cell:
    if standing is None:
        return None
    return standing.scores.confusion.accuracy if standing.scores else standing.status


def _measures(standing: ModelScore | None) -> list[Cell]:
    if standing is None or standing.scores is None:
        return [None] * len(_MEASURES)
    scores, confusion = standing.scores, standing.scores.confusion
    return [
        standing.weight,
        scores.training_accuracy,
        1 - confusion.accuracy,
        *confusion.macro,
        *confusion.weighted,
        *(scores.top_k[k - 1] for k in TOP_K[1:]),
    ]


def splits_of(standings: Iterable[ModelScore]) -> list[ValidationSplit]:
    present = {standing.split for standing in standings}
    return [split for split in ValidationSplit if split in present]


def names_of(standings: Iterable[ModelScore]) -> list[ModelName | None]:
    """The rows of `leaderboard`: the ensemble first, if there is one."""
    return sorted(dict.fromkeys(standing.name for standing in standings), key=bool)


def notes_of(standings: Iterable[ModelScore]) -> list[str]:
    return [
        f"{each.title}, {TITLES[each.split].lower()}: {each.note}"
        for each in standings
        if each.note
    ]


def leaderboard(standings: Sequence[ModelScore]) -> Table:
    """The paper's Tables 7 to 9: a row a model, with the protocols' accuracies side by side."""
    splits = splits_of(standings)
    by_key = {standing.key: standing for standing in standings}
    columns = [
        Column("model", "Model"),
        Column("features", "Features"),
        *(
            Column(f"{split}_accuracy", TITLES[split], ".4f", f"Accuracy. {EXPLANATIONS[split]}")
            for split in splits
        ),
        *(
            replace(
                measure,
                name=f"{split}_{measure.name}",
                title=f"{measure.title} ({split})" if len(splits) > 1 else measure.title,
            )
            for split in splits
            for measure in _MEASURES
        ),
        Column("note", "Note"),
    ]
    rows = []
    for name in names_of(standings):
        row = [by_key.get((split, name)) for split in splits]
        rows.append(
            [
                TITLES[name.classifier] if name else ENSEMBLE,
                TITLES[name.features] if name else None,
                *map(_accuracy, row),
                *(cell for standing in row for cell in _measures(standing)),
                " ".join(dict.fromkeys(each.note for each in row if each and each.note)),
            ]
        )
    return Table(columns, rows)


_WHOSE = (Column("model", "Model"), Column("protocol", "Protocol"))


def top_k_table(standings: Iterable[ModelScore]) -> Table:
    rows = [
        (standing.title, TITLES[standing.split], k, accuracy)
        for standing in standings
        if standing.scores
        for k, accuracy in enumerate(standing.scores.top_k[: TOP_K[-1]], 1)
    ]
    return Table((*_WHOSE, Column("k", "k"), Column("accuracy", "Accuracy", ".4f")), rows)


def curve_table(standings: Iterable[ModelScore]) -> Table:
    rows = [
        (standing.title, TITLES[standing.split], *point)
        for standing in standings
        if standing.scores
        for point in standing.scores.curve
    ]
    measures = (Column(name, spec=".4f") for name in CurvePoint._fields[1:])
    return Table((*_WHOSE, Column("step", "Step"), *measures), rows)


def _stacked(standings: Iterable[ModelScore], table_of: Callable[[Confusion], Table]) -> Table:
    tables = [(each, table_of(each.scores.confusion)) for each in standings if each.scores]
    rows = [(who.title, TITLES[who.split], *row) for who, table in tables for row in table.rows]
    return Table((*_WHOSE, *(tables[0][1].columns if tables else ())), rows)


def class_table(standings: Iterable[ModelScore]) -> Table:
    return _stacked(standings, lambda confusion: confusion.class_table("Residue"))


def confusion_table(standings: Iterable[ModelScore]) -> Table:
    return _stacked(standings, Confusion.count_table)


def report_tables(standings: Sequence[ModelScore]) -> dict[str, Table]:
    """Every table of a training, by the name of its file."""
    return {
        "leaderboard": leaderboard(standings),
        "classes": class_table(standings),
        "confusion": confusion_table(standings),
        "top-k": top_k_table(standings),
        "curves": curve_table(standings),
    }
