"""Any number of tags a node."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from nodewise.compute.types import Array
from nodewise.data.network import Network
from nodewise.data.targets.class_rules import MAX_CLASSES, merge_spellings, split_tags
from nodewise.data.targets.given import GivenLabels
from nodewise.data.targets.labels import position_of
from nodewise.data.targets.losses import Bernoulli
from nodewise.data.targets.target import LabelsLike, Matched, Target
from nodewise.errors import InputError, option

_MOST_STRATA = 30


@dataclass(frozen=True, eq=False)
class Tags(Target):
    """The values are a mask of labels x ``classes``, which are the tags."""

    kind = "tags"
    loss = Bernoulli()

    classes: Array

    @staticmethod
    def of(network: Network, labels: LabelsLike | None) -> "Tags":
        """Match lists of tags to a network by id. An id that stands more than once gets all its tags."""
        if isinstance(labels, Tags):
            return labels.on(network)
        found = Matched.of(network, labels)
        lists = split_tags(found.values, ";|") or [[value] for value in found.values]
        flat = pd.Series([tag for tags in lists for tag in tags], dtype=object)
        codes, names = pd.factorize(flat)
        rows = np.repeat(found.places, [len(tags) for tags in lists])[codes >= 0]
        if not 0 < len(names) <= MAX_CLASSES:
            raise InputError(
                f"The labels have {len(names):,} different tags; from 1 to {MAX_CLASSES:,} can be predicted."
            )
        codes, kept, notes = merge_spellings(
            codes[codes >= 0],
            list(map(str, names)),
            subject="The target" if found.name == "label" else repr(found.name),
            keep_case=isinstance(labels, GivenLabels) and labels.as_classes,
            insist="nodewise.GivenLabels(labels, as_classes=True)",
        )
        for note in notes:
            logging.getLogger("nodewise").warning("Note: %s.", note)
        tags = names[kept].infer_objects()
        order = np.argsort(tags.map(str) if tags.dtype == object else tags)
        members = np.zeros((len(found.nodes), len(tags)), bool)
        members[rows, np.argsort(order)[codes]] = True
        return Tags(
            found.nodes,
            members,
            tags.to_numpy()[order],
            origins=found.origins,
            name=found.name,
            ids=found.ids,
        )

    def with_classes(self, described: Mapping[Any, str]) -> "Tags":
        """The same labels, with a phrase for some tags. How common a tag is cannot be told from its name."""
        phrases, unused = [""] * self.width, []
        for name, phrase in described.items():
            try:
                phrases[self.code_of(name)] = phrase
            except InputError:
                unused.append(repr(name))
        if unused:
            logging.getLogger("nodewise").warning(
                "Note: no label has %s from %s, and a tag needs one to be predicted.",
                ", ".join(unused[:3]) + ", ..." * (len(unused) > 3),
                option("classes"),
            )
        return replace(self, phrases=tuple(phrases))

    @property
    def width(self) -> int:
        return len(self.classes)

    @property
    def counts(self) -> Array:
        counts: Array = self.values.sum(axis=0)
        return counts

    @property
    def matrix(self) -> Array:
        return self.values.astype(np.float32)

    @property
    def mean(self) -> Array:
        return self.counts / max(len(self), 1)

    @property
    def strata(self) -> Array:
        """Each label's rarest tag, among the commonest few."""
        common = np.argsort(-self.counts, kind="stable")[:_MOST_STRATA][::-1]
        rarest = np.c_[self.values[:, common], np.ones(len(self), bool)].argmax(axis=1)
        return np.unique(rarest, return_inverse=True)[1]

    def priors(self, seen: Array) -> Array:
        counts = np.array([self.values[mask].sum(axis=0) for mask in seen.T]).reshape(-1, self.width)
        shares: Array = ((counts + 0.5) / (seen.sum(axis=0)[:, None] + 1)).astype(np.float32)
        return shares

    def as_given(self) -> list[Any]:
        return [self.classes[row].tolist() for row in self.values]

    def code_of(self, name: Any) -> int:
        return position_of(name, self.classes)
