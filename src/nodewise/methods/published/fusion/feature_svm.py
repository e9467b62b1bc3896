"""The baseline that ignores the links (``svm-x``)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Labels, Network
from nodewise.methods.base import Effects, Fit, GridMethod, Predictor, Setting
from nodewise.methods.published.fusion.base_classifier import WithBaseClassifier
from nodewise.views.design import feature_design


@dataclass(frozen=True)
class FeatureSVM(WithBaseClassifier, GridMethod):
    """A linear one-against-one SVM on the nodes' own features. Without any, the class frequencies."""

    uses_links = False

    def grid(self, network: Network, labels: Labels) -> list[Setting]:
        return self.costs()

    def score(
        self, network: Network, labels: Labels, settings: list[Setting], nodes: Array | None, seed: int
    ) -> Iterator[Array]:
        return self.learn(feature_design(network), labels, settings, nodes, seed)

    def column_effects(
        self, network: Network, labels: Labels, setting: Setting, node: int, seed: int
    ) -> Effects | None:
        return self.linear_effects(network, labels, feature_design(network), setting, node)

    def fit(self, network: Network, labels: Labels, seed: int) -> Predictor:
        if feature_design(network).width:
            return super().fit(network, labels, seed)
        shares = labels.frequencies
        return Fit(np.tile(shares, (len(network), 1)), np.tile(shares, (len(labels), 1)), calibrated=True)
