"""Our arrays must predict what scikit-learn does, and weighted rows what repeated ones do."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from gapfill_gui.common.forest import Forest
from gapfill_gui.common.progress import UNWATCHED
from gapfill_gui.filling.ensemble.classifiers import FITS, TrainingSet
from gapfill_gui.filling.ensemble.fitting import fit_model
from gapfill_gui.filling.ensemble.model import project, projection_for
from gapfill_gui.filling.ensemble.predictors import BoostedTrees, DensePredictor
from gapfill_gui.filling.ensemble.samples import CLASSES, split_samples
from gapfill_gui.filling.ensemble.settings import (
    Learner,
    ModelName,
    ValidationSplit,
    WindowEncoding,
)
from gapfill_gui.sequences.types import Record
from tests.filling.ensemble.small_model import HOMOLOGS, QUICK

TRAINING, VALIDATION = split_samples(HOMOLOGS, ValidationSplit.RANDOM, QUICK)


def repeated(features, classes=CLASSES):
    """Training rows and labels as plain scikit-learn would get them, and rows to predict."""
    projection, rows = projection_for(features, TRAINING, 5), TRAINING.repeats
    x, labels = project(TRAINING.windows, projection), TRAINING.labels % classes + CLASSES - classes
    return x.repeat(rows, axis=0), labels.repeat(rows), project(VALIDATION.windows, projection)


def widened(model, x):
    probabilities = np.zeros((len(x), CLASSES))
    probabilities[:, model.classes_] = model.predict_proba(x)
    return pytest.approx(probabilities, abs=2e-4)


def fitted(classifier, features):
    training = TrainingSet(TRAINING, projection_for(features, TRAINING, 5), QUICK, UNWATCHED)
    return FITS[classifier](training)[-1][1]


@pytest.mark.parametrize("features", WindowEncoding)
@pytest.mark.parametrize("classes", [2, 7])
def test_trees_boosting_and_networks_predict_as_scikit_learn(features, classes):
    x, labels, unseen = repeated(features, classes)
    forest = ExtraTreesClassifier(4, random_state=0).fit(x, labels)
    trees = Forest.joined([Forest.from_fitted(tree, forest.classes_, CLASSES) for tree in forest])
    assert trees.predict(unseen) == widened(forest, unseen)

    boosting = HistGradientBoostingClassifier(max_iter=3).fit(x, labels)
    boosted = BoostedTrees.from_fitted(boosting)
    assert boosted.predict(unseen) == widened(boosting, unseen)
    after_one = next(boosting.staged_predict_proba(unseen))
    assert boosted.first(1).predict(unseen)[:, -classes:] == pytest.approx(after_one, abs=1e-5)

    mlp = MLPClassifier((6, 5), activation="tanh", random_state=0)
    mlp.partial_fit(x, labels, classes=np.unique(labels))
    layers = [np.vstack(pair) for pair in zip(mlp.coefs_, mlp.intercepts_, strict=True)]
    assert DensePredictor.from_fitted(layers, mlp.classes_).predict(unseen) == widened(mlp, unseen)


@pytest.mark.parametrize(
    ("classifier", "plain"),
    [
        (Learner.LOGISTIC, make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))),
        (Learner.SVC, make_pipeline(StandardScaler(), LinearSVC())),
        (Learner.KNN, KNeighborsClassifier(5)),
    ],
)
def test_weighted_rows_teach_what_repeated_ones_do(classifier, plain):
    x, labels, unseen = repeated(WindowEncoding.SVD)
    ours = fitted(classifier, WindowEncoding.SVD).predict(unseen).argmax(axis=1)
    assert np.mean(ours == plain.fit(x.astype(float), labels).predict(unseen)) > 0.98


def test_features_are_the_papers():
    raw, _, _ = repeated(WindowEncoding.RAW)
    assert repeated(WindowEncoding.AVERAGE)[0][:, 0] == pytest.approx(raw.mean(axis=1))
    reduced = TruncatedSVD(5, random_state=0).fit_transform(raw.astype(float))
    assert np.abs(repeated(WindowEncoding.SVD)[0]) == pytest.approx(np.abs(reduced), abs=1e-3)


@pytest.mark.parametrize("classifier", Learner)
@pytest.mark.parametrize("residues", ["ACDEFGHIKLM", "AAAAAAAAAAAAAAAAAAAAAW"])
def test_every_classifier_copes_with_residues_seen_once(classifier, residues):
    settings = replace(QUICK, balance_classes=True)
    homologs = [Record("a", residues), Record("b", "AAAAAGAAAAG")]
    sides = split_samples(homologs, ValidationSplit.RANDOM, settings)
    name = ModelName(WindowEncoding.SVD, classifier)
    result = fit_model(name, *sides, settings, 1, True, UNWATCHED)
    assert result.on_validation.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert not result.on_validation[:, np.setdiff1d(range(CLASSES), sides[0].labels)].any()
