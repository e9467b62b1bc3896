"""The benchmarks' data, metrics and peers, on small cases with known answers."""

import numpy as np
import pandas as pd
import pytest
from graphs import real_data
from sklearn.metrics import f1_score

from benchmarks.data import panel_sources
from benchmarks.data.graphs import Graph, simple_graph, synthetic
from benchmarks.data.shop import write_shop
from benchmarks.data.splits import panel_splits, random_roles
from benchmarks.data.tasks import METRICS, Task
from benchmarks.peers.by_hand import Tables
from benchmarks.scores import panel, situations
from benchmarks.studies import ablation


def test_the_synthetic_graph_follows_its_model_and_survives_saving(tmp_path):
    data = synthetic(4000)
    rows, columns = data.adjacency.nonzero()
    assert np.mean(data.truth[rows] == data.truth[columns]) == pytest.approx(0.3 + 0.7 / 8, abs=0.02)
    assert len(rows) / 4000 == pytest.approx(20, abs=1)
    data.save(tmp_path)
    again = Graph.load(tmp_path / "synthetic-4000.npz")
    assert (again.adjacency != data.adjacency).nnz == 0
    np.testing.assert_array_equal(again.features.toarray(), data.features)
    np.testing.assert_array_equal(again.splits["few"], data.splits["few"])


def test_a_simple_graph_has_no_loops_or_repeats():
    adjacency = simple_graph(np.array([0, 0, 1, 2]), np.array([1, 1, 0, 2]), 3)
    assert adjacency.toarray().tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
    assert adjacency.nnz == 2


def test_splits_have_the_stated_sizes_and_leave_out_unknown_nodes():
    truth = np.arange(2100) % 7 - 1
    splits = panel_splits(truth)
    assert [masks.sum(axis=1).tolist() for masks in splits.values()] == [[360] * 5, [60] * 5]
    for given, tested in Graph("", None, None, truth, splits).runs("few"):
        assert sorted([*given, *tested]) == np.flatnonzero(truth >= 0).tolist()


def test_a_converted_graph_is_the_panels(tmp_path):
    panel_sources.convert("twitch_engb", real_data("files/twitch"), tmp_path)
    made, stored = (Graph.load(folder / "twitch_engb.npz") for folder in (tmp_path, real_data("panel")))
    assert (made.adjacency != stored.adjacency).nnz == (made.features != stored.features).nnz == 0
    np.testing.assert_array_equal(made.truth, stored.truth)


def test_the_calibration_error_does_not_let_bins_cancel():
    confidence = np.repeat([0.6, 0.9], 10)
    assert panel.calibration_error(confidence, confidence < 0.7) == pytest.approx((0.4 + 0.9) / 2)


@pytest.mark.parametrize("situation", situations.SITUATIONS)
def test_a_situation_keeps_a_row_and_a_class_for_each_node(situation):
    rng = np.random.default_rng(0)
    sample = situations.unlabelled_sample(synthetic(300)).labelled_in(rng.permutation(300))
    sample = situation(sample, rng)
    twins = 30 * (situation is situations.duplicates)
    assert sample.given.sum() == 30 + twins
    assert sample.adjacency.shape[0] == len(sample.columns) == len(sample.truth) == 300 + twins


def test_tag_metrics_agree_with_scikit_learn():
    truth = pd.Series([["a", "b"], ["c"], ["b", "never offered"]], ["z", "x", "y"])
    answers = pd.DataFrame([[0.9, 0.2, 0.3], [0.1, 0.2, 0.4], [0.6, 0.7, 0.1]], truth.index, list("abc"))
    actual = [[1, 1, 0, 0], [0, 0, 1, 0], [0, 1, 0, 1]]
    for metric, first in (("micro-f1", [1, 0, 0, 0]), ("top-f1", [1, 0, 1, 0])):
        expected = f1_score(actual, [first, [0, 0, 1, 0], [1, 1, 0, 0]], average="micro")
        assert METRICS[metric](truth, answers) == pytest.approx(expected)


def test_the_peers_aggregates_see_only_earlier_rows(tmp_path):
    tables = {
        "cases": pd.DataFrame({"id": [0, 1], "shop": 7, "day": ["2020-01-02", "2020-01-09"]}),
        "shops": pd.DataFrame({"id": [7]}),
        "sales": pd.DataFrame(
            {"id": [0, 1], "shop": 7, "day": ["2020-01-01", "2020-01-02"], "sum": [10, 30]}
        ),
    }
    keys = {"cases.shop": "shops", "sales.shop": "shops"}
    task = Task(tmp_path, "time", "number", "r2", "cases", keys, ["cases.day", "sales.day"])
    task.save(tables, pd.Series([1.5, 2.5]), random_roles(2, 0.5))
    assert Task.load(tmp_path) == task
    # The count of shops, the count of sales, and their mean.
    assert Tables(task).aggregates()[:, 2].tolist() == [10, 20]


def test_the_shop_has_a_busy_device_and_its_churners_spent_less(tmp_path):
    churned = write_shop(tmp_path, 500, busy=0.5)
    customers, orders = (pd.read_parquet(tmp_path / f"{name}.parquet") for name in ("customers", "orders"))
    assert np.mean(orders.device_id == 0) == pytest.approx(0.5, abs=0.02)
    earlier = orders[orders.placed < orders.customer_id.map(customers.judged)]
    spent = earlier.groupby("customer_id").amount.sum().reindex(customers.id, fill_value=0)
    assert churned.sum() == 100
    assert spent[churned].mean() < 0.7 * spent[~churned].mean()


def test_an_ablation_counts_an_unused_part_as_no_change():
    records = [
        {"graph": graph, "split": split, "seed": 0, "part": "nothing", "accuracy": 80, "seconds": 1}
        for graph in "ab"
        for split in ("many", "few")
    ]
    records.append(records[0] | {"part": "trees", "accuracy": 77, "seconds": 0.6})
    (row,) = ablation.summary(records)
    assert list(row.values()) == ["trees", "-1.50", "+0.00", "-3.0 a", "-10%"]
