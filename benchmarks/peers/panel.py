"""The accuracy of 13 peers on the panel's random splits: the ``peers.csv`` of the panel's folder.

python -m benchmarks.peers.panel [GRAPH ...] > peers.csv
"""

import sys

import graphlearning
import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch
from scipy.sparse.csgraph import connected_components
from sklearn.linear_model import LogisticRegression
from sknetwork.classification import DiffusionClassifier, PageRankClassifier
from torch_geometric.nn import CorrectAndSmooth, LabelPropagation
from tqdm import tqdm

from benchmarks.data.graphs import graph, panel_names
from benchmarks.harness import print_peers
from benchmarks.peers import neural


def poisson(links, nodes, codes):
    """On the largest component, because the solver fails on the others. Those get the commonest class."""
    component = connected_components(links)[1]
    inside = component == np.bincount(component).argmax()
    classes, inner_codes = np.unique(codes[inside[nodes]], return_inverse=True)
    given = (inside.cumsum() - 1)[nodes[inside[nodes]]]
    answers = np.full(len(inside), np.bincount(codes).argmax())
    answers[inside] = classes[
        graphlearning.ssl.poisson(links[inside][:, inside]).fit_predict(given, inner_codes)
    ]
    return answers


def classical(data, nodes):
    """Each peer's class for every node."""
    links, labels = sp.csr_matrix(data.adjacency, dtype=float), data.labels(nodes)
    classes, codes = np.unique(data.truth[nodes], return_inverse=True)
    given, targets = torch.as_tensor(nodes), torch.as_tensor(codes)
    everyone = torch.zeros(len(data.truth), dtype=torch.long).index_put((given,), targets)
    edges = torch.as_tensor(np.array(links.nonzero()), dtype=torch.long)
    found = {
        "majority": np.full(len(data.truth), np.bincount(codes).argmax()),
        "gl_poisson": poisson(links, nodes, codes),
        "pyg_lp": LabelPropagation(50, 0.9)(everyone, edges, given).argmax(dim=1).numpy(),
    }
    if data.features is not None:
        model = LogisticRegression(max_iter=1000).fit(data.features[nodes], codes)
        chances, steps = model.predict_proba(data.features), CorrectAndSmooth(50, 0.8, 50, 0.8)
        corrected = steps.correct(torch.as_tensor(chances, dtype=torch.float32), targets, given, edges)
        found["logistic"] = chances.argmax(axis=1)
        found["pyg_cs"] = steps.smooth(corrected, targets, given, edges).argmax(dim=1).numpy()
    return {name: classes[answers] for name, answers in found.items()} | {
        "skn_diffusion": DiffusionClassifier().fit_predict(links, labels),
        "skn_pagerank": PageRankClassifier().fit_predict(links, labels),
    }


def accuracies(data, split):
    inputs, runs = neural.Inputs(data), []
    for seed, (nodes, tested) in enumerate(data.runs(split)):
        found = classical(data, nodes)
        for name, kind in neural.MODELS.items():
            found[name] = neural.train(kind, inputs, nodes, data.truth[nodes], seed)
        runs.append({name: data.accuracy(answers, tested) for name, answers in found.items()})
    return pd.DataFrame(runs).mean()


if __name__ == "__main__":
    cases = [(name, split) for split in ("many", "few") for name in sys.argv[1:] or panel_names()]
    rows = {(name, split): accuracies(graph(name), split) for name, split in tqdm(cases, disable=None)}
    print_peers(rows, ["graph", "split"])
