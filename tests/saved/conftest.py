import numpy as np
import pandas as pd
import pytest
from graphs import planted

import nodewise as nw


class World:
    """A network of 600 nodes with a number, a category and a text, and each kind of target."""

    def __init__(self, seed=0):
        rng = np.random.default_rng(seed)
        order = rng.permutation(600)
        adjacency, numbers, truth = planted(nodes=600, alike=0.75, signal=1.3, columns=3, seed=seed)
        self.adjacency, numbers, truth = adjacency[order][:, order], numbers[order], truth[order]
        self.table = pd.DataFrame(numbers, columns=["age", "spend", "visits"])
        self.table["plan"] = np.array(["free", "plus", "pro"])[
            np.where(rng.random(600) < 0.3, truth, rng.integers(3, size=600))
        ]
        self.table["note"] = [
            " ".join(f"word{w}" for w in rng.integers(40, size=6) + 8 * code) for code in truth
        ]
        self.ids = np.array([f"n{node}" for node in range(600)], object)
        self.truth = {
            "classes": np.array(["red", "green", "blue"])[truth].tolist(),
            "numbers": (10 * truth + 3 * numbers[:, 2] + rng.standard_normal(600)).tolist(),
            "tags": [
                [f"t{code}", *["old"] * bool(age > 0.5)]
                for code, age in zip(truth, numbers[:, 0], strict=True)
            ],
        }

    def network(self, nodes=slice(None), table=None):
        rows = (self.table if table is None else table).iloc[nodes].reset_index(drop=True)
        return nw.Network(self.adjacency[nodes][:, nodes], rows, self.ids[nodes])

    def labels(self, kind="classes", nodes=range(200)):
        return {self.ids[node]: self.truth[kind][node] for node in nodes}

    def fit(self, kind="classes", count=600, **options):
        job = nw.regress if kind == "numbers" else nw.classify
        return job(self.network(slice(count)), self.labels(kind), **options)


@pytest.fixture(scope="session")
def world():
    return World()


@pytest.fixture(scope="session")
def elsewhere():
    """Other nodes of the same kind, with the same ids."""
    return World(seed=1)


@pytest.fixture(scope="session")
def model(world):
    """Of the first 500 nodes."""
    return world.fit(count=500, precision=0.9, coverage=0.9).model
