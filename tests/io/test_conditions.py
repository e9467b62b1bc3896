"""Choosing edges and nodes by a condition."""

import operator

import numpy as np
import pandas as pd
import pytest

import nodewise as nw

ROWS = """\
source;target;score;day;kind;age>65
hub;a;700,0;31/01/2024 17:00;road;yes
hub;b;1.200,5;01/02/2024;rail;no
hub;c;90;2023-12-05;>50K;no
hub;d;;;;no
"""


@pytest.mark.parametrize(
    ("conditions", "kept"),
    [
        ("score>=700", "ab"),
        ("score > 700", "b"),
        ("score<=700", "ac"),
        ("score<90,5", "c"),
        ("score=700", "a"),
        ("score==90", "c"),
        ("score!=700", "bcd"),
        ("score!=1", "abcd"),
        (["score>100", "score<1000"], "a"),
        (["kind=road", "kind=rail", "score>700"], "b"),
        (["kind!=road", "kind!=Rail"], "cd"),
        ("kind!=", "abc"),
        ("kind=>50K", "c"),
        ({"kind": ">50K"}, "c"),
        ("age>65=yes", "a"),
        ("day<=2024-01-31", "ac"),
        ("day<2024-01-31 12:00", "c"),
        ("day>=01/02/2024", "b"),
        ("day=2024-01-31", "a"),
    ],
)
def test_edges_and_nodes_are_chosen_alike(save, weights, conditions, kept):
    edges = save("edges.csv", ROWS)
    assert "".join(end for end, _ in weights(nw.read(edges, edges_where=conditions)[0])) == kept
    network, _ = nw.read(save("nodes.csv", ROWS), id="target", format="table", only=conditions)
    assert "".join(network.ids[network.only]) == kept


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("kind>3", "row 2: kind is 'road', which is not a number"),
        ("score>high", "score holds numbers"),
        ("day>2024", "day holds dates"),
        ("kind!=raod", "Did you mean 'road'"),
        ("score>9999", "no row meets score>9999"),
        ("score", "takes a column, one of"),
    ],
)
def test_a_condition_that_cannot_be_meant_is_refused(save, condition, message):
    with pytest.raises(nw.InputError, match=message):
        nw.read(save("edges.csv", ROWS), edges_where=condition)


@pytest.mark.parametrize(("sign", "compare"), [("<", operator.lt), (">=", operator.ge), ("!=", operator.ne)])
def test_typed_columns_compare_as_in_pandas(sign, compare):
    steps = np.random.default_rng(0).integers(20, size=200)
    nodes = pd.DataFrame({"id": range(200), "x": steps / 4, "day": pd.to_datetime(steps, unit="D")})
    for name, bound in (("x", 2.25), ("day", "1970-01-08")):
        network, _ = nw.read(None, nodes, only=f"{name}{sign}{bound}")
        np.testing.assert_array_equal(network.only, compare(nodes[name], bound))
