"""One self-contained page: each query beside its ranked hits."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

import jinja2
from markupsafe import Markup

from graphalike.distance.match import Match
from graphalike.errors import GraphalikeError, visible
from graphalike.files import PAGE_TYPES, PathLike, destination, replacing
from graphalike.graphs.graphset import Graph
from graphalike.index.hits import Hit, Hits
from graphalike.progress import progress
from graphalike.render import svg, words
from graphalike.render.drawing import count_marks, graph_panel, is_drawable, pair_panels
from graphalike.render.marks import EDIT_MARKS, Mark

if TYPE_CHECKING:
    from graphalike.render.layout import Points

Results = Hits | Sequence[Hits]

# Hits past these limits are listed without a picture, so that a browser can still open the page.
MOST_CARDS_A_ROW, MOST_CARDS, MOST_PICTURE_BYTES = 48, 600, 30_000_000
MOST_EDITS_IN_WORDS = 100
SECONDS_A_CARD = 1.0


@dataclass
class Card:
    """A hit with its picture. The rest is known if the edits to it could be found."""

    hit: Hit
    picture: Markup | None = None
    match: Match | None = None
    query_picture: Markup | None = None
    counts: list[tuple[Mark, int]] = field(default_factory=list)
    edits: list[str] = field(default_factory=list)

    @property
    def deletes(self) -> bool:
        return Mark.DELETED in dict(self.counts)


@dataclass
class Row:
    """One ranking of one query."""

    title: str
    hits: Hits
    cards: list[Card]
    listed: list[Hit]
    first_ranks: dict[int, int] | None
    """Under a later ranking: where the first ranking puts each of its hits, by position."""


@dataclass
class Section:
    query: Graph
    picture: Markup | None
    rows: list[Row]


def report(
    results: Results | Mapping[str, Results],
    path: PathLike | None = None,
    *,
    columns: Sequence[str] | None = None,
) -> str:
    """An HTML page of search results, also written to `path` if that is given.

    `results` is what `search` or `search_many` returned, or a dict of titles and such results for
    the same queries, whose rankings are then shown one above the other. `columns` chooses among
    the graphs' own columns.

    >>> from graphalike import Index
    >>> "CCCl" in report(Index(["CCO", "CCCl"]).search("CCN"))
    True
    """
    target = None if path is None else destination(path, PAGE_TYPES)
    searches = _by_query(results)
    rows = sum(map(len, searches))
    builder = _Builder(min(MOST_CARDS_A_ROW, max(MOST_CARDS // max(rows, 1), 10)), SECONDS_A_CARD)
    page = _templates().get_template("page.html")
    html = page.render(sections=builder.sections(searches), columns=columns)
    if target is not None:
        with replacing(target) as file:
            file.write(html.encode())
    return html


def notebook_html(hits: Hits) -> str:
    """A shorter report, since a notebook shows it unasked and stores it."""
    builder = _Builder(cards_a_row=12, seconds_a_card=0.25, most_listed=40, bytes_left=2_000_000)
    sections = builder.sections([{"": hits}])
    return _templates().get_template("results.html").render(sections=sections, columns=None)


def _by_query(results: Results | Mapping[str, Results]) -> list[dict[str, Hits]]:
    """For each query, its hits under each title."""
    rankings = {}
    for title, found in (results if isinstance(results, Mapping) else {"": results}).items():
        each = [found] if isinstance(found, Hits) else found
        if not isinstance(each, Sequence) or not all(isinstance(hits, Hits) for hits in each):
            raise GraphalikeError("A report takes what `search` or `search_many` returned.")
        rankings[str(title)] = each
    if len({tuple(hits.query.name for hits in each) for each in rankings.values()}) > 1:
        raise GraphalikeError("The rankings of one report must answer the same queries.")
    searches = zip(*rankings.values(), strict=True)
    return [dict(zip(rankings, search, strict=True)) for search in searches]


@dataclass
class _Builder:
    """Draws until the page's allowance of pictures is spent."""

    cards_a_row: int
    seconds_a_card: float
    most_listed: int | None = None
    cards_left: int = MOST_CARDS
    bytes_left: int = MOST_PICTURE_BYTES

    def sections(self, searches: list[dict[str, Hits]]) -> list[Section]:
        wanted = sum(min(len(hits), self.cards_a_row) for s in searches for hits in s.values())
        with progress("Drawing", min(wanted, self.cards_left)) as self._advance:
            return list(map(self._section, searches))

    @property
    def _has_room(self) -> bool:
        return self.cards_left > 0 and self.bytes_left > 0

    def _section(self, search: dict[str, Hits]) -> Section:
        first = next(iter(search.values()))
        query, picture, start = first.query, None, None
        if self._has_room and is_drawable(query):
            panel, start = graph_panel(query)
            picture = self._inline(panel, query.name)
        first_ranks = {hit.position: rank for rank, hit in enumerate(first, 1)}
        rows: list[Row] = []
        for title, hits in search.items():
            cards: list[Card] = []
            while len(cards) < min(len(hits), self.cards_a_row) and self._has_room:
                cards.append(self._card(hits, len(cards), start))
                self.cards_left -= 1
                self._advance(1)
            listed = hits[len(cards) : self.most_listed]
            rows.append(Row(title, hits, cards, listed, first_ranks if rows else None))
        return Section(query, picture, rows)

    def _card(self, hits: Hits, rank: int, start: Points | None) -> Card:
        hit = hits[rank]
        if not is_drawable(hit.graph):
            return Card(hit)
        try:
            match = hits.match(rank, timeout=self.seconds_a_card)
            before, after = pair_panels(match, start)
        except GraphalikeError:
            # Fingerprints and models also rank graphs that edit distance does not take.
            return Card(hit, self._inline(graph_panel(hit.graph)[0], hit.name))
        counts = count_marks(match)
        return Card(
            hit,
            self._inline(after, hit.name),
            match,
            self._inline(before, f"The query, with the edits that lead to {hit.name}"),
            [(mark, counts[mark]) for mark in EDIT_MARKS if mark.stands_out and counts[mark]],
            match.in_words()[:MOST_EDITS_IN_WORDS],
        )

    def _inline(self, panel: svg.Panel, description: str) -> Markup:
        self.bytes_left -= len(panel.body)
        return Markup(panel.document(description))


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("graphalike.render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"visible": visible, "number": words.number, "size": words.size_in_words}
    templates.globals |= {"marks": EDIT_MARKS, "proof": words.proof, "counted": words.counted}
    return templates
