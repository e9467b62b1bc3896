"""Splits that users bring or that time dictates, and each sentence that sums up a study."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import nodewise as nw
from nodewise.data import Labels
from nodewise.evaluation.budgets import draw_test_nodes
from nodewise.evaluation.comparison import Comparison
from nodewise.evaluation.protocol import forward_splits, own_splits
from nodewise.evaluation.simulation import Simulation

ROLES = np.array(["train", "val", "test", "", "train", "test"])
MASKS = {f"{role}_mask": role == ROLES for role in ("train", "val", "test")}


@pytest.mark.parametrize(
    "splits",
    [
        pd.DataFrame({"test 1": ROLES}),
        pd.DataFrame({"one": ["Training", "VALID", "test", None, "train", "test "]}),
        pd.DataFrame(MASKS),
        pd.DataFrame(MASKS).astype(int).astype(str),
        [tuple(MASKS.values())],
        [tuple(pd.Series(mask)[::-1] for mask in MASKS.values())],
        [([0, 4], {1}, np.array([2, 5]))],
    ],
)
def test_every_form_of_a_split_means_the_same(splits):
    network = nw.Network(np.eye(6, k=1))
    (split,) = own_splits(network, Labels.of(network, dict(enumerate("ababab"))), splits)
    assert (np.flatnonzero(split.known).tolist(), np.flatnonzero(split.tested).tolist()) == (
        [0, 1, 4],
        [2, 5],
    )


@given(st.lists(st.integers(0, 9), min_size=2).filter(lambda x: len(set(x)) > 1), st.floats(0.05, 0.95))
def test_a_forward_split_sees_all_that_is_earlier_and_nothing_else(times, rate):
    times = np.array(times)
    splits = forward_splits(times, rate, 3)
    for split in splits:
        assert split.known.any()
        assert np.array_equal(split.known, times < times[split.tested].min())
    assert np.array_equal(sum(split.tested for split in splits), ~splits[0].known)


def test_studies_of_a_network_with_times_test_the_future():
    rng = np.random.default_rng(0)
    times, x = rng.permutation(200), rng.normal(size=200)
    network = nw.Network(sp.csr_array((200, 200)), x, times=times)
    labels = pd.Series((x > 0) ^ (times >= 160))  # the rule turns round in the last fifth
    assert nw.compare(network, labels, "svm-x", folds=1).table()["accuracy"].item() < 0.2
    assert (
        "no older" in nw.compare(network, labels, "svm-x", splits=[(range(99), range(99, 200))]).warnings[-1]
    )
    assert np.array_equal(draw_test_nodes(network, Labels.of(network, labels), 0.2, 0), times >= 160)


def runs(dataset="d", **scores):
    rows = [(method, fold, score) for method, found in scores.items() for fold, score in enumerate(found)]
    frame = pd.DataFrame(rows, columns=["method", "fold", "accuracy"])
    return frame.assign(dataset=dataset, features="all", run=1, labelled=50, seconds=0.0, parameters="{}")


CLEAR = {"a": [0.8, 0.83, 0.85, 0.9, 0.93], "b": [0.7] * 5}


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        ([runs(**CLEAR)], "a had the best accuracy: 86.2%."),
        ([runs(**CLEAR, c=[0.6] * 5)], "a had the best accuracy: 86.2%."),
        (
            [runs(a=[0.8, 0.6, 0.76], b=[0.7] * 3, c=[0.1] * 3)],
            "a had the best accuracy, 72.0%, but its lead could be chance. Not clearly behind a: b.",
        ),
        ([runs(a=[0.8], b=[0.7])], "a had the best accuracy on one split: 80.0%. One split cannot tell"),
        ([runs(a=[0.8, 0.7], b=[0.7, 0.8])], "a and b tied for the best accuracy: 75.0%."),
        ([runs(a=[0.8, 0.7])], "a had a mean accuracy of 75.0%."),
        (
            [runs("x", a=[0.61], b=[0.6], c=[0.99]), runs("y", a=[0.5], b=[0.9])],
            "b had the best accuracy, 75.0%, but its lead could be chance. Not clearly behind b: a. "
            "Not tried everywhere, and so only in the tables: c.",
        ),
        (
            [runs("x", a=[0.9], b=[0.5]), runs("y", a=[0.5], b=[0.51]), runs("z", a=[0.5], b=[0.51])],
            "No clear winner: a had the best mean accuracy, and b the best mean rank.",
        ),
        ([runs(str(n), a=[0.8], b=[0.7]) for n in range(6)], "a had the best accuracy: 80.0%."),
        ([runs("x", a=[0.8]), runs("y", b=[0.7])], "No method has a score on every data set"),
    ],
)
def test_the_verdict_of_a_comparison(frames, expected):
    verdict = str(Comparison(*frames).standings)
    assert (
        verdict == expected
        if expected.endswith("%.") and "tied" not in expected
        else verdict.startswith(expected)
    )


def curves(network="net", **scores):
    rows = [(name, *point) for name, found in scores.items() for point in zip((10, 40), found, strict=True)]
    frame = pd.DataFrame(rows, columns=["strategy", "labels", "accuracy"])
    fixed = "repeat draw divergence classes_found kept path_length clustering measure end".split()  # noqa: SIM905
    family = frame["strategy"].where(frame["strategy"] == "random", "other")
    return frame.assign(network=network, method="m", family=family, **dict.fromkeys(fixed, 1))


@pytest.mark.parametrize(
    ("scores", "reach", "expected"),
    [
        ({"a": (0.6, 0.8)}, None, "a reached 70.0% with 20 labels, where random selection needed 40."),
        ({"a": (0.6, 0.8)}, 0.8, "a reached 80.0% with 40 labels, where random selection did not with 40."),
        ({"a": (0.6, 0.8)}, 0.9, "The target of 90.0% was not reached with 40 labels."),
        ({"a": (0.6, 0.8)}, 0.4, "a reached 40.0% with 10 labels or fewer, and so did random selection."),
        ({"a": (0.5, 0.6)}, 0.6, "a reached 60.0% with 40 labels, where random selection needed only 20."),
        ({"a": (0.5, 0.6)}, None, "Random selection reached 70.0% with 40 labels, and no strategy did."),
        ({"a": (0.5, 0.7)}, None, "On average, no strategy did better"),
        ({"a": (0.6, 0.8)}, None, "On average a did best: 10.0 points more accuracy"),
        ({"a": (0.6, 0.8), "b": (0.7, 0.7)}, None, "a and b tied for the best"),
        ({}, None, "Random selection reached 70.0% with 40 labels. Only random"),
    ],
)
def test_the_headline_of_a_simulation(scores, reach, expected):
    assert expected in Simulation(curves(random=(0.5, 0.7), **scores), reach=reach).headline


def test_the_headline_of_a_simulation_on_several_networks():
    both = curves(random=(0.5, 0.7), a=(0.6, 0.8)), curves("other", random=(0.5, 0.7), a=(0.5, 0.6))
    assert (
        "in 1 of 2 pairs of network and method, and did not reach the target in 1"
        in Simulation(*both).headline
    )
    assert "No strategy reached the target" in Simulation(*both, reach=0.95).headline
