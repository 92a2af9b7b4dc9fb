from dataclasses import replace

import numpy as np
import pytest

from gapfill_gui.cath.relatives import default_for_structures, with_relative
from gapfill_gui.cath.types import Prediction
from tests.structures.entries import CAPSID, example_chain

CYCLOPHILIN = ("2.40.100.10", 0.99)


def test_a_relative_settles_an_unsure_shape():
    found = with_relative(Prediction((("3.90", 0.5), ("2.40", 0.3), ("3.30", 0.2))), CYCLOPHILIN)
    assert [code for code, _ in found.architectures] == ["2.40", "3.90", "3.30"]
    assert sum(share for _, share in found.architectures) == pytest.approx(1)
    assert found.superfamily == ("2.40.100.10", pytest.approx(29.7 / 30.4))


def test_a_shape_that_rules_the_relative_out_stands():
    found = with_relative(Prediction((("1.10", 0.9999), ("1.20", 0.0001))), CYCLOPHILIN)
    assert found.architectures[0][0] == "1.10"
    assert found.superfamily is None


def test_an_unknown_sequence_leaves_the_shape_alone():
    chain, classifier = example_chain(CAPSID, "A"), default_for_structures()
    reversed_ = [replace(chain, sequence=chain.sequence[::-1])]
    assert classifier.predict(reversed_) == classifier.shape.predict(reversed_)


def test_the_sequence_names_what_a_blurred_shape_cannot():
    chain, classifier = example_chain(CAPSID, "A"), default_for_structures()
    noise = np.random.default_rng(0).normal(0, 1.2, chain.backbone.shape).astype(np.float32)
    blurred = [replace(chain, backbone=chain.backbone + noise)]
    assert classifier.shape.predict(blurred)[0].superfamily is None
    assert classifier.predict(blurred)[0].superfamily[0] == "1.10.1200.30"


def test_a_relative_names_the_superfamily_within_a_sure_topology():
    shape = Prediction((("2.40", 0.96), ("3.90", 0.04)), topology=("2.40.100", 0.92))
    found = with_relative(shape, CYCLOPHILIN)
    assert (found.topology, found.superfamily) == (("2.40.100", 0.99), CYCLOPHILIN)


def test_a_relative_and_a_shape_that_are_sure_of_different_topologies_name_neither():
    shape = Prediction((("2.40", 0.96), ("3.90", 0.04)), topology=("2.40.50", 0.92))
    found = with_relative(shape, CYCLOPHILIN)
    assert (found.topology, found.superfamily) == (None, None)
