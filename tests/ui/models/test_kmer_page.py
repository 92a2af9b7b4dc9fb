import pytest

from gapfill_gui.cath.kmers.tables import summary_table
from gapfill_gui.cath.loading import load_classifier
from gapfill_gui.ui.models.kmers.page import KmerPage
from gapfill_gui.ui.shell.routing import Place
from tests.cath.kmers.families import invent, write_files


@pytest.fixture
def files(tmp_path):
    return write_files(tmp_path, invent())


@pytest.fixture
def page(window):
    workspace = window.show_place(Place.MODELS)
    workspace.tabs.setCurrentIndex(2)
    return workspace.findChild(KmerPage)


def test_sequences_wait_for_their_labels_and_a_bad_file_loses_nothing(page, files, drop, tmp_path):
    drop(page, files[0])
    assert "Add the labels" in page.held.text()
    assert not page.score_button.isEnabled()
    drop(page, files[1])
    assert [row[1] for row in page.stage.results().sizes.rows] == [25, 25, 25]
    (tmp_path / "bad.csv").write_text("id,cath\nd1,1.10\nd2,3.1\n")
    drop(page, tmp_path / "bad.csv")
    assert "row 3" in page.workspace.messages.text()
    assert len(page.data.domains) == 75


def test_blocks_without_structures_say_so(page, files, drop):
    drop(page, *files)
    page.form.blocks.setChecked(True)
    page.score_button.click()
    assert "need structures" in page.workspace.messages.text()


def test_a_cancelled_sweep_keeps_its_finished_points(page, files, drop, settle, qtbot):
    drop(page, *files)
    page.sweep_button.click()
    results = page.stage.results()
    qtbot.waitUntil(lambda: len(results.outcomes) >= 2, timeout=120_000)
    assert page.score_button.text() == "Cancel"
    page.score_button.click()
    settle(page)
    assert page.score_button.text() == "Score"
    assert 2 <= len(results.summary.rows) < 30
    assert sum(len(series.x) for series in results.overall.series) == len(results.summary.rows)
    assert len(results.each.others) == 3
    assert results.confusion.confusion.counts.sum() == 15
    assert results.report.rows[0][0] == "1.10 Orthogonal Bundle"


def test_a_trained_model_is_offered_to_classify(page, files, drop, settle, answers, tmp_path):
    drop(page, *files)
    answers.paths.append(tmp_path / "own.gapfill-model")
    page.save_button.click()
    settle(page)
    assert load_classifier(tmp_path / "own.gapfill-model").offered == ["1.10", "2.60", "2.130"]
    [banner] = page.workspace.messages.banners.values()
    banner.buttons["Classify with it"].click()
    settle(page)
    assert not page.isVisible()


def test_scores_are_not_lost_unasked(window, page, files, drop, settle, answers):
    drop(page, *files)
    assert not page.workspace.loss_on_closing()
    page.stage.results().summary.append_rows([[0] * len(summary_table([]).columns)])
    answers.choices += [None] * 3
    page.clear_button.click()
    drop(page, files[1])
    assert not window.close()
    assert (len(answers.asked), len(page.main_table().rows)) == (3, 1)
