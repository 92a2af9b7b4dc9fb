from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from gapfill_gui.cath.loading import load_classifier
from gapfill_gui.cath.structure.classifier import MODEL_FILE, shipped_classifier
from gapfill_gui.cath.structure.embeddings import graph_embedding
from gapfill_gui.cath.structure.features import describe
from gapfill_gui.cath.structure.network import StructureLayers
from gapfill_gui.common import model_files
from gapfill_gui.common.errors import InputError
from tests.structures.entries import CAPSID, RECEPTOR_COMPLEX, example_chain

NANOBODY = example_chain(RECEPTOR_COMPLEX, "N")


def probabilities(chain):
    return dict(shipped_classifier().predict([chain])[0].architectures[:2])


@pytest.mark.parametrize(("name", "code"), [("A", "3.40"), ("B", "2.130"), ("R", "1.20")])
def test_names_the_chains_of_a_receptor_complex(name, code):
    assert probabilities(example_chain(RECEPTOR_COMPLEX, name))[code] > 0.6


def test_names_a_superfamily_that_it_is_sure_of():
    assert shipped_classifier().predict([NANOBODY])[0].superfamily[0] == "2.60.40.10"


def test_reads_only_alpha_carbons_in_any_orientation():
    chain = example_chain(CAPSID, "A")
    backbone = (chain.backbone @ Rotation.random(random_state=1).as_matrix() + 80).astype("f4")
    backbone[:, ::2] = np.nan
    turned = replace(chain, backbone=backbone)
    assert probabilities(turned) == pytest.approx(probabilities(chain), abs=0.01)


def test_a_random_coil_is_not_given_a_sure_answer():
    rng = np.random.default_rng(0)
    for _ in range(5):
        steps = rng.normal(size=(128, 1, 3)).astype(np.float32)
        coil = np.cumsum(3.8 * steps / np.linalg.norm(steps, axis=2, keepdims=True), axis=0)
        assert max(probabilities(replace(NANOBODY, backbone=coil.repeat(3, 1))).values()) < 0.9


def test_numpy_runs_the_network_as_torch_fitted_it():
    pytest.importorskip("torch")
    from gapfill_gui.training.structure.learning import TorchLayers, stacked

    graphs = [describe(chain)[1] for chain in (NANOBODY, example_chain(CAPSID, "A"))]
    learner = TorchLayers()
    expected = graph_embedding(learner, *stacked(graphs)).detach().numpy()
    network = StructureLayers(learner.arrays())
    found = [graph_embedding(network, graph)[0] for graph in graphs]
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_unusable_model_files_are_named_for_what_they_are(tmp_path, monkeypatch):
    path = tmp_path / "model.npz"

    def refused(cause):
        with pytest.raises(InputError, match=cause):
            load_classifier(path)

    path.write_bytes(MODEL_FILE.read_bytes()[:5000])
    refused("damaged")
    np.savez(path, header=np.array([{"a": "pickle"}]))
    refused("not a GapFill model")
    model_files.save_model(path, "structure", {}, {"codes": [["1.10"]], "members": ["graph"]})
    refused("damaged")
    model_files.save_model(path, "ensemble", {}, {})
    refused("not a classifier")
    with monkeypatch.context() as future:
        future.setattr(model_files, "FORMAT_VERSION", 99)
        model_files.save_model(path, "structure", {}, {})
    refused("newer")
