"""Classes on a scale, and a plain list of positive ids."""

import pickle

import numpy as np
import pandas as pd
import pytest
from graphs import planted
from sklearn.metrics import roc_auc_score

import nodewise as nw

ADJACENCY, FEATURES, TRUTH = planted(900, alike=0.6)
STEPS = np.array(["low", "medium", "high"])
LABELS = dict(enumerate(STEPS[TRUTH[:200]]))


@pytest.fixture(scope="module")
def network():
    return nw.Network(ADJACENCY, FEATURES)


def test_sets_on_a_scale_have_no_gaps(network):
    assert "high | low" in set(nw.classify(network, LABELS, coverage=0.9).to_frame()["set"])
    prediction = nw.classify(network, LABELS, coverage=0.9, order=STEPS)
    table = prediction.to_frame()
    assert list(table)[-3:] == ["p_low", "p_medium", "p_high"]
    assert list(prediction.assessment.recall) == list(STEPS)
    assert all(members in "low | medium | high" for members in table["set"])
    assert np.mean([step in members for step, members in zip(STEPS[TRUTH], table["set"], strict=True)]) > 0.88
    assert pickle.loads(pickle.dumps(prediction)).to_frame().equals(table)


@pytest.mark.parametrize(
    ("order", "classes"),
    [("Low, Medium, High,", list(STEPS)), ('low,medium,high, "over 1,000"', [*STEPS, "over 1,000"])],
)
def test_an_order_as_typed(network, order, classes):
    assert list(nw.classify(network, LABELS, order=order).classes) == classes


@pytest.mark.parametrize(
    ("order", "cause"), [("low,high", "lacks 'medium'"), ("low,medium,high,LOW", "twice")]
)
def test_an_order_names_every_class_once(network, order, cause):
    with pytest.raises(nw.InputError, match=cause):
        nw.classify(network, LABELS, order=order)


@pytest.mark.parametrize("form", [list, set, np.array, pd.array, lambda ids: dict.fromkeys(ids).keys()])
def test_a_list_of_ids_ranks_the_rest(network, form, caplog):
    table = nw.classify(network, form([*range(0, 120, 3), 5000])).to_frame()
    assert "skipped 1 of 41" in caplog.text
    assert set(table["id"][-40:]) == set(range(0, 120, 3))
    assert roc_auc_score(TRUTH[table["id"][:-40]] == 0, -np.arange(860)) > 0.75


def test_a_list_of_mostly_unknown_ids_is_refused(network):
    with pytest.raises(nw.InputError, match="2 of 3 labelled ids are not in the network"):
        nw.classify(network, [0, 5000, 5001])
