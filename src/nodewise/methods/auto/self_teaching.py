"""Opinions from models of the features that are fitted to the beliefs of all nodes, labelled or not."""

from collections.abc import Callable

import numpy as np

from nodewise.compute.rows.product import product_of_rows
from nodewise.compute.rows.rowwise import per_row, row_sums
from nodewise.compute.types import Array, Block, Sparse
from nodewise.data import Network
from nodewise.features.encoding import encoded
from nodewise.methods.auto.experts import Opinions
from nodewise.views.degrees import degrees
from nodewise.views.feature_views import (
    components_of_features,
    leading_components,
    presence,
    term_counts,
    term_shares,
    wordiness,
)
from nodewise.views.walks import neighbour_mean

_PRIOR_NODES_A_TERM = 10


def from_features(network: Network, beliefs: Block) -> Opinions:
    features = encoded(network)
    if not features.names:
        return
    mean = (
        network.rows.sum(lambda _, part: part.sum(axis=0, dtype=np.float64), beliefs) / len(network)
    ).astype("f4")

    def taught(design: Block, ridge: float) -> Block:
        fitted = _regression(network, design, lambda part: part - mean, beliefs, ridge=ridge)
        return network.rows.map(lambda _, part: fitted(part), design)

    yield "taught components", taught(components_of_features(network), ridge=0.3)
    if features.term_names:
        yield "taught length", taught(wordiness(network), ridge=1e-4)
        yield "taught terms", _term_votes(network, beliefs, mean)
    if network.edge_count:
        yield "reports", _reports(network, beliefs)


def _regression(
    network: Network, design: Block, target: Callable[..., Array], *blocks: Block, ridge: float = 1e-4
) -> Callable[[Array], Array]:
    """Ridge regression of ``target(*parts)`` on ``design`` over all nodes, as a function of design rows."""
    gram = network.rows.sum(lambda _, x: (x.T @ x).astype(np.float64), design)
    cross = network.rows.sum(
        lambda _, x, *parts: np.tensordot(x.T, target(*parts), 1).astype("f8"), design, *blocks
    )
    gram += (ridge * np.trace(gram) / len(gram) + 1e-9) * np.eye(len(gram))
    coefficients = np.linalg.solve(gram, cross.reshape(len(gram), -1)).reshape(cross.shape).astype(np.float32)
    return lambda rows: np.tensordot(rows, coefficients, 1)


def _term_votes(network: Network, beliefs: Block, mean: Array) -> Block:
    """Each term votes with the mean belief of the other nodes that have it."""
    rows, terms = network.rows, encoded(network).terms
    lean = rows.sum(
        lambda _, x, q: product_of_rows(presence(x).T.tocsr(), q - mean, range(x.shape[1])), terms, beliefs
    )
    voice = (1 / (term_counts(network) + _PRIOR_NODES_A_TERM)).astype(np.float32)
    lean *= per_row(voice, lean)
    # Every term leans towards a class whose nodes have many terms. That says nothing about the term.
    lean -= np.tensordot(term_shares(network), lean, 1)

    def vote(span: range, part: Sparse, belief: Array) -> Array:
        own: Array = per_row(part @ voice, belief) * (belief - mean)
        return product_of_rows(part, lean, range(len(span))) - own

    return rows.map(vote, terms, beliefs)


def _reports(network: Network, beliefs: Block) -> Block:
    """What neighbours' features say about the classes around *them*, less what is already accounted for.

    If a node's features show that two of its neighbours are of some class, and two are known, then
    the rest are not. Each report is weighted by how exactly such features have proved to tell.
    """
    rows, degree = network.rows, degrees(network)
    design = rows.map(
        lambda _, x, d: np.hstack([x, np.ones_like(d), 1 / np.maximum(d, 1)]),
        leading_components(network, 16),
        degree,
    )
    around = neighbour_mean(network, beliefs)
    expected = _regression(network, design, lambda part: part, around)
    gap = rows.map(lambda _, x, actual: expected(x) - actual, design, around)
    del around
    doubt = rows.multiply(network.links, rows.map(lambda _, q: (1 - row_sums(q * q)) / q.shape[-1], beliefs))

    def unexplained(miss: Array, variance: Array, d: Array) -> Array:
        excess: Array = row_sums(miss * miss) / miss.shape[-1] - variance / per_row(
            np.maximum(d, 1) ** 2, miss
        )
        return excess

    vagueness = _regression(network, design, unexplained, gap, doubt, degree)

    def report(span: range, x: Array, miss: Array, variance: Array, d: Array) -> Array:
        d = per_row(d, miss)
        weighted: Array = miss * (d / (np.maximum(vagueness(x), 0) * d**2 + np.maximum(variance, 0) + 0.05))
        return weighted

    gap = rows.map(report, design, gap, doubt, degree)
    return neighbour_mean(network, gap)
