"""Algorithm 1 as far as the ensemble: fit the chosen models, and keep the best three."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from gapfill_gui.common.errors import GapFillError, InputError
from gapfill_gui.common.parallel.cores import thread_count
from gapfill_gui.common.parallel.fits import FitFailed, FitFinished, run_fits
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.filling.ensemble.fitting import Fitted, fit_model, score
from gapfill_gui.filling.ensemble.model import MEMBERS, Ensemble, ensemble_weights
from gapfill_gui.filling.ensemble.reports import ModelScore
from gapfill_gui.filling.ensemble.samples import MaskedWindows, split_samples
from gapfill_gui.filling.ensemble.settings import (
    Learner,
    ModelName,
    SearchSettings,
    TrainingSettings,
    ValidationSplit,
)
from gapfill_gui.sequences.types import Record

WAITING = "Waiting"
FAILED = "Failed"
# Set by hand: each worker can take 0.5 GB.
_MOST_WORKERS = 4
_NO_PROBABILITIES = "It has no probabilities; the softmax of its margins stands in."


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """An ensemble with its homologs, settings and every model's results: what a model file holds.

    The ensemble is that of the first protocol that gave one.
    """

    settings: TrainingSettings
    homologs: tuple[Record, ...]
    results: tuple[ModelScore, ...]
    ensemble: Ensemble
    search: SearchSettings = field(default_factory=SearchSettings)


@dataclass(eq=False)
class _Selection:
    """The choice of the best models under one protocol. The others' arrays are let go."""

    split: ValidationSplit
    training: MaskedWindows
    validation: MaskedWindows
    order: Sequence[ModelName]
    best: list[Fitted] = field(default_factory=list)

    def add(self, fitted: Fitted) -> None:
        # Ties go by the paper's order, not by which process finished first.
        self.best = sorted(
            [*self.best, fitted],
            key=lambda each: (-each.scores.confusion.accuracy, self.order.index(each.member.name)),
        )[:MEMBERS]

    def ensemble(self, record: Callable[[ModelScore], None]) -> Ensemble:
        """The best models together. `record` is given their weights and the ensemble's scores."""
        weights = ensemble_weights([each.scores.confusion.accuracy for each in self.best])
        for each, weight in zip(self.best, weights, strict=True):
            name = each.member.name
            note = _NO_PROBABILITIES if name.classifier == Learner.SVC else ""
            record(ModelScore(self.split, name, each.scores, weight=weight, note=note))
        on_training = [each.on_training for each in self.best if each.on_training is not None]
        scores = score(
            self.training,
            self.validation,
            np.tensordot(weights, on_training, axes=1) if on_training else None,
            np.tensordot(weights, [each.on_validation for each in self.best], axes=1),
        )
        record(ModelScore(self.split, None, scores))
        return Ensemble(tuple(each.member for each in self.best), weights)


def _fit_models(
    selections: Sequence[_Selection],
    settings: TrainingSettings,
    progress: Progress,
    record: Callable[[ModelScore], None],
    detailed: bool,
    cores: int,
) -> None:
    """Fit every model under every protocol, and add each to its protocol's selection."""
    wanted = [(selection, name) for selection in selections for name in settings.models]
    workers = min(cores, len(wanted), _MOST_WORKERS)
    if workers > 1:
        # Boosting takes as long as both forests, so it starts first and has any spare cores.
        wanted.sort(key=lambda pair: pair[1].classifier != Learner.BOOSTING)
    threads = [cores // workers] * len(wanted)
    threads[0] += cores % workers
    fits = [
        partial(fit_model, name, each.training, each.validation, settings, count, detailed)
        for (each, name), count in zip(wanted, threads, strict=True)
    ]
    with closing(run_fits(fits, progress, workers, lambda _: "Training models")) as events:
        for event in events:
            selection, name = wanted[event.index]
            if isinstance(event, FitFinished):
                selection.add(event.result)
                record(ModelScore(selection.split, name, event.result.scores))
            elif isinstance(event, FitFailed):
                record(ModelScore(selection.split, name, status=FAILED, note=event.reason))
            else:
                # After its last step a model has still to be scored.
                status = f"Training, {min(event.share, 0.99):.0%}"
                record(ModelScore(selection.split, name, status=status))


def train(
    homologs: Sequence[Record],
    settings: TrainingSettings,
    progress: Progress = UNWATCHED,
    on_result: Callable[[ModelScore], object] = lambda _: None,
    detailed: bool = True,
    cores: int | None = None,
) -> TrainedModel:
    """Fit the chosen models to the homologs' masked windows, and make an ensemble of the best.

    `on_result` is called as each model waits, advances, finishes or fails. A model or a protocol
    that fails keeps a row with the reason; only if all do is it an error.
    """
    results: dict[tuple[ValidationSplit, ModelName | None], ModelScore] = {}

    def record(result: ModelScore) -> None:
        results[result.key] = result
        on_result(result)

    def first_failure() -> str:
        return next(iter(results.values())).note

    selections = []
    for split in (split for split in ValidationSplit if split in settings.splits):
        progress.report(0, 0, "Masking windows")
        try:
            samples = split_samples(homologs, split, settings, progress)
        except InputError as error:
            record(ModelScore(split, None, status=FAILED, note=str(error)))
            continue
        selections.append(_Selection(split, *samples, settings.models))
        for name in settings.models:
            record(ModelScore(split, name, status=WAITING))
    if not selections:
        raise InputError(first_failure())

    _fit_models(selections, settings, progress, record, detailed, cores or thread_count())
    ensembles = [selection.ensemble(record) for selection in selections if selection.best]
    if not ensembles:
        raise GapFillError(f"No model could be trained. {first_failure()}")
    return TrainedModel(settings, tuple(homologs), tuple(results.values()), ensembles[0])
