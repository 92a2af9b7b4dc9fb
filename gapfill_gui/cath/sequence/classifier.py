"""The sequence classifier: offline, or with ESM-2 as one more member."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.loading import load_classifier
from gapfill_gui.cath.sequence.blend import blend, blend_terms, language_logits
from gapfill_gui.cath.sequence.esm import LanguageModel
from gapfill_gui.cath.sequence.network import Matrix, Weights, network_logits
from gapfill_gui.cath.sequence.reading import SequenceFeatures, read
from gapfill_gui.cath.sequence.votes import tally
from gapfill_gui.cath.sequence.windows import find_domains
from gapfill_gui.cath.types import InputKind, Prediction
from gapfill_gui.common.model_files import StoredModel
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.sequences.residues import UNKNOWN, encode, spell
from gapfill_gui.structures.types import Chain

KIND = "sequence"
MODEL_FILE = RESOURCES / "models" / "sequence_classifier.npz"
OFFLINE_METHOD = "sequence alone"
LANGUAGE_METHOD = "sequence alone, ESM-2"
# Fewer than one CATH domain in 1,000 is longer than this.
LONGEST_LIKELY_DOMAIN = 640
_SURE_SUPERFAMILY = 0.95
# Letters in effective use: about 14 in a domain, and under 6 in hardly any.
_LEAST_VARIETY = 6
_LEAST_KNOWN = 20
# What is left of an answer that cannot be trusted; with the prior added, it reads as uncertain.
DOUBTED = 0.4
_BATCH = 64


@dataclass(frozen=True, eq=False)
class SequenceClassifier:
    weights: Weights
    architectures: Sequence[str]
    superfamilies: Sequence[str]
    language_model: LanguageModel | None = None
    reads = InputKind.SEQUENCE

    def predict(self, domains: Sequence[Chain], progress: Progress = UNWATCHED) -> list[Prediction]:
        predictions = []
        for start in range(0, len(domains), _BATCH):
            predictions += self.judge(self.read(domains[start : start + _BATCH]), progress)
        return predictions

    def read(self, chains: Sequence[Chain]) -> list[SequenceFeatures]:
        return read(self.weights, [encode(chain.sequence) for chain in chains])

    def cut(self, readings: Sequence[SequenceFeatures]) -> list[list[tuple[int, int]]]:
        return find_domains(self.weights, readings)

    def terms(
        self, readings: Sequence[SequenceFeatures], embeddings: Matrix | None
    ) -> tuple[list[Matrix], list[Matrix]]:
        weights, lengths = self.weights, np.array([len(reading) for reading in readings])
        members = [network_logits(weights, [reading.cells for reading in readings], lengths)]
        if embeddings is not None:
            members.append(language_logits(weights, embeddings, lengths))
        tallies = np.array([tally(reading.votes, weights["vote_chance"]) for reading in readings])
        return blend_terms(weights, members, tallies, lengths)

    def judge(self, readings: Sequence[SequenceFeatures], progress: Progress) -> list[Prediction]:
        """A prediction for each reading, taken as one domain."""
        progress.check()
        embeddings, method, coefficients = None, OFFLINE_METHOD, self.weights["blend"]
        if self.language_model:
            embeddings = self.language_model.embed([spell(r.codes) for r in readings], progress)
            method, coefficients = LANGUAGE_METHOD, self.weights["language_blend"]
        terms = self.terms(readings, embeddings)
        answers = blend(coefficients, terms, self.weights["architecture_of"])
        predictions = []
        for reading, probabilities, families in zip(readings, *answers, strict=True):
            best, superfamily = families.argmax(), None
            if _is_unlike_a_domain(reading.codes):
                probabilities = DOUBTED * probabilities + (1 - DOUBTED) * self.weights["prior"]
            elif families[best] >= _SURE_SUPERFAMILY:
                superfamily = (self.superfamilies[best], min(float(families[best]), 1))
            probabilities = probabilities / probabilities.sum(dtype=float)
            predictions.append(
                Prediction.of(self.architectures, probabilities, superfamily, method)
            )
        return predictions


def _is_unlike_a_domain(codes: NDArray[np.uint8]) -> bool:
    """Too long, too repetitive or too little known for the calibration to hold."""
    counts = np.bincount(codes, minlength=UNKNOWN)[:UNKNOWN]
    known = counts.sum()
    return bool(
        len(codes) > LONGEST_LIKELY_DOMAIN
        or known < max(_LEAST_KNOWN, len(codes) / 2)
        or known**2 < _LEAST_VARIETY * (counts @ counts)
    )


def from_stored(stored: StoredModel) -> SequenceClassifier:
    """Large matrices are stored as bytes with a `_step` for each column, the rest as halves."""
    weights = {}
    for name, array in stored.arrays.items():
        if array.dtype == np.int8:
            array = array * stored.arrays[f"{name}_step"].astype(np.float32)
        weights[name] = array.astype(np.float32) if array.dtype == np.float16 else array
    details = stored.details
    classifier = SequenceClassifier(weights, details["architectures"], details["superfamilies"])
    # A model with a part missing fails here, where the loader can call it damaged.
    trial = classifier.read([Chain("", spell(np.arange(60) % UNKNOWN))])
    classifier.cut(trial)
    classifier.judge(trial, UNWATCHED)
    return classifier


@cache
def shipped_classifier() -> SequenceClassifier:
    classifier = load_classifier(MODEL_FILE)
    assert isinstance(classifier, SequenceClassifier)
    return classifier
