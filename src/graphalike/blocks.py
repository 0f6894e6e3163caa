"""Work is cut into blocks here, and only here, and handed to an executor."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from numbers import Integral
from threading import Event, Lock
from typing import TypeVar

from graphalike.errors import GraphalikeError

Block = TypeVar("Block")
Result = TypeVar("Result")

# Blocks in flight for each worker: enough that one slow block leaves nobody idle, and few enough
# that a stream is never read far ahead.
BLOCKS_AHEAD = 4
# Long enough to hide the cost of a call or of starting a thread, and short enough to share evenly.
BLOCK_SECONDS = 0.002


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
    try:
        yield from in_order((executor.submit(function, block) for block in blocks), workers)
    finally:
        executor.shutdown(cancel_futures=True)


def in_order(futures: Iterable[Future[Result]], workers: int) -> Iterator[Result]:
    """Yield their results, drawing futures only a little ahead of them."""
    running: deque[Future[Result]] = deque()
    for future in futures:
        running.append(future)
        if len(running) >= BLOCKS_AHEAD * workers:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def share_out(
    function: Callable[[slice, Event], None],
    count: int,
    workers: int,
    advance: Callable[[float], None] = lambda done: None,
    stop: Event | None = None,
) -> None:
    """Call function(block, stop) on slices that cover range(count), for items of unknown cost.

    Each worker takes the next block when it is free, and sizes it by how long its last one took.
    A job that ends within milliseconds starts no thread. `stop` is set on an error or Ctrl-C: a
    block should then return soon, and no more are begun. `advance` hears of the items done.
    """
    stop, lock, taken, done = stop or Event(), Lock(), 0, 0

    def work(size: int, until: float = float("inf"), report: bool = False) -> None:
        nonlocal taken, done
        while not stop.is_set() and (began := time.monotonic()) < until:
            with lock:
                size = max(1, min(size, (count - taken) // workers))
                block = slice(taken, min(count, taken + size))
                taken = block.stop
            if block.start == count:
                return
            try:
                function(block, stop)
            except BaseException:
                stop.set()
                raise
            with lock:
                done += size
                news, done = (done, 0) if report else (0, done)
            if report:
                advance(news)
            size = int(size * min(4, BLOCK_SECONDS / (time.monotonic() - began + 1e-9)) + 0.5)

    work(1, time.monotonic() + BLOCK_SECONDS if workers > 1 else float("inf"), report=True)
    if taken == count or stop.is_set():
        return
    with ThreadPoolExecutor(workers - 1) as executor:
        try:
            others = [executor.submit(work, 1) for _ in range(workers - 1)]
            work(1, report=True)
            while wait(others, timeout=0.1).not_done:
                pass  # Waiting in steps lets Ctrl-C through on every system.
        except BaseException:
            stop.set()
            raise
    for other in others:
        other.result()
