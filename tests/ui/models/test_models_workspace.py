import csv
import time

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage

from gapfill_gui.filling.ensemble.reports import ModelScore
from gapfill_gui.filling.ensemble.storage import save_ensemble
from gapfill_gui.jobs.train import ensemble as models
from gapfill_gui.ui.models.page import Figure
from gapfill_gui.ui.shell.routing import Place
from tests.filling.ensemble.small_model import ANCESTOR, HOMOLOGS, QUICK, fasta, small_model


@pytest.fixture
def workspace(window):
    return window.show_place(Place.MODELS)


@pytest.fixture
def loaded(workspace, drop, tmp_path):
    path = tmp_path / "small.gapfill-model"
    save_ensemble(small_model(), path)
    drop(workspace, path)
    return workspace


def test_training_on_dropped_homologs_then_filling_with_the_model(
    window, workspace, drop, settle, answers, tmp_path
):
    page = workspace.training
    page.train_button.click()
    assert "no homologs" in workspace.messages.text()
    drop(workspace, fasta(HOMOLOGS))
    page.classifiers.set_value(["tree", "knn"])
    page.train_button.click()
    settle(window)
    rows = page.main_table().rows
    assert [row[0] for row in rows] == ["Weighted ensemble", "Nearest neighbours", "Decision tree"]
    assert all(0.5 < accuracy < 1 for row in rows for accuracy in row[2:4])

    answers.paths.append(tmp_path / "mine")
    page.use_button.click()
    settle(window)
    assert window.place is Place.FILL
    settings = window.current.session.document.settings
    assert (settings.method, settings.model) == ("ensemble", str(tmp_path / "mine.gapfill-model"))
    assert models.load_ensemble(tmp_path / "mine.gapfill-model").homologs == tuple(HOMOLOGS)


def test_cancelling_keeps_the_finished_rows(workspace, drop, qtbot, monkeypatch):
    finished, waiting = small_model().results[:2]

    def train(homologs, settings, progress, on_result):
        on_result(finished)
        on_result(ModelScore(waiting.split, waiting.name, status="Waiting"))
        while True:
            progress.check()
            time.sleep(0.02)

    monkeypatch.setattr(models, "train_ensemble", train)
    page = workspace.training
    drop(workspace, fasta(HOMOLOGS))
    page.train_button.click()
    qtbot.waitUntil(lambda: bool(page.main_table()) and len(page.main_table().rows) == 2)
    assert page.train_button.text() == "Cancel"
    page.train_button.click()
    assert [row[2] for row in page.main_table().rows] == [
        finished.scores.confusion.accuracy,
        "Stopped",
    ]
    assert (page.train_button.text(), page.save_button.isEnabled()) == ("Train 3 models", False)


def test_a_loaded_model_brings_its_settings_and_goes_stale_when_they_change(loaded):
    page = loaded.training
    assert (page.settings(), page.stale.isVisible()) == (QUICK, False)
    page.knobs.controls["trees"].setValue(9)
    assert page.stale.isVisible()


def test_closing_asks_until_a_trained_model_is_saved(window, loaded, answers, settle, tmp_path):
    assert not loaded.loss_on_closing()
    loaded.materials.set_trained(small_model())
    answers.choices.append(None)
    assert not window.close()
    answers.paths.append(tmp_path / "kept")
    loaded.training.save_button.click()
    settle(window)
    assert window.close()


def test_a_model_whose_file_was_replaced_is_saved_again_before_use(loaded, answers, tmp_path):
    (tmp_path / "small.gapfill-model").write_text("another model")
    assert loaded.loss_on_closing()
    answers.paths.append(None)
    loaded.training.use_button.click()
    assert answers.asked == ["Save the model"]


def test_a_dropped_model_does_not_replace_an_unsaved_one_unasked(loaded, answers, drop, tmp_path):
    loaded.materials.set_trained(small_model())
    answers.choices.append(None)
    drop(loaded, tmp_path / "small.gapfill-model")
    assert loaded.materials.trained is small_model()


def test_the_details_follow_the_chosen_row_through_a_sort(loaded):
    results = loaded.training.stage.results()
    results.leaderboard.sortByColumn(2, Qt.SortOrder.AscendingOrder)
    results.leaderboard.selectRow(0)
    worst = min(
        (each for each in small_model().results if each.split == "random"),
        key=lambda each: each.scores.confusion.accuracy,
    )
    assert [each.name for each in results.shown] == [worst.name] * 2
    assert len(results.accuracy.series) == 4

    matrix, counts = results.matrices["random"], worst.scores.confusion.counts
    texts = (matrix.text_at(QPoint(x, 12)) for x in range(matrix.width()))
    expected = f"True A, predicted A: {counts[0, 0]} of {counts[0].sum()}"
    assert next(filter(None, texts)).startswith(expected)


def test_a_damaged_model_leaves_the_one_in_view(loaded, drop, tmp_path):
    broken = tmp_path / "broken.gapfill-model"
    broken.write_bytes((tmp_path / "small.gapfill-model").read_bytes()[:5000])
    drop(loaded, broken)
    assert "damaged" in loaded.messages.text()
    assert loaded.training.save_button.isEnabled()


def test_a_whole_protein_dropped_for_testing_leaves_the_homologs(loaded, drop):
    loaded.tabs.setCurrentIndex(1)
    drop(loaded, f">mine\n{ANCESTOR}\n")
    assert loaded.materials.homologs == tuple(HOMOLOGS)
    assert [each.residues for each in loaded.materials.scaffolds] == [ANCESTOR]
    assert "mine" in loaded.page.subject.currentText()
    drop(loaded, fasta(HOMOLOGS[:5]))
    assert (len(loaded.materials.homologs), len(loaded.materials.scaffolds)) == (5, 1)


def test_the_ensemble_shows_no_member_s_curves_as_its_own(loaded):
    results = loaded.training.stage.results()
    curved = []
    for row in range(len(results.leaderboard.rows)):
        results.leaderboard.select_row(row)
        curved.append(bool(results.accuracy.series))
    assert results.leaderboard.rows[0][0] == "Weighted ensemble"
    assert not curved[0] and any(curved)


def test_my_protein_is_tested_and_every_figure_exports(
    window, loaded, drop, settle, answers, tmp_path
):
    drop(loaded, f">mine\n{ANCESTOR[:60]}---{ANCESTOR[63:]}\n")
    window.show_place(Place.MODELS).tabs.setCurrentIndex(1)
    loaded.page.knobs.controls["gaps"].setValue(4)
    loaded.page.test_button.click()
    assert "still running" in loaded.loss_on_closing()
    settle(window)
    assert "Test on my protein" in loaded.loss_on_closing()
    results = loaded.page.stage.results()
    assert len(results.by_length.series) == 4
    assert [each.name for each in results.calibration.series] == [
        "default, length",
        "default, mass",
    ]

    # A member, since the ensemble has no curves.
    members = loaded.training.stage.results()
    for row in range(len(members.leaderboard.rows)):
        if not members.accuracy.series:
            members.leaderboard.select_row(row)
    figures = loaded.training.findChildren(Figure) + results.findChildren(Figure)
    assert len(figures) == 12
    for number, figure in enumerate(figures):
        for suffix in (".csv", ".png", ".svg")[: 2 * len(figure.buttons) - 1]:
            answers.paths.append(path := tmp_path / f"{number}{suffix}")
            figure.buttons["Table" if suffix == ".csv" else "Picture"].click()
            settle(window)
            if suffix == ".csv":
                assert len(list(csv.reader(path.read_text("utf-8-sig").splitlines()))) > 1
            else:
                assert not QImage(path).isNull() if suffix == ".png" else "<svg" in path.read_text()
    assert not loaded.loss_on_closing()
