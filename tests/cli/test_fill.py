import argparse
import csv
import io
import re
import subprocess
import sys
from itertools import chain
from pathlib import Path

import pytest

from gapfill_gui.cli.fill import add_arguments
from gapfill_gui.cli.fill_options import options_from
from gapfill_gui.cli.main import main
from gapfill_gui.common.parallel import journal
from gapfill_gui.filling.intact import Change, IntactMass, Molecule
from gapfill_gui.jobs.fill import job
from gapfill_gui.jobs.fill.command import fill_command, options_for
from gapfill_gui.jobs.fill.fillers import FillSettings
from gapfill_gui.jobs.fill.inputs import FillInputs
from gapfill_gui.jobs.fill.options import FillOptions, flags_of
from gapfill_gui.sequences.chemistry import Chemistry, MassScale
from gapfill_gui.sequences.modifications import CARBOXYMETHYL, VARIABLE_MODIFICATIONS, Modification
from gapfill_gui.sequences.residues import AVERAGE_WATER
from tests.filling.globins import BETA, HOMOLOG_FILE, SCAFFOLD_FILE, mass_of
from tests.filling.trastuzumab import HEAVY, LIGHT
from tests.systems import split_command

MODEL = str(Path("/a b").absolute())


def parse(*words):
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    return parser.parse_args(words)


@pytest.fixture
def fill(tmp_path, capsys):
    def run(text, *flags, status=0):
        path = tmp_path / "scaffolds.fasta"
        path.write_text(text)
        words = ["fill", path, "--homologs", HOMOLOG_FILE, *flags]
        assert main([str(word) for word in words]) == status
        out, notes = capsys.readouterr()
        return list(csv.DictReader(io.StringIO(out))), notes

    return run


def test_the_table_has_ten_ranks_a_gap_in_order(fill):
    rows, _ = fill(SCAFFOLD_FILE.read_text())
    assert list(rows[0])[:5] == ["scaffold", "gap", "rank", "sequence", "probability"]
    assert [(r["scaffold"], int(r["gap"]), int(r["rank"])) for r in rows] == [
        ("HBB_HUMAN", gap, rank) for gap in range(1, 5) for rank in range(1, 11)
    ]
    listed = sum(float(row["probability"]) for row in rows[:10])
    assert listed + float(rows[0]["something_else"]) == pytest.approx(1, abs=1e-3)


def test_failures_keep_their_rows_in_order_and_the_batch_goes_on(fill):
    good, unfillable = (BETA.replace("YPWTQ", gap) for gap in ("-----", "X[+60.500]"))
    rows, notes = fill(f">a\n{unfillable}\n>b\nAC[12DE\n>c\n{good}\n>d\n{BETA}\n", "--ranks", 1)
    assert [(r["scaffold"], r["rank"], r["sequence"]) for r in rows] == [
        ("a", "1", ""),
        ("b", "1", ""),
        ("c", "1", "YPWTQ"),
    ]
    assert rows[0]["note"]
    assert rows[1]["note"]
    assert "d: has no gap" in notes


def test_completed_sequences_are_written(fill, tmp_path):
    shift = VARIABLE_MODIFICATIONS["phospho"][0].mass
    text = ">beta chain\n" + BETA.replace("PWTQRFF", mass_of("PWTQRFF", shift))
    fasta, proforma, others = (tmp_path / name for name in ("a.fasta", "b.txt", "c.fasta"))
    outputs = ["--fasta", fasta, "--proforma", proforma, "--alternatives", others]
    rows, _ = fill(text, "--modification", "phospho", "--cysteine", "carboxymethyl", *outputs)
    assert rows[0]["modifications"] == "Phospho on T3"
    assert fasta.read_text() == f">beta chain [GapFill: has fills]\n{BETA}\n"
    expected = BETA.replace("C", "C[Carboxymethyl]").replace("PWTQ", "PWT[Phospho]Q")
    assert proforma.read_text() == f">beta chain [GapFill: has fills]\n{expected}\n"
    assert others.read_text().split()[1::2] == [
        BETA.replace("PWTQRFF", r["sequence"]) for r in rows
    ]


def test_corrections_are_applied_only_when_asked(fill, tmp_path):
    misread, fasta, listed = BETA.replace("YPWTQ", "YWPTQ"), tmp_path / "a.fa", tmp_path / "b.csv"
    fill(misread, "--fasta", fasta, "--corrections", listed)
    assert misread in fasta.read_text()
    assert ",36,WP,PW," in listed.read_text()
    _, notes = fill(misread, "--fasta", fasta, "--correct")
    assert BETA in fasta.read_text()
    assert "WP36PW" in notes


def test_an_intact_mass_brings_the_fills_that_meet_it_into_the_table(fill):
    variant = BETA.replace("YPWTQRFF", "YPWTQRYF")
    mass = MassScale("average").weigh(variant) + AVERAGE_WATER
    rows, notes = fill(BETA.replace("YPWTQRFF", "X{?}"), "--intact-mass", f"{mass:.1f}")
    needs = {row["sequence"]: row["intact_mass_needs"] for row in rows}
    assert (needs["YPWTQRFF"], needs["YPWTQRYF"]) == ("1 oxidation", "as declared")
    assert "does not agree (-15.99 Da)" in notes


def test_the_table_places_each_gap_after_its_other_columns(fill):
    (row,), _ = fill(LIGHT.replace("SQDVNT", "------"), "--ranks", 1)
    assert list(row.values())[-6:-2] == ["26", "GDRVTITCRA", "AVAWYQQKPG", "CDR1"]


def test_the_mass_of_a_fab_needs_both_chains_and_any_other_mass_needs_one(fill):
    both = f">heavy\n{HEAVY}\n>light\n{LIGHT}\n"
    notes = fill(both, "--intact-mass", 47_637.6, "--intact-of", "Fab")[1]
    assert notes.count("agrees") == notes.count("PKSCDKTH; 5 disulfides") == 2
    notes = fill(both, "--intact-mass", 23_443, "--intact-scaffold", "light")[1]
    assert "light: check whole chain" in notes and "heavy: check" not in notes
    assert "Say which" in fill(both, "--intact-mass", 23_443, status=1)[1]
    assert "Give both" in fill(HEAVY, "--intact-mass", 148_000, "--intact-of", "igg", status=1)[1]


def test_an_input_is_never_overwritten(fill, tmp_path):
    _, notes = fill(BETA, "--fasta", tmp_path / "scaffolds.fasta", status=1)
    assert len(notes.splitlines()) == 1
    assert (tmp_path / "scaffolds.fasta").read_text() == BETA


@pytest.mark.parametrize(
    "flags",
    ["--tolerance 0", "--tolerance nan", "--tolerance 500", "--ranks 0", "--cysteine iodo",
     "--modification B:+1", "--reference a.fasta", "--comparison a.csv", "--tolerance 1 --ppm 5",
     "--model m --method default", "--glycan G9", "--disulfides -1", "--accepted-only",
     "--intact-of dimer", "--intact-change rust", "--intact-mass 9000 --intact-scaffold b"],
)  # fmt: skip
def test_wrong_usage_exits_with_2_and_names_the_flag(fill, capsys, flags):
    with pytest.raises(SystemExit) as raised:
        fill(BETA, *flags.split())
    assert raised.value.code == 2
    assert re.search(r"error: --[a-z-]+: \S", capsys.readouterr().err)


@pytest.mark.parametrize(
    ("settings", "intact"),
    [
        (FillSettings(), None),
        (FillSettings("ensemble", Chemistry(CARBOXYMETHYL, tolerance=0.5), 3, False, MODEL), None),
        (
            FillSettings(
                chemistry=Chemistry(
                    Modification("-1.5", -1.5, "C"),
                    (*VARIABLE_MODIFICATIONS["acetyl"], Modification("+203.079", 203.079, "ST")),
                    average=True,
                    tolerance=10,
                    ppm=True,
                    parent_mass=9000,
                )
            ),
            IntactMass(
                *(23556.7, False, 0.1, 0, True, ("G0F", "G0F/G1F"), CARBOXYMETHYL),
                *((Change.OXIDATION,) * 2, Molecule.FAB, "light", "KSCDK"),
            ),
        ),
    ],
)
def test_a_copied_command_gives_the_same_settings(settings, intact):
    line = fill_command(Path("/my file.fa"), options_for(FillInputs(settings=settings), intact))
    arguments = parse(*split_command(line)[2:])
    options = options_from(arguments, FillOptions)
    assert (options.settings(FillSettings()), options.intact(None)) == (settings, intact)
    assert arguments.scaffolds == Path("/my file.fa").absolute()


def test_every_flag_is_a_keyword_of_the_api():
    assert vars(parse("a.fasta")).keys() == {"scaffolds", *flags_of(FillOptions)}


def test_a_fill_that_is_in_doubt_is_named_when_a_sequence_is_written(fill, tmp_path):
    text = BETA.replace("KGTFAT", "------").replace("VHLT", "VHJT")
    assert not fill(text)[1]
    _, notes = fill(text, "--fasta", tmp_path / "out.fasta")
    assert "check gap 1 (uncertain fill)" in notes and "check J3 (J)" in notes


def test_the_other_outputs_are_written_though_the_tables_reader_leaves(tmp_path):
    scaffolds, fasta = tmp_path / "in.fasta", tmp_path / "out.fasta"
    scaffolds.write_text("".join(f">{n}\n{BETA[n:].replace('YPWTQ', '-----')}\n" for n in range(3)))
    words = ["fill", scaffolds, "--homologs", HOMOLOG_FILE, "--ranks", "200", "--fasta", fasta]
    with subprocess.Popen(
        [sys.executable, "-m", "gapfill_gui", *words], stdout=subprocess.PIPE
    ) as process:
        process.stdout.close()
    assert process.returncode == 0 and fasta.read_text().count("YPWTQ") == 3


def test_an_interrupted_run_resumes_with_the_same_files(fill, tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "SAVE_INTERVAL_S", 0)
    misread = BETA.replace("YPWTQ", "YWPTQ").replace("KGTFAT", mass_of("KGTFAT", 18.0106))
    text = "".join(f">{n}\n{misread[n:]}\n" for n in range(3))
    outputs = {f"--{name}": tmp_path / name for name in ("output", "fasta", "corrections")}
    flags = ["--correct", "--jobs", 1, *chain.from_iterable(outputs.items())]
    _, whole_notes = fill(text, *flags)
    whole = [path.read_text() for path in outputs.values()]

    fill_entry, filled = job.fill_entry, []

    def interrupted_once(prepared, entry, **keywords):
        filled.append(entry.scaffold.name)
        if len(filled) == 3:
            raise KeyboardInterrupt
        return fill_entry(prepared, entry, **keywords)

    monkeypatch.setattr(job, "fill_entry", interrupted_once)
    fill(text, *flags, status=130)
    _, notes = fill(text, *flags)
    assert filled == ["0", "1", "2", "2"]
    assert [path.read_text() for path in outputs.values()] == whole
    assert notes.splitlines()[1:] == whole_notes.splitlines()


@pytest.mark.parametrize("flag", ["--peptides", "--homologs"])
def test_a_guess_in_filled_fasta_cannot_come_back_as_evidence(fill, tmp_path, flag):
    text, fasta = ">peptide\nWWHHPPWWDEXXXXPPHHWWCMK", tmp_path / "filled.fasta"
    fill(text, "--fasta", fasta)
    assert fasta.read_text().startswith(">peptide [GapFill: has uncertain fills]\n")
    assert "answers, not evidence" in fill(text, flag, fasta, status=1)[1]
    rows, _ = fill(text.replace("peptide", "relative").replace("CMK", "AGR"), "--homologs", fasta)
    assert rows[0]["support"] == "1"


@pytest.mark.parametrize("export", ["--fasta", "--proforma"])
def test_a_sure_fill_does_not_vouch_for_itself_under_another_name(fill, tmp_path, export):
    chain, filled = "DIQMTQSPSSLSASVGDRVTITCRASQSISSYLNWYQQ[225.148]GKAPKLLIY", tmp_path / "filled"
    fill(f">light\n{chain}", export, filled)
    assert filled.read_text().startswith(">light [GapFill: has fills]\n")
    rows, _ = fill(f">renamed\n{chain}", "--no-germlines", "--homologs", filled)
    assert rows == fill(f">renamed\n{chain}", "--no-germlines")[0]
