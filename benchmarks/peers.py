"""Times a C++ solver that takes AStar-BMao's command line, by the solver's own clock.

    PROGRAM -d GRAPHS -q QUERIES -m pair|search [-t RADIUS] [-g]

Reading the files is not counted. The answers are returned too, so that a race checks both sides.
"""

import re
import subprocess
import tempfile
from pathlib import Path

import graphalike as ga

_folder = tempfile.TemporaryDirectory()


def write(graphs: ga.GraphSet, name: str) -> Path:
    """Write graphs as t/v/e text."""
    data, path = graphs.data, Path(_folder.name, name)
    nodes, edges = data.node_labels.tolist(), data.edge_labels.tolist()
    ends = data.edges.tolist()
    with path.open("w") as file:
        for graph in range(len(data)):
            file.write(f"t # {graph}\n")
            first, last = data.node_offsets[graph : graph + 2]
            file.writelines(f"v {u} {label}\n" for u, label in enumerate(nodes[first:last]))
            for edge in range(*data.edge_offsets[graph : graph + 2]):
                file.write(f"e {ends[edge][0]} {ends[edge][1]} {edges[edge]}\n")
    return path


def _run(program: Path, timeout: float | None, *arguments: object) -> tuple[str, float]:
    command = [str(word) for word in (program, *arguments)]
    text = subprocess.run(
        command, capture_output=True, text=True, timeout=timeout, check=True
    ).stdout
    return text, int(re.findall(r"Total time: ([\d,]+)", text)[0].replace(",", "")) / 1e6


def pairs(
    program: Path, first: ga.GraphSet, second: ga.GraphSet, timeout: float | None = None
) -> tuple[list[int] | None, float]:
    """The distances from first[i] to second[i], or None at the time limit, and the seconds."""
    files = "-q", write(first, "first"), "-d", write(second, "second")
    try:
        text, seconds = _run(program, timeout, *files, "-m", "pair", "-g")
    except subprocess.TimeoutExpired as error:
        return None, error.timeout
    return [int(word) for word in text.split("*** GEDs ***")[1].split()], seconds


def search(program: Path, library: Path, queries: ga.GraphSet, within: int) -> tuple[int, float]:
    """The number of hits of all queries together, and the seconds."""
    files = "-q", write(queries, "queries"), "-d", library
    text, seconds = _run(program, None, *files, "-m", "search", "-t", within)
    return int(re.findall(r"#matches: (\d+)", text)[0]), seconds
