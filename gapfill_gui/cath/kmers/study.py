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
from gapfill_gui.common.parallel.processes import Failed, Step, run_killable_jobs
from gapfill_gui.common.progress import UNWATCHED, Progress

# A fit on all of CATH takes about a gigabyte.
_MOST_WORKERS = 3


@dataclass(frozen=True)
class StudyScore:
    """`validation` pools the folds. With a `failure`, there are no figures."""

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
    counts, _ = count_kmers(texts, features)
    return held_out_scores(counts, labels, split, algorithm, progress)


def _plan(domains: Sequence[Labelled], protocol: KmerProtocol, cross_validate: bool) -> list[Split]:
    """The holdout, then any folds."""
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
    """Each outcome as soon as it is whole. Fits run in processes that a cancel ends at once."""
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
    jobs = [partial(score_split, texts, labels, s, point, study.algorithm) for point, _, s in tasks]
    shares = np.zeros(len(jobs))
    found: dict[tuple[KmerSizes, KmerProtocol], dict[int, Confusion | str]] = defaultdict(dict)
    with closing(run_killable_jobs(jobs, progress, workers or default_workers())) as stream:
        for news in stream:
            point, protocol, (_, scored) = tasks[news.index]
            shares[news.index] = news.done / news.total if isinstance(news, Step) else 1
            if not isinstance(news, Step):
                parts = found[point, protocol]
                if isinstance(news, Failed):
                    parts[news.index] = news.reason
                else:
                    parts[news.index] = Confusion.of(codes, labels[scored], news.result.argmax(1))
                if len(parts) == len(plans[protocol]):
                    yield _outcome(point, study, protocol, [parts[i] for i in sorted(parts)])
            progress.report(int(100 * shares.mean()), 100, f"Scoring {point.label}")


def _outcome(
    features: KmerSizes, study: Study, protocol: KmerProtocol, parts: Sequence[Confusion | str]
) -> StudyScore:
    setting = (features, study.algorithm, protocol)
    if failures := [part for part in parts if isinstance(part, str)]:
        return StudyScore(*setting, failure=failures[0])
    holdout, *folds = (part for part in parts if isinstance(part, Confusion))
    pooled = Confusion(holdout.labels, np.sum([f.counts for f in folds], 0)) if folds else None
    return StudyScore(*setting, holdout, pooled, tuple(fold.macro.f1 for fold in folds))
