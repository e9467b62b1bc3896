"""What every method must get right, checked through the public interface."""

import functools
import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from graphs import from_edges, planted, some_labels

import nodewise as nw
from nodewise.methods.registry import METHODS, resolve_method

pytestmark = pytest.mark.parametrize("method", METHODS)

ADJACENCY, FEATURES, TRUTH = planted(nodes=120, signal=2.5, alike=0.92)
LABELS = some_labels(TRUTH, 36)


def classify(method, adjacency=ADJACENCY, features=FEATURES, labels=LABELS, ids=None):
    prediction = nw.classify(nw.Network(adjacency, features, ids), labels, method)
    assert np.isfinite(prediction.probabilities).all()
    assert prediction.probabilities.min() >= 0
    np.testing.assert_allclose(prediction.probabilities.sum(axis=1), 1)
    answers = dict(zip(prediction.network.ids.tolist(), prediction.labels.tolist(), strict=True))
    assert all(answers[node] == label for node, label in labels.items())
    return prediction


@functools.cache
def reference(method):
    return classify(method)


def test_learns_an_easy_network(method):
    assert np.mean(reference(method).labels == TRUTH) > 0.85
    assert 0.6 < reference(method).estimated_accuracy <= 1


def test_small_components_follow_their_own_label(method):
    network = from_edges(["ab", "cd", "xy"], lone="z")
    frame = nw.classify(network, {"a": "red", "c": "blue"}, method).to_frame().set_index("id")
    assert (frame.source[["x", "y", "z"]] == "prior").all()
    assert (frame.source[["a", "c"]] == "given").all()
    np.testing.assert_allclose(frame.p_red[["x", "y", "z"]], 0.5)
    np.testing.assert_allclose(frame.p_red + frame.p_blue, 1)
    if resolve_method(method).uses_links:
        assert list(frame.label[["b", "d"]]) == ["red", "blue"]
    else:
        assert (frame.source[["b", "d"]] == "prior").all()


def test_tables_are_matched_by_id(method):
    edges = pd.DataFrame({"source": [4, 2, 6], "target": [14, 12, 16]})
    nodes = pd.DataFrame(
        {
            "id": [16, 2, 14, 6, 12, 4],
            "kind": [None, "dog", None, "-1", None, "cat"],
            "sound": ["hum", "bark", "mew", "hum", "bark", "mew"],
        }
    )
    frame = nw.classify(*nw.read(edges, nodes, target="kind"), method).to_frame()
    assert list(frame.id) == [16, 2, 14, 6, 12, 4]
    assert list(frame.label) == ["-1", "dog", "cat", "-1", "dog", "cat"]


def test_the_same_seed_gives_the_same_result(method):
    np.testing.assert_array_equal(classify(method).probabilities, reference(method).probabilities)


def test_weights_of_one_are_no_weights(method):
    ones = (ADJACENCY > 0).astype(float)
    np.testing.assert_array_equal(
        classify(method, ones).probabilities, classify(method, ones > 0).probabilities
    )


def test_units_change_nothing(method):
    rescaled = classify(method, ADJACENCY * 1e6, FEATURES * [1000, 1, 1e-4, 1, 1, 1] + [0, 0, 0, 273, 0, 0])
    assert np.mean(rescaled.labels == reference(method).labels) >= 0.98


def test_order_and_spelling_change_no_more_than_a_seed(method):
    order = np.random.default_rng(1).permutation(len(TRUTH))
    names = np.array(["zebra", "-1", "Äpfel"])
    labels = {f"n{node}": names[label] for node, label in LABELS.items()}
    shuffled = classify(method, ADJACENCY[order][:, order], FEATURES[order], labels, [f"n{i}" for i in order])
    assert np.mean(shuffled.labels == names[reference(method).labels][order]) >= 0.9


def test_gaps_empty_rows_and_constant_columns(method):
    features = np.c_[FEATURES, np.ones(len(FEATURES))]
    features[::9, 0], features[5] = np.nan, 0
    assert np.mean(classify(method, features=features).labels == TRUTH) > 0.8


def test_sparse_features_and_a_class_with_one_label(method):
    words = sp.csr_array(
        np.random.default_rng(0).random((120, 90)) < np.eye(3)[TRUTH].repeat(30, 1) * 0.3 + 0.02
    )
    prediction = classify(method, features=words, labels=LABELS | {119: 3})
    assert list(prediction.classes) == [0, 1, 2, 3]
    assert np.mean(prediction.labels == TRUTH) > 0.75


@pytest.mark.parametrize("labels", [{3: "only"}, {3: "only", 4: "only"}])
def test_one_class(method, labels):
    assert set(classify(method, labels=labels).labels) == {"only"}


def test_every_node_labelled(method):
    prediction = classify(method, labels=dict(enumerate(TRUTH)))
    assert set(prediction.sources) == {"given"}
    assert prediction.estimated_accuracy > 0.75


def test_no_edges(method):
    prediction = classify(method, sp.csr_array(ADJACENCY.shape))
    if resolve_method(method).uses_features:
        assert np.mean(prediction.labels == TRUTH) > 0.8
    else:
        assert set(prediction.sources) == {"given", "prior"}


def test_nothing_but_labels(method):
    prediction = classify(method, np.zeros((5, 5)), None, {0: "a", 1: "b", 2: "b"})
    np.testing.assert_allclose(prediction.probabilities[3:], [[1 / 3, 2 / 3]] * 2)


def test_no_labels_points_to_suggest(method):
    with pytest.raises(nw.InputError, match="suggest"):
        classify(method, labels={})


def test_the_callers_data_is_not_modified(method):
    adjacency, features, labels = ADJACENCY + sp.eye_array(120), FEATURES.copy(), dict(LABELS)
    before = adjacency.toarray()
    classify(method, adjacency, features, labels)
    np.testing.assert_array_equal(adjacency.toarray(), before)
    np.testing.assert_array_equal(features, FEATURES)
    assert labels == LABELS


def test_a_prediction_can_be_pickled_and_its_model_answers_again(method):
    copy = pickle.loads(pickle.dumps(reference(method)))
    np.testing.assert_array_equal(copy.probabilities, reference(method).probabilities)
    np.testing.assert_allclose(copy.estimator.predict(copy.network).values, copy.probabilities, atol=1e-5)
