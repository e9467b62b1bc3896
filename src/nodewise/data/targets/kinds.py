"""Which kind of target some labels are."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from nodewise.data.columns import LISTS
from nodewise.data.network import Network
from nodewise.data.targets.class_rules import MeasurementError, split_tags
from nodewise.data.targets.given import GivenLabels
from nodewise.data.targets.labels import Labels
from nodewise.data.targets.numbers import Numbers
from nodewise.data.targets.tags import Tags
from nodewise.data.targets.target import LabelsLike, Target, as_mapping
from nodewise.errors import InputError, option


def classes_or_tags(
    network: Network,
    labels: LabelsLike | None,
    order: Sequence[Any] | None = None,
    described: Mapping[Any, str] | None = None,
) -> Labels | Tags:
    """A measurement is refused, with a pointer to ``regress``. ``described`` has a phrase for each class."""
    target = labels.on(network) if isinstance(labels, Labels | Tags) else _matched(network, labels)
    target = target if described is None else target.with_classes(described)
    if order is None:
        return target
    if isinstance(target, Tags):
        raise InputError(f"{option('order')} is for one class a node, and these labels are tags.")
    return target.in_order(order)


def any_target(network: Network, labels: LabelsLike | None) -> Target:
    """For commands that serve every kind. Values that look like a measurement are numbers."""
    if isinstance(labels, Target):
        return labels.on(network)
    if isinstance(labels, GivenLabels) and labels.as_numbers:
        return Numbers.of(network, labels)
    try:
        return classes_or_tags(network, labels)
    except MeasurementError:
        return Numbers.of(network, labels)


def _matched(network: Network, labels: LabelsLike | None) -> Labels | Tags:
    given = as_mapping(network, labels)
    values = given.dropna().tolist() if isinstance(given, pd.Series) else list(given.values())
    types = set(map(type, values))
    if any(issubclass(kind, Mapping) for kind in types):
        raise InputError("A label must be a class or a list of tags, not a dict. Pick one of its entries.")
    whole = isinstance(given, GivenLabels) and given.as_classes
    has_lists = any(issubclass(kind, LISTS) and not (whole and issubclass(kind, tuple)) for kind in types)
    if has_lists or (not whole and split_tags(v for v in values if isinstance(v, str) and v) is not None):
        return Tags.of(network, given)
    return Labels.of(network, given)
