"""Training a k-mer model to keep: fitted on all the data, pruned, and calibrated."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gapfill_gui.cath.kmers.classifier import KIND
from gapfill_gui.cath.kmers.counts import count_kmers, short_keys
from gapfill_gui.cath.kmers.data import Labelled, Text, select
from gapfill_gui.cath.kmers.fitting import ABSENT_SCORE, TREES, fit_linear, fit_trees
from gapfill_gui.cath.kmers.protocols import mixed_split, number_labels
from gapfill_gui.cath.kmers.settings import Algorithm, DomainFilter, KmerSizes
from gapfill_gui.cath.kmers.storage import Arrays, pack_forest, pack_keys, pack_weights
from gapfill_gui.cath.kmers.study import default_workers, score_split
from gapfill_gui.common.errors import GapFillError
from gapfill_gui.common.forest import LEAF, Forest
from gapfill_gui.common.model_files import StoredModel
from gapfill_gui.common.parallel.fits import FitFailed, FitFinished, run_fits
from gapfill_gui.common.parallel.processes import Call
from gapfill_gui.common.probabilities import log_softmax
from gapfill_gui.common.progress import UNWATCHED, Progress

# These are set by hand. With their keys, this many weights take under 15 MB.
MOST_WEIGHTS = 5_500_000
_INVERSE_TEMPERATURES = np.geomspace(0.05, 30, 60)
# In nats a unit. It keeps a few held-out domains, all right, from making every answer certain.
_CERTAINTY_PENALTY = 0.25


class _Weights(NamedTuple):
    """Some of a linear model's weights, each with its k-mer's key and its class."""

    keys: NDArray[np.uint32]
    classes: NDArray[np.uint8]
    values: NDArray[np.float32]


def train_model(
    data: Sequence[Labelled],
    features: KmerSizes,
    algorithm: Algorithm,
    selection: DomainFilter,
    progress: Progress = UNWATCHED,
    workers: int = 0,
) -> StoredModel:
    """A classifier fitted on all the selected domains, ready to be saved.

    Its classes, or its trees, are shared out among processes. One more fit, without some of the
    domains, sets how sure its probabilities are.
    """
    domains = select(data, selection, bool(features.block_k))
    codes, labels = number_labels(domains)
    texts, workers = [domain.text for domain in domains], workers or default_workers()
    is_forest = algorithm is Algorithm.FOREST
    numbers = np.arange(TREES if is_forest else len(codes))
    fit = _grow_trees if is_forest else partial(_fit_weights, algorithm)
    fits: list[Call[Any]] = [
        partial(fit, texts, labels, features, share.tolist())
        for share in np.array_split(numbers, min(workers, len(codes)))
    ]
    _, held_out = split = mixed_split(domains)
    if len(held_out):
        calibration = partial(score_split, texts, labels, split, features, algorithm)
        scores, *parts = _run_all([calibration, *fits], progress, workers)
        inverse_temperature = _fit_inverse_temperature(scores, labels[held_out])
    else:
        parts, inverse_temperature = _run_all(fits, progress, workers), 1.0
    details = {
        "algorithm": algorithm.value,
        "residue_k": features.residue_k,
        "block_k": features.block_k,
        "architectures": codes,
        "sharpness": inverse_temperature,
        "domains": len(domains),
    }
    return StoredModel(KIND, _join_trees(parts) if is_forest else _join_weights(parts), details)


def _run_all(fits: Sequence[Call[Any]], progress: Progress, workers: int) -> list[Any]:
    """The fits' results, in order. The first to fail stops the others."""
    results = {}
    with closing(run_fits(fits, progress, workers, lambda _: "Training")) as events:
        for event in events:
            if isinstance(event, FitFailed):
                raise GapFillError(f"Training failed. {event.reason}")
            if isinstance(event, FitFinished):
                results[event.index] = event.result
    return [results[index] for index in range(len(fits))]


def _fit_inverse_temperature(scores: NDArray, labels: NDArray) -> float:
    """Temperature scaling: the factor on scores whose softmax best predicts held-out labels."""
    learnt = np.flatnonzero(scores[np.arange(len(labels)), labels] > ABSENT_SCORE)

    def merit(factor: float) -> float:
        log_likelihood = log_softmax(factor * scores)[learnt, labels[learnt]].sum()
        return log_likelihood - _CERTAINTY_PENALTY * factor

    return float(max(_INVERSE_TEMPERATURES, key=merit))


def _prune(parts: Sequence[_Weights]) -> tuple[_Weights, float]:
    """The largest `MOST_WEIGHTS` of all these, and the size that a weight must exceed to stay."""
    joined = _Weights(*map(np.concatenate, zip(*parts, strict=True)))
    sizes, excess = np.abs(joined.values), len(joined.values) - MOST_WEIGHTS
    floor = np.partition(sizes, excess - 1)[excess - 1] if excess > 0 else 0.0
    large = sizes > floor
    return _Weights(joined.keys[large], joined.classes[large], joined.values[large]), floor


def _fit_weights(
    algorithm: Algorithm,
    texts: Sequence[Text],
    labels: NDArray,
    features: KmerSizes,
    classes: Sequence[int],
    progress: Progress,
) -> tuple[_Weights, list[float]]:
    """The largest weights of these classes, and their intercepts."""
    counts, long_keys = count_kmers(texts, features)
    keys, floor = short_keys(long_keys), 0.0
    kept: list[_Weights] = []
    intercepts = []
    fits = fit_linear(counts, labels, classes, algorithm, progress)
    for number, (weights, intercept) in zip(classes, fits, strict=True):
        used = np.flatnonzero(np.abs(weights) > floor)
        kept.append(_Weights(keys[used], np.full(len(used), number, np.uint8), weights[used]))
        intercepts.append(intercept)
        # Pruned along the way, so that the weights of all classes are never held at once.
        if sum(len(part.values) for part in kept) > 2 * MOST_WEIGHTS:
            largest, floor = _prune(kept)
            kept = [largest]
    return _prune(kept)[0], intercepts


def _join_weights(parts: Sequence[tuple[_Weights, list[float]]]) -> Arrays:
    """The workers' classes as one model's arrays."""
    weights, _ = _prune([weights for weights, _ in parts])
    intercepts = np.concatenate([intercepts for _, intercepts in parts], dtype=np.float32)
    keys, kmers = np.unique(weights.keys, return_inverse=True)
    shape = (len(keys), len(intercepts))
    table = sparse.csr_array((weights.values, (kmers, weights.classes)), shape)
    return pack_keys(keys) | pack_weights(table) | {"intercepts": intercepts}


def _grow_trees(
    texts: Sequence[Text],
    labels: NDArray,
    features: KmerSizes,
    seeds: Sequence[int],
    progress: Progress,
) -> tuple[Forest, NDArray[np.uint32]]:
    """A tree for each seed, and the key of each node's k-mer. A leaf gets the first key."""
    counts, keys = count_kmers(texts, features)
    forest = Forest.joined(
        [
            Forest.from_fitted(single.estimators_[0], single.classes_, len(single.classes_))
            for single in fit_trees(counts, labels, seeds, progress)
        ]
    )
    return forest, short_keys(keys[forest.feature.clip(0)])


def _join_trees(parts: Sequence[tuple[Forest, NDArray[np.uint32]]]) -> Arrays:
    """The workers' trees as one model's arrays. It keeps only the k-mers that they ask about."""
    forest = Forest.joined([forest for forest, _ in parts])
    keys, kmers = np.unique(np.concatenate([keys for _, keys in parts]), return_inverse=True)
    renumbered = replace(forest, feature=np.where(forest.feature == LEAF, LEAF, kmers))
    return pack_keys(keys) | pack_forest(renumbered)
