"""How the nodes that a model meets differ from those that it was fitted to."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Network, Numbers, Target
from nodewise.data.columns import Role, sample_rows
from nodewise.features.encoded import Encoded
from nodewise.features.encoding import encoded, encoder_of
from nodewise.features.terms import holders_of
from nodewise.views.degrees import degrees

_SAMPLE, _COMMON_TERMS = 4000, 200
_STANDARD_ERRORS = 4.5
_NOTED, _SERIOUS = 0.25, 0.5
"""In standard deviations of the fitted nodes."""
_LEAST_SPREAD = 0.15
_LATEST_SHARE = 0.25
_LINKS, _FAMILIAR = "the number of links", "familiar values in "
_MORE_LINKS, _LATER_DATES = 1.0, 4.0
_PERIODS, _SWINGS = 8, 2.0
_RELATED = 3.5
"""In standard errors of a correlation."""


class Change(NamedTuple):
    what: str
    size: float
    """In standard deviations of the fitted nodes."""

    @property
    def is_serious(self) -> bool:
        return abs(self.size) >= _SERIOUS

    def __str__(self) -> str:
        return f"{self.what} ({self.size:+.1f})"


@dataclass(frozen=True, eq=False)
class Profile:
    """The mean and spread of each encoded number and of its gaps, of common terms, and of the degree."""

    terms: Array
    mean: Array
    spread: Array
    count: int
    """The nodes that these were measured on."""
    leeway: Array
    """How far each mean may fall and, in a second row, rise merely as the network grows and time passes."""

    @staticmethod
    def of(network: Network, labels: Target) -> "Profile":
        """Of the nodes that are asked for."""
        asked = nodes = np.arange(len(network)) if network.only is None else np.flatnonzero(network.only)
        if (times := network.times) is not None:  # the estimate is of the latest, too
            nodes = nodes[times[nodes] >= np.quantile(times[nodes], 1 - _LATEST_SHARE)]
        familiar, nodes = _familiar(network, nodes), nodes[sample_rows(len(nodes), _SAMPLE)]
        terms = network.rows.take(encoded(network).terms, nodes)
        counts = np.bincount(terms.indices, minlength=terms.shape[1])
        common = np.argsort(-counts, kind="stable")[: min(_COMMON_TERMS, np.sum(counts > len(nodes) / 50))]
        signals = _signals(network, nodes, common, familiar)
        spread, rise = signals.std(axis=0), _growth(network, labels, _names(encoded(network), common))
        swing = _swing(network, asked, common) / np.maximum(spread, _LEAST_SPREAD)
        leeway = np.stack([swing, np.maximum(swing, rise)], dtype=np.float32)
        return Profile(common, signals.mean(axis=0), spread, len(nodes), leeway)

    def changes(self, network: Network, *groups: Array) -> list[Change]:
        """Those in any of some groups of nodes that are both sure and sizeable, the largest first."""
        sizes = np.zeros(len(self.mean))
        for nodes in (group[sample_rows(len(group), _SAMPLE)] for group in groups if len(group)):
            signals = _signals(network, nodes, self.terms)
            moved, spread = signals.mean(axis=0) - self.mean, np.maximum(self.spread, _LEAST_SPREAD)
            noise = np.sqrt(
                np.maximum(spread, signals.std(axis=0)) ** 2 / len(nodes) + spread**2 / self.count
            )
            found = moved / spread * (np.abs(moved) > _STANDARD_ERRORS * noise)
            found[(-self.leeway[0] < found) & (found < self.leeway[1])] = 0
            sizes = np.where(np.abs(found) > np.abs(sizes), found, sizes)
        names = _names(encoded(network), self.terms)
        order = np.argsort(-np.abs(sizes), kind="stable")
        return [Change(names[at], round(float(sizes[at]), 2)) for at in order if abs(sizes[at]) >= _NOTED]


def of_labels(fitted: Target, later: Target) -> list[Change]:
    """Amounts in another unit would mislead their neighbours. Classes have no unit."""
    if not (isinstance(fitted, Numbers) and len(later)):
        return []
    spread = max(float(fitted.matrix.std()), _LEAST_SPREAD)
    moved = float(later.matrix.mean() - fitted.matrix.mean()) / spread
    is_sure = abs(moved) > _STANDARD_ERRORS * np.sqrt(1 / len(later) + 1 / len(fitted))
    return [Change(f"the labels of {fitted.name}", round(moved, 2))] * bool(is_sure and abs(moved) >= _NOTED)


def _familiar(network: Network, nodes: Array) -> Array:
    """The terms that a model would know had it not seen the node itself, or the nodes' time."""
    terms, times = encoded(network).terms, network.times
    if times is None or not (earlier := times < times[nodes].min()).any():
        return np.asarray(holders_of(terms) > 2)
    return np.asarray(holders_of(terms[earlier]) > 1)


def _swing(network: Network, nodes: Array, common: Array) -> Array | float:
    """The estimate was tested forward in time, so it allows for about as much change as the fit saw."""
    if network.times is None:
        return 0.0
    times = network.times[nodes]
    periods = np.searchsorted(np.quantile(times, np.arange(1, _PERIODS) / _PERIODS), times)
    groups = (nodes[periods == period] for period in np.unique(periods))
    means = [_signals(network, one[sample_rows(len(one), _SAMPLE)], common).mean(axis=0) for one in groups]
    return np.asarray(_SWINGS * np.ptp(means, axis=0))


def _growth(network: Network, labels: Target, names: list[str]) -> Array:
    """Growth brings more links, more related rows and later dates. A date matters if the labels follow it."""
    features, columns, leeway = encoded(network), encoder_of(network).columns, np.zeros(len(names))
    leeway[[name.startswith(_FAMILIAR) for name in names]] = np.inf
    leeway[-1] = _MORE_LINKS
    for at in (at for block in features.blocks if block.path for at in block.numbers):
        leeway[at] = _MORE_LINKS * names[at].startswith(("number of ", "mean number of "))
    for at, name in enumerate(features.number_names):
        if name in columns and columns[name].role == Role.DATE:
            dates = network.rows.column(features.numbers, at)[labels.nodes]
            leeway[at] = 0 if _follow(labels, dates) else _LATER_DATES
    return leeway


def _follow(labels: Target, values: Array) -> bool:
    if len(labels) < 2:
        return False
    values, matrix = values - values.mean(), labels.matrix - labels.matrix.mean(axis=0)
    by_chance = np.sqrt(values**2 @ matrix**2)
    return bool((np.abs(values @ matrix) > _RELATED * by_chance).any())


def _signals(network: Network, nodes: Array, common: Array, familiar: Array | None = None) -> Array:
    features, rows = encoded(network), network.rows
    numbers, terms = rows.take(features.numbers, nodes), rows.take(features.terms, nodes).astype(bool)
    weights = np.ones(terms.shape[1], np.float32) if familiar is None else familiar.astype(np.float32)
    spans = (slice(block.terms.start, block.terms.stop) for block in features.blocks if block.terms)
    known = [terms[:, span] @ weights[span] for span in spans]
    counts = np.log1p(np.column_stack([*known, rows.take(degrees(network), nodes)]))
    return np.hstack([numbers, numbers == 0, terms[:, common].toarray(), counts], dtype=np.float32)


def _names(features: Encoded, common: Array) -> list[str]:
    return [
        *features.number_names,
        *(f"gaps in {name}" for name in features.number_names),
        *(features.term_names[term] for term in common),
        *(_FAMILIAR + block.name for block in features.blocks if block.terms),
        _LINKS,
    ]
