import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import nodewise as nw
from nodewise.data.chains import Chain, EarlierChain


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("timed", [False, True])
def test_chains_equal_their_matrices(seed, timed, dense):
    rng = np.random.default_rng(seed)
    held = (rng.integers(1, 4, (14, 6)) * (rng.random((14, 6)) < 0.3)).astype(np.float32)
    times, names = rng.integers(5, size=14).astype(float), list("abcdef")
    if timed:
        earlier = times[None] < times[:, None]
        relation = EarlierChain(sp.csr_array(held), names, times)
        expected = (held / np.maximum(earlier @ held, 1)) @ held.T * earlier
    else:
        relation = Chain(sp.csr_array(held), names)
        expected = (held / np.maximum(held.sum(axis=0) - 1, 1)) @ held.T * (1 - np.eye(14))
    network = nw.Network(sp.csr_array((14, 14)), relations={"shared": relation})
    for one, matrix in ((relation, expected), (relation.transposed, expected.T)):
        np.testing.assert_allclose(dense(network, one), matrix, 1e-5)
        np.testing.assert_allclose(one.approximate(10_000).toarray(), matrix, 1e-5)
        row = np.zeros(14)
        for group in one.neighbours(3):
            assert held[[3, *group.nodes], names.index(group.via)].all()
            row[group.nodes] += group.weights
        np.testing.assert_allclose(row, matrix[3], 1e-5)


def test_a_value_that_half_of_all_rows_share_makes_no_pairs():
    count = 100_000
    devices = np.where(np.arange(count) % 2, 0, np.arange(count) // 4 + 1)
    network, _ = nw.read(None, pd.DataFrame({"id": range(count), "device_id": devices}))
    sums = network.relations["device_id"].multiply(network.rows, np.ones((count, 1), np.float32))
    np.testing.assert_allclose(sums, 1, 1e-3)
    assert count <= network.approximate_adjacency.nnz <= 100 * count


def test_a_log_and_a_list_of_accounts_are_enough(tmp_path):
    log = pd.DataFrame(
        {"account": list("aabbcd"), "device": ["D1", "D2", "D1", "D1", "D3", "D2"], "amount": range(6)}
    )
    log.to_csv(tmp_path / "log.csv", index=False)
    network, labels = nw.read(tmp_path / "log.csv", table="account", labels=["b"], roles={"device": "link"})
    assert (network.ids.tolist(), list(labels)) == (list("abcd"), ["b"])
    groups = network.relations["log > device"].neighbours(0)
    assert [(group.via, network.ids[group.nodes].tolist()) for group in groups] == [
        ("device D1", ["b"]),
        ("device D2", ["d"]),
    ]


def test_labels_may_stand_in_the_log(columns):
    log = pd.DataFrame(
        {
            "sender": list("aabc"),
            "receiver": list("bcda"),
            "amount": [1.5, 2, 3, 4],
            "fraud": ["yes", "yes", None, "no"],
        }
    )
    network, labels = nw.read(log, table="sender", target="fraud")
    assert (sorted(network.ids), labels, network.edge_count) == (list("abcd"), {"a": "yes", "c": "no"}, 3)
    assert not columns(network).columns.str.contains("fraud").any()
    log.loc[1, "fraud"] = "no"
    with pytest.raises(nw.InputError, match="'a' has two different values"):
        nw.read(log, table="sender", target="fraud")


EDGES = pd.DataFrame(
    {
        "source": list("abcabd"),
        "target": list("bcdcda"),
        "kind": ["call", "text"] * 3,
        "amount": [1.0, 2, 4, 8, 16, 32],
    }
)
NODES = pd.DataFrame({"id": list("abcd")})


@pytest.mark.parametrize(
    "options", [{}, {"directed": True}, {"weight": "amount"}, {"edges_where": "amount>2"}]
)
def test_a_table_of_edges_is_read_as_an_edge_list(options, columns, dense):
    listed, _ = nw.read(EDGES, NODES, **options)
    tabled, _ = nw.read({"nodes": NODES, "edges": EDGES}, **options)
    assert (listed.adjacency != tabled.adjacency).nnz == 0
    assert list(listed.relations) == list(tabled.relations)
    for name, relation in listed.relations.items():
        np.testing.assert_array_equal(dense(listed, relation), dense(tabled, tabled.relations[name]))
    pd.testing.assert_frame_equal(columns(listed), columns(tabled), check_like=True)


def test_types_and_directions_are_relations(columns, dense):
    network, _ = nw.read(EDGES, NODES, directed=True)
    calls = dense(network, network.relations["edges.kind=call (outgoing)"])
    assert np.argwhere(calls).tolist() == [[0, 1], [1, 3], [2, 3]]
    np.testing.assert_array_equal(dense(network, network.relations["edges.kind=call (incoming)"]), calls.T)
    assert columns(network)["sum of edges (source).amount"].tolist() == [9, 18, 4, 32]
    assert columns(network)["edges.kind=call -> d"].tolist() == [0, 1, 1, 0]


def test_an_undirected_graph_describes_both_ends(columns):
    network, _ = nw.read(nx.from_pandas_edgelist(EDGES, edge_attr=True))
    assert columns(network)["sum of edges.amount"].to_dict() == {"a": 41, "b": 19, "c": 14, "d": 52}


def test_signs_are_relations(dense):
    network, _ = nw.read(pd.DataFrame({"source": list("abc"), "target": list("bcd"), "weight": [2, -1, 6]}))
    assert network.edge_count == 2
    assert np.argwhere(dense(network, network.relations["negative edges"])).tolist() == [[1, 2], [2, 1]]


@pytest.mark.parametrize("method", ["auto", "ctk-a"])
def test_rows_that_share_a_value_pass_their_labels_on(method):
    devices = np.arange(600) // 6
    rows = pd.DataFrame({"id": range(600), "device": [f"D{device}" for device in devices]})
    truth = np.random.default_rng(0).integers(2, size=100)[devices]
    network, _ = nw.read(rows, id="id", roles={"device": "link"}, format="table")
    prediction = nw.classify(network, {node: truth[node] for node in range(594) if node % 3 == 0}, method)
    assert (prediction.labels == truth)[:594].all()
    assert method == "auto" or set(prediction.sources[594:]) == {"prior"}
