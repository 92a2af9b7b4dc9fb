import gzip
from contextlib import ExitStack

import pytest

from gapfill_gui.common import files
from gapfill_gui.common.errors import GapFillError, InputError, LimitError
from tests.systems import held_open

TEXT = ">chaîne\nMQIF\N{EN DASH}\N{EN DASH}VK\N{NO-BREAK SPACE}TL\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_text_is_read_as_editors_save_it(tmp_path, encoding, pack):
    (tmp_path / "a.txt").write_bytes(pack(TEXT.encode(encoding)))
    assert files.read_text(tmp_path / "a.txt") == TEXT


def test_a_truncated_download_is_named():
    with pytest.raises(InputError, match=r"a\.gz is a truncated"):
        files.unpack(gzip.compress(TEXT.encode())[:-9], "a.gz")


def test_unpacking_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(files, "_MAX_BYTES", 1000)
    with pytest.raises(LimitError):
        files.unpack(gzip.compress(b"A" * 2000), "a.gz")


def test_a_failed_write_keeps_the_old_file(tmp_path):
    target = tmp_path / "a.csv"
    target.write_text("old")
    with pytest.raises(GapFillError, match="No space"), files.replacing(target) as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_file_that_is_open_elsewhere_is_refused_before_the_work(tmp_path):
    target = tmp_path / "a.csv"
    target.write_text("old")
    with held_open(target), pytest.raises(InputError, match="Close it"), files.replacing(target):
        pytest.fail("the work was started")


def test_work_is_kept_if_its_file_is_opened_meanwhile(tmp_path):
    target = tmp_path / "a.csv"
    target.write_text("old")
    with (
        pytest.raises(GapFillError, match="another program") as caught,
        ExitStack() as excel,
        files.replacing(target) as scratch,
    ):
        scratch.write_text("new")
        excel.enter_context(held_open(target))
    assert scratch.name in str(caught.value)
    assert (target.read_text(), scratch.read_text()) == ("old", "new")


def test_a_scanner_that_holds_the_file_for_a_moment_is_waited_for(tmp_path, monkeypatch):
    target = tmp_path / "a.csv"
    target.write_text("old")
    with ExitStack() as scanner, files.replacing(target) as scratch:
        scratch.write_text("new")
        scanner.enter_context(held_open(target))
        monkeypatch.setattr(files.time, "sleep", lambda seconds: seconds and scanner.close())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
def test_plain_letters_are_read_in_any_encoding(encoding):
    text = ">ubiquitin\nMQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEG\n"
    assert files.decode(text.encode(encoding), "sample.fasta") == text
