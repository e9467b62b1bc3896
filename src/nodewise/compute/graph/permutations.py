"""Sums of a variable over a graph's links, as it stands and under random relabelling."""

import numpy as np

from nodewise.compute.jit import kernel
from nodewise.compute.rows.product import product
from nodewise.compute.types import Array, Sparse

BATCH = 64


@kernel
def shuffles(size: int, count: int, seed: np.uint64) -> Array:
    """``size`` x ``count``: each column a uniform permutation (Fisher and Yates, on SplitMix64)."""
    orders, state = np.empty((size, count), np.uint32), seed
    for row in range(size):
        for column in range(count):
            state += np.uint64(0x9E3779B97F4A7C15)
            bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
            bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
            other = ((bits >> np.uint64(32)) * np.uint64(row + 1)) >> np.uint64(32)
            orders[row, column] = orders[other, column]
            orders[other, column] = row
    return orders


@kernel
def _gather(values: Array, orders: Array) -> Array:
    block = np.empty(orders.shape, np.float32)
    for row in range(len(orders)):
        for column in range(orders.shape[1]):
            block[row, column] = values[orders[row, column]]
    return block


@kernel
def _sums(block: Array, lags: Array, degrees: Array) -> Array:
    totals = np.zeros((3, block.shape[1]))
    products, squares, gaps = totals[0], totals[1], totals[2]
    for row in range(len(block)):
        if degrees[row] > 0:
            degree, inverse = degrees[row], np.float32(1) / degrees[row]
            for column in range(block.shape[1]):
                value, lag = block[row, column], lags[row, column]
                gap = value - lag * inverse
                products[column] += value * lag
                squares[column] += value * value * degree
                gaps[column] += gap * gap
    return totals


def link_sums(links: Sparse, degrees: Array, values: Array, orders: Array) -> Array:
    """zᵀAz, zᵀDz and ‖z − Pz‖² over the linked nodes, for z = ``values[order]`` of each column."""
    block = _gather(values, orders)
    return _sums(block, product(links, block), degrees)
