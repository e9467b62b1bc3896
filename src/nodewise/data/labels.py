"""Labels as users hold them (id to class), and as methods need them (position to class number)."""

import logging
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from nodewise.compute.rows.partitions import within
from nodewise.compute.types import Array
from nodewise.data.classes import as_class_codes
from nodewise.data.network import Network
from nodewise.errors import InputError, did_you_mean

_log = logging.getLogger("nodewise")


class Origin(IntEnum):
    """How a labelled node was chosen, which decides what an accuracy estimate may rest on."""

    GIVEN = 0
    """It came with the data, and is taken to be representative."""
    SUGGESTED = 1
    """A strategy or a person picked it, so it is not representative."""
    CHECK = 2
    """It was drawn uniformly at random."""


class GivenLabels(dict[Any, Any]):
    """A dict from id to class that also knows its column's name and where each label came from.

    Args:
        labels: each labelled id's class.
        origins: how the nodes were chosen, where they did not come with the data.
        name: what the labels say, such as ``"segment"``.
        as_classes: take every value as a class, even if the values look like a measurement or differ
            only in case.
    """

    def __init__(
        self,
        labels: Mapping[Any, Any] | Iterable[tuple[Any, Any]] = (),
        origins: Mapping[Hashable, Origin] | None = None,
        name: str = "label",
        *,
        as_classes: bool = False,
    ) -> None:
        super().__init__(labels)
        self.origins = dict(origins or {})
        self.name = name
        self.as_classes = as_classes

    def copy(self) -> "GivenLabels":
        return GivenLabels(self, self.origins, self.name, as_classes=self.as_classes)


@dataclass(frozen=True, eq=False)
class Labels:
    """The labelled nodes' positions, ascending, each with the number of its class."""

    nodes: Array
    codes: Array
    classes: Array
    origins: Array
    name: str = "label"
    ids: Array | None = None
    """The labelled nodes' ids. Labels that a method makes for its own use go without."""
    as_classes: bool = False

    @staticmethod
    def of(network: Network, labels: "LabelsLike | None") -> "Labels":
        """Match labels to a network by id. Missing values and empty strings are no label."""
        if isinstance(labels, Labels):
            return labels._on(network)
        if isinstance(labels, pd.Series):
            ids, values = labels.index.to_flat_index(), labels.reset_index(drop=True).astype(object)
        elif labels is None or isinstance(labels, Mapping):
            ids = pd.Index(list(labels or ()), tupleize_cols=False)
            values = pd.Series(list((labels or {}).values()), dtype=object)
        else:
            raise InputError(
                f"Labels must be a dict or Series from id to class, not {type(labels).__name__}. "
                "For an array in node order, pass pandas.Series(array, index=network.ids)."
            )
        known = (values.notna() & (values != "")).to_numpy()
        ids, values = ids[known], values[known]
        nodes, first, group = np.unique(network.positions(ids), return_index=True, return_inverse=True)
        name = labels.name if isinstance(labels, GivenLabels | pd.Series) else None
        name = "label" if name is None else str(name)
        as_classes = isinstance(labels, GivenLabels) and labels.as_classes
        codes, classes = _encode(values, name, as_classes)
        if len(clashes := np.flatnonzero(codes != codes[first][group])):
            raise InputError(f"Node {ids[clashes[0]]!r} has two different labels. Keep one.")
        origins = np.zeros(len(nodes), np.int8)
        if chosen := getattr(labels, "origins", None):
            origins[:] = [chosen.get(node, Origin.GIVEN) for node in ids[first]]
        return Labels(nodes, codes[first], classes, origins, name, ids[first].to_numpy(), as_classes)

    def _on(self, network: Network) -> "Labels":
        """The same labels, at their ids' positions in this network."""
        if self.ids is None:
            return replace(self, ids=network.ids[self.nodes]) if network.on_one_machine else self
        nodes = network.positions(self.ids)
        return self if np.array_equal(nodes, self.nodes) else replace(self, nodes=nodes)[np.argsort(nodes)]

    def by_id(self) -> GivenLabels:
        """The labels as a dict, with their name and origins."""
        assert self.ids is not None, "only labels that were matched to a network know their ids"
        ids = self.ids.tolist()
        origins = {ids[at]: Origin(self.origins[at]) for at in np.flatnonzero(self.origins)}
        pairs = zip(ids, self.classes[self.codes].tolist(), strict=True)
        return GivenLabels(pairs, origins, self.name, as_classes=self.as_classes)

    def __len__(self) -> int:
        return len(self.nodes)

    def __getitem__(self, keep: Array | slice) -> "Labels":
        """Some of the labels, by mask or ascending positions. The classes stay, even if now empty."""
        ids = None if self.ids is None else self.ids[keep]
        return replace(
            self, nodes=self.nodes[keep], codes=self.codes[keep], origins=self.origins[keep], ids=ids
        )

    @property
    def class_count(self) -> int:
        return len(self.classes)

    @property
    def counts(self) -> Array:
        return np.bincount(self.codes, minlength=self.class_count)

    @property
    def frequencies(self) -> Array:
        return self.counts / max(len(self), 1)

    def equals(self, other: "Labels") -> bool:
        pairs = ((self.nodes, other.nodes), (self.codes, other.codes), (self.classes, other.classes))
        return all(np.array_equal(ours, theirs) for ours, theirs in pairs)

    def code_of(self, name: Any) -> int:
        """The number of a class: by its spelling or, failing that, in any letter case or as 1 for 1.0."""
        names = [str(known) for known in self.classes]
        for spell in (str, lambda text: text.casefold().removesuffix(".0")):
            if spell(str(name)) in (spelt := [spell(known) for known in names]):
                return spelt.index(spell(str(name)))
        raise InputError(f"No label has the class {name!r}. {did_you_mean(str(name), names)}")

    def one_hot(self, span: range) -> Array:
        """Class indicators for a range of nodes, with zero rows for the unlabelled."""
        here = within(self.nodes, span)
        indicators = np.zeros((len(span), self.class_count), np.float32)
        indicators[self.nodes[here] - span.start, self.codes[here]] = 1
        return indicators


LabelsLike: TypeAlias = Mapping[Any, Any] | pd.Series | Labels


def _encode(values: "pd.Series[Any]", name: str, as_classes: bool) -> tuple[Array, Array]:
    codes, found = pd.factorize(values)
    codes, kept, notes = as_class_codes(
        codes,
        [str(value) for value in found],
        subject="The target" if name == "label" else repr(name),
        as_classes=as_classes,
        insist="nodewise.GivenLabels(labels, as_classes=True)",
    )
    for note in notes:
        _log.warning("Note: %s.", note)
    classes = found[kept].infer_objects()
    order = np.argsort(classes.map(str) if classes.dtype == object else classes)
    return np.argsort(order)[codes], classes.to_numpy()[order]
