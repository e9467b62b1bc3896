"""The one number in a model's answer that an explanation is about, for each kind of target."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Labels, Numbers, Tags, Target
from nodewise.validation.estimates.of_numbers import amount

_NO_NOUN = re.compile(r"(?i)true|false|yes|no|[-\d.]+")
"""Classes that mean nothing without the name of the target."""


class Focus(ABC):
    """``answers`` are a model's, one row a node."""

    column: int
    """Of the answers."""

    @staticmethod
    def of(target: Target, answer: Array, positive: int | None) -> "Focus":
        """The number; or the class or tag that is sought, or else the likeliest in ``answer``."""
        if isinstance(target, Numbers):
            return _Value(target, float(answer[0]))
        assert isinstance(target, Labels | Tags)
        ranked = np.argsort(-answer, kind="stable").tolist()
        best = ranked[0] if positive is None else positive
        is_contest = isinstance(target, Labels) and len(ranked) > 1
        return _Chance(target, best, next(code for code in ranked if code != best) if is_contest else None)

    @abstractmethod
    def headline(self, answer: Array) -> dict[str, Any]:
        """The explanation's own fields."""

    @abstractmethod
    def strength(self, answers: Array) -> Array:
        """The number, on the scale on which effects add up."""

    @abstractmethod
    def lead(self, effects: Array) -> Array:
        """From effects on each of the model's scores to those on ``strength``."""

    @abstractmethod
    def described(self, answers: Array) -> dict[str, Array]:
        """The columns that show other nodes' answers."""

    @abstractmethod
    def observations(self, size: int) -> tuple[Array, Array]:
        """The nodes at which the number is known, and its values there. The network has ``size`` nodes."""

    @abstractmethod
    def tally(self, observed: Array, nodes: str, usual: float) -> str:
        """A sentence on the labels of some ``nodes``, such as "accounts that share its device D17"."""


@dataclass(frozen=True)
class _Chance(Focus):
    target: Labels | Tags
    column: int = 0
    rival: int | None = None

    def headline(self, answer: Array) -> dict[str, Any]:
        names = self.target.classes.tolist()
        rival = None if self.rival is None else names[self.rival]
        return {"label": names[self.column], "confidence": float(answer[self.column]), "runner_up": rival}

    def strength(self, answers: Array) -> Array:
        chance = np.clip(answers[:, self.column].astype(float), 1e-12, 1 - 1e-12)
        return np.asarray(np.log(chance / (1 - chance)))

    def lead(self, effects: Array) -> Array:
        return effects[:, self.column] - (0 if self.rival is None else effects[:, self.rival])

    def described(self, answers: Array) -> dict[str, Array]:
        codes = (
            np.full(len(answers), self.column) if isinstance(self.target, Tags) else answers.argmax(axis=1)
        )
        return {"label": self.target.classes[codes], "confidence": answers[np.arange(len(codes)), codes]}

    @property
    def _only_positives(self) -> bool:
        return isinstance(self.target, Labels) and bool(
            self.target.counts[self.column] == len(self.target) > 0
        )

    def observations(self, size: int) -> tuple[Array, Array]:
        nodes, values = self.target.nodes, self.target.values
        if self._only_positives:  # what tells is then how many nodes are labelled at all
            return np.arange(size), np.bincount(nodes, minlength=size).astype(float)
        return nodes, np.asarray(values[:, self.column] if values.ndim > 1 else values == self.column, float)

    def tally(self, observed: Array, nodes: str, usual: float) -> str:
        count, name = int(observed.sum()), self.target.classes[self.column]
        if isinstance(self.target, Tags):
            verb = f"{'has' if count == 1 else 'have'} the tag"
        elif _NO_NOUN.fullmatch(str(name)) and not self._only_positives:
            verb = f"{'has' if count == 1 else 'have'} {self.target.name} ="
        else:
            verb = "is" if count == 1 else "are"
        which = f"{nodes} {verb} labelled" if self._only_positives else f"labelled {nodes} {verb}"
        overall = f"{usual:.{0 if usual > 0.1 else 1}%} overall"
        return f"{count:,} of the {len(observed):,} {which} {name}, against {overall}"


@dataclass(frozen=True)
class _Value(Focus):
    target: Numbers
    value: float
    column = 0

    def headline(self, answer: Array) -> dict[str, Any]:
        value, low, high = answer.tolist()
        return {"label": value, "confidence": None, "runner_up": None, "interval": (low, high)}

    def strength(self, answers: Array) -> Array:
        return answers[:, 0]

    def lead(self, effects: Array) -> Array:
        """In the user's unit, by the slope of the model's scale around the value."""
        scale, values = self.target.scale, self.target.values
        here = scale.forward(np.clip([self.value], values.min(), values.max()))
        low, high = scale.backward(here + np.array([-0.25, 0.25]))
        return np.asarray(effects[:, 0] * 2 * (high - low))

    def described(self, answers: Array) -> dict[str, Array]:
        return {"label": answers[:, 0]}

    def observations(self, size: int) -> tuple[Array, Array]:
        return self.target.nodes, self.target.values

    def tally(self, observed: Array, nodes: str, usual: float) -> str:
        found = amount(observed.mean())
        return f"The labelled {nodes} ({len(observed):,}) average {found}, against {amount(usual)} overall"
