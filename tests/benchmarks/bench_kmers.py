"""The 5-mer SVM beside plain scikit-learn, on a subset; with --full, on all training sequences.

--full also measures what pruning a saved model costs.
"""

import argparse
import warnings
from dataclasses import asdict
from unittest import mock

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import f1_score
from sklearn.svm import LinearSVC

from gapfill_gui.cath.kmers import training
from gapfill_gui.cath.kmers.classifier import KIND, from_stored
from gapfill_gui.cath.kmers.data import select
from gapfill_gui.cath.kmers.protocols import number_labels, splits
from gapfill_gui.cath.kmers.settings import Algorithm, DomainFilter, KmerProtocol, KmerSizes
from gapfill_gui.cath.kmers.study import score_split
from gapfill_gui.common.model_files import StoredModel
from gapfill_gui.common.progress import UNWATCHED
from gapfill_gui.jobs.train.kmer_data import load_training_data
from gapfill_gui.training.data import data_folder
from tests.benchmarks.measure import measure_call, report

_SUBSET = 3000


def compare(domains, with_plain):
    labels, texts = number_labels(domains)[1], [domain.text for domain in domains]
    (fit, held), _ = splits(domains, KmerProtocol.RANDOM)

    def ours():
        split = (fit, held)
        return score_split(texts, labels, split, KmerSizes(5), Algorithm.SVM, UNWATCHED).argmax(1)

    def plain():
        vectoriser = CountVectorizer(analyzer="char", ngram_range=(5, 5))
        counts = vectoriser.fit_transform([text.residues for text in texts])
        with warnings.catch_warnings(action="ignore"):
            return LinearSVC().fit(counts[fit], labels[fit]).predict(counts[held])

    costs = {"GapFill": measure_call(ours)}
    if with_plain:
        costs["scikit-learn"] = measure_call(plain)
    for name, cost in costs.items():
        f1 = f1_score(labels[held], cost.result, average="macro")
        baseline = costs.get("scikit-learn") if name == "GapFill" else None
        report(f"{name}, {len(domains):,} sequences, F1 {f1:.3f}", cost, baseline)
    if with_plain:
        same = np.mean(costs["GapFill"].result == costs["scikit-learn"].result)
        print(f"The same answer for {same:.2%} of the holdout")


def pruned(domains, features):
    """The holdout's F1 of a model as it is saved, pruned as hard as one fitted on all the data."""
    codes, labels = number_labels(domains)
    (fit, held), _ = splits(domains, KmerProtocol.RANDOM)
    texts, classes = [domains[row].text for row in fit], range(len(codes))
    with mock.patch.object(training, "MOST_WEIGHTS", int(0.8 * training.MOST_WEIGHTS)):
        found = training.fit_weights(
            Algorithm.SVM, texts, labels[fit], features, classes, UNWATCHED
        )
        arrays = training.pack_weights([found])
    details = {"algorithm": "svm", "architectures": codes, "sharpness": 1, **asdict(features)}
    model = from_stored(StoredModel(KIND, arrays, details))
    answers = model.scores([domains[row].text for row in held]).argmax(1)
    f1, accuracy = (
        f1_score(labels[held], answers, average="macro"),
        np.mean(answers == labels[held]),
    )
    print(f"Pruned, {features.label}: F1 {f1:.3f}, accuracy {accuracy:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    full = parser.parse_args().full
    data = load_training_data([data_folder() / "cath" / "sequences.tsv.gz"], "train")
    domains = select(data.domains, DomainFilter(), False)
    # Consecutive rows keep the near copies that make the whole set hard for the solver.
    compare(domains[:_SUBSET], with_plain=True)
    compare(domains, with_plain=full)
    if full:
        everything = load_training_data([data_folder() / "cath"]).domains
        for features in (KmerSizes(5), KmerSizes(5, 13)):
            pruned(select(everything, DomainFilter(), bool(features.block_k)), features)


if __name__ == "__main__":
    main()
