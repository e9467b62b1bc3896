"""Other labels, put in the terms of those that a model was fitted to."""

from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import numpy as np

from nodewise.compute.types import Array
from nodewise.data.network import Network
from nodewise.data.targets.given import GivenLabels
from nodewise.data.targets.labels import Labels, position_of
from nodewise.data.targets.numbers import Numbers
from nodewise.data.targets.tags import Tags
from nodewise.data.targets.target import LabelsLike, Target, as_mapping
from nodewise.errors import InputError, option

Kind = TypeVar("Kind", bound=Target)


def alike(fitted: Kind, network: Network, labels: LabelsLike | None, positive: int | None = None) -> Kind:
    """With the fitted scale, or the fitted classes or tags in their order and then any new ones.

    A plain list of ids has the ``positive`` class.
    """
    given = as_mapping(network, labels)
    if getattr(given, "only_positives", False) and len(given):
        if positive is None or not isinstance(fitted, Labels | Tags):
            raise InputError(
                f"These labels are a plain list of ids, and the model was fitted without "
                f"{option('positive')}. Give each id its label."
            )
        given = dict.fromkeys(given.keys(), fitted.classes[positive])
    if not len(given):
        return replace(fitted[:0], groups=None, times=None)
    found: Target
    if isinstance(fitted, Labels | Tags):
        vouched = GivenLabels(given.items(), getattr(given, "origins", None), as_classes=True)
        found = Tags.of(network, vouched) if isinstance(fitted, Tags) else Labels.of(network, vouched)
        places, classes = _places(found.classes, fitted.classes)
        if isinstance(found, Labels):
            values = places[found.codes]
        else:
            values = found.values @ (places[:, None] == np.arange(len(classes)))
        fitted = replace(fitted, classes=classes)
    else:
        values = (found := Numbers.of(network, given)).values
    rows = {"nodes": found.nodes, "origins": found.origins, "ids": found.ids}
    return replace(fitted, values=values, groups=None, times=None, **rows)  # type: ignore[arg-type]


def _places(names: Array, classes: Array) -> tuple[Array, Array]:
    places = np.full(len(names), -1)
    for at, name in enumerate(names):
        with suppress(InputError):
            places[at] = position_of(name, classes)
    if not (new := places < 0).any():
        return places, classes
    places[new] = len(classes) + np.arange(new.sum())
    return places, np.r_[classes.astype(object), names[new].astype(object)]


def merged(earlier: Kind, later: Kind) -> tuple[Kind, Array]:
    """Both, the later winning; and each label's position among the earlier, or -1 if it is new or changed."""
    nodes, first = np.unique(np.r_[later.nodes, earlier.nodes], return_index=True)
    values = np.concatenate([later.values, earlier.values])[first]
    ids = None
    if earlier.ids is not None and later.ids is not None:
        ids = np.concatenate([later.ids.astype(object), earlier.ids.astype(object)])[first]
    places, at = np.full(len(nodes), -1), np.searchsorted(nodes, earlier.nodes)
    same = (values[at] == earlier.values).all(axis=tuple(range(1, values.ndim)))
    places[at[same]] = np.flatnonzero(same)
    origins = np.r_[later.origins, earlier.origins][first]
    origins[places >= 0] = earlier.origins[same]
    groups = None
    if earlier.groups is not None:
        groups = earlier.groups.max(initial=0) + 1 + np.arange(len(nodes))
        groups[at] = earlier.groups
    return replace(
        earlier, nodes=nodes, values=values, ids=ids, origins=origins, groups=groups, times=None
    ), places
