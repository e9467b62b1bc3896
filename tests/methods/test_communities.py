"""The expert on communities speaks where a network falls into sharp groups, and only there."""

import numpy as np
import pytest

import nodewise as nw
from nodewise.data import Labels
from nodewise.methods.auto.masked_target import MaskedTarget
from nodewise.methods.auto.method import Auto

TRUTH = (np.arange(400) % 4 == 0).astype(int)
LABELS = {node: TRUTH[node] for node in (0, 1, 2, 3, 5, 6, 7, 9, 10, 11)}
"""Only one is of the small class, so no fold can show that the links tell."""


def friendships(across):
    rng = np.random.default_rng(0)
    outgoing = rng.lognormal(0, 0.7, 400)
    chances = 0.06 * np.outer(outgoing, outgoing) * np.where(TRUTH[:, None] == TRUTH, 1, across)
    return nw.Network(np.triu(rng.random((400, 400)) < chances, 1))


def opinion(network):
    labels, nodes = Labels.of(network, LABELS), np.arange(400)
    fitted = Auto().fit(network, labels, 0)
    asked = MaskedTarget(labels, np.zeros((10, 1), bool), nodes, 0 * nodes)
    names = [expert.name for expert in fitted.panel.experts]
    return fitted.opinions(network, asked)[names.index("communities")]


def test_one_label_is_enough_for_a_sharp_community():
    network = friendships(across=0.02)
    assert (opinion(network).argmax(axis=1) == TRUTH).mean() > 0.98
    assert (nw.classify(network, LABELS).labels == TRUTH).mean() > 0.95


def test_it_is_silent_on_a_random_graph():
    assert np.abs(opinion(friendships(across=1))).max() == pytest.approx(0, abs=0.01)
