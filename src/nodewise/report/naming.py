"""What to call a node in front of a person."""

import re
from collections.abc import Hashable

import pandas as pd

from nodewise.compute.types import Array
from nodewise.data import Network, per_network

_NAME_LIKE = re.compile(r"(?:^|[^a-z])(?:(?:user|full|screen|display)?name|title|label)(?:$|[^a-z])")


@per_network
def name_column(network: Network) -> Hashable | None:
    """The text column that is called a name or title and mostly tells nodes apart, if there is one."""
    table = network.features.table
    if table is None:
        return None
    for column in table.columns:
        if _NAME_LIKE.search(str(column).casefold()) and not pd.api.types.is_numeric_dtype(table[column]):
            sample = table[column].head(1000).dropna().astype(str)
            if sample.nunique() > min(len(sample) / 2, 100):
                return column
    return None


def display_names(network: Network, nodes: Array) -> list[str]:
    """Each node's name, or else its id."""
    ids = network.ids[nodes]
    if (column := name_column(network)) is None or network.features.table is None:
        return list(map(str, ids))
    names = network.features.table[column].iloc[nodes]
    return [str(name if pd.notna(name) and name != "" else id_) for name, id_ in zip(names, ids, strict=True)]


def shortened(text: object, length: int) -> str:
    whole = str(text)
    return whole if len(whole) <= length else whole[: length - 1] + "…"
