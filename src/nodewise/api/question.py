"""From what a caller passes to what is learnt from: the screened labels, and the method to fit."""

import logging
from dataclasses import dataclass
from typing import Any

from nodewise.data import Labels, LabelsLike, Network
from nodewise.methods.base import Method
from nodewise.methods.positive_only import AgainstUnlabelled, has_only_positives, with_other_class
from nodewise.validation.screening.screen import Screening, screen


@dataclass(frozen=True, eq=False)
class Question:
    """Every command starts here, so that all of them work on the same model under the same guards."""

    screening: Screening[Labels]
    positive: int | None
    """The number of the class that is sought."""
    only_positives: bool

    @staticmethod
    def of(network: Network, labels: LabelsLike | None, positive: Any = None) -> "Question":
        given = Labels.of(network, labels)
        sought = None if positive is None or not len(given) else given.code_of(positive)
        if only_positives := has_only_positives(given, sought):
            given, sought = with_other_class(given, sought or 0), 0
        return Question(
            screen(network, given, is_sample=not only_positives and given.width > 1), sought, only_positives
        )

    @property
    def network(self) -> Network:
        return self.screening.network

    @property
    def target(self) -> Labels:
        return self.screening.labels

    def adapted(self, method: Method) -> Method:
        return AgainstUnlabelled(method) if self.only_positives else method

    def log_leaks(self) -> None:
        """For results that have no summary of their own. A network that was read has said this already."""
        for warning in () if self.network.reading else self.screening.leaks.warnings:
            logging.getLogger("nodewise").warning(warning)
