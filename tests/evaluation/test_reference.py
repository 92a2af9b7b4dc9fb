import pytest

from gapfill_gui.evaluation.fill_measures import measure_fills
from gapfill_gui.evaluation.reference import Comparison, References, compare_with_references
from gapfill_gui.evaluation.true_fills import true_fills
from gapfill_gui.filling.results import Candidate, GapResult, ScaffoldResult
from gapfill_gui.formats.sequences.files import read_records, read_scaffolds
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.notation import parse_scaffold
from gapfill_gui.sequences.types import Record

CHAIN = Record("light", "DIQMTQSPSSLSASVGDRVTITCKASQNIDKYLNWYQQKPGKAPKLLIYNTNNLQTGVPSRFSGSG")
STRANGER = Record("globin", "VHLTPEEKSAVTALWGKVNVDEVGGEALGRLLVVYPWTQRFFESFGDLSTPDAVMGNPKVKAHG")
GAPPED = "DIQMTQSPSSLSASVGDRVTITCK---NIDKYLNWYQQKPGKAPKLLIY[329.13]NLQTGVPSRFSGSG"


def compared(text, fills, references, chosen=()):
    gaps = tuple(GapResult(tuple(Candidate(fill, 0) for fill in each)) for each in fills)
    result = ScaffoldResult(parse_scaffold(text, "mine"), gaps)
    reference = References(references).of(result.scaffold)
    return compare_with_references([Comparison(result, reference, Chemistry(), chosen)]).records()


def test_the_measures_of_a_worked_case():
    measures = measure_fills(["KAS", "EAS"], "EAS")
    assert measures[:4] == (0, 0, 1, pytest.approx(2 / 3))
    assert measures.mass_error == pytest.approx(129.04259 - 128.09496, abs=1e-4)
    assert measures.hydrophobicity_difference == pytest.approx((3.9 - 3.5) / 3)
    assert measures.charge_difference == 2
    assert measures.composition_similarity == pytest.approx(2 / 3)
    assert measures.blosum62 == pytest.approx((1 + 4 + 4) / 3)
    assert measures.blosum62_normalised == pytest.approx(9 / (5 + 4 + 4))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (GAPPED, ["ASQ", "NTN"]),
        ("DLQMTQSPSSLSASVGDRVTLTKC---NLDKYLNWYQQKPGKAPKLLLY", ["ASQ"]),
        ("DIQMTQSPSSLSX{?}KLLIYNTNNLQTGV", ["ASVGDRVTITCKASQNIDKYLNWYQQKPGKAP"]),
        ("---SVGDRVTITCKASQNIDKYLNWYQQ[282.17]", ["LSA", "KPG"]),
        ("---DIQMTQSPSSLSASVG---DRVTITCKASQNIDKYLNW", ["", ""]),
    ],
)
def test_true_fills_are_found_despite_errors_and_overhangs(text, expected):
    assert true_fills(parse_scaffold(text, "s"), CHAIN, Chemistry()) == expected


def test_the_likest_reference_is_used_and_a_gap_with_no_fill_is_a_miss():
    first, second, mean = compared(GAPPED, [["SAQ", "ASQ"], []], [STRANGER, CHAIN])
    assert (first["reference"], first["reference_rank"], first["exact_match"]) == ("ASQ", 2, 0)
    assert (second["exact_match"], second["mass_error"], second["note"]) == (0, None, "No fill.")
    assert (mean["top_5_recovery"], mean["composition_similarity"]) == (0.5, pytest.approx(1))


def test_a_chosen_fill_is_judged_in_place_of_the_first():
    rows = compared(GAPPED, [["SAQ"], ["NTN"]], [CHAIN], [Candidate("ASQ", 0), None])
    assert [row["exact_match"] for row in rows] == [1, 1, 1]


def test_an_unrelated_reference_measures_nothing():
    first, _, mean = compared(GAPPED, [["ASQ"], ["NTN"]], [STRANGER])
    assert "does not resemble" in first["note"]
    assert (mean["exact_match"], mean["note"]) == (None, "Over 0 of 2 gaps.")


@pytest.mark.parametrize("kind", ["length", "mass", "noisy"])
def test_true_fills_agree_with_the_cases_answers(data, kind):
    case = data / "gaps/cases/antibody_heavy"
    targets = {record.name: record for record in read_records(case / "targets.fasta").items}
    answers = [line.split("\t")[2] for line in (case / "truth.tsv").read_text().splitlines()[1:]]
    scaffolds = read_scaffolds(case / f"{kind}.fasta").items
    found = [fill for s in scaffolds for fill in true_fills(s, targets[s.name], Chemistry())]
    assert found == answers


def test_two_whole_chains_are_aligned_and_their_differences_listed():
    mine = "QMTQSPSSISASVGDRVTITCKASQDIDKYLNYWQQKPGKAPKLLIYNTGGNLQTGVFPSRFSG"
    *rows, summary = compared(mine.replace("RVTI", "RTI").replace("KAPK", "KWPK"), [], [CHAIN])
    assert [(r["position"], r["fill"], r["reference"], r["difference"]) for r in rows] == [
        (1, "", "DI", "end"),
        (9, "I", "L", "I or L"),
        (17, "", "V", "deletion"),
        (25, "D", "N", "amide or acid"),
        (32, "YW", "WY", "same mass"),
        (40, "W", "A", "substitution"),
        (49, "GG", "N", "same mass"),
        (57, "F", "", "insertion"),
        (64, "", "SG", "end"),
    ]
    assert rows[2]["reference_position"] == 19 and rows[5]["note"] == "+115.042 Da"
    assert "Differences: 9, of which only I or L: 1" in summary["note"]
    assert "exact_match" not in summary


def test_a_chain_with_no_gap_always_gets_a_verdict():
    assert "66 of 66" in compared(CHAIN.residues, [], [CHAIN])[0]["note"]
    assert "does not resemble" in compared(CHAIN.residues, [], [STRANGER])[0]["note"]


def test_known_residues_that_differ_follow_the_gaps():
    *_, difference, _, mean = compared(GAPPED.replace("PSRF", "PDRF"), [["SAQ"], ["NTN"]], [CHAIN])
    assert (difference["position"], difference["fill"], difference["gap"]) == (60, "D", None)
    assert mean["exact_match"] == 0.5
