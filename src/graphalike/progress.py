"""Progress of long calls, drawn on standard error when that is a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

QUIET_SECONDS = 0.5


@contextmanager
def progress(description: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with each amount of work done. Short jobs show nothing."""
    show_at = time.monotonic() + QUIET_SECONDS
    done = 0.0
    draw: Callable[[float], None] | None = None

    with ExitStack() as stack:

        def advance(amount: float) -> None:
            nonlocal done, draw
            done += amount
            if draw is None and time.monotonic() >= show_at:
                draw = stack.enter_context(_bar(description, total))
            if draw is not None:
                draw(done)

        yield advance


@contextmanager
def _bar(description: str, total: float | None) -> Iterator[Callable[[float], None]]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(file=sys.stderr)
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not (console.is_terminal or console.is_jupyter),
    ) as bar:
        task = bar.add_task(escape(description), total=total)
        yield lambda done: bar.update(task, completed=done)
