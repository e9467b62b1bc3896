"""Loss functions. One object gives the stack and the trees all that they need of a kind of target."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from nodewise.compute.formulas import compute
from nodewise.compute.rows.rowwise import softmax
from nodewise.compute.types import Array


@dataclass(frozen=True)
class Loss(ABC):
    """A negative log likelihood with its canonical link. The last axis runs over the target's columns."""

    link: ClassVar[str]
    inverse_link: ClassVar[str]
    """Formulas with a place for the answers, and for the logits."""

    def answers(self, logits: Array) -> Array:
        """Probabilities, or means."""
        answers: Array = compute(self.inverse_link.format("x"), {"x": logits})
        return answers

    def logits(self, answers: Array) -> Array:
        logits: Array = compute(self.link.format("x"), {"x": answers})
        return logits

    @abstractmethod
    def __call__(self, logits: Array, truth: Array) -> Array:
        """The loss of each row."""

    @abstractmethod
    def variances(self, answers: Array) -> Array:
        """The diagonal of the loss's second derivative."""

    def dispersion(self, logits: Array, truth: Array) -> float:
        """The noise's variance, where the link does not fix it."""
        return 1.0

    def centred(self, opinions: Array, answers: Array) -> tuple[Array, Array]:
        """For opinions of rows x columns x experts: what of them moves the loss, and that part's weight."""
        return opinions, self.variances(answers)


@dataclass(frozen=True)
class Multinomial(Loss):
    link, inverse_link = "log(max({}, 1e-30))", "softmax({})"

    def __call__(self, logits: Array, truth: Array) -> Array:
        losses: Array = -np.log(np.einsum("ij,ij->i", softmax(logits), truth))
        return losses

    def variances(self, answers: Array) -> Array:
        variances: Array = answers * (1 - answers)
        return variances

    def centred(self, opinions: Array, answers: Array) -> tuple[Array, Array]:
        return opinions - answers[:, None] @ opinions, answers


@dataclass(frozen=True)
class Bernoulli(Loss):
    """Each column is a yes or a no of its own."""

    link = "log(max({0}, 1e-30) / max(1 - {0}, 1e-7))"
    inverse_link = "(1 / (1 + exp(-clip({}, -30, 30))))"

    def __call__(self, logits: Array, truth: Array) -> Array:
        losses: Array = (np.logaddexp(0, logits) - truth * logits).sum(axis=-1)
        return losses

    def variances(self, answers: Array) -> Array:
        variances: Array = answers * (1 - answers)
        return variances


@dataclass(frozen=True)
class SquaredError(Loss):
    link = inverse_link = "({})"

    def __call__(self, logits: Array, truth: Array) -> Array:
        losses: Array = np.square(logits - truth).sum(axis=-1) / 2
        return losses

    def variances(self, answers: Array) -> Array:
        return np.ones_like(answers)

    def dispersion(self, logits: Array, truth: Array) -> float:
        return float((np.square(logits - truth).sum() + 1) / (len(truth) + 1))
