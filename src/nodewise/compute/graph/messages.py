"""One round of belief propagation over a list of edges.

Messages are kept in tiles of ``TILE`` edges, class by class, so that the arithmetic runs across
edges in vector registers whatever the number of classes.
"""

import numpy as np

from nodewise.compute.jit import kernel
from nodewise.compute.rows.simd import prefetch
from nodewise.compute.types import Array

TILE = 128
_LEAST_MESSAGE = np.float32(1e-6)


@kernel
def _logarithms(values: Array, out: Array) -> None:
    """ln to float32 precision, for positive values. Unlike the library's, it can be vectorised."""
    bits, mantissas = values.view(np.int32), out.view(np.int32)
    root_half = np.int32(0x3F3504F3)
    for at in range(len(values)):
        mantissas[at] = ((bits[at] - root_half) & np.int32(0x7FFFFF)) + root_half
    for at in range(len(values)):
        ratio = (out[at] - np.float32(1)) / (out[at] + np.float32(1))
        square = ratio * ratio
        series = np.float32(2 / 3) + square * (np.float32(2 / 5) + square * np.float32(2 / 7))
        exponent = np.float32(np.int32(np.int32(bits[at] - root_half) >> np.int32(23)))
        out[at] = ratio * (np.float32(2) + square * series) + exponent * np.float32(0.6931471805599453)


@kernel
def _send(
    cavity: Array, shift: Array, weights: Array, damping: float, messages: Array, scratch: Array
) -> None:
    """Move ``messages`` towards Σ ψ x cavity, where ψ = 1 + weight x shift."""
    classes, kept = len(cavity), np.float32(damping)
    scale, pull = scratch[0], scratch[1]
    scale[:] = 0
    for sender in range(classes):
        for edge in range(TILE):
            scale[edge] += cavity[sender, edge]
    for edge in range(TILE):
        scale[edge] = weights[edge] / scale[edge]
    for receiver in range(classes):
        anyone = np.float32(0)
        if len(shift) < classes:
            alike, anyone = shift[0, receiver], shift[1, receiver]
            for edge in range(TILE):
                pull[edge] = alike * cavity[receiver, edge]
        else:
            pull[:] = 0
            for sender in range(classes):
                amount = shift[sender, receiver]
                for edge in range(TILE):
                    pull[edge] += amount * cavity[sender, edge]
        for edge in range(TILE):
            fresh = max(np.float32(1) + scale[edge] * pull[edge] + weights[edge] * anyone, _LEAST_MESSAGE)
            messages[receiver, edge] = fresh + kept * (messages[receiver, edge] - fresh)


@kernel
def pass_messages(
    ends: Array, weights: Array, shift: Array, beliefs: Array, damping: float, messages: Array
) -> tuple[Array, Array]:
    """Update the messages of some tiles in place.

    Args:
        ends: tiles x 2 x TILE nodes.
        weights: tiles x TILE, from 0 (no edge) to 1.
        shift: ψ − 1, classes x classes; or, for more than two classes, two rows that stand for
            diag(first) + second.
        messages: tiles x 2 x classes x TILE; ``messages[:, side]`` go to ``ends[:, side]``.

    Returns each node's sum of log messages, and each class's sum of (message − 1).
    """
    classes = beliefs.shape[1]
    logs, excess = np.zeros(beliefs.shape, np.float32), np.zeros(classes)
    cavities, scratch = np.empty((2, classes, TILE), np.float32), np.empty((2, TILE), np.float32)
    for tile in range(len(ends)):
        coming = ends[min(tile + 1, len(ends) - 1), 1]
        for side in range(2):
            cavity, nodes, received = cavities[side], ends[tile, side], messages[tile, side]
            for edge in range(TILE):
                if side:
                    prefetch(logs, nodes[edge] * classes)
                    prefetch(logs, nodes[edge] * classes + classes - 1)
                for at in range(classes):
                    cavity[at, edge] = beliefs[nodes[edge], at]
            for at in range(classes):
                for edge in range(TILE):
                    cavity[at, edge] /= received[at, edge]
        for side in range(2):
            _send(cavities[1 - side], shift, weights[tile], damping, messages[tile, side], scratch)
        _logarithms(messages[tile].reshape(-1), cavities.reshape(-1))
        for side in range(2):
            logged, nodes, received = cavities[side], ends[tile, side], messages[tile, side]
            for edge in range(TILE):
                if side:
                    prefetch(beliefs, coming[edge] * classes)
                    prefetch(beliefs, coming[edge] * classes + classes - 1)
                for at in range(classes):
                    logs[nodes[edge], at] += logged[at, edge]
            for at in range(classes):
                total = np.float32(0)
                for edge in range(TILE):
                    total += received[at, edge] - np.float32(1)
                excess[at] += total
    return logs, excess
