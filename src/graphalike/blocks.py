"""Work is cut into blocks here, and only here, and handed to an executor."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from numbers import Integral
from typing import TypeVar

from graphalike.errors import GraphalikeError

Block = TypeVar("Block")
Result = TypeVar("Result")

# Blocks in flight for each worker: enough that one slow block leaves nobody idle, and few enough
# that a stream is never read far ahead.
BLOCKS_AHEAD = 4


def count_workers(workers: int | None) -> int:
    """Check the user's `workers`; None means every core that this process may use."""
    if workers is None:
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    if not isinstance(workers, Integral) or workers < 1:
        raise GraphalikeError(f"workers must be a whole number of at least 1, not {workers!r}.")
    return int(workers)


def cut(count: int, size: int) -> list[slice]:
    """Cover range(count) with slices of at most `size` items."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def map_blocks(
    function: Callable[[Block], Result],
    blocks: Iterable[Block],
    workers: int,
    make_executor: Callable[[int], Executor] = ThreadPoolExecutor,
) -> Iterator[Result]:
    """Yield function(block) for each block, in order. One worker runs in the calling thread.

    Ctrl-C waits for the blocks that are running, so each should take well under a second.
    """
    if workers == 1:
        yield from map(function, blocks)
        return
    executor = make_executor(workers)
    running: deque[Future[Result]] = deque()
    try:
        for block in blocks:
            running.append(executor.submit(function, block))
            if len(running) >= BLOCKS_AHEAD * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        executor.shutdown(cancel_futures=True)
