"""Features that give the labels away: those that can be proved to, and those that may."""

from typing import NamedTuple

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Network, Target
from nodewise.data.columns import sample_rows
from nodewise.data.mask import Mask
from nodewise.errors import option
from nodewise.features.encoding import encoded
from nodewise.validation.samples import unlabelled_sample
from nodewise.validation.screening.labelled_only import Finding, Sample, labelled_only
from nodewise.validation.screening.likely_leaks import likely_leaks

_CELLS_SAMPLED = 200_000
_FEWEST_SAMPLED = 500
_LISTED = 6


class Leaks(NamedTuple):
    network: Network
    """Without the features that only labelled rows have."""
    target_name: str
    unused: list[Finding]
    likely: list[str]

    @property
    def warnings(self) -> list[str]:
        lines = []
        if self.unused:
            parts = [
                f"{found.what} in {found.column}" if found.what else found.column for found in self.unused
            ]
            lines.append(f"Not used, as only labelled rows have such values: {_listed(parts)}.")
        if self.likely:
            lines.append(
                f"Likely leak: {self.target_name} can nearly be read off {_listed(self.likely)}. If that is "
                f"not known beforehand, the estimate is too high: leave it out with {option('ignore')}."
            )
        return lines


def find_leaks(network: Network, target: Target) -> Leaks:
    if network.mask or not len(target) or not (features := encoded(network)).names:
        return Leaks(network, target.name, [], [])
    size = max(_FEWEST_SAMPLED, _CELLS_SAMPLED // max(len(features.number_names), 20))
    some = target[sample_rows(len(target), size)]
    labelled = rows_of(network, some.nodes)
    if unused := list(
        labelled_only(features, labelled, _comparable(network, target, size), network.times is not None)
    ):
        parts = zip(*(found.mask for found in unused), strict=True)
        network = network.with_mask(Mask(*(sum(part, ()) for part in parts)))
        labelled = rows_of(network, some.nodes)
    return Leaks(network, target.name, unused, likely_leaks(encoded(network), labelled, some.strata))


def rows_of(network: Network, nodes: Array) -> Sample:
    features = encoded(network)
    return Sample(network.rows.take(features.numbers, nodes), network.rows.take(features.terms, nodes))


def _comparable(network: Network, labels: Target, size: int) -> Sample:
    """Unlabelled rows. A few nodes that the table lacks altogether say nothing about its columns."""
    nodes = unlabelled_sample(network, labels, size)
    rows = rows_of(network, nodes)
    described = rows.numbers.any(axis=1) | (np.diff(rows.terms.indptr) > 0)
    lacking = (1 - described.mean()) * (1 - len(labels) / len(network)) if len(nodes) else 0
    return rows_of(network, nodes[described]) if 0 < lacking < 0.2 else rows


def _listed(items: list[str]) -> str:
    return "; ".join(items[:_LISTED]) + f" and {len(items) - _LISTED:,} more" * (len(items) > _LISTED)
