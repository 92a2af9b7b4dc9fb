"""The scripts that fit the cutters run for a few steps, and the product uses what they wrote."""

import pytest

pytest.importorskip("torch")

from gapfill_gui.cath.sequence import cutting as sequence_cutting
from gapfill_gui.cath.sequence.classifier import shipped_classifier
from gapfill_gui.common.model_files import load_model
from gapfill_gui.sequences.residues import encode
from gapfill_gui.structures.types import Chain
from gapfill_gui.training.sequence import boundaries
from gapfill_gui.training.sequence.cutting import joined_chains
from gapfill_gui.training.sequence.examples import SequenceExample
from tests.cath.sequence.test_sequence_classifier import MYOGLOBIN, UBIQUITIN


def test_the_ends_of_domains_are_learnt_from_joined_sequences(tmp_path):
    domains = [SequenceExample(s, s, "train", encode(s)) for s in (UBIQUITIN, MYOGLOBIN)]
    chains, classifier = joined_chains(domains, 70), shipped_classifier()
    boundaries.refit(classifier.weights, chains[:40], chains[40:], 60, tmp_path / "ends.npz")
    fitted = load_model(tmp_path / "ends.npz", sequence_cutting.KIND).weights()
    features = classifier.features([Chain("", MYOGLOBIN + UBIQUITIN)])
    [found] = sequence_cutting.domains_with_evidence({**classifier.weights, **fitted}, features)
    ends = [end for domain, _ in found for end in domain.spans[0]]
    assert ends == pytest.approx([0, 153, 153, 229], abs=3)
