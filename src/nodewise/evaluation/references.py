"""What a method is measured against on any target: a baseline, and ``auto`` with one source of evidence."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from nodewise.data import Network, Target, per_network
from nodewise.methods.auto.method import Auto
from nodewise.methods.base import Fit, Method, Predictor
from nodewise.methods.registry import resolve_method


def has_links(network: Network) -> bool:
    """Direct ones, or through other tables."""
    return bool(network.edge_count or network.other_relations)


@per_network
def without_links(network: Network) -> Network:
    alone = Network(sp.csr_array(network.adjacency.shape), network.features, times=network.times)
    return alone.with_mask(network.mask)


@dataclass(frozen=True)
class Baseline(Method):
    uses_links = uses_features = False
    targets = Target

    def fit(self, network: Network, labels: Target, seed: int) -> Predictor:
        usual = labels.mean.astype(np.float32)
        return Fit(np.tile(usual, (len(network), 1)), np.tile(usual, (len(labels), 1)), calibrated=True)


@dataclass(frozen=True)
class _OneSource(Method):
    targets = Target

    def fit(self, network: Network, labels: Target, seed: int) -> Predictor:
        if not (has_links(network) if self.uses_links else network.features):
            return Baseline().fit(network, labels, seed)
        part = network.bare if self.uses_links else without_links(network)
        fitted = Auto().fit(part, labels, seed)
        return Fit(fitted.predict(part), fitted.held_out, calibrated=True)


class LinksAlone(_OneSource):
    uses_features = False


class FeaturesAlone(_OneSource):
    uses_links = False


REFERENCES: dict[str, Method] = {
    "links-alone": LinksAlone(),
    "features-alone": FeaturesAlone(),
    "baseline": Baseline(),
}
SUMMARIES = {
    "links-alone": "auto without the features",
    "features-alone": "auto without the links",
    "baseline": "the same answer for every node: the labels' frequencies, or their mean",
}


def resolve_contender(method: str | Method) -> Method:
    """As ``resolve_method``, with the references."""
    return (isinstance(method, str) and REFERENCES.get(method.casefold())) or resolve_method(method)
