"""The contract that every selection strategy keeps."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

from nodewise.compute.types import Array, Block
from nodewise.data import Network, Target
from nodewise.methods.estimator import Estimator


class Fitted(NamedTuple):
    estimator: Estimator
    answers: Block


@dataclass(frozen=True, eq=False)
class Request:
    """What a strategy is asked for."""

    count: int
    candidates: Array
    """Positions of the nodes that may be picked: ascending, unlabelled, at least ``count`` of them."""
    labels: Target
    """The labels so far; perhaps none."""
    seed: int = 0
    fitted: Fitted | None = None
    """``auto`` on these labels, if the caller has it; it saves a strategy fitting its own."""
    positive: int | None = None
    """The number of a class or tag to find more of."""


class Picks(NamedTuple):
    nodes: Array
    """Exactly ``count`` distinct candidates, the most useful first."""
    reasons: list[str]


class Strategy(ABC):
    """A way to choose nodes to label. Parameters go in the constructor; ``choose`` keeps no state."""

    runs_on_cluster: bool = False
    """Whether it touches the nodes only through ``network.rows``."""

    @abstractmethod
    def choose(self, network: Network, request: Request) -> Picks: ...
