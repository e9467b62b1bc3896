"""Loopy belief propagation on a pairwise Markov random field."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nodewise.compute import memory
from nodewise.compute.graph.messages import TILE, pass_messages
from nodewise.compute.rows.partitions import LocalRows
from nodewise.compute.rows.threads import in_parallel
from nodewise.compute.types import Array, Sparse
from nodewise.progress import track

# Each part adds into its own copy of the nodes' sums. Their number depends on the size alone, so
# that results do not depend on the threads.
_MOST_PARTS, _NUMBERS_A_PART = 4, 150_000
_LEAST_LOG = -50.0
_ROUNDS_A_HALVING, _ROUNDS_OF_BALANCE = 25, 100


@dataclass(frozen=True, eq=False)
class Edges:
    """Each edge once, in tiles. The last tile is filled up with edges of weight 0."""

    ends: Array
    weights: Array
    strength: Array
    """Each node's total weight."""

    @staticmethod
    def of(links: Sparse) -> "Edges":
        """Weights w of mean 1 become w/(1 + w), over its maximum: outliers do not mute the rest."""
        count = links.shape[0]
        rows = np.repeat(np.arange(count, dtype=np.uint32), np.diff(links.indptr))
        upper = np.flatnonzero(links.indices > rows)
        size = -(-len(upper) // TILE) * TILE
        ends, weights = np.zeros((2, size), np.uint32), np.zeros(size, np.float32)
        ends[0, : len(upper)], ends[1, : len(upper)] = rows[upper], links.indices[upper]
        weights[: len(upper)] = links.data[upper]
        weights /= 1 + weights
        weights /= weights.max(initial=1e-30)
        strength = np.bincount(ends[0], weights, count) + np.bincount(ends[1], weights, count)
        tiles = np.ascontiguousarray(ends.reshape(2, -1, TILE).transpose(1, 0, 2))
        return Edges(tiles, weights.reshape(-1, TILE), strength.astype(np.float32)[:, None])


class Beliefs(NamedTuple):
    values: Array
    rounds: int
    converged: bool


def _softmax(logs: Array) -> Array:
    # Class by class: NumPy reduces a short last axis slowly.
    odds = np.ascontiguousarray(logs.T)
    odds -= odds.max(axis=0)
    np.exp(np.maximum(odds, _LEAST_LOG, out=odds), out=odds)
    odds /= odds.sum(axis=0)
    return odds.T


def propagate_beliefs(
    edges: Edges,
    potentials: Array,
    shift: Array,
    *,
    balance: bool,
    damping: float,
    tolerance: float,
    max_rounds: int,
) -> Beliefs:
    """Each node's marginals, by synchronous rounds of damped messages. They are exact on a tree.

    Args:
        potentials: the nodes' log potentials, in float32; very negative to rule a class out.
        shift: ψ − 1 for the symmetric edge potentials ψ, in a form that ``pass_messages`` takes.
        balance: whether missing links count as evidence too, which stops one class from flooding a
            graph with loops (Decelle and others, "Asymptotic analysis of the stochastic block model
            for modular networks and its algorithmic applications").
        tolerance: stop when an undamped round would move the beliefs by this share of their distance
            from the start.
    """
    (count, classes), tiles = potentials.shape, len(edges.ends)
    parts = min(_MOST_PARTS, 2 ** int(np.log2(1 + tiles * TILE * classes // _NUMBERS_A_PART)))
    memory.require(
        4 * classes * (2 * tiles * TILE + (parts + 4) * count),
        f"Belief propagation with {classes:,} classes",
        "Use the method auto, which keeps nothing for each edge.",
    )
    rows, shift = LocalRows(count), np.ascontiguousarray(shift, np.float32)
    cuts = [slice(*pair) for pair in pairwise(np.linspace(0, tiles, parts + 1).astype(int))]
    messages = np.ones((tiles, 2, classes, TILE), np.float32)
    start = np.ascontiguousarray(rows.map(lambda _, logs: _softmax(logs), potentials))
    beliefs, field = start.copy(), np.zeros(classes, np.float32)
    total_strength = max(float(edges.strength.sum(dtype=np.float64)), 1e-30)

    def send(cut: slice) -> tuple[Array, Array]:
        return pass_messages(edges.ends[cut], edges.weights[cut], shift, beliefs, 1 - step, messages[cut])

    def believe(span: range, current: Array, first: Array, strength: Array, *logs: Array) -> Array:
        fresh = _softmax(sum(logs, -strength * field))
        moved = np.abs(fresh - current).sum()
        current[:] = fresh
        return np.array([moved, np.abs(current - first).sum()], np.float64)

    for done in track(range(1, max_rounds + 1), "Passing messages"):
        # Beliefs that are slow to settle are mostly swinging, and shorter steps calm them.
        step = (1.0 - damping) / 2 ** min(done // _ROUNDS_A_HALVING, 3)
        logs, excess = zip(*in_parallel(send, cuts), strict=True)
        # A giant hub can swing the field for ever, so in the end it is held still.
        if balance and done <= _ROUNDS_OF_BALANCE:
            field[:] = np.sum(excess, axis=0) / total_strength
        moved, distance = rows.sum(believe, beliefs, start, edges.strength, potentials, *logs)
        if moved <= tolerance * step * distance + 1e-7 * count:
            return Beliefs(beliefs, done, True)
    return Beliefs(beliefs, max_rounds, False)
