"""Saved steps, run on a network that may have gained, lost or reordered nodes."""

from dataclasses import dataclass

import numpy as np

from nodewise.compute.rows.partitions import as_signs, random_bits
from nodewise.compute.types import Array, Block
from nodewise.data import Network, Target
from nodewise.methods.base import Predictor, Setting
from nodewise.views.steps.labels import supply_of
from nodewise.views.steps.operations import Known, Placed, Signs
from nodewise.views.steps.step import Step, Supply, Workspace


@dataclass(frozen=True, eq=False)
class Program(Predictor):
    calibrated = True

    steps: Step
    labels: Target
    places: Array
    """Each node's position in the fitted network, or -1."""
    unknown: Array
    held_out: Array
    parameters: Setting
    hedge: float
    beyond: Supply | None = None
    """If the network is a part of a larger one, the blocks that only the whole can give."""

    @property
    def prior(self) -> Array:
        return self.unknown

    def informed(self, network: Network) -> Block | None:
        return None if self.beyond is None else self.places >= 0

    def predict(self, network: Network) -> Block:
        return Workspace(network, self._supply(network))[self.steps]

    def _supply(self, network: Network) -> Supply:
        places, rows, of_labels = self.places, network.rows, supply_of(network, self.labels)

        def supply(step: Step) -> Block | None:
            match step.operation:
                case Known():
                    return rows.map(lambda _, old: (old[:, None] >= 0).astype(np.float32), places)
                case Placed(nodes, values):
                    return rows.map(lambda _, old: _rows_of(old, nodes, values), places)
                case Signs(width, seed):
                    keys = np.where(places >= 0, places, places.max() + np.cumsum(places < 0))
                    if not np.array_equal(keys, np.arange(len(keys))):
                        bits = random_bits(range(keys.max() + 1), width, seed)[keys]
                        return rows.map(lambda _, part: as_signs(part, width), bits)
            whole = self.beyond and self.beyond(step)
            return of_labels(step) if whole is None else whole

        return supply


def _rows_of(wanted: Array, nodes: Array, values: Array) -> Array:
    if not len(nodes):
        return np.zeros((len(wanted), *values.shape[1:]), np.float32)
    at = np.searchsorted(nodes, wanted).clip(max=len(nodes) - 1)
    found: Array = values[at].astype(np.float32)
    found[nodes[at] != wanted] = 0
    return found
