"""``suggest`` beside other active learners. All picks are judged by the same classifier, ``auto``."""

import contextlib
import io
import sys

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.metrics import pairwise_distances_argmin
from sklearn.preprocessing import normalize

import nodewise as nw
from benchmarks.data.graphs import graph, synthetic
from benchmarks.harness import isolated, print_table, run_parts, timed

ROUNDS = 5
"""Each round asks for two labels a class."""


def ours(data, batch, seed):
    network, labels = nw.Network(data.adjacency, data.features), {}
    for _ in range(ROUNDS):
        labels |= data.labels(nw.suggest(network, batch, labels, seed=seed))
    return list(labels)


def at_random(data, batch, seed):
    return np.random.default_rng([seed, 5]).permutation(len(data.truth))[: ROUNDS * batch]


def k_means(data, batch, seed):
    step = normalize(data.adjacency + sp.eye_array(len(data.truth)), "l1")
    points = normalize(
        step @ (step @ TruncatedSVD(64, random_state=seed).fit_transform(normalize(data.features)))
    )
    centres = KMeans(ROUNDS * batch, random_state=seed).fit(points).cluster_centers_
    return np.unique(pairwise_distances_argmin(centres, points))


def graph_learning(rule):
    def pick(data, batch, seed):
        """It must start from one label of each class, which a real user would not have.

        It gets the largest component, because its solver divides by zero on the small ones.
        """
        import graphlearning as gl

        component = connected_components(data.adjacency)[1]
        nodes = np.flatnonzero(component == np.bincount(component).argmax())
        weights, truth = sp.csr_matrix(data.adjacency[nodes][:, nodes], dtype=float), data.truth[nodes]
        start, options = gl.trainsets.generate(truth, rate=1, seed=seed), {}
        with contextlib.redirect_stdout(io.StringIO()):
            model = gl.ssl.laplace(weights, tau=1e-3)
            if rule != "unc_sampling":
                values, vectors = model.graph.eigen_decomp(normalization="normalized", k=50)
                options = {"C": np.diag(1 / (np.abs(values) + 1e-2)), "V": vectors}
            learner = gl.active_learning.active_learner(
                model, getattr(gl.active_learning, rule), start, truth[start], **options
            )
            while len(learner.labeled_ind) < ROUNDS * batch:
                picks = learner.select_queries(batch_size=1)  # its batches are near-duplicates
                learner.update(picks, truth[picks])
        return nodes[learner.labeled_ind]

    return pick


def peers():
    choosers = {"nodewise": ours, "random": at_random, "k-means": k_means}
    choosers |= {
        f"GraphLearning {r}": graph_learning(r) for r in ("unc_sampling", "var_opt", "model_change_var_opt")
    }
    rows = {name: {"chooser": name} for name in choosers}
    for data in map(graph, ("cora", "citeseer", "photo", "pubmed")):
        judge, batch = nw.Network(data.adjacency, data.features), 2 * max(5, int(data.truth.max()) + 1)
        nw.suggest(judge, 1, data.labels(range(20)))  # loads the kernels
        for name, choose in choosers.items():
            runs = []
            for seed in range(3):
                picks, seconds = timed(lambda: choose(data, batch, seed))  # noqa: B023
                prediction = nw.classify(judge, data.labels(picks), seed=seed)
                runs.append(
                    (100 * np.mean((prediction.labels == data.truth)[prediction.sources != "given"]), seconds)
                )
            rows[name][data.name] = "{:.1f}%, {:.2f} s".format(*np.mean(runs, axis=0))
            print(data.name, name, rows[name][data.name], file=sys.stderr, flush=True)
    print_table(list(rows.values()))


def _at_scale(work):
    data = synthetic(1_000_000)
    labels = data.labels(np.flatnonzero(data.splits["few"][0]))
    run = {
        "classify": lambda network: nw.classify(network, labels),
        "100 suggestions, no labels": lambda network: nw.suggest(network, 100),
        "100 suggestions, 10,000 labels": lambda network: nw.suggest(network, 100, labels),
    }[work]
    return timed(lambda: run(nw.Network(data.adjacency, data.features)))[1]


def million():
    works = ("classify", "100 suggestions, no labels", "100 suggestions, 10,000 labels")
    print_table(
        [
            dict(zip(("1M nodes", "s", "GB"), (work, *isolated(_at_scale, work)), strict=True))
            for work in works
        ]
    )


if __name__ == "__main__":
    run_parts([peers, million])
