"""From what a caller passes to what is learnt from: the screened labels, and the method to fit."""

import logging
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

from nodewise.data import GivenLabels, Labels, LabelsLike, Network, Tags, Target
from nodewise.data.targets.kinds import any_target
from nodewise.data.targets.target import as_mapping
from nodewise.errors import InputError, option
from nodewise.methods.base import Method
from nodewise.methods.positive_only import AgainstUnlabelled, has_only_positives, with_other_class
from nodewise.validation.screening.screen import Screening, screen

Kind = TypeVar("Kind", bound=Target)


@dataclass(frozen=True, eq=False)
class Question(Generic[Kind]):
    """Every command starts here, so that all of them work on the same model under the same guards."""

    screening: Screening[Kind]
    positive: int | None
    """The number of the class that is sought."""
    only_positives: bool

    @staticmethod
    def of(network: Network, labels: LabelsLike | None, positive: Any = None) -> "Question[Any]":
        """For labels of any kind."""
        return Question.about(network, any_target(network, labels), sought_in(network, labels, positive))

    @staticmethod
    def about(network: Network, target: Kind, positive: Any = None) -> "Question[Kind]":
        sought = None
        if positive is not None and (len(target) or target.phrases):
            if not isinstance(target, Labels | Tags):
                raise InputError(
                    f"{option('positive')} names a class or a tag, and these labels are numbers."
                )
            sought = target.code_of(positive)
        if only_positives := has_only_positives(network, target, sought):
            target, sought = cast(Kind, with_other_class(cast(Labels, target), sought or 0)), 0
        is_sample = len(target) > 0 and not (only_positives or target.is_constant)
        return Question(screen(network, target, is_sample), sought, only_positives)

    @property
    def network(self) -> Network:
        return self.screening.network

    @property
    def target(self) -> Kind:
        return self.screening.labels

    def adapted(self, method: Method) -> Method:
        return AgainstUnlabelled(method) if self.only_positives else method

    def log_leaks(self) -> None:
        """For results that have no summary of their own. A network that was read has said this already."""
        for warning in () if self.network.reading else self.screening.leaks.warnings:
            logging.getLogger("nodewise").warning(warning)


def sought_in(network: Network, labels: LabelsLike | None, positive: Any) -> Any:
    """``positive``, or else the one class of a plain list of ids."""
    if positive is not None or isinstance(labels, Target):
        return positive
    given = as_mapping(network, labels)
    return (
        next(iter(given.values()), None) if isinstance(given, GivenLabels) and given.only_positives else None
    )
