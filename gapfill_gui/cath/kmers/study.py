"""Scoring the method under both protocols, at one k or in a sweep."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.kmers.counts import count_kmers
from gapfill_gui.cath.kmers.data import Labelled, Text, select
from gapfill_gui.cath.kmers.fitting import held_out_scores
from gapfill_gui.cath.kmers.protocols import Split, has_superfamilies, number_labels, splits
from gapfill_gui.cath.kmers.settings import Algorithm, KmerProtocol, KmerSizes, Study
from gapfill_gui.common.errors import InputError
from gapfill_gui.common.metrics import Confusion
from gapfill_gui.common.parallel.cores import thread_count
from gapfill_gui.common.parallel.fits import FitAdvanced, FitFailed, run_fits
from gapfill_gui.common.progress import UNWATCHED, Progress

# Set by hand: a fit on all of CATH takes about a gigabyte.
_MOST_WORKERS = 3


@dataclass(frozen=True)
class StudyScore:
    """How the method did at one size of k-mers, under one protocol.

    `validation` pools the folds. With a `failure`, there are no figures.
    """

    features: KmerSizes
    algorithm: Algorithm
    protocol: KmerProtocol
    holdout: Confusion | None = None
    validation: Confusion | None = None
    fold_f1: tuple[float, ...] = ()
    failure: str = ""

    @property
    def f1(self) -> float:
        """The mean macro F1 of the folds or, without them, that of the holdout."""
        return float(np.mean(self.fold_f1 or (self.holdout.macro.f1 if self.holdout else 0)))


def default_workers() -> int:
    return min(thread_count(), _MOST_WORKERS)


def score_split(
    texts: Sequence[Text],
    labels: NDArray,
    split: Split,
    features: KmerSizes,
    algorithm: Algorithm,
    progress: Progress,
) -> NDArray[np.float64]:
    """Scores [domain, class] of the split's second part: one worker's share of a study."""
    counts, _ = count_kmers(texts, features)
    return held_out_scores(counts, labels, split, algorithm, progress)


def _plan(domains: Sequence[Labelled], protocol: KmerProtocol, cross_validate: bool) -> list[Split]:
    """A protocol's splits: the holdout, then any folds."""
    if protocol is KmerProtocol.SUPERFAMILIES and not has_superfamilies(domains):
        raise InputError("Every label needs all four CATH levels, such as 3.40.50.300, for this.")
    holdout, folds = splits(domains, protocol)
    if not len(holdout[1]):
        unit = "domains" if protocol is KmerProtocol.RANDOM else "superfamilies"
        raise InputError(f"There are too few {unit} in each architecture to hold any out.")
    return [holdout, *folds] if cross_validate else [holdout]


def run_study(
    data: Sequence[Labelled], study: Study, progress: Progress = UNWATCHED, workers: int = 0
) -> Iterator[StudyScore]:
    """Measure the method on labelled domains, yielding each score as soon as it is whole."""
    domains = select(data, study.selection, study.reads_blocks)
    codes, labels = number_labels(domains)
    texts = [domain.text for domain in domains]
    plans = {}
    for protocol in study.protocols:
        try:
            plans[protocol] = _plan(domains, protocol, study.cross_validate)
        except InputError as error:
            yield StudyScore(study.points[0], study.algorithm, protocol, failure=str(error))
    tasks = [
        (point, protocol, split)
        for point in study.points
        for protocol, plan in plans.items()
        for split in plan
    ]
    fits = [partial(score_split, texts, labels, s, point, study.algorithm) for point, _, s in tasks]
    messages = [f"Scoring {point.label}" for point, _, _ in tasks]
    # For each score, the confusion matrices of its splits so far, or why they failed.
    found: dict[tuple[KmerSizes, KmerProtocol], dict[int, Confusion | str]] = defaultdict(dict)
    events = run_fits(fits, progress, workers or default_workers(), lambda index: messages[index])
    with closing(events):
        for event in events:
            if isinstance(event, FitAdvanced):
                continue
            point, protocol, (_, scored) = tasks[event.index]
            parts = found[point, protocol]
            if isinstance(event, FitFailed):
                parts[event.index] = event.reason
            else:
                parts[event.index] = Confusion.of(codes, labels[scored], event.result.argmax(1))
            if len(parts) == len(plans[protocol]):
                yield _combine(point, study, protocol, [parts[i] for i in sorted(parts)])


def _combine(
    features: KmerSizes, study: Study, protocol: KmerProtocol, parts: Sequence[Confusion | str]
) -> StudyScore:
    """One score from the results of its holdout and its folds, in that order."""
    setting = (features, study.algorithm, protocol)
    if failures := [part for part in parts if isinstance(part, str)]:
        return StudyScore(*setting, failure=failures[0])
    holdout, *folds = (part for part in parts if isinstance(part, Confusion))
    pooled = Confusion(holdout.labels, np.sum([f.counts for f in folds], 0)) if folds else None
    return StudyScore(*setting, holdout, pooled, tuple(fold.macro.f1 for fold in folds))
