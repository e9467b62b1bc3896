"""A network with a result, as a GEXF or GraphML file."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from nodewise.compute.types import Array
from nodewise.data import Network
from nodewise.data.arrow import Cells, mask_of, whole
from nodewise.data.features import distinct_names
from nodewise.errors import InputError
from nodewise.io.assemble.summary import Reading
from nodewise.io.graphs.graph import Graph
from nodewise.io.tables.cells import as_text, cells_of, locate, spell, take
from nodewise.io.tables.names import weight_column
from nodewise.io.tables.table import Table
from nodewise.io.tables.values import as_numbers, typed
from nodewise.io.write.graphs.new_document import Columns, Contents, new_document
from nodewise.io.write.graphs.own_document import with_attributes
from nodewise.io.write.graphs.results import attribute_names, outdated
from nodewise.io.write.graphs.spelling import NOT_IN_XML


def write_graph(network: Network, frame: pd.DataFrame, name: str, path: Path, kind: str) -> None:
    """The input's own document if it is of this ``kind``, and otherwise a new one with all its columns."""
    reading: Reading = network.reading or Reading({})
    graph, ids = reading.graph or Graph.empty(), _as_ids(network.ids)
    if (odd := mask_of(pc.match_substring_regex(ids, NOT_IN_XML))).any():
        raise InputError(
            f"The id {ids[int(odd.argmax())].as_py()!r} has a control character, which XML cannot hold. "
            "Write .csv or .parquet."
        )
    rows, in_graph = locate(ids, _as_ids(frame["id"])), locate(ids, graph.ids)
    result = {
        new: take(cells_of(frame[column]), rows) for column, new in attribute_names(frame, name).items()
    }
    own, drawing = (
        {column: take(cells, in_graph) for column, cells in _columns(table, graph, reading).items()}
        for table in (graph.nodes, graph.drawing)
    )
    added = _table_columns(network, reading, own)

    with path.open("wb") as file:
        if (document := graph.document) is not None and document.format == kind:
            own_ids = _in_document(ids, take(document.ids, in_graph), document.ids)
            file.writelines(
                with_attributes(document, own_ids, added | result, partial(outdated, list(result), name))
            )
            return
        old = outdated(list(result), name, dict.fromkeys(own, False))
        pairs = [*(pair for pair in own.items() if pair[0] not in old), *(added | result).items()]
        nodes = dict(zip(distinct_names(column for column, _ in pairs), (c for _, c in pairs), strict=True))
        edges = _edges(network, reading, ids)
        file.writelines(new_document(Contents(ids, nodes, drawing, *edges, network.directed), kind))


def _as_ids(nodes: Any) -> Cells:
    return as_text(pa.array([spell(node) for node in nodes.tolist()], pa.string())).fill_null("")


def _in_document(ids: Cells, listed: Cells, taken: Cells) -> Cells:
    """The document's ids for the nodes, which tables may have known by their labels. Others keep theirs."""
    others = np.flatnonzero(mask_of(pc.is_null(listed)))
    names = listed.to_numpy(zero_copy_only=False)
    names[others] = distinct_names([*taken.to_pylist(), *ids.take(others).to_pylist()])[len(taken) :]
    return pa.array(names, pa.string())


def _table_columns(network: Network, reading: Reading, own: Columns) -> Columns:
    """The columns of the node tables, unless the graph has the same."""
    table = network.features.table
    series = [*(() if table is None else (values for _, values in table.items())), *reading.targets]
    columns = {
        str(values.name): cells_of(values) for values in series if values.name not in reading.graph_columns
    }
    return {
        name: cells
        for name, cells in columns.items()
        if not (name in own and as_text(own[name]).equals(as_text(cells)))
    }


def _columns(table: Table | None, graph: Graph, reading: Reading) -> Columns:
    """Each column in the type that its source declares, or else in the one that its text spells."""
    if table is None:
        return {}
    columns = dict(zip(table.names, map(whole, table.columns), strict=True))
    if graph.document is None and not table.in_memory:
        for at, name in enumerate(table.names):
            with suppress(InputError):  # an ambiguous date or number is passed on as it was typed
                columns[name] = typed(replace(table, notes=[]), at, reading.options)
    return columns


def _edges(network: Network, reading: Reading, ids: Cells) -> tuple[Array, Array, Columns]:
    if (graph := reading.graph) is None:
        entries = sp.coo_array(network.adjacency if network.directed else sp.triu(network.adjacency))
        return entries.row, entries.col, {"weight": pa.array(entries.data)}
    table, columns = replace(graph.edges, notes=[]), _columns(graph.edges, graph, reading)
    weight = weight_column(table.names, None, table.origin, graph.weight_names)
    if weight is not None and "weight" not in columns:
        columns = {
            "weight" if name == table.names[weight] else name: cells for name, cells in columns.items()
        }
    if (used := reading.facts["weight_column"]) in table.names and (
        weight is None or table.names[weight] == used
    ):
        with suppress(InputError):  # a row that was filtered out may hold anything
            columns["weight"] = pa.array(as_numbers(table, table.names.index(used), reading.options))
    places = locate(graph.ids, ids)
    sources, targets = places[graph.sources], places[graph.targets]
    kept = np.flatnonzero((sources >= 0) & (targets >= 0))
    return sources[kept], targets[kept], {name: cells.take(kept) for name, cells in columns.items()}
