"""The checks that every command runs on a network and its labels before it learns from them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np
import pandas as pd

from nodewise.compute.rows.rowwise import unit_rows
from nodewise.compute.types import Array
from nodewise.data import Network, Target
from nodewise.data.columns import as_arrow
from nodewise.errors import InputError, option
from nodewise.features.encoding import encoded
from nodewise.validation.samples import unlabelled_sample
from nodewise.validation.screening.duplicates import copies, groups_of, sketch
from nodewise.validation.screening.hindsight import hindsight
from nodewise.validation.screening.leaks import Leaks, find_leaks, rows_of
from nodewise.validation.shift.reach import Reach, find_shift

Kind = TypeVar("Kind", bound=Target)
_UNLABELLED_COMPARED = 400


@dataclass(frozen=True, eq=False)
class Screening(Generic[Kind]):
    labels: Kind
    """With the groups that must be held out together."""
    leaks: Leaks
    duplicates: int
    """How many labels repeat another labelled node."""
    is_sample: bool
    """Whether the labels are meant to stand for the other nodes. Positives alone are not."""
    hindsight: str | None = None
    """A warning, if the estimate may have seen the future."""

    @property
    def network(self) -> Network:
        """Without the features that only labelled rows have."""
        return self.leaks.network

    @cached_property
    def reach(self) -> Reach | None:
        """How far the labels' evidence reaches, if they are no random sample."""
        return find_shift(self.network, self.labels) if self.is_sample else None

    @property
    def warnings(self) -> list[str]:
        lines = [*self.leaks.warnings, *filter(None, [self.hindsight])]
        if self.duplicates > len(self.labels) / 10 + 1:
            lines.append(
                f"{self.duplicates:,} labelled nodes are copies or near copies of other labelled nodes. "
                "Copies are held out together, and count once in the estimate."
            )
        return lines if self.reach is None else [*lines, str(self.reach.shift)]


def screen(network: Network, labels: Kind, is_sample: bool = True) -> Screening[Kind]:
    """Mask what only labelled rows have, name likely leaks, and tie duplicates and groups together."""
    leaks = find_leaks(network, labels)
    times = None if network.times is None else network.times[labels.nodes]
    # Forward validation allows both for repeated rows and for labels that are older than the other nodes.
    forward = times is not None and len(np.unique(times)) > 1
    pairs = np.empty((0, 2), np.intp) if forward else _duplicates(leaks.network, labels)
    duplicates = len(labels) - len(np.unique(groups_of(pairs, len(labels)))) if len(pairs) else 0
    if grouped := network.group is not None and len(labels) > 1:
        pairs = np.vstack([pairs, _kin(network, labels)])
    groups = groups_of(pairs, len(labels)) if duplicates or grouped else None
    if groups is not None and not groups.any():
        if grouped:
            raise InputError(
                f"All the labelled nodes have the same {network.group}, so no group can be held out. "
                f"Label nodes of other groups, or leave out {option('group')}."
            )
        groups = None
    labels = replace(labels, groups=groups, times=times)
    return Screening(labels, leaks, duplicates, is_sample and not forward, hindsight(network, labels))


def _duplicates(network: Network, labels: Target) -> Array:
    others = np.random.default_rng(0).permutation(unlabelled_sample(network, labels, _UNLABELLED_COMPARED))
    nodes, sketches = np.r_[labels.nodes, others], []
    if encoded(network).names:
        numbers, terms = rows_of(network, nodes)
        both = sketch(numbers) / np.sqrt(max(numbers.shape[1], 1)) + sketch(terms)[:, ::-1]
        sketches.append(both / np.sqrt(max(bool(numbers.shape[1]) + bool(terms.shape[1]), 1)))
    if network.edge_count:
        links = network.rows.take(network.links, nodes)
        # Copies differ in their links to each other and to other copies, so the rest tell best.
        if 2 * len(labels) < len(network):
            links.data = links.data * ~np.isin(links.indices, labels.nodes)
        sketches.append(unit_rows(sketch(links)))
    found = [copies(*np.split(points, [len(labels)])) for points in sketches]
    return np.vstack([np.empty((0, 2), np.intp), *found])


def _kin(network: Network, labels: Target) -> Array:
    """Each label with the first of its group. A node without a group is alone."""
    values = network.describe(labels.nodes)[str(network.group)]
    codes = pd.factorize(as_arrow(values).to_pandas().str.strip().str.casefold().replace("", None))[0]
    _, first, place = np.unique(codes, return_index=True, return_inverse=True)
    pairs: Array = np.c_[np.arange(len(codes)), first[place]][codes >= 0]
    return pairs
