"""The paper's eight classifiers, fitted by scikit-learn on distinct windows with weights."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from threadpoolctl import threadpool_limits

from gapfill_gui.common.forest import Forest
from gapfill_gui.common.progress import Progress
from gapfill_gui.filling.ensemble.model import project
from gapfill_gui.filling.ensemble.predictors import (
    BoostedTrees,
    DensePredictor,
    Floats,
    Neighbours,
    Predictor,
)
from gapfill_gui.filling.ensemble.samples import CLASSES, MaskedWindows
from gapfill_gui.filling.ensemble.settings import Learner, TrainingSettings

# A predictor as it stood after so many trees, rounds or epochs; the last is the finished one.
Stages = Sequence[tuple[int, Predictor]]

# scikit-learn's own defaults, which are in samples and so need restating for weighted rows.
_EARLY_STOPPING_FROM = 10_000
_EARLY_STOPPING_SHARE = 0.1
_SAMPLES_A_LEAF = 20
# The most bins that scikit-learn's boosting allows.
_MOST_BINS = 255
# The rest are set by hand.
# Unpenalised, a leaf of windows that are all but certain takes a huge step and diverges.
_LEAF_PENALTY = 1.0
_CURVE_POINTS = 12
_REPORT_INTERVAL_S = 0.2


@dataclass(frozen=True)
class TrainingSet:
    """The samples of one fit, the `projection` that makes their features, and its settings."""

    samples: MaskedWindows
    projection: Floats
    settings: TrainingSettings
    progress: Progress
    threads: int = 1

    @cached_property
    def x(self) -> Floats:
        """The features, [sample, feature]."""
        return project(self.samples.windows, self.projection)

    @cached_property
    def class_weights(self) -> Floats:
        """A weight for each distinct sample: all 1, unless rare residues are weighed up."""
        labels = self.samples.labels
        if not self.settings.balance_classes:
            return np.ones(len(labels))
        totals = np.bincount(labels, self.samples.repeats)
        return self.samples.total / np.count_nonzero(totals) / totals[labels]


def _checkpoints(steps: int) -> list[int]:
    """The steps at which a curve is measured: closer together at the start, where it bends."""
    return sorted({*np.geomspace(1, steps, _CURVE_POINTS).round().astype(int).tolist(), steps})


def _neighbours(training: TrainingSet) -> Stages:
    points, point = np.unique(training.x, axis=0, return_inverse=True)
    counts = np.zeros((len(points), CLASSES), np.int32)
    np.add.at(counts, (point, training.samples.labels), training.samples.repeats)
    return [(1, Neighbours(points, counts, np.array(training.settings.neighbours, np.int32)))]


def _decision_tree(training: TrainingSet) -> Stages:
    settings, samples = training.settings, training.samples
    tree = DecisionTreeClassifier(
        max_depth=settings.tree_depth,
        min_samples_split=settings.tree_split,
        random_state=settings.seed,
    )
    # The least size of a split counts rows, so this one tree sees every repeat.
    rows = np.arange(len(samples.labels)).repeat(samples.repeats)
    tree.fit(training.x[rows], samples.labels[rows], training.class_weights[rows])
    return [(1, Forest.from_fitted(tree, tree.classes_, CLASSES))]


def _forest(training: TrainingSet, bootstrap: bool) -> Stages:
    """A random forest or, without `bootstrap`, extra trees. Each tree is shrunk as it is grown."""
    samples, count = training.samples, training.settings.trees
    x = np.asfortranarray(training.x)

    def grow(seed: int) -> Forest:
        repeats: NDArray[np.int64] = samples.repeats
        if bootstrap:
            # Drawn from all the samples, as it would be had the repeats not been merged.
            repeats = np.random.default_rng(seed).multinomial(
                samples.total, repeats / repeats.sum()
            )
        kind = DecisionTreeClassifier if bootstrap else ExtraTreeClassifier
        tree = kind(max_features="sqrt", random_state=seed)
        tree.fit(x, samples.labels, repeats * training.class_weights)
        return Forest.from_fitted(tree, tree.classes_, CLASSES)

    seeds = np.random.default_rng(training.settings.seed).integers(2**31, size=count).tolist()
    trees = []
    threads = Parallel(training.threads, prefer="threads", return_as="generator")
    for tree in threads(delayed(grow)(seed) for seed in seeds):
        trees.append(tree)
        training.progress.report(len(trees), count)
    forest = Forest.joined(trees)
    return [(step, forest.first(step)) for step in _checkpoints(count)]


def _boosting(training: TrainingSet) -> Stages:
    settings, samples = training.settings, training.samples
    stopping: dict[str, Any] = {}
    if samples.total > _EARLY_STOPPING_FROM:
        rng = np.random.default_rng(settings.seed)
        drawn = samples.draw(round(samples.total * _EARLY_STOPPING_SHARE), rng)
        # A residue must stay in the fit to be scored in the check.
        drawn *= np.bincount(samples.labels, samples.repeats - drawn)[samples.labels] > 0
        held, samples = samples.with_repeats(drawn), samples.with_repeats(samples.repeats - drawn)
        stopping = {
            "X_val": project(held.windows, training.projection),
            "y_val": held.labels,
            "sample_weight_val": held.repeats,
        }
    x = project(samples.windows, training.projection)
    model = HistGradientBoostingClassifier(
        max_iter=settings.boosting_rounds,
        learning_rate=settings.learning_rate,
        min_samples_leaf=max(round(_SAMPLES_A_LEAF * len(x) / samples.total), 1),
        max_bins=int(np.clip(max(len(np.unique(column)) for column in x.T), 2, _MOST_BINS)),
        l2_regularization=_LEAF_PENALTY,
        early_stopping=bool(stopping),
        random_state=settings.seed,
    )

    def fit() -> None:
        # OpenMP's limit belongs to the thread that sets it.
        with threadpool_limits(training.threads):
            model.fit(x, samples.labels, samples.repeats, **stopping)

    # The fit reports nothing, so it runs on another thread while this one counts its rounds.
    with ThreadPoolExecutor(1) as pool:
        fitting = pool.submit(fit)
        while wait([fitting], timeout=_REPORT_INTERVAL_S).not_done:
            training.progress.report(getattr(model, "n_iter_", 0), settings.boosting_rounds)
    fitting.result()
    boosted = BoostedTrees.from_fitted(model)
    return [(step, boosted.first(step)) for step in _checkpoints(boosted.rounds)]


def _linear(training: TrainingSet, model: Any) -> Stages:
    """Fit `model` on standardised features, and fold the scaling into its weights."""
    samples = training.samples
    scaler = StandardScaler().fit(training.x.astype(float), sample_weight=samples.repeats)
    weights = samples.repeats * training.class_weights
    model.fit(scaler.transform(training.x.astype(float)), samples.labels, sample_weight=weights)
    slopes = model.coef_.T / scaler.scale_[:, None]
    layer = np.vstack([slopes, model.intercept_ - scaler.mean_ @ slopes])
    return [(1, DensePredictor.from_fitted([layer], model.classes_))]


def _logistic(training: TrainingSet) -> Stages:
    return _linear(training, LogisticRegression(max_iter=training.settings.logistic_steps))


def _svc(training: TrainingSet) -> Stages:
    # It has margins and no probabilities; their softmax ranks the residues in the same order.
    return _linear(training, LinearSVC(dual=False, random_state=training.settings.seed))


def _has_converged(model: MLPClassifier) -> bool:
    """The rule by which scikit-learn's `fit` stops, which `partial_fit` does not apply."""
    earlier, lately = np.split(model.loss_curve_, [-model.n_iter_no_change - 1])
    return len(earlier) > 0 and lately.min() > earlier.min() - model.tol


def _neural_network(training: TrainingSet) -> Stages:
    settings, samples = training.settings, training.samples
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
        for each in (training.x, samples.labels, (samples.repeats / copies).astype(np.float32))
    )
    classes = np.unique(samples.labels)
    stages, checkpoints = [], _checkpoints(settings.epochs)
    for epoch in range(1, settings.epochs + 1):
        model.partial_fit(x, labels, sample_weight=weights, classes=classes)
        training.progress.report(epoch, settings.epochs)
        converged = _has_converged(model)
        if converged or epoch in checkpoints:
            layers = list(map(np.vstack, zip(model.coefs_, model.intercepts_, strict=True)))
            stages.append((epoch, DensePredictor.from_fitted(layers, classes)))
        if converged:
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
