"""The kernel that runs a classic method on a list of pairs."""

import numpy as np
from numpy.typing import NDArray

from graphalike.distance.classic.beam import search_beam
from graphalike.distance.classic.bipartite import match_bipartite
from graphalike.distance.classic.hausdorff import hausdorff_distance
from graphalike.distance.solver.setup import (
    Graphs,
    Job,
    Terms,
    out_of_memory,
    point_at,
    set_rules,
    set_up,
    work_in,
    write_answer,
)
from graphalike.jit import kernel
from graphalike.native.clock import monotonic

METHODS = ("beam", "hungarian", "vj", "hed")
BEAM, HUNGARIAN, VJ, HED = range(len(METHODS))


@kernel
def approximate_batch(
    method: int,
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
    """As `solve_batch`, but each pair runs to its end, whatever the limits."""
    work, pause_at = work_in(memory), monotonic() + seconds
    set_rules(work.rules, terms, table)
    work.effort, work.next_poll = 0, 1 << 62
    while position < len(job.left) and monotonic() < pause_at:
        point_at(work.first, first, job.left[position])
        point_at(work.second, second, job.right[position])
        set_up(work, memory, method in (HUNGARIAN, VJ), False)
        if method == BEAM and not out_of_memory(work):
            search_beam(work)
        if out_of_memory(work):
            return position, False, work.arena.top - work.arena.start
        if method == HED:
            job.distance[position] = np.nan
            job.lower_bound[position] = hausdorff_distance(work) / terms.scale
        else:
            if method != BEAM:
                match_bipartite(work, method == VJ)
            write_answer(work, terms.scale, job, position)
        position += 1
    return position, False, 0
