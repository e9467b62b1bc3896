"""Tags, against hidden ones and scikit-learn's measures."""

import pickle

import numpy as np
import pandas as pd
import pytest
from graphs import planted
from sklearn.metrics import average_precision_score, f1_score
from sklearn.preprocessing import MultiLabelBinarizer

import nodewise as nw

NODES, GIVEN = 900, 300
ADJACENCY, FEATURES, COMMUNITY = planted(NODES)
TAGS = np.array(["art", "bikes", "chess", "dice"])
TRUTH = np.c_[
    COMMUNITY == 0, COMMUNITY == 1, FEATURES[:, 3] > 0.5, np.random.default_rng(1).random(NODES) < 0.2
]


def as_lists(members, tags=TAGS):
    return {node: tags[row].tolist() for node, row in enumerate(members)}


@pytest.fixture(scope="module")
def network():
    return nw.Network(ADJACENCY, FEATURES)


@pytest.fixture(scope="module")
def prediction(network):
    return nw.classify(network, as_lists(TRUTH[:GIVEN]))


def test_the_estimates_match_the_hidden_tags(prediction):
    chosen = MultiLabelBinarizer(classes=TAGS).fit_transform(prediction.labels)
    assert np.array_equal(chosen[:GIVEN], TRUTH[:GIVEN])
    reached = f1_score(TRUTH[GIVEN:], chosen[GIVEN:], average="micro")
    assert reached > 0.75
    assert prediction.assessment.f1 == pytest.approx(reached, abs=0.04)
    assert prediction.probabilities[GIVEN:].mean(axis=0) == pytest.approx(TRUTH.mean(axis=0), abs=0.05)


def test_the_figures_by_tag_are_scikit_learns(prediction):
    held_out = prediction.assessment
    truth, table = held_out.labels.values, held_out.by_tag.sort_values("tag")
    assert list(table["f1"]) == pytest.approx(
        f1_score(truth, held_out.chosen(held_out.answers), average=None)
    )
    assert list(table["average_precision"]) == pytest.approx(
        average_precision_score(truth, held_out.answers, average=None), abs=1e-3
    )
    assert list(table["chance_f1"]) == pytest.approx(f1_score(truth, np.ones_like(truth), average=None))


def test_it_says_when_nothing_was_learnt(network):
    noise = np.random.default_rng(2).random((GIVEN, 4)) < [0.5, 0.3, 0.2, 0.1]
    assert "no better than" in str(nw.classify(network, as_lists(noise)))


def test_four_labels_prove_little(network):
    assert nw.classify(network, {node: ["art"] for node in range(4)}).assessment.interval[0] < 0.7


def test_lists_sets_and_joined_text_agree(network):
    lists = {node: tags for node, tags in as_lists(TRUTH[:60]).items() if tags}
    expected = nw.classify(network, lists).to_frame()
    for form in (set, ";".join):
        labels = pd.Series({node: form(tags) for node, tags in lists.items()})
        assert nw.classify(network, labels).to_frame().equals(expected)


def test_tuples_are_tags_unless_vouched_for_as_classes(network):
    labels = {0: (1, 2), 1: (2, 3), 3: (1, 2)}
    assert list(nw.classify(network, labels).classes) == [1, 2, 3]
    table = nw.classify(network, nw.GivenLabels(labels, as_classes=True)).to_frame()
    assert set(table["label"]) == {(1, 2), (2, 3)}


def test_candidates_bring_back_tags_that_were_left_out(network):
    known, left_out = TRUTH[:GIVEN].copy(), np.arange(0, 60, 3)
    known[left_out, 0] = False
    ranked = nw.classify(network, as_lists(known)).candidates("art", n=NODES)
    assert set(ranked["id"]) == set(range(NODES)) - set(np.flatnonzero(known[:, 0]))
    assert ranked["probability"].is_monotonic_decreasing
    labelled = ranked[ranked["id"] < GIVEN]
    assert average_precision_score(labelled["id"].isin(left_out), labelled["probability"]) > 0.7


def test_with_many_tags_the_table_has_the_likeliest_few(network):
    tags = np.array([f"term {at:02}" for at in range(42)])
    members = (np.arange(42) % 3 == COMMUNITY[:90, None]) & (np.random.default_rng(0).random((90, 42)) < 0.4)
    prediction = nw.classify(network, as_lists(members, tags))
    row = prediction.to_frame().iloc[-1]
    assert not row.index.str.startswith("p_").any()
    assert [row[f"confidence_{place}"] for place in range(1, 6)] == sorted(prediction.probabilities[-1])[
        :-6:-1
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"method": "ctk-a"}, "classes only"), ({"coverage": 0.9}, "one a node"), ({"order": TAGS}, "are tags")],
)
def test_what_is_for_classes_says_so(network, options, cause):
    with pytest.raises(nw.InputError, match=cause):
        nw.classify(network, as_lists(TRUTH[:20]), **options)


@pytest.mark.parametrize(
    ("labels", "remedy"),
    [
        (pd.Series(["art", "chess", "art"], [0, 0, 1]), "list for each node"),
        (pd.DataFrame(TRUTH[:20]), "nodewise.read"),
        ({0: {"tag": "art"}}, "not a dict"),
    ],
)
def test_other_shapes_get_a_remedy(network, labels, remedy):
    with pytest.raises(nw.InputError, match=remedy):
        nw.classify(network, labels)


def test_a_prediction_can_be_pickled(prediction):
    copy = pickle.loads(pickle.dumps(prediction))
    assert copy.to_frame().equals(prediction.to_frame())
    assert copy.candidates().equals(prediction.candidates())
