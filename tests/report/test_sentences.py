"""Each sentence that the report of a prediction or a diagnosis can choose, and data for which it must not.

Those of ``compare`` and ``simulate`` are in evaluation/test_splits_and_verdicts.py.
"""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from graphs import from_edges, planted, some_labels

import nodewise as nw
from nodewise.insight.curve import Curve
from nodewise.insight.evidence import Score
from nodewise.io.databases.example import shop
from nodewise.report.estimate import Estimate, curve_of
from nodewise.report.pages.diagnosis import diagnosis_page
from nodewise.report.pages.predictions.answer import answer_page
from nodewise.report.pages.predictions.next_step import next_step
from nodewise.report.pages.predictions.page import account_of, prediction_page

ADJACENCY, FEATURES, TRUTH = planted(900, alike=0.65, degree=12)
NAMES, RNG = np.array(["fraud", "fine", "new"]), np.random.default_rng(0)
LINKED, TINY = nw.Network(ADJACENCY), from_edges(["ab", "cd", "xy"], lone="z")
LABELS, SHUFFLED = some_labels(NAMES[TRUTH], 150), some_labels(NAMES[RNG.permutation(TRUTH)], 150)
NOISE, RARE = RNG.standard_normal(900), NAMES[(RNG.random(900) > 0.1).astype(int)]
LEAKY = nw.Network(ADJACENCY, pd.DataFrame({"outcome": NAMES[TRUTH]}))
HUBS = np.argsort(-ADJACENCY.sum(axis=1))[:150].tolist()


def quick(network, labels, **options):
    return nw.classify(network, labels, "ctk-a", **options)


def tables():
    found = shop(400)
    del found["quarters"]
    return nw.read(found, target="customers.churned")


CASES = {
    "good": lambda: quick(LINKED, LABELS),
    "useless": lambda: quick(LINKED, SHUFFLED),
    "all known": lambda: quick(LINKED, some_labels(NAMES[TRUTH], 900)),
    "one class": lambda: quick(TINY, {"a": "red"}),
    "unreached": lambda: quick(TINY, {"a": "red", "c": "blue"}, precision=0.99),
    "leak": lambda: nw.classify(LEAKY, LABELS),
    "leaky ranking": lambda: quick(LEAKY, LABELS, positive="fraud"),
    "hubs": lambda: quick(LINKED, {node: TRUTH[node] for node in HUBS}),
    "future": lambda: nw.classify(*tables(), positive="yes"),
    "rare": lambda: nw.classify(LINKED, some_labels(RARE, 150)),
    "ranking": lambda: nw.classify(LINKED, LABELS, positive="fraud"),
    "chance": lambda: quick(LINKED, some_labels(RARE, 150), positive="fraud"),
    "untested": lambda: quick(TINY, {"a": "red", "c": "blue"}, positive="red"),
    "positives": lambda: quick(LINKED, list(range(0, 180, 3))),
    "random positives": lambda: quick(LINKED, list(range(60))),
    "tags": lambda: nw.classify(LINKED, {node: [name, "x"][: 1 + node % 2] for node, name in LABELS.items()}),
    "numbers": lambda: nw.regress(LINKED, some_labels(TRUTH + NOISE / 4, 150)),
    "noise": lambda: nw.regress(LINKED, some_labels(NOISE, 60)),
    "outlier": lambda: nw.regress(LINKED, some_labels(NOISE, 60) | {0: 999.5}),
    "two numbers": lambda: nw.regress(TINY, {"a": 1.5, "c": 20.25}),
}


@cache
def case(name):
    return CASES[name]()


@cache
def first_screen(name):
    return answer_page(case(name), account_of(case(name)), Estimate.of(case(name)))


HEADLINES = {
    "predictions should be right": {"good", "hubs"},
    "no better than always answering the commonest class": {"useless", "rare", "unreached"},
    "no better than always answering the mean": {"noise", "outlier"},
    "Every node has a label": {"all known"},
    "Every label is red": {"one class"},
    "may come from a leak": {"leak", "leaky ranking"},
    "flagged as": {"ranking", "untested", "positives", "future"},
    "is no better than chance": {"chance", "random positives"},
    "should have an F1": {"tags"},
    "should be off by": {"numbers"},
    "too few labels to tell": {"two numbers"},
}


@pytest.mark.parametrize("words", HEADLINES)
def test_each_headline_is_chosen_only_where_it_is_true(words):
    assert {name for name in CASES if words in first_screen(name).headline} == HEADLINES[words]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("leak", "Likely leak"),
        ("hubs", "no random sample"),
        ("future", "may have seen the future"),
        ("rare", "No node was predicted as fraud"),
        ("unreached", "Nothing is known about 3 nodes"),
        ("unreached", "0 of 5 predictions can be accepted"),
        ("outlier", "is most of the variance"),
        ("two numbers", "too few to show"),
    ],
)
def test_the_terminals_warnings_are_on_the_first_screen(name, words):
    (line,) = (line for line in str(case(name)).splitlines() if words in line)
    assert line in first_screen(name).warnings
    assert first_screen("good").warnings == first_screen("numbers").warnings == []


def curve(before, gain):
    return Curve({75: Score(before, 0, 1), 150: Score(0.8, 0, 1)}, gain, margin=0.02)


@pytest.mark.parametrize(
    ("name", "learning", "wrong", "expected"),
    [
        ("good", curve(0.8, 0.0), 0, "These labels are enough: half of them did about as well."),
        ("good", curve(0.8, 0.0), 1, "as well. Also check the 1 given label that looks wrong."),
        ("good", curve(0.8, 0.0), 9, "Check the 9 given labels that look wrong, then run again."),
        (
            "good",
            curve(0.5, 0.2),
            0,
            "Label more: the last doubling of the labels took the accuracy from 50%",
        ),
        ("good", curve(0.99, 0.2), 0, "brought no clear gain. “nodewise suggest” picks"),
        ("good", None, 0, "Label more only if this is not good enough. "),
        ("useless", curve(0.3, 0.0), 0, "More labels have not helped"),
        ("useless", curve(0.3, 0.03), 0, "Label more before you act"),
        ("noise", curve(0.0, 0.0), 0, "Label more before you act"),
        ("all known", None, 0, "Nothing is left to label"),
        ("all known", None, 2, "Check the 2 given labels that look wrong."),
        ("one class", None, 0, "Label some nodes that differ"),
        ("leak", curve(0.8, 0.0), 0, "Check whether outcome"),
        ("future", curve(0.8, 0.0), 0, "again with time="),
        ("hubs", curve(0.8, 0.0), 0, "Label a random sample"),
        ("positives", None, 0, "Check the top of the ranking"),
        ("random positives", None, 0, "Do not act on this ranking"),
    ],
)
def test_what_to_do_next(name, learning, wrong, expected):
    assert expected in next_step(case(name), Estimate.of(case(name)), learning, wrong)


@pytest.mark.parametrize("most_labels", [5000, 10])
def test_a_curve_rises_while_labels_are_scarce_and_then_levels(monkeypatch, most_labels):
    monkeypatch.setattr("nodewise.insight.curve._MOST_LABELS", most_labels)

    def of(count, **options):
        adjacency, _, truth = planted(900, **options)
        return curve_of(quick(nw.Network(adjacency), some_labels(truth, count)))

    scarce, plenty = of(400, alike=0.65), of(400, alike=0.95)
    assert (scarce.is_rising, scarce.is_level, plenty.is_rising, plenty.is_level) == (
        True,
        False,
        False,
        True,
    )
    assert not of(45, classes=30, alike=0.95).is_level, "some classes have yet to turn up"


def test_the_expected_precision_is_that_of_the_delivered_list():
    prediction = case("ranking")
    ranking, delivered = prediction.ranking, prediction.to_frame().query("source != 'given'")
    is_fraud, flagged = TRUTH[delivered["id"]] == 0, (delivered["label"] == "fraud").to_numpy()
    assert ranking.expected_at[100] == pytest.approx(is_fraud[:100].mean(), abs=0.08)
    assert ranking.expected_of_flagged == pytest.approx(is_fraud[flagged].mean(), abs=0.08)
    assert ranking.expectation in str(prediction)
    assert f"{ranking.expected_at[100]:.0%} of the first 100" in first_screen("ranking").lead
    for name in ("chance", "untested", "positives", "future"):
        assert "Expected" not in first_screen(name).lead + str(case(name))


def test_found_goes_by_the_rule_that_flags():
    weak, _, truth = planted(900, alike=0.5)
    prediction = quick(nw.Network(weak), some_labels(NAMES[truth], 400), positive="fraud")
    tried, fraud = prediction.assessment, prediction.question.positive
    chances = tried.probabilities[tried.labels.codes == fraud]
    flagged = (chances[:, fraud] >= prediction.ranking.threshold) | (chances.argmax(axis=1) == fraud)
    assert flagged.sum() > np.sum(chances.argmax(axis=1) == fraud)
    assert (tried.recall["fraud"], tried.confusion[fraud, fraud]) == (flagged.mean(), flagged.sum())


def panels(page):
    return {panel.title: panel for section in page.sections for panel in section.panels}


def test_a_ranking_by_chance_names_nobody():
    assert "The top of the ranking" not in panels(prediction_page(case("chance")))
    assert np.mean(case("chance").labels[case("chance").sources != "given"] == "fraud") < 0.02
    assert "The top of the ranking" in panels(prediction_page(case("positives")))


def test_a_second_figure_for_the_model_is_explained():
    def on_signal(prediction):
        return next(part.lead for part in prediction_page(prediction).sections if "predicts" in part.title)

    assert "at the top is of ctk-a" in on_signal(case("good"))
    assert "at the top" not in on_signal(case("numbers"))
    doubted = replace(case("numbers"), assessment=replace(case("numbers").assessment, at_risk=0.5))
    assert "here is measured on the labelled nodes" in on_signal(doubted)


def test_the_score_on_test_labels_stands_beside_the_estimate():
    unseen = {node: NAMES[TRUTH[node]] for node in range(900) if node not in LABELS}
    edges = pd.DataFrame(np.transpose(ADJACENCY.nonzero()), columns=["source", "target"])
    prediction = quick(*nw.read(edges, labels=LABELS, test=unseen))
    right = np.mean(pd.Series(prediction.labels, prediction.network.ids)[list(unseen)] == pd.Series(unseen))
    page = answer_page(prediction, account_of(prediction), Estimate.of(prediction))
    assert page.figures[0] == (f"{right:.0%}", "accuracy on 750 test labels")
    assert "test" not in str(first_screen("good").figures)


def test_a_report_names_its_files_and_draws_no_network_without_links(tmp_path):
    table = (
        pd.DataFrame(FEATURES[:90]).add_prefix("x").assign(kind=np.where(NOISE < 0, NAMES[TRUTH], "")[:90])
    )
    table.to_csv(tmp_path / "people.csv", index_label="id")
    data = nw.read(tmp_path / "people.csv", target="kind")
    for page in (prediction_page(nw.classify(*data)), diagnosis_page(nw.diagnose(*data))):
        assert page.inputs == ("people.csv",)
        assert not [title for title in panels(page) if "network" in title or "It is" in title]
    assert first_screen("good").inputs == ()


@pytest.mark.parametrize(
    ("name", "headline"),
    [
        ("leak", "The features' signal may come from a leak"),
        ("numbers", "The links carry the signal"),
        ("noise", "It is too early to tell what predicts the numbers"),
        ("useless", "Neither the links nor the features predict the classes"),
    ],
)
def test_the_headline_of_a_diagnosis(name, headline):
    found = case(name)
    page = diagnosis_page(nw.diagnose(found.network, found.given, permutations=1, prediction=found))
    assert (page.headline, page.warnings) == (headline, found.warnings)


@pytest.mark.parametrize(
    ("edges", "lone", "start"),
    [
        (["ab", "bc"], "", "connected"),
        (["ab", "bc"], "z", "mostly connected"),
        (["ab", "bc", "ca"], "defghijklmnop", "fragmented"),
        (["ab"], "xyz", "sparse and fragmented"),
        (["ab", "bc", "ca"], "", "small-world"),
    ],
)
def test_only_a_network_in_one_part_is_called_connected(edges, lone, start):
    assert nw.diagnose(from_edges(edges, lone)).profile.group_name.startswith(start)
