import numpy as np
import pytest
from sklearn import metrics

from gapfill_gui.common.metrics import Confusion, top_k_accuracy

RNG = np.random.default_rng(0)
TRUE, REPEATS = RNG.integers(0, 4, 200), RNG.integers(1, 5, 200)
# E is predicted but never true; F is neither.
SCORES = (RNG.random((200, 6)) + 0.4 * np.eye(6)[TRUE]) * [1, 1, 1, 1, 1, 0]
CONFUSION = Confusion.of("ABCDEF", TRUE, SCORES.argmax(axis=1), REPEATS)


@pytest.mark.parametrize("average", ["macro", "weighted"])
def test_averages_agree_with_scikit_learn(average):
    expected = metrics.precision_recall_fscore_support(
        TRUE, SCORES.argmax(axis=1), average=average, sample_weight=REPEATS, zero_division=0
    )
    assert getattr(CONFUSION, average) == pytest.approx(expected[:3])


def test_top_k_agrees_with_scikit_learn():
    ours = top_k_accuracy(SCORES, TRUE, REPEATS)
    assert ours[0] == pytest.approx(CONFUSION.accuracy)
    for k in (2, 3, 5):
        expected = metrics.top_k_accuracy_score(
            TRUE, SCORES, k=k, labels=range(6), sample_weight=REPEATS
        )
        assert ours[k - 1] == pytest.approx(expected)


def test_a_class_with_no_samples_has_no_error_rate():
    rows = {row[0]: row[1:] for row in CONFUSION.class_table().rows}
    assert rows["F"] == (0, 0, 0, None, 0)
    assert rows["Weighted average"][3] == pytest.approx(1 - CONFUSION.accuracy)
    assert sum(sum(row[1:]) for row in CONFUSION.count_table().rows) == REPEATS.sum()
