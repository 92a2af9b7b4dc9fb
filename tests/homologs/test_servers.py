"""The download and the remote search, against servers on loopback."""

import gzip

import pytest

from gapfill_gui.common.errors import Cancelled, GapFillError, LimitError
from gapfill_gui.common.progress import Progress
from gapfill_gui.homologs.ncbi import blast_at_ncbi, query_text
from gapfill_gui.homologs.swissprot import download_swissprot, swissprot_path
from gapfill_gui.sequences.notation import parse_scaffold
from gapfill_gui.sequences.types import Record
from tests.filling.globins import GLOBINS
from tests.homologs.small_database import as_fasta, blast_answer, serving

PACKED = gzip.compress(as_fasta(GLOBINS).encode())


@pytest.fixture(autouse=True)
def _home(tmp_path, monkeypatch):
    monkeypatch.setenv("GAPFILL_HOME", str(tmp_path))


def cancelling_once(heard):
    class Watching(Progress):
        cancelled = property(lambda _: bool(heard))

    return Watching()


@pytest.mark.parametrize(
    "reply",
    [(PACKED[:-20], len(PACKED)), PACKED[:-6] + b"\0\0" + PACKED[-4:], b"<html>Log in</html>", 503],
    ids=["cut", "changed", "page", "refused"],
)
def test_a_failed_download_keeps_the_last_and_says_what_to_do(reply):
    swissprot_path().parent.mkdir()
    swissprot_path().write_text("earlier")
    with serving(lambda _: reply), pytest.raises(GapFillError, match=r"127.0.0.1.*with a browser"):
        download_swissprot()
    assert [path.read_text() for path in swissprot_path().parent.iterdir()] == ["earlier"]


def test_a_stalled_download_can_be_cancelled():
    with serving(lambda _: None) as heard, pytest.raises(Cancelled):
        download_swissprot(cancelling_once(heard))
    assert not list(swissprot_path().parent.iterdir())


def test_ncbi_hears_the_query_alone_at_its_pace():
    query = query_text([parse_scaffold("VHLTPEEK[257.14]TALWGK", "secret")])
    with serving(blast_answer(GLOBINS[:2])) as heard:
        records = blast_at_ncbi(query)
    assert records == [Record(each.name, each.residues, "A globin") for each in GLOBINS[:2]]
    (sent, put), (polled, get) = heard
    assert (put["QUERY"], put["DATABASE"], get["RID"]) == (query, "nr", "R1")
    assert "secret" not in str(heard) and polled - sent > 0.2


def test_a_search_at_ncbi_can_be_cancelled():
    with serving(lambda _: None) as heard, pytest.raises(Cancelled):
        blast_at_ncbi(">q\nMKV\n", cancelling_once(heard))


def test_ncbi_s_refusal_is_passed_on():
    page = b'<p class="error">Query contains no data</p>'
    with serving(lambda _: page), pytest.raises(GapFillError, match=r"failed.*contains no data"):
        blast_at_ncbi(">q\nMKV\n")


def test_too_much_is_not_sent():
    with pytest.raises(LimitError, match="20 scaffolds"):
        query_text([parse_scaffold("MKV--W")] * 21)
