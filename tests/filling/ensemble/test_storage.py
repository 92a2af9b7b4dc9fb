from dataclasses import replace

import numpy as np
import pytest

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.model_files import read_model
from gapfill_gui.common.progress import UNWATCHED
from gapfill_gui.filling.ensemble.fitting import fit_model
from gapfill_gui.filling.ensemble.model import Ensemble
from gapfill_gui.filling.ensemble.reports import report_tables
from gapfill_gui.filling.ensemble.samples import split_samples
from gapfill_gui.filling.ensemble.settings import (
    Learner,
    ModelName,
    SearchSettings,
    ValidationSplit,
    WindowEncoding,
)
from gapfill_gui.filling.ensemble.storage import NotAnEnsembleError, from_stored, save_ensemble
from tests.filling.ensemble.small_model import HOMOLOGS, QUICK, small_model

SIDES = split_samples(HOMOLOGS, ValidationSplit.RANDOM, QUICK)


def stored(model, folder):
    save_ensemble(model, folder / "m")
    return read_model((folder / "m").read_bytes(), "m")


def test_a_model_comes_back_with_its_predictions_results_and_settings(tmp_path):
    others = tuple(
        fit_model(ModelName(WindowEncoding.SVD, each), *SIDES, QUICK, 1, False, UNWATCHED).member
        for each in (Learner.KNN, Learner.MLP)
    )
    ensemble = Ensemble(small_model().ensemble.members + others, (0.2,) * 5)
    model = replace(small_model(), ensemble=ensemble, search=SearchSettings(beam_width=9))
    loaded = from_stored(stored(model, tmp_path), "m")
    windows = SIDES[1].windows
    assert np.array_equal(loaded.ensemble.predict(windows), ensemble.predict(windows))
    assert report_tables(loaded.results) == report_tables(model.results)
    assert (loaded.settings, loaded.search, loaded.homologs) == (
        QUICK,
        model.search,
        model.homologs,
    )


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.arrays.pop("0.projection"),
        lambda file: file.arrays["0.link"].fill(0),
        lambda file: file.arrays["0.link"].fill(10**8),
        lambda file: file.arrays["0.leaves"].fill(np.nan),
        lambda file: file.details.pop("settings"),
        lambda file: file.details["members"].clear(),
        lambda file: file.details["standings"][0]["scores"]["confusion"].update(counts=[1]),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, damage):
    file = stored(small_model(), tmp_path)
    damage(file)
    with pytest.raises(InputError, match="m is a damaged model"):
        from_stored(file, "m")


def test_a_classifiers_file_is_named_for_what_it_is(tmp_path):
    with pytest.raises(NotAnEnsembleError, match="for Classify"):
        from_stored(replace(stored(small_model(), tmp_path), kind="kmers"), "m")
