"""Sum of similarities under the regularised commute-time kernel (``ctk-a``)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nodewise.compute.linalg.linear_systems import ShiftedSystems, conjugate_gradients
from nodewise.compute.rows.rowwise import blend_rows, row_sums
from nodewise.compute.types import Array, Block
from nodewise.data import Labels, Network
from nodewise.errors import InputError
from nodewise.methods.base import GridMethod, Setting
from nodewise.views.degrees import degrees

ALPHAS = (0.8, 0.95, 0.6, 0.99, 0.2)
_TOLERANCE = 7e-3


def _similarities(network: Network, alphas: Array, labels: Labels, nodes: Array | None) -> Iterator[Block]:
    """(D − αA)⁻¹y for each α, up to a factor. Several α need ``nodes``, and share one solve.

    It is solved as (I − αD⁻¹A)⁻¹D⁻¹y, which is well conditioned, and symmetric when rows weigh their degree.
    """
    rows, alpha = network.rows, float(alphas.max())
    degree = rows.map(lambda _, total: np.where(total > 0, total, np.float32(1)), degrees(network))

    def subtract(span: range, summed: Array, own: Array, total: Array) -> None:
        blend_rows(own, 1, summed, -alpha / total, out=summed)

    def apply(block: Block) -> Block:
        return rows.update(subtract, rows.multiply(network.links, block), block, degree)

    right = rows.map(lambda span, total: labels.one_hot(span) / total, degree)
    shifted = None if nodes is None else ShiftedSystems(alpha / alphas - 1, nodes, rows.take(right, nodes))
    tolerance = _TOLERANCE * (1 - alpha) ** 0.5  # longer walks add up more of the residual
    # Far from the labels all scores are tiny, and must be right all the same.
    solution = conjugate_gradients(
        rows, apply, right, tolerance, by_row=True, shifted=shifted, weights=degree
    )
    return iter(shifted.solutions if shifted else [solution])


@dataclass(frozen=True)
class CommuteTimeKernel(GridMethod):
    """Scores (D − αA)⁻¹y for each class's indicator y, as shares of the node's total.

    A walk from the node survives each step with probability ``alpha``; the class whose labels it
    visits most wins. From Lebichot and Saerens, "An experimental study of graph-based
    semi-supervised classification with additional node information".
    """

    alpha: float | None = None
    uses_features = False
    runs_on_cluster = True

    def __post_init__(self) -> None:
        if self.alpha is not None and not 0 < self.alpha < 1:
            raise InputError(f"alpha must lie strictly between 0 and 1, not {self.alpha}.")

    def grid(self, network: Network, labels: Labels) -> list[Setting]:
        return [{"alpha": alpha} for alpha in (ALPHAS if self.alpha is None else [self.alpha])]

    def score(
        self, network: Network, labels: Labels, settings: list[Setting], nodes: Array | None, seed: int
    ) -> Iterator[Block]:
        alphas, prior = np.array([s["alpha"] for s in settings]), labels.frequencies.astype(np.float32)

        def shares(similarity: Array) -> Array:
            mass: Array = np.maximum(similarity, 0) + 1e-30 * prior
            mass /= row_sums(mass)
            return mass

        if nodes is not None:
            yield from map(shares, _similarities(network, alphas, labels, nodes))
            return
        for alpha in alphas[:, None]:
            yield network.rows.map(lambda _, part: shares(part), *_similarities(network, alpha, labels, None))
