"""Find another build of an OpenSSL function among 100, and among 10,000, other functions' builds.

    python benchmarks/function_search.py MODEL [--queries 100]

MODEL comes from model_accuracy.py, whose test functions give the queries. The build to be found is
never an exact copy of the query. Every method goes through `Index.search`.
"""

import argparse
import time
from typing import Any

import numpy as np
from model_accuracy import contents, function_set

import graphalike as ga
from graphalike import metrics
from graphalike.learn.lessons import group_pairs

# An answer that is not among this many hits counts as not found.
HITS = 100


def outcome(hits: ga.Hits, name: str, answer: int) -> list[float]:
    """Recall@1 and the reciprocal rank; a tie counts as its mean."""
    kept = [hit for hit in hits if hit.position == answer or hit.name != name]
    positions = [hit.position for hit in kept]
    if answer not in positions:
        return [0, 0]
    scores = [-hit.distance if hit.score is None else hit.score for hit in kept]
    return list(metrics.retrieval_metrics([scores], [positions.index(answer)]).values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--queries", type=int, default=100)
    arguments = parser.parse_args()
    methods: dict[str, dict[str, Any]] = {
        "model": {"by": ga.load_model(arguments.model)},
        "ged": {"by": "ged"},
        "dress": {"by": "dress"},
    }
    rng, (train, test) = np.random.default_rng(0), function_set("OpenSSL")
    names = np.array(list(test.names))
    pairs, same = group_pairs(np.unique(names, return_inverse=True)[1], np.arange(len(test)), rng)
    pairs = pairs[(same > 0) & np.not_equal(*contents(test)[pairs].T)]
    pairs = rng.permutation(pairs)[: arguments.queries]
    # There are too few test graphs, so training graphs make up the number. The query's other builds
    # are in the index too, and are passed over.
    filling = train[rng.permutation(len(train))[: 10_025 - len(test)]]
    large = ga.Index([test, filling])

    for method, options in methods.items():
        few, many, seconds, rng = [], [], 0.0, np.random.default_rng(1)
        large.search(test[0], k=1, **options)
        for query, answer in pairs:
            others = rng.choice(np.flatnonzero(names != names[query]), 100, replace=False)
            hits = ga.Index(test[[*others, answer]]).search(test[query], k=HITS, **options)
            few.append(outcome(hits, names[query], len(others)))
            started = time.process_time()
            many.append(outcome(large.search(test[query], k=HITS, **options), names[query], answer))
            seconds += time.process_time() - started
        print(
            f"{method}: recall@1 and MRR among 100 {np.mean(few, axis=0).round(3)}, among 10,000 "
            f"{np.mean(many, axis=0).round(3)} in {seconds / len(pairs):.3f} s of CPU a query",
            flush=True,
        )


if __name__ == "__main__":
    main()
