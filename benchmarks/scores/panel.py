"""The default method on the panel's graphs, through the public interface alone.

    python -m benchmarks.scores.panel PART [GRAPH ...]

accuracy     beside the best peer, with 20% labelled ("many") and with about ten labels a class ("few")
published    beside published figures, on the published splits
calibration  how far the confidences and the accuracy estimate are from the truth
selection    suggested labels beside random ones
"""

import argparse

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from tqdm import tqdm

import nodewise as nw
from benchmarks.data.graphs import graph, panel_names
from benchmarks.harness import best_peers, print_frame, print_leads

SPLITS = ("many", "few")
PUBLISHED = {
    "actor": ("accuracy", 37.8, "FSGNN"),
    "chameleon": ("accuracy", 46.3, "tuned GCN"),
    "citeseer_planetoid": ("accuracy", 77.4, "OGC"),
    "cora_planetoid": ("accuracy", 86.9, "OGC"),
    "minesweeper": ("AUC", 97.9, "tuned GCN"),
    "pubmed": ("accuracy", 83.7, "OGC"),
    "tolokers": ("AUC", 85.9, "Polynormer"),
    "wisconsin": ("accuracy", 88.4, "FSGNN"),
}
ROUNDS = (2, 3, 4, 5, 6, 8, 10)
"""The labels after each round of suggestions, in units: one label a class, and at least five."""
BUDGETS = (2, 5, 10, 20, 40)


def predictions(data, split):
    """Each run's prediction, with the nodes to test it on."""
    network = data.network()
    for seed, (given, tested) in enumerate(tqdm(data.runs(split), data.name, leave=False, disable=None)):
        yield nw.classify(network, data.labels(given), seed=seed), tested


def mean_accuracy(data, split):
    return np.mean([data.accuracy(found.labels, tested) for found, tested in predictions(data, split)])


def accuracy(graphs):
    for split in SPLITS:
        ours = pd.Series({(data.name, split): mean_accuracy(data, split) for data in graphs}, name="nodewise")
        table = ours.rename_axis(["graph", "split"]).reset_index().merge(best_peers("panel"), how="left")
        print_leads(table, "best")


def published(graphs):
    rows = []
    for data in graphs:
        metric, figure, method = PUBLISHED[data.name]
        ours = _mean_auc(data) if metric == "AUC" else mean_accuracy(data, "published")
        rows.append((data.name, metric, ours, figure, method))
    print_leads(pd.DataFrame(rows, columns=["graph", "metric", "nodewise", "published", "by"]), "published")


def _mean_auc(data):
    return 100 * np.mean(
        [
            roc_auc_score(data.truth[tested], found.probabilities[tested, list(found.classes).index(1)])
            for found, tested in predictions(data, "published")
        ]
    )


def calibration_error(confidence, right):
    """The mean gap between confidence and accuracy, over ten bins of equal size."""
    gaps = (confidence - right)[np.argsort(confidence)]
    return np.mean([abs(part.mean()) for part in np.array_split(gaps, 10)])


def calibration(graphs):
    for split in SPLITS:
        rows = []
        for data in graphs:
            for found, tested in predictions(data, split):
                right = found.labels[tested] == data.truth[tested]
                error = calibration_error(found.probabilities[tested].max(axis=1), right)
                rows.append((data.name, error, abs(found.estimated_accuracy - right.mean())))
        runs = pd.DataFrame(rows, columns=[f"graph, {split}", "calibration error", "error of the estimate"])
        table = 100 * runs.groupby(runs.columns[0]).mean()
        table.loc["median"] = table.median()
        print_frame(table.reset_index())


def _unit(data):
    return max(5, data.class_count)


def _learning_curves(data, network, seed):
    """Accuracy by chooser and budget, on a third of the nodes that neither chooser may pick."""
    known = np.random.RandomState(seed).permutation(np.flatnonzero(data.truth >= 0))
    tested, pool = known[: len(known) // 3], known[len(known) // 3 :]
    asked, candidates = [], sorted(pool.tolist())
    for units in ROUNDS:
        count = units * _unit(data) - len(asked)
        asked += nw.suggest(network, count, labels=data.labels(asked), candidates=candidates, seed=seed)
    assert len(set(asked) & set(candidates)) == ROUNDS[-1] * _unit(data), "suggest repeated or strayed"
    return {
        (chooser, units): data.accuracy(
            nw.classify(network, data.labels(order[: units * _unit(data)]), seed=seed).labels, tested
        )
        for chooser, order in (("suggested", asked), ("random", pool))
        for units in BUDGETS
        if chooser == "random" or units in ROUNDS
    }


def selection(graphs):
    means = {}
    for data in graphs:
        if len(data.truth) >= 100 * _unit(data):  # room for the largest budget
            network = data.network()
            runs = [
                _learning_curves(data, network, seed)
                for seed in tqdm(range(5), data.name, leave=False, disable=None)
            ]
            means[data.name] = pd.DataFrame(runs).mean()
    table = pd.DataFrame(means).T
    table.columns = pd.MultiIndex.from_tuples(table.columns)
    print_frame(table.set_axis(table.columns.map("{0[0]} {0[1]}".format), axis=1).reset_index(names="graph"))
    suggested, random = table["suggested"], table["random"]
    gains, helped = suggested - random[suggested.columns], random[40] - random[2] >= 10
    needed = [
        np.exp(np.interp(suggested.loc[name, 10], random.loc[name].cummax(), np.log(BUDGETS)))
        for name in table.index[helped]
    ]
    print(
        f"Where labels help by 10 points or more, random choice needs {np.median(needed) / 10:.2f} times the "
        f"labels (median), and the first batch gains {gains.loc[helped, 2].mean():+.1f} points. "
        f"The least mean gain is {gains.mean(axis=1).min():+.1f}, on {gains.mean(axis=1).idxmin()}."
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, published, calibration, selection)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("graphs", nargs="*", help="all by default")
    options = parser.parse_args()
    names = options.graphs or panel_names("published" if options.part == "published" else "many")
    parts[options.part]([graph(name) for name in names])
