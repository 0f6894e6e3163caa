"""Runs the same blocks of work on a Dask cluster, or any executor, in place of local threads."""

from __future__ import annotations

import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Event, Lock
from typing import Any, TypeVar
from weakref import WeakSet

from graphalike.blocks import count_workers, in_order, share_out
from graphalike.errors import GraphalikeError, quoted

Block = TypeVar("Block")
Result = TypeVar("Result")
Job = Callable[[slice, Event], Result]

CONNECT_SECONDS = 5
# Long enough to hide the scheduler, and short enough that a lost task costs little.
TASK_SECONDS = 0.5

_current: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


@dataclass(frozen=True)
class Cluster:
    executor: Executor
    client: Any = None
    """Dask's, if the executor is."""

    def count_slots(self) -> int:
        if self.client is None:
            return count_workers(None)
        return max(1, int(self.client.scheduler_info().get("total_threads", 1)))

    def map(self, function: Callable[[Block], Result], blocks: Iterable[Block]) -> Iterator[Result]:
        unread: WeakSet[Future[Result]] = WeakSet()

        def submit(block: Block) -> Future[Result]:
            unread.add(future := self.executor.submit(function, block))
            return future

        try:
            yield from in_order(map(submit, blocks), self.count_slots())
        except CancelledError:
            raise GraphalikeError("The cluster's scheduler went away in mid-run.") from None
        finally:
            for future in list(unread):
                future.cancel()

    def publish(self, message: bytes) -> Any:
        """Stand in for bytes that each worker should fetch only once.

        They are a task's result rather than scattered, so they outlive the workers that hold them.
        """
        if self.client is None:
            return message
        import dask.config

        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            return self.client.submit(bytes, message, pure=False)


def current() -> Cluster | None:
    return _current.get()


@contextmanager
def using(executor: Any) -> Iterator[None]:
    """Send this thread's work to a scheduler's address, a Dask client, or an executor."""
    if executor is None:
        yield
        return
    with ExitStack() as stack:
        if isinstance(executor, str):
            executor = stack.enter_context(_connect(executor))
        if hasattr(executor, "get_executor"):
            cluster = Cluster(executor.get_executor(pure=False), executor)
        elif isinstance(executor, Executor):
            cluster = Cluster(executor)
        else:
            raise GraphalikeError(
                f"executor must be an address, a Dask client or an Executor, not {executor!r}."
            )
        stack.callback(_current.reset, _current.set(cluster))
        yield


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise GraphalikeError(
            'A cluster needs Dask. Install it with: pip install "graphalike[cluster]".'
        ) from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        cause = " ".join(str(error).split())
        raise GraphalikeError(f"No Dask scheduler answers at {quoted(address)}: {cause}.") from None


def spread(
    job: Job[Result],
    count: int,
    record: Callable[[slice, Result], None],
    workers: int,
    advance: Callable[[float], None],
) -> None:
    """Call record(block, job(block, stop)) for slices that cover range(count), in any order.

    On a cluster the job is pickled once, and each worker keeps it for all of its blocks.
    """
    cluster = current()
    if cluster is None:

        def run(block: slice, stop: Event) -> None:
            result = job(block, stop)
            if not stop.is_set():
                record(block, result)

        share_out(run, count, workers, advance)
        return

    import cloudpickle

    name, message = secrets.token_hex(), cluster.publish(cloudpickle.dumps(job))
    size, slots = 1.0, cluster.count_slots()

    def tasks() -> Iterator[tuple[str, Any, int, int]]:
        start = 0
        while start < count:
            stop = start + max(1, min(int(size), (count - start) // (4 * slots)))
            yield name, message, start, stop
            start = stop

    for block, result, seconds in cluster.map(_run_task, tasks()):
        done = block.stop - block.start
        size = min(4 * size + 1, done * TASK_SECONDS / (seconds + 1e-9))
        record(block, result)
        advance(done)


def gather(
    job: Job[Result], count: int, workers: int, advance: Callable[[float], None]
) -> list[Result]:
    """As `spread`, but return the blocks' results, in order."""
    results: dict[int, Result] = {}

    def record(block: slice, result: Result) -> None:
        results[block.start] = result

    spread(job, count, record, workers, advance)
    return [results[start] for start in sorted(results)]


# On a worker: the jobs that it ran last, unpickled.
_resident: dict[str, Job[Any]] = {}
_resident_lock = Lock()
RESIDENT_JOBS = 2


def _run_task(task: tuple[str, bytes, int, int]) -> tuple[slice, Any, float]:
    import cloudpickle

    name, message, start, stop = task
    with _resident_lock:
        job = _resident.pop(name) if name in _resident else cloudpickle.loads(message)
        _resident[name] = job
        for old in list(_resident)[:-RESIDENT_JOBS]:
            del _resident[old]
    began = time.monotonic()
    return slice(start, stop), job(slice(start, stop), Event()), time.monotonic() - began
