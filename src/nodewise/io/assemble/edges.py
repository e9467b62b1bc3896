"""From the edges as listed to an adjacency matrix: filters, weights, loops and repeats."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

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


class Tally(NamedTuple):
    """What is counted of the edges from some nodes. Those of a cluster's partitions add up."""

    listed: int
    arcs: int
    entries: int
    """Of the symmetric matrix."""
    one_sided: int
    """Not 0 if some arc has no like one in the other direction."""

    @staticmethod
    def of(listed: int, arcs: Sparse, reverse: Sparse, both: Sparse) -> "Tally":
        alike = both.nnz == arcs.nnz == reverse.nnz and np.allclose(arcs.data, reverse.data, 1e-9, 0)
        return Tally(listed, arcs.nnz, both.nnz, int(not alike))

    @property
    def mirrored(self) -> bool:
        return bool(self.arcs and not self.one_sided)

    def facts(self, table: Table, directed: bool, is_matrix: bool = False) -> dict[str, Any]:
        """Also notes on the table what was merged."""
        if self.mirrored and not directed:
            table.note("every edge is listed in both directions, and counts once")
        as_listed = directed or self.mirrored or is_matrix
        if repeats := self.listed - (self.arcs if as_listed else self.entries // 2):
            table.note(f"merged {counted(repeats, 'repeated edge')}, adding up the weights")
        return {
            "edges": self.entries // 2,
            "arcs": self.arcs if directed else None,
            "directed": directed,
            "repeated_edges": repeats,
        }


def link(graph: Graph, positions: Array, count: int, options: Options) -> Links:
    """``positions`` says where each of the graph's ids stands among the network's ``count`` nodes."""
    if options.edges_where:
        rows = len(graph.sources)
        graph = graph.with_edges(rows_where(graph.edges, options.edges_where, "edges_where", options))
        note_kept(graph.edges, len(graph.sources), rows)
    table, sources, targets = graph.edges, graph.sources, graph.targets
    weights = weights_of(graph, options)
    kept, loops = linking_rows(graph, weights)
    if not np.array_equal(positions, np.arange(len(positions))):
        sources, targets = (positions.astype(np.int32)[end] for end in (sources, targets))
    listed = sources, targets, weights
    if not kept.all():
        sources, targets, weights = sources[kept], targets[kept], None if weights is None else weights[kept]

    directed = graph.directed if options.directed is None else options.directed
    arcs, reverse = in_parallel(
        lambda ends: summed(*ends, weights, (count, count)), [(sources, targets), (targets, sources)]
    )
    both = arcs + reverse
    tally = Tally.of(len(sources), arcs, reverse, both)
    mirrored = tally.mirrored
    # A list's rows add up. A matrix says twice how strong a pair is, and Network keeps the larger.
    adjacency = arcs if directed or mirrored or graph.is_matrix else both
    if directed and not graph.directed and graph.nodes is not None:
        raise InputError(
            f"{graph.origin} is an undirected graph, so its edges have no direction. "
            f"Leave out {option('directed', True)}."
        )
    facts = {
        "graph": None if graph.format == "table" else graph.origin,
        "format": graph.format,
        "end_columns": list(graph.ends),
        "nodes": count,
        **tally.facts(table, directed, graph.is_matrix),
        "weight_column": weight_name(graph, options),
        "self_loops": loops,
    }
    # An edge list that says nothing of direction may still have one for some types of edge.
    is_open = options.directed is None and not (directed or mirrored or graph.nodes is not None)
    edges = Edges("edges", *listed, None if is_open else directed, None, both)
    ends = graph.ends or ("source", "target")
    return Links(adjacency, directed, facts | _connectedness(both), edges, table, ends, mirrored)


def note_kept(table: Table, kept: int, rows: int) -> None:
    table.note(f"{option('edges_where')} keeps {kept:,} of {counted(rows, 'row')}")


def weight_name(graph: Graph, options: Options) -> str | None:
    table, chosen = graph.edges, options.weight and graph.edges.resolve(options.weight)
    column = weight_column(table.names, chosen, table.origin, graph.weight_names)
    return None if column is None else table.names[column]


def weights_of(graph: Graph, options: Options) -> Array | None:
    """The checked weights, if there are any, with 1 for a gap."""
    table, ends = graph.edges, (graph.sources, graph.targets)
    if (name := weight_name(graph, options)) is None:
        return None
    weights = as_numbers(table, table.names.index(name), options)
    if (gaps := np.isnan(weights)).any():
        table.note(f"{counted(int(gaps.sum()), 'edge')} without a weight got 1")
        weights = np.where(gaps, 1.0, weights)

    def place(at: int) -> str:
        return f"{table.place(at)}: the edge from " + " to ".join(graph.ids[int(e[at])].as_py() for e in ends)

    remedy = f"Correct it, or pass {option('weight', 'none')}."
    check_weights(np.where(np.isfinite(weights), np.abs(weights), weights), place, remedy)
    return weights


def linking_rows(graph: Graph, weights: Array | None) -> tuple[Array, int]:
    """A mask of the edges that belong in the adjacency, and the number of self-loops."""
    table, kept = graph.edges, graph.sources != graph.targets
    loops = int(len(kept) - kept.sum())
    if weights is not None:
        if zeros := int((weights[kept] == 0).sum()):
            table.note(f"dropped {counted(zeros, 'edge')} of weight 0")
        if negative := int((weights[kept] < 0).sum()):
            table.note(f"{counted(negative, 'edge')} of negative weight count as a relation of their own")
        kept &= weights > 0
    if loops:
        table.note(f"dropped {counted(loops, 'self-loop')}")
    return kept, loops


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


def summed(sources: Array, targets: Array, weights: Array | None, shape: tuple[int, int]) -> Sparse:
    """The matrix of some arcs, with repeats added up."""
    if weights is not None:
        return sp.csr_array((weights, (sources, targets)), shape=shape)
    # With no weights to carry along, one vectorised sort is twice as fast as SciPy's conversion.
    keys = sources.astype(np.int64)
    keys <<= 32
    keys |= targets
    keys.sort()
    starts = np.searchsorted(keys, np.arange(shape[0] + 1) << 32).astype(
        np.int32 if len(keys) < 2**31 else np.int64
    )
    arcs = sp.csr_array((np.ones(len(keys), np.float32), keys.astype(np.int32), starts), shape=shape)
    arcs.sum_duplicates()
    return arcs


def _connectedness(links: Sparse) -> dict[str, int]:
    component = np.arange(links.shape[0], dtype=np.int32)
    join_rows(component, 0, links.indptr, links.indices)
    number_sets(component)
    return component_facts(component)


def component_facts(component: Array) -> dict[str, int]:
    sizes = np.bincount(component)
    return {"components": len(sizes), "isolated": int((sizes == 1).sum())}
