import numpy as np
import pytest
import scipy.sparse as sp
from graphs import planted, some_labels
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

import nodewise as nw
from nodewise.compute.forest import FlatForest
from nodewise.data import Labels
from nodewise.evaluation.unvalidated import Unvalidated
from nodewise.methods import IterativeClassification
from nodewise.methods.published.collective.own_evidence import own_evidence
from nodewise.methods.registry import resolve_method


def accuracy(method, network, truth, count):
    return np.mean(
        nw.classify(network, some_labels(truth, count), Unvalidated(resolve_method(method))).labels == truth
    )


@pytest.mark.parametrize("rows", [3, 1300])
def test_compiled_forest_agrees_with_scikit_learn(rows):
    rng = np.random.default_rng(0)
    inputs, codes = rng.standard_normal((rows, 5), np.float32).round(1), np.arange(rows) % 3
    forest = RandomForestClassifier(8, min_samples_leaf=2, random_state=0).fit(inputs, codes)
    np.testing.assert_allclose(
        FlatForest(forest)(inputs + 0.05), forest.predict_proba(inputs + 0.05), atol=1e-6
    )


@pytest.mark.parametrize("method", ["ica", "lbp"])
@pytest.mark.parametrize("with_features", [False, True])
def test_linked_nodes_may_differ(method, with_features):
    adjacency, features, truth = planted(nodes=600, classes=2, alike=0.08, signal=0.7)
    assert accuracy(method, nw.Network(adjacency, features if with_features else None), truth, 120) > 0.93


@pytest.mark.parametrize("method", ["ica", "lbp"])
def test_features_decide_where_links_say_nothing(method):
    adjacency, features, truth = planted(nodes=600, alike=1 / 3, signal=3, columns=30)
    assert accuracy(method, nw.Network(adjacency, features), truth, 150) > 0.85


@pytest.mark.parametrize("classifier", [LogisticRegression(), LinearSVC()])
def test_any_local_classifier(classifier):
    adjacency, _, truth = planted()
    assert accuracy(IterativeClassification(classifier), nw.Network(adjacency), truth, 60) > 0.9
    assert not hasattr(classifier, "classes_")


def test_measures_reach_components_without_labels():
    star = np.zeros((6, 6))
    star[0, 1:] = 1
    network, truth = nw.Network(sp.block_diag([star] * 30)), np.tile([0, 1, 1, 1, 1, 1], 30)
    fit = IterativeClassification().fit(network, Labels.of(network, dict(enumerate(truth[:60]))), 0)
    np.testing.assert_array_equal(fit.predict(network).argmax(axis=1), truth)


def test_a_labelled_nodes_evidence_has_not_seen_its_label():
    adjacency, noise, truth = planted(signal=0, columns=400)
    network = nw.Network(adjacency, noise)
    evidence = own_evidence(network, Labels.of(network, dict(enumerate(truth))), 0)
    assert np.mean(evidence.argmax(axis=1) == truth) < 0.45


def test_says_when_it_has_not_settled():
    adjacency, _, truth = planted()
    with pytest.warns(nw.ConvergenceWarning, match="not settled"):
        accuracy(IterativeClassification(max_rounds=1), nw.Network(adjacency), truth, 12)
