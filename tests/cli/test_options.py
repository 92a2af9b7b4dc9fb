import argparse
import os
import sys
from pathlib import Path

import pytest

from gapfill_gui.cli import options
from gapfill_gui.common.errors import InputError
from gapfill_gui.common.parallel.batches import Batching
from gapfill_gui.common.tables import Column, Table
from gapfill_gui.jobs.exports.outputs import check_outputs

TABLE = Table([Column("name"), Column("p", spec=".2f")], [("β", 0.5)])


def parse(*words):
    parser = argparse.ArgumentParser()
    options.add_output_options(parser)
    options.add_batch_options(parser)
    return parser.parse_args([str(word) for word in words])


def test_the_table_goes_to_standard_output_and_notes_do_not(capsys):
    options.note("careful")
    options.write_output(TABLE, parse())
    assert capsys.readouterr() == ("name,p\nβ,0.50\n", "gapfill: careful\n")


def test_the_separator_reaches_the_file(tmp_path):
    options.write_output(TABLE, parse("-o", tmp_path / "t.csv", "--separator", "semicolon"))
    assert (tmp_path / "t.csv").read_text("utf-8-sig") == "name;p\nβ;0,50\n"


@pytest.mark.parametrize("words", ["--jobs 0", "--jobs two", "--jobs 2 --cluster tcp://a:1"])
def test_wrong_usage(words):
    with pytest.raises(SystemExit, match="2"):
        parse(*words.split())


def test_only_a_file_can_be_resumed(tmp_path):
    output = tmp_path / "t.csv"
    assert options.batching(parse("-j", 3, "-o", output)) == Batching(3, None, output)
    assert options.batching(parse("-o", os.devnull)) == Batching()


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        (["in.fasta"], "one of the inputs"),
        (["a.csv", "./a.csv"], "two outputs"),
        (["."], "is a folder"),
        (["absent/a.csv"], "missing or read-only"),
    ],
)
def test_bad_outputs_are_refused_before_any_work(tmp_path, monkeypatch, outputs, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.fasta").touch()
    with pytest.raises(InputError, match=cause):
        check_outputs([None, *map(Path, outputs)], [tmp_path / "in.fasta"])


@pytest.mark.parametrize(
    ("terminal", "expected"),
    [(False, "gapfill: Filling 1/2,000\n"), (True, "\rFilling 1/2,000    \r")],
)
def test_progress_is_throttled(capsys, monkeypatch, terminal, expected):
    monkeypatch.setenv("COLUMNS", "20")
    clock = [0.0]
    monkeypatch.setattr(options.time, "monotonic", lambda: clock[0])
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    progress = options.stderr_progress()
    for clock[0], done in [(0, 0), (60, 1), (60, 2)]:
        progress.report(done, 2000, "Filling")
    assert capsys.readouterr() == ("", expected)
