"""Running a trained network over many graphs or pairs, in blocks of like size."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from graphalike.blocks import map_blocks
from graphalike.learn.batches import Batch, Positions, Store
from graphalike.learn.networks.base import EMBEDDING, Network

# Nodes in a block, by device: a processor is fastest while a block fits in its cache.
BLOCK_NODES = {"cpu": 4_000, "cuda": 200_000}
# A pair's cost grows with the square of its size, and from here on that term is the larger.
QUADRATIC_NODES = 200
# Each thread needs Python's lock between two operations, so many would only queue for it.
MAX_WORKERS = 4


# glibc hands freed memory back to the system, and each block would fault it in again, unless it has
# once seen a chunk this large freed (see M_MMAP_THRESHOLD in mallopt(3)).
SEEN_BY_MALLOC = 30_000_000


@contextmanager
def one_thread() -> Iterator[None]:
    """PyTorch's threads meet after each operation, and ours are so short that this costs dearly.

    On a busy machine it makes them a hundred times slower. Cores take whole blocks instead.
    """
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@one_thread()
@torch.no_grad()
def score_pairs(
    network: Network,
    store: Store,
    pairs: Positions,
    advance: Callable[[float], None] = lambda _: None,
    workers: int = 1,
) -> NDArray[np.float32]:
    """The similarity of each pair (pairs, 2) of the store's graphs."""
    scores = np.empty(len(pairs), np.float32)
    if not len(pairs):
        return scores
    np.empty(SEEN_BY_MALLOC, np.uint8)
    pairs = store.ordered(pairs)
    encodings = torch.empty(0)
    for _, batch, x in _encode(network, store, np.flatnonzero(np.bincount(pairs.ravel()))):
        if not len(encodings):
            encodings = x.new_empty(len(store.nodes), x.shape[2])
        encodings[batch.rows] = x
    encodings[-1] = 0

    @torch.no_grad()
    def score(block: Positions) -> int:
        batch = store.batch(pairs[block].ravel())
        logits = network.compare(batch.gather(encodings), batch)
        scores[block] = network.similarity(logits).cpu().numpy()
        return len(block)

    threads = min(workers, MAX_WORKERS) if store.device.type == "cpu" else 1
    for done in map_blocks(score, _blocks(store, pairs[:, 0], graphs_each=2), threads):
        advance(done)
    if network.knows_distances and network.task == "ged":
        scores[store.keys[pairs[:, 0]] == store.keys[pairs[:, 1]]] = 1
    return scores


@one_thread()
@torch.no_grad()
def embed_graphs(network: Network, store: Store) -> NDArray[np.float32]:
    """A unit vector for each of the store's graphs."""
    vectors = np.empty((len(store.sizes), EMBEDDING), np.float32)
    for graphs, batch, x in _encode(network, store, np.arange(len(vectors))):
        vectors[graphs] = network.embed(x, batch).cpu().numpy()
    return vectors


def _encode(
    network: Network, store: Store, graphs: Positions
) -> Iterator[tuple[Positions, Batch, Tensor]]:
    for block in _blocks(store, graphs, graphs_each=1):
        batch = store.batch(graphs[block])
        yield graphs[block], batch, network.encode(batch.gather(store.nodes), batch)


def _blocks(store: Store, graphs: Positions, graphs_each: int) -> Iterator[Positions]:
    """Positions in `graphs`, from the largest graph down."""
    sizes = store.sizes[graphs]
    order = np.argsort(-sizes, kind="stable")
    while len(order):
        width = max(int(sizes[order[0]]), 1)
        cost = graphs_each * width * max(1, width / QUADRATIC_NODES)
        block = order[: max(1, int(BLOCK_NODES[store.device.type] / cost))]
        if width > QUADRATIC_NODES:
            block = block[2 * sizes[block] >= width]
        yield block
        order = order[len(block) :]
