"""What a few Lanczos steps tell about a spectrum: its ends, and sums of a function over it."""

import numpy as np

from nodewise.compute.linalg.chebyshev import Operator
from nodewise.compute.types import Array


def quadrature(apply: Operator, probes: Array, steps: int) -> tuple[Array, Array]:
    """Points and weights, one row for each probe z, such that zᵀf(M)z ≈ Σ weights · f(points).

    ``apply`` may use another symmetric M for each column. From Ubaru, Chen and Saad, "Fast
    estimation of tr(f(A)) via stochastic Lanczos quadrature".
    """

    def inner(left: Array, right: Array) -> Array:
        return np.einsum("ij,ij->j", left, right)  # type: ignore[no-any-return]

    mass = inner(probes, probes)
    current, before = probes / np.sqrt(np.maximum(mass, 1e-30)), np.zeros_like(probes)
    tridiagonal, length = np.zeros((probes.shape[1], steps + 1, steps + 1)), np.zeros_like(mass)
    for step in range(steps):
        image = apply(current)
        before *= length
        image -= before
        along = inner(current, image)
        image -= along * current
        length = np.sqrt(inner(image, image))
        length[length <= 1e-6 * np.abs(along)] = 0  # the probe's subspace is exhausted
        tridiagonal[:, step, step], tridiagonal[:, step + 1, step] = along, length
        image /= np.where(length > 0, length, np.inf)
        before, current = current, image
    points, vectors = np.linalg.eigh(tridiagonal[:, :steps, :steps])
    return points, mass[:, None] * vectors[:, 0] ** 2
