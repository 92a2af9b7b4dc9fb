"""The sequence classifier: architectures from residues alone, offline or with ESM-2's help."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.boundaries import CutDomain
from gapfill_gui.cath.sequence.blend import BlendTerms, blend, blend_terms, language_logits
from gapfill_gui.cath.sequence.cutting import cut_sequences
from gapfill_gui.cath.sequence.esm import LanguageModel
from gapfill_gui.cath.sequence.features import SequenceFeatures, sequence_features
from gapfill_gui.cath.sequence.network import Matrix, network_logits
from gapfill_gui.cath.sequence.repeats import repeated_share
from gapfill_gui.cath.sequence.votes import excess_votes
from gapfill_gui.cath.types import DOUBTED, InputKind, Prediction
from gapfill_gui.common.layers import Weights
from gapfill_gui.common.model_files import StoredModel, load_model, shipped_path
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.sequences.residues import ALPHABET, UNKNOWN, encode, spell
from gapfill_gui.structures.types import Chain

KIND = "sequence"
MODEL_FILE = shipped_path("sequence_classifier")
OFFLINE_METHOD = "sequence alone"
LANGUAGE_METHOD = "sequence alone, ESM-2"

# All set by hand. Fewer than one CATH domain in 1,000 is longer than this.
LONGEST_LIKELY_DOMAIN = 640
# The probability from which a superfamily is named.
SURE_SUPERFAMILY = 0.95
# The inverse Simpson index of the residues: about 14 in a domain, and under 6 in hardly any.
_LEAST_VARIETY = 6
_LEAST_KNOWN_RESIDUES = 20
# Each copy of a repeat casts the same votes again, so that a chance likeness looks certain.
_MOST_REPEATED = 0.4
_BATCH = 64


@dataclass(frozen=True, eq=False)
class SequenceClassifier:
    """A `Classifier` of sequences, which can also cut them into domains.

    It blends a convolutional network with k-mer votes and, given a `language_model`, a head on its
    embeddings. `architectures` and `superfamilies` are the codes of its classes.
    """

    weights: Weights
    architectures: Sequence[str]
    superfamilies: Sequence[str]
    language_model: LanguageModel | None = None
    reads = InputKind.SEQUENCE

    def predict(self, domains: Sequence[Chain], progress: Progress = UNWATCHED) -> list[Prediction]:
        predictions = []
        for start in range(0, len(domains), _BATCH):
            features = self.features(domains[start : start + _BATCH])
            predictions += self.predict_from(features, progress)
        return predictions

    def features(self, chains: Sequence[Chain]) -> list[SequenceFeatures]:
        return sequence_features(self.weights, [encode(chain.sequence) for chain in chains])

    def cut(self, features: Sequence[SequenceFeatures]) -> list[list[CutDomain]]:
        """Each chain's domains, every one a single span."""
        return cut_sequences(self.weights, features)

    def terms(self, features: Sequence[SequenceFeatures], embeddings: Matrix | None) -> BlendTerms:
        """What the blend weighs for these domains, with ESM-2's `embeddings` or without."""
        weights, lengths = self.weights, np.array([len(each) for each in features])
        network = network_logits(weights, [each.cells for each in features], lengths)
        language = None if embeddings is None else language_logits(weights, embeddings, lengths)
        votes = np.array([excess_votes(each.votes, weights["vote_chance"]) for each in features])
        return blend_terms(weights, network, language, votes, lengths)

    def predict_from(
        self, features: Sequence[SequenceFeatures], progress: Progress = UNWATCHED
    ) -> list[Prediction]:
        """As `predict`, for domains whose features are at hand."""
        progress.check()
        embeddings, method, blend_weights = None, OFFLINE_METHOD, self.weights["blend"]
        if self.language_model:
            sequences = [spell(each.codes) for each in features]
            embeddings = self.language_model.embed(sequences, progress)
            method, blend_weights = LANGUAGE_METHOD, self.weights["language_blend"]
        terms = self.terms(features, embeddings)
        answers = blend(blend_weights, terms, self.weights["architecture_of"])
        predictions = []
        for each, probabilities, families in zip(features, *answers, strict=True):
            best, superfamily = families.argmax(), None
            if _is_unlike_a_domain(each.codes):
                probabilities = DOUBTED * probabilities + (1 - DOUBTED) * self.weights["prior"]
            elif families[best] >= SURE_SUPERFAMILY:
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
        or known < max(_LEAST_KNOWN_RESIDUES, len(codes) / 2)
        or known**2 < _LEAST_VARIETY * (counts @ counts)
        or repeated_share(codes) > _MOST_REPEATED
    )


def from_stored(stored: StoredModel) -> SequenceClassifier:
    """The classifier in a model file, tried once so that a damaged one fails before a batch.

    The largest matrices are quantised to bytes, with a `_step` for each column. The votes and the
    numbers of the architectures are integers, and stay so.
    """
    weights = {}
    for name, array in stored.arrays.items():
        if array.dtype == np.int8:
            array = array * stored.arrays[f"{name}_step"].astype(np.float32)
        weights[name] = array.astype(np.float32) if array.dtype == np.float16 else array
    details = stored.details
    classifier = SequenceClassifier(weights, details["architectures"], details["superfamilies"])
    trial = classifier.features([Chain("", 3 * ALPHABET)])
    classifier.cut(trial)
    classifier.predict_from(trial)
    return classifier


@cache
def shipped_classifier() -> SequenceClassifier:
    return from_stored(load_model(MODEL_FILE, KIND))
