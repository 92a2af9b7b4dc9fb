"""Each tool's confidence reaches the residue that it belongs to, and only witnesses count."""

import pytest

from gapfill_gui.formats.reads.files import parse_reads

RISING = (0.1, 0.5, 0.9)
LOGS = "-2.303, -0.693, -0.105"
LOGS_BACKWARDS = "-0.105, -0.693, -2.303"


def confidences(text, **options):
    return [read.confidence for read in parse_reads(text, **options)]


def residues(text):
    return [read.residues for read in parse_reads(text)]


def mztab(version, *rows, scores="opt_ms_run[1]_aa_scores"):
    heading = "sequence search_engine_score[1] exp_mass_to_charge calc_mass_to_charge charge"
    lines = [f"PSH {heading} {scores}", *(f"PSM {row}" for row in rows)]
    software = f"MTD\tsoftware[1]\t[MS, MS:1003281, Casanovo, {version}]"
    return "\n".join([software, *(line.replace(" ", "\t") for line in lines)])


@pytest.mark.parametrize(
    ("version", "scores"),
    [
        ("3.2.0", "0.3,0.1,0.5,0.9"),
        ("3.3.0", "0.9,0.5,0.1,0.3"),
        ("4.2.2.dev3+g1f2e", "0.9,0.5,0.1,0.3"),
        ("4.3.0", "0.3,0.1,0.5,0.9"),
        ("5.1.0", "0.1,0.5,0.9"),
    ],
)
def test_casanovo_s_scores_run_by_its_version(version, scores):
    assert confidences(mztab(version, f"+42.011AEK 0.5 195.1 195.1 2 {scores}")) == [RISING]


@pytest.mark.parametrize(
    "text",
    [
        f'precursor_mz,preds,token_log_probs\n174.1,AEK,"[{LOGS_BACKWARDS}]"',
        f'precursor_mz,preds,token_log_probs,delta_mass_ppm\n174.1,AEK,"[{LOGS}]",3',
        f'predictions,log_probabilities,token_log_probabilities\nAEK,-3,"[{LOGS}]"',
        f'predictions,token_log_probs\nAEK,"[{LOGS_BACKWARDS}, -0.001]"',
        f'predictions,token_log_probs\n[UNIMOD:1]AEK,"[-4, {LOGS}]"',
        f'predictions,token_log_probs\n[UNIMOD:1]AEK,"[{LOGS_BACKWARDS}, -4, -0.001]"',
        "scanNum,score,peptide,aac\n1,5.6,AEK,10-50-90",
        "Peptide,local confidence (%)\nAEK,0.1 0.5 0.9",
        "Peptide,Residue confidences\nAEK,10;50;90",
        f'Peptide,residue_log_probs\nAEK,"{LOGS}"',
    ],
    ids=[
        *("1.0.0", "1.1.4", "1.1.2", "beam", "acetyl", "acetyl in beam"),
        *("aac", "fractions", "any heading", "any heading with logs"),
    ],
)
def test_residue_scores_reach_their_residues(text):
    assert confidences(text) == [RISING]


def test_a_refined_read_does_not_take_the_scores_of_the_one_it_replaced():
    text = (
        "final_prediction,final_log_probabilities,transformer_predictions,"
        f'transformer_token_log_probabilities\nAEK,-3,AEK,"{LOGS}"\nEAK,-2.079,AEK,"{LOGS}"'
    )
    assert confidences(text) == [RISING, (0.5,) * 3]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Peptide,Score\n" + "AEK,1.0\n" * 500 + "GGR,75", 0.01),
        ("Peptide,Score\nAEK,1.0\nGGR,0.75", 1.0),
        ("z,Score,Error (ppm),De Novo Peptide\n2,0.9,0.1,AEK", 0.01),
        ("Peptide,ALC (%)\nAEK,0.88\nGGR,0.5", 0.88),
    ],
    ids=["percent far below", "fractions", "Novor", "spreadsheet"],
)
def test_a_scale_belongs_to_its_column(text, expected):
    assert confidences(text)[0] == (expected,) * 3


def test_a_search_engine_s_score_is_no_confidence():
    reads = parse_reads("Peptide,Score\nAEK,45\nGGR,180")
    assert [read.confidence for read in reads] == [(), ()]
    assert "neither a fraction nor a percentage" in reads.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        mztab("4.3.0", "AEK 0.4 174.1 174.1 2 1,1,1", "WEK -0.4 174.1 231.6 2 1,1,1"),
        mztab(
            "5.2.0",
            *("AEK 0.4 174.602 174.1 2 1,1,1", "WEK 0.4 174.1 231.6 2 1,1,1"),
            scores="opt_global_aa_scores",
        ),
        "preds,log_probs,delta_mass_ppm\nAEK,-1,4.5\nWEK,-1,9000",
        "DENOVO\tPPM Difference\nAEK\t-4.5\nWEK\t-9000",
    ],
    ids=["negative score", "masses", "InstaNovo", "PepNet"],
)
def test_a_read_that_misses_its_precursor_is_left_out(text):
    reads = parse_reads(text)
    assert [read.residues for read in reads] == ["AEK"]
    assert "miss the mass of their precursor (1)" in reads.notes[0]


def test_a_file_with_no_usable_read_says_why():
    reads = parse_reads("preds,delta_mass_ppm\nWEK,9000")
    assert not len(reads)
    assert "precursor" in reads.notes[0] and "no read is left" in reads.notes[1]


def test_only_the_best_read_of_a_spectrum_counts_wherever_it_stands():
    text = """Source File,Scan,Peptide,ALC (%),m/z
a.raw,7,EAK,80,174.1
a.raw,8,GGR,90,145.1
a.raw,7,AEK,85,174.1
a.raw,7,AKE,85,174.1
a.raw,7,WWR,60,274.1
b.raw,7,AEK,70,174.1"""
    assert residues(text) == ["GGR", "AEK", "WWR", "AEK"]


def test_scan_numbers_alone_may_start_again():
    assert residues("Scan,Peptide\n1,AEK\n1,EAK\n2,GGR\n1,WWR") == ["AEK", "GGR", "WWR"]


def test_the_column_of_de_novo_reads_is_taken_if_it_has_any():
    heading = "Sequence\tScore\tDN sequence\tDN combined score\n"
    assert confidences(heading + " \t0\tAEK\t90") == [(0.9,) * 3]
    assert residues(heading + "GGR\t120\t\t") == ["GGR"]


def test_peptides_in_a_column_that_is_not_read_are_mentioned():
    reads = parse_reads("Sequence,My sequence\nSAMPLEK,SAMPLEK\n,WLDER")
    assert '"My sequence" has peptides (1)' in reads.notes[0]


@pytest.mark.parametrize("step", [1, -1], ids=["1.0.1", "1.0.0"])
def test_early_instanovo_s_scores_run_as_overlapping_reads_show(step):
    logs = [-2.303] * 2 + [-0.105] * 7
    rows = [f'500.1,{start}DIQMTQK,"{logs[::step]}"' for start in ("AG", "GA")]
    text = "\n".join(["precursor_mz,preds,token_log_probs", *rows])
    assert confidences(text) == [(0.1, 0.1, *[0.9] * 7)] * 2
