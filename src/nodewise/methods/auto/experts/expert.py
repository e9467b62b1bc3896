"""What an expert is, and how it is asked."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from nodewise.compute.types import Array, Block
from nodewise.data import Network
from nodewise.data.targets.losses import Loss
from nodewise.methods.auto.masked_target import MaskedTarget
from nodewise.methods.auto.plan import Plan
from nodewise.methods.auto.stack import Prior
from nodewise.views.degrees import degrees


class Evidence(ABC):
    """A block of nodes x folds x columns that sees only each fold's own labels. Experts may share one."""

    @abstractmethod
    def gather(self, case: "Case") -> Block: ...


class Context(NamedTuple):
    """What an opinion may use beside the evidence. Both broadcast against it."""

    prior: Array
    degree: Array
    loss: Loss


Opinion = Callable[[Array, Context], Array]


def as_it_is(evidence: Array, context: Context) -> Array:
    return evidence


@dataclass(frozen=True)
class Expert:
    """The name is for people. Nothing depends on it."""

    name: str
    evidence: Evidence
    prior: Prior
    opinion: Opinion = as_it_is
    """From a node's evidence to its part of the logits, before the stack's weight."""
    shown_to_trees: bool = False


class Case:
    """What the experts work from. These blocks are the largest there are, so only the latest is kept."""

    def __init__(self, network: Network, masked: MaskedTarget, plan: Plan, scores: Block) -> None:
        self.network, self.masked, self.plan, self.scores = network, masked, plan, scores
        self.beliefs: Block = None
        self._latest: tuple[Evidence, Block] | None = None

    def evidence(self, evidence: Evidence) -> Block:
        if self._latest is None or self._latest[0] != evidence:
            self._latest = evidence, evidence.gather(self)
        return self._latest[1]

    def believe(self, beliefs: Block) -> None:
        self.beliefs, self._latest = beliefs, None

    def probe(self, expert: Expert) -> Array:
        """Its opinion on the probes."""
        rows, masked = self.network.rows, self.masked
        degree = rows.take(degrees(self.network), masked.probe_nodes)
        context = Context(masked.priors[masked.probe_folds], degree, masked.target.loss)
        return expert.opinion(masked.probe(rows, self.evidence(expert.evidence)), context)

    def ask(self, expert: Expert, then: Callable[..., Array], *blocks: Block) -> Block:
        """The block of ``then(its opinion, *parts)``, for every node."""
        priors, loss = self.masked.priors, self.masked.target.loss

        def of_rows(span: range, evidence: Array, degree: Array, *parts: Array) -> Array:
            return then(expert.opinion(evidence, Context(priors, degree[..., None], loss)), *parts)

        return self.network.rows.map(of_rows, self.evidence(expert.evidence), degrees(self.network), *blocks)
