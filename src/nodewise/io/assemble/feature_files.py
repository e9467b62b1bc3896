"""More features: tokens by id, a matrix by position, or another table."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from nodewise.compute.types import Array
from nodewise.data.arrow import Cells
from nodewise.data.features import Matrix
from nodewise.errors import InputError
from nodewise.io.files import read_json
from nodewise.io.formats import format_of
from nodewise.io.graphs.matrix_files import MATRIX_FORMATS, read_matrix
from nodewise.io.options import Options
from nodewise.io.tables.cells import as_text, cells_of, counted, examples, locate, spell
from nodewise.io.tables.read import as_path, read_table
from nodewise.io.tables.table import Table


def read_features(
    source: Any, ids: Cells, orders: list[Array], options: Options, notes: list[str]
) -> Matrix | Table:
    """A matrix in node order, or a table that is still to be joined.

    ``orders`` are the sequences of nodes that the rows of a bare matrix may follow.
    """
    path = as_path(source)
    origin, kind = (str(path), format_of(path)) if path else ("the features", "")
    if path and kind == "json":
        source = read_json(path, options.encoding)
        if not isinstance(source, dict):
            raise InputError(f'{path} must hold one object of the form {{"id": ["token", ...]}}. Save it so.')
    elif path and kind in MATRIX_FORMATS:
        source = read_matrix(path, kind)
    if isinstance(source, Mapping):
        return _by_id(origin, Path(origin).name.partition(".")[0] if path else "token", source, ids, notes)
    if sp.issparse(source) or isinstance(source, np.ndarray):
        return _by_position(origin, Matrix.of(source), len(ids), orders)
    return read_table(source, "features", options)


def _by_id(origin: str, name: str, lists: Mapping[Any, Any], ids: Cells, notes: list[str]) -> Matrix:
    keys = as_text(pa.array([spell(key) for key in lists], pa.string()))
    for key, items in lists.items():
        if not isinstance(items, list | tuple | set | np.ndarray | None):
            raise InputError(
                f"{origin}: the entry for {key!r} is {str(items)[:40]!r}. Give each id a list of tokens."
            )
    nodes = locate(keys, ids)
    if (nodes >= 0).sum() < max(1, min(len(ids), len(keys)) / 2):
        raise InputError(
            f"{origin}: its ids ({examples(keys)}) do not match the network's ({examples(ids)}). "
            "Write the ids the same way in both."
        )
    if unknown := int((nodes < 0).sum()):
        notes.append(f"{origin}: left out {counted(unknown, 'id')} not in the network")
    if lacking := len(ids) - int((nodes >= 0).sum()):
        notes.append(f"{origin}: has nothing on {counted(lacking, 'node')}")
    entries = [
        () if items is None else items for items, node in zip(lists.values(), nodes, strict=True) if node >= 0
    ]
    nodes, lengths = nodes[nodes >= 0], np.array([len(items) for items in entries])
    items = cells_of(item for items in entries for item in items)
    if pa.types.is_floating(items.type) and lengths.min() == lengths.max():  # an embedding, not tokens
        values = np.full((len(ids), lengths[0]), np.nan)
        values[nodes] = items.to_numpy(zero_copy_only=False).reshape(len(nodes), -1)
        return Matrix(values, tuple(f"{name} {at}" for at in range(lengths[0])))
    coded = pc.dictionary_encode(as_text(items).fill_null(""))
    codes, order = coded.indices.to_numpy(), pc.sort_indices(coded.dictionary).to_numpy().astype(np.intp)
    places = (np.repeat(nodes, lengths), np.argsort(order).astype(np.int32)[codes])
    counts = sp.csr_array((np.ones(len(codes), np.float32), places), shape=(len(ids), len(order)))
    return Matrix(counts, tuple(f"{name}: {token}" for token in coded.dictionary.take(order).to_pylist()))


def _by_position(origin: str, matrix: Matrix, count: int, orders: list[Array]) -> Matrix:
    rows = matrix.values.shape[0]
    fitting = [order for order in orders if len(order) == rows]
    by_id = "Save the features as a table with an id column."
    if not fitting:
        raise InputError(
            f"{origin} has {counted(rows, 'row')} and no ids, and neither a node table nor the graph "
            f"lists that many nodes in an order. {by_id}"
        )
    if any(not np.array_equal(order, fitting[0]) for order in fitting[1:]):
        raise InputError(
            f"{origin} has no ids, and the node table and the graph number the nodes differently. {by_id}"
        )
    return placed(matrix, fitting[0], count)


def placed(matrix: Matrix, nodes: Array, count: int) -> Matrix:
    """The matrix with row i at ``nodes[i]``. Other nodes get gaps."""
    if np.array_equal(nodes, np.arange(count)):
        return matrix
    if sp.issparse(matrix.values):
        entries = matrix.values.tocoo()
        return Matrix(
            sp.csr_array((entries.data, (nodes[entries.row], entries.col)), (count, entries.shape[1])),
            matrix.names,
        )
    values = np.full((count, matrix.values.shape[1]), np.nan, np.result_type(matrix.values.dtype, np.float32))
    values[nodes] = matrix.values
    return Matrix(values, matrix.names)
