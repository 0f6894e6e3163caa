"""Each module, on a padded batch, against the paper's equation for one graph or one pair."""

import networkx as nx
import numpy as np
import pytest
import torch
from learning import molecule, molecules
from torch.nn.functional import conv1d, pad
from torch.testing import assert_close

import graphalike as ga
from graphalike.learn import attention, batches
from graphalike.learn.layers import BatchNorm
from graphalike.learn.networks.gfm import Encoder, Fusion, GraphFusion, GraphLevel, NodeLevel
from graphalike.learn.networks.matching import Contrast, Matcher, measure
from graphalike.learn.optimiser import orthogonalise
from graphalike.learn.vocabulary import Vocabulary

SIZES, D = [7, 4, 5, 3], 48
DATA = ga.GraphSet([molecule(i, n) for i, n in enumerate(SIZES)], node_label="kind").data
VOCABULARY = Vocabulary.of(DATA, shells=False)


def batch_of(data):
    vocabulary = Vocabulary.of(data, shells=False)
    store = batches.Store(vocabulary.read(data), vocabulary.relations, torch.device("cpu"))
    return store.batch(np.arange(len(data)))


@pytest.fixture
def batch():
    torch.manual_seed(0)
    return batch_of(DATA)


def noise():
    """Not zero at the padding either."""
    return torch.randn(len(SIZES), max(SIZES), D)


def unpadded(x):
    return [x[g, :n] for g, n in enumerate(SIZES)]


def adjacencies(batch):
    return [batch.adjacency[g, 0, :n, :n] for g, n in enumerate(SIZES)]


def settled(module):
    for norm in module.modules():
        if isinstance(norm, BatchNorm):
            for values in (norm.weight, norm.bias, norm.mean, norm.variance):
                values.data.uniform_(0.5, 1.5)
    return module.eval()


def normalised(norm, x):
    return (x - norm.mean) / (norm.variance + norm.EPSILON).sqrt() * norm.weight + norm.bias


def test_a_batch_holds_the_graphs_with_direction_loops_and_labels():
    graph = nx.MultiDiGraph([(0, 1), (0, 1), (1, 2), (2, 2), (3, 0)])
    nx.set_edge_attributes(graph, dict(zip(graph.edges, "aaaab", strict=True)), "bond")
    forward, backward, common, rare = batch_of(
        ga.GraphSet([graph], edge_label="bond").data
    ).adjacency[0]
    rebuilt = nx.from_numpy_array(forward.int().numpy(), True, nx.MultiDiGraph)
    assert nx.is_isomorphic(rebuilt, graph)
    assert_close(backward, forward.T)
    assert_close(common + rare, forward + backward)
    assert rare.sum() == 2


def test_sparse_and_dense_neighbour_sums_agree(batch, monkeypatch):
    x = noise()
    dense = batch.neighbour_sums(x)
    monkeypatch.setattr(batches, "DENSE_NODES", 0)
    assert_close(batch.neighbour_sums(x), dense)


def test_encoder_is_three_residual_graphsage_layers(batch):
    encoder, x = Encoder(D, D, 1), noise()

    def sage(layer, h, a):
        return layer.linear(torch.cat([h, a @ h / a.sum(1, keepdim=True)], 1)).relu()

    for ours, h, a in zip(
        unpadded(encoder(x, batch)), unpadded(x), adjacencies(batch), strict=True
    ):
        h = sage(encoder.first, h, a)
        h = sage(encoder.rest[0], h, a) + h
        assert_close(ours, sage(encoder.rest[1], h, a) + h)


def test_batch_norm_counts_only_real_nodes(batch):
    x, norm = noise(), BatchNorm(D)
    expected = torch.nn.BatchNorm1d(D, eps=norm.EPSILON)(torch.cat(unpadded(x)))
    assert_close(torch.cat(unpadded(norm(x, batch))), expected)


@pytest.mark.parametrize("fused_nodes", [0, 1000])
def test_fusion_is_algorithm_1(batch, monkeypatch, fused_nodes):
    monkeypatch.setattr(attention, "FUSED_NODES", fused_nodes)
    fusion, x = settled(Fusion(ga.Architecture("gfm"), 1)), noise()
    fusion.gin.epsilon.data.fill_(0.3)
    reference = torch.nn.MultiheadAttention(D, 4)
    reference.in_proj_weight, reference.in_proj_bias = fusion.project.weight, fusion.project.bias
    reference.out_proj = fusion.merge_heads
    alone = [
        normalised(fusion.norms[0], fusion.gin.mlp(1.3 * h + a @ h) + h)
        for h, a in zip(unpadded(x), adjacencies(batch), strict=True)
    ]
    ours = unpadded(fusion(fusion.prepare(x, batch), batch))
    for pair in (slice(0, 2), slice(2, 4)):
        merged = torch.cat(alone[pair])
        h = normalised(fusion.norms[1], reference(merged, merged, merged)[0] + merged)
        h = normalised(fusion.norms[2], (fusion.linear(h) + h).relu())
        assert_close(torch.cat(ours[pair]), h)


def test_performer_is_the_random_feature_quotient_and_tends_to_softmax(monkeypatch):
    torch.manual_seed(0)
    monkeypatch.setattr(attention.Performer, "BLOCKS", 8000)
    performer, (q, k, v) = attention.Performer(12), torch.randn(3, 1, 1, 9, 12) / 2
    excluded = torch.tensor([0.0] * 6 + [-1e9] * 3).view(1, 1, 9, 1)
    ours = performer(q, k, v, excluded)[0, 0]

    def features(x):
        x = x / 12**0.25
        return torch.exp(x @ performer.directions.T - x.square().sum(1, keepdim=True) / 2)

    q, k, v = q[0, 0], k[0, 0, :6], v[0, 0, :6]
    expected = features(q) @ (features(k).T @ v) / (features(q) @ features(k).sum(0)).unsqueeze(1)
    assert_close(ours, expected)
    assert_close(ours, (q @ k.T / 12**0.5).softmax(1) @ v, atol=0.01, rtol=0)


def test_graph_level_is_24_convolutions_of_the_readout(batch):
    module, x = GraphLevel(D), noise()
    embeddings = [
        torch.sigmoid(h @ torch.tanh(module.readout.context(h.mean(0)))) @ h for h in unpadded(x)
    ]
    for pair, ours in enumerate(module(x, batch)):
        both = torch.stack(embeddings[2 * pair : 2 * pair + 2]).unsqueeze(1)
        kernel, hamming = [], []
        for stride in (1, 2, 3):
            for length in range(1, 9):
                weights = module.kernels[stride - 1, :length, 4 * length - 4 : 4 * length]
                a, b = conv1d(both, weights.T.unsqueeze(1), stride=stride)
                kernel.append(torch.exp(-(a - b).square().sum(1) / 4).mean())
                hamming.append((a.tanh() * b.tanh()).mean())
        assert_close(ours, torch.stack(kernel + hamming))


def test_node_level_is_the_grouped_convolution(batch):
    module, x = settled(NodeLevel(D)), noise()
    padded = [pad(normalised(module.norm, h), (0, 0, 0, 7 - len(h))).T for h in unpadded(x)]
    first, second = torch.stack(padded[0::2]), torch.stack(padded[1::2])
    result = conv1d(
        first.reshape(1, 2 * D, 7).tanh(), second.reshape(2 * D, 1, 7).tanh(), groups=2 * D
    )
    assert_close(module(x, batch), result.reshape(2, D))


@pytest.mark.parametrize("off", [None, "fusion", "graph_level", "node_level"])
def test_ablations_drop_one_module_and_all_the_rest_is_trained(batch, off):
    architecture = GraphFusion.complete(ga.Architecture("gfm", **({off: False} if off else {})))
    network = GraphFusion(architecture, VOCABULARY, "ged")
    parts = {"fusion": "fuse", "graph_level": "compare_graphs", "node_level": "compare_nodes"}
    assert [part for part, name in parts.items() if getattr(network, name) is None] == [off][
        : bool(off)
    ]
    widths = [layer.in_features for layer in network.head[::2]]
    assert widths == [96 if off in (None, "fusion") else 48, 192, 96, 48]
    network.compare(network.encode(batch.gather(batch.store.nodes), batch), batch).sum().backward()
    assert all(parameter.grad.any() for parameter in network.parameters())


def test_matchings_keep_to_each_pairs_own_nodes(batch):
    matchings = Matcher(D, 1, 3, 2)(noise(), Contrast(batch))
    for pair, nodes in enumerate(SIZES[::2]):
        assert_close(matchings[pair, :nodes, :, :nodes].sum(2), torch.ones(nodes, 3))
        assert_close(
            matchings[pair, :nodes, :, :nodes].sum(0), torch.ones(3, nodes), atol=0.2, rtol=0
        )


def test_measures_of_a_permutation_count_its_edits(batch):
    order, contrast = torch.randperm(7), Contrast(batch)
    matching = torch.eye(7)[order].view(1, 7, 1, 7).expand(2, -1, -1, -1).contiguous()
    kept, _, sure, same_label, real = measure(matching, contrast)[0].sum(0).squeeze(1)
    first, second = batch.adjacency[0, 0], batch.adjacency[1, 0][order][:, order]
    labels = batch.gather(batch.store.labels)
    assert kept * contrast.density[0] == (first * second).sum()
    assert (sure, same_label, real) == (7, (labels[0] == labels[1][order]).sum(), 4)


def test_orthogonalising_keeps_the_singular_vectors_and_evens_the_values():
    torch.manual_seed(0)
    matrices = torch.randn(2, 8, 20)
    u, _, v = torch.linalg.svd(matrices, full_matrices=False)
    assert_close(
        u.mT @ orthogonalise(matrices) @ v.mT, torch.eye(8).expand(2, 8, 8), atol=0.35, rtol=0
    )


def test_the_counted_edits_are_a_lower_bound_that_is_often_met():
    graphs = molecules(range(200))
    contrast = Contrast(batch_of(graphs.data), edge_labels=2)
    larger_first = graphs.data.node_counts[0::2] >= graphs.data.node_counts[1::2]
    bound = (contrast.node_edits + contrast.edge_edits).round().numpy()[larger_first]
    distance = ga.pairwise(graphs[0::2], graphs[1::2]).distance.diagonal()[larger_first]
    assert (bound <= distance).all() and (bound == distance).mean() > 0.1
