"""The same algorithms on a real cluster of worker processes."""

import os
import signal
import socket

import numpy as np
import pandas as pd
import psutil
import pytest
import scipy.sparse as sp
from click.testing import CliRunner
from graphs import planted

import nodewise as nw
from nodewise.cli.main import main
from nodewise.cluster import connection, rows
from nodewise.cluster.connection import connect
from nodewise.evaluation.unvalidated import Unvalidated

ADJACENCY, FEATURES, TRUTH = planted(nodes=9000, classes=3, degree=10, alike=0.7, signal=1.0)
IDS = np.array([f"n{node}" for node in range(len(TRUTH))])
CLASSES = np.array(["a", "b", "c"])[TRUTH]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parquet")
    arcs = sp.triu(ADJACENCY).tocoo()
    edges = pd.DataFrame({"from": IDS[arcs.row], "to": IDS[arcs.col], "weight": arcs.data})
    (folder / "edges.parquet").mkdir()
    for part in range(3):
        edges[part::3].to_parquet(folder / "edges.parquet" / f"{part}.parquet", index=False)
    rng = np.random.default_rng(1)
    nodes = (
        pd.DataFrame(FEATURES)
        .add_prefix("x")
        .assign(
            key=IDS,
            town=np.where(rng.random(len(IDS)) < 0.2, CLASSES, rng.choice(list("abcdef"), len(IDS))),
            kind=np.where(rng.random(len(IDS)) < 0.1, CLASSES, None),
        )
    )
    nodes.to_parquet(folder / "nodes.parquet", row_group_size=4000)
    return folder


def read(files, client=None, **options):
    cluster = {} if client is None else {"cluster": client, "scratch": files}
    return nw.read(files / "edges.parquet", files / "nodes.parquet", target="kind", **cluster, **options)


@pytest.fixture(scope="module")
def spread_out(files, client):
    return read(files, client)


def saved(prediction, folder):
    prediction.write(folder)
    return pd.read_parquet(folder).set_index("id").loc[IDS]


@pytest.mark.parametrize("directed", [False, True])
def test_product_equals_scipys(files, client, directed):
    (network, labels), (local, local_labels) = (
        read(files, client, directed=directed),
        read(files, directed=directed),
    )
    assert labels == local_labels
    assert network.features.columns == local.features.columns
    for fact in ("nodes", "edges", "arcs", "components", "id_column", "weight_column", "classes"):
        assert network.reading.facts[fact] == local.reading.facts[fact]
    block = network.rows.map(lambda span: np.float32([[node % 7, 1] for node in span]))
    positions = network.positions(IDS)
    for graph in ("links", "arcs", "reversed_arcs"):
        found = network.rows.take(network.rows.multiply(getattr(network, graph), block), positions)
        np.testing.assert_allclose(
            found, getattr(local, graph) @ network.rows.take(block, positions), rtol=1e-4
        )


def test_auto_matches_one_machine(files, spread_out, tmp_path):
    frame = saved(nw.classify(*spread_out), tmp_path / "out")
    local = nw.classify(*read(files))
    assert abs(np.mean(frame.label == CLASSES) - np.mean(local.labels == CLASSES)) < 0.005
    assert list(frame.source) == list(local.sources)
    assert list(frame.reset_index().columns) == list(local.to_frame().columns)


def test_suggestions_are_new_nodes_with_their_columns(files, spread_out):
    sheet = nw.suggest(spread_out[0], 12).to_frame()
    table = pd.read_parquet(files / "nodes.parquet").set_index("key").loc[sheet.id]
    assert sheet.id.nunique() == 12
    assert list(sheet.town) == list(table.town)
    assert "kind" not in sheet


def test_other_methods_say_that_they_run_on_one_machine(spread_out):
    with pytest.raises(nw.InputError, match="one machine"):
        nw.classify(*spread_out, "lbp")
    with pytest.raises(nw.InputError, match="one machine"):
        nw.suggest(spread_out[0], 3, strategy="top-pagerank")


def test_a_failed_write_leaves_the_old_output(spread_out, tmp_path):
    from nodewise.cluster.writing import write_folder

    network, out = spread_out[0], tmp_path / "out"
    write_folder(network, out, lambda ids: pd.DataFrame({"id": ids}))
    first = network.describe(np.array([0])).index[0]
    with pytest.raises(ZeroDivisionError):
        write_folder(network, out, lambda ids: pd.DataFrame({"other": [1 / (ids[0] != first)]}))
    assert sorted(pd.read_parquet(out).id) == sorted(IDS)
    assert list(tmp_path.iterdir()) == [out]
    (out / "notes.txt").write_text("mine")
    with pytest.raises(nw.InputError, match="left as it is"):
        write_folder(network, out, lambda ids: pd.DataFrame({"id": ids}))


def test_command_line(files, client, tmp_path):
    data = [str(files / "edges.parquet"), str(files / "nodes.parquet"), "--cluster", client.scheduler.address]
    (tmp_path / "sheet.csv").write_text("id,label\nn0,a\nn1,b\n")
    more = ["--labels", str(tmp_path / "sheet.csv"), "--ignore", "kind", "-n", "5", "--strategy", "random"]
    result = CliRunner().invoke(main, ["suggest", *data, *more, "-o", str(tmp_path / "next.csv")])
    assert result.exit_code == 0, result.output
    assert "2 labelled" in result.output
    assert len(pd.read_csv(tmp_path / "next.csv")) == 5
    result = CliRunner().invoke(main, ["classify", *data, "--target", "knd", "-o", str(tmp_path / "out")])
    assert result.exit_code == 2
    assert "'kind'" in result.output
    assert not (tmp_path / "out").exists()


def test_everything_listens_on_loopback(client):
    processes = [psutil.Process(pid) for pid in (os.getpid(), *client.run(os.getpid).values())]
    listening = {c.laddr.ip for p in processes for c in p.net_connections() if c.status == psutil.CONN_LISTEN}
    assert listening == {"127.0.0.1"}


def test_mismatched_versions(client, monkeypatch):
    run = client.run
    monkeypatch.setattr(client, "run", lambda *a: {w: v | {"nodewise": "0.0"} for w, v in run(*a).items()})
    with pytest.raises(nw.InputError, match=r"nodewise 0\.0 there"), connect(client):
        pass


def test_unreachable_scheduler(monkeypatch):
    monkeypatch.setattr(connection, "_SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # bound but not listening, so it refuses
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(nw.InputError, match="No Dask scheduler answers"), connect(address):
            pass


def test_a_killed_worker_changes_nothing(files, client, spread_out, tmp_path, monkeypatch):
    method = Unvalidated(nw.methods.CommuteTimeKernel(alpha=0.5))
    method.runs_on_cluster = True
    monkeypatch.setattr(rows, "LONGEST_CHAIN", 15)
    calm = saved(nw.classify(*spread_out, method), tmp_path / "calm")
    local = nw.classify(*read(files), method)
    assert np.mean(calm.label == local.labels) > 0.995

    victim, multiply, calls = next(iter(client.run(os.getpid).values())), rows.ClusterRows.multiply, []

    def multiply_and_kill(self, *arguments):
        calls.append(None)
        if len(calls) == 4:
            os.kill(victim, signal.SIGKILL)
        return multiply(self, *arguments)

    monkeypatch.setattr(rows.ClusterRows, "multiply", multiply_and_kill)
    pd.testing.assert_frame_equal(saved(nw.classify(*spread_out, method), tmp_path / "stormy"), calm)
    client.wait_for_workers(2, timeout=60)  # the later tests need its successor
    assert len(calls) > 4
    assert victim not in client.run(os.getpid).values()
    assert list(files.glob(".nodewise-*/checkpoint-*"))
