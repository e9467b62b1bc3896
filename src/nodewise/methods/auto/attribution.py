"""What each column adds to a node's scores in the Gaussian process."""

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Network
from nodewise.features.encoding import encoded
from nodewise.methods.auto.process import Solution
from nodewise.views.kernels.view import DenseView, TermView, View
from nodewise.views.steps.operations import (
    Direction,
    EncodedNumbers,
    HalfPrecision,
    Presence,
    Project,
    Select,
    Spread,
)
from nodewise.views.steps.step import Step


def column_effects(
    network: Network, labelled: Array, views: list[View], solution: Solution, node: int
) -> tuple[Array, Array]:
    """Encoded columns x scores, through the node's own values and through those of the nodes around it.

    The parts add up to the scores of the views that are linear in the columns, up to a constant.
    """
    features = encoded(network)
    own, nearby = np.zeros((2, len(features.names), solution.intercept.shape[1]))
    here = np.zeros((len(network), 1), np.float32)
    here[node] = 1
    for view, coefficients in zip(views, solution.coefficients, strict=True):
        if isinstance(view, TermView):
            slopes = view.coordinates(network, labelled).T @ coefficients[:, 0]
            chosen = view.step.operation
            terms = chosen.columns if isinstance(chosen, Select) else np.arange(len(slopes))
            values = view.coordinates(network, np.array([node])).toarray()
            own[len(features.number_names) + terms] += values.T * slopes
        elif isinstance(view, DenseView):
            _trace(network, view.step, view.scale * coefficients[:, 0], here, node, own, nearby)
    return own, nearby


def _trace(
    network: Network, step: Step, slopes: Array, shares: Array, node: int, own: Array, nearby: Array
) -> None:
    """Follow a step back to the encoded columns. The score is ``shares.T @ step's block @ slopes``."""
    features = encoded(network)
    first_term, weights = len(features.number_names), shares[:, 0]

    def add(columns: Array | slice, block: Array, slopes: Array) -> None:
        mine = weights[node] * (block[[node]].T @ np.ones(1))
        own[columns] += mine[:, None] * slopes
        nearby[columns] += (weights @ block - mine)[:, None] * slopes

    match step.operation:
        case EncodedNumbers():
            return add(slice(first_term), features.numbers, slopes)
        case Select(columns) if isinstance(step.sources[0].operation, EncodedNumbers):
            return add(columns, features.numbers[:, columns], slopes)
        case Presence(columns):
            return add(first_term + columns, features.terms[:, columns].astype(bool), slopes)
        case Project(of_numbers, of_terms):
            add(slice(first_term), features.numbers, of_numbers @ slopes[: of_numbers.shape[1]])
            return add(slice(first_term, None), features.terms, of_terms @ slopes[of_numbers.shape[1] :])
        case Spread(walk):
            shares = walk.transposed(network, shares)
        case Direction(matrix):
            row = _row(network, step.sources[0], shares)
            row, slopes = (row, slopes) if matrix is None else (row @ matrix, matrix @ slopes)
            slopes = slopes / max(float(np.linalg.norm(row)), 1e-12)
        case HalfPrecision():
            pass
        case _:
            return None
    return _trace(network, step.sources[0], slopes, shares, node, own, nearby)


def _row(network: Network, step: Step, shares: Array) -> Array:
    """``shares.T`` times a step's block, without working out the rows that do not count."""
    if isinstance(step.operation, Spread):
        return _row(network, step.sources[0], step.operation.walk.transposed(network, shares))
    row: Array = shares[:, 0] @ step.block(network)
    return row
