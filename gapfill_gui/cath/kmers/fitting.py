"""Fitting the three classifiers on k-mer counts, with scikit-learn."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gapfill_gui.cath.kmers.counts import merge_columns
from gapfill_gui.cath.kmers.settings import Algorithm
from gapfill_gui.common.errors import InputError
from gapfill_gui.common.progress import Progress

# scikit-learn's default, which the paper uses.
TREES = 100
# The score of a class that no training domain has, and minus that of one that all have.
ABSENT_SCORE = -1e3

# The solver spends its default 1,000 passes on telling near copies apart, long after predictions
# have settled. Large problems get as few passes as leave F1 unchanged; small ones converge. All of
# these are set by hand.
_PASSES_IF_EASY = 12
_PASSES_IF_HARD = 40
_MOST_PASSES = 1000
# A small problem gets as many passes as visit this many counts.
_VISITS = 1e7
_TOLERANCE = 0.01
# A problem is easy with more columns a domain than this, and counts that are nearly all 1.
_EASY_COLUMNS_A_DOMAIN = 10
_EASY_MEAN_SQUARED_COUNT = 1.2


def _require_kmers(counts: sparse.csr_array) -> None:
    if not counts.nnz:
        raise InputError("No domain is long enough to hold a k-mer. Choose a smaller k.")


def _passes(counts: sparse.csr_array, merged: sparse.csr_array) -> int:
    """The most passes that the solver may make over these counts."""
    # Rows are nearly orthogonal, and so quick to solve, if k-mers are rare and seldom repeat.
    domains, columns = merged.shape
    is_easy = (
        columns > _EASY_COLUMNS_A_DOMAIN * domains
        and np.mean(counts.data**2) < _EASY_MEAN_SQUARED_COUNT
    )
    fewest = _PASSES_IF_EASY if is_easy else _PASSES_IF_HARD
    return int(np.clip(_VISITS / merged.nnz, fewest, _MOST_PASSES))


def fit_linear(
    counts: sparse.csr_array,
    labels: NDArray,
    classes: Sequence[int],
    algorithm: Algorithm,
    progress: Progress,
) -> Iterator[tuple[NDArray[np.float32], float]]:
    """For each class against the rest, a weight for every k-mer and the intercept."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC

    _require_kmers(counts)
    merged, merging = merge_columns(counts)
    merged = merged.astype(np.float64)
    merged.sort_indices()
    # The dual problem is the smaller if there are fewer domains than k-mers in use.
    dual = merged.shape[0] < merging.nnz
    limits = {"max_iter": _passes(counts, merged), "tol": _TOLERANCE} if dual else {}
    if algorithm is Algorithm.SVM:
        model = LinearSVC(dual=dual, random_state=0, **limits)
    else:
        model = LogisticRegression(solver="liblinear", dual=dual, random_state=0, **limits)
    for done, number in enumerate(classes):
        progress.report(done, len(classes))
        members = labels == number
        if members.all() or not members.any():
            yield (
                np.zeros(counts.shape[1], np.float32),
                -ABSENT_SCORE if members.any() else ABSENT_SCORE,
            )
            continue
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            model.fit(merged, members)
        yield merging @ model.coef_[0].astype(np.float32), float(model.intercept_[0])


def fit_trees(
    counts: sparse.csr_array, labels: NDArray, seeds: Sequence[int], progress: Progress
) -> Iterator[Any]:
    """Forests of one tree each, so that only one tree's large table of values is ever held."""
    from sklearn.ensemble import RandomForestClassifier

    _require_kmers(counts)
    columns = counts.tocsc()
    for done, seed in enumerate(seeds):
        progress.report(done, len(seeds))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The number of unique classes")
            forest = RandomForestClassifier(1, random_state=seed).fit(columns, labels)
        yield forest


def held_out_scores(
    counts: sparse.csr_array,
    labels: NDArray,
    split: tuple[NDArray, NDArray],
    algorithm: Algorithm,
    progress: Progress,
) -> NDArray[np.float64]:
    """Scores [domain, class] of the split's second part, from a fit on its first."""
    training, testing = (counts[rows] for rows in split)
    known, classes = labels[split[0]], range(labels.max() + 1)
    if algorithm is not Algorithm.FOREST:
        fits = fit_linear(training, known, classes, algorithm, progress)
        return np.column_stack([testing @ weights + intercept for weights, intercept in fits])
    # The trees draw their candidate k-mers among those that they have seen.
    seen = np.flatnonzero(np.bincount(training.indices))
    training, testing = training[:, seen], testing[:, seen]
    shares = np.zeros((testing.shape[0], len(classes)))
    for tree in fit_trees(training, known, range(TREES), progress):
        shares[:, tree.classes_] += tree.predict_proba(testing) / TREES
    return shares
