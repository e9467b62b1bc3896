"""Small networks for tests, and the way to the real data sets."""

import os
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

from nodewise import Network

DATA = Path(os.environ.get("NODEWISE_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))


def real_data(name):
    """The path of a real data file. Skips the test where it is absent."""
    if not (DATA / name).exists():
        pytest.skip("the real data sets are not part of the project; set NODEWISE_DATA to their folder")
    return DATA / name


def from_edges(edges, lone=(), **options):
    ids = list(dict.fromkeys([*(node for edge in edges for node in edge[:2]), *lone]))
    adjacency = np.zeros((len(ids), len(ids)))
    for source, target, *weight in edges:
        adjacency[ids.index(source), ids.index(target)] = weight[0] if weight else 1
    return Network(adjacency, ids=ids, **options)


def planted(nodes=240, classes=3, degree=8, alike=0.85, signal=1.0, columns=6, seed=0):
    """(adjacency, features, truth): a share ``alike`` of the edges stays within a class."""
    rng = np.random.default_rng(seed)
    truth = np.arange(nodes) % classes
    source = rng.integers(nodes, size=nodes * degree // 2)
    shift = np.where(rng.random(len(source)) < alike, 0, rng.integers(1, classes, size=len(source)))
    target = rng.integers(nodes // classes, size=len(source)) * classes + (truth[source] + shift) % classes
    arcs = sp.coo_array((source != target, (source, target)), shape=(nodes, nodes)).tocsr()
    features = signal * np.eye(classes, columns)[truth] + rng.standard_normal((nodes, columns))
    return (arcs + arcs.T).astype(float), features, truth


def some_labels(truth, count, seed=0):
    return {int(node): truth[node] for node in np.random.default_rng(seed).permutation(len(truth))[:count]}
