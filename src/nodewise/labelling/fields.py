"""A node's own columns as text, and the search through them."""

from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from nodewise.compute.types import Array
from nodewise.data import Network, per_network
from nodewise.data.features import Matrix
from nodewise.report.naming import name_column, shortened

_MOST_FIELDS = 40
_MOST_ENTRIES = 24
_LONGEST_VALUE = 5000


def fields(network: Network, node: int) -> list[tuple[str, str]]:
    """Each filled column's name and value, then the largest entries of each feature matrix."""
    found = []
    if (table := network.features.table) is not None:
        values = map(_as_text, table.iloc[[node]].to_numpy(object)[0])
        cells = zip(table.columns, values, strict=True)
        name = name_column(network)
        found = [
            (str(column), shortened(text, _LONGEST_VALUE))
            for column, text in cells
            if text and column != name
        ]
    if len(found) > _MOST_FIELDS:  # most are indicators, such as a column a word
        marked = ", ".join(column for column, text in found if text == "1")
        found = [field for field in found if field[1] not in ("0", "1")][:_MOST_FIELDS]
        found += [("columns that are 1", shortened(marked, _LONGEST_VALUE))] * bool(marked)
    entries = (
        _largest_entries(matrix, node) for matrix in network.features.matrices if not matrix.text_model
    )
    return found + [("features", text) for text in entries if text]


def search(network: Network, text: str, limit: int) -> Array:
    """The nodes with this id or name, then those whose id or text columns contain it, in any case."""
    columns, wanted = _searchable(network), text.strip().lower()
    found = [np.flatnonzero(column == wanted)[:limit] for column in columns[:2]]
    for column in columns:
        if len(pd.unique(np.concatenate(found))) < limit:
            found.append(np.flatnonzero(column.str.contains(wanted, regex=False))[:limit])
    return pd.unique(np.concatenate(found))[:limit]


@per_network
def _searchable(network: Network) -> "list[pd.Series[str]]":
    columns: list[Any] = [pd.Series(network.ids)]
    if (table := network.features.table) is not None:
        texts = table.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"])
        columns += [texts[name] for name in sorted(texts, key=lambda name: name != name_column(network))]
    return [column.astype("str").str.lower() for column in columns]


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple | set | np.ndarray):
        return ", ".join(map(str, value))
    if pd.isna(value):
        return ""
    if isinstance(value, float | np.floating):
        return f"{value:.0f}" if float(value).is_integer() else f"{value:.10g}"
    return str(value).removesuffix(" 00:00:00")


def _largest_entries(matrix: Matrix, node: int) -> str:
    row = sp.csr_array(matrix.values[node : node + 1])
    largest = np.argsort(-np.abs(row.data.astype(float)), kind="stable")[:_MOST_ENTRIES]
    if matrix.names is None and not sp.issparse(matrix.values):
        return f"{row.shape[1]:,} numbers"
    entries = [
        (f"#{column}" if matrix.names is None else matrix.names[column])
        + ("" if value == 1 else f" ({value:.3g})")
        for column, value in zip(row.indices[largest], row.data[largest], strict=True)
    ]
    return ", ".join(entries) + (f" and {row.nnz - len(entries):,} more" if row.nnz > len(entries) else "")
