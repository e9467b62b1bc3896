"""Evidence from models of the features that are fitted to the beliefs of all nodes, labelled or not."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nodewise.compute.rows.product import product_of_rows
from nodewise.compute.rows.rowwise import per_row, row_sums
from nodewise.compute.types import Array, Block, Sparse
from nodewise.data import Network
from nodewise.features.encoding import encoded
from nodewise.methods.auto.experts.expert import Case, Evidence
from nodewise.views.degrees import degrees
from nodewise.views.kernels.of_features import term_counts, term_shares
from nodewise.views.kernels.operations import presence
from nodewise.views.kernels.steps import Step
from nodewise.views.walks import neighbour_mean

_PRIOR_NODES_A_TERM = 10


@dataclass(frozen=True)
class SelfTrained(Evidence):
    """Ridge regression of the beliefs on some columns."""

    columns: Step
    ridge: float

    def gather(self, case: Case) -> Block:
        network, mean, design = case.network, _mean_belief(case), self.columns.block(case.network)
        fitted = _regression(network, design, lambda part: part - mean, case.beliefs, ridge=self.ridge)
        return network.rows.map(lambda _, part: fitted(part), design)


@dataclass(frozen=True)
class TermVotes(Evidence):
    def gather(self, case: Case) -> Block:
        return _term_votes(case.network, case.beliefs, _mean_belief(case))


@dataclass(frozen=True)
class NeighbourReports(Evidence):
    columns: Step

    def gather(self, case: Case) -> Block:
        return _reports(case.network, case.beliefs, self.columns.block(case.network))


def _mean_belief(case: Case) -> Array:
    total = case.network.rows.sum(lambda _, part: part.sum(axis=0, dtype=np.float64), case.beliefs)
    mean: Array = (total / len(case.network)).astype(np.float32)
    return mean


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
    residuals = rows.sum(
        lambda _, x, q: product_of_rows(presence(x).T.tocsr(), q - mean, range(x.shape[1])), terms, beliefs
    )
    voice = (1 / (term_counts(network) + _PRIOR_NODES_A_TERM)).astype(np.float32)
    residuals *= per_row(voice, residuals)
    # Every term leans towards a class whose nodes have many terms. That says nothing about the term.
    residuals -= np.tensordot(term_shares(network), residuals, 1)

    def vote(span: range, part: Sparse, belief: Array) -> Array:
        own: Array = per_row(part @ voice, belief) * (belief - mean)
        return product_of_rows(part, residuals, range(len(span))) - own

    return rows.map(vote, terms, beliefs)


def _reports(network: Network, beliefs: Block, components: Block) -> Block:
    """What neighbours' features say about the classes around *them*, less what is already accounted for.

    If a node's features show that two of its neighbours are of some class, and two are known, then
    the rest are not. Each report is weighted by how exactly such features have proved to tell.
    """
    rows, degree = network.rows, degrees(network)
    design = rows.map(
        lambda _, x, d: np.hstack([x, np.ones_like(d), 1 / np.maximum(d, 1)]),
        components,
        degree,
    )
    around = neighbour_mean(network, beliefs)
    expected = _regression(network, design, lambda part: part, around)
    gap = rows.map(lambda _, x, actual: expected(x) - actual, design, around)
    del around
    doubt = network.relation().multiply(
        rows, rows.map(lambda _, q: (1 - row_sums(q * q)) / q.shape[-1], beliefs)
    )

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
