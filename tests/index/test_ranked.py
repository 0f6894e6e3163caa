import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import cdist

import graphalike as ga
from graphalike.graphs.perturb import perturb
from graphalike.index import by_dress, ranked, vectors
from graphalike.index.rankers import Embedding


@pytest.fixture(scope="module")
def graphs():
    seeds = ga.GraphSet([nx.gnm_random_graph(8 + i % 9, 10 + i % 17, seed=i) for i in range(100)])
    return ga.GraphSet(perturb(seeds.data, np.arange(4000) % 100, 3))


def scores(hits):
    return [hit.score for hit in hits]


@pytest.mark.parametrize(
    ("by", "distances"),
    [
        ("dress", lambda a, b: cdist(a, b, "cityblock")),
        ("dress:l2", lambda a, b: cdist(a, b, "euclidean")),
        (ga.Dress("cosine"), lambda a, b: cdist(a, b, "cosine")),
        (ga.Dress("wasserstein"), lambda a, b: cdist(a[:, :80], b[:, :80], "cityblock") / 80),
    ],
)
def test_a_small_index_gives_the_exact_nearest(graphs, by, distances):
    queries, database = graphs[:5], graphs[5:500]
    expected = 1 / (1 + distances(ga.fingerprint(queries), ga.fingerprint(database)))
    for hits, row in zip(ga.Index(database).search_many(queries, by=by), expected, strict=True):
        assert hits.complete
        assert scores(hits) == pytest.approx(np.sort(row)[::-1][:10], abs=1e-5)
        assert scores(hits) == pytest.approx([row[hit.position] for hit in hits], abs=1e-5)
        assert hits[0].distance is None


def test_ties_go_by_position_and_k_may_exceed_the_size():
    index = ga.Index([nx.path_graph(3 + i % 2) for i in range(600)])
    hits = index.search(nx.path_graph(4), k=120, by="dress")
    assert [(hit.position, hit.score) for hit in hits] == [(i, 1) for i in range(1, 240, 2)]
    assert len(index.search(nx.path_graph(4), k=10**9, by="dress")) == 600


def test_graphs_without_edges_are_nearest_to_each_other_by_cosine():
    hits = ga.Index(["CC", "O"]).search("N", by="dress:cosine")
    assert [(hit.name, hit.score) for hit in hits] == [("O", 1), ("CC", pytest.approx(0.5))]


def test_a_large_index_searches_cells_that_are_saved_and_follow_changes(
    graphs, tmp_path, monkeypatch
):
    monkeypatch.setattr(vectors, "SCAN_UP_TO", 500)
    monkeypatch.setattr(vectors, "PROBED_CELLS", 6)
    queries, index = graphs[:40], ga.Index.build(tmp_path, [graphs[40:1000]])
    index.prepare("dress")
    for start in range(1000, 4000, 1000):
        index.add(graphs[start : start + 1000])
    index.remove(graphs.names[100:300])

    monkeypatch.setattr(vectors, "_find_centres", None)
    index, found = ga.Index.open(tmp_path), []
    rows = ga.fingerprint(index.graphs)
    for query, row in zip(queries, cdist(ga.fingerprint(queries), rows, "cityblock"), strict=True):
        hits = index.search(query, by="dress")
        assert not hits.complete
        assert scores(hits) == pytest.approx([1 / (1 + row[x.position]) for x in hits], abs=1e-5)
        found += [row[hit.position] <= np.sort(row)[9] + 1e-5 for hit in hits]
        proven = index.search(query, by="dress", timeout=None)
        assert proven.complete
        assert scores(proven) == pytest.approx(1 / (1 + np.sort(row)[:10]), abs=1e-5)
    assert np.mean(found) >= 0.95


def test_stored_fingerprints_keep_their_label_ranks(tmp_path, monkeypatch):
    molecules = ["CCCO", "CCOC", "CCCN", "OOOC", "OOCO", "OOOOOOOO", "CSCC"]
    index = ga.Index.build(tmp_path, [molecules[:3]])
    index.prepare("dress:labels")
    index.add(molecules[3:])
    rows = ga.fingerprint(molecules, label_weights=["C", "O", "N"])
    expected = 1 / (1 + np.abs(rows - rows[3]).sum(axis=1))

    computed, fingerprint = [], by_dress.fingerprint
    monkeypatch.setattr(
        by_dress, "fingerprint", lambda x, **kw: computed.append(len(x)) or fingerprint(x, **kw)
    )
    hits = ga.Index.open(tmp_path).search("COOO", by=ga.Dress(label_weights=True))
    assert scores(hits) == pytest.approx(np.sort(expected)[::-1], abs=1e-5)
    assert computed == [1]


class BySize:
    """A ranker that likes graphs of the query's size."""

    def __init__(self, embeds):
        self.embeds, self.most_scored = embeds, 0

    def shortlist_embedding(self):
        def sizes(data):
            return np.column_stack([data.node_counts, data.edge_counts])

        return Embedding("sizes", "l1", sizes) if self.embeds else None

    def score_shortlist(self, query, shortlist):
        self.most_scored = max(self.most_scored, len(shortlist))
        nodes = abs(shortlist.node_counts - query.node_counts)
        return -1.0 * (nodes + abs(shortlist.edge_counts - query.edge_counts))


@pytest.mark.parametrize("embeds", [True, False])
def test_a_ranker_scores_a_shortlist_and_says_so(graphs, embeds):
    ranker, index = BySize(embeds), ga.Index(graphs)
    hits = index.search(graphs[7], k=3, by=ranker)
    assert (scores(hits), hits.complete) == ([0, 0, 0], False)
    assert ranker.most_scored == ranked.SHORTLIST < len(index)

    hits = index.search(graphs[7], k=3, by=ranker, timeout=None)
    best = np.argsort(-ranker.score_shortlist(graphs[7].data, graphs.data), kind="stable")[:3]
    assert ([hit.position for hit in hits], hits.complete) == (best.tolist(), True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "dres"}, "by must be"),
        ({"by": "dress:l3"}, "not a metric"),
        ({"by": "dress", "within": 2}, "only to edit distance"),
        ({"by": "dress", "costs": ga.Costs(node_insert=2)}, "only to edit distance"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ga.GraphalikeError, match=message):
        ga.Index(["CC"]).search("CC", **options)


def test_a_query_is_weighted_exactly_when_the_index_is():
    light, heavy = (nx.Graph([(0, 1, {"w": 1}), (1, 2, {"w": w})]) for w in (1, 9))
    weighted = ga.GraphSet([light, heavy], weight="w")
    assert [hit.position for hit in ga.Index(weighted).search(heavy, by="dress")] == [1, 0]
    assert scores(ga.Index([light, heavy]).search(weighted[1], by="dress")) == [1, 1]
