"""How the nodes that a model meets differ from those that it was fitted to."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Network
from nodewise.data.columns import sample_rows
from nodewise.features.encoded import Encoded
from nodewise.features.encoding import encoded
from nodewise.views.degrees import degrees

_SAMPLE, _COMMON_TERMS = 4000, 200
_STANDARD_ERRORS = 4.5
_NOTED, _SERIOUS = 0.25, 0.5
"""In standard deviations of the fitted nodes."""
_LEAST_SPREAD = 0.15
_LATEST_SHARE = 0.25
_LINKS = "the number of links"


class Change(NamedTuple):
    what: str
    size: float
    """In standard deviations of the fitted nodes."""

    @property
    def is_serious(self) -> bool:
        # A network that grows gains links, and is no harder for it.
        return abs(self.size) >= _SERIOUS * (2 if self.what == _LINKS and self.size > 0 else 1)

    def __str__(self) -> str:
        return f"{self.what} ({self.size:+.1f})"


@dataclass(frozen=True, eq=False)
class Profile:
    """The mean and spread of each encoded number and of its gaps, of common terms, and of the degree."""

    terms: Array
    mean: Array
    spread: Array

    @staticmethod
    def of(network: Network) -> "Profile":
        """Of the nodes that are asked for."""
        nodes = np.arange(len(network)) if network.only is None else np.flatnonzero(network.only)
        if network.times is not None:  # the estimate is of the latest, too
            nodes = nodes[network.times[nodes] >= np.quantile(network.times[nodes], 1 - _LATEST_SHARE)]
        nodes = nodes[sample_rows(len(nodes), _SAMPLE)]
        terms = network.rows.take(encoded(network).terms, nodes)
        counts = np.bincount(terms.indices, minlength=terms.shape[1])
        common = np.argsort(-counts, kind="stable")[: min(_COMMON_TERMS, np.sum(counts > len(nodes) / 50))]
        signals = _signals(network, nodes, common)
        return Profile(common, signals.mean(axis=0), signals.std(axis=0))

    def changes(self, network: Network, *groups: Array) -> list[Change]:
        """Those in any of some groups of nodes that are both sure and sizeable, the largest first."""
        sizes = np.zeros(len(self.mean))
        for nodes in (group[sample_rows(len(group), _SAMPLE)] for group in groups if len(group)):
            signals = _signals(network, nodes, self.terms)
            moved, spread = signals.mean(axis=0) - self.mean, np.maximum(self.spread, _LEAST_SPREAD)
            noise = np.maximum(spread, signals.std(axis=0)) / np.sqrt(len(nodes))
            found = moved / spread * (np.abs(moved) > _STANDARD_ERRORS * noise)
            sizes = np.where(np.abs(found) > np.abs(sizes), found, sizes)
        names = _names(encoded(network), self.terms)
        order = np.argsort(-np.abs(sizes), kind="stable")
        return [Change(names[at], round(float(sizes[at]), 2)) for at in order if abs(sizes[at]) >= _NOTED]


def _signals(network: Network, nodes: Array, common: Array) -> Array:
    features, rows = encoded(network), network.rows
    numbers, terms = rows.take(features.numbers, nodes), rows.take(features.terms, nodes).astype(bool)
    known = [terms[:, b.terms.start : b.terms.stop].sum(axis=1) for b in features.blocks if b.terms]
    counts = np.log1p(np.column_stack([*known, rows.take(degrees(network), nodes)]))
    return np.hstack([numbers, numbers == 0, terms[:, common].toarray(), counts], dtype=np.float32)


def _names(features: Encoded, common: Array) -> list[str]:
    return [
        *features.number_names,
        *(f"gaps in {name}" for name in features.number_names),
        *(features.term_names[term] for term in common),
        *(f"familiar values in {block.name}" for block in features.blocks if block.terms),
        _LINKS,
    ]
