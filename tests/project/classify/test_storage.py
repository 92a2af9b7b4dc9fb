"""`samples/format_1.gapfill`, and its table beside it, were written by GapFill 0.1.0."""

import csv
import io
from pathlib import Path

import pytest

from gapfill_gui.common.table_files import write_csv
from gapfill_gui.jobs.classify.inputs import Refusal, Sequences
from gapfill_gui.jobs.classify.rows import Status, domain_table
from gapfill_gui.project.project_file import load_project

SAMPLE = Path(__file__).parent / "samples" / "format_1.gapfill"


@pytest.fixture
def document(tmp_path):
    return load_project(SAMPLE, tmp_path).classify


def test_format_1_gives_the_table_that_it_gave_then(document):
    text = io.StringIO()
    write_csv(domain_table(row for chain in document.chains for row in chain.rows), text)
    then = SAMPLE.with_suffix(".csv").read_text("utf-8-sig")
    # The first column names the file, whose copy has been unpacked elsewhere.
    now, then = (list(csv.DictReader(t.splitlines())) for t in (text.getvalue(), then))
    _, *columns = then[0]
    for row, old in zip(now, then, strict=True):
        assert [row[name] for name in columns] == [old[name] for name in columns]
        assert row["topology"].split(" ")[0] == row["superfamily"].split(" ")[0].rpartition(".")[0]


def test_format_1_keeps_reasons_edits_and_waiting_inputs(document):
    edited, skipped, failed, asked, *_ = document.chains
    assert [domain.spans for domain in edited.domains] == [((0, 20), (50, 70)), ((20, 50),)]
    assert edited.first.edited
    assert (skipped.first.status, skipped.first.reason) == (Status.SKIPPED, "DNA, not protein")
    assert failed.first.status is Status.FAILED
    assert failed.first.reason.startswith("failed: page.pdb is an HTML")
    assert asked.asked_language_model
    structure, sequences, refusal = document.waiting
    assert (structure.name, type(sequences), type(refusal)) == ("later.pdb", Sequences, Refusal)
