"""A real scheduler and worker processes, on loopback."""

import os
import random
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
from oracle import LABELS, random_graph

import graphalike as ga

distributed = pytest.importorskip("distributed")


def start_cluster(workers=2):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )


@pytest.fixture(scope="module")
def graphs():
    rng = random.Random(0)
    graphs = ga.GraphSet([random_graph(rng, rng.randint(3, 9), 8) for _ in range(80)], **LABELS)
    ga.Index(graphs).search(graphs[0])  # The workers then find every kernel compiled.
    return graphs[[*range(80), 3, 5]]


@pytest.fixture(scope="module")
def client(graphs):
    with start_cluster() as cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


def command(*arguments):
    program = "from graphalike.cli.main import main; main()"
    return subprocess.run(
        [sys.executable, "-c", program, *map(str, arguments)], capture_output=True, text=True
    )


def tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_tables_equal_those_of_one_machine(client, graphs):
    costs = ga.Costs(node_substitute=lambda old, new: ord(old) / ord(new))
    before = tasks_run(client)
    for second, options in [(None, {}), (graphs[:9], {"costs": costs}), (None, {"method": "vj"})]:
        here = ga.pairwise(graphs, second, **options)
        there = ga.pairwise(graphs, second, executor=client, **options)
        np.testing.assert_array_equal(there.distance, here.distance)
    near = ga.pairwise(graphs, within=7, executor=client.scheduler.address)
    assert list(near) == list(ga.pairwise(graphs, within=7)) != []
    assert tasks_run(client) > before + 8


def test_any_executor_will_do(graphs):
    with ThreadPoolExecutor(2) as executor:
        there = ga.pairwise(graphs, executor=executor)
        assert executor.submit(int).result() == 0
    np.testing.assert_array_equal(there.distance, ga.pairwise(graphs).distance)


@pytest.mark.parametrize("options", [{"k": 4}, {"within": 7}, {"k": 3, "by": "dress"}])
def test_searches_equal_those_of_one_machine(client, graphs, tmp_path, options):
    def found(index, **more):
        searches = index.search_many(graphs[:12], timeout=None, **options, **more)
        return [[(hit.name, hit.position, hit.score) for hit in hits] for hits in searches]

    index = ga.Index(graphs)
    index.save(tmp_path / "index")
    for kept in (index, ga.Index.open(tmp_path / "index")):
        assert found(kept, executor=client) == found(index)


def test_workers_refuse_an_index_that_has_changed(client, graphs, tmp_path):
    ga.Index(graphs).save(tmp_path / "index")
    opened = ga.Index.open(tmp_path / "index")
    ga.Index.open(tmp_path / "index").remove("0")
    with pytest.raises(ga.GraphalikeError, match="has changed"):
        opened.search_many(graphs[:2], executor=client)


def test_an_index_built_on_the_cluster_equals_one_built_here(client, tmp_path):
    smiles = tmp_path / "chains.smi"
    smiles.write_text("".join(f"{'C' * (1 + i % 7)}{'NOS'[i % 3]} m{i}\n" for i in range(6000)))
    before = tasks_run(client)
    done = command(
        "index", "build", smiles, "-o", tmp_path / "index", "--cluster", client.scheduler.address
    )
    assert done.returncode == 0, done.stderr
    assert tasks_run(client) > before
    there, here = ga.Index.open(tmp_path / "index").graphs, ga.read(smiles)
    assert there.names == here.names
    assert there.data.node_labels.tolist() == here.data.node_labels.tolist()
    np.testing.assert_array_equal(there.data.edges, here.data.edges)


def test_training_labels_its_pairs_on_the_cluster(client, graphs):
    pytest.importorskip("torch")
    before = tasks_run(client)
    model = ga.train(graphs, minutes=0.1, max_pairs=500, edited_copies=False, executor=client)
    assert tasks_run(client) > before
    assert model.score(graphs[:1], graphs[:1]).item() == pytest.approx(1)


def test_a_worker_killed_in_mid_run_loses_nothing(client, graphs, tmp_path):
    marker = tmp_path / "killed"

    def kill_one_worker(old, new):
        if (old, new) == ("c", "a"):
            try:
                marker.touch(exist_ok=False)
            except FileExistsError:
                return 0.5
            os.kill(os.getpid(), 9)
        return 0.5

    there = ga.pairwise(graphs, costs=ga.Costs(node_substitute=kill_one_worker), executor=client)
    here = ga.pairwise(graphs, costs=ga.Costs(node_substitute=0.5))
    assert marker.exists()
    np.testing.assert_array_equal(there.distance, here.distance)


def test_a_scheduler_that_cannot_be_reached_is_an_error(monkeypatch):
    monkeypatch.setattr("graphalike.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(ga.GraphalikeError, match="No Dask scheduler answers"):
            ga.pairwise(["C", "N"], executor=f"tcp://127.0.0.1:{unheard.getsockname()[1]}")


def test_a_scheduler_that_goes_away_is_an_error():
    with start_cluster(workers=0) as cluster:
        address = cluster.scheduler_address

        def close_once_asked():
            while not cluster.scheduler.tasks:
                time.sleep(0.02)
            cluster.close()

        closer = threading.Thread(target=close_once_asked)
        closer.start()
        with pytest.raises(ga.GraphalikeError, match="scheduler"):
            ga.pairwise(["C", "N", "O"], executor=address)
        closer.join()


def test_near_pairs_send_workers_none_of_the_users_node_objects(client):
    graphs = ga.GraphSet([nx.path_graph([threading.Lock() for _ in range(3)]) for _ in range(2)])
    assert list(ga.pairwise(graphs, within=0, executor=client)) == [(0, 1, 0)]
