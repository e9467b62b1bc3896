import itertools

import numpy as np
import pytest
import scipy.sparse as sp
from graphs import planted, real_data, some_labels
from hypothesis import given
from hypothesis import strategies as st

import nodewise as nw
from nodewise.compute.graph.beliefs import Edges, propagate_beliefs
from nodewise.data import Labels
from nodewise.methods import BeliefPropagation
from nodewise.methods.published.collective.affinity import class_prior, learn_affinity


def scores(method, network, labels):
    known = Labels.of(network, labels)
    return next(method.score(network, known, method.grid(network, known)[:1], None, 0))


def enumerated_marginals(potentials, edges):
    """Sums over every joint assignment. ``edges`` holds (first, second, ψ)."""
    count, classes = potentials.shape
    states = np.array(list(itertools.product(range(classes), repeat=count)))
    weight = potentials[np.arange(count), states].prod(axis=1)
    for first, second, psi in edges:
        weight *= psi[states[:, first], states[:, second]]
    return np.array([np.bincount(column, weight, classes) for column in states.T]) / weight.sum()


@given(st.integers(3, 7), st.integers(2, 3), st.booleans(), st.integers(0, 999))
def test_exact_on_trees(count, classes, weighted, seed):
    rng = np.random.default_rng(seed)
    children = np.arange(1, count)
    parents = rng.integers(children)
    weights = rng.uniform(0.2, 3, count - 1) if weighted else np.ones(count - 1)
    network = nw.Network(sp.coo_array((weights, (parents, children)), shape=(count, count)))
    psi = rng.uniform(0.05, 2, (classes, classes))
    psi = (psi + psi.T) / (2 * psi.mean())
    labels = dict(zip(rng.permutation(count)[:classes].tolist(), range(classes), strict=True))

    potentials = np.tile(class_prior(Labels.of(network, labels)), (count, 1))
    potentials[list(labels)] = np.eye(classes)
    saturated = weights / (weights.mean() + weights)
    tables = [1 + share * (psi - 1) for share in saturated / saturated.max()]
    expected = enumerated_marginals(potentials, zip(parents, children, tables, strict=True))
    found = scores(BeliefPropagation(affinity=psi, tolerance=1e-6), network, labels)
    np.testing.assert_allclose(found, expected, atol=2e-5)


def test_the_short_form_for_many_classes_equals_the_full_one():
    adjacency, _, truth = planted(nodes=600, classes=60)
    network = nw.Network(adjacency)
    affinity = learn_affinity(network, Labels.of(network, some_labels(truth, 400)))
    full = np.diag(affinity.shift[0]) + affinity.shift[1]
    potentials = np.random.default_rng(0).standard_normal((600, len(full)), np.float32)
    options = {"balance": True, "damping": 0.2, "tolerance": 0, "max_rounds": 3}
    short, long = (
        propagate_beliefs(Edges.of(network.links), potentials, 0.5 * shift, **options).values
        for shift in (affinity.shift, full)
    )
    np.testing.assert_allclose(short, long, atol=1e-4)
    np.testing.assert_allclose(affinity.lift(short), short @ (1 + full), rtol=1e-3)


@pytest.mark.parametrize("alike", [0.05, 0.8])
def test_affinity_recovers_the_generators(alike):
    adjacency, _, truth = planted(nodes=3000, alike=alike)
    network = nw.Network(adjacency)
    psi = 1 + learn_affinity(network, Labels.of(network, some_labels(truth, 1500))).shift
    np.testing.assert_allclose(psi, 3 * np.where(np.eye(3), alike, (1 - alike) / 2), atol=0.15)


def test_one_class_does_not_flood_a_dense_graph():
    adjacency, _, truth = planted(nodes=3000, degree=30, alike=0.6)
    found = scores(BeliefPropagation(), nw.Network(adjacency), some_labels(truth, 12))
    assert np.mean(found.argmax(axis=1) == truth) > 0.95


@pytest.mark.filterwarnings("error")
def test_settles_around_a_giant_hub():
    leaves = np.arange(1, 20_000)
    star = nw.Network(sp.coo_array((leaves > 0, (0 * leaves, leaves)), shape=(20_000, 20_000)))
    found = scores(BeliefPropagation(), star, {leaf: leaf % 3 > 0 for leaf in range(1, 200)})
    np.testing.assert_allclose(found[200:], np.tile(found[200], (19_800, 1)), atol=1e-5)


def test_threads_do_not_change_the_result(monkeypatch):
    adjacency, _, truth = planted(nodes=18_000, degree=12)
    results = []
    for threads in "13":
        monkeypatch.setenv("NODEWISE_THREADS", threads)
        results.append(scores(BeliefPropagation(), nw.Network(adjacency), some_labels(truth, 900)))
    np.testing.assert_array_equal(*results)


def test_says_when_it_has_not_settled():
    adjacency, _, truth = planted()
    with pytest.warns(nw.ConvergenceWarning, match="after 2 rounds"):
        scores(BeliefPropagation(max_rounds=2), nw.Network(adjacency), some_labels(truth, 12))


@pytest.mark.parametrize(
    "options",
    [{"strength": 2}, {"damping": 1}, {"affinity": [[1, 2], [3, 1]]}, {"affinity": np.ones((3, 3))}],
)
def test_bad_parameters(options):
    with pytest.raises(nw.InputError, match=next(iter(options))):
        scores(BeliefPropagation(**options), nw.Network(np.ones((3, 3))), {0: "a", 1: "b"})


@pytest.mark.parametrize(("method", "papers_error"), [("ica", 0.768), ("lbp", 0.803)])
def test_five_points_below_the_papers_error_on_yeast(method, papers_error):
    network, labels = nw.read(real_data("selection/Yeast.paj"), target="PIN_class")
    study = nw.simulate(network.bare, labels, "random", method, 0.2, repeats=2, draws=1)
    assert study.curves()["error"].item() < papers_error - 0.05
