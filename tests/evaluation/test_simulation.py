import json

import numpy as np
import pandas as pd
import pytest
from graphs import planted
from scipy.stats import entropy

import nodewise as nw
from nodewise.evaluation.simulation import Simulation
from nodewise.methods import BeliefPropagation, CommuteTimeKernel, Fit, Method
from nodewise.strategies import Picks, Strategy

ADJACENCY, FEATURES, TRUTH = planted(nodes=150)
NETWORK, LABELS = nw.Network(ADJACENCY), dict(enumerate(TRUTH))
QUICK = CommuteTimeKernel(0.8)


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    monkeypatch.setenv("NODEWISE_THREADS", "1")


class FirstOfClass(Strategy):
    """Takes class 0 before the others, and notes what it was shown."""

    def __init__(self):
        self.requests = []

    def choose(self, network, request):
        self.requests.append(request)
        order = np.argsort(TRUTH[request.candidates], kind="stable")
        return Picks(request.candidates[order[: request.count]], [""] * request.count)


class Watcher(Method):
    def __init__(self):
        self.seen = []

    def fit(self, network, labels, seed):
        self.seen.append(labels)
        return Fit(np.ones((len(network), labels.class_count)), np.ones((len(labels), labels.class_count)))


def test_equal_budgets_and_test_nodes_that_nobody_could_pick():
    spy, watcher = FirstOfClass(), Watcher()
    nw.simulate(NETWORK, LABELS, [spy, "bottom-hub-neighbour"], watcher, [40, 0.6], repeats=1, draws=1)
    pool = spy.requests[0].candidates
    assert len(pool) == 105
    assert [len(labels) for labels in watcher.seen] == [40, 90] * 3
    assert all(np.isin(labels.nodes, pool).all() for labels in watcher.seen)


@pytest.mark.parametrize(
    ("rounds", "counts", "classes"), [(True, [10, 30], [0, 1]), (False, [10, 40], [0, 0])]
)
def test_a_strategy_sees_only_what_it_has_bought(rounds, counts, classes):
    spy = FirstOfClass()
    nw.simulate(NETWORK, LABELS, spy, QUICK, [10, 40], rounds=rounds, repeats=1)
    assert [request.count for request in spy.requests] == counts
    assert [request.labels.class_count for request in spy.requests] == classes


def test_accuracy_and_sample_agree_with_a_run_by_hand():
    spy = FirstOfClass()
    run = nw.simulate(NETWORK, LABELS, spy, QUICK, 50, repeats=1).to_frame().iloc[0]
    picked = spy.choose(NETWORK, spy.requests[0]).nodes
    tested = np.setdiff1d(np.arange(150), spy.requests[0].candidates)
    prediction = nw.classify(NETWORK, {node: TRUTH[node] for node in picked}, QUICK)
    assert run["accuracy"] == pytest.approx(np.mean(prediction.labels[tested] == TRUTH[tested]))
    assert run["classes_found"] == pytest.approx(2 / 3)
    assert run["divergence"] == pytest.approx(entropy([1, 1, 1], np.array([35, 15, 0]) + 1 / 3))


def test_the_same_seed_gives_the_same_runs_and_a_journal_saves_repeating_them(tmp_path, caplog):
    def runs(**options):
        return nw.simulate(NETWORK, LABELS, "top-pagerank-neighbour", QUICK, [6, 12], **options).to_frame()

    first = runs(resume=tmp_path / "journal")
    pd.testing.assert_frame_equal(first, runs())
    assert not first.equals(runs(seed=1))
    with caplog.at_level("INFO", "nodewise"):
        pd.testing.assert_frame_equal(first, runs(resume=tmp_path / "journal"))
    assert "9 of 9 runs are done" in caplog.text


def test_several_networks_with_the_papers_strategies():
    networks = {
        f"degree {d}": (nw.Network(planted(90, degree=d)[0]), dict(enumerate(TRUTH[:90]))) for d in (3, 6, 12)
    }
    study = nw.simulate(networks, None, "paper", BeliefPropagation(0.7), 9, repeats=1)
    assert study.wins()["comparisons"].tolist() == [14] * 6
    assert study.top_against_bottom()[["top", "bottom", "ties"]].sum(axis=1).tolist() == [3] * 14
    assert len(json.loads(json.dumps(study.summary(), allow_nan=False))["regression"]) == 4
    assert study.samples().dropna()["strategy"].str.endswith("-neighbour").all()


def test_measures_are_not_tried_by_default_without_edges():
    adjacency, features, truth = planted(90)
    table = nw.Network(0 * adjacency, features)
    runs = nw.simulate(table, dict(enumerate(truth)), None, "svm-x", [10], repeats=1, draws=1).to_frame()
    assert set(runs["strategy"]) == {"auto", "random"}


def test_defaults():
    study = nw.simulate(nw.Network(ADJACENCY, FEATURES), LABELS, repeats=1, draws=1)
    assert set(study.curves()["strategy"]) == {"auto", "random", "top-pagerank", "top-pagerank-neighbour"}
    assert study.curves().query("labels == labels.max()")["accuracy"].min() > 0.8


def table(curves, network="net", clustering=0.1):
    rows = []
    for strategy, accuracies in curves.items():
        end, _, measure = strategy.partition("-")
        kind = ("direct", measure, end) if measure else ("random", None, None)
        rows += [(strategy, *kind, *point) for point in zip((10, 40, 160), accuracies, strict=True)]
    frame = pd.DataFrame(rows, columns=["strategy", "family", "measure", "end", "labels", "accuracy"])
    fixed = dict.fromkeys(["repeat", "draw", "divergence", "classes_found", "kept", "path_length"], 1)
    return frame.assign(network=network, method="m", clustering=clustering, **fixed)


CURVES = {"random": (0.5, 0.6, 0.7), "top-hub": (0.6, 0.8, 0.8), "bottom-hub": (0.6, 0.6, 0.65)}


def test_analyses_of_a_known_table():
    study = Simulation(table(CURVES))
    assert study.wins()[["wins", "comparisons"]].to_numpy().tolist() == [[4, 6]]
    assert study.wins(by_budget=True)["wins"].tolist() == [2, 1, 1]
    assert study.top_against_bottom()[["top", "bottom", "ties"]].to_numpy().tolist() == [[2, 0, 1]]
    np.testing.assert_allclose(study.labels_needed()[["labels", "saving"]], [[160, 1], [20, 8], [np.nan] * 2])
    np.testing.assert_allclose(study.labels_needed(0.55)["labels"], [20, 10, 10])
    assert "70.0% with 20 labels, where random selection needed 160" in study.headline
    assert "not reached" in str(study)
    assert study.regression().empty


@pytest.mark.parametrize(
    ("accuracies", "luck"), [([0.7], True), ([0.9, 0.4, 0.7], True), ([0.7, 0.72, 0.71], False)]
)
def test_the_headline_owns_up_to_luck(accuracies, luck):
    repeats = [
        table({"random": [0.5] * 3, "top-hub": [one] * 3}).assign(repeat=at)
        for at, one in enumerate(accuracies)
    ]
    assert ("luck" in Simulation(*repeats).headline) == luck


def test_the_regression_ignores_an_outlier():
    tables = []
    for number, wins in enumerate([0, 1, 2, 3, 4, 5, 0]):
        accuracies = np.where(np.arange(6) < wins, 0.9, 0.1)
        curves = {"random": (0.5,) * 3, "top-hub": accuracies[:3], "bottom-hub": accuracies[3:]}
        tables.append(table(curves, f"net {number}", clustering=number / 6))
    line = Simulation(*tables).regression().iloc[0]
    assert (line["against"], line["slope"], line["networks"]) == ("clustering", pytest.approx(1), 7)


class Greedy(Strategy):
    def choose(self, network, request):
        return Picks(np.arange(request.count), [""] * request.count)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budgets": 106}, "105 can be picked"),
        ({"budgets": [2.5]}, "number of labels or a share"),
        ({"test": 1}, "test is a share"),
        ({"reach": 80}, "such as 0.8"),
        ({"labels": {0: "a", 1: "a"}}, "suggest"),
        ({"strategies": {"random": "top-hub"}}, "baseline"),
        ({"strategies": Greedy(), "budgets": 50}, "distinct candidates"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(nw.InputError, match=message):
        nw.simulate(
            **{"network": NETWORK, "labels": LABELS, "strategies": "random", "methods": QUICK} | options
        )
