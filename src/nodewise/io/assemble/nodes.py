"""Which nodes there are, in which order, and under which ids."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.data.arrow import Cells
from nodewise.errors import InputError
from nodewise.io.assemble.node_table import Keyed, keyed, merged, overlaps
from nodewise.io.graphs.graph import Graph, can_name
from nodewise.io.options import Options
from nodewise.io.tables.cells import are_integers, counted, examples, locate
from nodewise.io.tables.names import fold, match_column
from nodewise.io.tables.table import Table


@dataclass(frozen=True, eq=False)
class Nodes:
    """All nodes: the node table's in its order, then those that only the graph has."""

    ids: Cells
    of_graph: Array
    listed: Keyed | None


def naming_column(
    graph: Graph, node_table: Table | None, sheets: list[Table], options: Options
) -> int | None:
    """A graph file may number its nodes while the user's tables name them, or the reverse."""
    if graph.nodes is None:
        return None
    if (
        options.id is not None
        and node_table is None
        and (column := match_column(options.id, graph.nodes.names)) is not None
    ):
        return column
    table = node_table or next(iter(sheets), None)
    aliases = [at for at, name in enumerate(graph.nodes.names) if fold(name) in ("label", "name", "vertex")]
    if table is None or table.positional or not aliases:
        return None

    def matched(ids: Cells) -> int:
        columns = range(min(len(table.names), 20) if table is node_table else 1)
        return max(overlaps(table, ids, list(columns)).values(), default=0)

    for at in aliases:
        if can_name(names := graph.nodes.text(at)) and matched(names) > matched(graph.ids):
            graph.edges.note(f"nodes are matched by their {graph.nodes.names[at]}")
            return at
    return None


def all_nodes(graph: Graph, table: Table | None, options: Options, notes: list[str]) -> Nodes:
    if table is None:
        if not len(graph.ids):
            raise InputError(f"{graph.origin} has no nodes and no edges. Export it again.")
        return Nodes(graph.ids, np.arange(len(graph.ids)), None)
    listed = keyed(table, graph.described_ids, "nodes", options, graph.order)
    if not len(listed.ids):
        raise InputError(
            f"{listed.table.origin} has column names but no rows. Export it again, or leave it out."
        )
    return joined_nodes(graph, listed, options, notes)


def joined_nodes(graph: Graph, listed: Keyed, options: Options, notes: list[str]) -> Nodes:
    """Those of a graph and its node table or, on a cluster, those of one partition."""
    listed = merged(listed, options)
    positions = locate(graph.ids, listed.ids).astype(np.intp)
    extra = np.flatnonzero(positions < 0)
    positions[extra] = len(listed.ids) + np.arange(len(extra))
    unlinked = np.setdiff1d(np.arange(len(listed.ids)), positions, assume_unique=True)
    ids = pa.concat_arrays([listed.ids, graph.ids.take(extra)])
    extra = extra if graph.other_kind is None else extra[~graph.other_kind[extra]]
    lacking, unseen = graph.ids.take(extra), listed.ids.take(unlinked)
    if len(extra):
        notes.append(
            f"kept {counted(len(extra), 'node')} of the graph without a row in the node table "
            f"({examples(lacking)})"
        )
    if len(unlinked) and len(graph.ids):
        notes.append(
            f"kept {counted(len(unlinked), 'node')} of the node table that the graph lacks "
            f"({examples(unseen)})"
        )
    if len(extra) and len(unlinked):
        loose = [
            pc.replace_substring_regex(pc.utf8_lower(text), r"^0+|\.0$|\s", "") for text in (lacking, unseen)
        ]
        if (alike := locate(*loose)).max() >= 0:
            at = int((alike >= 0).argmax())
            notes.append(
                f"{counted(int((alike >= 0).sum()), 'id')} differ between the two only in case, spacing or "
                "zeros "
                f"({lacking[at].as_py()!r} and {unseen[alike[at]].as_py()!r}); "
                "if they are the same nodes, correct the spelling"
            )
    return Nodes(ids, positions, listed)


def to_predict(graph: Graph, nodes: Nodes, chosen: Array | None) -> Array | None:
    """The mask of the ``chosen`` nodes, without those of the other kind. None stands for all."""
    if graph.other_kind is None:
        return chosen
    wanted = np.ones(len(nodes.ids), bool) if chosen is None else chosen.copy()
    wanted[nodes.of_graph[graph.other_kind]] = False
    return wanted


def row_orders(graph: Graph, nodes: Nodes) -> list[Array]:
    """The orders that rows without ids may follow: the node table's, the graph's, or ids that count."""
    orders = [] if nodes.listed is None else [np.arange(len(nodes.listed.ids))]
    if graph.nodes is not None:
        return [*orders, nodes.of_graph]
    for first in (0, 1):
        counting = locate(pa.array(np.arange(first, first + len(nodes.ids))).cast(pa.string()), nodes.ids)
        orders += [counting] if (counting >= 0).all() else []
    return orders


def original_ids(graph: Graph, nodes: Nodes) -> Any:
    """An index of the ids as the user holds them: text from files, and their own type from typed sources."""
    listed, typed = nodes.listed, graph.originals
    if isinstance(typed, np.ndarray) or not len(graph.ids):
        if listed is None or (listed.integer_ids and are_integers(nodes.ids)):
            return pd.Index(nodes.ids.cast(pa.int64()).to_numpy())
    elif typed is not None:
        ids = nodes.ids.to_numpy(zero_copy_only=False)
        if listed is not None and listed.integer_ids:
            ids[: len(listed.ids)] = [int(node) for node in ids[: len(listed.ids)]]
        ids[nodes.of_graph] = np.fromiter(typed, object, len(typed))
        return pd.Index(ids, tupleize_cols=False).infer_objects()
    return pd.Index(nodes.ids.to_pandas())
