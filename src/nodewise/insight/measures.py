"""How each structural measure is distributed within each class."""

import numpy as np
import pandas as pd

from nodewise.data import Network, Target
from nodewise.evaluation.groups import Groups
from nodewise.views.measures import MEASURES, measure

_QUANTILES = {"min": 0.0, "q1": 0.25, "median": 0.5, "q3": 0.75, "max": 1.0}


def measures_by_class(network: Network, labels: Target) -> pd.DataFrame:
    """One row for each measure and labelled class, tag or range of numbers, with the numbers of a box plot.

    The columns are measure, class, count, mean, min, q1, median, q3 and max. A measure that is
    higher in some classes than in others makes a ranking by it an unrepresentative sample.
    """
    if not len(labels):
        return pd.DataFrame(columns=["measure", "class", "count", "mean", *_QUANTILES])
    names, members = Groups.of(labels)
    rows, codes = members.nonzero()
    tables, present = [], names[np.unique(codes)]
    for name in MEASURES:
        groups = pd.Series(measure(network, name)[labels.nodes[rows]], dtype=float).groupby(codes)
        columns = {"measure": name, "class": present, "count": groups.size(), "mean": groups.mean()}
        tables.append(pd.DataFrame(columns | {key: groups.quantile(at) for key, at in _QUANTILES.items()}))
    return pd.concat(tables, ignore_index=True)
