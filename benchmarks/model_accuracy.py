"""Train models and measure them on the test graphs of the public sets.

    python benchmarks/model_accuracy.py AIDS700nef:aligned:0:4e5 OpenSSL-50:gfm:0:3e4

Each run is SET:MODEL:SEED:PAIRS, and prints one line of JSON. With --jobs, several share one GPU.
For edit distance, a quarter of the training graphs are held out, or a twentieth if the model's name
ends in `+most`. Only `aligned` trains on edited copies, or a model whose name ends in `+copies`.
"""

import argparse
import json
import os
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import graphalike as ga
from graphalike import metrics
from graphalike.learn.lessons import group_pairs

DATA = Path(os.environ["GRAPHALIKE_DATA"]) / "data"
FUNCTIONS = {
    "OpenSSL": "cfg-openssl/OpenSSL_6ACFG_min3_max200.tar.xz",
    "FFmpeg": "cfg-ffmpeg/ffmpeg_6ACFG_min50_max200_O1-O3.tar.xz",
}
MODELS = {
    "aligned": ga.Architecture(),
    "gfm": ga.Architecture("gfm"),
    "performer": ga.Architecture("gfm", "performer"),
    "no-fusion": ga.Architecture("gfm", fusion=False),
    "no-graph-level": ga.Architecture("gfm", graph_level=False),
    "no-node-level": ga.Architecture("gfm", node_level=False),
}
TEST_PAIRS = 10_000
LABEL_SECONDS = 0.2
LOADING = threading.Lock()


class Regression(NamedTuple):
    train: ga.GraphSet
    test: ga.GraphSet
    similarity: NDArray[np.float64]
    distance: NDArray[np.float64]
    proven: float


@cache
def regression_set(name: str) -> Regression:
    """With the published distances; for IMDBMulti, which has none, with the solver's."""
    graphs = ga.read(DATA / name / f"{name}.tar.gz", "type" if name == "AIDS700nef" else None)
    files = graphs.columns["file"]
    by_number = np.argsort([int(name) for name in graphs.names])
    train, test = (graphs[[g for g in by_number if part in files[g]]] for part in ("train", "test"))
    if name == "IMDBMulti":
        table = ga.pairwise(test, train, timeout=LABEL_SECONDS)
        return Regression(train, test, table.similarity, table.distance, float(table.exact.mean()))
    distance = np.load(DATA / name / "ged.npz")["test_train"]
    mean_nodes = np.add.outer(test.data.node_counts, train.data.node_counts) / 2
    return Regression(train, test, np.exp(-distance / mean_nodes), distance, 1.0)


@cache
def function_set(name: str) -> tuple[ga.GraphSet, ga.GraphSet]:
    """The graphs of nine tenths of the function names, and of the tenth that is for testing."""
    graphs = ga.read(DATA / FUNCTIONS[name], node_features="features")
    names, function_of = np.unique(list(graphs.names), return_inverse=True)
    tested = np.random.default_rng(0).permutation(len(names))[function_of] < len(names) // 10
    return graphs[~tested], graphs[tested]


def contents(graphs: ga.GraphSet) -> NDArray[np.int64]:
    """A number for each graph, equal where edges and features are."""
    seen: dict[bytes, int] = {}
    records = (g.data.edges.tobytes() + g.data.node_features.tobytes() for g in graphs)
    return np.array([seen.setdefault(record, len(seen)) for record in records])


def test_regression(model: ga.Model, data: Regression) -> dict[str, float]:
    scores, unseen = model.score(data.test, data.train), data.distance.min(axis=1) > 0
    return {
        "mse": metrics.mse(scores, data.similarity),
        "spearman": metrics.spearman(scores, data.similarity),
        "p@10": metrics.precision_at(10, scores, data.similarity),
        "unseen mse": metrics.mse(scores[unseen], data.similarity[unseen]),
        "unseen p@10": metrics.precision_at(10, scores[unseen], data.similarity[unseen]),
        "labels proven": data.proven,
    }


def test_functions(model: ga.Model, test: ga.GraphSet) -> dict[str, float]:
    """Every test graph gets as many positive as negative partners, the same in every run."""
    function_of = np.unique(list(test.names), return_inverse=True)[1]
    rounds = -(-TEST_PAIRS // (2 * len(test)))
    pairs, same = group_pairs(function_of, np.arange(len(test)), np.random.default_rng(0), rounds)
    scores = model.score_pairs(test[pairs[:, 0]], test[pairs[:, 1]])
    processors = [next((p for p in ("arm", "mips") if p in f), "x86") for f in test.columns["file"]]
    distinct, across = (np.not_equal(*np.array(x)[pairs].T) for x in (contents(test), processors))
    parts = {"auc": same >= 0, "auc, no identical pairs": distinct}
    parts["auc, across architectures"] = across
    return {name: metrics.auc(scores[x], same[x]) for name, x in parts.items() if x.any()}


def run(spec: str, models: Path | None = None, **options: Any) -> dict[str, Any]:
    """SET is AIDS700nef, LINUX, IMDBMulti, or OpenSSL-N or FFmpeg-N for graphs of N nodes up."""
    set_name, model_name, seed = spec.split(":")
    name, _, fewest = set_name.partition("-")
    model_name, _, variant = model_name.partition("+")
    options = {"architecture": MODELS[model_name], "seed": int(seed), **options}
    if name in FUNCTIONS:
        train, test = loaded(function_set, name)
        train = train[train.data.node_counts >= int(fewest)]
        model = ga.train(train, groups="name", validation=1 / 9, **options)
        results = {
            f"[{nodes},200]": test_functions(model, test[test.data.node_counts >= nodes])
            for nodes in (3, 20, 50)
            if nodes >= int(fewest)
        }
    else:
        data = loaded(regression_set, name)
        edited = model_name == "aligned" or variant == "copies"
        held_out = 0.05 if variant == "most" else 0.25
        model = ga.train(data.train, validation=held_out, edited_copies=edited, **options)
        results = test_regression(model, data)
    if models:
        model.save(models / f"{spec.replace(':', '_')}.safetensors")
    return {"run": spec, "test": results, "training": model.report}


def loaded(load: Callable[[str], Any], name: str) -> Any:
    with LOADING:
        return load(name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", metavar="SET:MODEL:SEED:PAIRS")
    parser.add_argument("--jobs", type=int, default=1, help="trainings at a time")
    parser.add_argument("--models", type=Path, help="a folder to keep the models in")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", ga.OutOfRangeWarning)

    def report(spec: str) -> None:
        name, _, pairs = spec.rpartition(":")
        result = run(name, arguments.models, minutes=None, max_pairs=int(float(pairs)))
        print(json.dumps(result | {"run": spec}), flush=True)

    with ThreadPoolExecutor(arguments.jobs) as pool:
        list(pool.map(report, arguments.runs))


if __name__ == "__main__":
    main()
