"""Evidence from the process's scores, and from the beliefs of the nodes around."""

from dataclasses import dataclass

from nodewise.methods.auto.experts.expert import Case, Evidence
from nodewise.views.steps.operations import Spread, formula
from nodewise.views.steps.step import Step
from nodewise.views.walks import Diffusion, Mean

BEYOND_PRIOR = "x - prior"
PRIOR_LOGITS = "prior_logits"
BY_DEGREE = "x * sqrt(degree)"
"""A neighbours' mean, made stronger where there are more neighbours to agree."""
LOG_LIFT = "log(max(x / prior + 1, 0) + 0.1)"


def log_odds_ratio(residual: str = "x") -> str:
    """Another opinion, which says how far a tag's share is from its prior, as log odds."""
    lift = f"(({residual}) / prior + 1)"
    # A share below zero is still a little less likely than zero.
    softened = f"(({lift} + sqrt(square({lift}) + 0.3)) / 2 + 0.03)"
    return f"log({softened} / (max(1 - ({residual}) / (1 - prior), 0) + 0.1))"


@dataclass(frozen=True)
class Scores(Evidence):
    def gather(self, case: Case) -> Step:
        return case.scores


@dataclass(frozen=True)
class NeighbourBeliefs(Evidence):
    """How far the mean belief some steps away is from the prior."""

    steps: int = 1

    def gather(self, case: Case) -> Step:
        if self.steps > 1:
            return case.evidence(NeighbourBeliefs(self.steps - 1)).then(Spread(Mean()))
        return formula(BEYOND_PRIOR, x=case.beliefs, prior=case.masked.priors[None]).then(Spread(Mean()))


@dataclass(frozen=True)
class DiffusedBeliefs(Evidence):
    def gather(self, case: Case) -> Step:
        return case.beliefs.then(Spread(Diffusion(0.8, 6, own=False)))


@dataclass(frozen=True)
class NeighbourSurprises(Evidence):
    """How far the neighbours' beliefs are from their own scores, which is all at the labelled ones."""

    def gather(self, case: Case) -> Step:
        return formula("belief - score", belief=case.beliefs, score=case.scores).then(Spread(Mean()))
