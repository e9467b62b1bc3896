import numpy as np
import pytest
import scipy.sparse as sp
from graphs import from_edges, planted, some_labels
from scipy.optimize import minimize
from scipy.special import log_softmax

import nodewise as nw
from nodewise.compute import memory
from nodewise.data import Labels
from nodewise.methods.auto import evidence, method, process, stack
from nodewise.methods.auto.attribution import column_effects
from nodewise.methods.auto.boosting import boost
from nodewise.methods.auto.trials import Trials
from nodewise.views.kernels import DenseView, gram


def accuracy(network, truth, count, **options):
    labels = some_labels(truth, count)
    unseen = np.setdiff1d(np.arange(len(truth)), list(labels))
    return np.mean(nw.classify(network, labels, **options).labels[unseen] == truth[unseen])


@pytest.fixture(scope="module")
def wordy():
    adjacency, numbers, truth = planted(nodes=150)
    words = np.random.default_rng(0).random((150, 90)) < np.eye(3)[truth].repeat(30, 1) * 0.1 + 0.05
    network = nw.Network(adjacency, sp.hstack([sp.csr_array(numbers), sp.csr_array(words)]))
    labels = Labels.of(network, some_labels(truth, 60))
    return network, Trials.of_folds(labels, np.arange(60)[:, None] % 4 == np.arange(-1, 3))


@pytest.mark.parametrize("form", ["block updates", "one solve a trial", "primal"])
def test_the_process_equals_a_dense_solve_without_the_hidden_labels(wordy, form, monkeypatch):
    network, trials = wordy
    views, labels = method.all_views(network), trials.labels
    if form == "primal":
        monkeypatch.setattr(process, "MOST_LABELS_IN_DUAL", 0)
        views = [view for view in views if isinstance(view, DenseView)]
    weights = np.random.default_rng(0).uniform(0.05, 0.5, (1, len(views) + 1))
    solution = process.solve(
        network, views, weights.repeat(4 if form == "one solve a trial" else 1, 0), trials
    )
    scores = solution.scores(network, views, labels.nodes)
    kernel = 1 + sum(
        w * gram(v.coordinates(network, np.arange(150))) for v, w in zip(views, weights[0], strict=False)
    )
    for trial, hidden in enumerate(trials.hidden.T):
        seen, prior = labels[~hidden], trials.priors[trial]
        covariance = kernel[np.ix_(seen.nodes, seen.nodes)] + (weights[0, -1] + 1e-3) * np.eye(len(seen))
        exact = prior + kernel[:, seen.nodes] @ np.linalg.solve(covariance, np.eye(3)[seen.codes] - prior)
        np.testing.assert_allclose(scores[:, trial], exact, atol=5e-3)


def test_column_effects_add_up_to_the_difference_between_two_nodes(wordy):
    network, trials = wordy
    views = [v for v in method.all_views(network) if v.family != "links" and "curved" not in v.name]
    views = [v for v in views if not (getattr(v, "recipe", None) and v.recipe.unit)]
    solution = process.solve(network, views, np.full((1, len(views) + 1), 0.2), trials)
    scores = solution.scores(network, views, trials.labels.nodes)[:, 0]
    first, second = (
        np.sum(column_effects(network, trials.labels, views, solution, n), axis=(0, 1)) for n in (4, 77)
    )
    np.testing.assert_allclose(first - second, scores[4] - scores[77], atol=1e-3)


def test_view_weights_reach_the_optimum_of_a_general_optimiser(wordy):
    network, labels = wordy[0], wordy[1].labels
    kernels = np.array([gram(view.coordinates(network, labels.nodes)) for view in method.all_views(network)])
    prior = np.full(len(kernels) + 1, 0.1)
    targets = np.eye(3)[labels.codes] - labels.frequencies
    targets *= np.sqrt(2 * 60 / np.square(targets).sum())

    def cost(logs):
        covariance = 1 + np.tensordot(np.exp(logs[:-1]), kernels, 1) + (np.exp(logs[-1]) + 1e-3) * np.eye(60)
        fit = np.vdot(targets, np.linalg.solve(covariance, targets)) / 2 + np.linalg.slogdet(covariance)[1]
        return fit + np.square((logs - np.log(prior)) / 1.5).sum() / 2

    best = minimize(cost, np.log(prior)).fun
    assert (
        cost(np.log(evidence.fit_weights(kernels, labels.codes, prior, np.zeros((60, 1), bool))[0]))
        < best + 0.3
        < cost(np.log(prior))
    )


def test_the_stack_equals_a_general_optimiser_with_and_without_a_fold():
    rng, names = np.random.default_rng(0), ["process", "votes", "smoothing"]
    opinions, folds = rng.standard_normal((400, 4, 3)), 1 + np.arange(400) % 10
    codes = (opinions @ [1, -0.5, 0] + rng.gumbel(size=(400, 4))).argmax(axis=1)
    mean, precision = stack._prior(names, 4)

    def cost(weights, rows):
        fit = log_softmax(opinions[rows] @ weights, axis=1)[np.arange(rows.sum()), codes[rows]].sum()
        return (weights - mean) @ precision @ (weights - mean) / 2 - fit

    found, caution = stack.fit_stack(names, opinions, codes, folds)
    assert stack.fit_stack(names, opinions[:20], codes[:20], folds[:20])[1] < caution < 1
    for fold in (0, 3):
        np.testing.assert_allclose(found[fold], minimize(cost, mean, folds != fold).x, atol=0.01)


def test_trees_find_an_interaction_and_leave_noise_alone():
    rng = np.random.default_rng(0)
    values, flat = rng.standard_normal((1200, 4), np.float32), np.zeros((600, 2), np.float32)
    codes = ((values[:, 0] > 0.3) ^ (values[:, 1] > -0.3)).astype(int)
    forest, _ = boost(values[:600], flat, codes[:600], 0)
    assert np.mean(forest(values[600:]).argmax(axis=1) == codes[600:]) > 0.9
    assert boost(values[:600], flat, rng.permutation(codes[:600]), 0)[0] is None


def test_a_hidden_label_has_no_say_in_its_own_answer():
    adjacency, features, _ = planted(nodes=600)
    network, gaps = nw.Network(adjacency, features), []
    for seed in range(8):
        noise = np.random.default_rng([seed, 9]).integers(2, size=600)
        gaps.append(nw.classify(network, some_labels(noise, 300, seed)).assessment.hits.mean() - 0.5)
    # A model that saw its own labels would be right nearly every time. Chance patterns add a few points.
    assert np.mean(gaps) < 0.06


def test_it_finds_which_source_matters():
    adjacency, features, truth = planted(nodes=900, signal=0, alike=0.9)
    assert accuracy(nw.Network(adjacency, features), truth, 60) > 0.95
    adjacency, features, truth = planted(nodes=900, signal=3.5, alike=1 / 3)
    assert accuracy(nw.Network(adjacency, features), truth, 60) > 0.95


@pytest.mark.parametrize("classes", [2, 3])
def test_it_finds_that_linked_nodes_differ(classes):
    adjacency, _, truth = planted(nodes=900, classes=classes, alike=0.0, degree=16)
    assert accuracy(nw.Network(adjacency), truth, 60) > 0.9


def test_it_uses_direction():
    # Followers and stars have the same degree, and each kind links to both. Only direction differs.
    rng, truth = np.random.default_rng(3), np.arange(600) % 2
    ends = rng.integers(600, size=(2, 3000))
    ends = np.where(truth[ends[0]] > truth[ends[1]], ends[::-1], ends)
    arcs = sp.coo_array((np.ones(3000), tuple(ends)), shape=(600, 600))
    assert accuracy(nw.Network(arcs, directed=True), truth, 120) > 0.85
    assert accuracy(nw.Network(arcs), truth, 120) < 0.6


def test_with_too_few_labels_strong_links_win():
    network = from_edges([("a", "m", 9), ("m", "b", 1), ("b", "n", 9), ("n", "a", 1)])
    assert list(nw.classify(network, {"a": "red", "b": "blue"}).labels) == ["red", "red", "blue", "blue"]
    path = nw.Network(sp.eye_array(10, k=1))
    assert list(nw.classify(path, {0: "left", 9: "right"}).labels) == ["left"] * 5 + ["right"] * 5


def test_many_classes():
    adjacency, _, truth = planted(nodes=3000, classes=300, degree=8, alike=0.9)
    prediction = nw.classify(nw.Network(adjacency), dict(enumerate(truth[:600])))
    assert np.mean(prediction.labels == truth) > 0.9
    assert list(prediction.to_frame())[4:] == ["label_2", "confidence_2", "label_3", "confidence_3"]


def test_a_network_too_large_for_ten_folds_at_once(monkeypatch):
    adjacency, features, truth = planted(nodes=600)
    network, labels = nw.Network(adjacency, features), some_labels(truth, 300)
    monkeypatch.setattr(method, "_ENTRIES_A_BLOCK", 1)
    prediction = nw.classify(network, labels)
    assert len(prediction.assessment.labels) == 100
    audited = nw.audit(network, labels, prediction=prediction)
    assert len(audited) == 300
    assert np.mean(audited.p_label > audited.p_likelier) > 0.9


def test_a_job_that_cannot_fit_is_refused_with_its_size(monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 1e9)
    with pytest.raises(nw.InputError, match=r"1,000 classes needs about \d+\.\d GB"):
        nw.classify(nw.Network(sp.eye_array(100_000, k=1)), {node: node for node in range(1000)})


def test_labels_travel_far_where_the_world_is_not_small():
    truth = np.arange(4000) // 500 % 2
    assert accuracy(nw.Network(sp.eye_array(4000, k=1)), truth, 80) > 0.85


def test_the_estimate_allows_for_classes_not_yet_seen():
    adjacency, _, truth = planted(nodes=800, classes=200, alike=0.9)
    prediction = nw.classify(nw.Network(adjacency), some_labels(truth, 200))
    right = (prediction.labels == truth)[prediction.sources != "given"]
    assert abs(prediction.estimated_accuracy - right.mean()) < 0.1


def test_classes_in_the_middle_of_one_column_are_found_from_a_label_each():
    truth = np.arange(600) % 6
    column = truth + 0.1 * np.random.default_rng(0).standard_normal(600)
    prediction = nw.classify(nw.Network(sp.csr_array((600, 600)), column[:, None]), dict(enumerate(range(6))))
    assert np.mean(prediction.labels == truth) > 0.9


def test_the_number_of_terms_can_tell_the_class():
    rng, truth = np.random.default_rng(0), np.arange(600) % 2
    words = sp.csr_array(rng.random((600, 3000)) < np.where(truth, 0.004, 0.012)[:, None])
    prediction = nw.classify(nw.Network(sp.csr_array((600, 600)), words), some_labels(truth, 100))
    assert np.mean(prediction.labels == truth) > 0.93
