"""What Python hands to a kernel, and how a pair gets into the solver and its answer out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphalike.distance.solver.assignment import allot_assignment
from graphalike.distance.solver.loading import LABEL_BUCKETS, allot_side, load_side, take_as_simple
from graphalike.distance.solver.placement import allot_placement, clear_placement, fill_node_gains
from graphalike.distance.solver.state import FORBIDDEN, NONE, Rules, Source, Work
from graphalike.distance.solver.tree import allot_tree, plant
from graphalike.jit import step
from graphalike.native.buffers import padded
from graphalike.native.lanes import DOUBLES
from graphalike.native.structs import ALIGNMENT, allot, buffer_of, prefetch, viewer

HEADER_BYTES = Work.layout.size
work_in = viewer(Work)


class Graphs(NamedTuple):
    node_offsets: NDArray[np.int64]
    edge_offsets: NDArray[np.int64]
    edges: NDArray[np.int32]
    node_labels: NDArray[np.int32]
    edge_labels: NDArray[np.int32]


class Terms(NamedTuple):
    """Costs as whole numbers, `scale` to 1, and what is known about the graphs. See `Rules`."""

    scale: float
    node_delete: float
    node_insert: float
    edge_delete: float
    edge_insert: float
    same_node: float
    other_node: float
    any_edge: float
    same_edge: float
    step: float
    edge_step: float
    least_cost: float
    directed: bool
    edge_labels: int


class Job(NamedTuple):
    left: NDArray[np.int64]
    right: NDArray[np.int64]
    limit: NDArray[np.float64]
    timeout: float  # for each pair
    deadline: float  # for them all
    distance: NDArray[np.float64]
    lower_bound: NDArray[np.float64]
    mapping: NDArray[np.int32]  # empty, or room for the image of each node of the last left graph


@step
def set_rules(rules: Rules, terms: Terms, table: NDArray[np.float64]) -> None:
    rules.node_delete, rules.node_insert = terms.node_delete, terms.node_insert
    rules.edge_delete, rules.edge_insert = terms.edge_delete, terms.edge_insert
    rules.same_node, rules.other_node = terms.same_node, terms.other_node
    rules.any_edge, rules.same_edge = terms.any_edge, terms.same_edge
    rules.step, rules.edge_step, rules.least_cost = terms.step, terms.edge_step, terms.least_cost
    rules.table, rules.table_width = buffer_of(table), table.shape[1]
    rules.directed = terms.directed
    rules.label_buckets = min(terms.edge_labels, LABEL_BUCKETS) if terms.edge_labels > 1 else 0
    rules.features = (1 + rules.label_buckets) * (2 if terms.directed else 1)


@step
def point_at(source: Source, graphs: Graphs, graph: int) -> None:
    node, edge = graphs.node_offsets[graph], graphs.edge_offsets[graph]
    source.nodes = graphs.node_offsets[graph + 1] - node
    source.edges = graphs.edge_offsets[graph + 1] - edge
    source.node_label = buffer_of(graphs.node_labels) + node
    source.ends = buffer_of(graphs.edges) + 2 * edge
    source.edge_label = buffer_of(graphs.edge_labels) + edge


@step
def fetch_ahead(graphs: Graphs, positions: NDArray[np.int64], now: int) -> None:
    """A search's candidates lie scattered: ask early for their offsets, and then their arrays."""
    if now + 4 < len(positions):
        prefetch(buffer_of(graphs.node_offsets) + positions[now + 4])
        prefetch(buffer_of(graphs.edge_offsets) + positions[now + 4])
        node, edge = (
            graphs.node_offsets[positions[now + 2]],
            graphs.edge_offsets[positions[now + 2]],
        )
        for ahead in (0, 16):
            prefetch(buffer_of(graphs.node_labels) + node + ahead)
            prefetch(buffer_of(graphs.edge_labels) + edge + ahead)
            prefetch(buffer_of(graphs.edges) + 2 * edge + ahead)


@step
def set_up(work: Work, memory: NDArray[np.uint8], may_swap: bool, same_first: bool) -> None:
    """Load `work.first` and `work.second`: the smaller as the rows, if they may swap.

    `same_first` says that the last pair had this first graph too, which may then stay loaded.
    """
    rules, first, second = work.rules, work.first, work.second
    work.arena.start = int(np.int64(memory.ctypes.data))
    work.arena.top = padded(work.arena.start + HEADER_BYTES, ALIGNMENT)
    work.arena.end = work.arena.start + len(memory)
    work.swapped = may_swap and (first.nodes, first.edges) > (second.nodes, second.edges)
    rows, others = (second, first) if work.swapped else (first, second)
    columns = others.nodes + _count_voids(rules, rows, others)
    work.real_columns = others.nodes
    work.width = padded(columns, DOUBLES)
    ours, theirs = (work.columns, work.rows) if work.swapped else (work.rows, work.columns)
    our_nodes, their_nodes = (columns, rows.nodes) if work.swapped else (rows.nodes, columns)
    # The first graph's buffers come first, so they stay in place from pair to pair.
    allot_side(work.arena, rules, ours, our_nodes, first.edges)
    allot_side(work.arena, rules, theirs, their_nodes, second.edges)
    work.node_gain = allot(work.arena, np.float64, (rows.nodes, work.width))
    work.best_image = allot(work.arena, np.int32, rows.nodes)
    allot_placement(work, work.placement)
    allot_assignment(work)
    allot_tree(work)
    if out_of_memory(work):
        return

    # Placed rows would have left their mark on it.
    if same_first and work.simple_first_nodes == our_nodes and work.tree.placed == 0:
        take_as_simple(ours, first)
    else:
        work.simple_first_nodes = our_nodes if load_side(rules, ours, first) else NONE
    load_side(rules, theirs, second)
    fill_node_gains(work)
    clear_placement(work, work.placement)
    plant(work)
    for u in range(rows.nodes):
        work.best_image[u] = NONE

    work.full_cost = first.nodes * rules.node_delete + first.edges * rules.edge_delete
    work.full_cost += second.nodes * rules.node_insert + second.edges * rules.edge_insert
    work.best = 0.0
    work.ceiling = min(first.nodes, second.nodes) * rules.same_node
    work.ceiling += min(first.edges, second.edges) * (rules.any_edge + rules.same_edge)
    # Sums this large may have lost their last bits.
    work.rounding = work.full_cost * 2.0**-46 if work.full_cost > 2.0**52 else 0.0


@step
def _count_voids(rules: Rules, rows: Source, columns: Source) -> int:
    """How many rows might be better deleted than kept as any column that is left."""
    if rules.other_node >= 0:
        return 0
    if rules.other_node > FORBIDDEN or rules.table_width:
        return rows.nodes
    # Labels may not change, so only the rows that outnumber the columns of their label.
    voids = 0
    for u in range(rows.nodes):
        label, free = rows.node_label[u], 0
        for v in range(columns.nodes):
            free += columns.node_label[v] == label
        for earlier in range(u):
            free -= rows.node_label[earlier] == label
        voids += free <= 0
    return voids


@step
def out_of_memory(work: Work) -> bool:
    return work.arena.top > work.arena.end


@step
def write_answer(work: Work, scale: float, job: Job, position: int) -> None:
    cost = work.full_cost - work.best
    cost = cost if cost > work.rounding else 0.0
    job.distance[position] = cost / scale
    job.lower_bound[position] = max(0.0, cost - max(0.0, work.ceiling - work.best)) / scale
    if len(job.mapping):
        _write_mapping(work, job.mapping)


@step
def _write_mapping(work: Work, mapping: NDArray[np.int32]) -> None:
    """For each node of the first graph, its image in the second, or NONE if it is deleted."""
    for u in range(work.first.nodes):
        mapping[u] = NONE
    for u in range(work.rows.nodes):
        v = work.best_image[u]
        if v != NONE and work.columns.label[v] != NONE:
            node, image = (v, u) if work.swapped else (u, v)
            mapping[node] = image
