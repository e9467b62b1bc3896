"""Blocks as plain data: each is an operation on other blocks, so it can be worked out on any network."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple
from weakref import WeakKeyDictionary

from nodewise.compute.types import Block
from nodewise.data import Network, per_network


class Resolution(NamedTuple):
    """How finely a network's views are kept."""

    rank: int
    """The most columns of a low-rank view."""
    half_precision: bool


class Operation(ABC):
    reads_features: ClassVar[bool] = False

    @abstractmethod
    def __call__(self, network: Network, /, *blocks: Block) -> Block: ...


@dataclass(frozen=True, eq=False)
class Step:
    operation: Operation
    sources: tuple["Step", ...] = ()

    def then(self, operation: Operation, *others: "Step") -> "Step":
        return Step(operation, (self, *others))

    @property
    def reads_features(self) -> bool:
        return self.operation.reads_features or any(source.reads_features for source in self.sources)

    def block(self, network: Network) -> Block:
        return Workspace(network).keep(self)


class Workspace:
    """Works steps out, each once. What is not kept with the network is freed with the workspace."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._blocks: dict[Step, Block] = {}

    def __getitem__(self, step: Step) -> Block:
        home = self._home(step)
        if step in (kept := _kept(home)):
            return kept[step]
        if step not in self._blocks:
            self._blocks[step] = step.operation(home, *(self[source] for source in step.sources))
        return self._blocks[step]

    def keep(self, step: Step) -> Block:
        """The block, which then stays with the network for as long as the step exists."""
        block = _kept(self._home(step))[step] = self[step]
        return block

    def free(self, *steps: Step) -> None:
        for step in steps:
            self._blocks.pop(step, None)

    def _home(self, step: Step) -> Network:
        return self.network if step.reads_features else self.network.bare


@per_network
def _kept(network: Network) -> "WeakKeyDictionary[Step, Block]":
    return WeakKeyDictionary()
