"""Graphviz's DOT language.

Graphviz's own parser, through pygraphviz, is the oracle in the tests. It does not read users' files
because it needs them on disk, prints its errors, and silently keeps only a file's first graph.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import NamedTuple

from graphalike.errors import GraphalikeError, quoted
from graphalike.formats.assemble import MAX_DEPTH, assemble, named
from graphalike.formats.job import Job
from graphalike.formats.sources import Source
from graphalike.graphs.records import Record

Attributes = dict[str, str]

# `{a b c} -> {d e f}` makes nine edges, so a small file can spell very many.
MAX_EDGES = 5_000_000

_NAME = "name"
_KEYWORDS = ("strict", "graph", "digraph", "subgraph", "node", "edge")
_TOKEN = re.compile(
    r"""(?: \s | //.* | \#.* | /\*(?s:.*?)\*/ )*+ (?:
        (?P<mark> -> | -- | [][{}=;,:+<] | \Z )
        | (?P<word> [A-Za-z_\x80-\U0010ffff][\w\x80-\U0010ffff]* | -?(?:\.\d+|\d+\.?\d*) )
        | "(?P<text> (?s:[^"\\]++|\\.)*+ )"
        | (?P<other> . ) )""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ANGLE = re.compile(r"[<>]")


class _Token(NamedTuple):
    kind: str
    """`_NAME`, or else the keyword or the mark itself; "" at the end."""
    text: str
    at: int


@dataclass(slots=True)
class _Scope:
    """A graph or a subgraph."""

    defaults: dict[str, Attributes] = field(default_factory=lambda: {"node": {}, "edge": {}})
    members: dict[str, None] = field(default_factory=dict)
    subgraphs: dict[str, _Scope] = field(default_factory=dict)


def read(source: Source, job: Job) -> Iterator[Record]:
    parser, records = _Parser(source), []
    while parser.next.kind:
        records.append(parser.graph(job))
    return named(source, records)


def _tokens(text: str) -> Iterator[_Token]:
    at = 0
    while match := _TOKEN.match(text, at):
        group, at = match.lastgroup or "", match.end()
        value = match[group]
        if group == "word":
            yield _Token(value.lower() if value.lower() in _KEYWORDS else _NAME, value, at)
        elif group == "text":
            plain = _ESCAPE.sub(lambda m: {'"': '"', "\n": ""}.get(m[1], m[0]), value)
            yield _Token(_NAME, plain, at)
        elif value == "<" and (end := _end_of_html(text, at)):
            yield _Token(_NAME, text[at : end - 1], end)
            at = end
        else:
            yield _Token(value, value, at)


def _end_of_html(text: str, start: int) -> int | None:
    depth = 1
    for angle in _ANGLE.finditer(text, start):
        depth += 1 if angle[0] == "<" else -1
        if not depth:
            return angle.end()
    return None


class _Parser:
    """Recursive descent, with a method for each rule of the grammar."""

    def __init__(self, source: Source) -> None:
        self.source, self.text = source, source.text()
        self.tokens = _tokens(self.text)
        self.next = next(self.tokens)

    def graph(self, job: Job) -> Record:
        self.strict = self.accept("strict")
        self.directed = self.accept("digraph")
        if not self.directed:
            self.expect("graph")
        name = self.name() if self.next.kind == _NAME else ""
        self.nodes: dict[str, Attributes] = {}
        self.edges: dict[Hashable, tuple[str, str, Attributes]] = {}
        self.block([_Scope()])
        self.accept(";")
        for node, attributes in self.nodes.items():
            attributes["label"] = attributes.get("label", "\\N").replace("\\N", node)
        nodes = [(node, _without_blanks(row)) for node, row in self.nodes.items()]
        edges = [(u, v, _without_blanks(row), self.directed) for u, v, row in self.edges.values()]
        record = assemble(self.source.where, job, nodes, edges, self.directed)
        record.name = name
        return record

    def block(self, scopes: list[_Scope]) -> None:
        if len(scopes) > MAX_DEPTH:
            raise self.error(f"subgraphs are nested over {MAX_DEPTH} deep")
        self.expect("{")
        while not self.accept("}"):
            self.statement(scopes)
            self.accept(";")

    def statement(self, scopes: list[_Scope]) -> None:
        if (part := self.next.kind) in ("graph", "node", "edge"):
            self.expect(part)
            scopes[-1].defaults.get(part, {}).update(self.attributes())
            return
        name = self.name() if self.next.kind == _NAME else None
        if name is not None and self.accept("="):
            self.name()
            return
        groups = [self.end(scopes, name)]
        while self.accept("->" if self.directed else "--"):
            groups.append(self.end(scopes, self.name() if self.next.kind == _NAME else None))
        attributes = self.attributes()
        if len(groups) == 1 and name is not None:
            for node in groups[0]:
                self.nodes[node].update(attributes)
        for tails, heads in pairwise(groups):
            if len(self.edges) + len(tails) * len(heads) > MAX_EDGES:
                raise self.error(f"the graph has more edges than the limit of {MAX_EDGES:,}")
            for tail, head in product(tails, heads):
                self.add_edge(scopes, tail, head, attributes)

    def end(self, scopes: list[_Scope], name: str | None) -> list[str]:
        """The nodes at one end of an edge: a list that starts with `name`, or a subgraph."""
        if name is None:
            titled = self.accept("subgraph") and self.next.kind == _NAME
            scope = scopes[-1].subgraphs.setdefault(self.name(), _Scope()) if titled else _Scope()
            self.block([*scopes, scope])
            return list(scope.members)
        names = [name]
        while self.next.kind in (":", ","):
            is_port = self.expect(self.next.kind) == ":"
            names += [self.name()][is_port:]
        for node in names:
            if node not in self.nodes:
                self.nodes[node] = _defaults(scopes, "node")
            for scope in scopes:
                scope.members[node] = None
        return names

    def add_edge(self, scopes: list[_Scope], tail: str, head: str, given: Attributes) -> None:
        """An edge is new, unless the graph is strict or the edge repeats a key."""
        key: Hashable = len(self.edges)
        if self.strict or "key" in given:
            ends = (tail, head) if self.directed or tail < head else (head, tail)
            key = ends if self.strict else (ends, given["key"])
        self.edges.setdefault(key, (tail, head, _defaults(scopes, "edge")))[2].update(given)

    def attributes(self) -> Attributes:
        found = {}
        while self.accept("["):
            while not self.accept("]"):
                title = self.name()
                self.expect("=")
                found[title] = self.name()
                _ = self.accept(",") or self.accept(";")
        return found

    def name(self) -> str:
        text = self.expect(_NAME)
        while self.accept("+"):
            text += self.expect(_NAME)
        return text

    def accept(self, kind: str) -> bool:
        found = self.next.kind == kind
        if found:
            self.next = next(self.tokens)
        return found

    def expect(self, kind: str) -> str:
        text = self.next.text
        if not self.accept(kind):
            found = quoted(text) if self.next.kind else "end of file"
            raise self.error(f"not valid DOT (unexpected {found})")
        return text

    def error(self, problem: str) -> GraphalikeError:
        return self.source.error(problem, self.text.count("\n", 0, self.next.at) + 1)


def _defaults(scopes: list[_Scope], part: str) -> Attributes:
    return {title: value for scope in scopes for title, value in scope.defaults[part].items()}


def _without_blanks(attributes: Attributes) -> Attributes:
    """To Graphviz, an attribute that is set to "" is not set."""
    return {title: value for title, value in attributes.items() if value}
