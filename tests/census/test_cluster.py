"""Against real Dask clusters, started here on the loopback interface."""

import socket
import sys

import pytest
from distributed import LocalCluster

from dagiso_cli import lazy
from dagiso_cli.census.cluster import cluster_map
from dagiso_cli.errors import EngineError, InputError


def local_cluster(**options):
    return LocalCluster(
        host="127.0.0.1",
        threads_per_worker=1,
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        **options,
    )


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(n_workers=2) as running:
        yield running


@pytest.mark.parametrize(
    "arguments",
    [
        "--dags 6 --format d6",
        "--trees 8 --format json",
        "--dags 6 --count",
        "--trees 4 --ideals",
        "--mixed 4 --bow-free",
    ],
)
def test_the_output_is_the_same_as_here(dagiso, command, cluster, arguments):
    before = cluster.scheduler.n_tasks
    remote = dagiso("classify", *arguments.split(), "--cluster", cluster.scheduler_address)
    here = command("classify", *arguments.split())
    assert (remote.returncode, remote.stdout, remote.stderr) == (0, here.stdout, here.stderr)
    assert cluster.scheduler.n_tasks > before


def test_a_checkpoint_moves_from_here_to_a_cluster(dagiso, cluster, tmp_path):
    path = tmp_path / "checkpoint"
    arguments = "classify", "--dags", 5, "--checkpoint", path
    expected = dagiso(*arguments).stdout
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    assert dagiso(*arguments, "--cluster", cluster.scheduler_address).stdout == expected
    assert path.read_bytes() == whole


def test_workers_of_another_release_are_refused(cluster, monkeypatch):
    monkeypatch.setattr("dagiso_cli.census.cluster.__version__", "0.0.0")
    with pytest.raises(EngineError, match=r"install 0\.0\.0 for the scheduler"):
        list(cluster_map(abs, [1], cluster.scheduler_address))


def test_a_cluster_that_shuts_down_is_one_line(start):
    with local_cluster(n_workers=1) as doomed:
        process = start("--trees", 16, "--format", "d6", "--cluster", doomed.scheduler_address)
        assert process.stdout.readline()
    (line,) = process.communicate(timeout=120)[1].splitlines()
    assert process.returncode == 3
    assert "lost the scheduler" in line


def test_a_cluster_without_workers_is_refused(monkeypatch):
    monkeypatch.setattr("dagiso_cli.census.cluster._WORKER_SECONDS", 0.1)
    with local_cluster(n_workers=0) as empty, pytest.raises(EngineError, match="no workers"):
        next(cluster_map(abs, [1], empty.scheduler_address))


@pytest.mark.parametrize("address", ["", "bogus://", "127.0.0.1", "127.0.0.1:port"])
def test_a_malformed_address_is_bad_input(address):
    with pytest.raises(InputError, match="bad address"):
        next(cluster_map(abs, [1], address))


def test_no_scheduler_is_one_line(dagiso):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        result = dagiso("classify", "--dags", 4, "--cluster", f"tcp://127.0.0.1:{ours.getsockname()[1]}")
    (line,) = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (3, "")
    assert "no Dask scheduler answers" in line


def test_without_dask_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(vars(lazy), "distributed", raising=False)
    with pytest.raises(EngineError, match="pip install"):
        next(cluster_map(abs, [1], "unused"))
