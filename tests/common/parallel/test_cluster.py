"""Batches on a real Dask cluster, on the loopback interface."""

import os
import shutil
import socket
import sys
from functools import partial
from pathlib import Path

import pytest

from gapfill_gui.cli.main import main
from gapfill_gui.common.errors import GapFillError, InputError
from gapfill_gui.common.parallel import workers as batch_workers
from gapfill_gui.common.parallel.batches import Batching, run_batch
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.common.table_files import write_table
from gapfill_gui.common.tables import Column, Table
from tests.common.parallel.batch_jobs import Scale, die_once, refuse

distributed = pytest.importorskip("distributed")


def local_cluster(workers):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False, "allowed_failures": 1},
    )


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as running:
        yield Batching(cluster=running.scheduler_address)


def test_the_table_equals_the_serial_one_though_a_worker_dies(cluster, tmp_path):
    marker = tmp_path / "died"
    for name, batching in [("cluster.csv", cluster), ("serial.csv", Batching(1))]:
        rows = run_batch(partial(die_once, marker), range(60), batching)
        write_table(Table([Column("name"), Column("value")], rows), tmp_path / name)
        assert marker.exists()
    assert (tmp_path / "cluster.csv").read_bytes() == (tmp_path / "serial.csv").read_bytes()


@pytest.mark.parametrize(
    "words", ["classify structures globins.fasta", "fill two.fasta --homologs globins.fasta"]
)
def test_both_commands_need_no_shared_files(cluster, tmp_path, monkeypatch, words):
    # The workers started in another folder, so these relative paths lead nowhere for them.
    shutil.copytree(RESOURCES / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    scaffold = Path("haemoglobin_beta.fasta").read_text()
    Path("two.fasta").write_text(scaffold + scaffold.replace(">", ">second_"))
    assert main([*words.split(), "--cluster", cluster.cluster, "-o", "cluster.csv"]) == 0
    assert main([*words.split(), "--jobs", "1", "-o", "serial.csv"]) == 0
    assert Path("cluster.csv").read_bytes() == Path("serial.csv").read_bytes()


def test_each_run_uses_its_own_settings(cluster):
    for factor in (2, 3):
        results = list(run_batch(Scale(factor), range(20), cluster))
        assert [result[0] for result in results] == [factor * n for n in range(20)]
        assert os.getpid() not in {result[1] for result in results}


def test_a_failure_keeps_its_message(cluster):
    with pytest.raises(InputError, match="item 0 is unusable"):
        list(run_batch(refuse, range(5), cluster))


def test_workers_of_another_version_are_refused(cluster, monkeypatch):
    monkeypatch.setattr(batch_workers, "__version__", "999")
    with pytest.raises(GapFillError, match="same version"):
        list(run_batch(Scale(), range(5), cluster))


def test_an_item_that_kills_every_worker_ends_the_run(cluster):
    with pytest.raises(GapFillError, match="killed several"):
        list(run_batch(os._exit, [1], cluster))


def test_a_cluster_without_workers_is_given_up(monkeypatch):
    monkeypatch.setattr(batch_workers, "WORKER_TIMEOUT_S", 0.2)
    with local_cluster(0) as empty, pytest.raises(GapFillError, match="has no workers"):
        list(run_batch(Scale(), range(5), Batching(cluster=empty.scheduler_address)))


def test_a_scheduler_that_stops_ends_the_run(monkeypatch, caplog):
    monkeypatch.setattr(batch_workers, "CONNECT_TIMEOUT_S", 2)
    with local_cluster(0) as empty, pytest.raises(GapFillError, match="was lost"):

        def stop_midway(number):
            if number == 2:
                empty.close()
            return number

        batching = Batching(cluster=empty.scheduler_address)
        list(run_batch(Scale(), range(5), batching, load=stop_midway))
    assert not [record for record in caplog.records if record.exc_info]


def test_an_address_where_nothing_listens_is_named(monkeypatch):
    monkeypatch.setattr(batch_workers, "CONNECT_TIMEOUT_S", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(GapFillError, match=f"Cannot reach a Dask scheduler at {address}"):
            list(run_batch(Scale(), range(5), Batching(cluster=address)))


def test_the_missing_extra_is_named(cluster, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(GapFillError, match=r"\[cluster\]"):
        list(run_batch(Scale(), range(5), cluster))
