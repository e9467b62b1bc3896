"""The column by which the page calls a node. The person may choose it, and the store remembers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nodewise.compute.types import Array
from nodewise.data import Network, per_network
from nodewise.data.columns import Role
from nodewise.report.naming import name_column, shortened

_JUDGED_ROWS = 1000
_MOST_CHOICES = 60
_LONGEST_TITLE = 300


@dataclass(frozen=True)
class Titles:
    network: Network
    column: str | None
    """None for the ids."""

    @staticmethod
    def of(network: Network, chosen: str | None) -> "Titles":
        """``chosen`` is a column, or empty for the ids. Without a choice that still holds, the best."""
        if chosen == "" or chosen in title_columns(network):
            return Titles(network, chosen or None)
        return Titles(network, _best_column(network))

    def of_nodes(self, nodes: Array | list[int]) -> list[str]:
        """Each node's title, or else its id."""
        ids, table = self.network.ids[nodes], self.network.features.table
        titles = ids if self.column is None or table is None else table[self.column].iloc[nodes]
        return [
            shortened(title if pd.notna(title) and title != "" else id_, _LONGEST_TITLE)
            for title, id_ in zip(titles, ids, strict=True)
        ]


@per_network
def title_columns(network: Network) -> list[str]:
    """The columns of text, which could serve."""
    if (table := network.features.table) is None:
        return []
    sample = table.head(_JUDGED_ROWS).select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"])
    is_text = {str(name): {type(cell) for cell in sample[name].dropna()} <= {str} for name in sample}
    return [name for name in is_text if is_text[name]][:_MOST_CHOICES]


@per_network
def _best_column(network: Network) -> str | None:
    """One that is called a name. Else, if the ids are no names, one that tells nodes apart, words first."""
    if (named := name_column(network)) is not None or (table := network.features.table) is None:
        return None if named is None else str(named)
    rows = np.linspace(0, len(network) - 1, min(len(network), _JUDGED_ROWS)).astype(int)
    if np.mean([any(map(str.isdigit, str(id_))) for id_ in network.ids[rows]]) < 0.5:
        return None
    roles = network.features.columns
    distinct = [
        name
        for name in title_columns(network)
        if roles[name].role in (Role.TEXT, Role.IGNORED) and table[name].iloc[rows].nunique() > len(rows) / 2
    ]
    fits = {name: table[name].iloc[rows].str.len().median() <= _LONGEST_TITLE / 2 for name in distinct}
    return min(filter(fits.get, distinct), key=lambda name: roles[name].role != Role.TEXT, default=None)
