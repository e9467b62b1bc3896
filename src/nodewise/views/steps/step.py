"""Blocks as plain data: each is an operation on other blocks, so it can be worked out on any network."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple, TypeAlias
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

    @cached_property
    def reads_features(self) -> bool:
        return self.operation.reads_features or any(source.reads_features for source in self.sources)

    def block(self, network: Network) -> Block:
        return Workspace(network).keep(self)

    def with_others(self, others: Mapping["Step", "Step"]) -> "Step":
        """The same work, with other steps in the place of some."""
        found = dict(others)
        for step in self.lineage(others.__contains__):
            if step not in found:
                sources = tuple(found[source] for source in step.sources)
                found[step] = step if sources == step.sources else Step(step.operation, sources)
        return found[self]

    def lineage(self, is_at_hand: Callable[["Step"], bool] = lambda _: False) -> list["Step"]:
        """The steps that it rests on, each after its sources, and itself. Those at hand end the search."""
        found: dict[Step, None] = {}

        def visit(step: Step) -> None:
            if step not in found:
                for source in () if is_at_hand(step) else step.sources:
                    visit(source)
                found[step] = None

        visit(self)
        return list(found)


Supply: TypeAlias = Callable[[Step], Block | None]
"""The block of a step that does not follow from the network alone, such as the labels; or else None."""


class Workspace:
    """Works steps out. It holds the blocks that were asked for; those on the way are freed at once."""

    def __init__(self, network: Network, supply: Supply = lambda _: None) -> None:
        self.network, self._supply = network, supply
        self._blocks: dict[Step, Block] = {}

    def __getitem__(self, step: Step) -> Block:
        steps = step.lineage(lambda one: self._at_hand(one) is not None)
        uses = Counter(source for one in steps if self._at_hand(one) is None for source in one.sources)
        blocks: dict[Step, Block] = {}
        for one in steps:
            if (block := self._at_hand(one)) is None:
                uses.subtract(one.sources)
                sources = [blocks[source] for source in one.sources]
                blocks = {other: held for other, held in blocks.items() if uses[other]}
                block = self._work_out(one, sources)
                del sources
            blocks[one] = block
        self._blocks[step] = blocks[step]
        return blocks[step]

    def keep(self, step: Step) -> Block:
        """The block, which then stays with the network for as long as the step exists."""
        block = _kept(self._home(step))[step] = self[step]
        return block

    def free(self, *steps: Step) -> None:
        for step in steps:
            self._blocks.pop(step, None)

    def free_all_but(self, *steps: Step | None) -> None:
        self.free(*(self._blocks.keys() - set(steps)))

    def _work_out(self, step: Step, sources: list[Block]) -> Block:
        supplied = self._supply(step)
        return step.operation(self._home(step), *sources) if supplied is None else supplied

    def _at_hand(self, step: Step) -> Block | None:
        return self._blocks[step] if step in self._blocks else _kept(self._home(step)).get(step)

    def _home(self, step: Step) -> Network:
        return self.network if step.reads_features else self.network.bare


@per_network
def _kept(network: Network) -> "WeakKeyDictionary[Step, Block]":
    return WeakKeyDictionary()
