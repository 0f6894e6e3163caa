"""What a GPU needs of a network, checked without one."""

import numpy as np
import pytest
import torch
from learning import builds, molecules

import graphalike as ga
from graphalike.learn.batches import Store
from graphalike.learn.lessons import Classification, Regression
from graphalike.learn.networks import NETWORKS
from graphalike.learn.vocabulary import Vocabulary

ARCHITECTURES = {name: ga.Architecture(name) for name in NETWORKS}
ARCHITECTURES["performer"] = ga.Architecture("gfm", "performer")


@pytest.mark.parametrize("task", ["ged", "groups"])
@pytest.mark.parametrize("name", ARCHITECTURES)
def test_a_step_stays_on_its_device_and_reads_no_value(name, task):
    """Meta tensors have no values, and do not mix with the processor's."""
    device, data = torch.device("meta"), (molecules if task == "ged" else builds)(range(8)).data
    kind = NETWORKS[ARCHITECTURES[name].name]
    vocabulary = Vocabulary.of(data, kind.reads_shells)
    network = kind(kind.complete(ARCHITECTURES[name]), vocabulary, task).to(device)
    store = Store(vocabulary.read(data), vocabulary.relations, device)
    # Walks are worked out from the arcs' values, once, before any step is replayed.
    on_cpu = Store(vocabulary.read(data), vocabulary.relations, torch.device("cpu"))
    store.derived = lambda compute: on_cpu.derived(compute).to(device)
    batch = store.batch(np.arange(8))
    if task == "ged":
        lesson = Regression(data, None, None)
    else:
        lesson = Classification(data, None, np.arange(len(data)) // 4, None, device)
    lesson.loss(network, batch, torch.ones(4, device=device)).backward()
    assert {x.grad.device for x in network.parameters() if x.grad is not None} == {device}
