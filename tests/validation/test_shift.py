"""Labels that are no random sample, and labels that mean nothing."""

import json

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from graphs import planted, some_labels

import nodewise as nw

RNG = np.random.default_rng(0)


def hidden(prediction, truth):
    frame = prediction.to_frame().assign(truth=truth).query("source != 'given'")
    return frame.assign(right=frame.label == frame.truth)


@pytest.fixture(scope="module")
def two_components():
    adjacency = planted(nodes=600, alike=1 / 3)[0]
    truth = np.r_[RNG.choice(3, 600, p=[0.86, 0.07, 0.07]), RNG.choice(3, 600, p=[0.28, 0.36, 0.36])]
    network = nw.Network(sp.block_diag([adjacency, adjacency]), RNG.standard_normal((1200, 2)))
    return network, truth, some_labels(truth[:600], 120)


def test_a_component_without_labels_gets_no_confidence_and_no_promise(two_components):
    network, truth, labels = two_components
    prediction = nw.classify(network, labels, precision=0.7, coverage=0.9)
    frame = hidden(prediction, truth)
    other = frame[frame.id >= 600]
    assert other.confidence.mean() < 0.45 < frame[frame.id < 600].confidence.mean() - 0.1
    assert not other.accepted.any()
    assert np.mean([str(row.truth) in row.set for row in other.itertuples()]) > 0.85
    low, high = prediction.assessment.interval
    assert low < frame.right.mean() < high
    assert "no random sample: they cluster in some parts of the network" in repr(prediction)
    assert json.loads(json.dumps(prediction.summary()))["shift"]["to_label"]


def test_a_check_sample_repairs_it(two_components):
    network, truth, labels = two_components
    before = nw.classify(network, labels)
    held = []
    for seed in range(10):
        picks = nw.suggest(network, 150, labels, seed=seed, check=1)
        after = nw.classify(network, picks.labelled(dict(enumerate(truth)), labels))
        low, high = after.assessment.interval
        held.append(low < hidden(after, truth).right.mean() < high)
        assert high - low < np.ptp(before.assessment.interval) / 2
        assert after.assessment.basis == "a random check sample of 150 nodes"
    assert sum(held) >= 8  # of 90% intervals


@pytest.mark.parametrize("signal", [0, 2])
def test_the_first_rows_of_a_sorted_file_promise_nothing(signal):
    truth = np.arange(1000) // 250
    features = signal * np.eye(4)[truth] + RNG.standard_normal((1000, 4))
    network = nw.Network(sp.csr_array((1000, 1000)), features)
    prediction = nw.classify(network, dict(enumerate(truth[:300])), precision=0.8)
    frame = hidden(prediction, truth)
    assert prediction.assessment.interval[0] < frame.right.mean() + 0.02
    assert prediction.estimated_accuracy < 0.6
    assert not frame.accepted.any()
    assert "sorted by class" in prediction.warnings[-1]


def test_the_first_rows_of_a_shuffled_file_are_a_random_sample():
    adjacency, features, truth = planted(nodes=900)
    assert nw.classify(nw.Network(adjacency, features), dict(enumerate(truth[:150]))).warnings == []


@pytest.mark.parametrize(
    ("by", "words"), [("links", "more links"), ("spend", "differ in spend"), ("gaps", "more is filled in")]
)
def test_it_says_how_the_labelled_nodes_differ(by, words):
    adjacency, features, truth = planted(nodes=1500)
    table = pd.DataFrame(features).add_prefix("x").assign(spend=RNG.standard_normal(1500))
    score = {
        "links": adjacency.sum(axis=1),
        "spend": table.spend + RNG.standard_normal(1500),
        "gaps": RNG.random(1500),
    }[by]
    order = np.argsort(-np.asarray(score), kind="stable")
    if by == "gaps":
        table.iloc[order[500:], :4] = np.nan
    prediction = nw.classify(nw.Network(adjacency, table), {int(node): truth[node] for node in order[:150]})
    assert words in prediction.assessment.shift.differences[0]


def test_doubt_does_not_lift_far_nodes_in_a_ranking(two_components):
    network, _, labels = two_components
    prediction = nw.classify(network, labels, positive=1)
    assert prediction.probabilities[600:, 1].mean() < 0.15


def test_the_estimate_is_unbiased_on_noise():
    network, found = nw.Network(*planted(nodes=900)[:2]), []
    for seed in range(40):
        labels = some_labels(np.random.default_rng([seed, 3]).integers(3, size=900), 200, seed)
        assessment = nw.classify(network, labels, seed=seed).assessment
        found.append((assessment.accuracy - 1 / 3, assessment.beats_baseline))
    bias, claims = np.mean(found, axis=0)
    assert abs(bias) < 0.015
    assert claims <= 0.05


@pytest.mark.parametrize("method", ["auto", "ctk-a", "svm-x"])
@pytest.mark.parametrize("each", [2, 3])
def test_a_few_meaningless_labels_give_no_confidence(method, each):
    network, confidences = nw.Network(*planted(nodes=600)[:2]), []
    for seed in range(12):
        nodes = np.random.default_rng(seed).choice(600, 3 * each, replace=False)
        prediction = nw.classify(network, dict(zip(nodes.tolist(), [0, 1, 2] * each, strict=True)), method)
        confidences.append(prediction.confidence[prediction.sources != "given"].mean())
    assert np.mean(confidences) < 1 / 3 + 0.1
