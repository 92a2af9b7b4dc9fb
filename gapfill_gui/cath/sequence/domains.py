"""Whole proteins from their sequences: approximate domains, and an architecture for each."""

from collections.abc import Sequence
from dataclasses import replace

from gapfill_gui.cath.boundaries import CutDomain
from gapfill_gui.cath.sequence import esm
from gapfill_gui.cath.sequence.classifier import (
    LONGEST_LIKELY_DOMAIN,
    SequenceClassifier,
    shipped_classifier,
)
from gapfill_gui.cath.sequence.esm_files import obtain_checkpoint
from gapfill_gui.cath.types import Classifier, Prediction
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.structures.types import Chain

APPROXIMATE = "approximate boundaries"


def prepare(language_model: bool, progress: Progress = UNWATCHED) -> None:
    """Download ESM-2 if it is wanted and missing."""
    if language_model:
        obtain_checkpoint(progress)


def choose_classifier(own: Classifier | None, language_model: bool) -> Classifier:
    """The user's `own` classifier or the shipped one, with ESM-2 if that is wanted."""
    classifier = own or shipped_classifier()
    if not language_model:
        return classifier
    # A k-mer model has no head for ESM-2, so the shipped classifier answers in its place.
    offline = classifier if isinstance(classifier, SequenceClassifier) else shipped_classifier()
    return replace(offline, language_model=esm.language_model())


def _doubt_if_long(chain: Chain, prediction: Prediction) -> Prediction:
    """Summed over many domains, the scores of k-mers look certain."""
    return prediction if len(chain) <= LONGEST_LIKELY_DOMAIN else prediction.doubted()


def classify_chains(
    chains: Sequence[Chain], classifier: Classifier, whole: bool, progress: Progress = UNWATCHED
) -> list[list[tuple[CutDomain, Prediction]]]:
    """Cut chains of 30 residues or more, unless `whole`, and classify each domain.

    A chain that looks disordered has none. Where `classifier` cannot cut, the shipped one does.
    """
    if whole or not chains:
        predictions = classifier.predict(chains, progress)
        if not isinstance(classifier, SequenceClassifier):
            predictions = list(map(_doubt_if_long, chains, predictions))
        return [[(CutDomain(c.whole), p)] for c, p in zip(chains, predictions, strict=True)]
    cutter = classifier if isinstance(classifier, SequenceClassifier) else shipped_classifier()
    features = cutter.features(chains)
    cuts = [(i, cut) for i, found in enumerate(cutter.cut(features)) for cut in found]
    spans = [(i, cut.domain.spans[0]) for i, cut in cuts]
    if spans and cutter is classifier:
        predictions = cutter.predict_from([features[i].part(*span) for i, span in spans], progress)
    else:
        parts = [Chain(chains[i].name, chains[i].sequence[slice(*span)]) for i, span in spans]
        predictions = classifier.predict(parts, progress)
    answers: list[list[tuple[CutDomain, Prediction]]] = [[] for _ in chains]
    for (i, cut), prediction in zip(cuts, predictions, strict=True):
        marked = replace(prediction, method=f"{prediction.method}, {APPROXIMATE}")
        answers[i].append((cut, marked))
    return answers
