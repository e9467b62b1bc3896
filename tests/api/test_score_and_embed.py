import pickle

import numpy as np
import pandas as pd
import pytest
from graphs import planted, some_labels
from sklearn import metrics
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import nodewise as nw
from nodewise.views.kernels import of_features

ADJACENCY, FEATURES, TRUTH = planted(nodes=400, alike=0.7)
NETWORK, AMOUNTS = nw.Network(ADJACENCY, FEATURES), 5 * TRUTH + FEATURES[:, 4]
TAGS = np.c_[TRUTH == 0, TRUTH > 0, FEATURES[:, 4] > 0]
SEEN, TESTED = np.arange(70), np.arange(70, 400)


def given(values, nodes):
    return {int(node): values[node] for node in nodes}


def test_scores_equal_scikit_learns():
    prediction, truth = nw.classify(NETWORK, given(TRUTH, SEEN), positive=1, coverage=0.9), TRUTH[TESTED]
    score, labels = prediction.score(given(TRUTH, range(400))), prediction.labels[TESTED]
    expected = {
        "accuracy": metrics.accuracy_score(truth, labels),
        "macro_f1": metrics.f1_score(truth, labels, average="macro"),
        "auc": metrics.roc_auc_score(truth == 1, prediction.probabilities[TESTED, 1]),
        "precision": metrics.precision_score(truth == 1, labels == 1),
        "recall": metrics.recall_score(truth == 1, labels == 1),
    }
    assert {name: score[name] for name in expected} == pytest.approx(expected)
    assert score.count == 330
    assert all(low <= score[name] <= high < low + 0.2 for name, (low, high) in score.intervals.items())
    assert pickle.loads(pickle.dumps(score)).summary() == score.summary()
    assert prediction.score(TESTED[truth == 1])["auc"] == pytest.approx(expected["auc"])

    numbers = nw.regress(NETWORK, given(AMOUNTS, SEEN))
    assert numbers.score(given(AMOUNTS, TESTED))["r2"] == pytest.approx(
        metrics.r2_score(AMOUNTS[TESTED], numbers.values[TESTED])
    )
    lists = [np.array(list("abc"))[row].tolist() for row in TAGS]
    tags = nw.classify(NETWORK, given(lists, SEEN))
    assert tags.score(given(lists, TESTED))["average_precision"] == pytest.approx(
        metrics.average_precision_score(TAGS[TESTED], tags.probabilities[TESTED])
    )


def test_given_labels_are_no_test_and_an_unknown_class_is_a_miss():
    prediction = nw.classify(NETWORK, given(TRUTH, SEEN))
    with pytest.raises(nw.InputError, match="given all of these"):
        prediction.score(given(TRUTH, SEEN))
    assert prediction.score({100: prediction.labels[100], 101: 9})["accuracy"] == 0.5


def test_estimators_work_in_scikit_learn_and_share_the_views(monkeypatch):
    built, own = [], of_features._own
    monkeypatch.setattr(of_features, "_own", lambda *parts: built.append(1) or own(*parts))
    network, ids = nw.Network(ADJACENCY, FEATURES, ids=[f"n{node}" for node in range(400)]), np.arange(90)
    rows = pd.DataFrame({"id": network.ids[ids], "other": 0})
    pipeline = make_pipeline(FunctionTransformer(lambda frame: frame[["id"]]), nw.NodeClassifier(network))
    assert (
        cross_val_score(pipeline, rows, np.array(list("cab"))[TRUTH[ids]], cv=3, scoring="roc_auc_ovr").mean()
        > 0.85
    )
    assert cross_val_score(nw.NodeRegressor(network), rows["id"], AMOUNTS[ids], cv=3).mean() > 0.3
    assert len(built) == 1
    fitted = clone(nw.NodeClassifier(NETWORK, seed=3)).fit(SEEN[:, None], TRUTH[SEEN])
    expected = nw.classify(NETWORK, given(TRUTH, SEEN), seed=3).probabilities[TESTED]
    np.testing.assert_allclose(fitted.predict_proba(TESTED), expected)
    assert np.mean(fitted.fit(SEEN, TAGS[SEEN]).predict(TESTED) == TAGS[TESTED]) > 0.75


def test_vectors_carry_links_and_features_together():
    def accuracy(vectors):
        return LogisticRegression().fit(vectors[SEEN], TRUTH[SEEN]).score(vectors[TESTED], TRUTH[TESTED])

    vectors = nw.embed(NETWORK, width=16)
    assert (vectors.shape, vectors.dtype) == ((400, 16), np.float32)
    assert (
        accuracy(vectors)
        > max(accuracy(FEATURES), accuracy(nw.embed(nw.Network(ADJACENCY), width=16))) + 0.03
    )


@pytest.mark.parametrize("values", [TRUTH, AMOUNTS], ids=["classes", "numbers"])
def test_a_nodes_own_label_has_no_part_in_its_vector(values):
    labels = some_labels(values, 70)
    node = next(iter(labels))
    one, other = (nw.embed(NETWORK, labels | {node: value}, width=16) for value in (values[0], values[1]))
    np.testing.assert_array_equal(one[node], other[node])
    assert not np.allclose(one, other)


def test_labels_in_other_terms_are_refused_and_not_scored_as_all_wrong():
    prediction = nw.classify(NETWORK, given(TRUTH, SEEN))
    with pytest.raises(nw.InputError, match="plain list of ids"):
        prediction.score([100, 101, 102])
    with pytest.raises(nw.InputError, match="none has one of the model's classes"):
        prediction.score({100: "red", 101: "blue"})
    perfect = prediction.score(given(prediction.labels, range(100, 110)))
    assert perfect.intervals["macro_f1"][0] < 0.9


def test_only_the_nodes_asked_for_count_as_negative():
    asked = np.arange(400) % 2 == 0
    prediction = nw.classify(NETWORK.limited_to(asked), given(TRUTH, SEEN), positive=1)
    nodes = TESTED[asked[TESTED]]
    assert prediction.score(nodes[TRUTH[nodes] == 1])["auc"] == pytest.approx(
        metrics.roc_auc_score(TRUTH[nodes] == 1, prediction.probabilities[nodes, 1])
    )


def test_a_classifiers_prediction_has_the_classes_own_names():
    fitted = nw.NodeClassifier(NETWORK).fit(SEEN, np.array(["b", "NA", "B"])[TRUTH[SEEN]])
    assert fitted.prediction_.labels.tolist() == fitted.predict(range(400)).tolist()


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: nw.NodeClassifier(NETWORK).fit([], []), "y is empty"),
        (lambda: nw.NodeClassifier(NETWORK).fit(SEEN, AMOUNTS[SEEN]), "NodeRegressor"),
        (lambda: nw.NodeClassifier(NETWORK).fit(SEEN, np.c_[TRUTH, TRUTH][SEEN]), "indicator matrix"),
        (lambda: nw.NodeRegressor(ADJACENCY).fit(SEEN, AMOUNTS[SEEN]), "must be a Network"),
        (lambda: nw.embed(ADJACENCY), "takes a Network"),
        (lambda: nw.embed(NETWORK, width=8.5), "whole number"),
    ],
)
def test_what_estimators_and_embed_cannot_take_is_named(attempt, message):
    with pytest.raises(nw.InputError, match=message):
        attempt()


def test_a_list_of_positives_is_scored_against_yes_and_no():
    prediction = nw.classify(NETWORK, SEEN[TRUTH[SEEN] == 1])
    expected = metrics.roc_auc_score(TRUTH[TESTED] == 1, prediction.probabilities[TESTED, 0])
    for truth in (TRUTH == 1, 1 * (TRUTH == 1), np.where(TRUTH == 1, "Yes", "No")):
        assert prediction.score(given(truth, TESTED))["auc"] == pytest.approx(expected)
    with pytest.raises(nw.InputError, match="yes and no"):
        prediction.score(given(np.where(TRUTH == 1, "fraud", "fine"), TESTED))
