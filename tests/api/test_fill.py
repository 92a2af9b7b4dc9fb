import csv
import inspect
import subprocess
import sys
from dataclasses import replace

import pytest

import gapfill_gui
from gapfill_gui import InputError, fill
from gapfill_gui.filling.intact import IntactMass
from gapfill_gui.filling.results import Candidate
from gapfill_gui.jobs.fill.entry import Accepted, accept
from gapfill_gui.jobs.fill.inputs import HomologFile
from gapfill_gui.project.fill.document import FillDocument
from gapfill_gui.project.project_file import Project, save_project
from gapfill_gui.sequences.types import Record
from tests.filling.globins import BETA, GLOBINS, HOMOLOG_FILE, SCAFFOLD_FILE, beta_with, mass_of

GAPPED = BETA.replace("YPWTQ", "-----")


def test_paths_and_text_give_the_same_result():
    by_path = fill(str(SCAFFOLD_FILE), homologs=[HOMOLOG_FILE], ranks=3)
    by_text = fill(SCAFFOLD_FILE.read_text(), homologs=HOMOLOG_FILE.read_text(), ranks="3")
    assert by_path.records() == by_path.records() == by_text.records()
    assert len(by_path.records()) == 12 and len(repr(by_path)) < 80
    assert {type(cell) for row in by_path.records() for cell in row.values()} <= {
        str, int, float, type(None),
    }  # fmt: skip


def test_the_notes_name_each_doubt_and_nothing_is_printed(capsys):
    result = fill(f">a\n{BETA.replace('KGTFAT', '------')}\n>b\nAC[12DE", homologs=HOMOLOG_FILE)
    assert list(result.sequences) == ["a"]
    assert result.notes[0].startswith('Skipped "b"')
    assert result.notes[1].startswith("a: check gap 1 (uncertain fill)")
    assert result.checklist[0]["check"] == "uncertain fill"
    assert result.records()[-1]["status"] == "failed"
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"homologs": "globins.fsta"}, "no file named globins.fsta"),
        ({"peptides": ["PEAKS"]}, "no file named PEAKS"),
        ({"peptides": "id,call,area\n1,DIQMTQSPSK,5\n2,LLIYSASFLY,7"}, "Use peptide_column"),
        ({"tolerance": 0}, "tolerance: 0 is not above zero"),
        ({"ranks": 2.5}, "ranks: '2.5' is not a whole number"),
        ({"cysteine": "iodo"}, "cysteine: Use unmodified"),
        ({"average": "no"}, "average: Give True or False"),
        ({"fasta": True}, "fasta: It takes a value"),
        ({"jobs": 0}, "jobs: '0' is not a whole number"),
        ({"separator": ";"}, "separator: ';' is not one of comma"),
        ({"homologs": HOMOLOG_FILE, "output": HOMOLOG_FILE}, "is one of the inputs"),
    ],
)
def test_a_wrong_value_is_named(keywords, message):
    with pytest.raises(InputError, match=message):
        fill(GAPPED, **keywords)


def test_the_keywords_are_listed_and_no_other_is_taken():
    assert {"scaffolds", "peptides", "intact_mass"} <= inspect.signature(fill).parameters.keys()
    with pytest.raises(TypeError, match="'reads'"):
        fill(GAPPED, reads="a.csv")


@pytest.fixture
def project(tmp_path):
    """One mass gap over a cysteine, with a wrong accepted fill and a reference."""
    document = (
        FillDocument()
        .with_scaffolds([beta_with("HCDK", mass_of("HCDK"))])
        .with_homologs(HomologFile("globins", GLOBINS))
        .with_settings(ranks=2)
    )
    entry = accept(document.entries[0], {0: Accepted(Candidate("KDCH", 0))})
    entry = replace(entry, reference=Record("truth", BETA), intact=IntactMass(15867.2))
    save_project(Project(fill=document.with_entry(0, entry)), tmp_path / "day.gapfill")
    return tmp_path / "day.gapfill"


def test_keywords_change_a_projects_settings_and_add_to_its_files(project):
    saved = fill(project)
    assert [(row["rank"], row["accepted"]) for row in saved.records()] == [
        (1, ""), (2, ""), (None, "yes"),
    ]  # fmt: skip
    assert any("15,867.20: agrees" in note for note in saved.notes)
    reads = "\n".join(BETA[start : start + 14] for start in range(83, 90))
    first, *others = fill(project, ranks=3, peptides=reads).records()
    assert len(others) == 3 and first["support"] > 0 and first["reads"] > 0
    assert any("does not agree (-2." in note for note in fill(project, disulfides=1).notes)
    assert "heavier than the gap" in fill(project, cysteine="carbamidomethyl").checklist[0]["note"]


def test_a_projects_accepted_fill_is_compared_with_its_own_reference(project, tmp_path):
    fill(project, comparison=tmp_path / "c.csv")
    row = next(csv.DictReader((tmp_path / "c.csv").read_text("utf-8-sig").splitlines()))
    assert (row["fill"], row["reference"], row["reference_rank"]) == ("KDCH", "HCDK", "1")


def test_a_project_is_never_replaced_and_an_empty_one_is_refused(project):
    with pytest.raises(InputError, match="is one of the inputs"):
        fill(project, fasta=project)
    save_project(Project(fill=FillDocument().with_spectra("absent.mgf")), project)
    with pytest.raises(InputError, match="holds no scaffold"):
        fill(project)


def test_a_script_needs_no_main_guard_for_processes(tmp_path):
    script = tmp_path / "script.py"
    text = "".join(f">{n}\n{GAPPED[n:]}\n" for n in range(3))
    script.write_text(
        "import sys\n"
        f"sys.path.insert(0, {gapfill_gui.__path__[0] + '/..'!r})\n"
        "import gapfill_gui\n"
        "print('numpy' in sys.modules)\n"
        f"result = gapfill_gui.fill({text!r}, homologs={str(HOMOLOG_FILE)!r}, jobs=2)\n"
        "print(result.sequences['0'], 'PySide6' in sys.modules)\n"
    )
    printed = subprocess.check_output([sys.executable, script], text=True, timeout=120)
    assert printed.split() == ["False", BETA, "False"]
