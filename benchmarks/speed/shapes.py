"""Every public function on awkward networks, at two sizes, to find what grows faster than its job.

python -m benchmarks.speed.shapes [SHAPE...]
"""

import sys

import numpy as np
import scipy.sparse as sp

import nodewise as nw
from benchmarks.harness import isolated, print_table, timed


def blocks(size, classes=4, alike=0.7):
    rng, truth = np.random.default_rng(1), np.arange(size) % classes
    source = rng.integers(size, size=4 * size)
    kin = rng.integers(size // classes, size=len(source)) * classes + truth[source]
    target = np.where(rng.random(len(source)) < alike, kin, rng.integers(size, size=len(source)))
    return sp.coo_array((np.ones(len(source)), (source, target)), shape=(size, size)), truth


def path(size):
    return sp.eye_array(size, k=1), None, np.arange(size) * 40 // size % 4, 0.01


def grid(size):
    side = int(size**0.5)
    line, cell = sp.eye_array(side, k=1), np.arange(side) * 4 // side
    return sp.kronsum(line, line), None, (cell[:, None] + cell).ravel() % 4, 0.01


def hub(size):
    adjacency, truth = blocks(size)
    return (
        adjacency
        + sp.coo_array((np.ones(size), (np.zeros(size, int), np.arange(size))), shape=adjacency.shape),
        None,
        truth,
        0.01,
    )


def small_components(size):
    truth = np.arange(3 * size) // 3 % 4
    features = np.eye(4)[truth] + np.random.default_rng(1).standard_normal((3 * size, 4))
    return sp.kron(sp.eye_array(size), np.ones((3, 3))), features, truth, 0.01


def many_classes(size):
    adjacency, truth = blocks(size // 4, classes=1000, alike=0.9)
    return adjacency, None, truth, 0.3


def wide_text(size):
    (adjacency, truth), rng = blocks(size), np.random.default_rng(1)
    rows = np.repeat(np.arange(size), 30)
    words = (
        rng.zipf(1.2, len(rows)) * 4
        + np.where(rng.random(len(rows)) < 0.1, truth[rows], rng.integers(4, size=len(rows)))
    ) % 100_000
    return adjacency, sp.coo_array((np.ones(len(rows)), (rows, words)), shape=(size, 100_000)), truth, 0.01


def half_labelled(size):
    adjacency, truth = blocks(size, alike=0.4)
    return adjacency, np.eye(4, 16)[truth] + np.random.default_rng(1).standard_normal((size, 16)), truth, 0.5


def measure(shape, size, only=None):
    for method in ("auto", "ctk-a"):  # loads the kernels
        nw.classify(nw.Network(blocks(2000)[0]), dict(enumerate(np.arange(200) % 4)), method)
    adjacency, features, truth, share = shape(size)
    labelled = np.random.default_rng(2).random(len(truth)) < share
    labels = {int(node): int(truth[node]) for node in np.flatnonzero(labelled)}
    prediction, first = timed(lambda: nw.classify(nw.Network(adjacency, features), labels))
    network = prediction.network
    works = {
        "ctk-a": lambda: nw.classify(network, labels, "ctk-a"),
        "suggest": lambda: nw.suggest(network, 100, labels, prediction=prediction),
        "audit": lambda: nw.audit(network, labels, prediction=prediction),
        "explain": lambda: nw.explain(network, labels, int(np.argmin(labelled)), prediction=prediction),
        "diagnose": lambda: nw.diagnose(network, labels),
    }
    row = {
        "shape": shape.__name__.replace("_", " "),
        "nodes": f"{len(truth):,}",
        "%": 100 * np.mean((prediction.labels == truth)[~labelled]),
    }
    return row | {"classify": first} | {name: timed(works[name])[1] for name in only or works}


def main():
    shapes = [path, grid, hub, small_components, many_classes, wide_text, half_labelled]
    rows = []
    for shape in (shape for shape in shapes if shape.__name__ in sys.argv or not sys.argv[1:]):
        for size in (10_000, 100_000):
            row, peak = isolated(measure, shape, size)
            rows.append(row | {"GB": peak})
            print(rows[-1], file=sys.stderr, flush=True)
    print_table(rows)


if __name__ == "__main__":
    main()
