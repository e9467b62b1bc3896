"""Each of the fusion paper's methods against a dense transcription of its formula."""

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse as sp
from graphs import planted, some_labels
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsOneClassifier
from sklearn.svm import LinearSVC

import nodewise as nw
from nodewise import methods
from nodewise.data import Labels
from nodewise.methods.published.fusion import double_kernel
from nodewise.methods.published.fusion.spatial_lag import SpatialLag
from nodewise.methods.registry import resolve_method
from nodewise.views.design import Design, feature_design

EMBEDDINGS = [methods.Moran(), methods.Geary(), methods.LocalPCA(), methods.BagOfPathsModularity(0.2)]


def weighted(nodes, seed=0, **options):
    """A connected network with uneven weights."""
    adjacency, features, truth = planted(nodes, seed=seed, **options)
    upper = sp.triu(adjacency + sp.eye_array(nodes, k=3) + sp.eye_array(nodes, k=nodes - 2), 1).tocsr()
    upper.data = np.random.default_rng(seed).uniform(0.4, 1, upper.nnz)
    return nw.Network(upper, features), truth


@pytest.fixture(scope="module")
def case():
    network, truth = weighted(120)
    return network, Labels.of(network, some_labels(truth, 40))


def dense(network):
    adjacency = network.adjacency.toarray() / network.adjacency.max()
    return adjacency, adjacency / adjacency.sum(axis=1, keepdims=True)


def fundamental(network, theta):
    adjacency, walk = dense(network)
    return np.linalg.inv(np.eye(len(walk)) - walk * np.exp(-theta / np.maximum(adjacency, 1e-300)))


def dense_embedding(embedding, network, count):
    (adjacency, walk), size = dense(network), len(network)
    if isinstance(embedding, methods.BagOfPathsModularity):
        z = fundamental(network, embedding.theta)
        matrix = z - np.outer(z.sum(axis=1), z.sum(axis=0)) / z.sum()
    else:
        gaps = np.eye(size) - walk
        laplacian = np.diag(adjacency.sum(axis=1)) - adjacency
        matrix = {methods.Moran: adjacency, methods.Geary: -laplacian}.get(type(embedding), -gaps.T @ gaps)
    centred = scipy.linalg.null_space(np.ones((1, size)))
    return centred @ np.linalg.eigh(centred.T @ (matrix + matrix.T) @ centred)[1][:, ::-1][:, :count]


def svm_margins(data, labels, cost=1.0):
    """Each class's smallest margin under scikit-learn's one-against-one LIBLINEAR."""
    model = OneVsOneClassifier(LinearSVC(C=cost, tol=1e-8)).fit(data[labels.nodes], labels.codes)
    margins = np.full((len(data), labels.class_count, labels.class_count), np.inf)
    for first, second, pair in zip(*np.triu_indices(labels.class_count, 1), model.estimators_, strict=True):
        margins[:, second, first] = pair.decision_function(data)
        margins[:, first, second] = -margins[:, second, first]
    return margins.min(axis=2)


def scores(method, network, labels):
    return method.fit(network, labels, 0).predict(network)


def test_svm_x(case):
    expected = svm_margins(feature_design(case[0]).dense, case[1])
    np.testing.assert_allclose(scores(methods.FeatureSVM(C=1), *case), expected, atol=0.05)


@pytest.mark.parametrize("embedding", EMBEDDINGS, ids=repr)
@pytest.mark.parametrize("nodes", [120, 600], ids=["dense", "iterative"])
def test_embeddings(embedding, nodes):
    network, _ = weighted(nodes)
    overlaps = embedding.embed(network, 6, tolerance=1e-4).T @ dense_embedding(embedding, network, 6)
    np.testing.assert_allclose(np.abs(overlaps), np.eye(6), atol=0.02)


@pytest.mark.parametrize("embedding", EMBEDDINGS, ids=repr)
def test_embeddings_spend_no_vector_on_telling_components_apart(embedding):
    part = weighted(60)[0].adjacency
    vectors = embedding.embed(nw.Network(sp.block_diag([part, part, np.zeros((1, 1))])), 4)
    alone = dense_embedding(embedding, nw.Network(part), 2)
    expected = scipy.linalg.block_diag(alone, alone, np.zeros((1, 0)))
    np.testing.assert_allclose(vectors @ vectors.T, expected @ expected.T, atol=0.01)


@pytest.mark.parametrize("embedding", EMBEDDINGS, ids=repr)
@pytest.mark.parametrize("with_features", [False, True])
def test_embedding_svms(case, embedding, with_features):
    data = dense_embedding(embedding, case[0], 2)
    data /= np.sqrt(np.square(data).sum(axis=1, keepdims=True) + 1e-4 * 2 / len(data))
    data = np.c_[data, feature_design(case[0]).dense] if with_features else data
    method = methods.EmbeddingSVM(embedding, with_features, dimensions=2, C=1)
    np.testing.assert_allclose(scores(method, *case), svm_margins(data, case[1]), atol=0.08)


def test_asvm(case):
    network, labels = case
    features = feature_design(network).dense
    expected = svm_margins(features, labels)
    for _ in range(2):
        classes = expected.argmax(axis=1)
        classes[labels.nodes] = labels.codes
        expected = svm_margins(np.c_[features, dense(network)[1] @ np.eye(3)[classes]], labels)
    found = scores(methods.AutocovariateSVM(C=1, rounds=2), *case)
    assert np.mean(found.argmax(axis=1) == expected.argmax(axis=1)) > 0.98
    assert np.median(np.abs(found - expected)) < 0.03


def double_kernel_data(network, labels):
    adjacency, features = dense(network)[0], feature_design(network).dense
    features = features - features.mean(axis=0)
    kernels = np.linalg.inv(np.diag(adjacency.sum(axis=1)) - 0.9 * adjacency), features @ features.T
    return np.hstack([k / np.sqrt(2 * np.square(k[labels.nodes]).sum(axis=1).mean()) for k in kernels])


def test_double_kernel(case):
    data, labels = double_kernel_data(*case), case[1]
    found = scores(methods.DoubleKernelSVM(graph_share=0.5, C=1), *case)
    np.testing.assert_allclose(found, svm_margins(data, labels), atol=0.05)
    logistic = scores(methods.DoubleKernelSVM(graph_share=0.5, C=1, classifier="logistic"), *case)
    expected = LogisticRegression().fit(data[labels.nodes], labels.codes).predict_proba(data)
    np.testing.assert_allclose(np.exp(logistic), expected, atol=0.01)


def test_double_kernel_samples_many_labels_and_holds_out_the_rest(case, monkeypatch):
    monkeypatch.setattr(double_kernel, "MOST_LABELS", 25)
    fit = methods.DoubleKernelSVM().fit(*case, 0)
    assert np.mean(fit.held_out.argmax(axis=1) == case[1].codes) > 0.7


def dense_betweenness(network, labels, theta):
    z = fundamental(network, theta)
    hollow, y = z - np.diag(np.diag(z)), labels.one_hot(range(len(z)))
    subtracted = (hollow.T * hollow) @ y * (labels.counts > 1)
    g = np.maximum((hollow.T @ y) * (hollow @ y) - subtracted, 0) / np.diag(z)[:, None]
    return g / np.linalg.norm(g, axis=0)


@pytest.mark.parametrize("theta", [1, 0.1, 1e-3, 1e-9])
def test_bag_of_paths(case, theta):
    network, labels = case
    lone = labels[(labels.codes != 2) | (np.cumsum(labels.codes == 2) == 1)]
    for known in (labels, lone):
        found = methods.BagOfPaths().betweenness(network, known, theta)
        np.testing.assert_allclose(found, dense_betweenness(network, known, theta), atol=1e-6 * theta + 1e-9)


@pytest.mark.parametrize("theta", [1, 0.1, 0.01, 1e-6])
def test_the_bag_of_paths_estimator_picks_the_same_classes(theta):
    network, truth = weighted(600)
    labels = Labels.of(network, some_labels(truth, 150))
    found = methods.BagOfPaths(probes=14).betweenness(network, labels, theta)
    same = found.argmax(axis=1) == dense_betweenness(network, labels, theta).argmax(axis=1)
    assert same.mean() > 0.97


@pytest.mark.parametrize("probes", [None, 20])
def test_bag_of_paths_treats_each_component_as_a_problem_of_its_own(case, probes):
    network, labels = case
    joined = nw.Network(sp.block_diag([network.adjacency, network.adjacency.max() * (1 - np.eye(3))]))
    more = dict(zip(labels.nodes, labels.codes, strict=True)) | {120: 0, 121: 0}
    method = methods.BagOfPaths(probes=probes)
    found = method.betweenness(joined, Labels.of(joined, more), 1e-3)
    np.testing.assert_allclose(found[:120], method.betweenness(network, labels, 1e-3), rtol=1e-3)
    assert found[122].argmax() == 0


def dense_sar(network, labels, rho, ridge):
    """The conditional means and the log-likelihood."""
    size, known = len(network), labels.nodes
    unknown = np.setdiff1d(range(size), known)
    b = np.eye(size) - rho * dense(network)[1]
    r, x = b.T @ b, np.linalg.solve(b, np.c_[np.ones(size), feature_design(network).dense])
    free, cross = r[np.ix_(unknown, unknown)], r[np.ix_(unknown, known)]
    s = r[np.ix_(known, known)] - cross.T @ np.linalg.solve(free, cross)
    y, penalty = np.eye(3)[labels.codes], np.diag([0] + [ridge] * (x.shape[1] - 1))
    w = np.linalg.solve(x[known].T @ s @ x[known] + penalty, x[known].T @ s @ y)
    means, residual = x @ w, y - x[known] @ w
    means[unknown] -= np.linalg.solve(free, cross @ residual)
    means[known] = y
    misfit = np.trace(residual.T @ s @ residual + w.T @ penalty @ w)
    return means, np.linalg.slogdet(b)[1] - np.linalg.slogdet(free)[1] / 2 - len(known) / 2 * np.log(misfit)


def test_sar(case):
    fit = methods.SpatialAutoregression(ridge=1).fit(*case, 0)
    np.testing.assert_allclose(fit.predict(case[0]), dense_sar(*case, fit.parameters["rho"], 1)[0], atol=0.01)
    rhos = np.arange(0.3, 0.965, 0.01)
    prior = -(1 - 40 / 120) * (np.arctanh(rhos) - np.arctanh(0.5)) ** 2
    best = rhos[np.argmax([dense_sar(*case, rho, 1)[1] for rho in rhos] + prior)]
    assert fit.parameters["rho"] == pytest.approx(best, abs=0.015)


@pytest.mark.filterwarnings("ignore")
def test_fully_observed_sar_agrees_with_spreg(case):
    spreg, weights = pytest.importorskip("spreg"), pytest.importorskip("libpysal.weights")
    network, features = case[0], feature_design(case[0]).dense
    walk, rng = dense(network)[1], np.random.default_rng(0)
    y = np.linalg.solve(np.eye(120) - 0.6 * walk, 1 + 3 * features[:, :1] + rng.standard_normal((120, 1)))
    theirs = spreg.ML_Lag(y, features.astype(float), weights.full2W(walk))
    model, everyone = SpatialLag(network, Design(features)), np.arange(120)
    assert model.likeliest_rho(everyone, y, 0, seed=0) == pytest.approx(theirs.rho, abs=2e-3)
    found = model.solve(everyone, y, np.array([theirs.rho]), np.zeros(1))[1]
    np.testing.assert_allclose(found, theirs.betas[:-1], atol=5e-3)


def test_the_log_determinant_estimator_is_close():
    network, _ = weighted(600)
    model, rhos = SpatialLag(network, feature_design(network)), np.array([-0.6, 0.3, 0.7, 0.95])
    exact, estimate = (model.log_determinants(np.arange(120), rhos, 0, exact) for exact in (True, False))
    np.testing.assert_allclose(estimate, exact, atol=0.04 * 120)


def test_any_scikit_learn_classifier_can_stand_in(case):
    network, labels = case
    features, forest = feature_design(network).dense, RandomForestClassifier(5)
    order = np.argsort(labels.codes, kind="stable")
    expected = RandomForestClassifier(5, random_state=0).fit(
        features[labels.nodes[order]], labels.codes[order]
    )
    found = scores(methods.FeatureSVM(classifier=forest), *case)
    np.testing.assert_allclose(np.exp(found) - 1e-3, expected.predict_proba(features), atol=1e-5)
    assert not hasattr(forest, "classes_")


@pytest.mark.parametrize("name", ["svm-x", "svm-x:logistic", "svm-m-ax", "asvm-ax", "svm-dk-ax", "sar-ax"])
def test_column_effects_point_at_the_telling_column(name):
    adjacency, features, truth = planted(150, alike=0.4, signal=3)
    network = nw.Network(adjacency, features)
    fit = resolve_method(name).fit(network, Labels.of(network, some_labels(truth, 60)), 0)
    own, others = fit.column_effects(network, int(features[:, 1].argmax()))
    assert own.shape == others.shape == (6, 3)
    assert own[:, 1].argmax() == 1
