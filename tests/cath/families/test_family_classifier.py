from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from gapfill_gui.cath.families import classifier as by_profiles
from gapfill_gui.cath.families.classifier import KIND, MODEL_FILE, shipped_classifier, with_matches
from gapfill_gui.cath.families.matches import Chances
from gapfill_gui.cath.loading import load_classifier
from gapfill_gui.cath.structure import classifier as by_shape
from gapfill_gui.common.errors import InputError
from gapfill_gui.common.model_files import load_model, save_model
from tests.structures.entries import RECEPTOR_COMPLEX, example_chain

NANOBODY = example_chain(RECEPTOR_COMPLEX, "N")


def answer(chain):
    return shipped_classifier().predict([chain])[0]


@pytest.mark.parametrize(
    ("name", "code"),
    [("A", "3.40.50.300"), ("B", "2.130.10.10"), ("N", "2.60.40.10"), ("R", "1.20.1070.10")],
)
def test_names_every_level_of_a_receptor_complex(name, code):
    found = answer(example_chain(RECEPTOR_COMPLEX, name))
    codes, chances = zip(found.architectures[0], found.topology, found.superfamily, strict=True)
    assert codes == (code.rsplit(".", 2)[0], code.rsplit(".", 1)[0], code)
    assert list(chances) == sorted(chances, reverse=True)


def test_the_fold_is_named_without_the_sequence():
    assert answer(replace(NANOBODY, sequence="X" * len(NANOBODY))).topology[0] == "2.60.40"


def test_reads_only_alpha_carbons_in_any_orientation():
    backbone = (NANOBODY.backbone @ Rotation.random(random_state=1).as_matrix() + 80).astype("f4")
    backbone[:, ::2] = np.nan
    code, chance = answer(NANOBODY).superfamily
    turned = answer(replace(NANOBODY, backbone=backbone))
    assert turned.superfamily == (code, pytest.approx(chance, abs=0.002))


def _walk(backbone):
    steps = np.random.default_rng(0).normal(size=(len(backbone), 1, 3))
    return np.cumsum(3.8 * steps / np.linalg.norm(steps, axis=2, keepdims=True), 0).repeat(3, 1)


@pytest.mark.parametrize(
    "spoil", [_walk, np.negative, np.zeros_like], ids=["walk", "mirror", "point"]
)
def test_a_real_sequence_on_nonsense_coordinates_names_no_fold(spoil):
    found = answer(replace(NANOBODY, backbone=spoil(NANOBODY.backbone).astype(np.float32)))
    assert (found.topology, found.superfamily) == (None, None)


def test_a_chain_longer_than_any_domain_gets_only_its_shape(monkeypatch):
    monkeypatch.setattr(by_profiles, "LONGEST_SEARCHED", len(NANOBODY) - 1)
    found, [shape] = answer(NANOBODY), by_shape.shipped_classifier().predict([NANOBODY])
    assert found.topology is None
    assert dict(found.architectures) == pytest.approx(dict(shape.architectures))


def test_a_sure_match_spares_the_whole_vote_and_gives_the_same_answer(monkeypatch):
    quick = answer(NANOBODY)
    monkeypatch.setattr(by_profiles, "_NEGLIGIBLE", 0)
    full = answer(NANOBODY)
    assert quick.architectures != full.architectures
    assert quick.architectures[0] == ("2.60", pytest.approx(full.architectures[0][1], abs=0.02))


def test_rival_superfamilies_leave_their_topology_sure():
    matches = Chances({"3.40.50.300": 0.5, "3.40.50.720": 0.45}, {"3.40.50": 0.97})
    found = with_matches({"3.40": 1}, matches)
    assert (found.topology, found.superfamily) == (("3.40.50", 0.97), None)


def test_a_model_without_its_columns_is_refused(tmp_path):
    stored = load_model(MODEL_FILE, KIND)
    arrays = stored.arrays | {"profiles/columns": np.zeros((0, 16), np.uint8)}
    save_model(tmp_path / "model.npz", KIND, arrays, stored.details, compress=False)
    with pytest.raises(InputError, match="damaged"):
        load_classifier(tmp_path / "model.npz")
