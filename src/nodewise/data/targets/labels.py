"""One class a node."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from nodewise.compute.rows.partitions import within
from nodewise.compute.types import Array
from nodewise.data.network import Network
from nodewise.data.targets.class_rules import as_class_codes
from nodewise.data.targets.given import GivenLabels
from nodewise.data.targets.losses import Multinomial
from nodewise.data.targets.target import LabelsLike, Matched, Target
from nodewise.errors import InputError, did_you_mean, option

_log = logging.getLogger("nodewise")


@dataclass(frozen=True, eq=False)
class Labels(Target):
    """Each value is a position in ``classes``."""

    kind = "classes"
    loss = Multinomial()

    classes: Array
    as_classes: bool = field(default=False, kw_only=True)
    ordered: bool = field(default=False, kw_only=True)
    """Whether the classes are steps of a scale, in that order."""

    @staticmethod
    def of(network: Network, labels: LabelsLike | None) -> "Labels":
        """Match labels to a network by id. Missing values and empty strings are no label."""
        if isinstance(labels, Labels):
            return labels.on(network)
        found = Matched.of(network, labels)
        as_classes = isinstance(labels, GivenLabels) and labels.as_classes
        codes, classes = _encode(found.values, found.name, as_classes)
        return Labels(
            found.nodes,
            found.one_each(codes),
            classes,
            origins=found.origins,
            name=found.name,
            ids=found.ids,
            as_classes=as_classes,
        )

    def in_order(self, order: Sequence[Any]) -> "Labels":
        """The same labels on a scale. It must hold every class, and may have steps without labels."""
        places, classes = self._among(order)
        if len(lacking := self.classes[places < 0]) or len(set(map(str, classes))) < len(classes):
            cause = f"lacks {lacking.tolist()[0]!r}" if len(lacking) else "names a class twice"
            raise InputError(
                f"{option('order')} {cause}. Give every class once, from the lowest to the highest."
            )
        return replace(self._recoded(places, classes), ordered=True)

    def with_classes(self, described: Mapping[Any, str]) -> "Labels":
        """The same labels with these classes first, which need not have any. Other classes stay."""
        places, classes = self._among(list(described))
        if len(set(map(str, classes))) < len(classes):
            raise InputError(f"{option('classes')} names a class twice. Give every class once.")
        others = self.classes[places < 0]
        if len(others):
            shown = ", ".join(repr(name) for name in others[:3].tolist()) + ", ..." * (len(others) > 3)
            _log.warning(
                "Note: some labels have a class that %s lacks (%s); it is added.", option("classes"), shown
            )
        places[places < 0] = len(classes) + np.arange(len(others))
        phrases = (*described.values(), *[""] * len(others))
        return replace(self._recoded(places, np.r_[classes, others.astype(object)]), phrases=phrases)

    def _among(self, names: Sequence[Any]) -> tuple[Array, Array]:
        """Each class's place among ``names``, or -1; and those names, spelt as the labels spell them."""
        places, classes = np.full(self.width, -1), np.array(names, object)
        exact = set(map(str, names)) if self.as_classes else set()  # then AA is not Aa
        for place, name in enumerate(names):
            with suppress(InputError):
                code = self.code_of(name)
                if (own := str(self.classes[code])) == str(name) or own not in exact:
                    places[code], classes[place] = place, self.classes[code]
        return places, classes

    def _recoded(self, places: Array, classes: Array) -> "Labels":
        moved = dict(zip(places.tolist(), self.phrases, strict=False))
        return replace(
            self,
            values=places[self.codes],
            classes=pd.Index(classes).infer_objects().to_numpy(),
            phrases=tuple(moved.get(at, "") for at in range(len(classes))) if moved else (),
        )

    @property
    def is_constant(self) -> bool:
        return self.width == 1

    @property
    def mean(self) -> Array:
        return self.frequencies

    @property
    def codes(self) -> Array:
        return self.values

    @property
    def strata(self) -> Array:
        return self.values

    @property
    def width(self) -> int:
        return len(self.classes)

    @property
    def matrix(self) -> Array:
        indicators = np.zeros((len(self), self.width), np.float32)
        indicators[np.arange(len(self)), self.codes] = 1
        return indicators

    def priors(self, seen: Array) -> Array:
        counts = np.array([np.bincount(self.codes[mask], minlength=self.width) for mask in seen.T])
        smoothed = counts.reshape(-1, self.width) + min(0.5, 2 / self.width)
        shares: Array = (smoothed / smoothed.sum(axis=1, keepdims=True)).astype(np.float32)
        return shares

    @property
    def lopsidedness(self) -> float:
        even = 1 / max(int(np.count_nonzero(self.counts)), 2)
        return float(np.square(self.frequencies).sum() - even) / (1 - even)

    def as_given(self) -> list[Any]:
        return list(self.classes[self.codes].tolist())

    def by_id(self) -> GivenLabels:
        labels = super().by_id()
        labels.as_classes = self.as_classes
        return labels

    @property
    def class_count(self) -> int:
        return len(self.classes)

    @property
    def counts(self) -> Array:
        return np.bincount(self.codes, minlength=self.class_count)

    @property
    def frequencies(self) -> Array:
        return self.counts / max(len(self), 1)

    def code_of(self, name: Any) -> int:
        """The number of a class: by its spelling or, failing that, in any letter case or as 1 for 1.0."""
        return position_of(name, self.classes)

    def one_hot(self, span: range) -> Array:
        """Class indicators for a range of nodes, with zero rows for the unlabelled."""
        here = within(self.nodes, span)
        indicators = np.zeros((len(span), self.class_count), np.float32)
        indicators[self.nodes[here] - span.start, self.codes[here]] = 1
        return indicators


def _encode(values: "pd.Series[Any]", name: str, as_classes: bool) -> tuple[Array, Array]:
    codes, found = pd.factorize(values)
    codes, kept, notes = as_class_codes(
        codes,
        [str(value) for value in found],
        name=name,
        subject="The target" if name == "label" else repr(name),
        as_classes=as_classes,
        insist="nodewise.GivenLabels(labels, as_classes=True)",
    )
    for note in notes:
        _log.warning("Note: %s.", note)
    classes = found[kept].infer_objects()
    order = np.argsort(classes.map(str) if classes.dtype == object else classes)
    return np.argsort(order)[codes], classes.to_numpy()[order]


def position_of(name: Any, classes: Array) -> int:
    names = [str(known) for known in classes]
    for spell in (str, lambda text: text.casefold().removesuffix(".0")):
        if spell(str(name)) in (spelt := [spell(known) for known in names]):
            return spelt.index(spell(str(name)))
    raise InputError(f"No label has the class {name!r}. {did_you_mean(str(name), names)}")
