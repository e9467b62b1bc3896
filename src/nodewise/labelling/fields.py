"""A node's own columns and related rows as text, and the search through the columns."""

from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from nodewise.compute.types import Array
from nodewise.data import Network, per_network
from nodewise.data.features import Matrix
from nodewise.report.naming import shortened

_MOST_FIELDS = 40
_MOST_ENTRIES = 24
_MOST_RELATED = 20
_LONGEST_VALUE, _LONGEST_CELL = 5000, 300


def fields(network: Network, node: int, heading: tuple[str | None, str]) -> list[tuple[str, str]]:
    """Each filled column but the ``heading`` and its value, then the largest entries of each given matrix."""
    found = []
    if (table := network.features.table) is not None:
        values = map(_as_text, table.iloc[[node]].to_numpy(object)[0])
        cells = zip(table.columns, values, strict=True)
        found = [
            (str(column), shortened(text, _LONGEST_VALUE))
            for column, text in cells
            if text and (column, text) != heading
        ]
    if len(found) > _MOST_FIELDS:  # most are indicators, such as a column a word
        marked = ", ".join(column for column, text in found if text == "1")
        found = [field for field in found if field[1] not in ("0", "1")][:_MOST_FIELDS]
        found += [("columns that are 1", shortened(marked, _LONGEST_VALUE))] * bool(marked)
    entries = (
        _largest_entries(matrix, node)
        for matrix in network.features.matrices
        if matrix.kind == "given" and not matrix.text_model
    )
    return found + [(name, text) for name, text in entries if text]


def related_rows(network: Network, node: int) -> list[dict[str, Any]]:
    """The first rows of each other table that belong to the node, without the columns that are empty."""
    found = network.reading.related_rows(node, _MOST_RELATED) if network.reading else []
    tables = []
    for related in found:
        rows = related.rows.dropna(axis=1, how="all").iloc[:, :_MOST_FIELDS]
        cells = [[shortened(_as_text(cell), _LONGEST_CELL) for cell in row] for row in rows.to_numpy()]
        tables.append({"path": related.path, "count": related.count, "columns": list(rows), "rows": cells})
    return tables


def search(network: Network, text: str, limit: int, title: str | None) -> Array:
    """The nodes with this id or title, then those whose id or text columns contain it, in any case."""
    texts, wanted = _searchable(network), text.strip().lower()
    columns = [texts[name] for name in sorted(texts, key=lambda name: name not in (None, title))]
    found = [np.flatnonzero(column == wanted)[:limit] for column in columns[:2]]
    for column in columns:
        if len(pd.unique(np.concatenate(found))) < limit:
            found.append(np.flatnonzero(column.str.contains(wanted, regex=False))[:limit])
    return pd.unique(np.concatenate(found))[:limit]


@per_network
def _searchable(network: Network) -> "dict[str | None, pd.Series[str]]":
    columns: dict[str | None, Any] = {None: pd.Series(network.ids)}
    if (table := network.features.table) is not None:
        texts = table.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"])
        columns |= {str(name): texts[name] for name in texts}
    return {name: column.astype("str").str.lower() for name, column in columns.items()}


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple | set | np.ndarray):
        return ", ".join(map(str, value))
    if pd.isna(value):
        return ""
    if isinstance(value, float | np.floating):
        return f"{value:.0f}" if float(value).is_integer() else f"{value:.10g}"
    return str(value).removesuffix(" 00:00:00")


def _largest_entries(matrix: Matrix, node: int) -> tuple[str, str]:
    """A heading, which is the start that their names share if there is one, and the entries."""
    row = sp.csr_array(matrix.values[node : node + 1])
    largest = np.argsort(-np.abs(row.data.astype(float)), kind="stable")[:_MOST_ENTRIES]
    if matrix.names is None and not sp.issparse(matrix.values):
        return "features", f"{row.shape[1]:,} numbers"
    names = [f"#{at}" if matrix.names is None else matrix.names[at] for at in row.indices[largest]]
    starts = {name.partition(": ")[:2] for name in names}
    heading, mark = starts.pop() if len(starts) == 1 else ("", "")
    entries = [
        (name.partition(mark)[2] if mark else name) + ("" if value == 1 else f" ({value:.3g})")
        for name, value in zip(names, row.data[largest], strict=True)
    ]
    more = f" and {row.nnz - len(entries):,} more" if row.nnz > len(entries) else ""
    return heading if mark else "features", ", ".join(entries) + more
