from collections import Counter

import numpy as np
import pytest
import scipy.sparse as sp
from graphs import from_edges, planted
from hypothesis import given
from hypothesis import strategies as st

from nodewise import InputError, Network
from nodewise.data import Labels
from nodewise.strategies import Neighbours, Ranked, Request
from nodewise.strategies.registry import PAPER_STRATEGIES, resolve_strategy

STAR = from_edges([("hub", leaf) for leaf in "abcde"], lone=["z"])


def request(network, count, labelled=(), seed=0, candidates=None):
    labels = Labels.of(network, dict.fromkeys(labelled, "x"))
    pool = np.arange(len(network)) if candidates is None else candidates
    return Request(count, np.setdiff1d(pool, labels.nodes), labels, seed)


def chosen(name, network, count, **options):
    picks = resolve_strategy(name).choose(network, request(network, count, **options))
    return network.ids[picks.nodes].tolist()


def test_there_are_29():
    assert len({resolve_strategy(name) for name in PAPER_STRATEGIES}) == 29


@given(st.integers(2, 30), st.floats(0, 0.4), st.booleans(), st.floats(0, 1), st.integers(0, 999))
def test_every_strategy_returns_the_count_asked_for(nodes, density, directed, share, seed):
    rng = np.random.default_rng(seed)
    network = Network(sp.random_array((nodes, nodes), density=density, rng=rng), directed=directed)
    order = rng.permutation(nodes)
    labelled, candidates = order[: nodes // 4], order[nodes // 3 :]
    asked = request(network, max(1, int(share * len(candidates))), labelled, seed, candidates)
    for name in PAPER_STRATEGIES:
        picks = resolve_strategy(name).choose(network, asked)
        assert len(set(picks.nodes)) == len(picks.nodes) == len(picks.reasons) == asked.count
        assert set(picks.nodes) <= set(candidates)
        assert picks.nodes.tolist() == resolve_strategy(name).choose(network, asked).nodes.tolist()


def test_top_and_bottom_follow_direction():
    network = from_edges([("a", "sink"), ("b", "sink"), ("a", "b")], directed=True)
    assert chosen("top-indegree", network, 3) == ["sink", "b", "a"]
    assert chosen("top-outdegree", network, 3) == chosen("bottom-indegree", network, 3) == ["a", "b", "sink"]


@pytest.mark.parametrize("name", ["top-indegree", "top-pagerank", "top-authority"])
def test_the_seed_breaks_ties(name):
    seconds = Counter(chosen(name, STAR, 1, labelled=["hub"], seed=seed)[0] for seed in range(200))
    assert set(seconds) == set("abcde")
    assert min(seconds.values()) > 20


def test_a_neighbour_is_drawn_uniformly():
    firsts = Counter(chosen("top-indegree-neighbour", STAR, 1, seed=seed)[0] for seed in range(200))
    assert set(firsts) == set("abcde")
    assert min(firsts.values()) > 20


def test_shrinkage_counts_lone_nodes_and_repeats():
    # The lone node draws nobody, and three leaves all draw the hub.
    assert Neighbours("indegree", top=False).kept_share(STAR, request(STAR, 4)) == 1 / 4


def test_reasons_name_the_ranked_node():
    picks = Neighbours("betweenness").choose(STAR, request(STAR, 7))
    assert picks.reasons[0] == "linked to hub, number 1 by highest betweenness"
    assert STAR.ids[picks.nodes[-1]] == "z"
    assert "ran out" in picks.reasons[-1]


@pytest.mark.parametrize("name", ["random", "top-pagerank", "bottom-clustering-neighbour"])
def test_a_second_batch_continues_the_first(name):
    network = Network(planted()[0])
    first = chosen(name, network, 20)
    assert first + chosen(name, network, 20, labelled=first) == chosen(name, network, 40)


def test_misspelt_names():
    with pytest.raises(InputError, match="top-pagerank-neighbour"):
        resolve_strategy("top-pagerank-neighbor")
    with pytest.raises(InputError, match="betweenness"):
        Ranked("betweeness")
