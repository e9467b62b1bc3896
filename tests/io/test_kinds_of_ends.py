"""Ends that are two kinds of thing, triples, and tables that have no ends at all."""

import numpy as np
import pandas as pd
import pytest

import nodewise as nw

PAIRS = [(left, 1 + (left + step) % 6) for left in range(1, 25) for step in (0, 1)]
ROWS = "".join(f"{left},{right}\n" for left, right in PAIRS)
TEAMS = "".join(f"{left},{'ab'[left % 2] * (left < 9)}\n" for left in range(1, 25))


def predicted(network):
    return network.ids[network.only].tolist()


@pytest.mark.parametrize(
    ("edges", "options", "kind"),
    [
        ("customer_id,product_id\n" + ROWS, {}, "product"),
        ("userId,movieId\n" + ROWS, {}, "movie"),
        ("product,customer\n" + "".join(f"{b},{a}\n" for a, b in PAIRS), {}, "product"),
        ("qty,day,customer_id,product_id\n" + "".join(f"1,70,{a},{b}\n" for a, b in PAIRS), {}, "product"),
        ("% bip unweighted\n% 48 24 6\n" + ROWS.replace(",", "\t"), {}, "column2"),
        (":START_ID(Fan),role,:END_ID(Band)\n" + ROWS.replace(",", ",likes,"), {}, "Band"),
        ("bee,flower\n" + ROWS, {"bipartite": "bee"}, "flower"),
        ("source,target\n" + ROWS, {"bipartite": "1"}, "target"),
    ],
)
def test_two_numberings_stay_apart(save, weights, edges, options, kind):
    network, labels = nw.read(save("e.txt", edges), save("n.csv", "id,team\n" + TEAMS), "team", **options)
    assert {frozenset(ends) for ends in weights(network)} == {
        frozenset([f"{a}", f"{kind}:{b}"]) for a, b in PAIRS
    }
    assert predicted(network) == [str(left) for left in range(1, 25)]
    assert len(labels) == 8


def test_the_id_columns_name_tells_which_kind_is_described():
    edges = pd.DataFrame(PAIRS, columns=["customer_id", "product_id"])
    products = pd.DataFrame({"product_id": range(1, 25), "shelf": ["x", "y", None] * 8})
    network, labels = nw.read(edges, products, "shelf")
    assert (len(network), predicted(network)) == (48, list(range(1, 25)))
    assert nw.classify(network, labels).to_frame()["id"].tolist() == list(range(1, 25))


def test_ids_that_never_meet_are_kept_and_only_the_listed_kind_is_predicted():
    edges = pd.DataFrame([(f"c{a}", f"p{b}") for a, b in PAIRS], columns=["customer", "product"])
    customers = pd.DataFrame({"id": edges["customer"].unique(), "age": range(24)})
    network, _ = nw.read(edges, customers, only="age<2")
    assert (predicted(network), "p1" in network.ids) == (["c1", "c2"], True)
    both = pd.DataFrame({"id": pd.unique(edges.to_numpy().ravel())})
    assert nw.read(edges, both)[0].only is None


@pytest.mark.parametrize(
    "edges", ["bee,flower\n" + ROWS, "user,item\n" + "".join(f"{a},{25 - a}\n" for a in range(1, 25))]
)
def test_where_it_cannot_be_told_the_user_is_asked(save, edges):
    files = save("e.csv", edges), save("n.csv", "id,team\n" + TEAMS)
    with pytest.raises(nw.InputError, match=r"different kinds of thing.*bipartite='none'"):
        nw.read(*files, "team")
    assert len(nw.read(*files, "team", bipartite="none")[0]) == 24


@pytest.mark.parametrize(
    "header",
    ["user_id,friend_id", "employee,manager", "id_1,id_2", "from_user,to_user", "paper_a,paper_b", "x,y"],
)
def test_two_roles_of_one_kind_share_their_ids(save, header):
    network, _ = nw.read(save("e.csv", f"{header}\n{ROWS}"))
    assert (len(network), network.only) == (24, None)


def test_ends_that_avoid_each_other_are_one_kind():
    ends = np.random.default_rng(0).integers(50, size=(600, 2))
    assert len(nw.read(pd.DataFrame(ends[ends[:, 0] != ends[:, 1]], columns=["lender", "borrower"]))[0]) == 50


@pytest.mark.parametrize(
    "header", ["head,relation,tail\n", "subject,predicate,object\n", "h,r,t\n", "who,relation,whom\n", ""]
)
def test_triples_link_their_outer_columns(save, weights, header):
    triples = save("kg.txt", header + "a,knows,b\nb,likes,c\nc,knows,d\n")
    assert weights(nw.read(triples)[0]) == {("a", "b"): 1, ("b", "c"): 1, ("c", "d"): 1}


@pytest.mark.parametrize(
    ("columns", "options", "first_id"),
    [
        (["id", "x", "age", "y"], {"target": "y"}, "n0"),
        (["age", "x", "y"], {"target": "y"}, "1"),
        (["age", "x", "y"], {"target": "last"}, "1"),
        (["id", "x", "age"], {"labels": {"n0": "low"}}, "n0"),
        (["id", "age", "y"], {}, "n0"),
    ],
)
def test_a_table_alone_is_a_network_without_links(save, columns, options, first_id):
    x = np.random.default_rng(0).normal(size=60)
    table = pd.DataFrame({"id": [f"n{at}" for at in range(60)], "x": x, "age": np.arange(60) % 7 + 20})
    table["y"] = np.where(x > 0, "high", "low")
    network, _ = nw.read(save("table.csv", table[columns].to_csv(index=False)), **options)
    assert (len(network), network.edge_count, network.ids[0]) == (60, 0, first_id)
    assert "age" in network.features.columns


def test_a_frame_alone_is_classified_by_its_columns():
    x = np.random.default_rng(0).normal(size=200)
    truth = np.where(x > 0, "high", "low")
    network, labels = nw.read(
        pd.DataFrame({"x": x, "y": pd.Series(truth[:60])}, index=range(200)), target="y"
    )
    assert list(network.ids) == list(range(200))
    assert (nw.classify(network, labels).labels == truth).mean() > 0.9


@pytest.mark.parametrize("header", ["id,who,whom", "id,customer_id,product_id", "id,source,target"])
def test_numbered_edges_are_not_taken_for_a_table(save, header):
    rows = "".join(f"{at},n{at},n{at + 1}\n" for at in range(20))
    assert nw.read(save("edges.csv", f"{header}\n{rows}"))[0].edge_count == 20
