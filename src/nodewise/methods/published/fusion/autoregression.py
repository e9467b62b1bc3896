"""The spatial autoregressive model (``sar-ax``)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nodewise.compute.linalg.chebyshev import resolvent
from nodewise.compute.rows.product import product
from nodewise.compute.types import Array
from nodewise.data import Labels, Network, per_network
from nodewise.errors import InputError
from nodewise.methods.base import Effects, GridMethod, Setting
from nodewise.methods.published.fusion.spatial_lag import SpatialLag
from nodewise.views.design import feature_design

RIDGES = (1.0, 4.0, 0.25)
_CLASSES_FOR_RHO = 8


@dataclass(frozen=True)
class SpatialAutoregression(GridMethod):
    """Each class's indicator follows y = ρPy + Xw + ε; unlabelled nodes get its conditional mean.

    See LeSage and Pace, "Introduction to spatial econometrics".

    Args:
        rho: the dependence on neighbours, shared by the classes. By default the likeliest.
        ridge: the penalty on ‖w‖²; tuned by default.
    """

    rho: float | None = None
    ridge: float | None = None

    def __post_init__(self) -> None:
        if not -1 < (self.rho or 0) < 1:
            raise InputError(f"rho must lie strictly between -1 and 1, not {self.rho}.")
        if not 0 <= (self.ridge or 0) < np.inf:
            raise InputError(f"ridge must not be negative, but is {self.ridge}.")

    def grid(self, network: Network, labels: Labels) -> list[Setting]:
        ridges = RIDGES if self.ridge is None else (self.ridge,)
        rho = self.rho
        if rho is None:
            largest = np.argsort(-labels.counts, kind="stable")[:_CLASSES_FOR_RHO]
            values = _centred(labels, largest if labels.class_count > 2 else largest[:1])
            rho = round(_model(network).likeliest_rho(labels.nodes, values, ridges[0], seed=0), 3)
        return [{"rho": rho, "ridge": ridge} for ridge in ridges[: None if network.features else 1]]

    def score(
        self, network: Network, labels: Labels, settings: list[Setting], nodes: Array | None, seed: int
    ) -> Iterator[Array]:
        count = labels.class_count
        values = np.tile(_centred(labels, np.arange(count)), len(settings))
        rho, ridge = (np.repeat([setting[name] for setting in settings], count) for name in ("rho", "ridge"))
        means = _model(network).solve(labels.nodes, values, rho, ridge)[0]
        for part in np.hsplit(means if nodes is None else means[nodes], len(settings)):
            yield part + labels.frequencies.astype(np.float32)

    def column_effects(
        self, network: Network, labels: Labels, setting: Setting, node: int, seed: int
    ) -> Effects | None:
        """The node's mean is its row of B⁻¹Xw."""
        if not (features := feature_design(network)).width:
            return None
        model, count = _model(network), labels.class_count
        rho, ridge = (np.full(count, setting[name]) for name in ("rho", "ridge"))
        weights = model.solve(labels.nodes, _centred(labels, np.arange(count)), rho, ridge)[1][1:]
        here = (np.arange(len(network)) == node)[:, None]
        reach = resolvent(lambda x: product(model.back, x) * np.float32(rho[0]), abs(rho[0]), here, 1e-4)
        own = reach[node] * features.row(node)
        return own * weights, (features.transposed_times(reach) - own) * weights


@per_network
def _model(network: Network) -> SpatialLag:
    return SpatialLag(network, feature_design(network))


def _centred(labels: Labels, codes: Array) -> Array:
    return ((labels.codes[:, None] == codes) - labels.frequencies[codes]).astype(np.float32)  # type: ignore[no-any-return]
