"""Bag-of-paths group betweenness (``bop-a``)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Labels, Network, per_network
from nodewise.errors import InputError
from nodewise.methods.base import GridMethod, Setting
from nodewise.methods.published.fusion.path_sums import EstimatedPaths, ExactPaths, component_groups
from nodewise.views.bag_of_paths import typical_weight

EXACT_UP_TO = 3500
THETAS = (0.1, 1.0, 1e-3, 1e-6, 1e-9)
_CLASSES_AT_ONCE = 16


@dataclass(frozen=True)
class BagOfPaths(GridMethod):
    """The class whose labelled nodes the node most lies between, on paths drawn by their cost.

    With Z₀ the fundamental matrix less its diagonal, and y a class's indicator, the betweenness is
    g = [(Z₀ᵀy) ∘ (Z₀y) − (Z₀ᵀ ∘ Z₀)y] / diag(Z), scaled to unit length on each component. From Lebichot,
    Kivimäki, Françoisse and Saerens, "Semi-supervised classification through the bag-of-paths group
    betweenness".

    Args:
        theta: the inverse temperature: large for shortest paths, small for random walks. Tuned by default.
        probes: solves for each class to estimate the subtracted term. By default it is exact up to
            3,500 nodes, and takes 14 above.
    """

    theta: float | None = None
    probes: int | None = None
    uses_features = False

    def __post_init__(self) -> None:
        if self.theta is not None and not 0 < self.theta < np.inf:
            raise InputError(f"theta must be positive, not {self.theta}.")
        if self.probes is not None and self.probes < 1:
            raise InputError(f"probes must be at least 1, not {self.probes}.")

    def grid(self, network: Network, labels: Labels) -> list[Setting]:
        if self.theta is not None:
            return [{"theta": self.theta}]
        unit = typical_weight(network.links)
        thetas = THETAS[:3] if self._probes(network) else THETAS
        return [{"theta": float(f"{theta * unit:.2g}")} for theta in thetas]

    def score(
        self, network: Network, labels: Labels, settings: list[Setting], nodes: Array | None, seed: int
    ) -> Iterator[Array]:
        for setting in settings:
            scores = self.betweenness(network, labels, setting["theta"], seed)
            scores += 1e-150 * labels.frequencies
            scores /= scores.sum(axis=1, keepdims=True)
            # At a small θ the shares differ in the sixth digit, so their differences are the scores.
            scores -= scores.max(axis=1, keepdims=True)
            scores /= -np.median(scores[:, labels.counts > 0].min(axis=1)) or 1
            yield np.maximum(scores if nodes is None else scores[nodes], -20).astype(np.float32)

    def betweenness(self, network: Network, labels: Labels, theta: float, seed: int = 0) -> Array:
        """Nodes x classes: g."""
        paths, groups = _paths(network.bare, theta, self._probes(network)), component_groups(network.bare)
        result = np.empty((len(network), labels.class_count))
        for first in range(0, labels.class_count, _CLASSES_AT_ONCE):
            codes = range(first, min(first + _CLASSES_AT_ONCE, labels.class_count))
            members = [labels.nodes[labels.codes == code] for code in codes]
            plain, weighted, squared, diagonal = paths.sums(members, seed)
            inside = np.zeros_like(plain)
            for column, nodes in enumerate(members):
                inside[nodes, column] = 1
            own = inside * diagonal
            through = (plain - own) * (weighted - own * paths.degrees)
            # A lone label has no other to form a pair with: paths that return to it count instead.
            through -= (squared - own**2 * paths.degrees) * (groups.totals(inside) > 1)
            through = np.maximum(through, 0) / diagonal
            result[:, codes] = through / np.sqrt(np.maximum(groups.totals(through**2), 1e-300))
        return result

    def _probes(self, network: Network) -> int | None:
        return self.probes or (None if len(network) <= EXACT_UP_TO else 14)


@per_network
def _paths(network: Network, theta: float, probes: int | None) -> ExactPaths | EstimatedPaths:
    return EstimatedPaths(network, theta, probes) if probes else ExactPaths(network, theta)
