"""An SVM on the features and the neighbours' current classes (``asvm-ax``)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nodewise.compute.rows.product import product
from nodewise.compute.types import Array
from nodewise.data import Labels, Network
from nodewise.errors import InputError
from nodewise.methods.base import Effects, GridMethod, Setting
from nodewise.methods.published.fusion.base_classifier import WithBaseClassifier
from nodewise.methods.published.fusion.commute_time import ALPHAS, CommuteTimeKernel
from nodewise.views.degrees import inverse_root_degrees
from nodewise.views.design import Design, feature_design

_SETTLED = 0.01


@dataclass(frozen=True)
class AutocovariateSVM(WithBaseClassifier, GridMethod):
    """Trains on [X, Pŷ], predicts ŷ again, and repeats until under 1% of the predictions change.

    The first ŷ comes from the features alone or, without features, from ``ctk-a``. After Augustin,
    Mugglestone and Buckland's autologistic model, as Lebichot and Saerens adapt it.

    Args:
        rounds: the most repeats. The scheme is a heuristic that may cycle, so this is part of the model.
    """

    rounds: int = 5

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rounds < 1:
            raise InputError(f"rounds must be at least 1, not {self.rounds}.")

    def grid(self, network: Network, labels: Labels) -> list[Setting]:
        return self.costs()[:3]

    def score(
        self, network: Network, labels: Labels, settings: list[Setting], nodes: Array | None, seed: int
    ) -> Iterator[Array]:
        for _, scores in self._settle(network, labels, settings, seed):
            yield scores if nodes is None else scores[nodes]

    def column_effects(
        self, network: Network, labels: Labels, setting: Setting, node: int, seed: int
    ) -> Effects | None:
        design = next(self._settle(network, labels, [setting], seed))[0]
        return self.linear_effects(network, labels, design, setting, node)

    def _settle(
        self, network: Network, labels: Labels, settings: list[Setting], seed: int
    ) -> Iterator[tuple[Design, Array]]:
        """For each setting, the last round's data matrix and scores."""
        features, per_degree = feature_design(network), inverse_root_degrees(network.bare) ** 2
        if features.width:
            starts = self.learn(features, labels, settings, None, seed)
        else:
            walked = CommuteTimeKernel().score(network, labels, [{"alpha": ALPHAS[0]}], None, seed)
            starts = iter(list(walked) * len(settings))
        indicators = np.eye(labels.class_count, dtype=np.float32)

        def classes_of(scores: Array) -> Array:
            classes: Array = scores.argmax(axis=1)
            classes[labels.nodes] = labels.codes
            return classes

        for setting, scores in zip(settings, starts, strict=True):
            classes = classes_of(scores)
            for _ in range(self.rounds):
                design = features.beside(Design(product(network.links, indicators[classes]) * per_degree))
                (scores,) = self.learn(design, labels, [setting], None, seed)
                before, classes = classes, classes_of(scores)
                if np.mean(before != classes) < _SETTLED:
                    break
            yield design, scores
