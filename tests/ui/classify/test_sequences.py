import random
import shutil
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from gapfill_gui.cath.kmers.shipped import CHOICES
from gapfill_gui.cath.sequence import domains as sequence_domains
from gapfill_gui.cath.sequence import esm_files
from gapfill_gui.common.errors import GapFillError
from gapfill_gui.ui.classify import language_model
from gapfill_gui.ui.classify.settings_bar import DEFAULT, LANGUAGE_MODEL, SAVED
from gapfill_gui.ui.classify.topics import ClassifyTopic
from gapfill_gui.ui.shell.routing import Place
from tests.filling.globins import BETA, HOMOLOG_FILE

SHUFFLED = "".join(random.Random(1).sample(BETA, len(BETA)))
FASTA = f">shuffled\n{SHUFFLED}\n>beta\n{BETA}\n>peptide\nACDEFGHIK\n"
KMERS = next(iter(CHOICES))


class Hub:
    """Stands in for the download, and for the model that it brings."""

    def __init__(self):
        self.online, self.downloaded = True, False

    def prepare(self, wanted, _progress):
        if wanted and not self.downloaded and not self.online:
            raise GapFillError("ESM-2 could not be downloaded.")
        self.downloaded |= wanted


@pytest.fixture
def hub(monkeypatch):
    hub, choose = Hub(), sequence_domains.choose_classifier
    classify_chains = sequence_domains.classify_chains

    def marked(chains, choice, *rest):
        classifier, method = choice
        return [
            [(domain, replace(answer, method=method or answer.method)) for domain, answer in found]
            for found in classify_chains(chains, classifier, *rest)
        ]

    monkeypatch.setattr(esm_files, "is_available", lambda: hub.downloaded)
    monkeypatch.setattr(sequence_domains, "prepare", hub.prepare)
    monkeypatch.setattr(sequence_domains, "classify_chains", marked)
    monkeypatch.setattr(
        sequence_domains, "choose_classifier", lambda own, esm: (choose(own, False), "ESM-2" * esm)
    )
    return hub


def answer_offer(classify, settle, text):
    classify.messages.banners[ClassifyTopic.LANGUAGE_MODEL].buttons[text].click()
    settle(classify)


def test_dropped_fasta_is_classified_and_marked_as_from_sequence(classify, drop, column):
    drop(classify, HOMOLOG_FILE)
    assert len(set(column("chain"))) == 45
    assert all(method.startswith("sequence alone") for method in column("method"))
    assert classify.batch.chart.bars[0].label.startswith("1.10")
    assert not classify.inspector.detail.trace.isVisible()


def test_a_file_dropped_again_replaces_its_rows(classify, drop, column, tmp_path):
    for text in (FASTA, FASTA.replace("ACDEFGHIK", "ACD")):
        (tmp_path / "some.fasta").write_text(text)
        drop(classify, tmp_path / "some.fasta")
    assert column("chain") == ["shuffled", "beta", "peptide"]
    assert column("length")[-1] == 3


def test_a_completed_scaffold_arrives_from_fill_gaps(window, settle):
    window.classify_sequences([("beta", BETA)])
    settle(window)
    assert window.place is Place.CLASSIFY
    assert window.current.results.rows[0].architectures[0][0] == "1.10"


def test_the_model_can_be_changed_and_changed_back(classify, drop, choose_model, column):
    drop(classify, FASTA)
    before = column("method")
    choose_model(KMERS)
    assert column("method")[0] != before[0]
    assert classify.settings.model.currentText() == KMERS
    choose_model(DEFAULT)
    assert column("method") == before


def test_a_saved_model_is_used_and_a_bad_one_is_not(
    classify, drop, answers, choose_model, tmp_path
):
    drop(classify, FASTA)
    (tmp_path / "bad.gapfill-model").write_text("no model")
    answers.paths.append(tmp_path / "bad.gapfill-model")
    choose_model(SAVED)
    assert "bad.gapfill-model" in classify.messages.text()
    assert classify.settings.model.currentText() == DEFAULT
    shutil.copy(CHOICES[KMERS], tmp_path / "mine.gapfill-model")
    drop(classify, tmp_path / "mine.gapfill-model")
    assert classify.settings.model.currentText() == "mine"
    assert classify.document().chains[0].basis.model == tmp_path / "mine.gapfill-model"


def test_the_language_model_is_offered_beside_an_uncertain_answer(
    hub, classify, drop, qtbot, settle, column, press
):
    drop(classify, FASTA)
    offer = classify.inspector.detail.offer
    assert (column("status")[0], offer.isVisible()) == ("uncertain", True)
    qtbot.mouseClick(offer, Qt.MouseButton.LeftButton)
    settle(classify)
    assert "136 MB" in classify.messages.text()
    assert not hub.downloaded
    answer_offer(classify, settle, language_model.DOWNLOAD)
    methods = dict(zip(column("chain"), column("method"), strict=True))
    assert [name for name in methods if methods[name] == "ESM-2"] == ["shuffled"]
    assert not offer.isVisible()
    press(Qt.Key.Key_Z)
    assert offer.isVisible()


def test_a_failed_download_leaves_the_offline_route(
    hub, classify, drop, choose_model, answers, settle, column, tmp_path
):
    hub.online = False
    drop(classify, FASTA)
    choose_model(LANGUAGE_MODEL)
    answer_offer(classify, settle, language_model.DOWNLOAD)
    assert "could not be downloaded" in classify.messages.text()
    answers.paths.append(tmp_path)
    answer_offer(classify, settle, language_model.FOLDER)
    assert "holds no model.safetensors" in classify.messages.text()
    assert classify.settings.model.currentText() == DEFAULT
    drop(classify, f">more\n{BETA[5:]}")
    assert column("architecture")[-1].startswith("1.10")
    hub.online = True
    answer_offer(classify, settle, language_model.DOWNLOAD)
    assert set(column("method")) == {"ESM-2", None}
