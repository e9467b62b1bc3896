"""Labelled graphs: the panel's real ones, stored one to an ``.npz`` file, and a synthetic one of any size."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

import nodewise as nw
from benchmarks.harness import data_folder

_CSR_PARTS = ("data", "indices", "indptr")


@dataclass
class Graph:
    name: str
    adjacency: sp.csr_array
    features: sp.csr_array | np.ndarray | None
    truth: np.ndarray
    """Each node's class from 0, or -1 where nobody knows it."""
    splits: dict[str, np.ndarray]
    """Masks with a row a run: the labelled nodes of "many", "few" and "published", and the last's "test"."""

    @property
    def class_count(self):
        return int(self.truth.max()) + 1

    def network(self):
        return nw.Network(self.adjacency, self.features)

    def labels(self, nodes):
        nodes = np.asarray(nodes, int)
        return dict(zip(nodes.tolist(), self.truth[nodes].tolist(), strict=True))

    def runs(self, split):
        """The labelled nodes and the test nodes of each run."""
        given = self.splits[split]
        tested = self.splits["test"] if split == "published" else ~given & (self.truth >= 0)
        return [(np.flatnonzero(a), np.flatnonzero(b)) for a, b in zip(given, tested, strict=True)]

    def accuracy(self, answers, nodes):
        """The percentage of ``nodes`` that are right in ``answers``, which has a class for every node."""
        return 100 * np.mean(np.asarray(answers)[nodes] == self.truth[nodes])

    def save(self, folder):
        arrays = {"truth": self.truth} | {f"split_{name}": masks for name, masks in self.splits.items()}
        for name in ("adjacency", "features"):
            if getattr(self, name) is not None:
                matrix = sp.csr_array(getattr(self, name))
                arrays |= {f"{name}_{part}": getattr(matrix, part) for part in (*_CSR_PARTS, "shape")}
        np.savez_compressed(folder / f"{self.name}.npz", **arrays)

    @staticmethod
    def load(path):
        with np.load(path) as file:
            arrays = dict(file)
        adjacency, features = (
            sp.csr_array(tuple(arrays[f"{name}_{part}"] for part in _CSR_PARTS), tuple(shape))
            if (shape := arrays.get(f"{name}_shape")) is not None
            else None
            for name in ("adjacency", "features")
        )
        splits = {key.removeprefix("split_"): arrays[key] for key in arrays if key.startswith("split_")}
        return Graph(path.stem, adjacency, features, arrays["truth"], splits)


def graph(name):
    """One graph of the panel."""
    return Graph.load(data_folder("panel") / f"{name}.npz")


def panel_names(split="many"):
    """The panel's graphs that have this split."""
    paths = sorted(data_folder("panel").glob("*.npz"))
    return [path.stem for path in paths if f"split_{split}" in np.load(path)]


def synthetic(nodes, degree=20, classes=8, columns=64, seed=0):
    """A degree-corrected block model with weak Gaussian features. Its split "few" labels 1% of the nodes."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(classes, size=nodes)
    adjacency = _block_model(truth, classes, nodes * degree // 2, rng)
    means = np.float32(rng.normal(0, 1.2 / np.sqrt(columns), (classes, columns)))
    features = rng.standard_normal((nodes, columns), np.float32)
    features += means[truth]
    return Graph(f"synthetic-{nodes}", adjacency, features, truth, {"few": rng.random((1, nodes)) < 0.01})


def _block_model(truth, classes, edges, rng, loyalty=0.3):
    """A share ``loyalty`` of the edges keep to one class, and the others join two at random."""
    size = len(truth)
    # The nodes lie on a line, class by class, each as long as its heavy-tailed expected degree.
    line = np.argsort(truth, kind="stable").astype(np.int32)
    ends = np.cumsum(1 + rng.pareto(2, size))
    borders = np.append(0, ends[np.bincount(truth).cumsum() - 1])
    first = rng.integers(classes, size=edges)
    loyal = rng.random(edges) < loyalty
    second = np.where(loyal, first, rng.integers(classes, size=edges))
    rows, columns = (
        line.take(ends.searchsorted(rng.uniform(borders[side], borders[side + 1])), mode="clip")
        for side in (first, second)
    )
    return simple_graph(rows, columns, size)


def simple_graph(rows, columns, size):
    """The adjacency of these edges without directions, repeats or loops."""
    arcs = sp.csr_array((rows != columns, (rows, columns)), (size, size))
    return (arcs + arcs.T).astype(np.float32)
