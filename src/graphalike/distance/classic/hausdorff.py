"""Hausdorff edit distance (Fischer and others, 2015): a lower bound, with no edit path.

Each node of either graph takes its cheapest fate alone, at half price if that is a substitution.
The edges at two nodes are compared in the same way. Loops count as part of their node.
"""

from graphalike.distance.solver.loading import BACKWARD, FORWARD
from graphalike.distance.solver.placement import bundle_size
from graphalike.distance.solver.state import Rules, Side, Work
from graphalike.jit import step


@step
def hausdorff_distance(work: Work) -> float:
    """The rows must be the first graph."""
    rules, rows, columns, fates = work.rules, work.rows, work.columns, work.assignment.distance
    for v in range(work.real_columns):
        fates[v] = _bare(columns, v, rules.node_insert, rules.edge_insert)
        fates[v] += _degree(columns, v) * rules.edge_insert / 2
    distance = 0.0
    for u in range(rows.nodes):
        deleting = _bare(rows, u, rules.node_delete, rules.edge_delete)
        fate = deleting + _degree(rows, u) * rules.edge_delete / 2
        for v in range(work.real_columns):
            inserting = _bare(columns, v, rules.node_insert, rules.edge_insert)
            edges = _edge_fates(rules, rows, u, columns, v, rules.edge_delete)
            edges += _edge_fates(rules, columns, v, rows, u, rules.edge_insert)
            surplus = _degree(rows, u) - _degree(columns, v)
            edges = max(edges, _removal(surplus, rules.edge_delete, rules.edge_insert))
            half = (deleting + inserting - work.node_gain[u, v] + edges / 2) / 2
            fate, fates[v] = min(fate, half), min(fates[v], half)
        distance += fate
    for v in range(work.real_columns):
        distance += fates[v]
    surplus = rows.nodes - work.real_columns
    return max(distance, _removal(surplus, rules.node_delete, rules.node_insert))


@step
def _removal(surplus: int, delete: float, insert: float) -> float:
    return max(surplus * delete, -surplus * insert)


@step
def _bare(side: Side, node: int, node_cost: float, edge_cost: float) -> float:
    return node_cost + bundle_size(side, side.between[node, node]) // 2 * edge_cost


@step
def _degree(side: Side, node: int) -> int:
    ends = side.end_start[node + 1] - side.end_start[node]
    return ends - bundle_size(side, side.between[node, node])


@step
def _edge_fates(rules: Rules, ours: Side, u: int, theirs: Side, v: int, removal: float) -> float:
    total = 0.0
    for end in range(ours.end_start[u], ours.end_start[u + 1]):
        kind, fate = ours.end_kind[end], removal * (ours.end_node[end] != u)
        for other in range(theirs.end_start[v], theirs.end_start[v + 1]):
            if fate == 0:
                break
            if theirs.end_node[other] != v and kind & theirs.end_kind[other] & (FORWARD | BACKWARD):
                fate = min(fate, rules.same_edge / 2 * (kind != theirs.end_kind[other]))
        total += fate
    return total
