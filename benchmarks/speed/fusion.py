"""The speed of the fusion methods, each beside its peer.

    python -m benchmarks.speed.fusion [nested] [permutations] [scale] [--sizes N ...]

nested        one run of 5 x 5 folds on Cora, against dense SciPy and GridSearchCV with the same grids
permutations  999 permutations of each class on Cora, against PySAL's esda
scale         time and peak memory of every method, tuning included, with 1% labelled
"""

import argparse
import time
import warnings

import numpy as np
import scipy.linalg
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsOneClassifier
from sklearn.svm import LinearSVC

import nodewise as nw
from benchmarks import harness
from benchmarks.data import graphs
from benchmarks.studies.fusion import PAPER_METHODS, load
from nodewise.compute.rows.threads import thread_count
from nodewise.data import Labels
from nodewise.evaluation.protocol import rotating_splits
from nodewise.insight.autocorrelation import autocorrelation
from nodewise.methods.published.fusion import support_vectors
from nodewise.methods.published.fusion.base_classifier import COSTS
from nodewise.methods.published.fusion.commute_time import ALPHAS
from nodewise.views.design import feature_design

NESTED_METHODS = [
    "svm-x",
    "ctk-a",
    *(name for name in PAPER_METHODS if name.split("-")[1] in ("m", "g", "l", "bopm")),
]


class OnColumns(ClassifierMixin, BaseEstimator):
    """The SVM on the first ``features`` columns and, in rows of unit length, ``dimensions`` more."""

    def __init__(self, features=0, dimensions=0, C=1.0):
        self.features, self.dimensions, self.C = features, dimensions, C

    def columns(self, data):
        vectors = data[:, self.features : self.features + self.dimensions]
        return np.c_[data[:, : self.features], vectors / np.linalg.norm(vectors, axis=1, keepdims=True)]

    def fit(self, data, classes):
        svm = LinearSVC(C=self.C, tol=support_vectors.TOLERANCE, dual=True)
        self.model_, self.classes_ = (
            OneVsOneClassifier(svm).fit(self.columns(data), classes),
            np.unique(classes),
        )
        return self

    def predict(self, data):
        return self.model_.predict(self.columns(data))


class Similarities(ClassifierMixin, BaseEstimator):
    """The commute-time classifier. Its data are node numbers, and its kernels are computed beforehand."""

    kernels = None

    def __init__(self, alpha=0.8):
        self.alpha = alpha

    def fit(self, nodes, classes):
        self.classes_ = np.unique(classes)
        self.scores_ = self.kernels[self.alpha][:, nodes[:, 0]] @ (classes[:, None] == self.classes_)
        return self

    def predict(self, nodes):
        return self.classes_[self.scores_[nodes[:, 0]].argmax(axis=1)]


def dense_nested(network, truth, splits):
    """Mean accuracy of the same methods and grids, with each decomposition done once."""
    links, features, size = network.adjacency.toarray(), feature_design(network).dense, len(network)
    degrees, most = links.sum(axis=1), min(size // 20, 128)
    gaps, weights = np.eye(size) - links / degrees[:, None], links / links.max()
    theta = 0.1 * weights[weights > 0].mean()
    z = np.linalg.inv(np.eye(size) - links / degrees[:, None] * np.exp(-theta / np.maximum(weights, 1e-9)))
    modularity = z - np.outer(z.sum(axis=1), z.sum(axis=0)) / z.sum()
    Similarities.kernels = {alpha: np.linalg.inv(np.diag(degrees) - alpha * links) for alpha in ALPHAS}
    searches = [
        (OnColumns(features.shape[1]), {"C": COSTS}, features, thread_count()),
        (Similarities(), {"alpha": ALPHAS}, np.arange(size)[:, None], 1),
    ]
    for matrix in (links, links - np.diag(degrees), -gaps.T @ gaps, (modularity + modularity.T) / 2):
        centred = matrix - matrix.mean(axis=0) - matrix.mean(axis=1)[:, None] + matrix.mean() - 1e3 / size
        vectors = scipy.linalg.eigh(centred, subset_by_index=[size - most, size - 1])[1][:, ::-1]
        grid = {"dimensions": [-(-most // 4), most, -(-most // 16)], "C": COSTS}
        for own in (features[:, :0], features):
            searches.append((OnColumns(own.shape[1]), grid, np.c_[own, vectors], thread_count()))
    accuracies = [
        GridSearchCV(model, grid, cv=5, n_jobs=jobs)
        .fit(data[split.known], truth[split.known])
        .score(data[split.tested], truth[split.tested])
        for model, grid, data, jobs in searches
        for split in splits
    ]
    return np.mean(accuracies)


def nested(options):
    adjacency, features, labels = load("cora")
    nw.compare(
        nw.Network(adjacency[:900, :900], features[:900]), labels[:900], NESTED_METHODS, runs=1, folds=1
    )
    protocol = {"rate": 0.2, "runs": 1, "folds": options.folds}
    ours, seconds = harness.timed(
        lambda: nw.compare(nw.Network(adjacency, features), labels, NESTED_METHODS, **protocol)
    )
    network = nw.Network(adjacency, features)
    splits = rotating_splits(Labels.of(network, labels), **protocol, seed=0)
    theirs, peer = harness.timed(lambda: dense_nested(network, labels.to_numpy(), splits))
    work = f"nested comparison of {len(NESTED_METHODS)} methods, Cora"
    accuracy = f"accuracy {ours.to_frame()['accuracy'].mean():.1%} and {theirs:.1%}"
    return [versus(work, seconds, "dense SciPy, GridSearchCV", peer, accuracy)]


def permutations(options):
    import esda
    from libpysal.weights import W

    adjacency, _, labels = load("cora")
    network, classes = nw.Network(adjacency), {c: (labels == c).to_numpy(float) for c in labels.unique()}
    weights = W.from_sparse(network.adjacency)

    def with_esda():
        indices = esda.Moran, esda.Geary
        return [
            index(x, weights, transformation="O", permutations=999)
            for x in classes.values()
            for index in indices
        ]

    ours, seconds = harness.timed(
        lambda: autocorrelation(network, np.arange(len(network)), classes, 999, 0), 3
    )
    with warnings.catch_warnings(action="ignore"):
        theirs, peer = harness.timed(with_esda, 2)
    agreement = (
        f"first I {ours['value'][0]:.4f} and {theirs[0].I:.4f}; ours adds the contiguity ratio and intervals"
    )
    return [versus("999 permutations of 7 classes, Cora", seconds, "esda Moran and Geary", peer, agreement)]


def versus(work, ours, peer, theirs, note):
    return {
        "work": work,
        "nodewise s": ours,
        "peer": peer,
        "peer s": theirs,
        "times": theirs / ours,
        "": note,
    }


def classify_synthetic(method, nodes):
    graph = graphs.synthetic(nodes)
    labels = graph.labels(np.flatnonzero(graph.splits["few"][0]))
    start = time.perf_counter()
    prediction = nw.classify(nw.Network(graph.adjacency, graph.features), labels, method)
    return time.perf_counter() - start, np.mean(prediction.labels == graph.truth)


def scale(options):
    rows = []
    for method in PAPER_METHODS:
        classify_synthetic(method, 4000)  # compiles what is not yet on disk
        row = {"method": f"`{method}`"}
        for nodes in options.sizes:
            (seconds, accuracy), peak = harness.isolated(classify_synthetic, method, nodes)
            row |= {
                f"{nodes:,}: s": seconds,
                f"{nodes:,}: GB": peak,
                f"{nodes:,}: accuracy": f"{accuracy:.1%}",
            }
        rows.append(row)
    return rows


if __name__ == "__main__":
    parts = {part.__name__: part for part in (nested, permutations, scale)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--folds", type=int, default=5, help="outer folds of the nested comparison")
    options = parser.parse_args()
    for name in options.parts:
        harness.print_table(parts[name](options))
