"""Edit distance by its definition, and random small graphs and costs to try it on."""

import math
from collections import Counter
from functools import cache
from itertools import combinations, permutations

import networkx as nx
import numpy as np
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, milp
from scipy.sparse import dok_array

import graphalike as ga

LABELS = {"node_label": "kind", "edge_label": "bond"}


@st.composite
def small_graphs(draw, directed, most_nodes=5):
    """Labelled or not, with loops, parallel edges, isolated nodes, or no nodes at all."""
    graph = nx.MultiDiGraph() if directed else nx.MultiGraph()
    kinds = draw(st.sampled_from(["a", "ab", "abc"]))
    bonds = draw(st.sampled_from(["x", "xy", "xyzpqrstuv"]))
    for node in range(draw(st.integers(0, most_nodes))):
        graph.add_node(node, kind=draw(st.sampled_from(kinds)))
    if graph:
        nodes, simple = st.sampled_from(list(graph)), draw(st.booleans())
        for u, v in draw(st.lists(st.tuples(nodes, nodes), max_size=2 * most_nodes + 2)):
            if not simple or not (u == v or graph.has_edge(u, v)):
                graph.add_edge(u, v, bond=draw(st.sampled_from(bonds)))
    return graph


def graph_lists(count, most_nodes=5):
    """Graphs that are all directed or all undirected."""
    return st.booleans().flatmap(
        lambda directed: st.lists(
            small_graphs(directed, most_nodes), min_size=count, max_size=count
        )
    )


_PRICES = [0, 0.1, 0.25, 1 / 3, 1, 1, 1, math.sqrt(2), 2, 3, 7.5, 40]


@st.composite
def costs(draw):
    if draw(st.integers(0, 3)) == 0:
        return ga.Costs()
    price, dear = st.sampled_from(_PRICES), st.sampled_from([*_PRICES, math.inf])
    pairs = st.tuples(st.sampled_from("abc"), st.sampled_from("abc"))
    table = st.dictionaries(pairs, dear, max_size=5)
    function = st.just(lambda old, new: math.sqrt(ord(old) - 96) / (ord(new) - 96))
    return ga.Costs(
        node_insert=draw(price),
        node_delete=draw(price),
        node_substitute=draw(st.one_of(dear, dear, table, function)),
        edge_insert=draw(price),
        edge_delete=draw(price),
        edge_substitute=draw(dear),
    )


def _node_cost(costs, old, new):
    given = costs.node_substitute
    if old == new:
        return 0
    if isinstance(given, dict):
        return given.get((old, new), given.get((new, old), 1))
    return given(old, new) if callable(given) else given


def _bundles(graph, rename):
    found = {}
    for u, v, bond in graph.edges(data="bond"):
        ends = (rename[u], rename[v])
        found.setdefault(ends if graph.is_directed() else frozenset(ends), []).append(bond)
    return found


def mapping_costs(first, second, costs):
    """The function that prices the cheapest edit path with a given mapping of nodes."""

    @cache
    def bundle_cost(ours, theirs):
        if not ours:
            return len(theirs) * costs.edge_insert
        options = [costs.edge_delete + bundle_cost(ours[1:], theirs)]
        for i, bond in enumerate(theirs):
            change = 0 if bond == ours[0] else costs.edge_substitute
            options.append(change + bundle_cost(ours[1:], theirs[:i] + theirs[i + 1 :]))
        return min(options)

    theirs = _bundles(second, {node: node for node in second})
    our_kinds, their_kinds = dict(first.nodes(data="kind")), dict(second.nodes(data="kind"))

    def price(mapping):
        total = (len(first) - len(mapping)) * costs.node_delete
        total += (len(second) - len(mapping)) * costs.node_insert
        total += sum(_node_cost(costs, our_kinds[u], their_kinds[v]) for u, v in mapping.items())
        ours = _bundles(first, {node: mapping.get(node, ("deleted", node)) for node in first})
        for ends in ours.keys() | theirs.keys():
            total += bundle_cost(tuple(ours.get(ends, ())), tuple(theirs.get(ends, ())))
        return total

    return price


def exhaustive_distance(first, second, costs):
    price = mapping_costs(first, second, costs)
    return min(
        price(dict(zip(kept, images, strict=True)))
        for count in range(min(len(first), len(second)) + 1)
        for kept in combinations(first, count)
        for images in permutations(second, count)
    )


def integer_program_distance(first, second, costs):
    """For graphs too large to try every mapping: the textbook integer program, solved by HiGHS."""
    gains, uses, capacity = [], [], {}

    def variable(gain, takes):
        gains.append(max(gain, -1e4))
        uses.append([(key, 1) for key in takes])
        return len(gains) - 1

    pair = {}
    for u, old in first.nodes(data="kind"):
        for v, new in second.nodes(data="kind"):
            gain = costs.node_delete + costs.node_insert - _node_cost(costs, old, new)
            pair[u, v] = variable(gain, takes=[("row", u), ("column", v)])
            capacity["row", u] = capacity["column", v] = 1
    needs = {}
    for e, (u, x, old) in enumerate(first.edges(data="bond")):
        for f, (v, y, new) in enumerate(second.edges(data="bond")):
            gain = (
                costs.edge_delete + costs.edge_insert - (0 if old == new else costs.edge_substitute)
            )
            for a, b in {(v, y)} if first.is_directed() else {(v, y), (y, v)}:
                if (u == x) == (a == b):
                    rows = {("e", e, u, a): (u, a), ("e", e, x, b): (x, b)}
                    rows |= {("f", f, u, a): (u, a), ("f", f, x, b): (x, b)}
                    needs |= rows
                    variable(gain, takes=rows)
    for key, nodes in needs.items():
        capacity[key] = 0
        uses[pair[nodes]].append((key, -1))
    place = {key: i for i, key in enumerate(capacity)}
    matrix = dok_array((len(place), len(gains)))
    for column, entries in enumerate(uses):
        for key, value in entries:
            matrix[place[key], column] = value
    constraints = LinearConstraint(matrix.tocsr(), ub=list(capacity.values()))
    best = milp(
        -np.array(gains),
        constraints=constraints,
        integrality=1,
        bounds=(0, 1),
        options={"mip_rel_gap": 0},
    )
    return mapping_costs(first, second, costs)({}) + best.fun


def apply_edits(match):
    """The nodes and edges that the edits make of the first graph, under the second's names."""
    graph = match.first.to_networkx()
    key = tuple if graph.is_directed() else frozenset
    nodes = dict(graph.nodes(data="kind"))
    edges = Counter((key((u, v)), bond) for u, v, bond in graph.edges(data="bond"))
    added_nodes, added_edges = {}, Counter()
    for edit in match.edits:
        if edit.part == "node":
            if edit.action != "insert":
                assert nodes.pop(edit.first) == edit.old_label
            if edit.action == "delete":
                assert not any(edit.first in ends for ends, _ in +edges)
            else:
                added_nodes[edit.second] = edit.new_label
        else:
            if edit.action != "insert":
                edges[key(edit.first), edit.old_label] -= 1
                assert edges[key(edit.first), edit.old_label] >= 0
            if edit.action == "substitute":
                assert key(match.mapping[end] for end in edit.first) == key(edit.second)
            if edit.action != "delete":
                added_edges[key(edit.second), edit.new_label] += 1
    for (ends, bond), count in (+edges).items():
        added_edges[key(match.mapping[end] for end in ends), bond] += count
    return {match.mapping[node]: kind for node, kind in nodes.items()} | added_nodes, added_edges


def contents(graph):
    key = tuple if graph.is_directed() else frozenset
    edges = Counter((key((u, v)), bond) for u, v, bond in graph.edges(data="bond"))
    return dict(graph.nodes(data="kind")), edges


def random_graph(rng, nodes, edges, directed=False, kinds="abc", bonds="xy", simple=False):
    graph = nx.MultiDiGraph() if directed else nx.MultiGraph()
    graph.add_nodes_from((node, {"kind": rng.choice(kinds)}) for node in range(nodes))
    for _ in range(edges):
        u, v = rng.randrange(nodes), rng.randrange(nodes)
        if not simple or not (u == v or graph.has_edge(u, v)):
            graph.add_edge(u, v, bond=rng.choice(bonds))
    return graph


def renumbered(graph, rng):
    order = list(graph)
    rng.shuffle(order)
    copy = type(graph)()
    copy.add_nodes_from((f"n{node}", graph.nodes[node]) for node in order)
    edges = [(f"n{u}", f"n{v}", attributes) for u, v, attributes in graph.edges(data=True)]
    rng.shuffle(edges)
    copy.add_edges_from(edges)
    return copy
