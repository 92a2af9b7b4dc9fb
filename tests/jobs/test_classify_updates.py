from dataclasses import replace

import pytest

from gapfill_gui.common.parallel import journal
from gapfill_gui.common.parallel.batches import Batching
from gapfill_gui.jobs.classify import job
from gapfill_gui.jobs.classify.chains import Setup, with_domains
from gapfill_gui.jobs.classify.inputs import list_inputs
from gapfill_gui.jobs.classify.rows import Status
from gapfill_gui.jobs.classify.settings import ClassifySettings
from gapfill_gui.jobs.classify.updates import ChainList, catch_up
from gapfill_gui.structures.types import Domain
from tests.structures.entries import CAPSID, UROKINASE

WHOLE = Setup(ClassifySettings(whole=True))


def arrivals(chains):
    return list(catch_up(list(chains), list(chains.waiting), chains.setup))


@pytest.fixture
def chains():
    chains = ChainList((), list_inputs([CAPSID, UROKINASE]).items, Setup())
    chains.receive(arrivals(chains))
    return chains


def test_what_the_user_did_meanwhile_outlasts_late_results(chains):
    capsid, protease, peptide = chains
    assert chains.set_setup(WHOLE) == {capsid.key, protease.key, peptide.key}
    late = arrivals(chains)
    edited = with_domains(capsid, [Domain(((5, 65),))], WHOLE)
    chains.apply({capsid.key: edited, peptide.key: None})
    chains.receive(late)
    assert [chain.domains for chain in chains] == [
        edited.domains,
        (Domain(((0, len(protease.first.sequence)),)),),
    ]
    assert not chains.out_of_date


def test_an_edit_outlasts_its_file_being_read_again(chains):
    capsid = next(iter(chains))
    chains.enqueue([capsid.first.source])
    late = arrivals(chains)
    edited = with_domains(capsid, [Domain(((5, 65),))], Setup())
    chains.apply({capsid.key: edited})
    chains.receive(late)
    assert (chains.get(capsid.key), chains.waiting) == (edited, {})


def test_a_row_is_out_of_date_only_while_the_settings_differ(chains):
    row = next(iter(chains)).first
    chains.set_setup(WHOLE)
    assert chains.for_export([row]) == [replace(row, status=Status.OUT_OF_DATE)]
    # ESM-2 has no part in a structure's answer.
    chains.set_setup(Setup(ClassifySettings(language_model=True)))
    assert (chains.for_export([row]), arrivals(chains)) == ([row], [])


def test_an_interrupted_batch_resumes_with_the_same_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "SAVE_INTERVAL_S", 0)
    inputs = list_inputs([UROKINASE, tmp_path / "gone.pdb", CAPSID])
    batching = Batching(1, resume_beside=tmp_path / "out.csv")
    interrupted = job.classify(inputs, ClassifySettings(), batching=batching)
    first = [next(interrupted), next(interrupted)]
    interrupted.close()
    read, parse = [], job.parse_structure
    monkeypatch.setattr(job, "parse_structure", lambda *a: read.append(a[1]) or parse(*a))
    resumed = list(job.classify(inputs, ClassifySettings(), batching=batching))
    assert (resumed[:2], read) == (first, [CAPSID.name])
    assert resumed[1][0].status is Status.FAILED
