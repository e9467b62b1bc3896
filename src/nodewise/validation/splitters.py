"""Which labels each fold hides. All validation goes through a ``Splitter``."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Origin, Target

ENOUGH_TESTED = 2000
"""Held-out labels. Past this, more folds cost more than they tell."""
_ENOUGH_TO_TUNE, _ENOUGH_A_STRATUM = 1500, 50
_LATEST_SHARE = 0.5
"""Forward in time, the share of the labels that is tested."""


class Folds(NamedTuple):
    """Two masks of labels x folds. A label is tested at most once, and only where it is hidden."""

    hidden: Array
    tested: Array

    @property
    def size(self) -> int:
        return int(self.hidden.shape[1])

    def some(self, folds: slice) -> "Folds":
        return Folds(self.hidden[:, folds], self.tested[:, folds])

    def enough(self, target: Target) -> int:
        """How many of the folds it takes to judge a model, in its rarest stratum too.

        Where even the average stratum is too small to be judged, only the total counts.
        """
        typical = target.origins != Origin.SUGGESTED
        all_small = len(target) < _ENOUGH_A_STRATUM * (target.strata.max() + 1)
        for count in range(1, self.size):
            strata = target.strata[typical & self.tested[:, :count].any(axis=1)]
            sizes = np.bincount(strata, minlength=target.strata.max() + 1)
            if len(strata) >= _ENOUGH_TO_TUNE and (all_small or sizes.min() >= _ENOUGH_A_STRATUM):
                return count
        return self.size


class Splitter(ABC):
    @staticmethod
    def of(target: Target) -> "Splitter":
        """The splitter that this target calls for."""
        if target.times is not None and np.ptp(target.times) > 0:
            return Forward(target.times)
        return AtRandom(target.strata) if target.groups is None else ByGroup(target.strata, target.groups)

    @abstractmethod
    def assign(self, count: int, seed: int) -> Array:
        """The fold of each label, from 0 to at most ``count`` - 1."""

    @abstractmethod
    def order(self, seed: int) -> Array:
        """The labels in an order that may be cut anywhere into a part to learn from and one to test."""

    def folds(self, count: int, seed: int) -> Folds:
        """Up to ``count`` folds. None hides nothing, and none hides everything."""
        fold = self.assign(count, seed)
        used = np.unique(fold)
        hidden = fold[:, None] == used[: len(used) * (len(used) > 1)]
        return Folds(hidden, hidden)


@dataclass(frozen=True, eq=False)
class AtRandom(Splitter):
    """Stratified: folds differ by at most one label of each stratum."""

    strata: Array

    def assign(self, count: int, seed: int) -> Array:
        folds = np.empty(len(self.strata), np.intp)
        folds[self._by_stratum(np.random.default_rng(seed))] = np.arange(len(folds)) % count
        return folds

    def order(self, seed: int) -> Array:
        rng = np.random.default_rng(seed)
        grouped, counts = self._by_stratum(rng), np.bincount(self.strata)
        rank = np.arange(len(grouped)) - np.repeat(np.cumsum(counts) - counts, counts)
        return grouped[np.argsort((rank + rng.random(len(grouped))) / np.repeat(counts, counts))]

    def _by_stratum(self, rng: np.random.Generator) -> Array:
        shuffle = rng.permutation(len(self.strata))
        return shuffle[np.argsort(self.strata[shuffle], kind="stable")]


@dataclass(frozen=True, eq=False)
class ByGroup(Splitter):
    """A group's labels share a fold. Groups are stratified by their first label."""

    strata: Array
    groups: Array

    def assign(self, count: int, seed: int) -> Array:
        of_groups, group = self._of_groups()
        folds: Array = of_groups.assign(count, seed)[group]
        return folds

    def order(self, seed: int) -> Array:
        of_groups, group = self._of_groups()
        return np.argsort(np.argsort(of_groups.order(seed))[group], kind="stable")

    def _of_groups(self) -> tuple[AtRandom, Array]:
        _, first, group = np.unique(self.groups, return_index=True, return_inverse=True)
        return AtRandom(self.strata[first]), group


@dataclass(frozen=True, eq=False)
class Forward(Splitter):
    """A fold tests one period, and learns only from the time before it. The latest period comes first."""

    times: Array

    def assign(self, count: int, seed: int) -> Array:
        return self._periods(count, 0.0)

    def order(self, seed: int) -> Array:
        """The oldest first."""
        return np.lexsort((np.random.default_rng(seed).random(len(self.times)), self.times))

    def folds(self, count: int, seed: int) -> Folds:
        period = self._periods(count, 1 - _LATEST_SHARE)[:, None]
        tested = np.unique(period)[:0:-1]
        return Folds(period >= tested, period == tested)

    def _periods(self, count: int, first: float) -> Array:
        """Up to ``count`` periods of like size after the share ``first``. Equal times stay together."""
        ranked = np.sort(self.times)
        shares = np.linspace(first, 1, count, endpoint=False)[first == 0 :]
        later = ranked[np.searchsorted(ranked, ranked[0], "right")]
        starts = np.maximum(ranked[(shares * len(ranked)).astype(int)], later)
        return np.searchsorted(np.unique(starts), self.times, "right")
