"""Evidence from models of the features that are fitted to the beliefs of all nodes, labelled or not."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nodewise.compute.rows.product import product_of_rows
from nodewise.compute.rows.rowwise import per_row
from nodewise.compute.types import Array, Block
from nodewise.data import Network
from nodewise.features.encoding import encoded
from nodewise.methods.auto.experts.expert import Case, Evidence
from nodewise.views.kernels.of_features import TERMS, term_counts, term_shares
from nodewise.views.steps.operations import DEGREE, KNOWN, Spread, formula, presence
from nodewise.views.steps.step import Step
from nodewise.views.walks import Mean, Total

_PRIOR_NODES_A_TERM = 10


@dataclass(frozen=True)
class SelfTrained(Evidence):
    """Ridge regression of the beliefs on some columns."""

    columns: Step
    ridge: float

    def gather(self, case: Case) -> Step:
        mean, design = _mean_belief(case), self.columns.block(case.network)
        slopes = _regression(
            case.network, design, lambda part: part - mean, case.work[case.beliefs], ridge=self.ridge
        )
        return formula("x @ slopes", x=self.columns, slopes=slopes)


@dataclass(frozen=True)
class TermVotes(Evidence):
    """Each term votes with the mean belief of the other nodes that have it."""

    def gather(self, case: Case) -> Step:
        network, mean = case.network, _mean_belief(case)
        residuals = network.rows.sum(
            lambda _, x, q: product_of_rows(presence(x).T.tocsr(), q - mean, range(x.shape[1])),
            *(encoded(network).terms, case.work[case.beliefs]),
        )
        voice = (1 / (term_counts(network) + _PRIOR_NODES_A_TERM)).astype(np.float32)
        residuals *= per_row(voice, residuals)
        # Every term leans towards a class whose nodes have many terms. That says nothing about the term.
        residuals -= np.tensordot(term_shares(network), residuals, 1)
        return formula(
            "x @ residuals - known * (x @ voice) * (belief - usual)",
            x=TERMS,
            known=KNOWN,
            belief=case.beliefs,
            residuals=residuals,
            voice=voice[:, None],
            usual=mean[None],
        )


@dataclass(frozen=True)
class NeighbourReports(Evidence):
    """What neighbours' features say about the classes around *them*, less what is already accounted for.

    If a node's features show that two of its neighbours are of some class, and two are known, then
    the rest are not. Each report is weighted by how exactly such features have proved to tell.
    """

    columns: Step

    def gather(self, case: Case) -> Step:
        network, work = case.network, case.work
        self.columns.block(network)
        design = formula("join(x, 1 + 0 * degree, 1 / max(degree, 1))", x=self.columns, degree=DEGREE)
        around = case.beliefs.then(Spread(Mean()))
        slopes = _regression(network, work[design], lambda part: part, work[around])
        work[miss := formula("design @ slopes - around", design=design, slopes=slopes, around=around)]
        work.free(around)
        doubt = formula("mean(belief * (1 - belief))", belief=case.beliefs).then(Spread(Total()))
        parts = {"miss": miss, "doubt": doubt, "degree": DEGREE}
        work[doubt]
        unexplained = formula("mean(square(miss)) - doubt / square(max(degree, 1))", **parts)
        slopes = _regression(network, work[design], lambda part: part, work[unexplained])
        text = "miss * (degree / (max(design @ slopes, 0) * square(degree) + max(doubt, 0) + 0.05))"
        return formula(text, design=design, slopes=slopes, **parts).then(Spread(Mean()))


def _mean_belief(case: Case) -> Array:
    total = case.network.rows.sum(lambda _, part: part.sum(axis=0, dtype=np.float64), case.work[case.beliefs])
    mean: Array = (total / len(case.network)).astype(np.float32)
    return mean


def _regression(
    network: Network, design: Block, target: Callable[..., Array], *blocks: Block, ridge: float = 1e-4
) -> Array:
    """The slopes of a ridge regression of ``target(*parts)`` on ``design``, over all nodes."""
    gram = network.rows.sum(lambda _, x: (x.T @ x).astype(np.float64), design)
    cross = network.rows.sum(
        lambda _, x, *parts: np.tensordot(x.T, target(*parts), 1).astype("f8"), design, *blocks
    )
    gram += (ridge * np.trace(gram) / len(gram) + 1e-9) * np.eye(len(gram))
    slopes: Array = np.linalg.solve(gram, cross.reshape(len(gram), -1)).reshape(cross.shape)
    return slopes.astype(np.float32)
