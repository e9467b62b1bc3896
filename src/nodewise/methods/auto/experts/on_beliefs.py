"""Evidence from the process's scores, and from the beliefs of the nodes around."""

from dataclasses import dataclass

import numpy as np

from nodewise.compute.types import Array, Block
from nodewise.methods.auto.experts.expert import Case, Context, Evidence
from nodewise.views.walks import Diffusion, neighbour_mean


@dataclass(frozen=True)
class Scores(Evidence):
    def gather(self, case: Case) -> Block:
        return case.scores


@dataclass(frozen=True)
class NeighbourBeliefs(Evidence):
    """How far the mean belief some steps away is from the prior."""

    steps: int = 1

    def gather(self, case: Case) -> Block:
        network, priors = case.network, case.masked.priors
        if self.steps > 1:
            return neighbour_mean(network, case.evidence(NeighbourBeliefs(self.steps - 1)))
        return neighbour_mean(network, network.rows.map(lambda _, belief: belief - priors, case.beliefs))


@dataclass(frozen=True)
class DiffusedBeliefs(Evidence):
    def gather(self, case: Case) -> Block:
        return Diffusion(0.8, 6, own=False)(case.network, case.beliefs)


def beyond_prior(scores: Array, context: Context) -> Array:
    residual: Array = scores - context.prior
    return residual


def prior_logits(scores: Array, context: Context) -> Array:
    return np.broadcast_to(context.loss.logits(context.prior), scores.shape)


def by_degree(residual: Array, context: Context) -> Array:
    """A neighbours' mean, made stronger where there are more neighbours to agree."""
    summed: Array = residual * np.sqrt(context.degree)
    return summed


def log_lift(residual: Array, context: Context) -> Array:
    logs: Array = np.log(np.maximum(residual / context.prior + 1, 0) + 0.1)
    return logs
