"""From an edge list to adjacency, with directions and parallel edges folded into kinds."""

import numpy as np

from graphalike.distance.solver.state import NONE, Rules, Side, Source
from graphalike.jit import step
from graphalike.native.buffers import fill, padded
from graphalike.native.lanes import SINGLES
from graphalike.native.structs import Arena, Ints, allot

FORWARD = 1
BACKWARD = 2
LABEL_BUCKETS = 8


@step
def reverse(rules: Rules, kind: int) -> int:
    """The kind of a single edge, seen from its other end."""
    return kind ^ (FORWARD | BACKWARD) if rules.directed else kind


@step
def allot_side(arena: Arena, rules: Rules, side: Side, nodes: int, edges: int) -> None:
    width = padded(nodes, SINGLES)
    side.nodes = nodes
    side.label = allot(arena, np.int32, width)
    side.between = allot(arena, np.int32, (nodes, width))
    side.bundles = allot(arena, np.int32, 4 * edges + 1)
    side.end_start = allot(arena, np.int32, nodes + 2)
    side.end_node = allot(arena, np.int32, 2 * edges)
    side.end_kind = allot(arena, np.int32, 2 * edges)
    side.arc_start = allot(arena, np.int32, nodes + 1)
    side.arc_node = allot(arena, np.int32, 2 * edges)
    side.arc_kind = allot(arena, np.int32, 2 * edges)
    side.tail = allot(arena, np.int32, edges)
    side.head = allot(arena, np.int32, edges)
    side.open_gain = allot(arena, np.float64, (rules.features, width))
    side.twin = allot(arena, np.int32, nodes)
    side.signature = allot(arena, np.int64, nodes)
    side.scratch = allot(arena, np.int32, nodes)


@step
def load_side(rules: Rules, side: Side, source: Source) -> bool:
    """Fill `side`, and say if it is simple. Nodes beyond the source's are bare voids."""
    width = padded(side.nodes, SINGLES)
    for u in range(side.nodes):
        side.label[u] = source.node_label[u] if u < source.nodes else NONE
    fill(side.between[0], side.nodes * width, 0.0)
    fill(side.open_gain[0], rules.features * width, 0.0)
    is_simple = _list_ends(rules, side, source)
    if is_simple:
        take_as_simple(side, source)
    else:
        _fold_ends(side)
    return is_simple


@step
def take_as_simple(side: Side, source: Source) -> None:
    """With no loops or parallel edges, each end is an arc and each edge a link."""
    side.arc_start, side.arc_node, side.arc_kind = side.end_start, side.end_node, side.end_kind
    side.links, side.has_loops = source.edges, False


@step
def _list_ends(rules: Rules, side: Side, source: Source) -> bool:
    """Group the edges' ends by node. Return whether the graph is simple, and so needs no more."""
    start, ends = side.end_start, source.ends
    fill(start, side.nodes + 2, 0.0)
    for end in range(2 * source.edges):
        start[ends[end] + 2] += 1
    for u in range(side.nodes):
        start[u + 2] += start[u + 1]
    clashes = loops = 0
    for edge in range(source.edges):
        u, v = ends[2 * edge], ends[2 * edge + 1]
        kind = 4 * source.edge_label[edge] + FORWARD
        clashes |= side.between[u, v]
        side.tail[edge], side.head[edge] = u, v
        _add_end(side, u, v, kind)
        _add_end(side, v, u, reverse(rules, kind))
        if u == v:
            loops = 1
        else:
            count_end(rules, side, u, kind, 0.5)
            count_end(rules, side, v, reverse(rules, kind), 0.5)
    side.has_loops = loops > 0
    return clashes | loops == 0


@step
def _add_end(side: Side, node: int, neighbour: int, kind: int) -> None:
    end = side.end_start[node + 1]
    side.end_start[node + 1] = end + 1
    side.end_node[end], side.end_kind[end] = neighbour, kind
    side.between[node, neighbour] = kind


@step
def count_end(rules: Rules, side: Side, node: int, kind: int, share: float) -> None:
    """Add a share of an edge's gain to the features that it has: direction, and label."""
    feature = (kind >> 1 & 1) * (1 + rules.label_buckets)
    if rules.label_buckets:
        bucket = 1 + (kind >> 2) % LABEL_BUCKETS
        side.open_gain[feature, node] += share * rules.any_edge
        side.open_gain[feature + bucket, node] += share * rules.same_edge
    else:
        side.open_gain[feature, node] += share * (rules.any_edge + rules.same_edge)


@step
def _fold_ends(side: Side) -> None:
    """Make one arc for each neighbour, and bundle the edges of those that have several.

    A loop has two ends at its node, so loops always form a bundle, which holds each one twice.
    """
    count, bundles = side.scratch, side.bundles
    for u in range(side.nodes):
        count[u] = 0
    arcs, used, side.links = 0, 1, 0
    for u in range(side.nodes):
        side.arc_start[u] = arcs
        for end in range(side.end_start[u], side.end_start[u + 1]):
            count[side.end_node[end]] += 1
        for end in range(side.end_start[u], side.end_start[u + 1]):
            v = side.end_node[end]
            if count[v] > 1:
                side.between[u, v], bundles[used] = -used, 0
                used += count[v] + 1
            if count[v] > 0 and u != v:
                side.arc_node[arcs], side.arc_kind[arcs] = v, side.between[u, v]
                arcs += 1
                if u < v:
                    side.tail[side.links], side.head[side.links] = u, v
                    side.links += 1
            count[v] = 0
            if side.between[u, v] < 0:
                bundle = bundles + -side.between[u, v]
                bundle[0] += 1
                bundle[bundle[0]] = side.end_kind[end]
    side.arc_start[side.nodes] = arcs
    place = 1
    while place < used:
        _shell_sort(bundles + place + 1, bundles[place])
        place += bundles[place] + 1


@step
def _shell_sort(values: Ints, count: int) -> None:
    gap = count
    while gap > 1:
        gap = max(1, gap * 5 // 11)
        for i in range(gap, count):
            value, j = values[i], i
            while j >= gap and values[j - gap] > value:
                values[j] = values[j - gap]
                j -= gap
            values[j] = value
