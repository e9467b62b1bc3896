import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from graphs import from_edges, planted, some_labels
from hypothesis import given, settings
from hypothesis import strategies as st

import nodewise as nw
from nodewise.data import Origin
from nodewise.strategies.design import VarianceReduction


@settings(max_examples=25)
@given(st.integers(1, 25), st.sampled_from([0, 0.05, 0.4]), st.integers(0, 10**6), st.data())
def test_exactly_the_number_asked_for_and_never_a_labelled_node(size, density, seed, data):
    rng = np.random.default_rng(seed)
    network = nw.Network(sp.random_array((size, size), density=density, rng=rng))
    labels = some_labels(rng.integers(3, size=size), data.draw(st.integers(0, size)), seed)
    candidates = set(np.flatnonzero(rng.random(size) < 0.8).tolist())
    count = data.draw(st.integers(0, len(candidates - set(labels))))
    picks = nw.suggest(
        network, count, labels, candidates=candidates, check=data.draw(st.sampled_from([0, 0.3, 1]))
    )
    assert len(set(picks)) == len(picks) == len(picks.reasons) == count
    assert set(picks) <= candidates - set(labels)
    assert all(picks.reasons)


def test_too_many_is_refused():
    with pytest.raises(nw.InputError, match="3 unlabelled nodes can be chosen"):
        nw.suggest(from_edges(["ab", "cd"]), 4, {"a": 1})


def test_a_first_batch_finds_every_class():
    adjacency, features, truth = planted(nodes=800, classes=8, columns=8, alike=0.9)
    assert len(set(truth[nw.suggest(nw.Network(adjacency, features), 9)])) == 8


def test_a_later_batch_finds_a_class_not_yet_seen():
    adjacency, features, truth = planted(nodes=1000, classes=10, columns=10, alike=0.9)
    labels = {node: label for node, label in some_labels(truth, 90).items() if label != 9}
    assert 9 in truth[nw.suggest(nw.Network(adjacency, features), 3, labels)]


def test_components_are_covered_in_proportion():
    parts = [planted(nodes=size, seed=size)[0] + sp.eye_array(size, k=1) for size in (600, 300, 100)]
    picks = nw.suggest(nw.Network(sp.block_diag(parts)), 20)
    assert np.histogram(picks, [0, 600, 900, 1000])[0].tolist() == [12, 6, 2]
    assert any("separate group of 100 nodes" in reason for reason in picks.reasons)


def test_suggested_labels_beat_random_ones():
    adjacency, features, truth = planted(nodes=1200, classes=6, alike=0.7, signal=1.2)
    network, labels = nw.Network(adjacency, features), {}
    for count in (10, 8):
        picks = nw.suggest(network, count, labels)
        labels = picks.labelled(truth[picks], labels)
    at_random = [
        np.mean(nw.classify(network, some_labels(truth, 18, seed)).labels == truth) for seed in range(5)
    ]
    assert np.mean(nw.classify(network, labels).labels == truth) > np.mean(at_random) + 0.02


def test_it_looks_for_more_of_a_class():
    adjacency, features, truth = planted(nodes=1000, classes=10, columns=10, alike=0.9)
    network = nw.Network(adjacency, features)
    for labels in (some_labels(truth, 80), dict.fromkeys(range(4, 100, 10), 4)):
        assert np.mean(truth[nw.suggest(network, 10, labels, positive=4)] == 4) >= 0.8


def test_the_check_sample_is_marked_and_carries_the_estimate():
    adjacency, features, truth = planted(nodes=600)
    network = nw.Network(adjacency, pd.DataFrame(features).add_prefix("x").assign(Label="shown"))
    picks = nw.suggest(network, 40, check=0.25)
    assert picks.origins[:20].count(Origin.CHECK) == 5
    assert list(picks.to_frame())[:4] == ["id", "label", "reason", "origin"]
    assert "node Label" in picks.to_frame()
    basis = nw.classify(network, picks.labelled(truth[picks])).assessment.basis
    assert basis == "a random check sample of 10 nodes (not on the 30 suggested nodes)"
    assert nw.suggest(network, 40, check=0.25) == picks


def test_variance_reduction_equals_the_dense_posterior():
    candidates, targets, known = np.random.default_rng(0).standard_normal((3, 12, 20))
    weights = np.arange(12.0)

    def remaining(*picks):
        seen = np.vstack([known, candidates[list(picks)]])
        cross = targets @ seen.T
        explained = cross @ np.linalg.solve(seen @ seen.T + 0.3 * np.eye(len(seen)), cross.T)
        return weights @ np.diag(targets @ targets.T - explained)

    design = VarianceReduction(candidates, targets, known, 0.3)
    design.weigh_targets(weights)
    design.take(2)
    design.take(7)
    np.testing.assert_allclose(design.gains(), [remaining(2, 7) - remaining(2, 7, c) for c in range(12)])


def test_a_first_batch_covers_classes_that_follow_degree():
    """The weights of a Chung-Lu graph are the classes, so hubs alone would all be of one."""
    rng, truth = np.random.default_rng(0), np.arange(800) % 4
    weights = 2.5**truth
    links = rng.random((800, 800)) < np.outer(weights, weights) / weights.sum() * 1.5
    assert set(truth[nw.suggest(nw.Network(links), 12)]) == {0, 1, 2, 3}
