import sys

import pytest

from gapfill_gui.cath.loading import load_classifier
from gapfill_gui.cath.structure import classifier

pytest.importorskip("torch")
from gapfill_gui.training.structure import fit, members
from tests.training.cath_folder import write_folder


def test_the_script_fits_classifiers_that_the_product_runs(tmp_path, monkeypatch):
    codes, chains = write_folder(tmp_path)
    monkeypatch.setattr(classifier, "MODEL_FILE", tmp_path / "shipped.npz")
    monkeypatch.setattr(members, "BATCH", {"graph": 8, "histogram": 16})
    stages = ((12, 5e-3), (2, 1e-3), (2, 1e-3))
    monkeypatch.setattr(fit, "SCHEDULES", {"graph": stages, "histogram": stages})
    monkeypatch.setattr(sys, "argv", ["fit", str(tmp_path), str(tmp_path / "work"), "classifier"])
    fit.main()
    for path in (tmp_path / "shipped.npz", tmp_path / "work" / "train_only.npz"):
        found = load_classifier(path).predict(chains[::4])
        pairs = zip(codes[::4], found, strict=True)
        assert sum(code.startswith(answer.architectures[0][0]) for code, answer in pairs) >= 15
