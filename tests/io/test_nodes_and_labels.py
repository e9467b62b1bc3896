import json
import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import nodewise as nw
from nodewise.data import Origin
from nodewise.io.store import Decision, Store

RING = pd.DataFrame({"source": range(300), "target": np.roll(range(300), 1)})
KINDS = np.array(["cat", "dog", "hen"])[np.random.default_rng(0).integers(3, size=300)]


@pytest.fixture
def pair(save):
    return save("edges.csv", "source,target\na,b\nb,c\nc,d\n"), save(
        "nodes.csv", "id,kind\nd,x\nc,\nb,\na,y\n"
    )


def test_the_id_column_is_the_one_that_holds_the_ends(save):
    edges = save("edges.csv", "from,to\n0,1\n1,2\n2,3\n")
    network, labels = nw.read(
        edges, save("nodes.csv", "id,kind,new_id\n70,x,2\n71,y,0\n72,,1\n73,x,9\n"), "kind"
    )
    assert list(network.ids) == ["2", "0", "1", "9", "3"]
    assert labels == {"2": "x", "0": "y", "9": "x"}
    assert "1 node of the graph without a row" in " ".join(str(network.reading).split())
    assert "1 node of the node table that the graph lacks" in " ".join(str(network.reading).split())


def test_row_numbers_do_not_pass_for_ids(save):
    edges = save("edges.csv", "from,to\n0,1\n1,2\n")
    assert nw.read(edges, save("nodes.csv", ",user,kind\n0,2,x\n1,0,y\n2,1,\n"), "kind")[1] == {
        "2": "x",
        "0": "y",
    }
    two = save("two.csv", "kind,rank,user\nx,0,2\ny,1,0\n,2,1\n")
    with pytest.raises(nw.InputError, match=r"both 'rank' and 'user'.*id="):
        nw.read(edges, two, "kind")
    assert nw.read(edges, two, "kind", id="user")[1] == {"2": "x", "0": "y"}


def test_a_table_without_a_header_keeps_its_first_node(save, pair):
    for content in ("a 1 0 x\nb 0 1 y\nc 1 1 x\n", "a,x\nb,y\nc,x\n"):
        assert nw.read(pair[0], save("bare.txt", content), "last")[1] == {"a": "x", "b": "y", "c": "x"}


def test_the_target_is_never_guessed_nor_a_feature(save, pair):
    assert nw.read(pair[0], save("gephi.csv", "Id,Label\na,Ann\nb,Bob\n"))[1] == {}
    assert nw.read(*pair, "kind")[0].features.table is None


def test_spellings_merge_and_markers_mean_no_label(save, pair):
    nodes = save("nodes.csv", "id,kind\na,Big  cat\nb,big cat\nc,big cat\nd,?\n")
    network, labels = nw.read(pair[0], nodes, "kind", unlabelled="?")
    assert labels == dict.fromkeys("abc", "big cat")
    assert "one class" in " ".join(str(network.reading).split())


def test_a_filled_in_sheet_adds_labels_and_their_origins(save, pair):
    sheet = save(
        "sheet.csv", "id,label,reason,origin,kind\nb,X,hard,suggested,\nc,y,random,Check,\na,,,check,y\n"
    )
    labels = nw.read(*pair, "kind", labels=sheet)[1]
    assert {node: label.lower() for node, label in labels.items()} == {"a": "y", "b": "x", "c": "y", "d": "x"}
    assert (labels.name, labels.origins) == ("kind", {"b": Origin.SUGGESTED, "c": Origin.CHECK})


def test_predictions_never_become_given_labels(save, pair):
    result = save(
        "out.csv", "id,label,source,confidence,p_x\na,y,given,1,0\nb,x,predicted,.9,.9\nc,x,prior,.5,.5\n"
    )
    assert nw.read(pair[0], labels=result)[1] == {"a": "y"}
    network, labels = nw.read(pair[0], result, "label")
    assert labels == {"a": "y"}
    assert not network.features


def test_a_store_corrects_the_files_and_may_have_lost_nodes(tmp_path, pair):
    store = Store(tmp_path / "labels.db", create_for="kind")
    with store.writing():
        store.append("label", [Decision(node, "z", Origin.CHECK, "test") for node in ("a", "gone")])
    store.close()
    network, labels = nw.read(*pair, "kind", labels=store.path)
    assert (labels, labels.origins) == ({"d": "x", "a": "z"}, {"a": Origin.CHECK})
    assert "1 label for nodes that are no longer" in " ".join(str(network.reading).split())
    with pytest.raises(nw.InputError, match="holds labels for 'kind', not for 'churn'"):
        nw.read(*pair, "churn", labels=store.path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "id,label\nb,x\na,x\n",
            r"'a' has two different labels: 'y' \(.*nodes.csv, row 5\) and 'x' \(.*sheet.csv, row 3\)",
        ),
        ("id,label\nb,x\nq,x\nr,x\n", r"sheet.csv, rows 3 and 4: 2 of 3 labelled ids are not in .*'q', 'r'"),
        ("id,one,two\nb,x,y\n", r"which column holds the labels"),
    ],
)
def test_bad_labels_are_refused(save, pair, content, message):
    with pytest.raises(nw.InputError, match=message):
        nw.read(*pair, "kind", labels=save("sheet.csv", content))


def test_columns_that_give_the_target_away_are_caught():
    known, rng = np.arange(300) < 200, np.random.default_rng(1)
    nodes = pd.DataFrame(
        {
            "id": range(300),
            "kind": np.where(known, KINDS, None),
            "checked_by": np.where(known, rng.choice(["ann", "bob"], 300), None),
            "sound": pd.Series(KINDS).map({"cat": "meow", "dog": "woof", "hen": "cluck"}),
            "score": pd.factorize(KINDS)[0] + rng.random(300),
            "hint": pd.factorize(KINDS)[0] + rng.normal(size=300),
            "town": rng.choice(list("abcdefgh"), 300),
            "age": rng.integers(90, size=300),
        }
    ).sort_values("kind")
    facts = nw.read(RING, nodes, "kind", ignore="AGE")[0].reading.summary()
    assert facts["columns"]["checked_by"] == "ignored (filled only where kind is)"
    assert facts["columns"]["age"] == "ignored (ignore=)"
    assert sorted(facts["likely_leaks"]) == ["score", "sound"]


def test_only_limits_the_nodes_and_the_guard():
    account = np.arange(300) < 200
    nodes = pd.DataFrame({"id": range(300), "type": np.where(account, "account", "device")})
    nodes["kind"], nodes["age"] = (
        np.where(account, KINDS, None),
        np.where(account, np.arange(300) % 50, np.nan),
    )
    network, _ = nw.read(RING, nodes, "kind", only={"type": "account"})
    np.testing.assert_array_equal(network.only, account)
    assert network.reading.summary()["columns"]["age"] == "number"


def test_features_come_as_tokens_matrices_and_tables(save, tmp_path, pair):
    tokens = save("tags.json", json.dumps({"a": ["red", 7], "d": ["red"], "b": [], "gone": ["x"]}))
    sp.save_npz(tmp_path / "x.npz", sp.csr_array(np.arange(8).reshape(4, 2)))
    network, _ = nw.read(
        *pair, "kind", features=[tokens, tmp_path / "x.npz", save("more.csv", "who,age\na,30\nd,40\n")]
    )
    by_id, by_position = network.features.matrices
    assert by_id.names == ("tags: 7", "tags: red")
    assert by_id.values.toarray().tolist() == [[0, 1], [0, 0], [0, 0], [1, 1]]
    assert by_position.values.toarray()[0].tolist() == [0, 1]
    assert network.features.table["age"].tolist() == [40, pd.NA, pd.NA, 30]


def test_a_bare_matrix_is_placed_only_where_the_order_is_certain(save):
    edges, values = save("edges.csv", "from,to\n2,0\n1,2\n"), np.array([[10], [11], [12]])
    network, _ = nw.read(edges, features=values)
    assert dict(zip(network.ids, network.features.matrices[0].values[:, 0], strict=True)) == {
        "0": 10,
        "1": 11,
        "2": 12,
    }
    with pytest.raises(nw.InputError, match="number the nodes differently"):
        nw.read(edges, save("nodes.csv", "id,x\n1,a\n0,b\n2,c\n"), features=values)
    with pytest.raises(nw.InputError, match="no ids"):
        nw.read(save("named.csv", "from,to\na,b\nb,c\n"), features=values)


def test_a_wide_table_of_digits_is_a_bag_of_words(save, pair):
    words = np.random.default_rng(0).poisson(0.2, (3, 300))
    words[0, 0] = 12
    nodes = save("nodes.tsv", pd.DataFrame(words, index=list("abc")).to_csv(sep="\t", header=False))
    table = nw.read(pair[0], nodes)[0].features.table.astype(float)
    np.testing.assert_array_equal(table, np.vstack([words, np.full(300, np.nan)]))


def test_the_summary_is_plain_data_and_survives_pickling(pair):
    network = pickle.loads(pickle.dumps(nw.read(*pair, "kind")[0]))
    facts = json.loads(json.dumps(network.reading.summary()))
    assert (facts["id_column"], facts["components"], facts["classes"]) == ("id", 1, {"x": 1, "y": 1})
