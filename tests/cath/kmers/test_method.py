from functools import partial

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import LinearSVC

from gapfill_gui.cath.kmers import study, training
from gapfill_gui.cath.kmers.classifier import from_stored
from gapfill_gui.cath.kmers.data import Labelled, Text, select
from gapfill_gui.cath.kmers.protocols import number_labels, splits
from gapfill_gui.cath.kmers.settings import (
    MAIN_ARCHITECTURES,
    Algorithm,
    DomainFilter,
    KmerProtocol,
    KmerSizes,
    Study,
)
from gapfill_gui.cath.kmers.shipped import SHIPPED
from gapfill_gui.cath.loading import load_classifier
from gapfill_gui.common.errors import InputError
from gapfill_gui.common.model_files import save_model
from gapfill_gui.common.parallel.fits import FitFailed, FitFinished
from gapfill_gui.common.progress import UNWATCHED
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.formats.structures.files import read_structure
from tests.cath.kmers.families import invent

DOMAINS = invent()
TEXTS = [domain.text for domain in DOMAINS]
LABELS = number_labels(DOMAINS)[1]


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    """Spares each test the start of a process; the command's tests use real ones."""

    def run(fits, progress, workers, message_of):
        for index, fit in enumerate(fits):
            try:
                yield FitFinished(index, fit(progress))
            except InputError as error:
                yield FitFailed(index, str(error))

    monkeypatch.setattr(study, "run_fits", run)
    monkeypatch.setattr(training, "run_fits", run)


def test_the_svm_scores_as_plain_scikit_learn_does():
    (fit, held), _ = splits(DOMAINS, KmerProtocol.RANDOM)
    counts = CountVectorizer(analyzer="char", ngram_range=(5, 5)).fit_transform(
        [text.residues for text in TEXTS]
    )
    expected = LinearSVC().fit(counts[fit], LABELS[fit]).decision_function(counts[held])
    scores = study.score_split(TEXTS, LABELS, (fit, held), KmerSizes(5), Algorithm.SVM, UNWATCHED)
    np.testing.assert_allclose(scores, expected, atol=0.01)


@pytest.mark.parametrize("protocol", KmerProtocol)
def test_splits_are_stratified_and_keep_the_holdout_out_of_every_fold(protocol):
    domains = invent(families=10)
    labels = number_labels(domains)[1]
    (rest, held), folds = splits(domains, protocol)
    assert np.bincount(labels[held]).tolist() == [10, 10, 10]
    assert len(folds) == 5
    assert sorted(np.concatenate([scored for _, scored in folds])) == rest.tolist()
    for fit, scored in [(rest, held), *folds]:
        assert not set(fit) & {*scored, *held}
        shared = {domains[i].cath for i in fit} & {domains[i].cath for i in scored}
        assert bool(shared) == (protocol is KmerProtocol.RANDOM)


def test_residues_recognise_families_but_only_blocks_predict_new_ones():
    points = (KmerSizes(5), KmerSizes(0, 3))
    found = {(o.features, o.protocol): o for o in study.run_study(DOMAINS, Study(points))}
    assert found[points[0], KmerProtocol.RANDOM].f1 > 0.95
    assert found[points[0], KmerProtocol.SUPERFAMILIES].f1 < 0.6
    assert found[points[1], KmerProtocol.SUPERFAMILIES].f1 > 0.95
    assert len(found[points[0], KmerProtocol.RANDOM].fold_f1) == 5


def test_what_cannot_be_measured_says_why_and_leaves_the_rest():
    shallow = [Labelled(Text(d.text.residues[:12]), d.architecture) for d in DOMAINS]
    plan = Study((KmerSizes(3), KmerSizes(16)), cross_validate=False)
    superfamilies, short, long = study.run_study(shallow, plan)
    assert "four CATH levels" in superfamilies.failure
    assert short.holdout.accuracy > 0.9
    assert "smaller k" in long.failure


def test_selection():
    broken = [Labelled(Text("ACDEFG", "ZZmZZZ"), "1.10"), Labelled(Text("ACXEFG"), "2.60")]
    domains = [*DOMAINS, *broken, Labelled(TEXTS[0], "1.40")]
    assert select(domains, DomainFilter(), False) == [*DOMAINS, *broken]
    assert select(domains, DomainFilter(), True) == [*DOMAINS, broken[0]]
    assert select(domains, DomainFilter(gapless=True), False) == DOMAINS
    assert select(DOMAINS, DomainFilter(main_only=True), False) == DOMAINS[:50]
    with pytest.raises(InputError, match=r"only 1\.10"):
        select(DOMAINS[:5], DomainFilter(), False)
    with pytest.raises(InputError, match="need structures"):
        select(broken[1:], DomainFilter(), True)


@pytest.mark.parametrize("algorithm", Algorithm)
def test_a_saved_model_scores_as_the_fit_did(algorithm, tmp_path, monkeypatch):
    features, fit, held = KmerSizes(4, 6), np.arange(0, 75, 2), np.arange(1, 75, 2)
    monkeypatch.setattr(training, "mixed_split", lambda _: (fit, ()))
    model = training.train_model(DOMAINS[::2], features, algorithm, DomainFilter(), workers=2)
    save_model(tmp_path / "model", model.kind, model.arrays, model.details)
    scores = load_classifier(tmp_path / "model").scores([TEXTS[i] for i in held])
    expected = study.score_split(TEXTS, LABELS, (fit, held), features, algorithm, UNWATCHED)
    np.testing.assert_allclose(scores, expected, atol=0.08)


def test_pruning_keeps_the_weights_that_matter(monkeypatch):
    train = partial(training.train_model, DOMAINS, KmerSizes(5), Algorithm.SVM, DomainFilter())
    full = len(train().arrays["weights"])
    monkeypatch.setattr(training, "MOST_WEIGHTS", full // 5)
    pruned = train()
    assert 0 < len(pruned.arrays["weights"]) <= full // 5
    assert (from_stored(pruned).scores(TEXTS).argmax(1) == LABELS).all()


def test_a_tree_with_a_loop_is_refused_as_damaged(tmp_path):
    model = training.train_model(DOMAINS[::5], KmerSizes(2), Algorithm.FOREST, DomainFilter())
    model.arrays["right"][0] = 0
    save_model(tmp_path / "model", model.kind, model.arrays, model.details)
    with pytest.raises(InputError, match="damaged"):
        load_classifier(tmp_path / "model")


@pytest.mark.parametrize("model", SHIPPED, ids=lambda model: model.name)
def test_shipped_models_know_a_bromodomain(model):
    chain = read_structure(RESOURCES / "examples/structures/4CUP.cif.gz").chains[0]
    classifier = load_classifier(model.path)
    assert classifier.predict([chain])[0].architectures[0][0] == "1.20"
    assert (tuple(classifier.offered) == MAIN_ARCHITECTURES) == model.main_only
    assert len(classifier.architectures) == (39 if model.features.block_k else 40)
    assert model.path.stat().st_size < 15e6
