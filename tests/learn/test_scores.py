import warnings

import networkx as nx
import numpy as np
import pytest
import torch
from learning import (
    ARCHITECTURES,
    build,
    builds,
    ged_model,
    group_model,
    molecule,
    molecules,
    renumbered,
)
from numpy.testing import assert_allclose

import graphalike as ga
from graphalike.learn import model as model_module
from graphalike.learn import scoring
from graphalike.learn.batches import Store
from graphalike.learn.rounding import Rounding
from graphalike.learn.vocabulary import Vocabulary

every_architecture = pytest.mark.parametrize("architecture", ARCHITECTURES)
pytestmark = pytest.mark.filterwarnings("ignore::graphalike.OutOfRangeWarning")


def labelled(graph, kind="C"):
    nx.set_node_attributes(graph, kind, "kind")
    nx.set_edge_attributes(graph, "-", "bond")
    return graph


SYMMETRIC = [labelled(g) for g in (nx.cycle_graph(6), nx.star_graph(5), nx.petersen_graph())]
GRAPHS = [*map(molecule, range(100, 112)), *SYMMETRIC]


@every_architecture
def test_scores_ignore_node_order_and_pair_order(architecture):
    model = ged_model(architecture)
    scores = model.score(molecules(GRAPHS))
    shuffled = molecules([renumbered(graph, i) for i, graph in enumerate(GRAPHS)])
    assert_allclose(model.score(shuffled, molecules(GRAPHS)), scores, atol=1e-5)
    assert_allclose(scores.T, scores, atol=1e-5)
    assert scores.std() > 1e-3


@every_architecture
def test_scores_ignore_the_rest_of_the_batch(architecture):
    model, graphs = ged_model(architecture), molecules([*GRAPHS, molecule(1, 30)])
    alone = [model.score(graphs[0], graph).item() for graph in graphs]
    assert_allclose(model.score(graphs)[0], alone, atol=1e-5)
    assert_allclose(model.score_pairs(graphs[[0] * len(graphs)], graphs), alone, atol=1e-5)


def test_tiles_make_up_the_whole_table(monkeypatch):
    whole = ged_model().score(molecules(GRAPHS[:7]), molecules(GRAPHS))
    monkeypatch.setattr(model_module, "TILE_NODES", 30)
    monkeypatch.setattr(model_module, "TILE_PAIRS", 9)
    assert_allclose(ged_model().score(GRAPHS[:7], GRAPHS), whole, atol=1e-5)


def test_group_scores_and_embeddings_ignore_node_order():
    model, graphs = group_model(), [build(f, 0) for f in range(100, 108)]
    shuffled = [renumbered(graph, 1) for graph in graphs]
    assert_allclose(model.score(shuffled, graphs).T, model.score(graphs), atol=1e-5)
    assert_allclose(model.embed(shuffled[::-1])[::-1], model.embed(graphs), atol=1e-5)


def test_direction_and_numbers_count():
    graph, changed = build(100, 0), build(100, 0)
    changed.nodes[0]["counts"] += 50
    same, *others = group_model().embed([graph, graph.reverse(), changed])
    assert all(np.abs(same - other).max() > 1e-3 for other in others)


def test_a_renumbered_copy_scores_1_and_a_look_alike_does_not():
    copies = [renumbered(graph, 7) for graph in GRAPHS]
    assert (ged_model().score_pairs(GRAPHS, copies) == 1).all()
    # Plain colour refinement cannot tell these two apart.
    triangles = labelled(nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3)))
    assert ged_model().score(SYMMETRIC[0], triangles) < 0.99
    assert ged_model().score(labelled(nx.path_graph(4), "X"), labelled(nx.path_graph(4), "Y")) < 0.5


@every_architecture
def test_odd_graphs_get_finite_scores(architecture):
    loops = nx.MultiGraph([(0, 0), (0, 1), (0, 1)])
    odd = [nx.empty_graph(0), nx.empty_graph(1), loops, nx.complete_graph(40), nx.path_graph(260)]
    scores = ged_model(architecture).score([labelled(g, "Xe") for g in odd], GRAPHS[:1])
    assert ((scores >= 0) & (scores <= 1)).all()
    assert np.isfinite(ged_model(architecture).score(odd[:4])).all()
    assert ged_model(architecture).score([], GRAPHS).shape == (0, len(GRAPHS))


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (labelled(nx.path_graph(5), "Xe"), 'node label "Xe", new to the model'),
        (labelled(nx.path_graph(30)), "has 30 nodes, but the model was trained on 3 to 8"),
        (molecule(0, 1), "has 1 node,"),
    ],
)
def test_graphs_out_of_range_get_a_warning(graph, message):
    with pytest.warns(ga.OutOfRangeWarning, match=message):
        ged_model().score(graph, GRAPHS[0])


def test_ordinary_graphs_get_no_warning():
    with warnings.catch_warnings(action="error"):
        ged_model().score(GRAPHS[:12])


@pytest.mark.parametrize(
    ("model", "graphs", "message"),
    [
        (ged_model, labelled(nx.path_graph(3, nx.DiGraph)), "is directed"),
        (ged_model, ga.GraphSet([nx.path_graph(3)]), "Read it again"),
        (ged_model, "CCO", "molecule"),
        (ged_model, labelled(nx.path_graph(1001)), "1,001 nodes"),
        (group_model, ga.GraphSet([build(0, 0)]), "node_features"),
    ],
)
def test_graphs_of_another_kind_are_refused(model, graphs, message):
    with pytest.raises(ga.GraphalikeError, match=message):
        model().score(graphs)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@every_architecture
def test_the_gpu_and_the_processor_agree(architecture, tmp_path):
    for model, graphs in (ged_model(architecture), GRAPHS), (group_model(), builds(range(3))):
        assert model.device.type == "cuda"
        model.save(tmp_path / "model")
        on_cpu = ga.load_model(tmp_path / "model", "cpu")
        assert_allclose(on_cpu.score(graphs), model.score(graphs), atol=1e-4)


def test_a_large_search_by_groups_uses_the_learned_shortlist():
    library, query = builds(range(100, 500), [0, 1, 2]), build(250, 9)
    hits = ga.Index(library).search(query, k=3, by=group_model())
    scores = group_model().score(query, library)[0]
    assert not hits.complete
    assert [hit.position for hit in hits] == np.argsort(-scores)[:3].tolist()
    assert_allclose([hit.score for hit in hits], np.sort(scores)[:-4:-1], atol=1e-5)


def test_threads_change_no_score_and_leave_pytorchs_setting_alone(monkeypatch):
    monkeypatch.setitem(scoring.BLOCK_NODES, "cpu", 100)
    before = torch.get_num_threads()
    assert_allclose(ged_model().score(GRAPHS, workers=3), ged_model().score(GRAPHS, workers=1))
    assert torch.get_num_threads() == before


@pytest.mark.parametrize("step", [1, 2])
def test_rounding_recovers_distances_from_close_estimates(step):
    graphs = ga.GraphSet(GRAPHS, node_label="kind" if step == 1 else None)
    vocabulary, table = Vocabulary.of(graphs.data, shells=False), ga.pairwise(graphs)
    store = Store(vocabulary.read(graphs.data), 1, torch.device("cpu"))
    pairs = np.argwhere(table.distance >= 0)
    error = np.random.default_rng(0).uniform(-0.2, 0.2, len(pairs)) * step
    estimates = np.exp(-(table.distance.ravel() + error) / store.sizes[pairs].mean(axis=1))
    untouched, *_, sharpest = Rounding.choices(vocabulary)
    assert untouched.apply(estimates, store, pairs) is estimates
    assert_allclose(sharpest.apply(estimates, store, pairs), table.similarity.ravel(), atol=1e-4)
