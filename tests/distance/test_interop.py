"""Results go straight into pandas and scikit-learn."""

import numpy as np
import pytest
from sklearn import cluster, manifold, metrics, model_selection, neighbors

import graphalike as ga

SMILES = ["CCO", "OCC", "CCN", "c1ccccc1", "c1ccccn1", "C1=CC=CC=C1", "CCCCCCCCCCCC"]
CLASSES = [0, 0, 0, 1, 1, 1, 2]
pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.EfficiencyWarning")


@pytest.mark.parametrize(
    "use",
    [
        lambda x: cluster.DBSCAN(1, min_samples=2, metric="precomputed").fit_predict(x),
        lambda x: cluster.HDBSCAN(2, metric="precomputed", copy=True).fit_predict(x),
        lambda x: cluster.AgglomerativeClustering(
            3, metric="precomputed", linkage="average"
        ).fit_predict(x),
        lambda x: manifold.Isomap(n_neighbors=4, metric="precomputed").fit(x).dist_matrix_,
        lambda x: metrics.silhouette_samples(x, CLASSES, metric="precomputed"),
        lambda x: model_selection.cross_val_predict(
            neighbors.KNeighborsClassifier(1, metric="precomputed"),
            x,
            CLASSES,
            cv=model_selection.LeaveOneOut(),
        ),
    ],
)
def test_a_table_serves_as_its_array(use):
    table = ga.pairwise(SMILES)
    np.testing.assert_array_equal(use(table), use(table.distance))


def test_new_graphs_are_classified_by_a_rectangular_table():
    fitted = neighbors.KNeighborsClassifier(1, metric="precomputed").fit(
        ga.pairwise(SMILES), CLASSES
    )
    assert fitted.predict(ga.pairwise(["CCCl", "Cc1ccccc1"], SMILES)).tolist() == [0, 1]


@pytest.mark.parametrize("second", [None, SMILES[:4]])
@pytest.mark.parametrize("costs", [ga.Costs(), ga.Costs(node_insert=0, edge_insert=0)])
def test_the_sparse_matrix_stores_exactly_the_near_cells(second, costs):
    full = ga.pairwise(SMILES, second, costs=costs).distance
    stored = ga.pairwise(SMILES, second, costs=costs, within=1).to_sparse().tocoo()
    assert stored.shape == full.shape
    expected = [(i, j, value) for (i, j), value in np.ndenumerate(full) if value <= 1]
    assert sorted(zip(stored.row, stored.col, stored.data, strict=True)) == expected


@pytest.mark.parametrize(
    ("within", "labels"), [(0, [0, 0, -1, 1, -1, 1, -1]), (1, [*CLASSES[:6], -1])]
)
def test_dbscan_takes_near_pairs_with_their_duplicates(within, labels):
    near = ga.pairwise(SMILES, within=within).to_sparse()
    dbscan = cluster.DBSCAN(within + 0.5, min_samples=2, metric="precomputed")
    assert dbscan.fit_predict(near).tolist() == labels


def test_tables_as_data_frames():
    table = ga.pairwise(SMILES[:2], SMILES[2:])
    assert table.to_pandas().loc["OCC", "CCN"] == 1
    assert table.to_pandas("similarity").loc["OCC", "CCN"] == pytest.approx(np.exp(-1 / 3))
    with pytest.raises(ga.GraphalikeError, match="values must be"):
        table.to_pandas("shape")
    near = ga.pairwise(SMILES[:3], within=0).to_pandas()
    assert near.to_numpy().tolist() == [[0, 1, "CCO", "OCC", 0, 0, True, 1]]
    assert list(ga.pairwise(SMILES[2:4], within=0).to_pandas()) == list(near)


def test_hits_as_data_frames_and_matches(tmp_path):
    (tmp_path / "a.csv").write_text(
        "name,smiles,distance\nbenzene,c1ccccc1,far\nethanol,CCO,near\n"
    )
    index = ga.Index(ga.read(tmp_path / "a.csv"))
    hits = index.search("CCN", k=1, costs=ga.Costs(node_substitute=0.5))
    row = {"name": "ethanol", "position": 1, "distance": 0.5, "lower_bound": 0.5, "exact": True}
    assert hits.to_pandas().to_dict("records") == [{**row, "smiles": "CCO", "distance_": "near"}]
    assert (hits.match(0).distance, hits.match(0).mapping) == (0.5, {0: 0, 1: 1, 2: 2})
    scored = index.search("CCN", by="dress")
    assert scored.to_pandas()["score"].tolist() == [hit.score for hit in scored]
    assert index.search("CCN", within=0).to_pandas().shape == (0, 7)
