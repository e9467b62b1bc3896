"""Signs that labels which were read without time are judged with knowledge from after them."""

import numpy as np

from nodewise.data import Network, Target
from nodewise.data.columns import Role
from nodewise.errors import option
from nodewise.features.encoding import encoded
from nodewise.validation.samples import unlabelled_sample
from nodewise.validation.screening.leaks import rows_of

_SAMPLE, _FEWEST = 1000, 20
_OLDER = 0.85
"""The chance that a labelled row is older than an unlabelled one, from which the job is a forecast."""


def hindsight(network: Network, labels: Target) -> str | None:
    """A warning, if dated rows hang on the nodes or the labelled ones are the older."""
    if network.times is not None or not len(labels):
        return None
    if dated := network.reading and network.reading.facts.get("dated_tables"):
        column, why = dated[0], f"rows dated by {dated[0]} were used whatever their date"
    elif column := _column_of_age(network, labels):
        why = f"by {column}, the labelled rows are the older ones"
    else:
        return None
    return (
        f"The estimate may have seen the future, so no precision is promised: {why}. "
        f"To let each row see only earlier ones, pass {option('time', column)}."
    )


def _column_of_age(network: Network, labels: Target) -> str | None:
    if not (dates := network.features.named(Role.DATE)):
        return None
    names, others = encoded(network).number_names, unlabelled_sample(network, labels, _SAMPLE)
    if min(len(labels), len(others)) < _FEWEST:
        return None
    ours, theirs = (
        rows_of(network, nodes).numbers for nodes in (labels.nodes[:: 1 + len(labels) // _SAMPLE], others)
    )
    for name in (name for name in dates if name in names):
        own, other = ours[:, names.index(name)], theirs[:, names.index(name)]
        own, other = own[own != 0], other[other != 0]
        if min(len(own), len(other)) >= _FEWEST and np.mean(own[:, None] < other) >= _OLDER:
            return name
    return None
