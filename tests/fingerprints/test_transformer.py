import networkx as nx
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import graphalike as ga


def chain(elements):
    graph = nx.path_graph(len(elements))
    nx.set_node_attributes(graph, dict(enumerate(elements)), "element")
    return graph


@pytest.mark.parametrize("container", [list, ga.GraphSet])
def test_a_pipeline_tells_two_kinds_of_network_apart(container):
    graphs = [nx.barabasi_albert_graph(30, 2, seed=seed) for seed in range(15)]
    graphs += [nx.watts_strogatz_graph(28, 4, 0.1, seed=seed) for seed in range(15)]
    pipeline = make_pipeline(ga.FingerprintTransformer(), StandardScaler(), LogisticRegression())
    assert cross_val_score(pipeline, container(graphs), [0] * 15 + [1] * 15, cv=3).min() == 1


def test_fitting_freezes_the_label_ranks():
    transformer = ga.FingerprintTransformer(5, label_weights=True, node_label="element")
    column = np.empty((1, 1), dtype=object)
    column[0, 0] = chain("NNNC")
    found = transformer.fit([chain("CCCN")]).transform(column)
    options = {"percentiles": 5, "node_label": "element"}
    assert (found == ga.fingerprint(chain("NNNC"), label_weights=["C", "N"], **options)).all()
    assert (found != ga.fingerprint(chain("NNNC"), label_weights=True, **options)).any()
    assert len(transformer.get_feature_names_out()) == found.shape[1]
