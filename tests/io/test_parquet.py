"""Parquet as Spark, DuckDB, pandas and polars write it."""

from decimal import Decimal
from uuid import UUID

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import nodewise as nw

EDGES = [(1, 2), (2, 30)]


@pytest.fixture
def parquet(tmp_path):
    def parquet(name, **columns):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), path)
        return path

    return parquet


@pytest.mark.parametrize("kind", [pa.uuid(), pa.binary(16)])
def test_uuids_are_spelt_as_such(parquet, kind):
    ids = [UUID(int=2**127 + 0xABC * at) for at in range(3)]
    cells = pa.array([*(node.bytes for node in ids), None], pa.binary(16)).cast(kind)
    edges = parquet("e.parquet", source=cells[:3], target=cells[1:])
    network, labels = nw.read(edges, parquet("n.parquet", id=cells[:3], team=["a", None, "b"]), "team")
    assert (list(network.ids), network.edge_count) == ([str(node) for node in ids], 2)
    assert labels == {str(ids[0]): "a", str(ids[2]): "b"}
    assert (
        nw.read(pd.DataFrame({"source": ids[:2], "target": ids[1:]}), labels={ids[0]: "a"})[0].edge_count == 2
    )


@pytest.mark.parametrize("kind", [pa.decimal128(38, 0), pa.decimal128(38, 10)])
def test_decimal_ids_match_integers(parquet, kind):
    ids = pa.array([Decimal(30), Decimal(1), Decimal(2)], kind)
    assert nw.read(EDGES, parquet("n.parquet", id=ids, team=["a", "b", None]), "team")[1] == {30: "a", 1: "b"}
    frame = pd.DataFrame({"id": ids.to_pylist(), "team": ["a", "b", None]})
    assert nw.read(EDGES, frame, "team")[0].edge_count == 2


def test_sparks_vectors_and_structs(parquet):
    def vectors(size):
        sparse = {"type": 0, "size": size, "indices": [2], "values": [5.0]}
        return pa.array([sparse, {"type": 1, "size": None, "indices": None, "values": [1.0, 0.0, 2.5]}, None])

    home = [{"city": "Rome", "floor": 2}, {"city": "Oslo", "floor": 3}, None]
    network, _ = nw.read(
        EDGES, parquet("n.parquet", id=[1, 2, 30], v=vectors(3), words=vectors(2**18), home=home)
    )
    table, roles = network.features.table, network.reading.summary()["columns"]
    assert [cell.tolist() for cell in table["v"][:2]] == [[0, 0, 5], [1, 0, 2.5]]
    assert [cell.tolist() for cell in table["words"][:2]] == [[2], [0, 2]]
    assert (roles["v"], roles["words"], roles["home.floor"]) == ("vector", "tokens", "number")


@pytest.mark.parametrize("writer", ["arrow", "polars", "duckdb"])
def test_partitions_on_columns_with_nulls(tmp_path, writer):
    frame = pd.DataFrame(
        {"id": [1, 2, 30], "team": ["a b", None, "007"], "year": pd.array([None, 2020, 2021])}
    )
    folder, by = tmp_path / "run=7" / "nodes", ["team", "year"]
    folder.parent.mkdir()
    if writer == "arrow":
        frame.to_parquet(folder, partition_cols=by)
    elif writer == "polars":
        pytest.importorskip("polars").from_pandas(frame).write_parquet(folder, partition_by=by)
    else:
        pytest.importorskip("duckdb").from_df(frame).write_parquet(str(folder), partition_by=by)
    network, labels = nw.read(EDGES, folder, "team")
    assert labels == {1: "a b", 30: "007"}
    assert network.features.table.set_axis(network.ids).dropna().to_dict() == {"year": {2: 2020, 30: 2021}}


@pytest.mark.parametrize("empty", [pa.null(), pa.int32(), pa.float64(), None])
@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_parts_in_which_a_column_is_empty_or_missing(parquet, empty, order):
    parquet(f"nodes/part-{order[0]}.parquet", id=[1], **{} if empty is None else {"team": pa.nulls(1, empty)})
    folder = parquet(
        f"nodes/part-{order[1]}.parquet", team=["a", "b"], id=pa.array([2, 30], pa.int32())
    ).parent
    assert nw.read(EDGES, folder, "team")[1] == nw.read(folder, target="team")[1] == {2: "a", 30: "b"}


def test_a_delta_table_is_refused(parquet):
    folder = parquet("nodes/part-0.parquet", id=[1, 2, 30]).parent
    (folder / "_delta_log").mkdir()
    with pytest.raises(nw.InputError, match="Delta table"):
        nw.read(EDGES, folder)
