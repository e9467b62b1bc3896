"""A graph as it was read, before anything is filtered, merged or joined."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from nodewise.compute import memory
from nodewise.compute.types import Array
from nodewise.data.arrow import Cells
from nodewise.data.features import Matrix
from nodewise.errors import InputError, option
from nodewise.io.tables.cells import group
from nodewise.io.tables.table import Table

MAX_NODES = 500_000_000


@dataclass(frozen=True, eq=False)
class Document:
    """The user's own GEXF or GraphML, to a copy of which results are added."""

    format: str
    content: bytes
    ids: Cells
    """What it calls the graph's nodes."""


@dataclass(frozen=True, eq=False)
class Graph:
    format: str
    ids: Cells
    """Distinct texts."""
    sources: Array
    targets: Array
    edges: Table
    """The edges' other columns."""
    directed: bool = False
    nodes: Table | None = None
    """Node attributes, in the order of ``ids``. None if the nodes are known only as the ends of edges."""
    drawing: Table | None = None
    """The nodes' positions, colours and sizes on a screen."""
    matrices: tuple[Matrix, ...] = ()
    ends: tuple[str, ...] = ()
    """The names of the source and target columns."""
    weight_names: tuple[str, ...] = ()
    """What this format calls a weight, besides the usual names."""
    not_features: tuple[str, ...] = ()
    not_edge_features: tuple[str, ...] = ()
    originals: Sequence[Any] | Array | None = None
    """The ids as objects, where they are not text."""
    document: Document | None = None
    is_matrix: bool = False
    declared_bipartite: bool = False
    predicted_end: str | None = None
    """If the ends are two kinds of thing, the one that is predicted."""
    other_prefix: str = ""
    """What was put before the other kind's ids, to keep them apart."""
    other_kind: Array | None = None
    """Where the ends are two kinds of thing, a mask of the ids that are not to be predicted."""

    @staticmethod
    def empty() -> "Graph":
        """What stands in for the graph when there is only a table."""
        none = np.empty(0, np.int32)
        return Graph("table", pa.array([], pa.string()), none, none, Table.of("The table", {}, 0))

    @property
    def described_ids(self) -> Cells:
        """The ids that a node table is expected to hold."""
        return self.ids if self.other_kind is None else self.ids.filter(~self.other_kind)

    @property
    def origin(self) -> str:
        return self.edges.origin

    @property
    def order(self) -> Cells | None:
        """The ids in the order that a file without ids follows, if the graph lists its nodes."""
        return None if self.nodes is None else self.ids

    def with_edges(self, mask: Array) -> "Graph":
        kept = np.flatnonzero(mask)
        return replace(
            self, edges=self.edges.take(kept), sources=self.sources[kept], targets=self.targets[kept]
        )

    def named_by(self, column: int) -> "Graph":
        """The graph with a node attribute as its ids."""
        assert self.nodes is not None
        if not can_name(names := self.nodes.text(column)):
            raise InputError(
                f"{self.origin}: {self.nodes.names[column]!r} cannot be the id, because it has gaps or "
                "repeats. "
                f"Leave out {option('id')}, or name another column."
            )
        return replace(self, ids=names, originals=None)


def can_name(text: Cells) -> bool:
    return len(group(text)[1]) == len(text)


def numbers_as_ids(origin: str, count: int, first: int) -> Cells:
    check_node_count(origin, count)
    return pa.array(np.arange(first, first + count)).cast(pa.string())


def check_node_count(origin: str, count: int) -> None:
    if not 0 <= count <= MAX_NODES:
        raise InputError(
            f"{origin} declares {count:,} nodes; the limit is {MAX_NODES:,}. Correct that number."
        )
    memory.require(500 * count, f"{origin}, with {count:,} nodes,")


def from_matrix(origin: str, kind: str, matrix: Any, first_id: int = 0) -> Graph:
    """An adjacency matrix, directed unless it is symmetric. Its ids are its row numbers."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"{origin} holds {matrix.dtype} of shape {matrix.shape}, not a square adjacency matrix of "
            "numbers. "
            f"If these are node features, pass them with {option('features')}."
        )
    count = matrix.shape[0]
    ids = numbers_as_ids(origin, count, first_id)
    memory.require(10 * matrix.size, f"{origin}, with {matrix.size:,} entries,")
    matrix = sp.csr_array(matrix.astype(np.float64))
    directed = bool((matrix != matrix.T).nnz)
    entries = sp.coo_array(matrix if directed else sp.triu(matrix))
    weights = {} if (entries.data == 1).all() else {"weight": pa.array(entries.data)}
    edges = Table.of(origin, weights, entries.nnz, unit="entry")
    nodes, numbers = Table.of(origin, {}, count), np.arange(first_id, first_id + count)
    return Graph(
        kind, ids, entries.row, entries.col, edges, directed, nodes, originals=numbers, is_matrix=True
    )
