import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from graphs import planted
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import f1_score

import nodewise as nw
from nodewise.cli.main import main
from nodewise.data import Labels
from nodewise.evaluation.feature_subsets import chi_square, with_best_features
from nodewise.evaluation.protocol import rotating_splits
from nodewise.features.encoding import encoded
from nodewise.methods import Fit, Method


@pytest.fixture(autouse=True)
def one_process(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("NODEWISE_THREADS", "1")


def dataset(seed=0, **options):
    adjacency, features, truth = planted(90, seed=seed, **options)
    return nw.Network(adjacency, features), pd.Series(truth)


class Spy(Method):
    """Guesses class 0, and notes what it was shown."""

    def __init__(self, path, uses_features=True):
        self.path, self.uses_features = path, uses_features

    def fit(self, network, labels, seed):
        with self.path.open("a") as file:
            print(len(labels), len(encoded(network).names), file=file)
        guess = np.eye(labels.class_count)[0]
        return Fit(np.tile(guess, (len(network), 1)), np.tile(guess, (len(labels), 1)), {"guess": 0})


@given(st.integers(10, 200), st.floats(0.01, 0.99), st.integers(0, 9))
def test_splits_have_the_rate_and_keep_test_labels_apart(count, rate, seed):
    labels = Labels(np.arange(count), np.arange(count) % 3, np.arange(3), origins=np.zeros(count))
    for split in rotating_splits(labels, rate, 2, 5, seed):
        assert abs(split.known.sum() - rate * count) <= 1.001
        assert (split.known != split.tested).all()
        assert 0 < split.known.sum() < count
    assert (sum(split.known for split in rotating_splits(labels, 0.2, 1, 5, seed)) == 1).all()
    assert (sum(split.tested for split in rotating_splits(labels, 0.8, 1, 5, seed)) == 1).all()


def test_own_splits_score_what_classify_predicts():
    network, truth = dataset(signal=0.5, alike=0.6)
    train, test = range(30), range(50, 90)
    row = nw.compare(network, truth, "svm-m-ax", splits=[(train, test)]).to_frame().iloc[0]
    predicted = nw.classify(network, truth[train], "svm-m-ax").labels[test]
    assert row["accuracy"] == np.mean(predicted == truth[test])
    assert row["macro_f1"] == pytest.approx(f1_score(truth[test], predicted, average="macro"))


def test_feature_sets_and_a_method_that_ignores_them(tmp_path):
    spies = {"with": Spy(tmp_path / "with"), "without": Spy(tmp_path / "without", uses_features=False)}
    result = nw.compare(*dataset(), spies, rate=0.2, runs=1, features=[2, 4])
    assert (tmp_path / "with").read_text() == "18 2\n" * 5 + "18 4\n" * 5
    assert (tmp_path / "without").read_text() == "18 0\n" * 5
    assert len(result.to_frame()) == 20
    assert result.table()["accuracy"].tolist() == pytest.approx([1 / 3] * 4, abs=0.01)
    assert set(result.table()["parameters"]) == {"guess=0"}


def test_features_are_ranked_by_chi_square_on_the_known_labels():
    network, truth = dataset(signal=3)
    known = Labels.of(network, truth[:45])
    above = encoded(network).numbers[:45] > 0
    expected = [stats.chi2_contingency(pd.crosstab(known.codes, column)).statistic for column in above.T]
    np.testing.assert_allclose(chi_square(network, known), expected, atol=1e-5)
    kept = encoded(with_best_features(network, known, 3)).numbers
    np.testing.assert_allclose(kept, encoded(network).numbers[:, :3], atol=0.1)


def test_choosing_features_does_not_leak_the_test_labels():
    adjacency, noise, truth = planted(90, signal=0, columns=1000)
    result = nw.compare(nw.Network(adjacency, noise), pd.Series(truth), "svm-x", features=20)
    assert result.table()["accuracy"].item() < 0.48


def test_many_data_sets_are_the_blocks_of_the_rank_test(tmp_path):
    many = {f"set {seed}": dataset(seed) for seed in range(6)}
    result = nw.compare(many, methods=["svm-x", Spy(tmp_path / "spy"), "svm-g-a"], runs=1, folds=2)
    test = result.rank_test()
    assert (test.blocks, test.mean_ranks.index[-1], test.p_value < 0.01) == (6, "Spy", True)
    part = result.select(methods=["svm-x", "Spy"], datasets="set 1").rank_test()
    assert (part.unit, part.mean_ranks.to_dict()) == ("splits", {"svm-x": 1, "Spy": 2})
    assert json.loads(json.dumps(result.summary()))["rank_test"]["blocks"] == 6


def test_a_journal_reuses_only_runs_of_the_same_data(tmp_path):
    (network, truth), spy = dataset(), Spy(tmp_path / "spy")
    options = {"runs": 1, "folds": 2, "resume": tmp_path / "runs.jsonl"}
    first = nw.compare(network, truth, spy, **options).to_frame()
    again = nw.compare(network, truth, [spy, "svm-x"], **options).to_frame()
    pd.testing.assert_frame_equal(again[:2], first)
    assert len(spy.path.read_text().splitlines()) == 2
    nw.compare(dataset(seed=1)[0], truth, spy, **options)
    nw.compare(network, truth, spy, seed=1, **options)
    assert len(spy.path.read_text().splitlines()) == 6


def test_a_cluster_gives_the_same_table():
    distributed = pytest.importorskip("distributed")
    loopback = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    options = {"methods": ["svm-x", "sar-ax"], "runs": 1, "folds": 2}
    with distributed.Client(processes=False, n_workers=2, **loopback) as client:
        here, there = (
            nw.compare(*dataset(), cluster=where, **options).to_frame() for where in (None, client)
        )
    pd.testing.assert_frame_equal(here.drop(columns="seconds"), there.drop(columns="seconds"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rate": 20}, "between 0 and 1"),
        ({"features": [0]}, "at least one feature"),
        ({"splits": [([0, 1], [1, 2])]}, "both trains and tests on"),
        ({"splits": [[0, 1]]}, "must be a pair"),
        ({"splits": pd.DataFrame({"a": ["train", "tset"]})}, "'tset' for node 1"),
        ({"methods": ["svmx"]}, "Did you mean 'svm-x'"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(nw.InputError, match=message):
        nw.compare(*dataset(), **options)


def test_the_command_judges_several_data_sets_together(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    adjacency, features, truth = planted(90)
    pd.DataFrame(np.transpose(adjacency.nonzero()), columns=["source", "target"]).to_csv(
        "edges.csv", index=False
    )
    pd.DataFrame(features).add_prefix("x").assign(kind=truth).to_csv("nodes.csv", index_label="id")
    pd.DataFrame({"one": ["train", "test"] * 45}).to_csv("splits.csv", index_label="id")

    def run(options):
        return CliRunner().invoke(
            main, f"compare edges.csv nodes.csv --target kind --methods svm-x,ctk-a {options}"
        )

    assert "45 labels, 1 split" in run("--splits splits.csv --top 2,3 -o first.csv").stderr
    assert "another --name" in run("--include first.csv").stderr
    assert run("--splits splits.csv -o splits.csv").exit_code == 2
    result = run("--runs 1 --include first.csv --name second -o both.csv --report both.html --json")
    assert json.loads(result.stdout)["rank_test"]["unit"] == "data sets"
    assert pd.read_csv("both.csv")["dataset"].value_counts().to_dict() == {"second": 10, "edges": 4}
