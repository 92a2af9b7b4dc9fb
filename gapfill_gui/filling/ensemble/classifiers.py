"""The paper's eight classifiers, fitted by scikit-learn on distinct windows with weights."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from threadpoolctl import threadpool_limits

from gapfill_gui.common.progress import Progress
from gapfill_gui.filling.ensemble.model import project
from gapfill_gui.filling.ensemble.predictors import (
    BoostedTrees,
    DensePredictor,
    Floats,
    Neighbours,
    Predictor,
    Trees,
)
from gapfill_gui.filling.ensemble.samples import CLASSES, MaskedWindows
from gapfill_gui.filling.ensemble.settings import Learner, TrainingSettings

# A predictor as it stood after so many trees, rounds or epochs; the last is the finished one.
Stages = Sequence[tuple[int, Predictor]]

# scikit-learn's own defaults, which are in samples and so need restating for weighted rows.
_EARLY_STOPPING_FROM, _EARLY_STOPPING_SHARE, _SAMPLES_A_LEAF = 10_000, 0.1, 20


@dataclass(frozen=True)
class TrainingSet:
    """What one fit is given."""

    samples: MaskedWindows
    projection: Floats
    settings: TrainingSettings
    progress: Progress
    threads: int = 1

    @cached_property
    def x(self) -> Floats:
        return project(self.samples.windows, self.projection)

    @cached_property
    def class_weights(self) -> Floats:
        """For each distinct sample; all 1 unless rare residues are weighed up."""
        labels = self.samples.labels
        if not self.settings.balance_classes:
            return np.ones(len(labels))
        totals = np.bincount(labels, self.samples.repeats)
        return self.samples.total / np.count_nonzero(totals) / totals[labels]


def _checkpoints(steps: int) -> list[int]:
    """Closer together at the start, where a curve bends."""
    return sorted({*np.geomspace(1, steps, 12).round().astype(int).tolist(), steps})


def _neighbours(lesson: TrainingSet) -> Stages:
    points, point = np.unique(lesson.x, axis=0, return_inverse=True)
    counts = np.zeros((len(points), CLASSES), np.int32)
    np.add.at(counts, (point, lesson.samples.labels), lesson.samples.repeats)
    return [(1, Neighbours(points, counts, np.array(lesson.settings.neighbours, np.int32)))]


def _decision_tree(lesson: TrainingSet) -> Stages:
    settings, samples = lesson.settings, lesson.samples
    tree = DecisionTreeClassifier(
        max_depth=settings.tree_depth,
        min_samples_split=settings.tree_split,
        random_state=settings.seed,
    )
    # The least size of a split counts rows, so this one tree sees every repeat.
    rows = np.arange(len(samples.labels)).repeat(samples.repeats)
    tree.fit(lesson.x[rows], samples.labels[rows], lesson.class_weights[rows])
    return [(1, Trees.from_fitted(tree))]


def _forest(lesson: TrainingSet, bootstrap: bool) -> Stages:
    samples, count = lesson.samples, lesson.settings.trees
    x = np.asfortranarray(lesson.x)

    def grow(seed: int) -> Trees:
        repeats: NDArray[np.int64] = samples.repeats
        if bootstrap:
            # Drawn from all the samples, as it would be had the repeats not been merged.
            repeats = np.random.default_rng(seed).multinomial(
                samples.total, repeats / repeats.sum()
            )
        kind = DecisionTreeClassifier if bootstrap else ExtraTreeClassifier
        tree = kind(max_features="sqrt", random_state=seed)
        return Trees.from_fitted(tree.fit(x, samples.labels, repeats * lesson.class_weights))

    seeds = np.random.default_rng(lesson.settings.seed).integers(2**31, size=count).tolist()
    trees = []
    with ThreadPoolExecutor(lesson.threads) as pool:
        for tree in pool.map(grow, seeds):
            trees.append(tree)
            lesson.progress.report(len(trees), count)
    forest = Trees.joined(trees)
    return [(step, forest.first(step)) for step in _checkpoints(count)]


def _boosting(lesson: TrainingSet) -> Stages:
    settings, samples = lesson.settings, lesson.samples
    stopping: dict[str, Any] = {}
    if samples.total > _EARLY_STOPPING_FROM:
        rng = np.random.default_rng(settings.seed)
        drawn = samples.draw(round(samples.total * _EARLY_STOPPING_SHARE), rng)
        # A residue must stay in the fit to be scored in the check.
        drawn *= np.bincount(samples.labels, samples.repeats - drawn)[samples.labels] > 0
        held, samples = samples.with_repeats(drawn), samples.with_repeats(samples.repeats - drawn)
        stopping = {
            "X_val": project(held.windows, lesson.projection),
            "y_val": held.labels,
            "sample_weight_val": held.repeats,
        }
    x = project(samples.windows, lesson.projection)
    model = HistGradientBoostingClassifier(
        max_iter=settings.boosting_rounds,
        learning_rate=settings.learning_rate,
        min_samples_leaf=max(round(_SAMPLES_A_LEAF * len(x) / samples.total), 1),
        max_bins=int(np.clip(max(len(np.unique(column)) for column in x.T), 2, 255)),
        # Unpenalised, a leaf of windows that are all but certain takes a huge step and diverges.
        l2_regularization=1.0,
        early_stopping=bool(stopping),
        random_state=settings.seed,
    )

    def fit() -> None:
        # OpenMP's limit belongs to the thread that sets it.
        with threadpool_limits(lesson.threads):
            model.fit(x, samples.labels, samples.repeats, **stopping)

    with ThreadPoolExecutor(1) as pool:
        fitting = pool.submit(fit)
        while wait([fitting], timeout=0.2).not_done:
            lesson.progress.report(getattr(model, "n_iter_", 0), settings.boosting_rounds)
    fitting.result()
    boosted = BoostedTrees.from_fitted(model)
    return [(step, boosted.first(step)) for step in _checkpoints(boosted.rounds)]


def _linear(lesson: TrainingSet, model: Any) -> Stages:
    samples = lesson.samples
    scaler = StandardScaler().fit(lesson.x.astype(float), sample_weight=samples.repeats)
    weights = samples.repeats * lesson.class_weights
    model.fit(scaler.transform(lesson.x.astype(float)), samples.labels, sample_weight=weights)
    slopes = model.coef_.T / scaler.scale_[:, None]
    layer = np.vstack([slopes, model.intercept_ - scaler.mean_ @ slopes])
    return [(1, DensePredictor.from_fitted([layer], model.classes_))]


def _logistic(lesson: TrainingSet) -> Stages:
    return _linear(lesson, LogisticRegression(max_iter=lesson.settings.logistic_steps))


def _svc(lesson: TrainingSet) -> Stages:
    # It has margins and no probabilities; their softmax ranks the residues in the same order.
    return _linear(lesson, LinearSVC(dual=False, random_state=lesson.settings.seed))


def _neural_network(lesson: TrainingSet) -> Stages:
    settings, samples = lesson.settings, lesson.samples
    model = MLPClassifier(
        (settings.first_layer, settings.second_layer),
        activation="tanh",
        # An integer would be seeded afresh, and shuffle alike, in every epoch.
        random_state=np.random.RandomState(settings.seed),
    )
    # A row that weighs as much as hundreds would swamp its batch, so it is shared among copies.
    copies = np.ceil(np.sqrt(samples.repeats)).astype(int)
    x, labels, weights = (
        each.repeat(copies, axis=0)
        for each in (lesson.x, samples.labels, (samples.repeats / copies).astype(np.float32))
    )
    classes = np.unique(samples.labels)
    stages, checkpoints = [], _checkpoints(settings.epochs)
    for epoch in range(1, settings.epochs + 1):
        model.partial_fit(x, labels, sample_weight=weights, classes=classes)
        lesson.progress.report(epoch, settings.epochs)
        earlier, lately = np.split(model.loss_curve_, [-model.n_iter_no_change - 1])
        settled = len(earlier) and lately.min() > earlier.min() - model.tol
        if settled or epoch in checkpoints:
            layers = list(map(np.vstack, zip(model.coefs_, model.intercepts_, strict=True)))
            stages.append((epoch, DensePredictor.from_fitted(layers, classes)))
        if settled:
            break
    return stages


FITS: dict[Learner, Callable[[TrainingSet], Stages]] = {
    Learner.KNN: _neighbours,
    Learner.TREE: _decision_tree,
    Learner.FOREST: partial(_forest, bootstrap=True),
    Learner.EXTRA_TREES: partial(_forest, bootstrap=False),
    Learner.BOOSTING: _boosting,
    Learner.LOGISTIC: _logistic,
    Learner.SVC: _svc,
    Learner.MLP: _neural_network,
}
