"""Other libraries' graphs. They are recognised by their types' modules, so that none is imported here."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from nodewise.data.arrow import Cells
from nodewise.data.features import Matrix
from nodewise.errors import InputError
from nodewise.io.graphs.drawing import is_nested_drawing, nested_drawing
from nodewise.io.graphs.graph import Graph, from_matrix, numbers_as_ids
from nodewise.io.tables.cells import as_text, cells_of, examples, group, spell
from nodewise.io.tables.table import Table


def from_object(source: Any) -> Graph | None:
    """None for anything that is not a graph or an adjacency matrix."""
    libraries = {kind.__module__.partition(".")[0] for kind in type(source).__mro__}
    if "networkx" in libraries:
        return _from_networkx(source)
    if "igraph" in libraries:
        return _from_igraph(source)
    if "torch_geometric" in libraries:
        return _from_geometric(source)
    if "libpysal" in libraries:
        ids = list(source.id_order if hasattr(source, "id_order") else source.unique_ids)
        graph = from_matrix("the spatial weights", "libpysal", source.sparse)
        # Row-standardised weights are unequal in the two directions, yet neighbourhood is mutual.
        mutual = not ((source.sparse != 0) != (source.sparse != 0).T).nnz
        return replace(graph, ids=ids_as_text(graph.origin, ids), originals=ids, directed=not mutual)
    if sp.issparse(source) or (
        isinstance(source, np.ndarray) and source.ndim == 2 and len(source) == source.shape[1]
    ):
        return from_matrix("the matrix", "adjacency matrix", source)
    return None


def _from_networkx(source: Any) -> Graph:
    origin, nodes = "the NetworkX graph", list(source)
    position = {node: at for at, node in enumerate(nodes)}
    edges = list(source.edges(data=True))
    ends = np.array([(position[a], position[b]) for a, b, _ in edges], np.int32).reshape(-1, 2)
    node_defaults, edge_defaults = (source.graph.get(f"{part}_default") or {} for part in ("node", "edge"))
    records = [node_defaults | data for data in source.nodes.values()]
    return Graph(
        "NetworkX",
        ids_as_text(origin, nodes),
        ends[:, 0],
        ends[:, 1],
        records_table(origin, [edge_defaults | data for *_, data in edges], "edge", in_memory=True),
        source.is_directed(),
        records_table(origin, records, "node", in_memory=True),
        drawing_table(origin, records),
        originals=nodes,
    )


def record_columns(records: Sequence[Mapping[Any, Any]]) -> dict[str, Cells]:
    """A column for each attribute, except those that hold a drawing or a timeline."""
    samples = {name: value for record in records for name, value in record.items() if value is not None}
    names = dict.fromkeys(name for record in records for name in record if name not in ("spells", "parents"))
    return {
        str(name): cells_of(record.get(name) for record in records)
        for name in names
        if not is_nested_drawing(name, samples.get(name))
    }


def records_table(
    origin: str, records: Sequence[Mapping[Any, Any]], unit: str, in_memory: bool = False
) -> Table:
    return Table.of(origin, record_columns(records), len(records), unit=unit, in_memory=in_memory)


def drawing_table(origin: str, nodes: Sequence[Mapping[Any, Any]]) -> Table:
    return Table.of(origin, nested_drawing(nodes), len(nodes), unit="node")


def ids_as_text(origin: str, nodes: Iterable[Any]) -> Cells:
    ids = as_text(pa.array([spell(node) for node in nodes], pa.string()))
    codes, first = group(ids)
    if len(first) < len(ids):
        odd = ids.fill_null("").take(np.setdiff1d(np.arange(len(codes)), first))
        raise InputError(
            f"{origin}: these node ids are empty or occur twice: {examples(odd)}. Give each node its own."
        )
    return ids


def _from_igraph(source: Any) -> Graph:
    origin, count = "the igraph graph", source.vcount()

    def table(items: Any, unit: str) -> Table:
        columns = {
            name: cells_of(items[name]) for name in items.attributes() if (name, unit) != ("name", "node")
        }
        return Table.of(origin, columns, len(items), unit=unit, in_memory=True)

    nodes = source.vs["name"] if "name" in source.vs.attributes() else range(count)
    ends = np.array(source.get_edgelist(), np.int32).reshape(-1, 2)
    edges, directed = table(source.es, "edge"), source.is_directed()
    return Graph(
        "igraph",
        ids_as_text(origin, nodes),
        ends[:, 0],
        ends[:, 1],
        edges,
        directed,
        table(source.vs, "node"),
        originals=nodes,
    )


def _from_geometric(data: Any) -> Graph:
    origin = "the PyTorch Geometric data"
    if type(data).__name__ == "HeteroData" or getattr(data, "edge_index", None) is None:
        raise InputError(
            f"{origin} must be one Data with an edge_index. For HeteroData, call to_homogeneous()."
        )

    def array(tensor: Any) -> Any:
        tensor = tensor.detach().cpu()
        if "sparse" not in str(tensor.layout):
            return (tensor.float() if "bfloat" in str(tensor.dtype) else tensor).numpy()
        tensor = tensor.to_sparse_coo().coalesce()
        return sp.csr_array(
            (tensor.values().numpy(), tuple(tensor.indices().numpy())), shape=tuple(tensor.shape)
        )

    count, (sources, targets) = data.num_nodes, array(data.edge_index)
    if len(sources) and not 0 <= data.edge_index.min() <= data.edge_index.max() < count:
        raise InputError(
            f"{origin}: edge_index names nodes outside 0 to {count - 1}. Correct it, or set num_nodes."
        )
    tensors = {
        name: value for name, value in data.to_dict().items() if hasattr(value, "detach") and name != "x"
    }
    vectors = {
        name: pa.array(array(value).ravel(), from_pandas=True)
        for name, value in tensors.items()
        if value.dim() and value.numel() == len(value)
    }
    edges = {
        name: cells
        for name, cells in vectors.items()
        if name.startswith("edge") and len(cells) == len(sources)
    }
    nodes = {name: cells for name, cells in vectors.items() if name not in edges and len(cells) == count}
    return Graph(
        "PyTorch Geometric",
        numbers_as_ids(origin, count, 0),
        sources,
        targets,
        Table.of(origin, edges, len(sources), unit="edge", in_memory=True),
        not data.is_undirected(),
        Table.of(origin, nodes, count, unit="node", in_memory=True),
        matrices=() if data.x is None else (Matrix.of(array(data.x)),),
        not_features=tuple(nodes),
        originals=np.arange(count),
    )
