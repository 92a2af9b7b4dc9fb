"""The classifier of structures that names folds and superfamilies as well as architectures."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.families.encoder import padded, residue_vectors, summary
from gapfill_gui.cath.families.environments import environments
from gapfill_gui.cath.families.matches import FEATURES, NAMED_FROM, Chances, candidates, chances
from gapfill_gui.cath.families.profiles import Profiles
from gapfill_gui.cath.names import Depth, level
from gapfill_gui.cath.structure import classifier as by_shape
from gapfill_gui.cath.structure.graph import element_graph
from gapfill_gui.cath.structure.histograms import REACH, histograms
from gapfill_gui.cath.structure.network import StructureLayers
from gapfill_gui.cath.types import RANKS, Guess, InputKind, Prediction
from gapfill_gui.common.layers import Weights
from gapfill_gui.common.model_files import StoredModel, load_model, shipped_path
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.structures.plausibility import has_protein_geometry
from gapfill_gui.structures.trace import Trace
from gapfill_gui.structures.types import MIN_DOMAIN_RESIDUES, Chain

KIND = "families"
MODEL_FILE = shipped_path("families")
FEATURE_NAMES = {"match": FEATURES}
# Set by hand: CATH has no longer domain, and aligning takes memory in proportion.
LONGEST_SEARCHED = 1300
# Set by hand: a share of the probability too small to be worth the whole vote of the networks.
_NEGLIGIBLE = 0.02
_NO_MATCH = Chances({}, {})


class FamilyClassifier:
    """A `Classifier` that searches the profiles, and asks `shape` in case none of them is right."""

    reads = InputKind.STRUCTURE

    def __init__(self, stored: StoredModel, shape: by_shape.StructureClassifier) -> None:
        self._shape = shape
        self._encoder = StructureLayers(_part(stored, "encoder"))
        self._odds = _part(stored, "odds")
        self._profiles = Profiles(_part(stored, "profiles"), stored.details["superfamilies"])

    def predict(self, domains: Sequence[Chain], progress: Progress = UNWATCHED) -> list[Prediction]:
        predictions = []
        for domain in domains:
            progress.check()
            trace = Trace(domain.alpha_carbons, REACH)
            counts = histograms(trace, domain.sequence)
            matches = self._search(trace, domain.sequence, counts)
            if matches.unmatched < _NEGLIGIBLE:
                shape = self._shape.rough_architectures(counts)
            else:
                shape = self._shape.architectures(counts, element_graph(trace, domain.sequence))
            predictions.append(with_matches(shape, matches))
        return predictions

    def _search(self, trace: Trace, sequence: str, counts: NDArray[np.float32]) -> Chances:
        # The odds were fitted on proteins. Noise and mirror images can get a sure, wrong fold.
        if trace.size > LONGEST_SEARCHED or not has_protein_geometry(trace.points):
            return _NO_MATCH
        vectors = residue_vectors(self._encoder, padded(environments(trace, sequence)))
        cosines = self._profiles.cosines(summary(vectors, self._encoder.weights["motifs"], counts))
        hits = self._profiles.search(vectors, cosines)
        return chances(self._odds, candidates(self._profiles, hits, vectors))


def with_matches(shape: Mapping[str, float], matches: Chances) -> Prediction:
    """Each topology hit adds its chance to its architecture, and `shape` shares out the rest.

    So no level is likelier than the one above it.

    >>> sure = Chances({"2.40.100.10": 0.5}, {"2.40.100": 0.95})
    >>> found = with_matches({"3.90": 0.8, "2.40": 0.2}, sure)
    >>> [(code, round(chance, 2)) for code, chance in found.architectures]
    [('2.40', 0.96), ('3.90', 0.04)]
    >>> found.topology, found.superfamily
    (('2.40.100', 0.95), None)
    """
    unmatched = matches.unmatched
    shares = defaultdict(float, {code: unmatched * share for code, share in shape.items()})
    for code, chance in matches.topologies.items():
        shares[level(code, Depth.ARCHITECTURE)] += chance
    ranked = tuple(sorted(shares.items(), key=lambda guess: -guess[1])[:RANKS])
    return Prediction(
        ranked, _sure(matches.superfamilies), by_shape.METHOD, _sure(matches.topologies)
    )


def _sure(probabilities: Mapping[str, float]) -> Guess | None:
    return next((guess for guess in probabilities.items() if guess[1] >= NAMED_FROM), None)


def _part(stored: StoredModel, name: str) -> Weights:
    prefix = f"{name}/"
    return {k.removeprefix(prefix): a for k, a in stored.arrays.items() if k.startswith(prefix)}


def from_stored(stored: StoredModel) -> FamilyClassifier:
    """The classifier in a model file, tried once so that a damaged one fails before a batch.

    A file for measuring holds its own networks of shape, which have not seen the test domains.
    """
    if "shape" in stored.details:
        own = StoredModel(by_shape.KIND, dict(_part(stored, "shape")), stored.details["shape"])
        shape = by_shape.StructureClassifier(own)
    else:
        shape = by_shape.shipped_classifier()
    classifier = FamilyClassifier(stored, shape)
    classifier.predict([by_shape.ideal_helix(MIN_DOMAIN_RESIDUES)])
    return classifier


@cache
def shipped_classifier() -> FamilyClassifier:
    return from_stored(load_model(MODEL_FILE, KIND, FEATURE_NAMES))
