"""``explain`` and ``diagnose`` on tags, numbers, many tables and time."""

import numpy as np
import pandas as pd
import pytest
from graphs import planted, some_labels

import nodewise as nw
from nodewise.insight import sources
from nodewise.io.databases.example import shop

ADJACENCY, FEATURES, TRUTH = planted(240, alike=0.9, signal=0)
TABLE = pd.DataFrame(FEATURES[:, :3], columns=["size", "age", "rank"])
NETWORK = nw.Network(ADJACENCY, TABLE)


@pytest.fixture(scope="module")
def log():
    """Five accounts to a device. Those on the first twenty devices are fraud, but for A81."""
    accounts = np.repeat(np.arange(300), 2)
    rows = pd.DataFrame({"account": [f"A{n}" for n in accounts], "device": [f"D{n // 5}" for n in accounts]})
    rows["amount"] = np.random.default_rng(0).lognormal(3, size=600).round(2)
    labels = {f"A{n}": "fraud" if n < 100 and n != 81 else "fine" for n in range(300) if n % 5}
    return nw.read({"transactions": rows}, table="account")[0], labels


def test_an_explanation_counts_those_who_share_a_value(log):
    network, labels = log
    finding = "3 of the 4 labelled accounts that share its device D16 are fraud, against 33% overall."
    assert finding in str(nw.explain(network, labels, "A80", positive="fraud"))
    known = [node for node, label in labels.items() if label == "fraud"]
    assert "3 of the 4 accounts that share its device D16 are labelled" in str(
        nw.explain(network, known, "A80")
    )


def test_an_explanation_names_aggregates_and_a_diagnosis_the_table_that_helps():
    rng = np.random.default_rng(0)
    level, owner = rng.standard_normal(200), rng.integers(200, size=1500)
    tables = {
        "customers": pd.DataFrame({"id": range(200), "worth": np.where(np.arange(200) < 150, level, np.nan)}),
        "orders": pd.DataFrame({"customer_id": owner, "amount": level[owner] + rng.standard_normal(1500)}),
        "calls": pd.DataFrame({"customer_id": rng.permutation(owner), "minutes": rng.random(1500)}),
    }
    network, labels = nw.read(tables, target="customers.worth")
    explanation = nw.explain(network, labels, 150 + int(level[150:].argmax()))
    assert "mean of orders.amount" in explanation.columns["column"][:3].tolist()
    diagnosis = nw.diagnose(network, labels, permutations=1)
    assert diagnosis.tables.set_index("table")["helps"].to_dict() == {"orders": True, "calls": False}
    assert "Tables that help: orders. Adding nothing clear to the rest: calls." in str(diagnosis)


def test_edges_are_no_other_table_and_numbered_columns_are_one():
    names = np.random.default_rng(0).integers(60, size=(2, 240)).astype(str)
    nodes = pd.DataFrame({"id": range(240)} | {f"actor_{n + 1}": np.char.add("a", names[n]) for n in (0, 1)})
    edges = pd.DataFrame(np.transpose(ADJACENCY.nonzero()), columns=["source", "target"])
    edges["type"] = np.where(edges["source"] % 2, "calls", "pays")
    network, _ = nw.read(edges, nodes, roles={"actor_1": "link", "actor_2": "link"})
    assert any("edges" in matrix.block for matrix in network.features.matrices)
    assert sources.other_tables(network) == ["actor"]


def test_a_number_that_follows_a_column():
    values = 100 + 10 * TABLE["size"].to_numpy()
    labels = some_labels(values, 120)
    node = max(set(range(240)) - set(labels), key=values.__getitem__)
    prediction = nw.regress(NETWORK, labels)
    explanation = nw.explain(NETWORK, labels, node, prediction=prediction)
    assert explanation.label == pytest.approx(prediction.values[node])
    assert explanation.columns["column"][0] == "size"
    assert explanation.columns["effect"][0] == pytest.approx(values[node] - 100, rel=0.5)
    diagnosis = nw.diagnose(NETWORK, labels, permutations=1, prediction=prediction)
    assert diagnosis.verdict == "features"
    assert diagnosis.accuracies["r2"]["both"] == pytest.approx(prediction.assessment.r2)


def test_tags_that_follow_the_links():
    labels = {node: ["abc"[code], "x"][: 1 + (code > 0)] for node, code in some_labels(TRUTH, 120).items()}
    node = next(node for node in range(0, 240, 3) if node not in labels)
    explanation = nw.explain(NETWORK, labels, node)
    assert "of having the tag a." in str(explanation)
    assert explanation.labels["label"][0] == "a"
    diagnosis = nw.diagnose(NETWORK, labels, permutations=1)
    assert (diagnosis.verdict, diagnosis.mixing.loc["a"].idxmax()) == ("graph", "a")


def test_under_time_only_earlier_labels_explain():
    network, labels = nw.read(shop(60), target="quarters.churned", time="orders.placed")
    times = pd.Series(network.times, network.ids)
    node = times.index[times == np.unique(times)[2]][0]
    explanation = nw.explain(network, labels, node)
    assert len(explanation.neighbours)
    assert (times[explanation.neighbours["id"]] < times[node]).all()


def test_a_sample_of_the_unlabelled_rows_judges_the_features_as_all_do(monkeypatch):
    adjacency, features, truth = planted(600, alike=1 / 3, signal=2)
    data = nw.Network(adjacency, features), some_labels(truth, 150)
    whole = nw.diagnose(*data, permutations=1).accuracies["accuracy"]["features"]
    monkeypatch.setattr(sources, "_UNLABELLED_KEPT", 100)
    assert nw.diagnose(*data, permutations=1).accuracies["accuracy"]["features"] == pytest.approx(
        whole, abs=0.04
    )


def test_merging_the_unlikely_classes_keeps_the_labels_effects(monkeypatch):
    adjacency, _, truth = planted(800, classes=40, alike=0.7)
    network, labels = nw.Network(adjacency), some_labels(truth, 200)
    prediction = nw.classify(network, labels)
    node = min(set(range(800)) - set(labels))
    exact = nw.explain(network, labels, node, prediction=prediction)
    monkeypatch.setattr("nodewise.insight.hiding._LARGE", 0)
    merged = nw.explain(network, labels, node, prediction=prediction)
    assert (merged.label, merged.confidence) == (exact.label, exact.confidence)
    effects = merged.labels.merge(exact.labels, on="id")
    assert not effects["effect_x"].equals(effects["effect_y"])
    assert effects["effect_x"].corr(effects["effect_y"]) > 0.9


def test_an_audit_trusts_the_zeros_of_a_number_that_is_mostly_zero():
    rng = np.random.default_rng(0)
    labels = some_labels(np.where(rng.random(240) < 0.3, rng.lognormal(4, 0.5, 240), 0), 100) | {7: 9000.0}
    doubtful = nw.audit(NETWORK, nw.GivenLabels(labels, as_numbers=True)).query("doubt > 0.5")
    assert doubtful["id"].iloc[0] == 7
    assert len(doubtful) <= 3
