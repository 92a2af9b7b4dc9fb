"""What is not a well-cut protein domain must not read as a sure one."""

from dataclasses import replace

import numpy as np
import pytest

from gapfill_gui.cath.boundaries import CutDomain
from gapfill_gui.jobs.classify import job
from gapfill_gui.jobs.classify.doubts import Doubt
from gapfill_gui.jobs.classify.rows import Status
from gapfill_gui.structures.geometry import unit
from gapfill_gui.structures.types import Domain
from tests.benchmarks.cath_samples import pdb_text
from tests.jobs.test_classify import rows_of
from tests.structures.entries import RECEPTOR_COMPLEX, example_chain

NANOBODY = example_chain(RECEPTOR_COMPLEX, "N")
STEPS = 3.8 * unit(np.random.default_rng(0).normal(size=(len(NANOBODY), 1, 3)))
NONSENSE = {
    "mirrored": NANOBODY.backbone * [-1, 1, 1],
    "flat": NANOBODY.backbone * [1, 1, 0],
    "random walk": STEPS.cumsum(axis=0).repeat(3, axis=1),
}


def classified(chain, folder, **settings):
    (folder / "chain.pdb").write_text(pdb_text(chain))
    return rows_of(folder / "chain.pdb", **settings)


@pytest.mark.parametrize("whole", [False, True], ids=["cut", "whole"])
@pytest.mark.parametrize("name", NONSENSE)
def test_a_real_sequence_does_not_outvote_nonsense_coordinates(name, whole, tmp_path):
    rows = classified(replace(NANOBODY, backbone=NONSENSE[name]), tmp_path, whole=whole)
    assert rows
    for row in rows:
        assert row.status == Status.UNCERTAIN
        assert (row.deepest_sure, row.boundary_probability) == (None, None)
        assert Doubt.NOT_PROTEIN in row.note
        assert row.architectures[0][1] < 0.6


def test_a_chain_in_which_no_domain_is_found_is_uncertain(tmp_path, monkeypatch):
    monkeypatch.setattr(job, "cut_domains", lambda *_: [])
    [row] = classified(NANOBODY, tmp_path)
    assert (row.status, row.domain) == (Status.UNCERTAIN, NANOBODY.whole)
    assert Doubt.NO_DOMAIN in row.note


def test_a_lone_helix_is_uncertain(tmp_path):
    helix = example_chain(RECEPTOR_COMPLEX, "B").part(Domain(((0, 34),)))
    [row] = classified(helix, tmp_path)
    assert row.status == Status.UNCERTAIN
    assert Doubt.NO_CORE in row.note


@pytest.mark.parametrize(("chance", "status"), [(0.95, Status.OK), (0.3, Status.UNCERTAIN)])
def test_the_status_heeds_the_boundaries_until_they_are_edited(
    chance, status, tmp_path, monkeypatch
):
    monkeypatch.setattr(job, "cut_domains", lambda chain, _: [CutDomain(chain.whole, chance)])
    [row] = classified(NANOBODY, tmp_path)
    assert (row.status, row.boundary_probability) == (status, chance)
    [edited] = job.reclassify(row, [row.domain], job.ClassifySettings())
    assert (edited.status, edited.boundary_probability) == (Status.OK, None)
