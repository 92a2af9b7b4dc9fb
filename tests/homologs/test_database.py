import errno
import gzip
import os
import subprocess
import sys

import numpy as np
import pytest

from gapfill_gui.common.errors import Cancelled, GapFillError, InputError
from gapfill_gui.common.progress import Progress
from gapfill_gui.homologs import shards
from gapfill_gui.homologs.database import open_database
from gapfill_gui.sequences.alphabet import seen_codes
from gapfill_gui.sequences.residues import word_codes
from gapfill_gui.sequences.types import Record
from tests.homologs.small_database import STRANGERS, as_fasta

FEW = STRANGERS[:6]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GAPFILL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def path(tmp_path, cache):
    (tmp_path / "db.fasta").write_text(as_fasta(FEW))
    return tmp_path / "db.fasta"


def records(database):
    return [shard.record(n) for shard in database.shards for n in range(len(shard))]


def is_built(path):
    heard = []
    open_database(path, Progress(lambda *report: heard.append(report[2])))
    return any("Indexing" in message for message in heard)


def test_every_word_is_listed_at_its_place_in_some_shard(path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_BYTES", 900)
    monkeypatch.setattr(shards, "_BLOCK", 100)
    database = open_database(path)
    assert len(database.shards) == 2 and records(database) == FEW
    assert (database.proteins, database.residues) == (6, 1800)
    for shard in database.shards:
        words = word_codes(seen_codes(shard.residues(0, len(shard.letters))), shards.WORD)
        assert np.array_equal(shard.positions, np.argsort(words, kind="stable"))
        assert np.array_equal(np.diff(shard.offsets)[words], np.bincount(words)[words])


def test_a_protein_shorter_than_a_word(path):
    path.write_text(">a\nMK")
    assert records(open_database(path)) == [Record("a", "MK")]


def test_a_file_as_people_have_it(path):
    text = "\ufeff; mine\r\n>sp|P1| Protéine α\r\nmkv-lu\r\nHW*\r\n\r\n>DECOY_P1\r\nWHLVKM\r\n"
    path.write_bytes(gzip.compress(f"{text}>empty\r\n>REV_HV1\r\nMAGRSGDSDEE".encode()))
    assert records(open_database(path)) == [
        Record("sp|P1|", "MKVLUHW", "Protéine α"),
        Record("REV_HV1", "MAGRSGDSDEE"),
    ]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "not a protein database"),
        (b"<html>Not found</html>", "not a protein database"),
        (">a\nMKV".encode("utf-16"), "UTF-8"),
        (b">gene\nATGGCGTTTAACNNGT\n", "DNA or RNA"),
        (gzip.compress(as_fasta(STRANGERS).encode())[:-900], "truncated"),
    ],
    ids=["empty", "page", "utf-16", "dna", "cut"],
)
def test_a_bad_file_is_refused_and_leaves_no_index(path, cache, content, words):
    path.write_bytes(content)
    with pytest.raises(InputError, match=words):
        open_database(path)
    assert not list(cache.rglob("*.index"))


def test_the_index_follows_the_content_not_the_date(path):
    assert is_built(path) and not is_built(path)
    path.touch()
    assert not is_built(path)
    then = path.stat()
    path.write_text(path.read_text().replace("random0", "changed"))
    os.utime(path, ns=(then.st_atime_ns, then.st_mtime_ns + (sys.platform == "win32") * 100))
    assert records(open_database(path))[0].name == "changed"


def test_a_damaged_index_is_built_again(path, cache):
    open_database(path)
    os.truncate(next(cache.rglob("*.index")), 200)
    assert is_built(path) and records(open_database(path)) == FEW


def test_the_index_of_a_deleted_file_goes(path, cache):
    open_database(path)
    open_database(path.rename(path.with_name("moved.fasta")))
    assert len(list(cache.rglob("*.index"))) == 1


def test_a_cancel_and_a_full_disk_leave_nothing(path, cache, monkeypatch):
    progress = Progress(lambda *report: "Indexing" in report[2] and progress.cancel())
    with pytest.raises(Cancelled):
        open_database(path, progress)

    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(GapFillError, match=r"No space.*CACHE"):
        patch.setattr(os, "fsync", fail)
        open_database(path)
    assert not list(cache.rglob("*.index")) and records(open_database(path)) == FEW


def test_a_run_that_dies_while_it_indexes_holds_up_no_other(path, cache):
    script = (
        "import os, pathlib, sys; from gapfill_gui.homologs.database import open_database; "
        "os.fsync = lambda _: os._exit(9); open_database(pathlib.Path(sys.argv[1]))"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 9
    assert list(cache.rglob("*.index")) and records(open_database(path)) == FEW


def test_an_index_in_use_is_left_alone_and_deleted_later(path, cache, monkeypatch):
    first, text = open_database(path), path.read_text()
    (in_use,) = cache.rglob("*.index")
    written, unlink = in_use.stat().st_mtime_ns, os.unlink

    def unlink_as_windows(name, **options):
        if os.path.basename(name) == in_use.name:
            raise PermissionError
        unlink(name, **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, "unlink", unlink_as_windows)
        for content, proteins in [(as_fasta(FEW[:2]), FEW[:2]), (text, FEW)]:
            path.write_text(content)
            assert records(open_database(path)) == proteins
    assert records(first) == FEW and in_use.stat().st_mtime_ns == written
    del first
    assert not is_built(path) and len(list(cache.rglob("*.index"))) == 1
