"""Algorithm 1 as far as the ensemble: fit the chosen models, and keep the best three."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, repeat

import numpy as np

from gapfill_gui.common.errors import GapFillError, InputError
from gapfill_gui.common.parallel.cores import thread_count
from gapfill_gui.common.parallel.processes import Failed, Finished, run_killable_jobs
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

WAITING, FAILED = "Waiting", "Failed"
# Each worker can take 0.5 GB.
_MOST_WORKERS = 4
_NO_PROBABILITIES = "It has no probabilities; the softmax of its margins stands in."


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """All that a model file holds. The ensemble is that of the first protocol that gave one."""

    settings: TrainingSettings
    homologs: tuple[Record, ...]
    standings: tuple[ModelScore, ...]
    ensemble: Ensemble
    search: SearchSettings = field(default_factory=SearchSettings)


@dataclass(eq=False)
class _Contest:
    """One protocol's samples, and its best models so far: the others' arrays are let go."""

    split: ValidationSplit
    training: MaskedWindows
    validation: MaskedWindows
    order: Sequence[ModelName]
    best: list[Fitted] = field(default_factory=list)

    def enter(self, fitted: Fitted) -> None:
        # Ties go by the paper's order, not by which process finished first.
        self.best = sorted(
            [*self.best, fitted],
            key=lambda each: (-each.scores.confusion.accuracy, self.order.index(each.member.name)),
        )[:MEMBERS]

    def close(self, announce: Callable[[ModelScore], None]) -> Ensemble:
        weights = ensemble_weights([each.scores.confusion.accuracy for each in self.best])
        for each, weight in zip(self.best, weights, strict=True):
            name = each.member.name
            note = _NO_PROBABILITIES if name.classifier == Learner.SVC else ""
            announce(ModelScore(self.split, name, each.scores, weight=weight, note=note))
        seen = [each.on_training for each in self.best if each.on_training is not None]
        scores = score(
            self.training,
            self.validation,
            np.tensordot(weights, seen, axes=1) if seen else None,
            np.tensordot(weights, [each.on_validation for each in self.best], axes=1),
        )
        announce(ModelScore(self.split, None, scores))
        return Ensemble(tuple(each.member for each in self.best), weights)


def train(
    homologs: Sequence[Record],
    settings: TrainingSettings,
    progress: Progress = UNWATCHED,
    on_standing: Callable[[ModelScore], object] = lambda _: None,
    detailed: bool = True,
    cores: int | None = None,
) -> TrainedModel:
    """`on_standing` hears of each model as it waits, advances, finishes or fails.

    A model or a protocol that fails keeps a row with the reason; only if all do is it an error.
    """
    standings: dict[tuple[ValidationSplit, ModelName | None], ModelScore] = {}

    def announce(standing: ModelScore) -> None:
        standings[standing.key] = standing
        on_standing(standing)

    contests = []
    for split in (split for split in ValidationSplit if split in settings.splits):
        progress.report(0, 0, "Masking windows")
        try:
            samples = split_samples(homologs, split, settings, progress)
        except InputError as error:
            announce(ModelScore(split, None, status=FAILED, note=str(error)))
            continue
        contests.append(_Contest(split, *samples, settings.models))
        for name in settings.models:
            announce(ModelScore(split, name, status=WAITING))

    entries = [(contest, name) for contest in contests for name in settings.models]
    cores = cores or thread_count()
    workers = max(min(cores, len(entries), _MOST_WORKERS), 1)
    if workers > 1:
        # Boosting takes as long as both forests, so it starts first and has any spare cores.
        entries.sort(key=lambda entry: entry[1].classifier != Learner.BOOSTING)
    each, spare = divmod(cores, workers)
    threads = chain([each + spare], repeat(each))
    jobs = [
        partial(fit_model, name, contest.training, contest.validation, settings, count, detailed)
        for (contest, name), count in zip(entries, threads, strict=False)
    ]
    percents = [0] * len(jobs)
    with closing(run_killable_jobs(jobs, progress, workers)) as stream:
        for news in stream:
            contest, name = entries[news.index]
            standing = ModelScore(contest.split, name)
            percents[news.index] = 100
            if isinstance(news, Finished):
                contest.enter(news.result)
                announce(replace(standing, scores=news.result.scores))
            elif isinstance(news, Failed):
                announce(replace(standing, status=FAILED, note=news.reason))
            else:
                percents[news.index] = min(100 * news.done // news.total, 99)
                announce(replace(standing, status=f"Training, {percents[news.index]}%"))
            progress.report(sum(percents) // len(jobs), 100, "Training models")

    ensembles = [contest.close(announce) for contest in contests if contest.best]
    if not ensembles:
        reason = next(iter(standings.values())).note
        raise GapFillError(f"No model could be trained. {reason}") if jobs else InputError(reason)
    return TrainedModel(settings, tuple(homologs), tuple(standings.values()), ensembles[0])
