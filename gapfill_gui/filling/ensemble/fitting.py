"""Fitting and measuring one model: the work that a worker process is given."""

import warnings
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import threadpool_limits

from gapfill_gui.common.metrics import Confusion, top_k_accuracy
from gapfill_gui.common.progress import Progress
from gapfill_gui.filling.ensemble.model import Member, projection_for
from gapfill_gui.filling.ensemble.predictors import Floats
from gapfill_gui.filling.ensemble.reports import CurvePoint, Scores
from gapfill_gui.filling.ensemble.samples import MaskedWindows
from gapfill_gui.filling.ensemble.settings import ModelName, TrainingSettings
from gapfill_gui.sequences.residues import ALPHABET

if TYPE_CHECKING:
    from gapfill_gui.filling.ensemble.classifiers import Stages

# Both are set by hand. A curve is measured on so many samples of each side.
_CURVE_SAMPLES = 3000
# A forest gives some residues no vote at all, whose loss would be infinite.
_LEAST_PROBABILITY = 1e-6


@dataclass(frozen=True, eq=False)
class Fitted:
    """A model with its probabilities for the samples, from which the ensemble's are mixed."""

    member: Member
    scores: Scores
    on_validation: Floats
    on_training: Floats | None


def _accuracy(probabilities: Floats, samples: MaskedWindows) -> float:
    right = probabilities.argmax(axis=1) == samples.labels
    return float(np.average(right, weights=samples.repeats))


def _loss(probabilities: Floats, samples: MaskedWindows) -> float:
    """The mean cross-entropy, in nats."""
    given = probabilities[np.arange(len(probabilities)), samples.labels]
    return float(np.average(-np.log(given.clip(_LEAST_PROBABILITY)), weights=samples.repeats))


def score(
    training: MaskedWindows,
    validation: MaskedWindows,
    on_training: Floats | None,
    on_validation: Floats,
) -> Scores:
    """A model's scores, from its probabilities for the training and the validation samples."""
    true, repeats = validation.labels, validation.repeats
    return Scores(
        Confusion.of(tuple(ALPHABET), true, on_validation.argmax(axis=1), repeats),
        top_k_accuracy(on_validation, true, repeats),
        None if on_training is None else _accuracy(on_training, training),
    )


def _curve(
    member: Member, stages: "Stages", training: MaskedWindows, validation: MaskedWindows
) -> tuple[CurvePoint, ...]:
    rng = np.random.default_rng(0)
    sides = [side.with_repeats(side.draw(_CURVE_SAMPLES, rng)) for side in (training, validation)]
    points = []
    for step, predictor in stages:
        staged = replace(member, predictor=predictor)
        given = [staged.predict(side.windows) for side in sides]
        points.append(CurvePoint(step, *map(_accuracy, given, sides), *map(_loss, given, sides)))
    return tuple(points)


def fit_model(
    name: ModelName,
    training: MaskedWindows,
    validation: MaskedWindows,
    settings: TrainingSettings,
    threads: int,
    detailed: bool,
    progress: Progress,
) -> Fitted:
    """Fit one model on the training samples, and score it on the validation samples.

    `detailed` adds the training accuracy and the curves, which a fill has no use for.
    """
    progress.report(0, 1)
    from gapfill_gui.filling.ensemble.classifiers import FITS, TrainingSet

    projection = projection_for(name.features, training, settings.components)
    # The matrices are too small for BLAS threads to pay; the fits that gain take their own.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        stages = FITS[name.classifier](
            TrainingSet(training, projection, settings, progress, threads)
        )
        member = Member(name, projection, stages[-1][1])
        on_validation = member.predict(validation.windows)
        if not np.isfinite(on_validation).all():
            raise ValueError("The fit diverged.")
        on_training = member.predict(training.windows) if detailed else None
        scores = score(training, validation, on_training, on_validation)
        if detailed and len(stages) > 1:
            scores = replace(scores, curve=_curve(member, stages, training, validation))
    return Fitted(member, scores, on_validation, on_training)
