import numpy as np
import pytest
import scipy.sparse as sp
from graphs import planted, some_labels

import nodewise as nw
from nodewise.data import Labels
from nodewise.methods import base
from nodewise.methods.published.fusion.commute_time import ALPHAS


@pytest.mark.parametrize("alpha", [0.2, 0.99])
def test_scores_equal_the_dense_formula(alpha):
    adjacency, _, truth = planted(nodes=90)
    network, weights = nw.Network(adjacency), adjacency.toarray()
    labels = Labels.of(network, some_labels(truth, 12))
    exact = np.linalg.solve(np.diag(weights.sum(axis=1)) - alpha * weights, labels.one_hot(range(90)))
    scores = nw.methods.CommuteTimeKernel(alpha).fit(network, labels, 0).predict(network)
    np.testing.assert_allclose(scores, exact / exact.sum(axis=1, keepdims=True), atol=5e-3)


@pytest.mark.parametrize("long_path", [False, True])
def test_every_alpha_from_one_solve_equals_the_dense_formula(long_path):
    adjacency, _, truth = planted(nodes=90)
    network = nw.Network(sp.eye_array(90, k=1) if long_path else adjacency)
    weights, nodes = network.adjacency.toarray(), np.arange(0, 90, 2)
    labels = Labels.of(network, some_labels(truth, 12))
    found = nw.methods.CommuteTimeKernel().score(network, labels, [{"alpha": a} for a in ALPHAS], nodes, 0)
    for alpha, scores in zip(ALPHAS, found, strict=True):
        exact = np.linalg.solve(np.diag(weights.sum(axis=1)) - alpha * weights, labels.one_hot(range(90)))
        error = 6e-3 if long_path and alpha == 0.99 else 5e-3  # the longest walks add up the most residual
        np.testing.assert_allclose(scores, (exact / exact.sum(axis=1, keepdims=True))[nodes], atol=error)


def test_a_name_tunes_and_an_object_does_not():
    adjacency, _, truth = planted()
    network, labels = nw.Network(adjacency), some_labels(truth, 30)
    assert nw.classify(network, labels, nw.methods.CommuteTimeKernel(alpha=0.31)).parameters == {
        "alpha": 0.31
    }
    assert "alpha" in repr(nw.classify(network, labels, "CTK-A"))
    with pytest.raises(nw.InputError, match="between 0 and 1"):
        nw.methods.CommuteTimeKernel(alpha=1)


def test_a_large_network_stops_validating_once_every_class_is_well_tested(monkeypatch):
    adjacency, _, truth = planted(nodes=9000)
    network, labels, method = (
        nw.Network(adjacency),
        some_labels(truth, 8000),
        nw.methods.CommuteTimeKernel(0.8),
    )
    thorough = nw.classify(network, labels, method)
    monkeypatch.setattr(base, "_LARGE_NETWORK", 9000)
    quick = nw.classify(network, labels, method)
    assert (len(quick.assessment.labels), len(thorough.assessment.labels)) == (1600, 8000)
    np.testing.assert_array_equal(quick.labels, thorough.labels)
    np.testing.assert_array_equal(
        quick.estimator.predictor.hold_out_all(network), thorough.estimator.predictor.held_out
    )
    with_a_rare_class = labels | dict.fromkeys(list(labels)[:40], 3)
    assert len(nw.classify(network, with_a_rare_class, method).assessment.labels) == 8000


def test_many_small_classes_are_validated_on_enough_labels_in_all(monkeypatch):
    monkeypatch.setattr(base, "_LARGE_NETWORK", 9000)
    network, labels = nw.Network(planted(nodes=8000)[0]), {node: node % 200 for node in range(6000)}
    assert len(nw.classify(network, labels, nw.methods.CommuteTimeKernel(0.2)).assessment.labels) == 2400


def test_weights_of_very_different_sizes_give_the_dense_formula():
    adjacency, _, truth = planted(nodes=90)
    scale = sp.diags_array(10 ** np.random.default_rng(0).uniform(-3, 3, 90))
    network = nw.Network(scale @ adjacency @ scale)
    weights, labels = network.adjacency.toarray().astype(float), Labels.of(network, some_labels(truth, 12))
    exact = np.linalg.solve(np.diag(weights.sum(axis=1)) - 0.8 * weights, labels.one_hot(range(90)))
    scores = nw.methods.CommuteTimeKernel(0.8).fit(network, labels, 0).predict(network)
    np.testing.assert_allclose(scores, exact / exact.sum(axis=1, keepdims=True), atol=5e-3)
