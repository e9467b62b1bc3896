"""Estimates, rare classes, explanations and audits, end to end."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from graphs import from_edges, planted, some_labels
from sklearn.metrics import average_precision_score

import nodewise as nw

ADJACENCY, FEATURES, TRUTH = planted(nodes=1500, alike=0.55, signal=0.8)
NETWORK = nw.Network(ADJACENCY, FEATURES)


@pytest.mark.parametrize("method", ["auto", "ctk-a", "svm-x"])
def test_estimate_sets_and_confidence_tell_the_truth(method):
    runs = []
    for seed in range(20):  # the promises are about the average over samples of labels
        labels = some_labels(TRUTH, 400, seed)
        prediction = nw.classify(NETWORK, labels, method, coverage=0.9, precision=0.7)
        frame = prediction.to_frame().assign(truth=TRUTH).query("source != 'given'")
        runs.append(frame.assign(right=frame.label == frame.truth, estimate=prediction.estimated_accuracy))
    pooled = pd.concat(runs)
    assert abs(pooled.estimate.mean() - pooled.right.mean()) < 0.04
    assert abs(pooled.confidence.mean() - pooled.right.mean()) < 0.06
    assert 0.88 < np.mean([str(row.truth) in row.set.split(" | ") for row in pooled.itertuples()]) < 0.95
    assert pooled.accepted.any()
    assert pooled.right[pooled.accepted].mean() >= 0.7
    assert json.loads(json.dumps(prediction.summary()))["acceptance"]["accepted"] == frame.accepted.sum()


def test_it_says_when_nothing_was_learnt():
    noise = np.random.default_rng(5).permutation(TRUTH)
    assert "no better than" in repr(nw.classify(NETWORK, some_labels(noise, 200)))
    assert "no better than" not in repr(nw.classify(NETWORK, some_labels(TRUTH, 200)))


@pytest.fixture(scope="module")
def fraud():
    rng = np.random.default_rng(8)
    truth = np.where(rng.random(3000) < 0.01, "fraud", "fine")
    features = rng.standard_normal((3000, 3)) + 1.2 * (truth == "fraud")[:, None]
    return nw.Network(planted(nodes=3000)[0], features), truth


def test_a_rare_class_is_ranked_and_flagged(fraud):
    network, truth = fraud
    prediction = nw.classify(network, some_labels(truth, 1200), positive="Fraud")
    frame = prediction.to_frame().query("source != 'given'")
    assert frame.p_fraud.is_monotonic_decreasing
    assert 0 < (frame.label == "fraud").sum() < 150
    assert average_precision_score(truth[frame.id] == "fraud", frame.p_fraud) > 0.08
    assert "average precision" in repr(prediction)
    with pytest.raises(nw.InputError, match="Did you mean 'fraud'"):
        nw.classify(network, some_labels(truth, 1200), positive="frod")


def test_only_positive_labels(fraud):
    network, truth = fraud
    known = dict.fromkeys(np.flatnonzero(truth == "fraud")[::2].tolist(), "fraud")
    prediction = nw.classify(network, known, positive="fraud")
    frame = prediction.to_frame().query("source != 'given'")
    assert average_precision_score(truth[frame.id] == "fraud", frame.p_fraud) > 0.05
    assert set(frame.label) == {"fraud", "not fraud"}
    assert np.isnan(prediction.estimated_accuracy)
    assert "Estimated accuracy" not in repr(prediction)


def test_only_limits_the_table_and_the_suggestions():
    network = nw.Network(ADJACENCY, only=np.arange(1500) < 40)
    assert list(nw.classify(network, some_labels(TRUTH, 90)).to_frame().id) == list(range(40))
    assert max(nw.suggest(network, 10)) < 40


def test_results_go_back_to_files_graphs_and_notebooks(tmp_path):
    prediction = nw.classify(
        from_edges([("a", "<b>"), ("c", "d")]), pd.Series({"a": "x", "c": "y"}, name="kind")
    )
    prediction.write(tmp_path / "out.csv")
    assert list(pd.read_csv(tmp_path / "out.csv").label) == ["x", "x", "y", "y"]
    assert prediction.to_networkx(nx.Graph([("a", "<b>"), ("c", "d")])).nodes["d"]["kind_predicted"] == "y"
    assert "&lt;b&gt;" in prediction._repr_html_()


def test_audit_finds_flipped_labels():
    adjacency, features, truth = planted(nodes=900)
    labels = some_labels(truth, 300)
    flipped = list(labels)[:30]
    ranked = nw.audit(
        nw.Network(adjacency, features), labels | {node: (truth[node] + 1) % 3 for node in flipped}
    )
    assert average_precision_score(ranked.id.isin(flipped), ranked.doubt) > 0.9
    assert list(ranked.likelier[:15]) == list(truth[ranked.id[:15]])
    assert 20 <= (ranked.doubt > 0.5).sum() <= 40


@pytest.mark.parametrize("method", ["auto", "ctk-a"])
def test_explain_names_the_label_that_decided(method):
    network = from_edges(["ab", "bc", "cd", "de", "ef", "fg", "gh", "hi"])
    labels = {"a": "red", "d": "red", "h": "blue", "i": "blue"}
    explanation = nw.explain(network, labels, "e", method)
    assert (explanation.label, explanation.labels.id[0], explanation.neighbours.id[0]) == ("red", "d", "d")
    assert explanation.confidence == pytest.approx(nw.classify(network, labels, method).confidence[4])
    assert explanation.labels.without[0] < explanation.confidence
    assert "is labelled red" in repr(nw.explain(network, labels, "d", method))


def test_explain_names_the_word_that_decided():
    rng = np.random.default_rng(0)
    filler = [" ".join(rng.choice([f"word{n}" for n in range(60)], 6)) for _ in range(200)]
    table = pd.DataFrame({"bio": [f"{text} {['sails', 'climbs'][n % 2]}" for n, text in enumerate(filler)]})
    network = nw.Network(planted(nodes=200, classes=2, alike=0.5)[0], table)
    explanation = nw.explain(network, {node: ["sea", "hill"][node % 2] for node in range(60)}, 101)
    assert (explanation.label, explanation.columns.column[0]) == ("hill", "bio: climbs")
    assert set(explanation.to_frame().kind) == {"label", "neighbour", "column"}
    assert json.loads(json.dumps(explanation.summary()))["node"] == 101


def test_explain_hides_the_nodes_own_label_even_if_only_one_is_left():
    assert nw.explain(nw.Network(np.eye(6, k=1)), {0: "a", 5: "b"}, 0).label == "b"


def test_a_flagged_nodes_set_holds_its_label(fraud):
    frame = nw.classify(fraud[0], some_labels(fraud[1], 1200), positive="fraud", coverage=0.8).to_frame()
    assert all(row.label in row.set.split(" | ") for row in frame.itertuples())


def test_audit_keeps_to_the_chosen_nodes():
    network = nw.Network(ADJACENCY, only=np.arange(1500) < 500)
    labels = some_labels(TRUTH, 90)
    assert set(nw.audit(network, labels).id) == {node for node in labels if node < 500}


@pytest.mark.parametrize("tick", ["1", "yes", "TRUE"])
def test_a_tick_box_column_is_a_feature(tick, tmp_path):
    rows = (f"n{n},{tick * (n % 2)},{f'{n % 2}.0' * (n < 20)}" for n in range(60))
    (tmp_path / "nodes.csv").write_text("\n".join(["id,ticked,kind", *rows]))
    network, labels = nw.read([("n0", "n1")], tmp_path / "nodes.csv", target="kind")
    assert list(nw.classify(network, labels, positive=1).labels) == ["0.0", "1.0"] * 30


CHAIN, HITS = from_edges(["ab", "bc", "cd", "de", "ef", "xy"]), {"a": "hit", "b": "hit"}


def test_nodes_that_no_positive_reaches_rank_last():
    frame = nw.classify(CHAIN, HITS, positive="hit").to_frame().query("source != 'given'")
    assert set(frame.id[-2:]) == {"x", "y"}
    assert frame.id.iloc[0] == "c"
    assert list(frame.label[-2:]) == ["not hit"] * 2


def test_explain_works_on_the_model_that_ranked():
    prediction = nw.classify(CHAIN, HITS, positive="hit")
    for how in ({"prediction": prediction}, {"positive": "hit"}):
        explanation = nw.explain(CHAIN, HITS, "f", **how)
        assert explanation.confidence == pytest.approx(prediction.probabilities[5, 0])
        assert explanation.confidence < 0.5
        assert "chance of" in repr(explanation)


def test_audit_compare_and_diagnose_take_positives_alone():
    adjacency, features, truth = planted(nodes=1500, classes=10, alike=0.8, signal=0)
    network = nw.Network(adjacency, features)
    known = dict.fromkeys([*range(0, 700, 10), 3, 5], "hit")
    assert set(nw.audit(network, known, positive="hit").id[:2]) == {3, 5}
    assert nw.diagnose(network, known, positive="hit", permutations=9).verdict == "graph"
    comparison = nw.compare(network, known, ["auto", "svm-x"], positive="hit", runs=1, folds=2)
    links, noise = comparison.table().auc
    assert links > 0.85 > 0.7 > noise
    assert (comparison.metric, truth[3]) == ("average_precision", 3)
    assert "accuracy" not in comparison.to_frame()


def test_a_prediction_from_another_network_is_not_trusted():
    labels = some_labels(TRUTH, 90)
    other = nw.classify(nw.Network(planted(nodes=1500, seed=1, alike=1 / 3)[0]), labels)
    assert nw.audit(NETWORK, labels, prediction=other).equals(nw.audit(NETWORK, labels))
    assert (
        nw.explain(NETWORK, labels, 7, prediction=other).confidence
        == nw.explain(NETWORK, labels, 7).confidence
    )


def test_with_nothing_to_predict_no_accuracy_is_printed():
    text = repr(nw.classify(CHAIN, dict(zip("abcdefxy", ["NA", "b"] * 4, strict=True))))
    assert "nothing to predict" in text
    assert "accuracy" not in text
    assert "unlabelled='NA'" in text
