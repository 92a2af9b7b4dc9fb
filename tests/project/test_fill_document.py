import json
from dataclasses import replace

import numpy as np
import pytest

from gapfill_gui.common.errors import LimitError
from gapfill_gui.filling.intact import IntactMass
from gapfill_gui.filling.results import Candidate, ResidueSource
from gapfill_gui.formats.reads.files import parse_reads
from gapfill_gui.jobs.fill import inputs
from gapfill_gui.jobs.fill.entry import Accepted, ScaffoldEntry, accept, mark_gap
from gapfill_gui.jobs.fill.inputs import HomologFile, ReadFile
from gapfill_gui.project.fill.document import FillDocument
from gapfill_gui.project.fill.storage import from_json, to_json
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
    moved = document.relinked({"/s.mgf": "/new/s.mgf", "/m": "/new/m"})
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


def test_the_limit_on_homologs_holds_over_all_files(monkeypatch):
    monkeypatch.setattr(inputs, "MAX_RECORDS", 3)
    first, second = (HomologFile(n, (Record("a", "ACDEF"),) * 2, f"/{n}") for n in "ab")
    document = FillDocument().with_file(first).with_file(first)
    with pytest.raises(LimitError, match="homologs"):
        document.with_file(second)
