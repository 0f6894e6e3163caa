"""The `graphalike` command. Its modules import nothing heavy until a command runs."""

import os
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated

import typer

from graphalike.cli import index
from graphalike.cli.compare import compare
from graphalike.cli.evaluate import evaluate
from graphalike.cli.fingerprint import fingerprint
from graphalike.cli.matrix import matrix
from graphalike.cli.output import note
from graphalike.cli.search import search
from graphalike.cli.train import train
from graphalike.errors import GraphalikeError

# Typer itself exits with 1 if it is the first to meet a closed pipe.
CLOSED_PIPE, BAD_INPUT, INTERRUPTED = 1, 2, 130

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"graphalike {version('graphalike')}")
        raise typer.Exit


@app.callback()
def graphalike(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Find the graphs most like this one, and see why."""


app.command()(search)
app.command()(compare)
app.command()(matrix)
app.add_typer(index.app)
app.command()(fingerprint)
app.command()(train)
app.command()(evaluate)


def main() -> None:
    sys.exit(run(sys.argv[1:]))


def run(arguments: Sequence[str]) -> int:
    """Run a command and return its exit status."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: note(f"warning: {message}")
            status = app(arguments or ["--help"], prog_name="graphalike", standalone_mode=False)
        sys.stdout.flush()
    except GraphalikeError as error:
        note(f"error: {error}")
        return BAD_INPUT
    except typer.TyperException as error:
        message = error.format_message() if hasattr(error, "format_message") else str(error)
        note(f"error: {' '.join(message.split())} See --help.")
        return BAD_INPUT
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except BrokenPipeError:
        # Python would otherwise complain when it flushes standard output on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    except OSError as error:
        note(f"error: {error.filename or 'the output'}: {error.strerror or error}.")
        return BAD_INPUT
    return status or 0
