"""The baselines' parts, on a padded batch, against their equations for one graph or one pair."""

from functools import cache
from itertools import pairwise
from unittest import mock

import networkx as nx
import numpy as np
import pytest
import torch
from learning import builds, molecule, molecules, renumbered, train
from numpy.testing import assert_allclose
from torch import cosine_similarity, nn
from torch.nn.functional import interpolate, pad
from torch.testing import assert_close

import graphalike as ga
from graphalike import metrics
from graphalike.learn import steps
from graphalike.learn.batches import Store
from graphalike.learn.networks.baselines import BASELINES, gmn, graphsim, h2mn, hgmn, parts, simgnn
from graphalike.learn.networks.baselines.traversals import breadth_first_ranks, random_walks
from graphalike.learn.vocabulary import Vocabulary

pytestmark = pytest.mark.filterwarnings("ignore::graphalike.OutOfRangeWarning")
every_baseline = pytest.mark.parametrize("name", BASELINES)
SIZES, D = [9, 4, 6, 5], 6
GRAPHS = [*map(molecule, range(100, 110))]


def batch_of(graphs):
    data = ga.GraphSet(graphs).data
    vocabulary = Vocabulary.of(data, shells=False)
    store = Store(vocabulary.read(data), vocabulary.relations, torch.device("cpu"))
    return store.batch(np.arange(len(data)))


@pytest.fixture
def batch():
    return batch_of([molecule(i, n) for i, n in enumerate(SIZES)])


@pytest.fixture
def x():
    """Not zero at the padding either."""
    torch.manual_seed(0)
    return torch.randn(len(SIZES), max(SIZES), D)


def each_graph(x, batch):
    """Its position, nodes and adjacency, and the nodes of the other graph of its pair."""
    for g, n in enumerate(SIZES):
        yield g, x[g, :n], batch.adjacency[g, 0, :n, :n], x[g ^ 1, : SIZES[g ^ 1]]


def test_gcn_normalises_symmetrically(x, batch):
    gcn = parts.Gcn(D, D, 1)
    for g, nodes, adjacency, _ in each_graph(x, batch):
        looped = adjacency + torch.eye(len(nodes))
        scale = torch.diag(looped.sum(1) ** -0.5)
        assert_close(gcn(x, batch)[g, : len(nodes)], gcn.linear(scale @ looped @ scale @ nodes))


def test_cross_match_is_a_weighted_cosine_with_the_other_graph(x, batch):
    match = parts.CrossMatch(D)
    found, weights = match(x, batch.mask), match.perspectives.weight
    for g, nodes, _, others in each_graph(x, batch):
        for u, node in enumerate(nodes):
            other = cosine_similarity(node[None], others).relu() @ others
            expected = cosine_similarity(weights * node, weights * other)
            assert_close(found[g, u], expected, atol=1e-3, rtol=0)


def test_the_histogram_counts_the_square_of_the_larger_graph(x, batch):
    for g, nodes, _, others in list(each_graph(x, batch))[::2]:
        products = pad(nodes @ others.T, (0, len(nodes) - len(others))).sigmoid()
        expected = torch.histc(products, simgnn.BINS, 0, 1) / len(nodes) ** 2
        assert_close(simgnn.histogram(x, batch)[g // 2], expected)


def test_messages_sum_an_mlp_over_the_arcs(x, batch):
    layer = gmn.Messages(D, 1)
    for g, nodes, adjacency, others in each_graph(x, batch):
        expected = torch.zeros_like(nodes)
        for u, v in adjacency.nonzero():
            hidden = layer.listener(nodes[u]) + layer.heard(nodes[v]) + layer.relations[0, 0]
            expected[u] += layer.output(hidden.relu())
        assert_close(layer(x, batch)[g, : len(nodes)], expected)
        nearest = (nodes @ others.T).softmax(1) @ others
        assert_close(gmn.mismatch(x, batch)[g, : len(nodes)], nodes - nearest)


def test_the_gru_is_pytorchs(x):
    ours, theirs = gmn.Gru(D, D), nn.GRUCell(D, D)
    on_inputs, on_state = ours.gates.weight.chunk(2, 1)
    weights = {
        "weight_ih": torch.cat([on_inputs, ours.from_inputs.weight]),
        "weight_hh": torch.cat([on_state, ours.from_state.weight]),
        "bias_ih": torch.cat([ours.gates.bias, ours.from_inputs.bias]),
        "bias_hh": pad(ours.from_state.bias, (2 * D, 0)),
    }
    theirs.load_state_dict(weights)
    assert_close(ours(x[:1], x[1:2])[0], theirs(x[0], x[1]))


def test_the_lstms_stop_at_the_last_node(x, batch):
    lstm = hgmn.BiLstm(D)
    for g, nodes, _, _ in each_graph(x, batch):
        ends = lstm.forwards(nodes)[0][-1], lstm.backwards(nodes.flip(0))[0][-1]
        assert_close(lstm(x, batch)[g], torch.cat(ends))


def test_images_are_resized_products_in_breadth_first_order(x, batch):
    ranks = batch.gather(batch.store.derived(breadth_first_ranks))
    ordered = [x[g, ranks[g, :n].argsort()] for g, n in enumerate(SIZES)]
    for pair, (first, second) in enumerate([ordered[:2], ordered[2:]]):
        scales = zip(first.chunk(3, 1), second.chunk(3, 1), strict=True)
        products = pad(torch.stack([a @ b.T for a, b in scales]), (0, len(first) - len(second)))
        expected = interpolate(products[None], graphsim.SIDE, mode="bilinear", align_corners=True)
        assert_close(graphsim.images(x, batch)[pair], expected[0])


def test_traversals_follow_the_edges_and_reach_every_component():
    batch = batch_of([nx.gnm_random_graph(12, edges, edges) for edges in (0, 7, 12, 30)])
    ranks = batch.gather(batch.store.derived(breadth_first_ranks))
    walks = batch.gather(batch.store.derived(random_walks))
    for g, adjacency in enumerate(batch.adjacency[:, 0]):
        graph, order = nx.from_numpy_array(adjacency.numpy()), []
        for first in sorted(map(min, nx.connected_components(graph))):
            order += nx.bfs_tree(graph, first, sort_neighbors=sorted)
        assert ranks[g].argsort().tolist() == order
        for start, walk in enumerate(walks[g].tolist()):
            assert walk[0] == start
            assert all(v in (graph[u] or [u]) for u, v in pairwise(walk))


def test_hyperedges_are_pooled_by_attention_and_pagerank(x, batch):
    pooling = h2mn.Pooling(D)
    members = (batch.adjacency[:, 0] + torch.eye(batch.width)) * batch.mask
    found = pooling(x, h2mn.Hypergraph(members))[0]
    for g, nodes, adjacency, _ in each_graph(x, batch):
        incidence = adjacency + torch.eye(len(nodes))
        means = incidence.sum(1).diag().inverse() @ incidence
        rank = start = torch.sigmoid(means @ means @ pooling.start(nodes))
        for _ in range(10):
            rank = 0.9 * means @ means @ rank + 0.1 * start
        for hyperedge, held in enumerate(incidence.bool()):
            attention = (nodes[held] @ nodes[held].mean(0)).softmax(0)
            assert_close(found[g, hyperedge], attention @ nodes[held] * rank[held].mean())


def in_small_steps(name, graphs, **options):
    with mock.patch.dict(steps.BATCH_PAIRS, cpu=12):
        return train(graphs, 1200, architecture=ga.Architecture(name, dimension=16), **options)


@cache
def trained(name):
    return in_small_steps(name, molecules(range(60)), edited_copies=False)


@every_baseline
def test_it_learns_saves_and_searches(name, tmp_path):
    model, graphs = trained(name), molecules(GRAPHS)
    assert model.report["spearman"] > 0.4
    model.save(tmp_path / "model")
    hits = ga.Index(graphs).search(graphs[0], k=3, by=ga.load_model(tmp_path / "model"))
    best = np.sort(model.score(graphs[0], graphs)[0])[::-1]
    assert_allclose([hit.score for hit in hits], best[:3], atol=1e-5)


@every_baseline
def test_scores_ignore_the_batch_and_the_order_of_a_pair(name):
    odd = [nx.empty_graph(0), nx.empty_graph(2), nx.MultiGraph([(0, 0), (0, 1), (0, 1)])]
    model, graphs = trained(name), molecules([*GRAPHS[:5], molecule(1, 30), *odd])
    scores = model.score(graphs)
    assert ((scores >= 0) & (scores <= 1)).all()
    assert_allclose(scores, scores.T, atol=1e-5)
    for row in 0, -3:
        alone = [model.score(graphs[row], graph).item() for graph in graphs]
        assert_allclose(scores[row], alone, atol=1e-4)


@pytest.mark.parametrize("name", ["simgnn", "gmn", "hgmn", "h2mn-ne"])
def test_scores_ignore_node_order(name):
    shuffled = [renumbered(graph, i) for i, graph in enumerate(GRAPHS)]
    assert_allclose(trained(name).score(shuffled, GRAPHS), trained(name).score(GRAPHS), atol=1e-4)


@every_baseline
def test_it_tells_groups_of_directed_graphs_apart(name):
    graphs = builds(range(6))
    scores = in_small_steps(name, graphs, groups="name").score(graphs)
    assert metrics.auc(scores, np.equal.outer(*[np.arange(len(graphs)) // 4] * 2)) > 0.7


def test_the_options_of_the_fusion_model_are_refused():
    with pytest.raises(ga.GraphalikeError, match="only setting of simgnn"):
        ga.train(molecules(GRAPHS), architecture=ga.Architecture("simgnn", fusion=False))
