"""Predicting with a fitted scikit-learn forest, for ``ica``, which asks about every node many times."""

from typing import Any

import numpy as np

from nodewise.compute.jit import kernel
from nodewise.compute.types import Array

_BLOCK = 512


@kernel
def _add_tree(
    inputs: Array, columns: Array, thresholds: Array, children: Array, values: Array, out: Array
) -> None:
    # A block of rows descends one level at a time, without branches, so that their reads overlap.
    at, moving = np.empty(_BLOCK, np.uint32), np.empty(_BLOCK, np.uint32)
    for first in range(0, len(inputs), _BLOCK):
        block, answers = inputs[first : first + _BLOCK], out[first : first + _BLOCK]
        for row in range(len(block)):
            at[row], moving[row] = 0, row
        count = np.uint64(len(block) if children[0, 0] else 0)
        while count:
            kept = np.uint64(0)
            for place in range(count):
                active = moving[place]
                node = at[active]
                child = children[node, np.uint32(block[active, columns[node]] > thresholds[node])]
                at[active], moving[kept] = child, active
                kept += np.uint64(children[child, 0] > 0)
            count = kept
        for row in range(len(block)):
            for column in range(values.shape[1]):
                answers[row, column] += values[at[row], column]


class FlatForest:
    """The same probabilities as the forest's own ``predict_proba``, for inputs without gaps."""

    def __init__(self, forest: Any) -> None:
        trees = [estimator.tree_ for estimator in forest.estimators_]
        self._class_count = len(forest.classes_)
        self._trees = [
            (
                np.maximum(tree.feature, 0).astype(np.uint32),
                tree.threshold.copy(),
                np.maximum(np.c_[tree.children_left, tree.children_right], 0).astype(np.uint32),
                (tree.value[:, 0] / len(trees)).astype(np.float32),
            )
            for tree in trees
        ]

    def __call__(self, inputs: Array) -> Array:
        inputs = np.ascontiguousarray(inputs, np.float32)
        probabilities = np.zeros((len(inputs), self._class_count), np.float32)
        for tree in self._trees:
            _add_tree(inputs, *tree, probabilities)
        return probabilities
