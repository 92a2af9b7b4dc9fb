from dataclasses import replace

from gapfill_gui.filling.results import Candidate, GapResult, ResidueSource, ScaffoldResult
from gapfill_gui.jobs.exports.fills import candidates_table
from gapfill_gui.jobs.fill.cells import ResidueConfidence, residue_confidences
from gapfill_gui.jobs.fill.entry import Accepted, ScaffoldEntry, accept
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.modifications import CARBAMIDOMETHYL
from gapfill_gui.sequences.notation import parse_scaffold

SCAFFOLD = parse_scaffold("M[Oxidation]QIFVKX[+160.03]TGKTITXXXEP", "s")
CG = Candidate("CG", 160.03, probability=0.9, sources=(ResidueSource.READS, ResidueSource.MASS))


def test_leucine_is_never_measured_and_an_unlikely_residue_is_a_guess():
    fill = Candidate(
        "ALKW",
        0,
        residue_probabilities=(0.9, 0.9, 0.3, 0.9),
        sources=(
            ResidueSource.READS,
            ResidueSource.READS,
            ResidueSource.READS,
            ResidueSource.HOMOLOGS,
        ),
    )
    assert list(residue_confidences(fill, guess=False)) == [
        "measured",
        "inferred",
        "guessed",
        "inferred",
    ]


def test_an_accepted_fill_shows_todays_figures_and_never_its_old_ones():
    entry = accept(ScaffoldEntry.of(SCAFFOLD), {0: Accepted(CG)})
    assert Review(entry, Chemistry()).shown[0].candidate.probability is None
    today = replace(CG, probability=0.6)
    result = ScaffoldResult(SCAFFOLD, (GapResult((today,)), GapResult()))
    review = Review(entry, Chemistry(), result)
    assert review.shown[0].candidate == today


def test_an_accepted_fill_that_no_longer_fits_is_a_guess():
    entry = accept(ScaffoldEntry.of(SCAFFOLD), {0: Accepted(CG)})
    shown = Review(entry, Chemistry(CARBAMIDOMETHYL)).shown[0]
    assert "57.02" in shown.fault
    assert set(shown.confidences) == {ResidueConfidence.GUESSED}


def test_a_typed_fill_is_exported_without_a_rank():
    typed = replace(CG, sequence="GC", probability=0.01)
    result = ScaffoldResult(SCAFFOLD, (GapResult((CG,)), GapResult()))
    entry = accept(ScaffoldEntry.of(SCAFFOLD), {0: Accepted(typed)})
    rows = candidates_table([Review(entry, Chemistry(), result, ((0, typed),))]).records()
    assert [(r["gap"], r["rank"], r["sequence"], r["accepted"]) for r in rows] == [
        (1, 1, "CG", ""), (1, None, "GC", "yes"), (2, 1, None, ""),
    ]  # fmt: skip
