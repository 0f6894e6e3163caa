"""A table of distances as a heat map, with like graphs next to each other."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from graphalike.distance.table import Table
from graphalike.errors import GraphalikeError
from graphalike.picture import Picture
from graphalike.render import svg
from graphalike.render.svg import Panel
from graphalike.render.words import number

Numbers = NDArray[np.float64]

# Clustering takes quadratic time and memory, so a longer axis is sampled.
MOST_ROWS = 5_000
MOST_NAMED, MOST_WRITTEN, MOST_BRANCHES, MOST_PIXELS = 70, 20, 200, 1_400
# Against another set, a graph is described by its distances to this many graphs of that set.
LANDMARKS = 64
MOST_OPTIMALLY_ORDERED = 300
LONGEST_SIDE, CELL, TREE, MARGIN, NAME_SIZE, BAR = 700, 34, 64, 24, 10, 180
# From alike to unlike. Lightness rises all the way, so the scale survives any colour blindness.
RAMP = np.array([(11, 42, 82), (0, 114, 178), (96, 186, 205), (196, 230, 205), (255, 251, 226)])
TITLES = {"distance": "Edit distance", "lower_bound": "Lower bound", "similarity": "Similarity"}


class Axis(NamedTuple):
    order: NDArray[np.int64]
    merges: Numbers
    """SciPy's linkage matrix."""


def draw_table(table: Table, values: str) -> Picture:
    if not table.distance.size:
        raise GraphalikeError("The table is empty, so there is nothing to draw.")
    shown = table.take(*(_evenly(count, MOST_ROWS) for count in table.shape))
    cells = shown.array(values)
    if np.isnan(cells).any():
        raise GraphalikeError('This method gives only lower bounds. Draw "lower_bound".')
    rows, columns = _cluster(shown, 1 - cells if values == "similarity" else cells)
    cells = cells[np.ix_(rows.order, columns.order)]

    # A few huge graphs would otherwise leave one shade for all the rest.
    most = cells.max()
    if cells.size > MOST_WRITTEN**2 and values != "similarity":
        most = np.ceil(np.percentile(cells[:: len(cells) // 200 + 1], 98)) or most
    alike, unlike = (1, 0) if values == "similarity" else (0, float(most) or 1)
    height, width = (min(LONGEST_SIDE, CELL * count) for count in cells.shape)
    grid = _image((_averaged(cells) - alike) / (unlike - alike), width, height)
    if max(cells.shape) <= MOST_WRITTEN:
        proven = (shown.exact | (values == "lower_bound"))[np.ix_(rows.order, columns.order)]
        grid += _figures(cells, (cells - alike) / (unlike - alike), proven, values)

    row_names = _names(shown.row_names, rows, height, "start")
    column_names = _names(shown.column_names, columns, width, "end")
    title, remark = TITLES[values], _remark(table, shown)
    scale = _scale(number(alike), "≥ " * bool(cells.max() > most) + number(unlike))
    left, top = MARGIN + TREE + 4, MARGIN + 84 + TREE
    body = [
        svg.text(MARGIN, MARGIN + 4, title, 17, anchor="start", font_weight="bold"),
        svg.text(MARGIN, MARGIN + 25, remark, 11, svg.MUTED, "start"),
        scale.at(MARGIN, MARGIN + 40),
        Panel(width, height, grid).at(left, top),
        _tree(columns, width, f"translate({left} {top - 4}) scale(1 -1)"),
        _tree(rows, height, f"translate({left - 4} {top}) rotate(90)"),
        row_names.at(left + width + 6, top),
        svg.element(
            "g", column_names.body, transform=f"translate({left} {top + height + 6}) rotate(-90)"
        ),
    ]
    right = max(left + width + row_names.width, MARGIN + svg.text_width(remark, 11), BAR + MARGIN)
    size = right + MARGIN, top + height + column_names.width + MARGIN
    return Panel(*size, "".join(body)).picture(f"{title}, {remark}")


def _evenly(count: int, most: int) -> NDArray[np.int64]:
    return np.linspace(0, count, min(count, most), endpoint=False).astype(np.int64)


def _cluster(table: Table, unlikeness: Numbers) -> tuple[Axis, Axis]:
    """Average linkage: on the table itself if it compares a set with itself, else on its lines."""
    if table.row_names == table.column_names and not table.lower_bound.diagonal().any():
        both_ways = squareform(unlikeness, checks=False) + squareform(unlikeness.T, checks=False)
        axis = _axis(both_ways, len(unlikeness))
        return axis, axis
    rows, columns = (
        _axis(lines[:, _evenly(lines.shape[1], LANDMARKS)], len(lines))
        for lines in (unlikeness, unlikeness.T)
    )
    return rows, columns


def _axis(observations: Numbers, count: int) -> Axis:
    if count == 1:
        return Axis(np.zeros(1, dtype=np.int64), np.zeros((0, 4)))
    if observations.ndim == 2:
        observations = pdist(observations)
    merges = hierarchy.linkage(
        observations, "average", optimal_ordering=count <= MOST_OPTIMALLY_ORDERED
    )
    return Axis(hierarchy.leaves_list(merges), merges)


def _averaged(cells: Numbers) -> Numbers:
    """Where cells outnumber pixels, each pixel is the mean of those under it."""
    for axis in (0, 1):
        starts = _evenly(cells.shape[axis], MOST_PIXELS)
        counts = np.diff(starts, append=cells.shape[axis])
        cells = np.add.reduceat(cells, starts, axis) / np.expand_dims(counts, 1 - axis)
    return cells


def _image(shades: Numbers, width: float, height: float) -> str:
    """Shades run from 0, alike, to 1."""
    image = Image.fromarray(np.rint(255 * shades.clip(0, 1)).astype(np.uint8))
    stops = np.linspace(0, 255, len(RAMP))
    palette = np.column_stack([np.interp(range(256), stops, channel) for channel in RAMP.T])
    image.putpalette(palette.astype(np.uint8).tobytes())
    # Viewers would blur a few large pixels.
    image = image.resize((int(2 * width), int(2 * height)), Image.Resampling.NEAREST)
    image.save(png := io.BytesIO(), "png")
    source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    frame = svg.element("rect", width=width, height=height, fill="none", stroke=svg.RULE)
    return svg.element("image", width=width, height=height, href=source) + frame


def _figures(cells: Numbers, shades: Numbers, proven: NDArray[np.bool_], values: str) -> str:
    bound, digits = ("≥", ".2f") if values == "similarity" else ("≤", ".4g")
    return "".join(
        svg.text(
            (column + 0.5) * CELL,
            (row + 0.5) * CELL,
            f"{'' if proven[row, column] else bound}{value:{digits}}",
            NAME_SIZE,
            svg.PAPER if shades[row, column] < 0.36 else svg.INK,
        )
        for (row, column), value in np.ndenumerate(cells)
    )


def _names(names: Sequence[str], axis: Axis, length: float, anchor: str) -> Panel:
    if len(axis.order) > MOST_NAMED:
        return Panel(0, length, "")
    step, lines, width = length / len(axis.order), [], 0.0
    for place, position in enumerate(axis.order.tolist()):
        name = svg.shortened(names[position], 28)
        line = svg.text(0, (place + 0.5) * step, name, NAME_SIZE, anchor=anchor)
        lines.append(svg.element("g", svg.tooltip(names[position]) + line, class_="name"))
        width = max(width, svg.text_width(name, NAME_SIZE))
    return Panel(width + 6, length, "".join(lines))


def _tree(axis: Axis, length: float, transform: str) -> str:
    """The dendrogram's top branches, with its leaves along the x axis."""
    count, merges = len(axis.order), axis.merges
    across = ((np.argsort(axis.order) + 0.5) * length / count).tolist()
    up, strokes = [0.0] * count, []
    scale = TREE / (merges[:, 2].max(initial=0) or 1)
    for merge, (first, second, height, _) in enumerate(merges.tolist()):
        a, b, drawn = int(first), int(second), merge >= len(merges) - MOST_BRANCHES
        across.append((across[a] + across[b]) / 2)
        up.append(height * scale if drawn else 0)
        if drawn:
            strokes.append(f"M{across[a]:.1f} {up[a]:.1f}V{up[-1]:.1f}H{across[b]:.1f}V{up[b]:.1f}")
    pen = {"fill": "none", "stroke": svg.MUTED, "transform": transform}
    return svg.element("path", "", d="".join(strokes), stroke_width=0.8, **pen)


def _scale(alike: str, unlike: str) -> Panel:
    body = _image(np.linspace(0, 1, 256)[None], BAR, 10)
    body += svg.text(0, 20, alike, NAME_SIZE, anchor="start")
    return Panel(BAR, 26, body + svg.text(BAR, 20, unlike, NAME_SIZE, anchor="end"))


def _remark(table: Table, shown: Table) -> str:
    size = "{:,} by {:,} graphs".format(*shown.shape)
    if shown.shape != table.shape:
        size += ", an even sample of {:,} by {:,}".format(*table.shape)
    unproven = shown.count_unproven()
    return f"{size}; {f'{unproven:,} distances not proven' if unproven else 'all proven'}"
