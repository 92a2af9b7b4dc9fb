"""Training a k-mer model to keep: fitted on all the data, pruned, and calibrated."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gapfill_gui.cath.kmers.classifier import KIND, LEAF, WEIGHT_LEVELS, short_keys
from gapfill_gui.cath.kmers.counts import Keys, count_kmers
from gapfill_gui.cath.kmers.data import Labelled, Text, select
from gapfill_gui.cath.kmers.fitting import TREES, fit_linear, fit_trees
from gapfill_gui.cath.kmers.protocols import mixed_split, number_labels
from gapfill_gui.cath.kmers.settings import Algorithm, DomainFilter, KmerSizes
from gapfill_gui.cath.kmers.study import default_workers, score_split
from gapfill_gui.common.errors import GapFillError
from gapfill_gui.common.model_files import StoredModel
from gapfill_gui.common.parallel.processes import Failed, Step, run_killable_jobs
from gapfill_gui.common.probabilities import log_softmax
from gapfill_gui.common.progress import UNWATCHED, Progress

# With their keys, this many weights take under 15 MB.
MOST_WEIGHTS = 5_500_000
Arrays = dict[str, NDArray]


def train_model(
    data: Sequence[Labelled],
    features: KmerSizes,
    algorithm: Algorithm,
    selection: DomainFilter,
    progress: Progress = UNWATCHED,
    workers: int = 0,
) -> StoredModel:
    """The classes, or the trees, are shared out among processes that a cancel ends at once."""
    domains = select(data, selection, bool(features.block_k))
    codes, labels = number_labels(domains)
    texts, workers = [domain.text for domain in domains], workers or default_workers()
    forest = algorithm is Algorithm.FOREST
    shares = np.array_split(np.arange(TREES if forest else len(codes)), min(workers, len(codes)))
    fit = grow_trees if forest else partial(fit_weights, algorithm)
    jobs: list[Callable[[Progress], Any]] = [
        partial(fit, texts, labels, features, share.tolist()) for share in shares
    ]
    split = mixed_split(domains)
    if len(split[1]):
        jobs.insert(0, partial(score_split, texts, labels, split, features, algorithm))
    results = _run_all(jobs, progress, workers)
    sharpness = fit_sharpness(results.pop(0), labels[split[1]]) if len(split[1]) else 1.0
    details = {
        "algorithm": algorithm.value,
        "residue_k": features.residue_k,
        "block_k": features.block_k,
        "architectures": codes,
        "sharpness": sharpness,
        "domains": len(domains),
    }
    return StoredModel(KIND, pack_trees(results) if forest else pack_weights(results), details)


def _run_all(
    jobs: Sequence[Callable[[Progress], Any]], progress: Progress, workers: int
) -> list[Any]:
    results, shares = {}, np.zeros(len(jobs))
    with closing(run_killable_jobs(jobs, progress, workers)) as stream:
        for news in stream:
            if isinstance(news, Failed):
                raise GapFillError(f"Training failed. {news.reason}")
            if not isinstance(news, Step):
                results[news.index] = news.result
            shares[news.index] = news.done / news.total if isinstance(news, Step) else 1
            progress.report(int(100 * shares.mean()), 100, "Training")
    return [results[index] for index in range(len(jobs))]


def fit_sharpness(scores: NDArray, labels: NDArray) -> float:
    """The factor on scores whose softmax best predicts held-out labels."""
    factors = np.geomspace(0.05, 30, 60)
    learnt = scores[np.arange(len(labels)), labels] > -100
    scores, labels = scores[learnt], labels[learnt]
    # The penalty keeps a few held-out domains, all right, from making every answer certain.
    fits = [log_softmax(f * scores)[np.arange(len(labels)), labels].sum() - f / 4 for f in factors]
    return float(factors[np.argmax(fits)])


def _largest(values: NDArray, count: int) -> NDArray[np.bool_]:
    sizes = np.abs(values)
    return sizes > (np.partition(sizes, -count - 1)[-count - 1] if len(sizes) > count else 0)


def fit_weights(
    algorithm: Algorithm,
    texts: Sequence[Text],
    labels: NDArray,
    features: KmerSizes,
    classes: Sequence[int],
    progress: Progress,
) -> Arrays:
    """The largest weights of these classes, each with its key and class, and the intercepts."""
    counts, keys = count_kmers(texts, features)
    short, floor = short_keys(keys), 0.0
    kept: list[tuple[NDArray, ...]] = []
    intercepts = []
    fits = fit_linear(counts, labels, classes, algorithm, progress)
    for number, (weights, intercept) in zip(classes, fits, strict=True):
        used = np.flatnonzero(np.abs(weights) > floor)
        kept.append((short[used], np.full(len(used), number, np.uint8), weights[used]))
        intercepts.append(intercept)
        if number == classes[-1] or sum(len(part[0]) for part in kept) > 2 * MOST_WEIGHTS:
            columns = [np.concatenate(column) for column in zip(*kept, strict=True)]
            large = _largest(columns[2], MOST_WEIGHTS)
            floor = np.abs(columns[2][~large]).max(initial=floor)
            kept = [tuple(column[large] for column in columns)]
    found = dict(zip(("keys", "classes", "weights"), kept[0], strict=True))
    return found | {"intercepts": np.array(intercepts, np.float32)}


def _join(parts: Sequence[Arrays]) -> Arrays:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _pack_keys(keys: NDArray[np.uint32]) -> Arrays:
    steps = np.diff(keys, prepend=np.uint32(0)).astype("<u4")
    return {"key_steps": np.ascontiguousarray(steps.view(np.uint8).reshape(-1, 4).T)}


def pack_weights(parts: Sequence[Arrays]) -> Arrays:
    joined = _join(parts)
    large = _largest(joined["weights"], MOST_WEIGHTS)
    keys, rows = np.unique(joined["keys"][large], return_inverse=True)
    shape = (len(keys), len(joined["intercepts"]))
    table = sparse.csr_array((joined["weights"][large], (rows, joined["classes"][large])), shape)
    largest = np.abs(table.data).max(initial=1e-9)
    roots = np.sign(table.data) * np.sqrt(np.abs(table.data) / largest)
    return _pack_keys(keys) | {
        "sizes": np.diff(table.indptr).astype(np.uint8),
        "classes": table.indices.astype(np.uint8),
        "weights": np.rint(roots * WEIGHT_LEVELS).astype(np.int8),
        "largest_weight": np.array(largest, np.float32),
        "intercepts": joined["intercepts"],
    }


def _tree_arrays(forest: Any, keys: Keys) -> Arrays:
    tree = forest.estimators_[0].tree_
    leaves = tree.children_left < 0
    shares = sparse.csr_array(tree.value[:, 0] * leaves[:, None])
    return {
        "nodes": np.array([tree.node_count]),
        "leaves": leaves,
        "keys": short_keys(keys[tree.feature.clip(0)]),
        "most": tree.threshold.clip(0).astype(np.uint16),
        "right": tree.children_right.astype(np.int32),
        "sizes": np.diff(shares.indptr).astype(np.uint8),
        "classes": forest.classes_[shares.indices].astype(np.uint8),
        "shares": shares.data.astype(np.float32),
    }


def grow_trees(
    texts: Sequence[Text],
    labels: NDArray,
    features: KmerSizes,
    seeds: Sequence[int],
    progress: Progress,
) -> Arrays:
    counts, keys = count_kmers(texts, features)
    return _join([_tree_arrays(tree, keys) for tree in fit_trees(counts, labels, seeds, progress)])


def pack_trees(parts: Sequence[Arrays]) -> Arrays:
    joined = _join(parts)
    nodes, leaves = joined.pop("nodes"), joined.pop("leaves")
    keys, kmer = np.unique(joined.pop("keys"), return_inverse=True)
    roots = (np.cumsum(nodes) - nodes).astype(np.int32)
    joined["right"] = np.where(leaves, LEAF, joined["right"] + roots.repeat(nodes))
    joined |= {"roots": roots, "kmer": np.where(leaves, LEAF, kmer).astype(np.int32)}
    return joined | _pack_keys(keys)
