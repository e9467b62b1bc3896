"""The contract that every classifier keeps: network and labels in, a ``Fit`` out."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from nodewise.compute.types import Array, Block
from nodewise.data import Labels, Network
from nodewise.validation.tuning import Tuning, tune

Setting: TypeAlias = dict[str, Any]
_LARGE_NETWORK = 100_000


@dataclass(frozen=True, eq=False)
class Fit:
    """What a method made of the labels. Columns follow ``labels.classes``."""

    scores: Block
    """Nodes x classes, finite. Larger is likelier, and rows are on a common scale."""
    held_out: Array
    """Labels x classes: each label's scores from a model that had not seen it; NaN if not tried."""
    parameters: Setting = field(default_factory=dict)
    """What the method chose, for the summary."""
    calibrated: bool = False
    """Whether the scores already are probabilities that can be taken at face value."""
    without: Callable[[Sequence[Array], int], Array] | None = None
    """``without(groups, node)``: the node's scores from this same model, one row for each group of
    labelled nodes hidden in turn."""
    column_effects: Callable[[int], tuple[Array, Array]] | None = None
    """``column_effects(node)``: what each encoded column adds to each class's score, through the
    node's own values and through its neighbours' values. Both are columns x classes."""
    other_folds: Callable[[], Array] | None = None
    """If some folds were skipped to save time: runs them, and gives ``held_out`` without gaps."""

    def hold_out_all(self) -> Array:
        return self.other_folds() if self.other_folds and np.isnan(self.held_out).any() else self.held_out


class Method(ABC):
    """A classifier. Parameters go in the constructor; ``fit`` keeps no state.

    ``fit`` gets at least one label and two classes, but a class may have no label.
    """

    uses_links: bool = True
    uses_features: bool = True
    runs_on_cluster: bool = False
    """Whether it touches the nodes only through ``network.rows``."""

    @abstractmethod
    def fit(self, network: Network, labels: Labels, seed: int) -> Fit: ...


class GridMethod(Method):
    """A method that picks its free parameters by cross-validation on the given labels."""

    @abstractmethod
    def grid(self, network: Network, labels: Labels) -> list[Setting]:
        """The settings to try, the safest first."""

    @abstractmethod
    def score(
        self, network: Network, labels: Labels, settings: list[Setting], nodes: Array | None, seed: int
    ) -> Iterable[Block]:
        """For each setting, the class scores of ``nodes`` (of every node if None).

        It gets all settings at once so that they can share work.
        """

    def fit(self, network: Network, labels: Labels, seed: int) -> Fit:
        grid = self.grid(network, labels)

        def tuned(settings: list[Setting], stop_early: bool = False) -> Tuning:
            return tune(
                lambda known, at: self.score(network, known, settings, at, seed), labels, seed, stop_early
            )

        tuning = tuned(grid, stop_early=len(network) >= _LARGE_NETWORK)
        chosen = grid[tuning.best]

        def rescore(known: Labels, nodes: Array | None) -> Block:
            return next(iter(self.score(network, known, [chosen], nodes, seed)))

        def without(groups: Sequence[Array], node: int) -> Array:
            return np.vstack([rescore(labels[~np.isin(labels.nodes, g)], np.array([node])) for g in groups])

        return Fit(
            rescore(labels, None),
            tuning.held_out,
            chosen,
            without=without,
            other_folds=lambda: tuned([chosen]).held_out,
        )
