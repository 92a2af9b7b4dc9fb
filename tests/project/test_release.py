"""`samples/release_0.1` was saved from the window and the commands of GapFill 0.1.0.

`samples/a493f1d` was saved by that commit, in format 2, with assembled chains and a search's hits.
Neither is made again: whatever changes a stored type must still open them, whole.
"""

import csv
import json
import zipfile
from pathlib import Path

import pytest

import gapfill_gui
from gapfill_gui.jobs.classify.job import load_chain
from gapfill_gui.project import migrations
from gapfill_gui.project.project_file import load_project, save_project
from tests.cath.kmers.families import invent
from tests.filling.globins import BETA
from tests.project.sample_project import EDITED, SAMPLES

RELEASE = SAMPLES / "release_0.1"
PROJECT = RELEASE / "window.gapfill"
ASSEMBLED = SAMPLES / "a493f1d" / "assembled.gapfill"


@pytest.fixture(params=["as saved then", "saved again"])
def project(request, tmp_path):
    project = load_project(PROJECT, tmp_path / "unpacked")
    if request.param == "saved again":
        save_project(project, tmp_path / "again.gapfill")
        return load_project(tmp_path / "again.gapfill", tmp_path / "elsewhere")
    return project


def test_the_decisions_about_each_scaffold_are_kept(project):
    beta, ubiquitin = project.fill.entries
    assert [fill and fill.sequence for fill in beta.fills] == ["TAIWGK", "FGDLSTPD", None]
    assert beta.fills[0].probability == pytest.approx(0.6514, abs=1e-4)
    assert (beta.note, beta.reference.residues) == ("Ordered on Friday – gaps 1 and 2", BETA)
    assert (beta.intact.mass, beta.intact.average) == (15867.2, True)
    assert (ubiquitin.intact.tolerance, ubiquitin.intact.disulfides) == (0.5, 1)
    assert ubiquitin.states[0].replaced.residues == "TGK"
    assert [(each.position, each.was) for each in ubiquitin.corrected] == [(2, "I")]


def test_the_evidence_and_the_settings_are_kept(project):
    inputs = project.fill.inputs
    chemistry = inputs.settings.chemistry
    assert (len(inputs.records), len(inputs.reads[0].reads), inputs.settings.ranks) == (6, 4, 7)
    assert Path(inputs.spectra[0]).read_text().count("BEGIN IONS") == 4
    assert (chemistry.tolerance, chemistry.variable[0].name) == (0.03, "Oxidation")
    assert chemistry.scale().weigh("C") == pytest.approx(103.009, abs=0.001)


def test_the_structures_and_the_model_are_found_and_no_row_is_out_of_date(project):
    document = project.classify
    edited, zipped, *_ = document.chains
    assert (edited.domains, edited.first.edited) == (EDITED, True)
    assert len(load_chain(edited.first)) == len(load_chain(zipped.first)) == 70
    assert document.setup.settings.model.is_file()
    assert all(map(document.setup.is_current, document.chains))
    assert not project.missing


def lost_from(then, now, place=""):
    """The places at which `now` lacks what `then` had. Objects may have gained fields."""
    if isinstance(then, dict) and isinstance(now, dict):
        pairs = [(name, then[name], now.get(name, "gone")) for name in then]
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        pairs = zip(range(len(then)), then, now, strict=True)
    else:
        # Linked files are now where their copies were unpacked.
        is_moved = isinstance(then, str) and Path(then).name == Path(str(now)).name
        return [] if then == now or is_moved else [place]
    return [lost for name, old, new in pairs for lost in lost_from(old, new, f"{place}/{name}")]


def stored(path):
    with zipfile.ZipFile(path) as archive:
        lines = archive.read("classify.jsonl").splitlines()
        return [json.loads(archive.read("fill.json")), *map(json.loads, lines)]


def test_assembled_chains_hits_and_superfamilies_are_kept(tmp_path):
    project = load_project(ASSEMBLED, tmp_path)
    assert [bool(entry.assembled) for entry in project.fill.entries] == [True, True, False]
    assert len(project.fill.inputs.homologs[0].dropped) == 1
    save_project(project, tmp_path / "again.gapfill")
    assert lost_from(stored(ASSEMBLED), stored(tmp_path / "again.gapfill")) == []


def test_no_field_is_dropped_but_by_a_migration(tmp_path):
    save_project(load_project(PROJECT, tmp_path), tmp_path / "again.gapfill")
    then = fill, _, *chains = stored(PROJECT)
    migrations.fill_from_1(fill)
    for chain in chains:
        migrations.chain_from_1(chain)
    assert lost_from(then, stored(tmp_path / "again.gapfill")) == []


@pytest.mark.parametrize("saved", [PROJECT, ASSEMBLED], ids=["format 1", "format 2"])
def test_the_table_of_domains_is_the_one_exported_then(saved, tmp_path):
    gapfill_gui.classify(saved, output=tmp_path / "now.csv")
    then, now = (
        list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
        for path in (saved.with_suffix(".csv"), tmp_path / "now.csv")
    )
    assert lost_from(then, now) == []


def test_the_project_can_be_filled():
    rows = gapfill_gui.fill(PROJECT).records()
    assert [row["sequence"] for row in rows if row["accepted"]] == ["TAIWGK", "FGDLSTPD"]


def test_a_saved_ensemble_gives_the_scores_that_it_gave_then():
    model = RELEASE / "ensemble.gapfill-model"
    first = gapfill_gui.fill(
        "VPMGHACAETPWMPYRPM---TQAIVNASRTECVAMCGLK", method="ensemble", model=model
    ).records()[0]
    assert (first["sequence"], first["score"]) == ("NWG", pytest.approx(-0.0302, abs=1e-4))


def test_a_saved_classifier_gives_the_answer_that_it_gave_then():
    model = RELEASE / "kmers.gapfill-model"
    [row] = gapfill_gui.classify(invent()[0].text.residues, model=model, whole=True).rows
    assert row.architectures[0] == ("1.10", pytest.approx(0.8, abs=1e-3))
