"""Each component's fair share of the labels."""

import numpy as np

from nodewise.compute.types import Array


class Quota:
    """Keeps the last picks of a batch for components that would otherwise fall short.

    A component is owed its share of all labels, old and new, rounded down.
    """

    def __init__(self, component: Array, labelled: Array, candidates: Array, count: int) -> None:
        self.component, self.left = component, count
        self.sizes = np.bincount(component)
        share = self.sizes * (len(labelled) + count) // len(component)
        have, on_offer = (
            np.bincount(component[nodes], minlength=len(share)) for nodes in (labelled, candidates)
        )
        self.owed = np.clip(share - have, 0, on_offer)
        self._debt = int(self.owed.sum())

    def reserve(self, candidates: Array) -> Array:
        """From candidates in order of preference, enough to pay each debt with some choice."""
        wanted = candidates[self.owed[self.component[candidates]] > 0]
        wanted = wanted[np.argsort(self.component[wanted], kind="stable")]
        home = self.component[wanted]
        reserved: Array = wanted[
            np.arange(len(wanted)) - np.searchsorted(home, home) < 2 * self.owed[home] + 3
        ]
        return reserved

    @property
    def binding(self) -> bool:
        return self._debt >= self.left

    def allowed(self, nodes: Array) -> Array:
        mask: Array = self.owed[self.component[nodes]] > 0 if self.binding else np.ones(len(nodes), bool)
        return mask

    def take(self, node: int) -> None:
        self.left -= 1
        if self.owed[self.component[node]]:
            self.owed[self.component[node]] -= 1
            self._debt -= 1
