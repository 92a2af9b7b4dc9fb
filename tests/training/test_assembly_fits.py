"""The scripts behind assembling run for a few steps, and the product reads what they wrote."""

import numpy as np
import pytest

from gapfill_gui.assembly import confidence, germline_families
from gapfill_gui.common.model_files import load_model
from gapfill_gui.common.perceptron import Perceptron
from gapfill_gui.sequences.types import Record
from gapfill_gui.training import assembly, variable_domains
from tests.assembly.samples import HEAVY_DOMAIN, OTHER_HEAVY_DOMAIN, tiled
from tests.filling.evidence.samples import read_set


def test_the_counts_find_the_cdr3_lengths_that_they_were_given(tmp_path):
    records = [Record("a", HEAVY_DOMAIN), Record("b", OTHER_HEAVY_DOMAIN)]
    variable_domains.fit(records, tmp_path / "counts.npz")
    stored = load_model(tmp_path / "counts.npz", germline_families.MODEL_KIND)
    exits = stored.arrays["heavy.variable.exits"]
    likeliest = (exits * np.cumprod(np.r_[1, 1 - exits[:-1]])).argmax() + 1
    assert likeliest - germline_families.BEFORE_CDR3 + germline_families.CDR3_FROM_J["heavy"] == 14


def test_the_network_learns_that_an_unread_loop_is_wrong(tmp_path):
    pytest.importorskip("torch")
    before, after = HEAVY_DOMAIN.split("GSHYFGHWHF")
    case = assembly.Case("unread", [read_set(tiled(before) + tiled(after))], [HEAVY_DOMAIN])
    ((features, right),) = assembly.examples(case)
    assembly.refit([(features, right)] * 10, tmp_path / "assembly.npz")
    network = Perceptron.load(tmp_path / "assembly.npz", confidence.MODEL_KIND, confidence.FEATURES)
    assert network(features)[right].mean() > network(features)[~right].mean() + 1
