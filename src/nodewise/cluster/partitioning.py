"""What the workers do to turn Parquet files into row partitions of the graph and the node table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from nodewise.cluster.shuffle import ID, KEY, Buckets, Piece, hashed
from nodewise.compute.types import Array, Sparse
from nodewise.data.arrow import Cells, whole
from nodewise.errors import InputError
from nodewise.io.assemble.edges import edge_weights
from nodewise.io.options import Options
from nodewise.io.tables.cells import as_text, take
from nodewise.io.tables.table import Table


def _ids(piece: Piece, cells: Cells, what: str) -> Cells:
    ids = as_text(cells)
    if ids.null_count:
        raise InputError(
            f"{piece.place(pc.index(pc.is_null(ids), True).as_py())}: {what} is empty. Remove the row."
        )
    return ids


def deal_edges(buckets: Buckets, at: int, piece: Piece, columns: Sequence[str], options: Options) -> int:
    """Send each edge to the owners of both its ends. Returns the number of self-loops left out."""
    table = piece.read(columns)
    coded = pc.dictionary_encode(
        pa.concat_arrays([_ids(piece, table[end], "an end of the edge") for end in columns[:2]])
    )
    keys = hashed(coded.dictionary)
    buckets.deal("ids", at, pa.table({KEY: keys, ID: coded.dictionary}))
    sources, targets = keys[coded.indices.to_numpy()].reshape(2, -1)
    weights = np.ones(len(table))
    if len(columns) > 2:
        rows = range(piece.first_row + 1, piece.first_row + 1 + len(table))
        column = Table(piece.path, columns[2:], [table[columns[2]]], rows)
        weights = edge_weights(column, 0, options, lambda _: "the edge")
    kept = (sources != targets) & (weights > 0)
    for kind, own, other in (("out", sources, targets), ("in", targets, sources)):
        buckets.deal(kind, at, pa.table({KEY: own[kept], "other": other[kept], "weight": weights[kept]}))
    return int(np.sum(sources == targets))


def deal_nodes(buckets: Buckets, at: int, piece: Piece, id_column: str) -> None:
    table = piece.read()
    ids = _ids(piece, table[id_column], "the id")
    buckets.deal(
        "rows", at, table.drop_columns(id_column).append_column(KEY, [hashed(ids)]).append_column(ID, ids)
    )


def index_nodes(buckets: Buckets, partition: int, has_table: bool) -> int:
    """Put a partition's nodes in order, with their rows of the node table. Returns how many there are."""
    listed = buckets.gather("rows", partition) if has_table else None
    found = pa.concat_tables(
        [buckets.gather("ids", partition), *([] if listed is None else [listed.select([KEY, ID])])]
    )
    keys, first = np.unique(found[KEY].to_numpy(), return_index=True)
    ids = whole(found[ID]).take(first)
    if len(pc.unique(pc.utf8_normalize(found[ID], "NFD"))) > len(keys):
        raise InputError(
            "Two different ids have the same 64-bit hash. Add a prefix to every id, and run again."
        )
    table = pa.table({KEY: keys, ID: ids})
    buckets.write(f"index-{partition}-0", table)
    if listed is not None:
        places = np.searchsorted(keys, listed[KEY].to_numpy())
        rows = np.full(len(keys), -1)
        rows[places] = np.arange(len(places))
        repeats = np.flatnonzero(rows[places] != np.arange(len(places)))
        pairs = zip(
            listed.take(repeats).to_pylist(), listed.take(rows[places[repeats]]).to_pylist(), strict=True
        )
        if clash := next((one[ID] for one, other in pairs if repr(one) != repr(other)), None):
            raise InputError(f"The node table has two different rows for {clash!r}. Keep one.")
        table = take(listed.drop_columns([KEY, ID]), rows).append_column(ID, ids)
    buckets.write(f"table-{partition}-0", table.drop_columns(KEY) if listed is None else table)
    return len(keys)


def positions_of(buckets: Buckets, keys: Array, bounds: Array) -> Array:
    """The position of each key among all nodes, or -1. One partition's index is in memory at a time."""
    owners, positions = buckets.owners(keys), np.full(len(keys), -1, np.int32)
    for partition in range(buckets.count):
        theirs = np.flatnonzero(owners == partition)
        if len(theirs) and len(index := buckets.keys(partition)):
            places = np.minimum(np.searchsorted(index, keys[theirs]), len(index) - 1)
            positions[theirs] = np.where(index[places] == keys[theirs], bounds[partition] + places, -1)
    return positions


def arcs_of(buckets: Buckets, partition: int, kinds: Sequence[str], bounds: Array) -> Sparse:
    """A partition's rows of the matrix of its ``out`` arcs, its ``in`` arcs, or their sum."""
    arcs: Any = pa.concat_tables([buckets.gather(kind, partition) for kind in kinds])
    rows = np.searchsorted(buckets.keys(partition), arcs[KEY].to_numpy()).astype(np.int32)
    columns = positions_of(buckets, arcs["other"].to_numpy(), bounds)
    shape = (bounds[partition + 1] - bounds[partition], bounds[-1])
    return sp.csr_array((arcs["weight"].to_numpy(), (rows, columns)), shape=shape)
