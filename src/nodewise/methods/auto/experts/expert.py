"""What an expert is, and how it is asked."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nodewise.compute.formulas import compute
from nodewise.compute.types import Array
from nodewise.data import Network
from nodewise.methods.auto.masked_target import MaskedTarget
from nodewise.methods.auto.plan import Plan
from nodewise.methods.auto.stack import Prior
from nodewise.views.degrees import degrees
from nodewise.views.steps.labels import supply_of
from nodewise.views.steps.operations import DEGREE, formula
from nodewise.views.steps.step import Step, Workspace


class Evidence(ABC):
    """Nodes x folds x columns, from each fold's own labels only. Experts may share it."""

    @abstractmethod
    def gather(self, case: "Case") -> Step:
        """Whatever it learns from the network stands in the step as a constant."""


@dataclass(frozen=True)
class Expert:
    """The name is for people. Nothing depends on it."""

    name: str
    evidence: Evidence
    prior: Prior
    opinion: str = "x"
    """Its part of a node's logits, before the stack's weight: a formula of the evidence ``x``, the node's
    ``degree``, and the target's ``prior`` and ``prior_logits``."""
    shown_to_trees: bool = False


class Case:
    """What the experts work from. These blocks are the largest there are, so only the latest are held."""

    def __init__(self, network: Network, masked: MaskedTarget, plan: Plan, scores: Step) -> None:
        self.network, self.masked, self.plan, self.scores, self.beliefs = (
            network,
            masked,
            plan,
            scores,
            scores,
        )
        self.work = Workspace(network, supply_of(network, masked.target, masked.hidden))
        self._evidence: dict[Evidence, Step] = {}
        self.hold(scores)

    def evidence(self, evidence: Evidence) -> Step:
        if evidence not in self._evidence:
            self._evidence[evidence] = evidence.gather(self)
        return self._evidence[evidence]

    def hold(self, *steps: Step) -> None:
        """Work these out, and free the others but for the scores and the beliefs."""
        for step in steps:
            self.work[step]
        self.work.free_all_but(self.scores, self.beliefs, *steps)

    def believe(self, beliefs: Step) -> None:
        self.beliefs, self._evidence = beliefs, {}
        self.hold(beliefs)

    def probe(self, expert: Expert) -> Array:
        """Its opinion on the probes."""
        rows, masked = self.network.rows, self.masked
        self.hold(step := self.evidence(expert.evidence))
        values = {
            "x": masked.probe(rows, self.work[step]),
            "degree": rows.take(degrees(self.network), masked.probe_nodes),
        }
        opinion = compute(expert.opinion, values | self._priors(masked.priors[masked.probe_folds]))
        return np.broadcast_to(opinion, (len(masked.probe_nodes), masked.target.width))

    def ask(self, text: str, evidence: Evidence, **values: Any) -> Step:
        """A formula of what opinions may name, and of ``values``, for every node."""
        priors = self._priors(self.masked.priors[None])
        return formula(text, x=self.evidence(evidence), degree=DEGREE, **priors, **values)

    def _priors(self, priors: Array) -> dict[str, Array]:
        return {"prior": priors, "prior_logits": self.masked.target.loss.logits(priors)}


def weighted_sum(experts: Sequence[Expert], weights: Array) -> str:
    """The formula, for experts that share their evidence."""
    pairs = zip(experts, np.asarray(weights).tolist(), strict=False)
    return " + ".join(f"{weight} * ({expert.opinion})" for expert, weight in pairs)
