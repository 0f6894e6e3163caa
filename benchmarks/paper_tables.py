"""Print the results of paper_runs.py as Markdown, with the GFM paper's figures in brackets.

python benchmarks/paper_tables.py [RESULTS]
"""

import sys
from pathlib import Path
from typing import Any

from paper_runs import ABLATIONS, RESULTS, read_results
from workloads import report

GED_SETS = "AIDS700nef", "LINUX", "IMDBMulti"
METRICS = {"mse": 1e3, "spearman": 1, "p@10": 1}
# Tables III and IV: those metrics on each of those sets. A dash is a figure that is not given.
REGRESSION = {
    "ged": "0.000 1.000 1.000  0.000 1.000 1.000  - - -",
    "beam": "12.090 0.609 0.481  9.268 0.827 0.973  2.413 0.905 0.813",
    "hungarian": "25.296 0.510 0.360  29.805 0.638 0.913  1.845 0.932 0.825",
    "vj": "29.157 0.517 0.310  63.863 0.581 0.287  1.831 0.934 0.815",
    "hed": "28.925 0.621 0.386  19.553 0.897 0.982  19.400 0.751 0.801",
    "simgnn": "1.376 0.824 0.400  2.479 0.912 0.635  1.264 0.878 0.759",
    "gmn": "4.610 0.672 0.200  2.571 0.906 0.888  4.422 0.725 0.604",
    "graphsim": "1.919 0.849 0.446  0.471 0.976 0.956  0.743 0.926 0.828",
    "hgmn": "1.169 0.905 0.456  0.439 0.985 0.955  0.335 0.919 0.837",
    "h2mn-rw": "0.957 0.877 0.517  0.227 0.984 0.953  0.308 0.912 0.861",
    "h2mn-ne": "0.913 0.881 0.521  0.105 0.990 0.975  0.589 0.913 0.889",
    "gfm": "1.114 0.915 0.671  0.058 0.997 0.999  0.321 0.917 0.879",
    "gfm:performer": "1.136 0.875 0.545  0.102 0.990 0.979  0.342 0.919 0.888",
    "gfm:no-graph-level": "1.423 - 0.616  0.142 - 0.989  0.627 - 0.854",
    "gfm:no-node-level": "1.249 - 0.634  0.333 - 0.970  0.684 - 0.839",
    "gfm:no-fusion": "2.135 - 0.499  0.138 - 0.988  0.531 - 0.869",
}
# Table II, OpenSSL [50,200].
AUC = {
    "simgnn": "94.25",
    "gmn": "93.91",
    "graphsim": "93.66",
    "hgmn": "95.87",
    "h2mn-rw": "96.80",
    "h2mn-ne": "97.78",
    "gfm": "98.99",
    "gfm:performer": "98.21",
}
METHODS = [
    *(method for method in REGRESSION if method not in ABLATIONS),
    "aligned",
    "dress",
    "size",
]
NOT_RUN = "not run"

Line = dict[str, Any] | None


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    report("Method", *columns)
    report("---", *["---:"] * len(columns))


def figure(line: Line, metric: str, scale: float, digits: int = 3, part: str = "scores") -> str:
    if line is None:
        return NOT_RUN
    deviations = line["deviations"] if part == "scores" else None
    values = line[part][metric], (deviations or {}).get(metric)
    return " ± ".join(f"{value * scale:,.{digits}f}" for value in values if value is not None)


def beside_the_paper(line: Line, name: str, method: str, metric: str) -> str:
    column = GED_SETS.index(name) * len(METRICS) + list(METRICS).index(metric)
    published = REGRESSION[method].split()[column] if method in REGRESSION else "-"
    return figure(line, metric, METRICS[metric]) + f" ({published})" * (published != "-")


def microseconds(line: Line) -> str:
    if line is None:
        return NOT_RUN
    taken = line["scores"]["seconds a pair"] * 1e6
    return f"{taken:,.0f}" if taken >= 10 else f"{taken:.2g}"


def pairs_seen(line: Line) -> str:
    seen = line["pairs seen"] if line else []
    return f"{sum(seen) / len(seen) / 1000:,.0f}k" if seen else ""


def main() -> None:
    lines = read_results(Path(sys.argv[1]) if sys.argv[1:] else RESULTS)
    lines.sort(key=lambda line: line.get("minutes", 0))
    latest = {(line["set"], line["method"]): line for line in lines}
    for name in GED_SETS:
        heading(name, "mse", "rho", "p@10", "Unseen mse", "Unseen p@10", "Pairs seen")
        for method in METHODS:
            line = latest.get((name, method))
            scores = (beside_the_paper(line, name, method, metric) for metric in METRICS)
            unseen = (figure(line, x, METRICS[x], part="unseen") for x in ("mse", "p@10"))
            report(f"`{method}`", *scores, *unseen, pairs_seen(line))
    heading("Classification", "AUC", "Pairs seen")
    for method in [*AUC, "aligned", "ged", "dress", "size"]:
        line, published = latest.get(("OpenSSL", method)), AUC.get(method)
        auc = figure(line, "auc", 100, 2) + f" ({published})" * bool(published)
        report(f"`{method}`", auc, pairs_seen(line))
    cells = [(name, metric) for name in GED_SETS for metric in ("mse", "p@10")]
    heading("Ablations", *map(" ".join, cells))
    for method in *ABLATIONS, "gfm":
        row = (beside_the_paper(latest.get((n, method)), n, method, x) for n, x in cells)
        report(f"`{method}`", *row)
    names = *GED_SETS, "OpenSSL"
    heading("Microseconds a pair", *names)
    for method in METHODS:
        report(f"`{method}`", *(microseconds(latest.get((name, method))) for name in names))


if __name__ == "__main__":
    main()
