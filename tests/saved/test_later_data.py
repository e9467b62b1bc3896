"""Tomorrow's data is seldom shaped quite like the fit's."""

import json
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nodewise as nw

RNG = np.random.default_rng(1)
TRUTH = RNG.integers(2, size=200)
NODES = pd.DataFrame(
    {
        "id": range(200),
        "age": (40 + 8 * TRUTH + 8 * RNG.standard_normal(200)).round(1),
        "code": RNG.integers(3, size=200),
        "spend": RNG.random(200).round(3),
    }
)
LABELS = dict(enumerate(np.array(["no", "yes"])[TRUTH[:80]].tolist()))
EDGES = pd.DataFrame(RNG.integers(200, size=(900, 2)), columns=["source", "target"]).assign(
    weight=RNG.integers(1, 5, size=900), kind=RNG.choice(["call", "mail"], 900)
)
ORDERS = pd.DataFrame(
    {
        "customer_id": np.arange(600) % 200,
        "amount": RNG.random(600),
        "note": [f"for the {['shop', 'home'][at % 2]} of person{at} today" for at in range(600)],
    }
)


def table(rows):
    return nw.read(rows, format="table")[0]


@pytest.fixture(scope="module")
def of_typed_edges():
    earlier = EDGES[(EDGES["source"] < 160) & (EDGES["target"] < 160)]
    return nw.classify(nw.read(earlier, NODES[:160], directed=True)[0], LABELS).model


@pytest.fixture(scope="module")
def of_orders():
    return nw.classify(nw.read({"customers": NODES, "orders": ORDERS}, table="customers")[0], LABELS).model


def test_edges_may_have_one_type_left_or_other_names_for_their_ends(of_typed_edges):
    def predicted(edges, nodes=NODES):
        return of_typed_edges.predict(*of_typed_edges.read(edges, nodes))

    renamed = predicted(
        EDGES.rename(columns={"source": "from", "target": "to"}), NODES.rename(columns={"id": "node"})
    )
    np.testing.assert_array_equal(renamed.probabilities, predicted(EDGES).probabilities)
    assert "kind=mail" in str(predicted(EDGES[EDGES["kind"] == "call"]))
    with pytest.raises(nw.InputError, match=r"lacks edges\.kind, which"):
        predicted(EDGES.drop(columns="kind"))


def test_weights_are_neither_lost_nor_gained_unasked(of_typed_edges):
    with pytest.raises(nw.InputError, match="lack the column weight"):
        of_typed_edges.predict(*of_typed_edges.read(EDGES.drop(columns="weight"), NODES))
    assert of_typed_edges.predict(*of_typed_edges.read(EDGES, NODES, weight="none")).transfer.known == 160
    fit = nw.classify(nw.read(EDGES[["source", "target"]], NODES)[0], LABELS)
    assert fit.model.predict(*fit.model.read(NODES)).transfer.withdrawn, (
        "the node table alone is no edge list"
    )
    again = fit.model.predict(*fit.model.read(EDGES, NODES))
    np.testing.assert_allclose(again.probabilities, fit.probabilities, atol=1e-4)


def test_a_network_that_merely_grew_has_not_drifted(of_typed_edges):
    assert of_typed_edges.predict(*of_typed_edges.read(EDGES, NODES)).transfer.changes == []


def test_rare_words_and_a_small_fit_are_no_drift():
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in rng.integers(1500, size=20)) for _ in range(3060)]
    rows = pd.DataFrame(rng.exponential(size=(3060, 20))).add_prefix("x").assign(text=texts, id=range(3060))
    model = nw.classify(table(rows[:60]), dict(list(LABELS.items())[:30])).model
    assert model.predict(table(rows[60:])).transfer.changes == []
    assert model.predict(table(rows[60:].assign(text="quite another language here"))).transfer.withdrawn


@pytest.mark.parametrize("matters", [False, True])
def test_later_dates_are_drift_only_if_the_labels_follow_the_date(matters):
    rows = NODES.assign(joined=pd.date_range("2024-01-01", periods=200))
    labels = {node: node > 80 if matters else TRUTH[node] for node in range(0, 160, 2)}
    model = nw.classify(table(rows[:160]), labels).model
    assert bool(model.predict(table(rows)).transfer.withdrawn) == matters
    assert model.predict(
        table(rows.assign(joined=rows["joined"] + pd.Timedelta(days=3650)))
    ).transfer.withdrawn


def test_feature_files_may_change_their_names_and_order(tmp_path):
    tokens = {node: [f"t{3 * code + node % 5}"] for node, code in enumerate(TRUTH.tolist())}
    vectors = dict(enumerate(NODES[["age", "spend"]].to_numpy().tolist()))
    for day in ("may", "june"):
        (tmp_path / f"words-{day}.json").write_text(json.dumps(tokens))
        (tmp_path / f"vectors-{day}.json").write_text(json.dumps(vectors))
    may, june = (
        [tmp_path / f"{what}-{day}.json" for what in ("words", "vectors")] for day in ("may", "june")
    )
    fit = nw.classify(nw.read(NODES[["id", "code"]], format="table", features=may)[0], LABELS)
    again = fit.model.predict(*fit.model.read(NODES[["id", "code"]], features=june[::-1]))
    np.testing.assert_allclose(again.probabilities, fit.probabilities, atol=1e-4)


def test_columns_that_were_given_by_place_are_found_by_name():
    rows = NODES.assign(churned=pd.Series(LABELS))[["id", "churned", "code", "spend", "age"]]
    fit = nw.classify(*nw.read(rows, target="2", roles="3=category", ignore="4", format="table"))
    again = fit.model.predict(*fit.model.read(rows.drop(columns="churned")))
    np.testing.assert_allclose(again.probabilities, fit.probabilities, atol=1e-4)
    with pytest.raises(TypeError, match="targt"):
        fit.model.read(rows, targt="churned")


def test_rows_that_moved_up_do_not_take_the_labels_of_others():
    rows = NODES.drop(columns="id")
    model = nw.classify(table(rows), dict(enumerate(TRUTH[:190].tolist()))).model
    found = model.predict(table(rows.drop(150).reset_index(drop=True)))
    assert np.flatnonzero(found.sources == "given").tolist() == list(range(150))


def test_sorted_tables_with_few_values_are_not_taken_for_each_other():
    def plans(free):
        return table(pd.DataFrame({"id": range(200), "plan": ["free"] * free + ["pro"] * (200 - free)}))

    model = nw.classify(plans(100), {node: TRUTH[node] for node in range(0, 200, 3)}).model
    assert [model.predict(plans(free)).transfer.known for free in (100, 104)] == [200, 0]


def test_a_retyped_column_of_another_table_is_named(of_orders):
    with pytest.raises(nw.InputError, match=r"orders\.amount held numbers"):
        of_orders.read({"customers": NODES, "orders": ORDERS.assign(amount="a lot")})
    of_orders.read({"customers": NODES, "orders": ORDERS.assign(amount=np.nan)})


def test_the_file_has_no_word_that_is_one_nodes_alone(of_orders, tmp_path):
    of_orders.save(tmp_path / "m.nw")
    with zipfile.ZipFile(tmp_path / "m.nw") as archive:
        records = archive.read("records.json").decode()
    assert "home" in records
    assert "person" not in records


def test_two_kinds_of_ends_stay_apart_without_labels_and_when_their_ids_come_to_clash():
    users = np.repeat(np.arange(200), 4)
    items = 170 + 10 * TRUTH[users] + np.random.default_rng(0).integers(14, size=800)
    bought = pd.DataFrame({"user": users, "item": items})
    model = nw.classify(*nw.read(bought[users < 160], labels=LABELS)).model
    assert model.predict(*model.read(bought[users < 160])).to_frame()["id"].tolist() == list(range(160))
    new = model.predict(*model.read(bought), new_only=True)
    assert new.to_frame()["id"].tolist() == list(range(160, 200))
    assert (new.transfer.new, new.transfer.withdrawn) == (40, "")


def test_nodes_that_the_labels_knew_by_name_keep_those_names():
    graph = nx.from_pandas_edgelist(EDGES)
    nx.set_node_attributes(graph, {node: f"P{node}" for node in graph}, "name")
    fit = nw.classify(*nw.read(graph, labels={f"P{node}": label for node, label in LABELS.items()}))
    pd.testing.assert_frame_equal(
        fit.model.predict(*fit.model.read(graph)).to_frame(), fit.to_frame(), atol=1e-4
    )


def test_later_amounts_in_another_unit_withdraw_the_estimate():
    ages = NODES["age"]
    model = nw.regress(network := table(NODES.drop(columns="age")), ages[:80]).model
    assert model.predict(network, ages[80:150]).transfer.changes == []
    assert "the labels of age (+" in str(model.predict(network, 12 * ages[80:90]))


def test_tag_columns_come_all_or_not_at_all():
    rows = NODES.assign(a=pd.Series(TRUTH[:60]), b=pd.Series(1 - TRUTH[:60]), c=1 * (NODES["code"][:60] > 0))
    model = nw.classify(*nw.read(rows, target=["a", "b", "c"], format="table")).model
    assert not model.read(NODES)[1]
    with pytest.raises(nw.InputError, match="tag column a, but lacks b"):
        model.read(rows.drop(columns="b"))
