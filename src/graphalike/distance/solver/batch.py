"""The kernel that Python calls: it solves a list of pairs, and pauses when asked to."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphalike.distance.solver.loading import LABEL_BUCKETS
from graphalike.distance.solver.schedule import (
    advance,
    begin,
    finished,
    give_up,
    out_of_memory,
)
from graphalike.distance.solver.state import NONE, Rules, Source, Work
from graphalike.jit import kernel, step
from graphalike.native.buffers import padded
from graphalike.native.clock import monotonic
from graphalike.native.structs import ALIGNMENT, buffer_of, viewer

HEADER_BYTES = Work.layout.size
GRACE_SECONDS = 0.01
_work_in = viewer(Work)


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


@kernel
def solve_batch(
    memory: NDArray[np.uint8],
    first: Graphs,
    second: Graphs,
    terms: Terms,
    table: NDArray[np.float64],
    job: Job,
    position: int,
    resume: bool,
    seconds: float,
) -> tuple[int, bool, int]:
    """Solve the pairs from `position` on, for about so many seconds.

    Return the position reached, whether that pair can be resumed, and the memory that it needs.
    """
    work, base = _work_in(memory), int(np.int64(memory.ctypes.data))
    _set_rules(work.rules, terms, table)
    now = monotonic()
    pause_at = now + seconds
    while position < len(job.left):
        if not resume:
            _point_at(work.first, first, job.left[position])
            _point_at(work.second, second, job.right[position])
            work.arena.top = padded(base + HEADER_BYTES, ALIGNMENT)
            work.arena.end = base + len(memory)
            work.deadline = min(now + job.timeout, job.deadline)
            begin(work, np.floor(job.limit[position] * terms.scale))
        work.pause_at = min(pause_at, work.deadline)
        advance(work)
        now = monotonic()
        resume = not finished(work) and now < work.deadline
        if not (finished(work) or resume or out_of_memory(work)):
            give_up(work, now + GRACE_SECONDS)
            now = monotonic()
        if out_of_memory(work):
            return position, False, work.arena.top - base
        if not resume:
            job.distance[position] = (work.full_cost - work.best) / terms.scale
            job.lower_bound[position] = (
                work.full_cost - max(work.best, work.ceiling)
            ) / terms.scale
            if len(job.mapping):
                _write_mapping(work, job.mapping)
            position += 1
        if resume or now >= pause_at or now >= job.deadline:
            break
    return position, resume, 0


@step
def _set_rules(rules: Rules, terms: Terms, table: NDArray[np.float64]) -> None:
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
def _point_at(source: Source, graphs: Graphs, graph: int) -> None:
    node, edge = graphs.node_offsets[graph], graphs.edge_offsets[graph]
    source.nodes = graphs.node_offsets[graph + 1] - node
    source.edges = graphs.edge_offsets[graph + 1] - edge
    source.node_label = buffer_of(graphs.node_labels) + node
    source.ends = buffer_of(graphs.edges) + 2 * edge
    source.edge_label = buffer_of(graphs.edge_labels) + edge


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
