import csv
import io

import pytest

from gapfill_gui.cli.main import main
from gapfill_gui.filling.ensemble.storage import save_ensemble
from tests.filling.ensemble.small_model import ANCESTOR, HOMOLOGS, QUICK_FLAGS, fasta, small_model


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "homologs.fa").write_text(fasta(HOMOLOGS))
    (tmp_path / "mine.fa").write_text(f">mine\n{ANCESTOR[:30]}-----{ANCESTOR[35:]}\n")
    return tmp_path


def printed(capsys):
    return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))


def test_a_model_is_trained_reported_saved_and_used(capsys, folder):
    chosen = ["--models", "forest", "knn", "--features", "raw", "svd", "--beam-width", "7", "-j1"]
    outputs = ["--save", "m.gapfill-model", "--report", "report"]
    assert main(["train", "--homologs", "homologs.fa", *chosen, *QUICK_FLAGS, *outputs]) == 0
    ensemble, *models = printed(capsys)
    assert (ensemble["model"], len(models)) == ("Weighted ensemble", 4)
    assert min(float(ensemble[f"{each}_accuracy"]) for each in ("random", "unseen")) > 0.7
    assert sum(bool(row["random_weight"]) for row in models) == 3
    assert len((folder / "report/confusion.csv").read_text().splitlines()) == 1 + 2 * 5 * 20

    assert main(["fill", "mine.fa", "--model", "m.gapfill-model"]) == 0
    fills = printed(capsys)
    assert (fills[0]["sequence"], fills[0]["probability"], len(fills)) == (ANCESTOR[30:35], "", 7)


def test_both_methods_are_evaluated(capsys, folder):
    save_ensemble(small_model(), folder / "m.gapfill-model")
    inputs = ["mine.fa", "--homologs", "homologs.fa", "--model", "m.gapfill-model"]
    assert main(["evaluate", *inputs, "--gaps", "5", "--kinds", "mass", "--report", "r"]) == 0
    rows = printed(capsys)
    assert [(row["method"], row["gaps"], bool(row["stated"])) for row in rows] == [
        ("default", "5", True),
        ("ensemble", "5", False),
    ]
    assert all(float(row["right"]) > 0.5 for row in rows)
    assert len((folder / "r/gaps.csv").read_text().splitlines()) == 11


def test_an_input_is_never_written_over(capsys, folder):
    assert main(["train", "--homologs", "homologs.fa", "--save", "homologs.fa"]) == 1
    assert "homologs.fa" in capsys.readouterr().err
    assert (folder / "homologs.fa").read_text() == fasta(HOMOLOGS)


@pytest.mark.parametrize(
    "words",
    [
        "train --homologs homologs.fa --trees 0",
        "evaluate",
        "evaluate mine.fa --shortest 9 --longest 4",
    ],
)
def test_wrong_usage_exits_2(words):
    with pytest.raises(SystemExit, match="2"):
        main(words.split())
