"""From the edges as listed to an adjacency matrix: filters, weights, loops and repeats."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from nodewise.compute.graph.union_find import join_rows, number_sets
from nodewise.compute.rows.threads import in_parallel
from nodewise.compute.types import Array, Sparse
from nodewise.errors import InputError
from nodewise.io.graphs.graph import Graph
from nodewise.io.options import Options
from nodewise.io.tables.cells import counted
from nodewise.io.tables.names import weight_column
from nodewise.io.tables.values import as_numbers


@dataclass(frozen=True, eq=False)
class Links:
    adjacency: Sparse
    directed: bool
    facts: dict[str, Any]


def link(graph: Graph, positions: Array, count: int, options: Options) -> Links:
    """``positions`` says where each of the graph's ids stands among the network's ``count`` nodes."""
    table, sources, targets = graph.edges, graph.sources, graph.targets
    rows = len(sources)
    if options.edges_where:
        kept = np.flatnonzero(table.where(options.edges_where, "--edges-where"))
        table, sources, targets = table.take(kept), sources[kept], targets[kept]
        table.note(f"--edges-where keeps {len(kept):,} of {counted(rows, 'row')}")
    chosen = options.weight and table.resolve(options.weight)
    column = weight_column(table.names, chosen, table.origin, graph.weight_names)
    weights = None if column is None else as_numbers(table, column, options)
    if unused := [name for at, name in enumerate(table.names) if at != column]:
        hint = (
            " (to weigh the edges by one, pass --weight)" if column is None and options.weight is None else ""
        )
        table.note(f"edge columns not used: {', '.join(unused[:8])}{', ...' * (len(unused) > 8)}{hint}")

    kept = sources != targets
    loops = int(len(kept) - kept.sum())
    if weights is not None:
        if len(bad := np.flatnonzero((weights < 0) | np.isinf(weights))):
            ends = " to ".join(graph.ids[int(end[bad[0]])].as_py() for end in (sources, targets))
            raise InputError(
                f"{table.place(bad[0])}: the edge from {ends} has the weight {weights[bad[0]]:g}. "
                "Weights must be finite and not negative. Correct it, or pass --weight none."
            )
        if gaps := int(np.isnan(weights).sum()):
            table.note(f"{counted(gaps, 'edge')} without a weight got 1")
            weights = np.nan_to_num(weights, nan=1.0)
        if zeros := int((weights[kept] == 0).sum()):
            table.note(f"dropped {counted(zeros, 'edge')} of weight 0")
        kept &= weights > 0
    if loops:
        table.note(f"dropped {counted(loops, 'self-loop')}")
    if not kept.all():
        sources, targets, weights = sources[kept], targets[kept], None if weights is None else weights[kept]

    directed = graph.directed if options.directed is None else options.directed
    if not np.array_equal(positions, np.arange(len(positions))):
        sources, targets = (positions.astype(np.int32)[end] for end in (sources, targets))
    arcs, reverse = in_parallel(
        lambda ends: _summed(*ends, weights, count), [(sources, targets), (targets, sources)]
    )
    both = arcs + reverse
    mirrored = bool(arcs.nnz) and both.nnz == arcs.nnz and np.allclose(arcs.data, reverse.data, 1e-9, 0)
    adjacency = arcs if directed or mirrored else both
    if directed and not graph.directed and graph.nodes is not None:
        raise InputError(
            f"{graph.origin} is an undirected graph, so its edges have no direction. Leave out --directed."
        )
    if mirrored and not directed:
        table.note("every edge is listed in both directions, and counts once")
    if repeats := len(sources) - (arcs.nnz if directed or mirrored else both.nnz // 2):
        table.note(f"merged {counted(repeats, 'repeated edge')}, adding up the weights")
    facts = {
        "nodes": count,
        "edges": both.nnz // 2,
        "arcs": arcs.nnz if directed else None,
        "directed": directed,
        "weight_column": None if column is None else table.names[column],
        "self_loops": loops,
        "repeated_edges": repeats,
    }
    return Links(adjacency, directed, facts | _connectedness(both))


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
