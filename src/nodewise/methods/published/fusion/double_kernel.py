"""An SVM whose data matrix is a graph kernel beside a feature kernel (``svm-dk-ax``)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import scipy.sparse as sp

from nodewise.compute import memory
from nodewise.compute.linalg.chebyshev import Operator, resolvent
from nodewise.compute.rows.product import product
from nodewise.compute.types import Array, Sparse
from nodewise.data import Labels, Network
from nodewise.errors import InputError
from nodewise.methods.base import Effects, GridMethod, Method, Predictor, Setting, Tuned
from nodewise.methods.published.fusion.base_classifier import (
    WithBaseClassifier,
    own_effects,
    sharing,
    with_absent_classes,
)
from nodewise.methods.published.fusion.support_vectors import Tournament
from nodewise.progress import track
from nodewise.validation.splitters import Splitter
from nodewise.views.degrees import inverse_root_degrees
from nodewise.views.design import Design, feature_design

MOST_LABELS = 4000
GRAPH_SHARES = (0.5, 0.1, 0.9)
_COLUMNS_AT_ONCE = 64


@dataclass(frozen=True)
class DoubleKernelSVM(WithBaseClassifier, Method):
    """A linear SVM on [K_A, K_X], with K_A = (D − αA)⁻¹ and K_X = XXᵀ for centred features X.

    Its kernel K_A² + K_X² is formed only between labelled nodes, of which a stratified sample of
    at most 4,000 is used. From Lebichot and Saerens.

    Args:
        alpha: as in ``CommuteTimeKernel``.
        graph_share: K_A's share of the rows' squared length; tuned by default.
    """

    alpha: float = 0.9
    graph_share: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.alpha < 1:
            raise InputError(f"alpha must lie strictly between 0 and 1, not {self.alpha}.")
        if not 0 <= (self.graph_share or 0) <= 1:
            raise InputError(f"graph_share must lie between 0 and 1, not {self.graph_share}.")

    def fit(self, network: Network, labels: Labels, seed: int) -> Predictor:
        used = np.sort(Splitter.of(labels).order(seed)[:MOST_LABELS])
        tuned = _OnKernels(self, network, labels.nodes[used]).fit(network, labels[used], seed)
        if len(used) == len(labels):
            return tuned
        assert isinstance(tuned, Tuned)
        held_out = tuned.score(
            network, tuned.labels, labels.nodes
        )  # a label outside the sample was never seen
        held_out[used] = tuned.hold_out_all(network)
        return replace(tuned, held_out=held_out)


class _Squared:
    """K² for a kernel K, scaled to a mean of 1 on the diagonal among ``nodes``, where it is kept."""

    def __init__(self, kernel: Operator, size: int, nodes: Array) -> None:
        self._kernel, self._size, self._scale = kernel, size, 1.0
        self.gram = self.times(nodes, np.eye(len(nodes), dtype=np.float32), nodes)
        self._scale = 1 / (float(self.gram.diagonal().mean()) or 1.0)
        self.gram *= self._scale

    def times(self, columns: Array, weights: Array, rows: Array | slice) -> Array:
        """K²[rows, columns] @ weights."""
        parts = []
        for start in track(range(0, weights.shape[1], _COLUMNS_AT_ONCE), "Applying the kernel"):
            parts.append(
                self._kernel(self.halfway(columns, weights[:, start : start + _COLUMNS_AT_ONCE]))[rows]
            )
        return np.hstack(parts)

    def halfway(self, columns: Array, weights: Array) -> Array:
        """K[:, columns] @ weights, on the scale of K²."""
        block = np.zeros((self._size, weights.shape[1]), np.float32)
        block[columns] = weights * self._scale
        return self._kernel(block)


def _graph_kernel(network: Network, alpha: float) -> Operator:
    root = inverse_root_degrees(network.bare)
    scaling = sp.diags_array(root[:, 0])
    steps = (alpha * scaling @ network.links @ scaling).tocsr().astype(np.float32)
    # A lone node is near no other. The weights' unit would decide its own entry, so that is left at zero.
    root = root * (np.diff(steps.indptr) > 0)[:, None]
    return partial(_times_graph_kernel, steps, root, alpha)


def _times_graph_kernel(steps: Sparse, root: Array, alpha: float, block: Array) -> Array:
    walked: Array = root * resolvent(lambda x: product(steps, x), alpha, root * block, 1e-3)
    return walked


def _feature_kernel(features: Design) -> Operator:
    mean = features.transposed_times(np.full((len(features), 1), 1 / len(features), np.float32))
    return partial(_times_feature_kernel, features, mean)


def _times_feature_kernel(features: Design, mean: Array, block: Array) -> Array:
    weights = features.transposed_times(block) - mean * (np.ones(len(block), np.float32) @ block)
    return features.times(weights) - mean.T @ weights


class _OnKernels(GridMethod):
    """The tuning, once both kernels are known between the nodes that any fold can use."""

    def __init__(self, method: DoubleKernelSVM, network: Network, nodes: Array) -> None:
        self.method, self.nodes = method, nodes
        kernels = [_graph_kernel(network, method.alpha)]
        if (features := feature_design(network)).width:
            kernels.append(_feature_kernel(features))
        self.squares = [_Squared(kernel, len(network), nodes) for kernel in kernels]

    def grid(self, network: Network, labels: Labels) -> list[Setting]:
        fixed = 1.0 if len(self.squares) == 1 else self.method.graph_share
        shares = GRAPH_SHARES if fixed is None else [fixed]
        return [{"graph_share": share, **cost} for share in shares for cost in self.method.costs()]

    def score(
        self, network: Network, labels: Labels, settings: list[Setting], nodes: Array | None, seed: int
    ) -> Iterator[Array]:
        order = np.argsort(labels.codes, kind="stable")
        train = labels.nodes[order]
        for share, run in sharing(settings, "graph_share"):
            gram = self._between(train, train, share)
            times = self._kernel_times(nodes, train, share)
            if self.method.classifier is None and labels.counts.max() < len(labels):
                tournament = Tournament(labels.codes[order])
                for duals in tournament.duals(gram, [setting["C"] for setting in run]):
                    yield with_absent_classes(tournament.scores(times(duals) + duals.sum(axis=0)), labels)
                continue
            # Other classifiers get coordinates in the span of the labelled rows of [K_A, K_X].
            memory.require(
                16 * len(network if nodes is None else nodes) * len(train), "svm-dk-ax's data matrix"
            )
            values, axes = np.linalg.eigh(gram.astype(np.float64))
            kept = values > 1e-5 * values[-1]
            whitener = (axes[:, kept] / np.sqrt(values[kept])).astype(np.float32)
            design = Design(
                np.vstack([gram @ whitener, times(whitener) if kept.any() else times(gram)[:, :0]])
            )
            known = replace(labels[order], nodes=np.arange(len(train)))
            yield from self.method.learn(design, known, run, np.arange(len(train), len(design)), seed)

    def column_effects(
        self, network: Network, labels: Labels, setting: Setting, node: int, seed: int
    ) -> Effects | None:
        """K_X²·duals is X·(XᵀK_X·duals), so it is linear in the node's own columns."""
        if self.method.classifier is not None or len(self.squares) < 2 or labels.counts.max() == len(labels):
            return None
        order, features = np.argsort(labels.codes, kind="stable"), feature_design(network)
        train, tournament, share = (
            labels.nodes[order],
            Tournament(labels.codes[order]),
            setting["graph_share"],
        )
        duals = next(tournament.duals(self._between(train, train, share), [setting["C"]]))
        weights = features.transposed_times(self.squares[1].halfway(train, tournament.by_class(duals)))
        return own_effects((1 - share) * features.row(node) * weights, labels)

    def _mixed(self, share: float) -> Iterator[tuple[float, _Squared]]:
        return zip((share, 1 - share), self.squares, strict=False)

    def _between(self, rows: Array, columns: Array, share: float) -> Array:
        rows, columns = np.searchsorted(self.nodes, rows), np.searchsorted(self.nodes, columns)
        parts = [weight * square.gram[rows][:, columns] for weight, square in self._mixed(share)]
        return sum(parts[1:], parts[0])

    def _kernel_times(self, nodes: Array | None, train: Array, share: float) -> Operator:
        if nodes is not None and np.isin(nodes, self.nodes).all():
            return self._between(nodes, train, share).__matmul__
        rows = slice(None) if nodes is None else nodes
        return lambda weights: np.sum(
            [w * s.times(train, weights, rows) for w, s in self._mixed(share)], axis=0
        )
