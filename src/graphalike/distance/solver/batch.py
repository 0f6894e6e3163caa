"""The kernel that Python calls: it solves a list of pairs, and pauses when asked to."""

import numpy as np
from numpy.typing import NDArray

from graphalike.distance.solver.schedule import advance, begin, finished, give_up
from graphalike.distance.solver.setup import (
    Graphs,
    Job,
    Terms,
    fetch_ahead,
    out_of_memory,
    point_at,
    set_rules,
    set_up,
    work_in,
    write_answer,
)
from graphalike.jit import kernel
from graphalike.native.clock import monotonic

# How long past its time limit a pair may take to grow a first mapping.
GRACE_SECONDS = 0.01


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
    work = work_in(memory)
    set_rules(work.rules, terms, table)
    now = monotonic()
    start, pause_at = position, now + seconds
    while position < len(job.left):
        if not resume:
            point_at(work.first, first, job.left[position])
            point_at(work.second, second, job.right[position])
            fetch_ahead(second, job.right, position)
            work.deadline = min(now + job.timeout, job.deadline)
            same_first = position > start and job.left[position] == job.left[position - 1]
            set_up(work, memory, True, same_first)
            if not out_of_memory(work):
                begin(work, np.floor(job.limit[position] * terms.scale))
        work.pause_at = min(pause_at, work.deadline)
        advance(work)
        now = monotonic()
        resume = not finished(work) and now < work.deadline
        if not (finished(work) or resume or out_of_memory(work)):
            give_up(work, now + GRACE_SECONDS)
            now = monotonic()
        if out_of_memory(work):
            return position, False, work.arena.top - work.arena.start
        if not resume:
            write_answer(work, terms.scale, job, position)
            position += 1
        if resume or now >= pause_at or now >= job.deadline:
            break
    return position, resume, 0
