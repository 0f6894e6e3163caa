"""The published networks that the Graph Fusion Model is compared with.

Shapes: P pairs, so 2P graphs, of n nodes after padding, with d numbers a node.
"""

from graphalike.learn.networks.base import Network
from graphalike.learn.networks.baselines.gmn import Gmn
from graphalike.learn.networks.baselines.graphsim import GraphSim
from graphalike.learn.networks.baselines.h2mn import H2mn, H2mnOnWalks
from graphalike.learn.networks.baselines.hgmn import Hgmn
from graphalike.learn.networks.baselines.simgnn import SimGnn

BASELINES: dict[str, type[Network]] = {
    "simgnn": SimGnn,
    "gmn": Gmn,
    "graphsim": GraphSim,
    "hgmn": Hgmn,
    "h2mn-rw": H2mnOnWalks,
    "h2mn-ne": H2mn,
}
