import gzip

import pytest

from gapfill_gui.common import files
from gapfill_gui.common.errors import GapFillError, InputError, LimitError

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
