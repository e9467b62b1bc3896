"""The first ten labels, on networks outside the panel where they are hard to use or to choose.

python -m benchmarks.scores.few_labels [friendships] [awkward_classes]
"""

import networkx as nx
import numpy as np
import pandas as pd

import nodewise as nw
from benchmarks.data.graphs import Graph, graph
from benchmarks.harness import print_frame, run_parts
from benchmarks.studies import fusion

LABELS, RUNS = 10, 20


def draws(data):
    """Each run's test nodes, and its candidates in random order."""
    for run in range(RUNS):
        order = np.random.default_rng([run, 17]).permutation(len(data.truth))
        yield run, *np.split(order, [len(order) // 3])


def by_pagerank(links, labels):
    classes = sorted(set(labels.values()))
    starts = ({node: 1 for node, label in labels.items() if label == name} for name in classes)
    return np.array(classes)[np.argmax([list(nx.pagerank(links, 0.85, s).values()) for s in starts], axis=0)]


def friendships():
    """``auto`` beside personalised PageRank on the links of three dense ego networks, with random labels."""
    rows = []
    for name in ("facebook107", "facebook1684", "facebook1912"):
        adjacency, _, truth = fusion.load(name)
        data = Graph(name, adjacency, None, pd.factorize(truth)[0], {})
        network, links = data.network(), nx.from_scipy_sparse_array(adjacency)
        for run, tested, pool in draws(data):
            labels = data.labels(pool[:LABELS])
            answers = {
                "nodewise": nw.classify(network, labels, seed=run).labels,
                "PageRank": by_pagerank(links, labels),
            }
            rows.append(
                {"network": name} | {who: data.accuracy(found, tested) for who, found in answers.items()}
            )
    print_frame(pd.DataFrame(rows).groupby("network").mean().reset_index())


def by_degree(name, cuts):
    """A panel graph whose classes are bands of its nodes' degree, blurred a little."""
    data = graph(name)
    blurred = np.log1p(data.adjacency.sum(axis=1)) + np.random.default_rng(0).normal(0, 0.25, len(data.truth))
    truth = np.searchsorted(np.quantile(blurred, cuts), blurred)
    return Graph(f"{name}, degree cut at {cuts}", data.adjacency, data.features, truth, {})


def thinned(name, kept):
    """A panel graph that keeps its largest class, and a share of each of the others."""
    data = graph(name)
    is_largest = data.truth == np.bincount(data.truth).argmax()
    nodes = np.flatnonzero(is_largest | (np.random.default_rng(0).random(len(is_largest)) < kept))
    features = None if data.features is None else data.features[nodes]
    return Graph(
        f"{name}, thinned to {kept}", data.adjacency[nodes][:, nodes], features, data.truth[nodes], {}
    )


def awkward_classes():
    """A first batch of suggested labels beside a random one."""
    rows = []
    for data in (
        by_degree("airports_usa", (0.7, 0.9)),
        by_degree("cora", (0.33, 0.67)),
        by_degree("lastfm", (0.25, 0.5, 0.75)),
        thinned("airports_usa", 0.15),
        thinned("cora", 0.1),
        thinned("citeseer", 0.05),
    ):
        network = data.network()
        for run, tested, pool in draws(data):
            picks = {
                "suggested": nw.suggest(network, LABELS, candidates=pool, seed=run),
                "random": pool[:LABELS],
            }
            answers = {
                who: nw.classify(network, data.labels(nodes), seed=run) for who, nodes in picks.items()
            }
            rows.append(
                {"network": data.name} | {who: data.accuracy(a.labels, tested) for who, a in answers.items()}
            )
    print_frame(pd.DataFrame(rows).groupby("network", sort=False).mean().reset_index())


if __name__ == "__main__":
    run_parts([friendships, awkward_classes])
