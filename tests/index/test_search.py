import gc
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import LABELS, costs, graph_lists, random_graph, renumbered

import graphalike as ga


def scan(distances, k=None, within=np.inf):
    order = np.argsort(distances.round(8), kind="stable")
    return order[distances[order] <= within + 1e-9][:k].tolist()


@settings(max_examples=200)
@given(graph_lists(9, most_nodes=6), costs(), st.integers(1, 11), st.integers(0, 8))
def test_search_equals_a_scan_of_all_pairs(graphs, costs, k, pick):
    query, library = graphs[0], [*graphs[1:], renumbered(graphs[1], random.Random(0))]
    distances = ga.pairwise([query], library, costs=costs, **LABELS).distance[0]
    index, within = ga.Index(library, **LABELS), distances[pick]
    for asked in ({"k": k}, {"within": within}, {"k": k, "within": within}):
        hits = index.search(query, costs=costs, timeout=None, **asked)
        assert hits.complete
        assert [hit.position for hit in hits] == scan(distances, **asked)
        assert all(hit.exact for hit in hits)
        assert [hit.distance for hit in hits] == pytest.approx(distances[scan(distances, **asked)])


@pytest.fixture(scope="module")
def library():
    rng = random.Random(1)
    graphs = [random_graph(rng, rng.randint(4, 10), rng.randint(3, 11)) for _ in range(2500)]
    graphs += [renumbered(graph, rng) for graph in graphs[:300]]
    graphs = ga.GraphSet(graphs, **LABELS)
    return graphs, ga.pairwise(graphs[:8], graphs, deduplicate=False).distance


@pytest.mark.parametrize("asked", [{"k": 10}, {"k": 1500}, {"within": 9}])
@pytest.mark.parametrize(("workers", "deduplicate"), [(1, True), (2, False), (5, True)])
def test_threads_and_deduplication_change_no_search(library, asked, workers, deduplicate):
    graphs, distances = library
    options = {"workers": workers, "deduplicate": deduplicate, "timeout": None}
    found = ga.Index(graphs).search_many(graphs[:8], **asked, **options)
    assert [[hit.position for hit in hits] for hits in found] == [
        scan(row, **asked) for row in distances
    ]


@pytest.mark.parametrize("timeout", [0, 0.0005, 0.002])
@pytest.mark.parametrize("asked", [{"k": 20}, {"within": 10}])
def test_a_hurried_search_has_true_bounds_and_never_claims_too_much(library, asked, timeout):
    graphs, distances = library
    found = ga.Index(graphs).search_many(graphs[:8], timeout=timeout, **asked)
    for hits, row in zip(found, distances, strict=True):
        assert all(hit.lower_bound <= row[hit.position] <= hit.distance for hit in hits)
        assert not hits.complete or sorted(hit.position for hit in hits) == sorted(
            scan(row, **asked)
        )
    assert timeout or not any(hits.complete for hits in found)


def test_hard_graphs_still_give_k_hits_at_the_time_limit():
    graphs = [nx.gnm_random_graph(60, 200, seed=seed) for seed in range(30)]
    hits = ga.Index(graphs[1:]).search(graphs[0], k=5, timeout=0.2)
    assert len(hits) == 5
    assert not hits.complete


def test_large_counts_and_many_labels_lose_no_hit():
    rng = random.Random(2)
    kinds = [f"k{i}" for i in range(100)]
    graphs = [random_graph(rng, 400, 700, kinds=k, bonds=k) for k in (kinds, "a", "ab")]
    queries = [renumbered(graph, rng) for graph in graphs]
    for query in queries:
        query.remove_edges_from(list(query.edges)[:3])
    found = ga.Index(graphs, **LABELS).search_many(queries, within=3)
    assert [[(hit.position, hit.distance) for hit in hits] for hits in found] == [
        [(position, 3)] for position in range(3)
    ]


def test_hits_carry_their_graphs():
    hits = ga.Index({"ethanol": "CCO", "benzene": "c1ccccc1"}).search("CC[Se]")
    assert [hit.name for hit in hits] == ["ethanol", "benzene"]
    assert (hits[0].columns["smiles"], hits[-1].graph.num_nodes) == ("CCO", 6)


def test_an_empty_index_has_no_hits():
    hits = ga.Index([]).search("CCO")
    assert (len(hits), hits.complete) == (0, True)


@pytest.mark.parametrize(
    ("query", "options", "cause"),
    [
        (nx.path_graph(2), {"k": 0}, "k must be"),
        (nx.path_graph(2), {"k": 2.5}, "k must be"),
        (nx.path_graph(2), {"within": -1}, "within must be"),
        (nx.path_graph(2), {"workers": 0}, "workers must be"),
        (nx.path_graph(2, nx.DiGraph), {}, "is directed"),
        (nx.path_graph(3000), {}, "3,000 nodes"),
    ],
)
def test_bad_searches_name_their_cause(query, options, cause):
    with pytest.raises(ga.GraphalikeError, match=cause):
        ga.Index([nx.path_graph(3)]).search(query, **options)


def test_a_query_of_another_kind_is_refused():
    numbers, letters = nx.path_graph(2), nx.path_graph(2)
    nx.set_node_attributes(numbers, 6, "kind")
    nx.set_node_attributes(letters, "C", "kind")
    index = ga.Index([numbers], node_label="kind")
    for query in ("CC", letters):
        with pytest.raises(ga.GraphalikeError, match=r"molecules have only|labels such as"):
            index.search(query)


def test_eight_threads_on_one_index_get_the_answers_of_one(library):
    graphs, distances = library
    index = ga.Index(graphs)

    def nearest(query):
        return [hit.position for hit in index.search(graphs[query % 8], k=10, timeout=None)]

    with ThreadPoolExecutor(8) as threads:
        found = list(threads.map(nearest, range(32)))
    assert found == [scan(row, k=10) for row in distances] * 4


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_ten_thousand_searches_leak_no_memory(library):
    graphs, _ = library
    index, query = ga.Index(graphs[:50]), graphs[0]

    def pages_after(searches):
        for _ in range(searches):
            index.search(query, within=2, workers=1)
        gc.collect()
        return int(Path("/proc/self/statm").read_text().split()[1])

    before = pages_after(500)
    assert pages_after(10_000) - before < 250


def test_a_search_stops_pricing_labels_when_its_time_is_up():
    graphs = [nx.empty_graph(1) for _ in range(600)]
    for number, graph in enumerate(graphs):
        graph.nodes[0]["x"] = number
    priced = []

    def price(old, new):
        priced.append(new)
        return abs(old - new) / 100

    index, costs = ga.Index(graphs, node_label="x"), ga.Costs(node_substitute=price)
    options = {"within": 0.02, "costs": costs, "workers": 1}
    for hits in index.search_many([graphs[300]] * 2, **options):
        assert [hit.position for hit in hits] == [300, 299, 301, 298, 302]
    priced.clear()
    assert not any(hits.complete for hits in index.search_many(graphs[:2], timeout=0, **options))
    assert len(priced) < 100
