"""The labels as steps. Their blocks are nodes x folds x columns."""

from dataclasses import dataclass

import numpy as np

from nodewise.compute.rows.partitions import scatter, within
from nodewise.compute.types import Array, Block
from nodewise.data import Network, Target
from nodewise.views.steps.step import Operation, Step, Supply


@dataclass(frozen=True)
class Labelled(Operation):
    """The labels that each fold sees, and zero elsewhere; or, without ``values``, a 1 for each of them."""

    values: bool

    def __call__(self, network: Network, /, *blocks: Block) -> Block:
        raise LookupError("the workspace was given no labels")


LABELS, SEEN = Step(Labelled(True)), Step(Labelled(False))


def supply_of(network: Network, target: Target, hidden: Array | None = None) -> Supply:
    """``hidden`` is labels x folds. Without it, one fold sees them all."""
    seen = (np.ones((len(target), 1), bool) if hidden is None else ~hidden)[..., None]

    def values(span: range) -> Array:
        some = target[here := within(target.nodes, span)]
        return scatter(span, some.nodes, some.matrix[:, None] * seen[here])

    def supply(step: Step) -> Block | None:
        if not isinstance(kind := step.operation, Labelled):
            return None
        return network.rows.map(values if kind.values else lambda span: scatter(span, target.nodes, seen))

    return supply
