"""Nothing that is no edge list is read as one."""

import gzip

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nodewise as nw

NAMES = ["Ann Lee", "bob", "cy", "di", "ed", "flo"]
NUMBERS, FROM_ONE = list("012345"), list("123456")


def adjacency(kind):
    links = nx.to_numpy_array(nx.cycle_graph(6), dtype=int)
    amounts = np.add.outer(np.arange(6), np.arange(6)) + 1
    return {
        "binary": links,
        "truth": links > 0,
        "weighted": links * amounts,
        "dense": amounts * (1 - np.eye(6)) / 8,
    }[kind]


@pytest.mark.parametrize("kind", ["binary", "truth", "weighted", "dense"])
@pytest.mark.parametrize(
    ("rows", "columns", "options", "ids"),
    [
        (None, NAMES, {"index": False}, NAMES),
        (None, None, {"index": False}, NUMBERS),
        (None, [30, 4, 17, 5, 9, 2], {"index": False}, ["30", "4", "17", "5", "9", "2"]),
        (None, None, {}, NUMBERS),
        (None, NAMES, {}, NAMES),
        (NAMES, None, {"header": False}, NAMES),
        (None, None, {"header": False, "index": False, "sep": " "}, NUMBERS),
        (FROM_ONE, [f"V{n}" for n in FROM_ONE], {"quoting": 2}, FROM_ONE),
        (NAMES, ["Ann.Lee", *NAMES[1:]], {"sep": "\t", "index_label": False}, NAMES),
    ],
)
def test_adjacency_matrices_as_pandas_and_r_save_them(tmp_path, kind, rows, columns, options, ids):
    pd.DataFrame(adjacency(kind), rows, columns).to_csv(tmp_path / "a.txt", **options)
    network, _ = nw.read(tmp_path / "a.txt")
    assert [str(node) for node in network.ids] == ids
    assert (network.adjacency.toarray() == adjacency(kind)).all()


@pytest.mark.parametrize("shape", [(9, 5), (5, 9), (7, 7)])
@pytest.mark.parametrize("most", [1, 4])
def test_a_two_mode_matrix_is_two_kinds_of_thing(save, tmp_path, shape, most):
    rng = np.random.default_rng(0)
    values = np.maximum(
        rng.integers(1, most + 1, shape) * (rng.random(shape) < 0.3), np.eye(*shape, dtype=int)
    )
    values[-1] = values[:, -1] = 1
    frame = pd.DataFrame(values).rename(index="p{}".format, columns="club{}".format)
    for options in [
        {},
        {"index_label": "who"},
        *[{"index": False, "header": False}] * (shape[0] != shape[1]),
    ]:
        frame.to_csv(tmp_path / "m.csv", **options)
        network, _ = nw.read(tmp_path / "m.csv")
        assert len(network) == sum(shape)
        assert (network.adjacency.toarray()[: shape[0], shape[0] :] == values).all()
    frame.to_csv(tmp_path / "m.csv")
    network, _ = nw.read(tmp_path / "m.csv", save("people.csv", "id\n" + "\n".join(frame.index)))
    assert network.ids[network.only].tolist() == frame.index.tolist()


def test_a_pivot_tables_totals_are_no_nodes(tmp_path):
    edges = nx.to_pandas_edgelist(nx.cycle_graph(NAMES, nx.DiGraph))
    pd.crosstab(edges["source"], edges["target"], margins=True).to_csv(tmp_path / "a.csv")
    network, _ = nw.read(tmp_path / "a.csv")
    assert (list(network.ids), network.edge_count) == (NAMES, 6)


@pytest.mark.parametrize("seed", range(12))
def test_edge_lists_with_many_zeros_stay_edge_lists(tmp_path, seed):
    rng = np.random.default_rng(seed)
    graph = [nx.star_graph(70), nx.path_graph(40), nx.gnm_random_graph(9, 20, seed)][seed % 3]
    flags = rng.random((graph.size(), 1 + seed)) < 0.1
    frame = pd.DataFrame(np.c_[graph.edges, flags]).add_prefix("c")
    frame.to_csv(tmp_path / "e.csv", index=False, header=seed % 2 == 0)
    assert nw.read(tmp_path / "e.csv")[0].edge_count == graph.size()


def test_words_between_two_columns_of_the_same_nodes_are_no_ends(save):
    network, _ = nw.read(save("e.csv", "1,red,2,x\n2,blue,3,x\n3,green,1,x\n"))
    assert list(network.ids) == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.txt", "# a remark\nstrict digraph G {\n a -> b;\n}", "is DOT"),
        ("g.txt", '/* made by\n a tool */\ngraph "my graph"\n{ a -- b }', "is DOT"),
        ("g.gv", "a b\n", "is DOT"),
        ("g.csv", "nodedef>name VARCHAR,label VARCHAR\na,b\n", "is GDF"),
        ("g.dat", "DL N=3\nformat = edgelist1\ndata:\n1 2\n", "is DL"),
        ("g.txt", "c a remark\np edge 3 2\ne 1 2\ne 2 3\n", "is DIMACS"),
        ("g.txt", "1 Ann\n2 Bob\n#\n1 2\n", "is TGF"),
        ("g.lgl", "# a\nb 1\nc 2\n", "is LGL"),
        ("g.xgmml", '<graph label="x"><node id="1"/></graph>', "is XGMML"),
        ("g.csv", "<!DOCTYPE html><html><body>Sign in</body></html>", "root <html>"),
        ("g.csv", "0.5,1.25,3.5\n0.1,0.2,0.7\n" * 3, "neither an edge list nor a square matrix"),
        ("g.csv", ",a,b,c,d\na,0,1,0,1\nb,1,0,1,0\nc,0,1,0,0\n", "'d' is on one only"),
        ("g.csv", "0,1,0,0,1\n1,0,0,1,0\n" * 3 + "0,oops,0,1,0\n", "row 7: column 2 is 'oops'"),
        ("g.txt", "a b {'w': 1}\nb c {'w': open('x')}\n", "line 2: .* plain values"),
    ],
    ids=range(14),
)
def test_what_is_not_read_is_refused_by_name(save, name, content, message):
    with pytest.raises(nw.InputError, match=message):
        nw.read(save(name, content))


@pytest.mark.parametrize(
    "content", ["graph b\nb c\n", "dl b\nb c\n", "create,b\nb,c\n", "<a> <b>\n<b> <c>\n"]
)
def test_a_node_may_be_named_like_a_keyword(save, content):
    assert nw.read(save("g.txt", content))[0].edge_count == 2


@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gexf, nx.write_gml, nx.write_pajek])
def test_a_graph_file_is_known_by_its_content(tmp_path, save, write):
    write(nx.path_graph("abc"), path := tmp_path / "graph.txt")
    for given in (path, save("graph.gz", gzip.compress(path.read_bytes()))):
        network, _ = nw.read(given)
        assert (len(network), network.edge_count) == (3, 2)


@pytest.mark.parametrize("delimiter", [" ", ",", "\t", ";"])
def test_networkxs_edge_list_brings_its_dicts(tmp_path, weights, delimiter):
    graph = nx.Graph([("a", "b", {}), ("b", "c", {"weight": np.float64(1e-05), "kind": "x, 'y'"})])
    graph.add_edge("c", "d", kind="z", weight=2, source="web", gap=float("nan"))
    nx.write_edgelist(graph, tmp_path / "g.csv", delimiter=delimiter)
    expected = {("a", "b"): 1, ("b", "c"): 1e-05, ("c", "d"): 2}
    assert weights(nw.read(tmp_path / "g.csv")[0]) == pytest.approx(expected)
    assert weights(nw.read(tmp_path / "g.csv", edges_where="kind=z")[0]) == {("c", "d"): 2}


def test_ids_that_a_gap_turned_into_floats_match(save):
    whole, floats = (
        save("e.csv", "source,target\n1,2\n2,30\n"),
        save("f.csv", "source,target\n1.0,2.0\n2.0,30.0\n"),
    )
    table = save("floats.csv", "age,id,team\n5,30.0,x\n6,1.0,y\n7,2.0,\n")
    assert nw.read(whole, labels=table, target="team")[1] == {"30": "x", "1": "y"}
    assert list(nw.read(whole, table)[0].ids) == ["30", "1", "2"]
    assert nw.read(floats, labels=save("whole.csv", "id,label\n30,x\n"))[1] == {"30.0": "x"}
    assert nw.read(save("both.csv", "source,target\n1,1.0\n2,1\n"), labels={"1.0": "x"})[1] == {"1.0": "x"}
