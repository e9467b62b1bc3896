from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from graphs import from_edges, planted, some_labels
from scipy.optimize import minimize
from scipy.special import log_softmax

import nodewise as nw
from nodewise.api.answering import updated
from nodewise.compute import memory
from nodewise.data import Labels
from nodewise.data.targets.losses import Multinomial
from nodewise.methods.auto import evidence, process
from nodewise.methods.auto.attribution import column_effects
from nodewise.methods.auto.masked_target import MaskedTarget
from nodewise.methods.auto.method import Auto, all_views
from nodewise.methods.auto.stack import Posterior, Prior, fit_stack, joint_prior
from nodewise.validation.splitters import Folds
from nodewise.views.kernels.of_links import diffusion_views
from nodewise.views.kernels.view import DenseView, gram, matern_views
from nodewise.views.steps.step import Resolution

FULL = Resolution(128, half_precision=False)


def planned(**changes):
    """auto, as it would run on a job of another size."""

    class Planned(Auto):
        def plan(self, network, target):
            return replace(super().plan(network, target), **changes)

    return Planned()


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
    return network, MaskedTarget.of_folds(
        labels, Folds(*[np.arange(60)[:, None] % 4 == np.arange(-1, 3)] * 2)
    )


@pytest.mark.parametrize("form", ["block updates", "one solve a fold", "primal", "primal, by partition"])
def test_the_process_equals_a_dense_solve_without_the_hidden_labels(wordy, form, monkeypatch):
    network, masked = wordy
    views, labels = all_views(network, FULL), masked.target
    views += [*matern_views(views), *diffusion_views()]
    if form == "primal, by partition":
        monkeypatch.setattr(process, "_MOST_ENTRIES_GATHERED", 0)
    if "primal" in form:
        views = [view for view in views if isinstance(view, DenseView)]
    weights = np.random.default_rng(0).uniform(0.05, 0.5, (1, len(views) + 1))
    solution = process.solve(
        network,
        views,
        weights.repeat(4 if form == "one solve a fold" else 1, 0),
        masked,
        dual="primal" not in form,
    )
    scores = solution.scores(network, views, labels.nodes).block(network)
    kernel = 1 + sum(w * v.kernel(network, np.arange(150))() for v, w in zip(views, weights[0], strict=False))
    for fold, hidden in enumerate(masked.hidden.T):
        seen, prior = labels[~hidden], masked.priors[fold]
        covariance = kernel[np.ix_(seen.nodes, seen.nodes)] + (weights[0, -1] + 1e-3) * np.eye(len(seen))
        exact = prior + kernel[:, seen.nodes] @ np.linalg.solve(covariance, np.eye(3)[seen.codes] - prior)
        np.testing.assert_allclose(scores[:, fold], exact, atol=5e-3)


def test_column_effects_add_up_to_the_difference_between_two_nodes(wordy):
    network, masked = wordy
    views = [v for v in all_views(network, FULL) if v.family != "links" and "Fourier" not in v.name]
    views = [v for v in views if "diffused" not in v.name]
    solution = process.solve(network, views, np.full((1, len(views) + 1), 0.2), masked, dual=True)
    scores = solution.scores(network, views, masked.target.nodes).block(network)[:, 0]
    first, second = (
        np.sum(column_effects(network, masked.target.nodes, views, solution, n), axis=(0, 1)) for n in (4, 77)
    )
    np.testing.assert_allclose(first - second, scores[4] - scores[77], atol=1e-3)


def test_view_weights_reach_the_optimum_of_a_general_optimiser(wordy):
    network, labels = wordy[0], wordy[1].target
    kernels = np.array([gram(view.coordinates(network, labels.nodes)) for view in all_views(network, FULL)])
    prior = np.full(len(kernels) + 1, 0.1)
    targets = np.eye(3)[labels.codes] - labels.frequencies
    targets *= np.sqrt(2 * 60 / np.square(targets).sum())

    def cost(logs):
        covariance = 1 + np.tensordot(np.exp(logs[:-1]), kernels, 1) + (np.exp(logs[-1]) + 1e-3) * np.eye(60)
        fit = np.vdot(targets, np.linalg.solve(covariance, targets)) / 2 + np.linalg.slogdet(covariance)[1]
        return fit + np.square((logs - np.log(prior)) / 1.5).sum() / 2

    best = minimize(cost, np.log(prior)).fun
    assert (
        cost(np.log(evidence.fit_weights(kernels, labels.matrix, prior, np.zeros((60, 1), bool))[0]))
        < best + 0.3
        < cost(np.log(prior))
    )


def test_the_stack_equals_a_general_optimiser_with_and_without_a_fold():
    rng, priors = np.random.default_rng(0), [Prior(1, 0.7, "a", 1), Prior(0, 0.6), Prior(0.45, 1, "a")]
    opinions, fold = rng.standard_normal((400, 4, 3)), np.arange(400) % 10 == 2
    codes = (opinions @ [1, -0.5, 0] + rng.gumbel(size=(400, 4))).argmax(axis=1)
    mean, precision = joint_prior(priors, 4)

    def cost(weights, counts):
        fit = log_softmax(opinions @ weights, axis=1)[np.arange(400), codes] @ counts
        return (weights - mean) @ precision @ (weights - mean) / 2 - fit

    few, found = (
        Posterior(Multinomial(), opinions[:n], np.eye(4)[codes[:n]], mean, precision) for n in (20, 400)
    )
    assert few.shrinkage() < found.shrinkage() < 1
    whole, without = (minimize(cost, mean, counts).x for counts in (np.ones(400), ~fold))
    np.testing.assert_allclose(found.weights, whole, atol=0.01)
    np.testing.assert_allclose((found.without(fold) - whole) / 2, without - whole, atol=0.01)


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


@pytest.mark.parametrize("count", [2, 3])
def test_it_finds_that_linked_nodes_differ(count):
    adjacency, _, truth = planted(nodes=900, classes=count, alike=0.0, degree=16)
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


@pytest.mark.parametrize(
    "regime",
    [
        {"resolution": Resolution(32, half_precision=False)},
        {"resolution": Resolution(16, half_precision=True)},
        {"dual": False, "weights_by_fold": False},
        {"weights_by_fold": False},
        {"trees": False},
        {"frugal": True, "most_trees": 30},
        {"most_steps": 0},
        {"matern_kernels": True, "diffusion_kernels": True},
        {"fine_embedding": True},
        {"folds": 3, "folds_at_once": 1},
        {
            "resolution": Resolution(32, True),
            "dual": False,
            "weights_by_fold": False,
            "folds": 4,
            "folds_at_once": 2,
        },
    ],
    ids=str,
)
def test_each_regime_of_large_jobs_gives_nearly_the_same_answers(regime):
    adjacency, numbers, truth = planted(nodes=900, alike=0.7, columns=40, signal=1.5)
    words = np.random.default_rng(0).random((900, 90)) < np.eye(3)[truth].repeat(30, 1) * 0.05 + 0.05
    network, labels = nw.Network(adjacency, np.c_[numbers, words]), some_labels(truth, 300)
    usual, other = nw.classify(network, labels), nw.classify(network, labels, planned(**regime))
    assert np.mean(other.labels == truth) > np.mean(usual.labels == truth) - 0.03 > 0.9
    assert np.abs(other.probabilities - usual.probabilities).mean() < 0.04
    assert nw.explain(network, labels, 899, prediction=other).label == other.labels[899]
    dense = [view for view in other.estimator.predictor.process.views if view.name == "diffused"]
    rank, half = regime.get("resolution", FULL)
    assert dense[0].step.block(network).shape[1] <= rank
    assert (dense[0].step.block(network).dtype == np.float16) == half


def test_renaming_views_and_experts_changes_nothing():
    class Renamed(Auto):
        def views(self, network, plan):
            return [replace(view, name="?") for view in super().views(network, plan)]

        def panel(self, network, target, plan):
            panel = super().panel(network, target, plan)
            return panel._replace(experts=[replace(expert, name="?") for expert in panel.experts])

    adjacency, features, truth = planted()
    network, labels = nw.Network(adjacency, features), some_labels(truth, 60)
    usual, renamed = (nw.classify(network, labels, method) for method in (Auto(), Renamed()))
    np.testing.assert_array_equal(usual.probabilities, renamed.probabilities)
    assert nw.explain(network, labels, 7, prediction=usual).columns.equals(
        nw.explain(network, labels, 7, prediction=renamed).columns
    )


def test_a_wide_vector_of_noise_does_not_drown_two_telling_columns():
    rng, truth = np.random.default_rng(0), np.arange(1200) % 3
    table = pd.DataFrame(4.5 * np.eye(3, 2)[truth] + rng.standard_normal((1200, 2)), columns=["a", "b"])
    noise, links = rng.standard_normal((1200, 384)), planted(nodes=1200, alike=1 / 3)[0]
    alone = accuracy(nw.Network(links, table), truth, 90)
    for more in (pd.DataFrame({"vector": list(noise)}), pd.DataFrame(noise).add_prefix("emb_")):
        assert accuracy(nw.Network(links, table.join(more)), truth, 90) > alone - 0.02 > 0.93


def test_a_network_too_large_for_ten_folds_at_once():
    adjacency, features, truth = planted(nodes=600)
    network, labels = nw.Network(adjacency, features), some_labels(truth, 300)
    prediction = nw.classify(network, labels, planned(folds=3, folds_at_once=1))
    assert len(prediction.assessment.labels) == 100
    audited = nw.audit(network, labels, prediction=prediction)
    assert len(audited) == 300
    assert np.mean(audited.p_label > audited.p_likelier) > 0.9


def test_a_job_that_cannot_fit_is_refused_with_its_size(monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 1e9)
    with pytest.raises(nw.InputError, match=r"1,000 classes for 100,000 nodes needs about \d+\.\d GB"):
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


@pytest.mark.parametrize(("within", "across", "power"), [(10, 1, 1), (1, 10, -1)])
def test_weights_are_taken_for_strengths_or_for_distances(within, across, power):
    adjacency, _, truth = planted(nodes=900, alike=0.55, degree=12)
    edges = sp.triu(adjacency).tocoo()
    edges.data = np.where(truth[edges.row] == truth[edges.col], within, across) * 1.0
    prediction = nw.classify(nw.Network(edges), some_labels(truth, 150))
    assert prediction.estimator.linking.power == power
    assert np.mean(prediction.labels == truth) > 0.9


def test_wild_weights_that_say_nothing_are_dropped():
    adjacency, _, truth = planted(nodes=900, alike=0.75)
    edges = sp.triu(adjacency).tocoo()
    edges.data = np.random.default_rng(0).lognormal(0, 3, edges.nnz)
    assert accuracy(nw.Network(edges), truth, 150) > accuracy(nw.Network(adjacency), truth, 150) - 0.02


def test_a_stack_on_a_single_fold_holds_out_what_it_learnt():
    """The labels overturn the prior, so weights that were fitted without all of them would be wrong."""
    truth = np.arange(600) % 3
    labels = Labels.of(nw.Network(sp.eye_array(600)), dict(enumerate(truth)))
    opinions = np.random.default_rng(0).standard_normal((600, 3)) - 3 * np.eye(3)[truth]
    stack = fit_stack([Prior(1.0, 1.0)], opinions[..., None], labels, np.zeros(600, int))
    assert np.mean(stack.held_out.argmax(axis=1) == truth) > 0.9


def test_trees_find_nothing_in_random_labels_on_repeated_rows():
    gains = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        rows = sp.csr_array(rng.random((12, 40)) < 0.2, dtype=float)[rng.integers(12, size=600)]
        truth = (rng.random(600) < 0.3).astype(int)
        tried = nw.classify(nw.Network(sp.csr_array((600, 600)), rows), some_labels(truth, 200)).assessment
        errors = np.square(tried.probabilities - tried.labels.matrix).sum()
        gains.append(1 - errors / np.square(tried.labels.mean - tried.labels.matrix).sum())
    assert np.mean(gains) < 0.02


@pytest.mark.parametrize("job", [nw.classify, nw.regress])
def test_a_few_more_labels_update_a_fit_and_many_call_for_a_new_one(job):
    adjacency, features, truth = planted(nodes=900, alike=0.7)
    values = truth if job is nw.classify else truth + features[:, 5] / 3
    network = nw.Network(adjacency, features)
    earlier, whole, later = (job(network, some_labels(values, count)) for count in (150, 165, 200))
    quick = updated(earlier, network, whole.given)
    stale, fresh = (
        np.abs(each.answers.values - whole.answers.values)[:, 0].mean() for each in (earlier, quick)
    )
    assert fresh < 0.7 * stale
    assert quick.is_for(network, whole.given)
    assert quick.assessment.interval == pytest.approx(whole.assessment.interval, abs=0.05)
    assert updated(quick, network, later.given) is None
    assert updated(whole, network, earlier.given) is None


def test_a_frugal_plan_asks_fewer_experts_for_the_same_accuracy():
    adjacency, features, truth = planted(nodes=4000, alike=0.6, degree=12)
    network, labels = nw.Network(adjacency, features), some_labels(truth, 1100)
    usual, frugal = (nw.classify(network, labels, planned(frugal=is_so)) for is_so in (False, True))
    assert len(frugal.estimator.predictor.panel.experts) < len(usual.estimator.predictor.panel.experts) - 3
    assert np.mean(frugal.labels == truth) > np.mean(usual.labels == truth) - 0.005
