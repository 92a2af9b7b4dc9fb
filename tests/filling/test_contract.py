"""What every filler must do."""

from pathlib import Path

import pytest

from gapfill_gui.common.errors import Cancelled, InputError
from gapfill_gui.common.progress import Progress
from gapfill_gui.filling.ensemble.settings import TrainingSettings
from gapfill_gui.filling.ensemble.storage import save_ensemble
from gapfill_gui.filling.ensemble.training import train
from gapfill_gui.filling.evidence.reads.evidence import ReadEvidence
from gapfill_gui.formats.reads.files import parse_reads
from gapfill_gui.formats.sequences.files import read_scaffolds
from gapfill_gui.jobs.fill.fillers import METHODS, FillSettings, make_filler
from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.notation import parse_scaffold
from tests.filling.globins import BETA, GLOBINS, SCAFFOLD_FILE, beta_with, mass_of


@pytest.fixture(scope="module", params=METHODS)
def settings(request, tmp_path_factory):
    model = None
    if request.param == "ensemble":
        # The paper's 4,200 trees take half a minute to grow, even on these few homologs.
        model = str(tmp_path_factory.mktemp("contract") / "globins.gapfill-model")
        few_trees = TrainingSettings(trees=15, boosting_rounds=5)
        save_ensemble(train(GLOBINS, few_trees, detailed=False, cores=1), Path(model))
    return FillSettings(method=request.param, ranks=5, model=model)


@pytest.fixture(scope="module")
def filler(settings):
    return make_filler(settings, GLOBINS)


def merit(candidate):
    return candidate.score if candidate.probability is None else candidate.probability


def test_each_gap_gets_distinct_fills_best_first(filler):
    scaffold = read_scaffolds(SCAFFOLD_FILE).items[0]
    result = filler.fill(scaffold)
    assert result.scaffold == scaffold
    assert len(result.gaps) == 4
    for gap in result.gaps:
        assert 1 <= len(gap.candidates) <= 5
        assert len({fill.sequence for fill in gap.candidates}) == len(gap.candidates)
        merits = [merit(fill) for fill in gap.candidates]
        assert merits == sorted(merits, reverse=True)
        for fill in gap.candidates:
            assert (
                (fill.probability is not None) == (fill.score is None) == filler.gives_probabilities
            )


@pytest.mark.parametrize("written", ["-----", mass_of("YPWTQ"), "{675 Da}"])
def test_a_conserved_stretch_is_recovered(filler, written):
    best = filler.fill(beta_with("YPWTQ", written)).gaps[0].candidates[0]
    assert best.sequence == "YPWTQ"
    assert best.support > 5


def test_fills_have_the_length_and_the_mass(filler):
    weight = MassScale().weigh("YPWTQ")
    fills = filler.fill(beta_with("YPWTQ", f"(XXXXX)[+{weight:.3f}]")).gaps[0].candidates
    assert fills
    for fill in fills:
        assert len(fill.sequence) == 5
        assert fill.mass == pytest.approx(MassScale().weigh(fill.sequence, fill.modifications))
        assert fill.error == pytest.approx(fill.mass - weight, abs=1e-3)
        assert abs(fill.error) <= 0.02


def test_a_gap_without_fills_has_a_reason(filler):
    # Heavier than a glycine, and lighter than any other residue.
    (gap,) = filler.fill(beta_with("YPWTQ", "X[+60.500]")).gaps
    assert not gap.candidates
    assert gap.note


@pytest.mark.parametrize("written", ["X{?}", "X{3,8}"])
def test_a_gap_of_uncertain_length_is_filled_by_a_method_with_probabilities(filler, written):
    (gap,) = filler.fill(beta_with("YPWTQ", written)).gaps
    if filler.gives_probabilities:
        assert gap.candidates[0].sequence == "YPWTQ"
    else:
        assert not gap.candidates and gap.note


def test_reads_count_only_for_a_method_that_uses_evidence(filler, settings):
    reads = parse_reads("\n".join(BETA[start : start + 14] for start in range(24, 36, 2)))
    scaffold = beta_with("YPWTQ", "-----")
    with_reads = make_filler(settings, GLOBINS, ReadEvidence([reads]))
    assert (with_reads.fill(scaffold) != filler.fill(scaffold)) == filler.uses_evidence
    assert type(filler) is settings.filler_type


def test_gaps_at_both_ends_are_filled(filler):
    first, last = filler.fill(parse_scaffold(f"---{BETA[3:-4]}----", "ends")).gaps
    assert len(first.candidates[0].sequence) == 3
    assert last.candidates[0].sequence == "HKYH"


def test_a_scaffold_without_gaps_has_no_results(filler):
    assert filler.fill(parse_scaffold(BETA, "whole")).gaps == ()


@pytest.mark.parametrize("written", ["-----", mass_of("YPWTQ")])
def test_a_typed_fill_is_rated_as_a_listed_one(filler, written):
    scaffold = beta_with("YPWTQ", written)
    best = filler.fill(scaffold).gaps[0].candidates[0]
    assert merit(filler.rate(scaffold, 0, "ypwtq")) == pytest.approx(merit(best), abs=1e-3)
    assert merit(filler.rate(scaffold, 0, "QTWPY")) < merit(best)


def test_a_typed_fill_must_be_residues(filler):
    with pytest.raises(InputError, match="'1'"):
        filler.rate(beta_with("YPWTQ", "-----"), 0, "YP1TQ")


def test_filling_can_be_cancelled(filler):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        filler.fill(beta_with("YPWTQ", "-----"), progress)
