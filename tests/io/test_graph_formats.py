import json
import pickle
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp

import nodewise as nw

EXPECTED = {("ann", "bob"): 2, ("bob", "zoë"): 1}
MATRIX = np.array([[0, 2, 0], [2, 0, 1], [0, 1, 0]])


def example():
    graph = nx.Graph([("ann", "bob", {"weight": 2.0}), ("bob", "zoë", {"weight": 1.0})])
    nx.set_node_attributes(graph, {"ann": "x", "zoë": "y"}, "kind")
    nx.set_node_attributes(graph, {"ann": 30, "bob": 45, "zoë": 31}, "age")
    return graph


@pytest.mark.parametrize("extension", ["graphml", "gexf", "gml", "json", "graphml.gz"])
def test_a_graph_file_brings_its_attributes(tmp_path, weights, extension):
    path = tmp_path / f"graph.{extension}"
    if extension == "json":
        path.write_text(json.dumps(nx.node_link_data(example(), edges="links")))
    else:
        getattr(nx, f"write_{extension.removesuffix('.gz')}")(example(), path)
    network, labels = nw.read(path, target="kind", id="label" if extension == "gml" else None)
    assert (weights(network), labels) == (EXPECTED, {"ann": "x", "zoë": "y"})
    assert network.features.table["age"].tolist() == [30, 45, 31]
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(nw.InputError, match="again"):
        nw.read(path)


def test_a_table_may_name_the_nodes_that_a_file_numbers(save, tmp_path):
    nx.write_gml(example(), tmp_path / "graph.gml")
    assert nw.read(tmp_path / "graph.gml", labels=save("labels.csv", "id,label\nbob,q\n"))[1] == {"bob": "q"}


PAJEK = """% a comment
*Network test
*Date "8/1/2008"
*Vertices 4
1 "Ann Lee" 0.1 0.2 ic Red
2 bob
3 "c"
4 "d"
*Arcs :1 "likes"
1 2 2.5
*Arcs
1 2 c Blue
*Edgeslist
3 1 2
*Partition kind.clu
*Vertices 4
1
2
1
3
"""


def test_pajek_sections_all_count(save, weights):
    network, labels = nw.read(save("graph.paj", PAJEK), target="kind", unlabelled=3)
    both_ways = dict.fromkeys([("c", "Ann Lee"), ("Ann Lee", "c"), ("c", "bob"), ("bob", "c")], 1)
    assert weights(network) == {("Ann Lee", "bob"): 3.5} | both_ways
    assert labels == {"Ann Lee": "1", "bob": "2", "c": "1"}
    assert not network.features


def test_pajek_matrix_and_partition_go_by_position(save, weights):
    graph = save("graph.net", '*Vertices 3\n1 "a"\n2 "a"\n*Matrix\n0 2 0\n2 0 1\n0 1 0\n')
    network, labels = nw.read(graph, labels=save("kind.clu", "*Vertices 3\n5\n6\n5\n"))
    assert (weights(network), labels) == ({("1", "2"): 2, ("2", "3"): 1}, {"1": "5", "2": "6", "3": "5"})
    with pytest.raises(nw.InputError, match="2 values, but the graph has 3 nodes"):
        nw.read(graph, labels=save("other.clu", "*Vertices 2\n5\n6\n"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.net", PAJEK.replace("3 1 2", "3 1 9"), "line 14: '9' is not a vertex number from 1 to 4"),
        ("a.net", PAJEK.replace('"c"', '"c'), "line 7: the quote"),
        ("a.net", PAJEK[:-2], "4 values are declared, but 3 follow"),
        ("a.net", "*Vertices 99999999999\n*Edges\n", "the limit is"),
        ("a.mtx", "%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n", "Truncated"),
        ("a.sif", "a pp b\nc pp\n", "line 2: the relation has no second node"),
        (
            "a.json",
            '{"nodes": [{"id": "a"}], "links": [{"source": "a", "target": "q"}]}',
            "link 1: the end 'q'",
        ),
        ("a.json", '{"a": [1]}', "features="),
        ("a.json", "[" * 100_000, "nested"),
        ("a.gml", "graph [" + " a [" * 100_000, "nested"),
        ("a.pkl", pickle.dumps(1), "never read"),
    ],
    ids=range(11),
)
def test_a_bad_graph_file_is_refused(save, name, content, message):
    with pytest.raises(nw.InputError, match=message):
        nw.read(save(name, content))


def test_sif_keeps_lone_nodes_and_relations(save, weights):
    path = save("graph.sif", "a b\tpp\tc\td\nc\tpd\td\nlone\n")
    network, _ = nw.read(path, edges_where="interaction=pp")
    assert weights(network) == {("a b", "c"): 1, ("a b", "d"): 1}
    assert "lone" in network.ids


def test_matrix_files_use_only_the_named_features(tmp_path):
    arrays = {
        "A": MATRIX,
        "X": np.arange(6.0).reshape(3, 2),
        "Y": np.array([1, 2, 1]),
        "y_cs": np.eye(2)[[0, 1, 0]],
    }
    scipy.io.savemat(tmp_path / "graph.mat", arrays | {"A": sp.csc_array(MATRIX.astype(float))})
    np.savez(tmp_path / "graph.npz", **arrays, notes=np.array([{}], object))
    for name in ("graph.mat", "graph.npz"):
        network, labels = nw.read(tmp_path / name, target="Y")
        assert (network.adjacency.toarray() == MATRIX).all()
        assert labels == {0: "1", 1: "2", 2: "1"}
        assert str(network.features) == "2 feature columns"
    assert nw.read(tmp_path / "graph.mat", target="y_cs")[1] == {0: "0", 1: "1", 2: "0"}
    sp.save_npz(tmp_path / "arcs.npz", sp.csr_array(np.triu(MATRIX)))
    assert nw.read(tmp_path / "arcs.npz")[0].directed


def test_nothing_is_unpickled(tmp_path):
    class Marker:
        def __reduce__(self):
            return (tmp_path / "unpickled").touch, ()

    np.save(tmp_path / "a.npy", np.array([Marker()]))
    np.savez(tmp_path / "a.npz", A=np.array([Marker()]))
    for name in ("a.npy", "a.npz"):
        with pytest.raises(nw.InputError, match="pickle"):
            nw.read(tmp_path / name)
    assert not (tmp_path / "unpickled").exists()


def test_frames_keep_their_types_and_are_not_changed(weights):
    polars = pytest.importorskip("polars")
    edges = pd.DataFrame({"from": [4, 2], "to": [2, 6]})
    nodes = pd.DataFrame({"id": [6, 4, 2], "kind": [1.0, None, -1], "tags": [["a"], ["a", "b"], []]})
    before = nodes.copy()
    for given in (
        (edges, nodes),
        (edges, nodes.set_index("id")),
        (polars.from_pandas(edges), polars.from_pandas(nodes)),
    ):
        network, labels = nw.read(*given, target="kind")
        assert (network.ids.tolist(), labels) == ([6, 4, 2], {6: 1, 2: -1})
        assert weights(network) == {(2, 4): 1, (2, 6): 1}
        assert network.reading.summary()["columns"] == {"tags": "tokens"}
    pd.testing.assert_frame_equal(nodes, before)
    assert nw.read([(4, 2), (2, 6)], labels={"4": True})[1] == {4: True}
    assert nw.read([(0, 1)], pd.DataFrame({"kind": ["a", "b"]}), "kind")[1] == {0: "a", 1: "b"}


def test_networkx_nodes_stay_the_objects_they_are(weights):
    assert weights(nw.read(example())[0]) == EXPECTED
    grid = nx.grid_2d_graph(2, 2, create_using=nx.DiGraph)
    grid.nodes[0, 1]["kind"] = 3
    network, labels = nw.read(grid, target="kind")
    assert (list(network.ids), labels, network.directed) == (list(grid), {(0, 1): 3}, True)


def test_igraph(weights):
    igraph = pytest.importorskip("igraph")
    graph = igraph.Graph.from_networkx(example(), vertex_attr_hashable="name")
    network, labels = nw.read(graph, target="kind")
    assert (weights(network), labels) == (EXPECTED, {"ann": "x", "zoë": "y"})


def test_pytorch_geometric():
    geometric = pytest.importorskip("torch_geometric.data")
    import torch

    mask, y = torch.tensor([True, False, True]), torch.tensor([0, -1, 1])
    data = geometric.Data(torch.ones(3, 2), torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]]), y=y, train_mask=mask)
    network, labels = nw.read(data, target="y", unlabelled=-1)
    assert (network.edge_count, network.directed, labels) == (2, False, {0: 0, 2: 1})
    assert str(network.features) == "2 feature columns"


def test_libpysal():
    libpysal = pytest.importorskip("libpysal")
    spatial = libpysal.weights.W({"a": ["b"], "b": ["a", "c"], "c": ["b"]})
    spatial.transform = "r"
    for given in (spatial, libpysal.graph.Graph.from_W(spatial)):
        network, _ = nw.read(given)
        assert (list(network.ids), network.edge_count, network.directed) == (["a", "b", "c"], 2, False)


def test_reading_a_table_imports_no_other_graph_library(save):
    code = "import sys, nodewise; nodewise.read(sys.argv[1]); print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", code, save("e.csv", "a,b\n")], capture_output=True, text=True, check=True
    )
    assert not {"networkx", "igraph", "torch", "polars", "libpysal", "sklearn", "matplotlib"} & set(
        run.stdout.split()
    )


def test_a_matlab_file_is_unpacked_only_up_to_the_limit(tmp_path, monkeypatch):
    scipy.io.savemat(tmp_path / "graph.mat", {"A": np.zeros((600, 600))}, do_compression=True)
    assert len(nw.read(tmp_path / "graph.mat")[0]) == 600
    monkeypatch.setattr("nodewise.io.files.FREE_EXPANSION", 10_000)
    with pytest.raises(nw.InputError, match="unpacks to over 500 times"):
        nw.read(tmp_path / "graph.mat")
