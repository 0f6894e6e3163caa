"""Worker processes that are safe to start from any script, notebook or thread."""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from multiprocessing import resource_tracker
from typing import Any

from loky import ProcessPoolExecutor


class ProcessPool(ProcessPoolExecutor):  # type: ignore[misc]
    """Loky's workers start afresh: they neither fork our threads nor run the user's script."""

    def __init__(self, processes: int) -> None:
        super().__init__(processes, initializer=_serve, initargs=(os.getpid(),))
        if os.name == "posix":
            # Left to start with the first worker, it would lift the mask that `submit` sets.
            resource_tracker.ensure_running()

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Future[Any]:
        # Workers start here. They inherit the mask, so Ctrl-C cannot catch one while it loads.
        mask = getattr(signal, "pthread_sigmask", None)
        before = mask(signal.SIG_BLOCK, [signal.SIGINT]) if mask else None
        try:
            future: Future[Any] = super().submit(function, *arguments)
        finally:
            if mask:
                mask(signal.SIG_SETMASK, before)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        super().shutdown(wait, kill_workers=cancel_futures)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # On Windows the parent may be a launcher, and never changes.
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
