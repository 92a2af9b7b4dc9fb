import multiprocessing
from dataclasses import replace

import numpy as np
import pytest

from gapfill_gui.common.errors import Cancelled, InputError
from gapfill_gui.common.progress import Progress
from gapfill_gui.filling.ensemble import training
from gapfill_gui.filling.ensemble.fitting import fit_model
from gapfill_gui.filling.ensemble.reports import leaderboard, notes_of
from gapfill_gui.filling.ensemble.samples import split_samples
from gapfill_gui.filling.ensemble.settings import (
    Learner,
    TrainingSettings,
    ValidationSplit,
    WindowEncoding,
)
from gapfill_gui.filling.ensemble.training import train
from tests.filling.ensemble.small_model import HOMOLOGS, QUICK, small_model


def fit_but_for_the_tree(name, *rest):
    if name.classifier == Learner.TREE:
        raise MemoryError
    return fit_model(name, *rest)


def test_the_ensemble_is_weighted_by_accuracy_and_scored_as_it_predicts():
    model = small_model()
    random = {each.name: each for each in model.results if each.split == ValidationSplit.RANDOM}
    accuracies = [random[each.name].scores.confusion.accuracy for each in model.ensemble.members]
    assert model.ensemble.weights == pytest.approx(np.array(accuracies) / sum(accuracies))

    _, validation = split_samples(HOMOLOGS, ValidationSplit.RANDOM, QUICK)
    right = model.ensemble.predict(validation.windows).argmax(axis=1) == validation.labels
    accuracy = np.average(right, weights=validation.repeats)
    assert random[None].scores.confusion.accuracy == pytest.approx(accuracy)
    assert accuracy > 0.8


def test_curves_end_at_the_finished_models_accuracy():
    for result in (each for each in small_model().results if each.name):
        first, *_, last = result.scores.curve
        assert last.validation_accuracy == pytest.approx(result.scores.confusion.accuracy)
        assert last.training_loss < first.training_loss


def test_a_failed_model_and_a_failed_protocol_leave_the_best_of_the_rest(monkeypatch):
    monkeypatch.setattr(training, "fit_model", fit_but_for_the_tree)
    settings = replace(
        QUICK,
        classifiers=(Learner.KNN, Learner.TREE, Learner.SVC),
        features=(WindowEncoding.RAW, WindowEncoding.SVD),
    )
    heard = []
    model = train([HOMOLOGS[0]] * 5, settings, on_result=heard.append, cores=1)
    assert [each.name.classifier for each in model.ensemble.members] == ["knn", "knn", "svc"]
    notes = "\n".join(notes_of(model.results))
    for said in (
        "Decision tree (Raw), random windows: There is too little memory",
        "no probabilities",
        "clusters",
    ):
        assert said in notes
    rows = {tuple(row[:2]): row[2:4] for row in leaderboard(model.results).rows}
    assert rows["Decision tree", "SVD"] == ["Failed", None]
    assert rows["Weighted ensemble", None][0] > 0.9
    assert {"Waiting", "Training, 0%", "Failed", ""} <= {each.status for each in heard}


def test_a_cancel_ends_a_fit_that_would_take_minutes():
    progress = Progress()
    settings = TrainingSettings((Learner.BOOSTING,), boosting_rounds=1000)

    def cancel_once_fitting(result):
        if result.status.startswith("Training"):
            progress.cancel()

    before = set(multiprocessing.active_children())
    with pytest.raises(Cancelled):
        train(HOMOLOGS, settings, progress, cancel_once_fitting)
    assert set(multiprocessing.active_children()) <= before


@pytest.mark.parametrize("wrong", [{"trees": 0}, {"learning_rate": float("nan")}, {"splits": ()}])
def test_settings_out_of_range_are_refused(wrong):
    with pytest.raises(InputError):
        TrainingSettings(**wrong)
