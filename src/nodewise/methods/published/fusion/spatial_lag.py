"""The spatial lag model y = ρPy + Xw + ε, when y is known on some nodes only.

With B = I − ρP, minimising ‖By − Xw‖² + ridge·‖w‖² over w and the unknown part of y at once gives both
the generalised least squares w and the conditional mean of y. Its minimum is the rᵀSr of the likelihood.
"""

import numpy as np
import scipy.sparse as sp
from scipy.interpolate import BarycentricInterpolator, CubicSpline

from nodewise.compute.linalg.lanczos import quadrature
from nodewise.compute.linalg.linear_systems import conjugate_gradients
from nodewise.compute.rows.partitions import LocalRows, random_signs
from nodewise.compute.rows.product import product
from nodewise.compute.types import Array, Sparse
from nodewise.data import Network
from nodewise.views.degrees import inverse_root_degrees
from nodewise.views.design import Design

EXACT_UP_TO = 300
_COLUMNS_AT_ONCE = 64
_PROBES, _LANCZOS_STEPS = 4, 24
# The misfit is nearly quadratic in ρ and the determinants are smooth in artanh ρ, so a few points will do.
_KNOTS = 0.45 + 1.5 * np.cos(np.linspace(np.pi, 0, 8))
_ALIKE = np.arctanh(0.5)


class SpatialLag:
    """The model on a network and a design, to which an unpenalised intercept is added."""

    def __init__(self, network: Network, design: Design) -> None:
        per_degree = inverse_root_degrees(network.bare)[:, 0] ** 2
        self.walk = (sp.diags_array(per_degree) @ network.links).tocsr()
        self.back, self.size = self.walk.T.tocsr(), len(network)
        self.inflow = self.back.power(2).sum(axis=1)[:, None]
        self.design = Design(np.ones((self.size, 1), np.float32)).beside(design)

    def solve(self, nodes: Array, values: Array, rho: Array, ridge: Array) -> tuple[Array, Array, Array]:
        """y on all nodes, w and the minimum. Each column of ``values`` has its own ``rho`` and ``ridge``."""
        parts = [slice(at, at + _COLUMNS_AT_ONCE) for at in range(0, len(rho), _COLUMNS_AT_ONCE)]
        solved = [
            self._solve(nodes, values[:, at], rho[at].astype("f4"), ridge[at].astype("f4")) for at in parts
        ]
        y, w, minimum = (np.concatenate(found, axis=-1) for found in zip(*solved, strict=True))
        return y, w, minimum

    def _solve(self, nodes: Array, values: Array, rho: Array, ridge: Array) -> tuple[Array, Array, Array]:
        size, design = self.size, self.design
        penalty = np.tile(ridge, (design.width, 1))
        penalty[0] = 0
        scale = np.vstack([1 + rho**2 * self.inflow, design.squares(0)[:, None] + penalty + 1e-12]) ** -0.5
        scale[nodes] = 0  # the known values stay as they are

        def errors(state: Array) -> Array:
            error = _filter(self.walk, rho, state[:size])
            error -= design.times(state[size:])
            return error

        def slope(state: Array) -> Array:
            error = errors(state)
            whole = np.vstack(
                [_filter(self.back, rho, error), penalty * state[size:] - design.transposed_times(error)]
            )
            whole *= scale
            return whole

        state = np.zeros_like(scale)
        state[nodes] = values
        rows = LocalRows(len(state))
        state -= scale * conjugate_gradients(rows, lambda x: slope(scale * x), slope(state), 1e-3)
        minimum = np.square(errors(state)).sum(axis=0, dtype=np.float64) + (penalty * state[size:] ** 2).sum(
            axis=0
        )
        return state[:size], state[size:], minimum

    def likeliest_rho(self, nodes: Array, values: Array, ridge: float, seed: int) -> float:
        """The one ρ that makes all columns of ``values`` likeliest."""
        rhos, width = np.tanh(_KNOTS), values.shape[1]
        spread = np.repeat(rhos, width)
        minima = self.solve(nodes, np.tile(values, len(rhos)), spread, np.full(len(spread), ridge))[2]
        fine = np.linspace(_KNOTS[0], _KNOTS[-1], 3001)
        misfit = CubicSpline(rhos, minima.reshape(-1, width).sum(axis=1))(np.tanh(fine))
        likelihood = BarycentricInterpolator(_KNOTS, self.log_determinants(nodes, rhos, seed), rng=0)(fine)
        likelihood -= len(nodes) / 2 * np.log(np.maximum(misfit, 1e-12))
        # Where the labels cannot tell, linked nodes are taken to be alike. With all known, this vanishes.
        likelihood -= (1 - len(nodes) / self.size) * (fine - _ALIKE) ** 2
        return float(np.tanh(fine[likelihood.argmax()]))

    def log_determinants(self, nodes: Array, rhos: Array, seed: int, exact: bool | None = None) -> Array:
        """log|B| − ½ log|R_UU| for each ρ, where R = BᵀB and U are the nodes not in ``nodes``."""
        unknown = np.ones(self.size, bool)
        unknown[nodes] = False
        if self.size <= EXACT_UP_TO if exact is None else exact:
            filters = np.eye(self.size) - rhos[:, None, None] * self.walk.toarray()
            free = filters[:, :, unknown]
            return np.linalg.slogdet(filters)[1] - np.linalg.slogdet(free.mT @ free)[1] / 2  # type: ignore[no-any-return]
        # The same probes for R and R_UU, so that the noise from far from any label cancels.
        rho = np.tile(np.repeat(rhos, _PROBES), 2).astype(np.float32)
        scale = (1 + rho**2 * self.inflow) ** -0.5
        diagonal = -2 * np.log(scale[nodes, : len(rho) // 2 : _PROBES]).sum(axis=0, dtype=np.float64)
        scale[nodes, len(rho) // 2 :] = 0
        probes = np.tile(random_signs(range(self.size), _PROBES, seed), 2 * len(rhos)) * (scale > 0)
        points, weights = quadrature(
            lambda x: scale * _filter(self.back, rho, _filter(self.walk, rho, scale * x)),
            probes,
            _LANCZOS_STEPS,
        )
        logs = (weights * np.log(np.maximum(points, 1e-9))).sum(axis=1).reshape(2, -1, _PROBES).mean(axis=2)
        return (diagonal + logs[0] - logs[1]) / 2  # type: ignore[no-any-return]


def _filter(walk: Sparse, rho: Array, block: Array) -> Array:
    """(I − ρ·walk) @ block."""
    result = product(walk, block)
    result *= -rho
    result += block
    return result
