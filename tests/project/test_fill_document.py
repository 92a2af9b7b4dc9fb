import json
from dataclasses import replace

import numpy as np
import pytest

from gapfill_gui.filling.intact import IntactMass
from gapfill_gui.filling.results import Candidate, GapResult, ResidueSource, ScaffoldResult
from gapfill_gui.formats.reads.files import parse_reads
from gapfill_gui.jobs.fill.cells import ResidueConfidence, residue_confidences
from gapfill_gui.jobs.fill.entry import Accepted, ScaffoldEntry, accept, mark_gap
from gapfill_gui.jobs.fill.inputs import HomologFile, ReadFile
from gapfill_gui.jobs.fill.review import Review, doubts, reviews_table
from gapfill_gui.project.fill.document import FillDocument, from_json, to_json
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.modifications import CARBAMIDOMETHYL
from gapfill_gui.sequences.notation import parse_scaffold
from gapfill_gui.sequences.types import Gap, Record

SCAFFOLD = parse_scaffold("M[Oxidation]QIFVKX[+160.03]TGKTITXXXEP", "s")
CG = Candidate(
    "CG", 160.03, probability=np.float64(0.9), sources=(ResidueSource.READS, ResidueSource.MASS)
)


def test_a_full_document_survives_json():
    entry = accept(
        mark_gap(ScaffoldEntry.of(SCAFFOLD), Gap(1, (2, 2)), 3), {1: Accepted(CG, basis="b")}
    )
    entry = replace(entry, note="é\n", reference=Record("r", "ACD"), intact=IntactMass(2000.5))
    document = (
        FillDocument((entry,))
        .with_homologs(HomologFile("h", (Record("a", "ACDEF"),), "/h.fasta"))
        .with_reads(ReadFile(parse_reads("PEM(+15.99)TIDEK\nACDEFK")))
        .with_spectra("/s.mgf")
        .with_settings(chemistry=Chemistry(CARBAMIDOMETHYL), method="ensemble", model="/m")
    )
    stored = json.loads(json.dumps(to_json(document)))
    assert from_json(stored) == document
    moved = from_json({**stored, "linked_files": ["/new/s.mgf", "/new/m"]})
    assert (moved.inputs.spectra, moved.settings.model) == (("/new/s.mgf",), "/new/m")


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: entry.update(states=[]),
        lambda entry: entry["scaffold"].update(residues=7),
        lambda entry: entry["scaffold"].update(residues="MQ"),
        lambda entry: entry["scaffold"].update(residues="M1IFVKTGKTITEP"),
    ],
)
def test_a_damaged_document_is_refused(damage):
    stored = json.loads(json.dumps(to_json(FillDocument().with_scaffolds([SCAFFOLD]))))
    damage(stored["entries"][0])
    with pytest.raises(ValueError):
        from_json(stored)


def test_opening_again_adds_nothing_and_a_taken_name_is_numbered():
    homologs = HomologFile("h", (Record("a", "ACDEF"),), "/h.fasta")
    once = FillDocument().with_scaffolds([SCAFFOLD], "/s").with_homologs(homologs)
    assert once.with_scaffolds([SCAFFOLD], "/s").with_homologs(homologs) == once
    other = once.with_scaffolds([replace(SCAFFOLD, residues=SCAFFOLD.residues + "K")])
    assert [scaffold.name for scaffold in other.scaffolds] == ["s", "s_2"]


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
    found = doubts([review])
    assert (found.open, found.accepted, found.best) == (["gap 2"], ["gap 1"], ["gap 2"])


def test_an_accepted_fill_that_no_longer_fits_is_a_guess():
    entry = accept(ScaffoldEntry.of(SCAFFOLD), {0: Accepted(CG)})
    shown = Review(entry, Chemistry(CARBAMIDOMETHYL)).shown[0]
    assert "57.02" in shown.fault
    assert set(shown.confidences) == {ResidueConfidence.GUESSED}


def test_a_typed_fill_is_exported_without_a_rank():
    typed = replace(CG, sequence="GC", probability=0.01)
    result = ScaffoldResult(SCAFFOLD, (GapResult((CG,)), GapResult()))
    entry = accept(ScaffoldEntry.of(SCAFFOLD), {0: Accepted(typed)})
    rows = reviews_table([Review(entry, Chemistry(), result, ((0, typed),))]).rows
    assert [(*row[1:4], row[-1]) for row in rows] == [
        (1, 1, "CG", ""), (1, None, "GC", "yes"), (2, 1, None, ""),
    ]  # fmt: skip
