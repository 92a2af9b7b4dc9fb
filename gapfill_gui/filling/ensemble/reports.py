"""How each model did, and the tables that say so."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from gapfill_gui.common.metrics import Confusion
from gapfill_gui.common.tables import Cell, Column, Table
from gapfill_gui.filling.ensemble.settings import EXPLANATIONS, TITLES, ModelName, ValidationSplit

ENSEMBLE = "Weighted ensemble"
# Those that the paper reports.
TOP_K = (1, 2, 3, 5)


class CurvePoint(NamedTuple):
    """A learning curve after `step` trees, rounds or epochs. Loss is cross-entropy, in nats."""

    step: int
    training_accuracy: float
    validation_accuracy: float
    training_loss: float
    validation_loss: float


@dataclass(frozen=True, eq=False)
class Scores:
    """How well a model names the validation samples' masked residues.

    A plain fill skips `training_accuracy` and the `curve`.
    """

    confusion: Confusion
    top_k: tuple[float, ...]
    training_accuracy: float | None = None
    curve: tuple[CurvePoint, ...] = ()


@dataclass(frozen=True, eq=False)
class ModelScore:
    """The result of a model, or of the ensemble if `name` is None, under one protocol.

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


def _accuracy(result: ModelScore | None) -> Cell:
    if result is None:
        return None
    return result.scores.confusion.accuracy if result.scores else result.status


def _measures(result: ModelScore | None) -> list[Cell]:
    if result is None or result.scores is None:
        return [None] * len(_MEASURES)
    scores, confusion = result.scores, result.scores.confusion
    return [
        result.weight,
        scores.training_accuracy,
        1 - confusion.accuracy,
        *confusion.macro,
        *confusion.weighted,
        *(scores.top_k[k - 1] for k in TOP_K[1:]),
    ]


def splits_of(results: Iterable[ModelScore]) -> list[ValidationSplit]:
    present = {result.split for result in results}
    return [split for split in ValidationSplit if split in present]


def names_of(results: Iterable[ModelScore]) -> list[ModelName | None]:
    """The rows of `leaderboard`: the ensemble first, if there is one."""
    names = dict.fromkeys(result.name for result in results)
    return sorted(names, key=lambda name: name is not None)


def notes_of(results: Iterable[ModelScore]) -> list[str]:
    return [
        f"{each.title}, {TITLES[each.split].lower()}: {each.note}" for each in results if each.note
    ]


def leaderboard(results: Sequence[ModelScore]) -> Table:
    """The paper's Tables 7 to 9: a row a model, with the protocols' accuracies side by side."""
    splits = splits_of(results)
    by_key = {result.key: result for result in results}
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
    for name in names_of(results):
        row = [by_key.get((split, name)) for split in splits]
        rows.append(
            [
                TITLES[name.classifier] if name else ENSEMBLE,
                TITLES[name.features] if name else None,
                *map(_accuracy, row),
                *(cell for result in row for cell in _measures(result)),
                " ".join(dict.fromkeys(each.note for each in row if each and each.note)),
            ]
        )
    return Table(columns, rows)


_MODEL_COLUMNS = (Column("model", "Model"), Column("protocol", "Protocol"))


def top_k_table(results: Iterable[ModelScore]) -> Table:
    rows = [
        (result.title, TITLES[result.split], k, accuracy)
        for result in results
        if result.scores
        for k, accuracy in enumerate(result.scores.top_k[: TOP_K[-1]], 1)
    ]
    return Table((*_MODEL_COLUMNS, Column("k", "k"), Column("accuracy", "Accuracy", ".4f")), rows)


def curve_table(results: Iterable[ModelScore]) -> Table:
    rows = [
        (result.title, TITLES[result.split], *point)
        for result in results
        if result.scores
        for point in result.scores.curve
    ]
    measures = (Column(name, spec=".4f") for name in CurvePoint._fields[1:])
    return Table((*_MODEL_COLUMNS, Column("step", "Step"), *measures), rows)


def _stacked(results: Iterable[ModelScore], table_of: Callable[[Confusion], Table]) -> Table:
    tables = [(each, table_of(each.scores.confusion)) for each in results if each.scores]
    rows = [(each.title, TITLES[each.split], *row) for each, table in tables for row in table.rows]
    return Table((*_MODEL_COLUMNS, *(tables[0][1].columns if tables else ())), rows)


def class_table(results: Iterable[ModelScore]) -> Table:
    return _stacked(results, lambda confusion: confusion.class_table("Residue"))


def confusion_table(results: Iterable[ModelScore]) -> Table:
    return _stacked(results, Confusion.count_table)


def report_tables(results: Sequence[ModelScore]) -> dict[str, Table]:
    """Every table of a training, by the name of its file."""
    return {
        "leaderboard": leaderboard(results),
        "classes": class_table(results),
        "confusion": confusion_table(results),
        "top-k": top_k_table(results),
        "curves": curve_table(results),
    }
