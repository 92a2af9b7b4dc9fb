import csv

import pytest

from gapfill_gui.cli.main import main
from tests.cath.kmers.families import invent, write_files


def read(path):
    with path.open(encoding="utf-8-sig") as stream:
        return list(csv.DictReader(stream))


def run(*words):
    return main([str(word) for word in words])


@pytest.fixture
def files(tmp_path):
    return write_files(tmp_path, invent())


def test_a_sweep_writes_every_table(files, tmp_path):
    flags = {name: tmp_path / f"{name}.csv" for name in ("output", "by-architecture", "confusion")}
    outputs = [word for name, path in flags.items() for word in (f"--{name}", path)]
    assert run("kmers", *files, "--residue-k", "4-5", "--holdout-only", "-j1", *outputs) == 0
    scores = read(flags["output"])
    assert [(row["residue_k"], row["protocol"].split()[0]) for row in scores] == [
        (k, protocol) for k in "45" for protocol in ("Recognition", "Prediction")
    ]
    assert float(scores[0]["holdout_f1"]) > 0.9 > float(scores[1]["holdout_f1"])
    assert read(flags["by-architecture"])[2]["architecture"].startswith("2.130 ")
    assert sum(int(row["domains"]) for row in read(flags["confusion"])) == 4 * 15


def test_a_saved_model_classifies(files, tmp_path):
    model, table = tmp_path / "own.gapfill-model", tmp_path / "domains.csv"
    assert run("kmers", *files, "--save", model, "-j1") == 0
    assert run("classify", files[0], "--whole", "--model", model, "--output", table) == 0
    found = [row["architecture"].split()[0] for row in read(table)]
    assert found == [domain.architecture for domain in invent()]


def test_an_input_is_never_overwritten(files):
    before = files[1].read_text()
    assert run("kmers", *files, "--output", files[1]) == 1
    assert files[1].read_text() == before


@pytest.mark.parametrize("flags", ["--residue-k 17", "--residue-k 2-4 --save m", "--block-k x"])
def test_wrong_usage(files, flags):
    with pytest.raises(SystemExit, match="2"):
        run("kmers", *files, *flags.split())
