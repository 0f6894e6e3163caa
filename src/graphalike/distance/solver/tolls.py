"""One graph's half of the relaxation: the tolls on its arcs. Both halves run this same code.

Lanes always run along contiguous rows, so data that is wanted along the other axis is transposed.
"""

import numpy as np

from graphalike.distance.solver.state import Side, Tolls
from graphalike.jit import step
from graphalike.native.buffers import fill, padded, transpose
from graphalike.native.lanes import SINGLES, maximum, singles, store
from graphalike.native.structs import Arena, SingleGrid, allot

OVERSHOOT = 1.8
STRUCK = -1000.0
# Values stop just short of 0, since processors are slow on the denormal numbers next to it.
LEAST = 1e-12


@step
def measure(tolls: Tolls, side: Side, nodes: int) -> None:
    tolls.nodes, tolls.span = nodes, padded(nodes, SINGLES)
    tolls.links, tolls.half = side.links, padded(side.links, SINGLES)
    tolls.tail, tolls.head = side.tail, side.head


@step
def allot_scratch(arena: Arena, ours: Tolls, theirs: Tolls) -> None:
    ours.degree = allot(arena, np.float32, ours.span)
    ours.price_step = allot(arena, np.float32, ours.span)
    ours.safe_toll = allot(arena, np.float32, (2 * ours.half, theirs.span))
    ours.flow = allot(arena, np.float32, (2 * ours.half, theirs.span))
    ours.across = allot(arena, np.float32, (theirs.span, 2 * ours.half))
    ours.pairs = allot(arena, np.float32, (theirs.half, 2 * ours.half))
    ours.next_share = allot(arena, np.float32, (ours.span, theirs.span))


@step
def step_tolls(ours: Tolls, theirs: Tolls, rate: float) -> None:
    links, half, tails, heads = ours.links, ours.half, ours.tail, ours.head
    tolls, flows, shares = ours.toll, ours.flow, ours.next_share
    for v in range(0, theirs.span, SINGLES):
        pace = rate / (singles(theirs.degree, v) + 1.0)
        for link in range(links):
            for arc, node in ((link, tails[link]), (half + link, heads[link])):
                toll, excess = (
                    singles(tolls[arc], v),
                    singles(flows[arc], v) - singles(shares[node], v),
                )
                change = maximum(toll + pace * excess, LEAST) - toll
                store(tolls[arc], v, toll + OVERSHOOT * change)


@step
def sum_income(ours: Tolls, theirs: Tolls, tolls: SingleGrid) -> None:
    links, half, tails, heads, income = ours.links, ours.half, ours.tail, ours.head, ours.income
    fill(income[0], ours.nodes * theirs.span, 0.0)
    for v in range(0, theirs.span, SINGLES):
        for link in range(links):
            for arc, node in ((link, tails[link]), (half + link, heads[link])):
                store(income[node], v, singles(income[node], v) + singles(tolls[arc], v))


@step
def charge(ours: Tolls, theirs: Tolls, tolls: SingleGrid) -> None:
    """Write to `ours.pairs` the two tolls that our side takes from each pair of links."""
    half, across, pairs = ours.half, ours.across, ours.pairs
    links, tails, heads = theirs.links, theirs.tail, theirs.head
    transpose(tolls[0], theirs.span, across[0], 2 * half, 2 * half, theirs.span)
    for arc in range(0, half, SINGLES):
        for link in range(links):
            tail, head = across[tails[link]], across[heads[link]]
            store(pairs[link], arc, singles(tail, arc) + singles(head, half + arc))
            store(pairs[link], half + arc, singles(tail, half + arc) + singles(head, arc))


@step
def transpose_pairs(ours: Tolls, theirs: Tolls, target: SingleGrid) -> None:
    """Lay `ours.pairs` out as the other side does: links in the same direction, then opposed."""
    for block in range(2):
        source, place = ours.pairs[0] + block * ours.half, target[0] + block * theirs.half
        transpose(source, 2 * ours.half, place, 2 * theirs.half, theirs.half, ours.half)


@step
def gather_flow(ours: Tolls, theirs: Tolls, largest: bool) -> None:
    """Write to `ours.flow` the sum, or the largest, of the `pairs` that pay each toll."""
    half, across, pairs = ours.half, ours.across, ours.pairs
    links, tails, heads = theirs.links, theirs.tail, theirs.head
    fill(across[0], theirs.span * 2 * half, STRUCK if largest else 0.0)
    for arc in range(0, 2 * half, SINGLES):
        opposite = arc + half if arc < half else arc - half
        for link in range(links):
            value = singles(pairs[link], arc)
            for place in (across[tails[link]] + arc, across[heads[link]] + opposite):
                known = singles(place, 0)
                store(place, 0, maximum(known, value) if largest else known + value)
    transpose(across[0], 2 * half, ours.flow[0], theirs.span, theirs.span, 2 * half)


@step
def cover(ours: Tolls, theirs: Tolls) -> None:
    """Each pair pays two of our tolls, so each of them covers half of what the pair still gains."""
    gather_flow(ours, theirs, True)
    for i in range(0, 2 * ours.half * theirs.span, SINGLES):
        toll = singles(ours.toll[0], i) + 0.5 * singles(ours.flow[0], i)
        store(ours.safe_toll[0], i, maximum(toll, 0.0))
