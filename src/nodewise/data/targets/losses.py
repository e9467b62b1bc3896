"""Loss functions. One object gives the stack and the trees all that they need of a kind of target."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from nodewise.compute.rows.rowwise import softmax
from nodewise.compute.types import Array


@dataclass(frozen=True)
class Loss(ABC):
    """A negative log likelihood with its canonical link. The last axis runs over the target's columns."""

    @abstractmethod
    def answers(self, logits: Array) -> Array:
        """The inverse link: probabilities, or means."""

    @abstractmethod
    def logits(self, answers: Array) -> Array:
        """The link."""

    @abstractmethod
    def __call__(self, logits: Array, truth: Array) -> Array:
        """The loss of each row."""

    @abstractmethod
    def variances(self, answers: Array) -> Array:
        """The diagonal of the loss's second derivative."""

    def centred(self, opinions: Array, answers: Array) -> tuple[Array, Array]:
        """For opinions of rows x columns x experts: what of them moves the loss, and that part's weight."""
        return opinions, self.variances(answers)


@dataclass(frozen=True)
class Multinomial(Loss):
    def answers(self, logits: Array) -> Array:
        return softmax(logits)

    def logits(self, answers: Array) -> Array:
        logs: Array = np.log(answers)
        return logs

    def __call__(self, logits: Array, truth: Array) -> Array:
        losses: Array = -np.log(np.einsum("ij,ij->i", softmax(logits), truth))
        return losses

    def variances(self, answers: Array) -> Array:
        variances: Array = answers * (1 - answers)
        return variances

    def centred(self, opinions: Array, answers: Array) -> tuple[Array, Array]:
        return opinions - answers[:, None] @ opinions, answers
