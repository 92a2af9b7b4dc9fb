"""The benchmarks still import, and the scorers count as they say, on cases worked by hand."""

import ast
import importlib
import inspect
import math
import sys
from pathlib import Path

import pytest

from gapfill_gui.sequences.types import Record
from gapfill_gui.structures.types import Chain
from tests.benchmarks import score_gaps
from tests.benchmarks.cath_samples import Labelled, residue_set
from tests.benchmarks.score_architecture import cut_figures, label_figures
from tests.benchmarks.score_assembly import Assembled, Truth, assembly_figures
from tests.benchmarks.scoring import NEAR_COPY, answer_figures, no_nearer_than
from tests.filling.globins import BETA, GLOBINS

BENCHMARKS = sorted(path.stem for path in Path(score_gaps.__file__).parent.glob("*.py"))


@pytest.mark.parametrize("name", BENCHMARKS)
def test_each_benchmark_finds_all_that_it_imports(name):
    module = importlib.import_module(f"tests.benchmarks.{name}")
    assert module.__doc__
    # Some import inside functions, to keep the import out of what they measure.
    for node in ast.walk(ast.parse(inspect.getsource(module))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("gapfill_gui"):
            try:
                exec(ast.unparse(node), {})
            except ModuleNotFoundError as error:
                if error.name != "torch":
                    raise
                pytest.skip("this benchmark needs torch")


def test_a_benchmark_without_its_data_fails(monkeypatch):
    monkeypatch.delenv("GAPFILL_DATA", raising=False)
    monkeypatch.setattr(sys, "argv", ["score_gaps", "cases"])
    with pytest.raises(SystemExit, match="GAPFILL_DATA"):
        score_gaps.main()


def test_an_answer_without_a_probability_counts_only_towards_accuracy():
    figures = answer_figures([(True, 0.95), (False, 0.95), (True, 0.5), (False, None)])
    assert figures == pytest.approx(
        {"n": 4, "accuracy": 0.5, "stated": 0.8, "ece": (0.9 + 0.5) / 3}
        | {"sure": 2, "sure_share": 0.5, "sure_right": 0.5}
    )
    assert math.isnan(answer_figures([(True, None)])["ece"])


def test_a_gap_that_the_table_lacks_is_a_miss_and_a_mass_does_not_tell_i_from_l():
    rows = [
        {"scaffold": "s", "gap": "1", "rank": "2", "sequence": "AIK", "probability": "0.25"},
        {"scaffold": "s", "gap": "1", "rank": "1", "sequence": "ALK", "probability": "0.5"},
    ]
    truths = [{"scaffold": "s", "gap": gap, "sequence": "AIK"} for gap in "12"]
    by_length, by_mass = (score_gaps.judge_table(rows, truths, k) for k in ("length", "mass"))
    assert [(gap.rank, gap.probability) for gap in by_length] == [(2, 0.5), (None, None)]
    assert [(gap.rank, gap.probability) for gap in by_mass] == [(1, 0.75), (None, None)]
    figures = score_gaps.case_figures([by_length, by_mass[:1]])
    assert (figures["top1"], figures["top5"], figures["accuracy"]) == (0.5, 0.75, 1 / 3)


def test_near_copies_of_the_answer_are_left_out():
    copies = [Record("same", BETA), Record("part", BETA[20:90]), Record("one", f"W{BETA[1:]}")]
    far = [GLOBINS[0], Record("unrelated", "GSGSGSGSGSGS")]
    assert no_nearer_than(NEAR_COPY, BETA, [*copies, *far]) == far


def domain_row(residues, architecture):
    return {"residues": residues, "architecture": f"{architecture} Name", "probability": "0.95"}


def test_a_cut_domain_is_judged_by_the_true_one_that_it_overlaps_most():
    domains = [residue_set("1..40,81..100"), residue_set("41..80")]
    chain = Labelled(Chain("A", "A" * 100), domains, ["1.10.8.10", "2.60.40.10"])
    figures = cut_figures(
        [chain], [[domain_row("A:1..30", "1.10"), domain_row("A:31..80", "3.40")]]
    )
    assert figures["iou"] == pytest.approx(0.6 * 30 / 60 + 0.4 * 40 / 50)
    assert figures["iou_uncut"] == pytest.approx(0.6 * 0.6)
    assert (figures["count_right"], figures["domains"], figures["accuracy"]) == (1, 2, 0.5)


def test_a_domain_with_no_answer_is_wrong_and_1_10_is_not_1_100():
    sample = [Labelled.whole(Chain("A", "A" * 50), "1.10.8.10")] * 3
    answers = [[domain_row("1..50", "1.10")], [domain_row("1..50", "1.100")], []]
    assert label_figures(sample, answers)["accuracy"] == 1 / 3


def test_an_assembly_is_charged_for_each_wrong_missing_and_extra_thing():
    truth = Truth("EVQLVESGGGLIQPGGSLRCARDWKYFDYWGQGTmVTVSSASTK", v_end=40, cdr3="ARDWKYFDY")
    # L for I, A for R, no Y in the CDR3, and another residue where the truth is in doubt.
    residues = "EVQLVESGGGLLQPGGSLACARDWKFDYWGQGTLVTVSSASTK"
    stated = [0.5 if residue == "A" else 0.99 for residue in residues]
    figures = assembly_figures(
        [truth], [Assembled("WWWWHHHH", [1] * 8), Assembled(residues, stated)]
    )
    wanted = {"errors": 2, "v_errors": 2, "il": 1, "sure_errors": 2, "cdr3_right": 0, "extra": 1}
    assert {name: figures[name] for name in wanted} == wanted
    assert assembly_figures([truth], [])["errors"] == len(truth.residues)
