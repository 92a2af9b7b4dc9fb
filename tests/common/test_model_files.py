import numpy as np
import pytest

from gapfill_gui.common import model_files
from gapfill_gui.common.errors import InputError
from gapfill_gui.common.model_files import load_model, save_model

FEATURES = {"bond": ("b_ion", "y_ion")}


def saved(folder, features=FEATURES):
    path = folder / "small.npz"
    save_model(path, "small", {"layer": np.ones((2, 1), np.float16)}, {}, features=features)
    return path


def test_a_model_loads_in_single_precision(tmp_path):
    layer = load_model(saved(tmp_path), "small", FEATURES).weights()["layer"]
    assert layer.dtype == np.float32 and layer.tolist() == [[1], [1]]


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ({"bond": ("y_ion", "b_ion")}, "b_ion as bond feature 1, where .* computes y_ion"),
        ({"bond": ("b_ion",)}, "y_ion as bond feature 2, where .* computes nothing"),
        ({"bond": ("b_ion", "y_ion", "a_ion")}, "nothing as bond feature 3"),
        ({**FEATURES, "peptide": ("charge",)}, "nothing as peptide feature 1"),
    ],
)
def test_other_features_than_the_fitted_ones_are_refused(tmp_path, features, message):
    with pytest.raises(InputError, match=message):
        load_model(saved(tmp_path), "small", features)


def test_a_file_without_feature_names_is_refused_where_they_are_wanted(tmp_path):
    with pytest.raises(InputError, match="Fit the model again"):
        load_model(saved(tmp_path, None), "small", FEATURES)


def test_a_model_of_another_kind_is_refused(tmp_path):
    with pytest.raises(InputError, match='a "small" model, not a "large" one'):
        load_model(saved(tmp_path), "large")


def test_a_model_of_a_later_version_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(model_files, "FORMAT_VERSION", model_files.FORMAT_VERSION + 1)
        path = saved(tmp_path)
    with pytest.raises(InputError, match="newer GapFill"):
        load_model(path, "small")
