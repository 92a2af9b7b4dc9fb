import shutil
import sys
from operator import eq

import numpy as np
import pytest

from gapfill_gui.cath.families import classifier
from gapfill_gui.cath.families.encoder import summary
from gapfill_gui.cath.loading import load_classifier
from gapfill_gui.cath.structure import classifier as by_shape
from gapfill_gui.common.model_files import load_model

pytest.importorskip("torch")
from gapfill_gui.training.families import calibration, fit, profiles
from tests.training.cath_folder import write_folder


def test_the_script_keeps_test_superfamilies_out_of_the_model_for_measuring(tmp_path, monkeypatch):
    codes, chains = write_folder(tmp_path)
    # Four rows to a superfamily: two close, then two remote. The last superfamily is for testing.
    sets = {"close": [1, 21, 41, 61], "remote": [7, 27, 47, 67], "novel": [*range(32, 40)]}
    sets["fit"] = np.setdiff1d(range(len(codes) - 4), np.concatenate(list(sets.values())))
    np.savez(tmp_path / "held_out.npz", **sets)
    shutil.copy(by_shape.MODEL_FILE, tmp_path / "train_only.npz")
    monkeypatch.setattr(classifier, "MODEL_FILE", tmp_path / "shipped.npz")
    monkeypatch.setattr(fit, "STEPS", 3)
    monkeypatch.setattr(fit, "MOTIFS", 16)
    monkeypatch.setattr(profiles, "SIGNATURE_WIDTH", 16)
    monkeypatch.setattr(calibration, "_STEPS", 60)
    # The discriminant takes time as the cube of a summary's length.
    for module in (fit, classifier):
        monkeypatch.setattr(module, "summary", lambda *domain: summary(*domain)[::8])
    monkeypatch.setattr(sys, "argv", ["fit", str(tmp_path), str(tmp_path)])
    fit.main()

    def superfamilies(model):
        return set(load_model(tmp_path / model, classifier.KIND).details["superfamilies"])

    assert superfamilies("shipped.npz") - superfamilies("families_train_only.npz") == {codes[-1]}
    found = load_classifier(tmp_path / "families_train_only.npz").predict(chains[::4])
    named = [answer.superfamily and answer.superfamily[0] for answer in found]
    assert sum(map(eq, named, codes[::4])) >= 12
