"""Matrix Market, MATLAB and NumPy files. Nothing in them is ever unpickled."""

import io
import re
import struct
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from nodewise.compute import memory
from nodewise.data.arrow import Cells
from nodewise.data.features import Matrix
from nodewise.errors import InputError
from nodewise.io.files import check_size, read_archive, read_bytes, read_utf8, reading_as
from nodewise.io.graphs.graph import Graph, check_node_count, from_matrix
from nodewise.io.tables.names import fold
from nodewise.io.tables.table import Table

MATRIX_FORMATS = ("mtx", "mat", "npz", "npy")
_COMPRESSED, _PACKED_AT_ONCE = 15, 2**17
_ADJACENCY = ("a", "adj", "adjacency", "adjmatrix", "network", "graph", "w", "matrix")
_EDGES = ("edgeindex", "edges")
_FEATURES = ("x", "features", "nodefeatures", "attr", "attributes", "attrmatrix", "feat", "localinfo")


def read_matrix_graph(path: Path, kind: str) -> Graph:
    """The adjacency and the features are found by their usual names. Vectors can be targets only."""
    arrays = _arrays(path, kind)
    if kind == "mtx":
        return replace(from_matrix(str(path), "Matrix Market", arrays["matrix"], first_id=1), originals=None)
    square = [name for name, a in arrays.items() if a.ndim == 2 and a.shape[0] == a.shape[1] > 1]
    features = _named(arrays, _FEATURES)
    if chosen := _named(dict.fromkeys(square), _ADJACENCY) or (
        square[0] if len(square) == 1 and square[0] != features else None
    ):
        adjacency = arrays.pop(chosen)
    elif chosen := _named(arrays, _EDGES):
        adjacency = _from_pairs(path, arrays.pop(chosen), arrays[features].shape[0] if features else 0)
    else:
        held = ", ".join(f"{name} {array.shape}" for name, array in arrays.items()) or "no arrays"
        raise InputError(f"{path} holds {held}. Save the square adjacency matrix under the name A.")
    graph = from_matrix(str(path), f".{kind}", adjacency)
    count = len(graph.ids)
    matrices: tuple[Matrix, ...] = ()
    if features:
        values = arrays.pop(features)
        values = values.T if values.ndim == 2 and values.shape[0] != count == values.shape[1] else values
        if values.shape[:1] != (count,):
            raise InputError(
                f"{path}: {features} has shape {values.shape} for {count:,} nodes. Give it one row a node."
            )
        matrices = (Matrix.of(values),)
    columns = {
        name: cells for name, array in arrays.items() if (cells := _as_column(array, count)) is not None
    }
    if unused := [name for name in arrays if name not in columns]:
        graph.edges.note(f"not used: {', '.join(unused)}")
    return replace(
        graph, nodes=Table.of(str(path), columns, count), matrices=matrices, not_features=tuple(columns)
    )


def read_matrix(path: Path, kind: str) -> Any:
    """The one matrix in a file, or the one that is named as features."""
    arrays = _arrays(path, kind)
    if not (name := next(iter(arrays)) if len(arrays) == 1 else _named(arrays, _FEATURES)):
        raise InputError(
            f"{path} holds {', '.join(arrays) or 'no arrays'}. Save the features under the name X."
        )
    return arrays[name]


def _named(arrays: dict[str, Any], names: tuple[str, ...]) -> str | None:
    return next((key for name in names for key in arrays if fold(key) == name), None)


def _arrays(path: Path, kind: str) -> dict[str, Any]:
    import scipy.io

    if kind == "mtx":
        data = read_utf8(path, None)[0].strip() + b"\n"
        with reading_as(path, "Matrix Market"):
            rows, columns, entries, *_ = scipy.io.mminfo(io.BytesIO(data))
            check_node_count(str(path), max(rows, columns))
            memory.require(24 * entries, f"{path}, with {entries:,} entries,")
            return {"matrix": scipy.io.mmread(io.BytesIO(data), spmatrix=False)}
    if kind == "mat":
        with reading_as(path, "a MATLAB file (version 7.2 or older; save it with -v7)"):
            _check_unpacked_size(path, data := read_bytes(path))
            found = scipy.io.loadmat(io.BytesIO(data), spmatrix=False)
            if "Problem" in found:  # the SuiteSparse collection
                return {"A": found["Problem"]["A"][0, 0]}
        return {name: array for name, array in found.items() if not name.startswith("__")}
    with reading_as(path, f"a .{kind} file without pickles"):
        loaded = np.load(read_archive(path), allow_pickle=False)
        return {"matrix": loaded} if isinstance(loaded, np.ndarray) else _assembled(path, loaded)


def _check_unpacked_size(path: Path, data: bytes) -> None:
    """After 128 bytes of header, a MATLAB file is a row of elements, each with its type and its size."""
    if (order := {b"IM": "<", b"MI": ">"}.get(data[126:128])) is None:
        return  # version 4, which has no compression
    place, total = 128, 0
    while place + 8 <= len(data):
        kind, size = struct.unpack_from(f"{order}II", data, place)
        stream, end = zlib.decompressobj(), place + 8 + size
        for at in range(place + 8, min(end, len(data)), _PACKED_AT_ONCE) if kind == _COMPRESSED else ():
            total += len(stream.decompress(data[at : min(at + _PACKED_AT_ONCE, end)]))
            check_size(path, total, len(data))
        place = end


def _assembled(path: Path, archive: Any) -> dict[str, Any]:
    """An archive's arrays, with ``P_data``, ``P_indices``, ``P_indptr`` and ``P_shape`` as one matrix P."""
    if "format" in archive and "shape" in archive:
        matrix = sp.load_npz(read_archive(path))
        getattr(matrix, "check_format", lambda: None)()
        return {"matrix": matrix}
    arrays, parts = {}, ("data", "indices", "indptr", "shape")
    prefixes = [name.removesuffix("indptr") for name in archive if name.endswith("indptr")]
    for prefix in prefixes:
        *content, shape = (archive[prefix + part] for part in parts)
        matrix = sp.csr_array(tuple(content), shape=tuple(shape))
        matrix.check_format()
        arrays[re.sub(r"[._]$", "", prefix) or "matrix"] = matrix
    for name in archive:
        if name not in {prefix + part for prefix in prefixes for part in parts}:
            try:
                arrays[name] = np.asarray(archive[name])
            except ValueError:  # pickled objects stay unread, and are reported as not used
                arrays[f"{name} (pickled)"] = np.zeros(0)
    return arrays


def _from_pairs(path: Path, pairs: Any, count: int) -> Any:
    if pairs.ndim != 2 or 2 not in pairs.shape or pairs.dtype.kind not in "iu" or pairs.min(initial=0) < 0:
        raise InputError(
            f"{path}: the edges must be pairs of row numbers, not {pairs.dtype} of shape {pairs.shape}."
        )
    sources, targets = pairs if pairs.shape[0] == 2 else pairs.T
    count = max(count, int(pairs.max(initial=0)) + 1)
    check_node_count(str(path), count)
    arcs = sp.csr_array((np.ones(len(sources)), (sources, targets)), shape=(count, count))
    return arcs if pairs.shape[0] == 2 else arcs.maximum(arcs.T)


def _as_column(array: Any, count: int) -> Cells | None:
    """A vector with one value a node, or the classes that a matrix of indicators marks."""
    if count not in array.shape or array.dtype.kind not in "biufU" or array.ndim > 2:
        return None
    if array.ndim == 1 or 1 in array.shape:
        values = np.ravel(array.toarray() if sp.issparse(array) else array)
        return pa.array(values.astype(values.dtype.newbyteorder("=")), from_pandas=True)
    if array.shape[0] != count or array.dtype.kind == "U":
        return None
    marks = sp.csr_array(array > 0)
    if not np.isin(array.data if sp.issparse(array) else array, (-1, 0, 1)).all():
        return None
    return pa.ListArray.from_arrays(marks.indptr.astype(np.int32), marks.indices)
