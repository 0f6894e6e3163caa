"""One assignment of nodes with their edges (Riesen and Bunke, 2009), taken as an edit path."""

import numpy as np

from graphalike.distance.solver.assignment import assign
from graphalike.distance.solver.neighbourhoods import fill_quick_gains
from graphalike.distance.solver.placement import consider
from graphalike.distance.solver.state import Work
from graphalike.jit import step


@step
def match_bipartite(work: Work, reduce_columns: bool) -> None:
    """The Hungarian method starts by reducing rows, and Volgenant and Jonker's by columns.

    Both find a best assignment, but not the same one of several, and so not the same edit path.
    """
    assignment, rows = work.assignment, work.rows.nodes
    fill_quick_gains(work)
    assignment.price, assignment.image = work.tree.prices[0], work.tree.images[0]
    # The solver's bound counts half of an edge at each end. Here each end counts all of it.
    for u in range(rows):
        assignment.image[u] = 0
        for v in range(work.columns.nodes):
            assignment.gain[u, v] += assignment.gain[u, v] - work.node_gain[u, v]
    if reduce_columns and rows:
        for v in range(work.columns.nodes):
            best = 0
            for u in range(rows):
                best = u if assignment.gain[u, v] > assignment.gain[best, v] else best
            assignment.price[v], assignment.image[best] = assignment.gain[best, v], v
    work.best = -np.inf
    assign(work, -np.inf)
    consider(work, assignment.image)
