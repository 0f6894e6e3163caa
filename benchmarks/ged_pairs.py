"""The speed of edit distances between pairs. One core, and no de-duplication, unless said."""

import operator
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import peers
from rdkit import Chem
from rdkit.Chem import rdRascalMCES
from workloads import (
    answers,
    duration,
    fastest,
    load,
    part,
    race,
    report,
    run_sections,
    sample,
    timed,
)

import graphalike as ga
from graphalike.distance.pairs import solve_pairs
from graphalike.graphs.perturb import perturb

Programs = dict[str, Path]
PLAIN = {"workers": 1, "deduplicate": False}


def each_pair(
    first: ga.GraphSet, second: ga.GraphSet, **options: object
) -> tuple[list, np.ndarray]:
    results = [timed(ga.ged, *pair, **options) for pair in zip(first, second, strict=True)]
    return [match for match, _ in results], np.array([seconds for _, seconds in results])


def proven(matches: list) -> str:
    return f"{np.mean([match.exact for match in matches]):.2%} proven"


def small(programs: Programs) -> None:
    for name in ("AIDS700nef", "LINUX"):
        test, train = (
            sample(part(load(name), "test"), 100, 0),
            sample(part(load(name), "train"), 300, 0),
        )
        table, seconds = fastest(partial(timed, ga.pairwise, test, train, **PLAIN))
        rows, columns = np.indices(table.shape).reshape(2, -1)
        others = {}
        for peer, program in programs.items():
            distances, took = fastest(partial(peers.pairs, program, test[rows], train[columns]))
            assert distances == table.distance.ravel().tolist()
            others[peer] = took / len(rows)
        few = [(test[i].to_networkx(), train[i].to_networkx()) for i in range(8)]
        took = [timed(nx.graph_edit_distance, *pair, node_match=operator.eq)[1] for pair in few]
        race(f"{name}, mean a pair", seconds / len(rows), {**others, "NetworkX": np.mean(took)})


def classic(_: Programs) -> None:
    test, train = (part(load("AIDS700nef"), name) for name in ("test", "train"))
    ga.ged("C", "N", method="vj")  # compiles them all
    for method in ("hungarian", "vj", "beam", "hed"):
        table, seconds = fastest(partial(timed, ga.pairwise, test, train, method=method, **PLAIN))
        report(f"AIDS700nef by {method}, mean a pair", duration(seconds / table.distance.size))


def ego_networks(_: Programs) -> None:
    test, train = (sample(part(load("IMDBMulti"), name), 5000, 0) for name in ("test", "train"))
    matches, seconds = each_pair(test, train, timeout=1)
    report("IMDBMulti, 5,000 pairs, 1 s each", proven(matches), f"mean {duration(seconds.mean())}")


def _published(nodes: int) -> tuple[ga.GraphSet, ga.GraphSet]:
    rows = [row for row in answers("aids42k_pairs") if int(row["nodes"]) == nodes]
    return tuple(load("aids42k")[[int(row[side]) for row in rows]] for side in ("id1", "id2"))


def molecules(programs: Programs) -> None:
    for nodes in (20, 25, 30):
        first, second = _published(nodes)
        matches, seconds = each_pair(first, second)
        others = {}
        if "BBB" in programs:
            runs = [
                peers.pairs(programs["BBB"], first[[i]], second[[i]], 10) for i in range(len(first))
            ]
            assert all(
                found in (None, [m.distance]) for (found, _), m in zip(runs, matches, strict=True)
            )
            others["BBB"] = np.median([took for _, took in runs])
        race(f"Molecules of {nodes} nodes, median", np.median(seconds), others)
        report("", proven(matches), f"slowest {duration(seconds.max())}")


def larger_molecules(_: Programs) -> None:
    for nodes, count in ((40, 100), (50, 30)):
        pairs = (sample(load("aids42k"), count, seed, nodes, nodes) for seed in (1, 2))
        matches, seconds = each_pair(*pairs)
        median = f"median {duration(np.median(seconds))}"
        report(f"{count} random pairs of {nodes} nodes, 10 s each", proven(matches), median)


def hurried(_: Programs) -> None:
    pairs = [sample(load("aids42k"), 200, seed, 25, 25) for seed in (3, 4)]
    truth = np.array([match.distance for match in each_pair(*pairs, timeout=None)[0]])
    matches, _ = each_pair(*pairs, timeout=0.005)
    error = np.mean([match.distance for match in matches] - truth)
    report("200 pairs of 25 nodes, 5 ms each", f"mean error {error:.3f}", proven(matches))
    for name in ("aids42k", "OpenSSL"):
        graphs = sample(load(name), 1000, 5, 50, 200)
        copies = ga.GraphSet(perturb(graphs.data, np.arange(1000), 5, seed=6, renumber=True))
        matches, seconds = each_pair(graphs, copies, timeout=0.1)
        found = np.mean([match.distance <= 5 for match in matches])
        work = f"{name}, 1,000 graphs of 50-200 nodes against 5 edits, 100 ms each"
        report(
            work,
            f"{found:.1%} at most 5",
            proven(matches),
            f"median {duration(np.median(seconds))}",
        )


def other_data(programs: Programs) -> None:
    uneven = ga.Costs(node_insert=0.7, node_delete=1.3, node_substitute=0.45, edge_substitute=0.3)
    dear = ga.Costs(node_substitute=3, edge_substitute=3)
    for name, most, costs, title in (
        ("QM9", 9, None, ""),
        ("MUV", 22, None, ""),
        ("NCI1", 22, None, ""),
        ("PROTEINS", 14, None, ""),
        ("OpenSSL", 30, None, ", directed"),
        ("MUV", 30, None, ""),
        ("MUV", 30, uneven, ", uneven costs"),
        ("MUV", 30, dear, ", substitutions at 3"),
    ):
        first, second = (sample(load(name), 100, seed, most * 2 // 3, most) for seed in (7, 8))
        each = np.arange(100)
        table, seconds = timed(solve_pairs, first.data, second.data, each, each, costs, workers=1)
        others = {}
        if "BBB" in programs and most < 30:
            distances, took = peers.pairs(programs["BBB"], first, second)
            assert distances == table.distance.tolist()
            others["BBB"] = took / 100
        race(
            f"{name}, {most * 2 // 3}-{most} nodes{title}, "
            f"mean ({table.exact.mean():.0%} proven in 1 s)",
            seconds / 100,
            others,
        )


def common_subgraphs(_: Programs) -> None:
    options = rdRascalMCES.RascalOptions()
    options.similarityThreshold, options.timeout = 0.0, 10
    options.completeAromaticRings = False
    library = sample(load("ZINC"), 60, 9)
    near = [hits[1].position for hits in ga.Index(load("ZINC")).search_many(library, k=2)]
    for title, others in (
        ("random", sample(load("ZINC"), 60, 10)),
        ("nearest", load("ZINC")[near]),
    ):
        times, larger = [], 0
        for smiles in zip(library.columns["smiles"], others.columns["smiles"], strict=True):
            pair = [Chem.MolFromSmiles(text) for text in smiles]
            common, ours = timed(ga.mcs, *map(ga.Graph, pair))
            _, converting = timed(ga.mcs, *pair)
            results, theirs = timed(rdRascalMCES.FindMCES, *pair, options)
            bonds = max((len(result.bondMatches()) for result in results), default=0)
            assert common.exact and bonds <= common.size
            times.append((ours, theirs, converting))
            larger += bonds < common.size
        for name, summary in (("median", np.median), ("mean", np.mean)):
            ours, theirs, converting = summary(times, axis=0)
            race(f"Common subgraph, 60 {title} ZINC pairs, {name}", ours, {"RASCAL": theirs})
        report("", f"mean from RDKit objects {duration(converting)}", f"ours is larger in {larger}")


def two_cores(_: Programs) -> None:
    graphs = sample(load("aids42k"), 250, 11, 10, 18)
    index, queries = ga.Index(load("aids42k")), sample(load("aids42k"), 100, 12)
    for work, call in (
        ("pairwise", lambda workers: ga.pairwise(graphs, workers=workers)),
        (
            "search_many within 9",
            lambda workers: index.search_many(queries, within=9, workers=workers),
        ),
    ):
        race(f"{work} on two cores", timed(call, 2)[1], {"one core": timed(call, 1)[1]})


if __name__ == "__main__":
    run_sections(
        __doc__,
        small,
        classic,
        ego_networks,
        molecules,
        larger_molecules,
        hurried,
        other_data,
        common_subgraphs,
        two_cores,
    )
