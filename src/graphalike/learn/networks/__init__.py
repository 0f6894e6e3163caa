"""The networks that can be trained, by name."""

from graphalike.errors import GraphalikeError
from graphalike.learn.architecture import Architecture
from graphalike.learn.attention import ATTENTIONS
from graphalike.learn.networks.aligned import Aligned
from graphalike.learn.networks.base import Network
from graphalike.learn.networks.baselines import BASELINES
from graphalike.learn.networks.gfm import GraphFusion

NETWORKS: dict[str, type[Network]] = {"aligned": Aligned, "gfm": GraphFusion, **BASELINES}


def network_class(architecture: Architecture) -> type[Network]:
    for what, name, known in [
        ("architecture", architecture.name, [*NETWORKS]),
        ("attention", architecture.attention, [*ATTENTIONS]),
    ]:
        if name not in known:
            raise GraphalikeError(f"There is no {what} {name!r}. Choose from {', '.join(known)}.")
    return NETWORKS[architecture.name]
