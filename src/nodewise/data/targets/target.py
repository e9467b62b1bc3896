"""The contract that every kind of target keeps."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Mapping, Set
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from nodewise.compute.types import Array
from nodewise.data.network import Network
from nodewise.data.targets.given import POSITIVE, GivenLabels, Origin, note_on_unknown_ids
from nodewise.data.targets.losses import Loss
from nodewise.errors import InputError


@dataclass(frozen=True, eq=False)
class Target(ABC):
    """The labelled nodes' positions, ascending, each with its value."""

    kind: ClassVar[str]
    """What a message calls such labels."""
    loss: ClassVar[Loss]

    nodes: Array
    values: Array
    """One entry or row a label. Each kind says what they mean."""
    _: KW_ONLY
    origins: Array
    name: str = "label"
    ids: Array | None = None
    """The labelled nodes' ids. Labels that a method makes for its own use go without."""
    groups: Array | None = None
    """A number for each label. Those that share one are copies or kin, and are held out together."""
    times: Array | None = None
    """When each labelled node came to be. With these, validation runs forward in time."""
    phrases: tuple[str, ...] = ()
    """If the user listed the classes or tags: what each means, or "" where only its name is known."""

    @property
    @abstractmethod
    def width(self) -> int:
        """The number of columns of ``matrix``."""

    @property
    @abstractmethod
    def matrix(self) -> Array:
        """What a model is to fit: labels x columns, in float32."""

    @property
    @abstractmethod
    def strata(self) -> Array:
        """A small whole number for each label, which folds should share out evenly."""

    @abstractmethod
    def priors(self, seen: Array) -> Array:
        """The answer for a node that nothing is known about, from each column of the mask ``seen``."""

    @abstractmethod
    def as_given(self) -> list[Any]:
        """Each label as a user would write it."""

    @property
    def mean(self) -> Array:
        """The mean of ``matrix``'s rows."""
        mean: Array = self.matrix.sum(axis=0, dtype=np.float64) / max(len(self), 1)
        return mean

    @property
    def is_constant(self) -> bool:
        """Whether there is only one answer to give."""
        return False

    @property
    def lopsidedness(self) -> float:
        """From 0 to 1: how much the labels lean to one value."""
        return 0.0

    def __len__(self) -> int:
        return len(self.nodes)

    def __getitem__(self, keep: Array | slice) -> Self:
        """Some of the labels, by mask or positions. The columns stay, even if now empty."""
        rows = {
            name: getattr(self, name) for name in ("nodes", "values", "origins", "ids", "groups", "times")
        }
        return replace(self, **{name: row[keep] for name, row in rows.items() if row is not None})

    @property
    def independent(self) -> Array:
        """The ascending positions of one label from each group."""
        if self.groups is None:
            return np.arange(len(self))
        return np.sort(np.unique(self.groups, return_index=True)[1])

    def on(self, network: Network) -> Self:
        """The same labels, at their ids' positions in this network."""
        if self.ids is None:
            return replace(self, ids=network.ids_at(self.nodes))
        nodes = network.positions(self.ids)
        return self if np.array_equal(nodes, self.nodes) else replace(self, nodes=nodes)[np.argsort(nodes)]

    def by_id(self) -> GivenLabels:
        """The labels as a dict, with their name and origins."""
        assert self.ids is not None, "only labels that were matched to a network know their ids"
        ids = self.ids.tolist()
        origins = {ids[at]: Origin(self.origins[at]) for at in np.flatnonzero(self.origins)}
        return GivenLabels(zip(ids, self.as_given(), strict=True), origins, self.name)

    def equals(self, other: "Target") -> bool:
        """Whether the same nodes have the same labels."""
        same_nodes = type(self) is type(other) and np.array_equal(self.nodes, other.nodes)
        return same_nodes and self.as_given() == other.as_given()


LabelsLike: TypeAlias = Mapping[Any, Any] | pd.Series | Target | Collection[Hashable]


class Matched(NamedTuple):
    """A user's labels, found in a network. An id may stand more than once."""

    nodes: Array
    """Distinct and ascending."""
    ids: Array
    origins: Array
    name: str
    values: "pd.Series[Any]"
    places: Array
    """For each of ``values``, its position in ``nodes``."""

    @staticmethod
    def of(network: Network, labels: LabelsLike | None) -> "Matched":
        """Missing values and empty strings are no label. A few unknown ids are skipped, with a note."""
        labels = as_mapping(network, labels)
        if isinstance(labels, pd.Series):
            ids, values = labels.index.to_flat_index(), labels.reset_index(drop=True).astype(object)
        else:
            ids, values = (
                pd.Index(list(labels), tupleize_cols=False),
                pd.Series(list(labels.values()), dtype=object),
            )
        known = (
            values.notna().to_numpy() & [not isinstance(value, str) or value != "" for value in values]
            if len(values)
            else np.zeros(0, bool)
        )
        ids, values = ids[known], values[known]
        if (unknown := (found := network.find(ids)) < 0).any():
            examples = network.describe(np.arange(min(4, len(network)))).index.tolist()
            note = note_on_unknown_ids(ids[unknown].unique().tolist(), ids.nunique(), examples)
            logging.getLogger("nodewise").warning("Note: %s.", note)
            ids, values, found = ids[~unknown], values[~unknown], found[~unknown]
        nodes, first, places = np.unique(found, return_index=True, return_inverse=True)
        name = labels.name if isinstance(labels, GivenLabels | pd.Series) else None
        origins = np.zeros(len(nodes), np.int8)
        if chosen := getattr(labels, "origins", None):
            origins[:] = [chosen.get(node, Origin.GIVEN) for node in ids[first]]
        return Matched(
            nodes, ids[first].to_numpy(), origins, "label" if name is None else str(name), values, places
        )

    def one_each(self, values: Array) -> Array:
        """Of a value for each label, one for each node. Repeats must agree."""
        chosen = np.empty(len(self.nodes), values.dtype)
        chosen[self.places] = values
        if len(clashes := self.places[values != chosen[self.places]]):
            raise InputError(
                f"Node {self.ids[clashes[:1]].tolist()[0]!r} has two different labels. Keep one or, "
                "if they are tags, pass a list for each node: labels.groupby(level=0).agg(list)."
            )
        return chosen


def as_mapping(network: Network, labels: LabelsLike | None) -> "Mapping[Any, Any] | pd.Series[Any]":
    """A plain list of ids is so many positives."""
    if isinstance(labels, Target):
        return labels.by_id()
    if labels is None or isinstance(labels, Mapping | pd.Series):
        return {} if labels is None else labels
    if isinstance(labels, pd.DataFrame):
        raise InputError(
            "The labels are a frame. Pass one column, indexed by id; or, for several columns or repeated "
            "ids, hand the frame to nodewise.read as labels=."
        )
    is_list = (
        isinstance(labels, list | tuple | range | Set | np.ndarray | pd.Index | ExtensionArray)
        and np.ndim(list(labels)[:1]) == 1
    )
    if not is_list or len(labels) >= len(network) or _are_values(labels):
        raise InputError(
            "Labels must be a dict or Series from id to label, or a list of the positives' ids. "
            "For an array in node order, pass pandas.Series(array, index=network.ids)."
        )
    return GivenLabels(dict.fromkeys(labels, POSITIVE), only_positives=True)


def _are_values(items: Collection[Any]) -> bool:
    """Ids seldom repeat, and are no fractions."""
    distinct = set(items)
    return len(distinct) < len(items) / 2 or any(
        isinstance(item, float | np.floating) and item % 1 > 0 for item in distinct
    )
