"""From the edges as listed to an adjacency matrix: filters, weights, loops and repeats."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from nodewise.compute.graph.union_find import join_rows, number_sets
from nodewise.compute.rows.threads import in_parallel
from nodewise.compute.types import Array, Sparse
from nodewise.data.adjacency import check_weights, with_unit_weights
from nodewise.errors import InputError, option
from nodewise.io.graphs.graph import Graph
from nodewise.io.options import Options
from nodewise.io.reduce.typed_edges import Edges
from nodewise.io.tables.cells import counted
from nodewise.io.tables.conditions import rows_where
from nodewise.io.tables.names import weight_column
from nodewise.io.tables.table import Table
from nodewise.io.tables.values import as_numbers


@dataclass(frozen=True, eq=False)
class Links:
    adjacency: Sparse
    directed: bool
    facts: dict[str, Any]
    listed: Edges
    """The edges one by one, before any were merged or dropped."""
    columns: Table
    """Their other columns."""
    ends: tuple[str, ...]
    mirrored: bool
    """Whether each is listed in both directions."""


def link(graph: Graph, positions: Array, count: int, options: Options) -> Links:
    """``positions`` says where each of the graph's ids stands among the network's ``count`` nodes."""
    table, sources, targets = graph.edges, graph.sources, graph.targets
    rows = len(sources)
    if options.edges_where:
        kept = np.flatnonzero(rows_where(table, options.edges_where, "edges_where", options))
        table, sources, targets = table.take(kept), sources[kept], targets[kept]
        table.note(f"{option('edges_where')} keeps {len(kept):,} of {counted(rows, 'row')}")
    chosen = options.weight and table.resolve(options.weight)
    column = weight_column(table.names, chosen, table.origin, graph.weight_names)

    def name_edge(at: int) -> str:
        return "the edge from " + " to ".join(graph.ids[int(end[at])].as_py() for end in (sources, targets))

    weights = None if column is None else edge_weights(table, column, options, name_edge, signed=True)
    if not np.array_equal(positions, np.arange(len(positions))):
        sources, targets = (positions.astype(np.int32)[end] for end in (sources, targets))
    listed = sources, targets, weights

    kept = sources != targets
    loops = int(len(kept) - kept.sum())
    if weights is not None:
        if zeros := int((weights[kept] == 0).sum()):
            table.note(f"dropped {counted(zeros, 'edge')} of weight 0")
        if negative := int((weights[kept] < 0).sum()):
            table.note(f"{counted(negative, 'edge')} of negative weight count as a relation of their own")
        kept &= weights > 0
    if loops:
        table.note(f"dropped {counted(loops, 'self-loop')}")
    if not kept.all():
        sources, targets, weights = sources[kept], targets[kept], None if weights is None else weights[kept]

    directed = graph.directed if options.directed is None else options.directed
    arcs, reverse = in_parallel(
        lambda ends: _summed(*ends, weights, count), [(sources, targets), (targets, sources)]
    )
    both = arcs + reverse
    mirrored = bool(arcs.nnz) and both.nnz == arcs.nnz and np.allclose(arcs.data, reverse.data, 1e-9, 0)
    # A list's rows add up. A matrix says twice how strong a pair is, and Network keeps the larger.
    as_listed = directed or mirrored or graph.is_matrix
    adjacency = arcs if as_listed else both
    if directed and not graph.directed and graph.nodes is not None:
        raise InputError(
            f"{graph.origin} is an undirected graph, so its edges have no direction. "
            f"Leave out {option('directed', True)}."
        )
    if mirrored and not directed:
        table.note("every edge is listed in both directions, and counts once")
    if repeats := len(sources) - (arcs.nnz if as_listed else both.nnz // 2):
        table.note(f"merged {counted(repeats, 'repeated edge')}, adding up the weights")
    facts = {
        "graph": None if graph.format == "table" else graph.origin,
        "format": graph.format,
        "end_columns": list(graph.ends),
        "nodes": count,
        "edges": both.nnz // 2,
        "arcs": arcs.nnz if directed else None,
        "directed": directed,
        "weight_column": None if column is None else table.names[column],
        "self_loops": loops,
        "repeated_edges": repeats,
    }
    # An edge list that says nothing of direction may still have one for some types of edge.
    is_open = options.directed is None and not (directed or mirrored or graph.nodes is not None)
    edges = Edges("edges", *listed, None if is_open else directed, None, both)
    ends = graph.ends or ("source", "target")
    return Links(adjacency, directed, facts | _connectedness(both), edges, table, ends, mirrored)


def united(parts: list[Links]) -> Links:
    """Several lists of edges between the same nodes, each with a mean weight of 1."""
    if len(parts) == 1:
        return parts[0]
    adjacency = sum(
        (with_unit_weights(part.adjacency) for part in parts[1:]), with_unit_weights(parts[0].adjacency)
    )
    both, directed = adjacency + adjacency.T.tocsr(), any(part.directed for part in parts)
    facts = parts[0].facts | {"edges": both.nnz // 2, "arcs": adjacency.nnz if directed else None}
    facts |= {"graph": ", ".join(dict.fromkeys(part.facts["graph"] for part in parts)), "end_columns": []}
    return replace(parts[0], adjacency=adjacency, directed=directed, facts=facts | _connectedness(both))


def edge_weights(
    table: Table, column: int, options: Options, name_edge: Callable[[int], str], signed: bool = False
) -> Array:
    """A column's checked weights, with 1 for a gap. ``name_edge`` says in a message what a row is."""
    weights = as_numbers(table, column, options)
    if (gaps := np.isnan(weights)).any():
        table.note(f"{counted(int(gaps.sum()), 'edge')} without a weight got 1")
        weights = np.where(gaps, 1.0, weights)
    remedy = f"Correct it, or pass {option('weight', 'none')}."
    check_weights(
        np.where(np.isfinite(weights) & signed, np.abs(weights), weights),
        lambda at: f"{table.place(at)}: {name_edge(at)}",
        remedy,
    )
    return weights


def _summed(sources: Array, targets: Array, weights: Array | None, count: int) -> Sparse:
    if weights is not None:
        return sp.csr_array((weights, (sources, targets)), shape=(count, count))
    # With no weights to carry along, one vectorised sort is twice as fast as SciPy's conversion.
    keys = sources.astype(np.int64)
    keys <<= 32
    keys |= targets
    keys.sort()
    starts = np.searchsorted(keys, np.arange(count + 1) << 32).astype(
        np.int32 if len(keys) < 2**31 else np.int64
    )
    arcs = sp.csr_array((np.ones(len(keys), np.float32), keys.astype(np.int32), starts), shape=(count, count))
    arcs.sum_duplicates()
    return arcs


def _connectedness(links: Sparse) -> dict[str, int]:
    component = np.arange(links.shape[0], dtype=np.int32)
    join_rows(component, 0, links.indptr, links.indices)
    number_sets(component)
    sizes = np.bincount(component)
    return {"components": len(sizes), "isolated": int((sizes == 1).sum())}
