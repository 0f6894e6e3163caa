import re
import shutil

import networkx as nx
import pytest

import graphalike as ga
from graphalike.render import report

HOSTILE = '<img src=x onerror="document.title=1"></style><script>document.title=1</script>{{7*7}}'
ASPIRIN = "CC(=O)Oc1ccccc1C(=O)O"


def cards(html):
    return re.findall(r'<span class="name">(.*?)</span>', html)


def test_the_page_in_a_browser(tmp_path):
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("Chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    quoted = HOSTILE.replace('"', '""')
    (tmp_path / "library.csv").write_text(
        f'name,smiles,note\n"{quoted}",CC(=O)Nc1ccccc1C(=O)O,"{quoted}"\n'
        "salicylic acid,Oc1ccccc1C(=O)O,willow\nethanol,CCO,\n"
    )
    index = ga.Index(ga.read(tmp_path / "library.csv"))
    rankings = {"Exact": index.search(ASPIRIN), HOSTILE: index.search(ASPIRIN, by="dress")}
    ga.report(rankings, tmp_path / "page.html")

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto((tmp_path / "page.html").as_uri())
        assert (requests, complaints) == ([page.url], [])
        assert page.title() == f"Graphs like {ASPIRIN}"
        assert page.locator("img, script").count() == 0

        exact, scored = page.locator(".ranking").all()
        assert exact.locator(".name").all_inner_texts() == [HOSTILE, "salicylic acid", "ethanol"]
        assert HOSTILE in exact.locator("dd").all_inner_texts()
        assert exact.locator(".measure").first.inner_text() == "distance 1 proven"
        assert scored.locator(".agreement").first.inner_text() == "Rank 1 above"
        query, above, below = (x.bounding_box() for x in (page.locator(".query"), exact, scored))
        assert query["x"] + query["width"] < above["x"] == below["x"]
        assert above["y"] + above["height"] < below["y"]

        card = exact.locator(".card").first
        assert card.locator(".after .changed").is_visible()
        assert not card.locator(".before").is_visible()
        card.locator("summary").click()
        assert card.locator(".before .changed").is_visible()
        assert card.locator(".edits").inner_text() == "change atom 3 from O to N"

        page.set_viewport_size({"width": 375, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_hits_past_the_allowance_are_listed_without_pictures(monkeypatch):
    monkeypatch.setattr(report, "MOST_CARDS_A_ROW", 2)
    hits = ga.Index(["C" * length for length in range(1, 6)]).search("C")
    html = ga.report(hits)
    assert cards(html) == ["C", "CC"]
    listed = re.findall(r"<tr><td>(\d)</td><td>(\w+)", html)
    assert listed == [("3", "CCC"), ("4", "CCCC"), ("5", "CCCCC")]


def test_each_query_has_a_section_and_no_hits_is_an_answer():
    html = ga.report(ga.Index(["CCO"]).search_many(["CCN", "c1ccccc1"], within=1))
    assert re.findall("<h2>(.*?)</h2>", html) == ["CCN", "c1ccccc1"]
    assert cards(html) == ["CCO"]
    assert "no graph is that near" in html


def test_an_unproven_answer_says_so():
    graphs = [nx.random_regular_graph(3, 60, seed) for seed in range(2)]
    html = ga.Index(graphs[:1]).search(graphs[1], timeout=0.01)._repr_html_()
    assert "not proven; at least" in html


def test_graphs_too_large_for_edit_distance_are_still_reported():
    graphs = {"small": nx.path_graph(3), "huge": nx.path_graph(5001)}
    html = ga.report(ga.Index(graphs).search(graphs["huge"], by="dress"))
    assert cards(html) == ["huge", "small"]
    assert html.count("<svg") == html.count("Too large to draw") == 1


def test_rankings_of_different_queries_are_refused():
    index = ga.Index(["CCO"])
    with pytest.raises(ga.GraphalikeError, match="same queries"):
        ga.report({"a": index.search("CC"), "b": index.search("CCC")})
    with pytest.raises(ga.GraphalikeError, match="what `search`"):
        ga.report(index.search("CC")[:1])
