"""Every command on numbers and on tags."""

import numpy as np
import pandas as pd
import pytest
from graphs import planted
from sklearn.metrics import r2_score

import nodewise as nw

SIZE, KNOWN = 300, 200


@pytest.fixture(scope="module")
def world():
    """Communities decide three tags and most of a number; the column `size` decides the rest."""
    adjacency, features, truth = planted(SIZE, alike=0.95)
    size = features[:, 4]
    network = nw.Network(adjacency, pd.DataFrame({"size": size, "noise": features[:, 5]}))
    numbers = 50 + 10 * truth + 4 * size + np.random.default_rng(1).normal(size=SIZE)
    tags = [
        [["red", "blue", "green"][code], *["big"] * int(x > 0.5)] for code, x in zip(truth, size, strict=True)
    ]
    return network, {"numbers": dict(enumerate(numbers[:KNOWN])), "tags": dict(enumerate(tags[:KNOWN]))}


@pytest.mark.parametrize(("kind", "words"), [("numbers", r"could be [\d.]+ to [\d.]+"), ("tags", "may have")])
def test_suggestions_are_new_and_say_what_is_in_doubt(world, kind, words):
    network, labels = world
    picks = nw.suggest(network, 12, labels[kind])
    assert len(set(picks) - set(labels[kind])) == 12
    assert picks.to_frame()["reason"].str.contains(words).any()
    fitted = (nw.regress if kind == "numbers" else nw.classify)(network, labels[kind])
    assert nw.suggest(network, 12, labels[kind], prediction=fitted) == picks


@pytest.mark.parametrize("labels", [{0: ["a"]}, {0: ["a", "b"], 1: []}, {0: 2.5}, {0: 2.5, 1: 7.0}])
def test_suggestions_follow_the_very_first_labels(world, labels):
    given = nw.GivenLabels(labels, as_numbers=isinstance(labels[0], float))
    assert len(set(nw.suggest(world[0], 5, given)) - set(labels)) == 5


def test_more_of_a_tag_can_be_sought_but_not_of_a_number(world):
    network, labels = world
    assert all(node % 3 == 1 for node in nw.suggest(network, 8, labels["tags"], positive="blue"))
    with pytest.raises(nw.InputError, match="these labels are numbers"):
        nw.suggest(network, 8, labels["numbers"], positive=50)


def test_an_audit_finds_wrong_numbers_even_within_the_usual_range(world):
    network, labels = world
    clean = labels["numbers"]
    assert nw.audit(network, clean)["doubt"].gt(0.5).sum() <= 2
    found = nw.audit(network, clean | {3: clean[3] + 22, 8: clean[8] / 10}).head(2).set_index("id")
    assert set(found.index) == {3, 8}
    assert found["doubt"].min() > 0.5
    assert found["likelier"].to_dict() == pytest.approx({3: clean[3], 8: clean[8]}, abs=8)


def test_an_audit_names_the_tag_that_does_not_belong(world):
    network, labels = world
    first = nw.audit(network, labels["tags"] | {3: [*labels["tags"][3], "green"]}).iloc[0]
    assert (first["id"], first["tag"]) == (3, "green")
    assert first["likelier"].split(";") == sorted(labels["tags"][3])


@pytest.mark.parametrize(("kind", "metric"), [("numbers", "r2"), ("tags", "micro_f1")])
def test_by_default_auto_is_compared_with_each_source_and_a_baseline(world, kind, metric):
    comparison = nw.compare(world[0], world[1][kind], runs=1, folds=2)
    order = comparison.standings.means.index.tolist()
    assert (comparison.metric, order[:2], len(order)) == (metric, ["auto", "links-alone"], 4)


def test_the_scores_of_numbers_are_those_of_regress(world):
    network, numbers = world[0], pd.Series(world[1]["numbers"])
    runs = nw.compare(network, numbers, ["auto", "baseline"], splits=[(range(120), range(120, KNOWN))])
    found, truth = runs.table().set_index("method"), numbers[120:]
    values = nw.regress(network, numbers[:120]).values[120:KNOWN]
    assert found["r2"]["auto"] == pytest.approx(r2_score(truth, values), abs=1e-4)
    assert found["mean_absolute_error"]["baseline"] == pytest.approx(
        (truth - numbers[:120].mean()).abs().mean()
    )


def test_a_smaller_error_ranks_first_and_the_best_feature_is_kept(world):
    runs = nw.compare(world[0], world[1]["numbers"], ["baseline", "features-alone"], runs=1, features=1)
    assert runs.rank_test("mean_absolute_error").mean_ranks.index[0] == "features-alone"


@pytest.mark.parametrize("study", [nw.compare, nw.simulate])
def test_the_papers_methods_take_classes_only(world, study):
    with pytest.raises(nw.InputError, match="ctk-a takes classes only, and these labels are tags"):
        study(world[0], world[1]["tags"], methods="ctk-a")


@pytest.mark.parametrize(("kind", "metric"), [("numbers", "r2"), ("tags", "micro_f1")])
def test_a_simulation_scores_each_kind_by_its_own_measure(world, kind, metric):
    study = nw.simulate(world[0], world[1][kind], "auto", budgets=[2, 10, 60], repeats=1, draws=1)
    scores = study.curves().groupby("labels")[metric].mean()
    assert scores[2] < 0.7 < scores[60]
    assert "accura" not in str(study)
