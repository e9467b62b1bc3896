"""What a model's answers tell a strategy, for each kind of target."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from nodewise.compute.rows.rowwise import unit_rows
from nodewise.compute.types import Array
from nodewise.data import Labels, Numbers, Tags, Target
from nodewise.validation.estimates.of_numbers import amount

_MOST_TAGS = 64


class Beliefs(ABC):
    """Each method takes answers with one row a node."""

    novelty: ClassVar[str]
    """What an unfamiliar node may turn out to have."""

    @staticmethod
    def of(target: Target) -> "Beliefs":
        if isinstance(target, Numbers):
            return _OfNumbers(target)
        assert isinstance(target, Labels | Tags)
        return _OfTags(target) if isinstance(target, Tags) else _OfClasses(target)

    @abstractmethod
    def doubt(self, answers: Array) -> Array:
        """From 0, where a label would hold no news, to about 1."""

    @abstractmethod
    def coordinates(self, answers: Array) -> Array:
        """Rows of length 1, which are close for nodes that the model takes to be alike."""

    @abstractmethod
    def guess(self, answer: Array) -> str:
        """One node's answer, with its doubt, in a few words."""


@dataclass(frozen=True)
class _OfClasses(Beliefs):
    novelty = "it may be a new class"
    target: Labels

    def doubt(self, answers: Array) -> Array:
        doubt: Array = np.minimum(2 - 2 * answers.max(axis=1), 1)
        return doubt

    def coordinates(self, answers: Array) -> Array:
        roots: Array = np.sqrt(answers)
        return roots

    def guess(self, answer: Array) -> str:
        likeliest = np.argsort(-answer)[:2]
        return "could be " + " or ".join(f"{self.target.classes[at]} ({answer[at]:.0%})" for at in likeliest)


@dataclass(frozen=True)
class _OfTags(Beliefs):
    novelty = "it may have a new tag"
    target: Tags

    def doubt(self, answers: Array) -> Array:
        return _relative(self.target.loss.variances(answers).sum(axis=1))

    def coordinates(self, answers: Array) -> Array:
        return unit_rows(np.sqrt(answers[:, np.argsort(-self.target.counts, kind="stable")[:_MOST_TAGS]]))

    def guess(self, answer: Array) -> str:
        open_ = np.argsort(np.abs(answer - 0.5))[:2]
        return "may have " + " and ".join(f"{self.target.classes[at]} ({answer[at]:.0%})" for at in open_)


@dataclass(frozen=True)
class _OfNumbers(Beliefs):
    novelty = "its value is hard to guess"
    target: Numbers

    def doubt(self, answers: Array) -> Array:
        return _relative(np.sqrt(answers[:, 2] - answers[:, 1]))

    def coordinates(self, answers: Array) -> Array:
        angles = np.pi * np.searchsorted(np.sort(self.target.values), answers[:, 0]) / len(self.target)
        return np.column_stack([np.cos(angles), np.sin(angles)])

    def guess(self, answer: Array) -> str:
        return f"could be {amount(answer[1])} to {amount(answer[2])}"


def _relative(spreads: Array) -> Array:
    """A half for a usual spread."""
    shares: Array = np.minimum(spreads / (2 * spreads.mean() + 1e-12), 1)
    return shares
