"""Oblivious trees with a vector in each leaf: every level asks all rows the same question.

One such tree serves all classes and is evaluated without branches, which is what makes boosting
affordable on millions of nodes.
"""

import numpy as np

from nodewise.compute.jit import kernel
from nodewise.compute.types import Array


@kernel
def best_question(
    bins: Array, columns: Array, leaf: Array, moments: Array, histogram: Array, gains: Array, ridge: float
) -> None:
    """Add to ``gains[c, b]`` the gain of asking ``bins[columns[c]] > b`` in every leaf.

    A row of ``moments`` is a gradient followed by one curvature. ``histogram`` (leaves x bins x
    moments) is scratch space.
    """
    leaves, bin_count, width = histogram.shape
    for choice in range(len(columns)):
        histogram.fill(0)
        values = bins[columns[choice]]
        for row in range(len(leaf)):
            for at in range(width):
                histogram[leaf[row], values[row], at] += moments[row, at]
        for node in range(leaves):
            for cut in range(1, bin_count):
                for at in range(width):
                    histogram[node, cut, at] += histogram[node, cut - 1, at]
            total = histogram[node, bin_count - 1]
            for cut in range(bin_count - 1):
                below = histogram[node, cut]
                left, right = np.float32(0), np.float32(0)
                for at in range(width - 1):
                    left += below[at] * below[at]
                    right += (total[at] - below[at]) * (total[at] - below[at])
                weight = below[width - 1]
                gains[choice, cut] += left / (weight + ridge) + right / (total[width - 1] - weight + ridge)


@kernel
def add_leaves(values: Array, columns: Array, thresholds: Array, leaves: Array, out: Array) -> None:
    """Add every tree's leaf to each row of ``out``. Trees are the first axis of the other three."""
    for row in range(len(values)):
        for tree in range(len(columns)):
            leaf = 0
            for level in range(columns.shape[1]):
                leaf = 2 * leaf + (values[row, columns[tree, level]] > thresholds[tree, level])
            for at in range(out.shape[1]):
                out[row, at] += leaves[tree, leaf, at]
