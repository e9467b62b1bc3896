"""Every command on numbers and on tags."""

import numpy as np
import pandas as pd
import pytest
from graphs import planted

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
    assert found["likelier"].to_dict() == pytest.approx({3: clean[3], 8: clean[8]}, abs=6)


def test_an_audit_names_the_tag_that_does_not_belong(world):
    network, labels = world
    first = nw.audit(network, labels["tags"] | {3: [*labels["tags"][3], "green"]}).iloc[0]
    assert (first["id"], first["tag"]) == (3, "green")
    assert first["likelier"].split(";") == sorted(labels["tags"][3])
