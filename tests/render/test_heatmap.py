import base64
import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import graphalike as ga
from graphalike.render import heatmap

CHAINS, RINGS = ["CCO", "CCN", "CCCl"], ["c1ccccc1", "c1ccccn1", "c1ccncn1"]
MIXED = [smiles for pair in zip(CHAINS, RINGS, strict=True) for smiles in pair]


def read(picture):
    """The names along both axes, all the text, and the lightness of the map's pixels."""
    root = ElementTree.fromstring(picture.svg)
    names = [x[0].text for x in root.iter() if x.get("class") == "name"]
    source = root.findall(".//{*}image")[-1].get("href").partition(",")[2]
    lightness = np.array(Image.open(io.BytesIO(base64.b64decode(source))).convert("L"))
    return names, [x.text for x in root.findall(".//{*}text")], lightness


@pytest.mark.parametrize("columns", [None, MIXED[1:]])
@pytest.mark.parametrize("values", ["distance", "similarity"])
def test_like_graphs_are_neighbours_and_each_cell_shows_its_own_pair(columns, values):
    table = ga.pairwise(MIXED, columns)
    names, text, lightness = read(table.draw(values=values))
    down, across = names[:6], names[6:]
    assert set(down[:3]) in (set(CHAINS), set(RINGS))
    cells = table.to_pandas(values).loc[down, across].to_numpy()
    assert [float(x) for x in text[4:][: cells.size]] == pytest.approx(cells.ravel(), abs=0.006)
    step = 2 * heatmap.CELL
    darkest_first = np.argsort(cells.ravel() * (-1 if values == "similarity" else 1))
    assert (np.diff(lightness[::step, ::step].ravel()[darkest_first].astype(int)) >= 0).all()


def test_unproven_distances_are_shown_as_bounds():
    distance, sizes = np.array([[0.0, 7], [7, 0]]), np.ones(2)
    table = ga.Table(distance, distance.clip(0, 5), sizes[:, None], sizes, "ab", "ab")
    _, text, _ = read(table.draw())
    assert text.count("≤7") == 2
    assert "2 by 2 graphs; 2 distances not proven" in text


def test_a_long_table_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(heatmap, "MOST_ROWS", 101)
    monkeypatch.setattr(heatmap, "MOST_PIXELS", 30)
    names, text, lightness = read(ga.pairwise(MIXED * 50).draw())
    assert not names
    assert "101 by 101 graphs, an even sample of 300 by 300; all proven" in text
    assert lightness[0, 0] < 100 < lightness[0, -1]


@pytest.mark.parametrize(
    ("graphs", "options", "reason"),
    [([], {}, "empty"), (MIXED, {"within": 1}, "full table"), (MIXED, {"method": "hed"}, "bounds")],
)
def test_what_has_no_heat_map_is_refused(graphs, options, reason):
    with pytest.raises(ga.GraphalikeError, match=reason):
        ga.pairwise(graphs, **options).draw()
