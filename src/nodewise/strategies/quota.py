"""Each group's fair share of the labels. The groups are components, or strata of degree."""

import numpy as np

from nodewise.compute.types import Array

_STRATA = 5


def degree_strata(degree: Array) -> Array:
    """Each node's quintile. Nodes of one degree stay together."""
    cuts = np.unique(np.quantile(degree, np.arange(1, _STRATA) / _STRATA, method="lower"))
    return np.searchsorted(cuts, degree)


class Quota:
    """Keeps the last picks of a batch for groups that would otherwise fall short.

    A group is owed its share of all labels, old and new: rounded down or, if ``exact``, so that they add up.
    """

    def __init__(
        self, group: Array, labelled: Array, candidates: Array, count: int, exact: bool = False
    ) -> None:
        self.group, self.left = group, count
        self.sizes = np.bincount(group)
        due = self.sizes * (len(labelled) + count) / len(group)
        share = (np.diff(np.floor(due.cumsum() + 0.5), prepend=0) if exact else due).astype(np.int64)
        have, on_offer = (np.bincount(group[nodes], minlength=len(share)) for nodes in (labelled, candidates))
        self.owed = np.clip(share - have, 0, on_offer)
        self._debt = int(self.owed.sum())

    def reserve(self, candidates: Array) -> Array:
        """From candidates in order of preference, enough to pay each debt with some choice."""
        wanted = candidates[self.owed[self.group[candidates]] > 0]
        wanted = wanted[np.argsort(self.group[wanted], kind="stable")]
        home = self.group[wanted]
        reserved: Array = wanted[
            np.arange(len(wanted)) - np.searchsorted(home, home) < 2 * self.owed[home] + 3
        ]
        return reserved

    @property
    def binding(self) -> bool:
        return self._debt >= self.left

    def allowed(self, nodes: Array) -> Array:
        mask: Array = self.owed[self.group[nodes]] > 0 if self.binding else np.ones(len(nodes), bool)
        return mask

    def take(self, node: int) -> None:
        self.left -= 1
        if self.owed[self.group[node]]:
            self.owed[self.group[node]] -= 1
            self._debt -= 1
