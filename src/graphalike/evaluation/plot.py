"""A plot of each method's accuracy against its time."""

from __future__ import annotations

import os
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from graphalike.errors import GraphalikeError
from graphalike.files import PICTURE_TYPES, destination, replacing

PANELS = {"spearman": "Spearman's rho", "p@10": "Precision at 10"}
MARKERS = "osD^vP"

Table = Mapping[str, Mapping[str, float | None]]


def plot_destination(path: str | os.PathLike[str]) -> Path:
    """Check that the plot can be made. Call it before the work, so that none is wasted."""
    if find_spec("matplotlib") is None:
        raise GraphalikeError("Plots need Matplotlib: pip install 'graphalike[plot]'")
    return destination(path, PICTURE_TYPES)


def plot_against_time(scores: Table, deviations: Table, path: str | os.PathLike[str]) -> None:
    """Write an .svg or .png file. A matrix of scores has no time, and is a line across."""
    target = plot_destination(path)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    # Names stay text: no dollar sign starts a formula, and an SVG can be searched.
    with rc_context({"text.parse_math": False, "svg.fonttype": "none"}):
        figure = Figure((10, 4.2), dpi=150, layout="constrained")
        for axes, (metric, title) in zip(figure.subplots(1, 2), PANELS.items(), strict=True):
            marks = []
            for number, (name, row) in enumerate(scores.items()):
                colour, seconds = f"C{number % 10}", row["seconds a pair"]
                if seconds is None:
                    marks.append(axes.axhline(row[metric], color=colour, linestyle="--"))
                    continue
                marker, error = MARKERS[number % len(MARKERS)], deviations.get(name, {}).get(metric)
                marks.append(axes.errorbar(seconds * 1e6, row[metric], error, fmt=marker, c=colour))
            axes.set(xscale="log", xlabel="Microseconds a pair", ylabel=title)
            axes.xaxis.set_major_formatter("{x:g}")
            axes.grid(alpha=0.3)
        figure.legend(marks, list(scores), loc="outside right center", frameon=False)
        with replacing(target) as file:
            figure.savefig(file, format=target.suffix[1:].lower())
