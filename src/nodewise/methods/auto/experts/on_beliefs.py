"""Evidence from the process's scores, and from the beliefs of the nodes around."""

from dataclasses import dataclass

import numpy as np

from nodewise.compute.types import Array, Block
from nodewise.methods.auto.experts.expert import Case, Context, Evidence, Opinion, as_it_is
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


@dataclass(frozen=True)
class NeighbourSurprises(Evidence):
    """How far the neighbours' beliefs are from their own scores, which is all at the labelled ones."""

    def gather(self, case: Case) -> Block:
        return neighbour_mean(
            case.network, case.network.rows.map(lambda _, a, b: a - b, case.beliefs, case.scores)
        )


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


@dataclass(frozen=True)
class LogOddsRatio:
    """Another opinion, which says how far a tag's share is from its prior, as log odds."""

    residual: Opinion = as_it_is

    def __call__(self, evidence: Array, context: Context) -> Array:
        prior = context.prior
        shift = self.residual(evidence, context)
        # A share below zero is still a little less likely than zero.
        lift = shift / prior + 1
        lift = (lift + np.sqrt(lift * lift + 0.3)) / 2 + 0.03
        ratio: Array = np.log(lift / (np.maximum(1 - shift / (1 - prior), 0) + 0.1))
        return ratio
