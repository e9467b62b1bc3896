"""The contract that every method keeps: ``fit`` learns a ``Predictor``, and its ``predict`` applies that."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np

from nodewise.compute.types import Array, Block
from nodewise.data import Labels, Network, Target
from nodewise.data.network import Linking
from nodewise.validation.tuning import Tuning, tune
from nodewise.views.steps.step import Step

Setting: TypeAlias = dict[str, Any]
Effects: TypeAlias = tuple[Array, Array]
_LARGE_NETWORK, _MANY_CLASSES = 100_000, 100


class Predictor(ABC):
    """What a method learnt, as plain data. Scores have one column for each of the target's."""

    held_out: Array
    """Each label's scores from a fit that had not seen it; NaN if not tried."""
    parameters: Setting
    """What the method chose, for the summary."""
    calibrated: bool = False
    """Whether the scores already are answers that can be taken at face value."""
    hedge: float = 0.0
    """If so, the share of each that was spread evenly over the classes, as nothing may have been learnt."""

    @abstractmethod
    def predict(self, network: Network) -> Block:
        """Every node's scores, finite. Larger is likelier, and rows are on a common scale."""

    def updated(self, network: Network, target: Target, places: Array, held_out: Array) -> "Predictor | None":
        """A quick stand-in for a fit to a few more labels, if it has one.

        ``places`` has each label's position among the earlier ones, or -1.
        """
        return None

    def as_steps(self, network: Network) -> Step | None:
        """``predict`` as general steps that apply to other networks too, if it can be put so."""
        return None

    def informed(self, network: Network) -> Block | None:
        """A mask of nodes that it knows something about, whatever this network says of them."""
        return None

    def predict_without(self, network: Network, hidden: Sequence[Array], node: int) -> Array | None:
        """The node's scores with each set of labelled nodes hidden in turn, if that can be had."""
        return None

    def for_fewer(self, merged: Labels) -> "Predictor | None":
        """A stand-in for ``predict_without``, on the same labels with some classes merged."""
        return None

    def column_effects(self, network: Network, node: int) -> Effects | None:
        """What each encoded column adds to each score: through the node's own values, and its neighbours'."""
        return None

    def hold_out_all(self, network: Network) -> Array:
        """``held_out``, with the folds that were skipped to save time."""
        return self.held_out

    @property
    def paths(self) -> dict[str, float]:
        """The share of the model that rests on each path of keys, the largest first, if it can tell."""
        return {}

    @property
    def prior(self) -> Array | None:
        """The answer for a node that nothing is known about, if it is not the labels' mean."""
        return None


@dataclass(frozen=True, eq=False)
class Fit(Predictor):
    """Scores that are already worked out for one network: the simplest thing that ``fit`` can return."""

    scores: Block
    held_out: Array
    parameters: Setting = field(default_factory=dict)
    calibrated: bool = False

    def predict(self, network: Network) -> Block:
        return self.scores


class Method(ABC):
    """A classifier. Parameters go in the constructor; ``fit`` keeps no state.

    ``fit`` gets at least one label and two classes, but a class may have no label.
    """

    uses_links: bool = True
    uses_features: bool = True
    runs_on_cluster: bool = False
    """Whether it touches the nodes only through ``network.rows``."""
    reads_names: bool = False
    """Whether it can start from the classes' names. ``fit`` may then get no label."""
    targets: type[Target] = Labels
    """The kind of target that it takes. ``Target`` itself is every kind."""

    def linking(self, network: Network, labels: Target, seed: int) -> Linking:
        """How it takes the links. Under time, flattened ones would let a node see later nodes."""
        return Linking(flattened=self.uses_links and bool(network.other_relations) and network.times is None)

    @abstractmethod
    def fit(self, network: Network, labels: Labels, seed: int) -> Predictor: ...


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

    def column_effects(
        self, network: Network, labels: Labels, setting: Setting, node: int, seed: int
    ) -> Effects | None:
        """As ``Predictor.column_effects``, for a method that is linear in the columns."""
        return None

    def fit(self, network: Network, labels: Labels, seed: int) -> Predictor:
        grid = self.grid(network, labels)
        is_costly = len(network) * max(1, labels.width / _MANY_CLASSES) >= _LARGE_NETWORK
        tuning = _tune(self, network, labels, grid, seed, stop_early=is_costly)
        return Tuned(self, labels, grid[tuning.best], tuning.held_out, seed)


@dataclass(frozen=True, eq=False)
class Tuned(Predictor):
    """A grid method with the setting that it chose. Its labels are the rest of what it learnt."""

    method: GridMethod
    labels: Labels
    parameters: Setting
    held_out: Array
    seed: int

    def predict(self, network: Network) -> Block:
        return self.score(network, self.labels, None)

    def predict_without(self, network: Network, hidden: Sequence[Array], node: int) -> Array | None:
        seen = (self.labels[~np.isin(self.labels.nodes, nodes)] for nodes in hidden)
        return np.vstack([self.score(network, labels, np.array([node])) for labels in seen])

    def column_effects(self, network: Network, node: int) -> Effects | None:
        return self.method.column_effects(network, self.labels, self.parameters, node, self.seed)

    def for_fewer(self, merged: Labels) -> Predictor:
        return replace(self, labels=merged)

    def hold_out_all(self, network: Network) -> Array:
        if not np.isnan(self.held_out).any():
            return self.held_out
        return _tune(self.method, network, self.labels, [self.parameters], self.seed).held_out

    def score(self, network: Network, labels: Labels, nodes: Array | None) -> Block:
        return next(iter(self.method.score(network, labels, [self.parameters], nodes, self.seed)))


def _tune(
    method: GridMethod,
    network: Network,
    labels: Labels,
    grid: list[Setting],
    seed: int,
    stop_early: bool = False,
) -> Tuning:
    return tune(lambda seen, nodes: method.score(network, seen, grid, nodes, seed), labels, seed, stop_early)
