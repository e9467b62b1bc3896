import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

import nodewise as nw
from nodewise.compute.trees import add_leaves, grow, to_bins
from nodewise.data import Labels
from nodewise.methods.auto.trees.boosting import Growth, boost
from nodewise.validation.splitters import Splitter

GROWTH = Growth(0.2, 8, 32, 1.0, 1.0, 5, 40, 32)


def boosted(values, codes):
    labels = Labels(np.arange(len(codes)), codes, np.arange(2), origins=np.zeros(len(codes)))
    start = np.zeros((len(codes), 2), np.float32)
    return boost(values, 0, start, labels, Splitter.of(labels).folds(4, 0), GROWTH, 0)


def table(frame):
    return nw.read(frame.assign(id=range(len(frame))), id="id")[0]


def test_a_tree_equals_scikit_learns():
    rng, leaves = np.random.default_rng(0), 9
    bins = rng.integers(16, size=(800, 5)).astype(np.uint8)
    truth = np.c_[np.sin(bins[:, 0]) + bins[:, 1] / 8, bins[:, 2] > 9] + 0.3 * rng.standard_normal((800, 2))
    columns, totals = np.empty(2 * leaves - 1, np.uint16), np.empty((2 * leaves - 1, 3), np.float32)
    cuts, children = np.empty((2, 2 * leaves - 1), np.uint8)
    grow(
        *(bins, np.arange(5, dtype=np.uint32), np.full(5, 16), np.zeros((len(cuts), 6), np.float32)),
        *(np.arange(800, dtype=np.uint32), np.c_[truth, np.ones(800)].astype(np.float32)),
        *(np.empty((leaves, 5, 16, 3), np.float32), 1e-6, 5.0, 8, columns, cuts, children, totals),
    )
    ours = np.zeros((800, 2), np.float32)
    add_leaves(bins, columns[None], cuts[None], children[None], (totals[:, :2] / totals[:, 2:])[None], ours)
    theirs = DecisionTreeRegressor(max_leaf_nodes=leaves, min_samples_leaf=5).fit(bins, truth).predict(bins)
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_bins_equal_a_sorted_search():
    rng = np.random.default_rng(0)
    values, edges = rng.random((50, 2), np.float32), np.sort(rng.random((2, 15), np.float32))
    to_bins(values, edges, bins := np.empty((50, 2), np.uint8))
    assert bins.T.tolist() == [np.searchsorted(e, v).tolist() for e, v in zip(edges, values.T, strict=True)]


def test_trees_find_an_interaction_and_do_not_flatter_themselves_on_noise():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((1200, 4), np.float32)
    codes = ((values[:, 0] > 0.3) ^ (values[:, 1] > -0.3)).astype(int)
    assert np.mean(boosted(values[:600], codes[:600]).boosters(values[600:]).argmax(1) == codes[600:]) > 0.9
    noise = rng.integers(2, size=600)
    assert np.mean(boosted(values[:600], noise).held_out.argmax(axis=1) == noise) < 0.56


def test_a_gap_and_a_category_can_tell_together():
    rng = np.random.default_rng(0)
    town, amount = rng.integers(30, size=2000), np.where(rng.random(2000) < 0.4, np.nan, rng.random(2000))
    truth = np.isnan(amount) ^ (town % 3 == 0)
    network = table(pd.DataFrame({"kind": [f"k{code}" for code in town], "amount": amount}))
    prediction = nw.classify(network, dict(enumerate(truth[:800].tolist())))
    assert np.mean(prediction.labels[800:] == truth[800:]) > 0.97
