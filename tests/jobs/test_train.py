from dataclasses import replace

import pytest

from gapfill_gui.common.errors import InputError
from gapfill_gui.filling.ensemble.settings import TrainingSettings, ValidationSplit
from gapfill_gui.jobs.evaluate import SelfTestSettings, Subject, run_self_test
from gapfill_gui.jobs.fill.fillers import FillSettings
from gapfill_gui.jobs.train import ensemble as models
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.types import Record, Scaffold
from tests.filling.ensemble.small_model import ANCESTOR, HOMOLOGS, QUICK, small_model

FEW = SelfTestSettings(gaps=4)


@pytest.fixture
def fits(monkeypatch, tmp_path):
    """The homologs of each training, which is answered at once, with an empty cache."""
    asked = []

    def train(homologs, *_, **__):
        asked.append(homologs)
        return small_model()

    monkeypatch.setattr(models, "train", train)
    monkeypatch.setenv("GAPFILL_CACHE", str(tmp_path))
    return asked


def test_a_model_is_fitted_again_only_if_homologs_or_settings_change(fits):
    for chemistry in (Chemistry(), Chemistry(average=True)):
        models.ensemble_filler(HOMOLOGS, chemistry)
    assert len(fits) == 1
    models.ensemble_filler(HOMOLOGS[1:], Chemistry())
    for settings in (QUICK, QUICK, replace(QUICK, seed=1)):
        models.train_ensemble(HOMOLOGS, settings)
    assert len(fits) == 4


def test_a_fill_reuses_the_winners_of_the_models_workspace(fits):
    models.train_ensemble(HOMOLOGS, TrainingSettings(splits=tuple(ValidationSplit)))
    models.ensemble_filler(HOMOLOGS, Chemistry())
    assert len(fits) == 1


def test_a_damaged_or_unwritable_cache_only_costs_a_fit(fits, tmp_path, monkeypatch):
    models.ensemble_filler(HOMOLOGS, Chemistry())
    (kept,) = (tmp_path / "ensembles").iterdir()
    kept.write_bytes(kept.read_bytes()[:1000])
    models.ensemble_filler(HOMOLOGS, Chemistry())
    monkeypatch.setenv("GAPFILL_CACHE", str(kept))
    models.ensemble_filler(HOMOLOGS, Chemistry())
    assert len(fits) == 3


def test_the_cache_drops_its_oldest_model(fits, tmp_path, monkeypatch):
    models.ensemble_filler(HOMOLOGS, Chemistry())
    (oldest,) = (tmp_path / "ensembles").iterdir()
    monkeypatch.setattr(models, "CACHE_MB", 1.5 * oldest.stat().st_size / 2**20)
    models.ensemble_filler(HOMOLOGS[1:], Chemistry())
    (kept,) = (tmp_path / "ensembles").iterdir()
    assert kept != oldest


def test_held_out_homologs_are_kept_from_the_fit_and_both_methods_get_the_same_gaps(fits):
    test = replace(FEW, subject=Subject.HOMOLOGS)
    result = run_self_test((), HOMOLOGS, FillSettings(), test, trained=small_model())
    (learnt,) = fits
    assert not {trial.scaffold for trial in result.trials} & {record.name for record in learnt}
    asked = [(trial.kind, trial.scaffold, trial.truth) for trial in result.trials]
    assert asked[:8] == asked[8:]
    assert "fitted afresh" in result.notes[-1]


def test_a_homolog_that_is_the_protein_itself_is_pointed_out():
    homologs, test = [*HOMOLOGS, Record("twin", ANCESTOR)], replace(FEW, methods=("ensemble",))
    scaffolds = [Scaffold("mine", ANCESTOR)]
    result = run_self_test(scaffolds, homologs, FillSettings(), test, trained=small_model())
    assert "twin has all the known residues of mine" in result.notes[0]


def test_without_homologs_only_the_default_method_is_tested():
    result = run_self_test([Scaffold("mine", ANCESTOR)], (), FillSettings(), FEW)
    assert {trial.method for trial in result.trials} == {"default"}
    assert "learns from homologs" in result.failures[0]
    with pytest.raises(InputError, match="no scaffold"):
        run_self_test((), HOMOLOGS, FillSettings(), FEW)


def test_another_release_of_numpy_fits_its_own_model(fits, monkeypatch):
    models.ensemble_filler(HOMOLOGS, Chemistry())
    monkeypatch.setattr("numpy.__version__", "2.0.0")
    models.ensemble_filler(HOMOLOGS, Chemistry())
    assert len(fits) == 2
