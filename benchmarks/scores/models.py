"""Saved models and vectors, beside fitting again and beside LightGBM.

python -m benchmarks.scores.models [newcomers] [halves] [vectors]
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import reverse_cuthill_mckee
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

import nodewise as nw
from benchmarks.data.graphs import graph, panel_names
from benchmarks.data.tasks import indicators, tasks
from benchmarks.harness import print_frame, print_leads, run_parts
from benchmarks.peers.by_hand import Tables


def reloaded(prediction):
    with tempfile.TemporaryDirectory() as folder:
        prediction.model.save(Path(folder, "model.nw"))
        return nw.load(Path(folder, "model.nw"))


def _on_newcomers(data, given, seed):
    """A fifth of the nodes arrive after the fit."""
    is_new = np.random.default_rng(seed).random(len(data.truth)) < 0.2
    old, tested, whole = np.flatnonzero(~is_new), np.flatnonzero(is_new & (data.truth >= 0)), data.network()
    earlier = nw.Network(
        data.adjacency[old][:, old], None if data.features is None else data.features[old], old
    )
    labels = data.labels(given[~is_new[given]])
    both = (
        reloaded(nw.classify(earlier, labels, seed=seed)).predict(whole),
        nw.classify(whole, labels, seed=seed),
    )
    return [data.accuracy(prediction.labels, tested) for prediction in both]


def newcomers():
    rows = [
        (
            data.name,
            *np.mean(
                [_on_newcomers(data, given, seed) for seed, (given, _) in enumerate(data.runs("many"))],
                axis=0,
            ),
        )
        for data in map(graph, panel_names())
    ]
    print_leads(pd.DataFrame(rows, columns=["graph", "nodewise", "fitted again"]), "fitted again")


def _with_aggregates(adjacency, table):
    """The columns, the degree, and the neighbours' means one and two steps away."""
    step, numbers = normalize(adjacency, "l1"), table.to_numpy(float)
    means = step @ np.nan_to_num(numbers)
    return np.c_[numbers, adjacency.sum(axis=1), means, step @ means]


def _on_the_other_half(task, tables, halves):
    from benchmarks.peers.boosting import boosted_quickly

    truth = pd.concat(task.runs()[0])
    parts = [(tables.adjacency[rows][:, rows], tables.columns(task.table).iloc[rows]) for rows in halves]
    known = [np.flatnonzero(tables.ids[rows].isin(truth.index)) for rows in halves]
    given, tested = (truth[tables.ids[rows[at]]] for rows, at in zip(halves, known, strict=True))
    # Both halves are numbered from 0, as two exports would be.
    first, second = (nw.Network(adjacency, table.reset_index(drop=True)) for adjacency, table in parts)
    fit = (nw.regress if task.kind == "number" else nw.classify)(
        first, dict(zip(known[0].tolist(), given, strict=True))
    )
    ours = reloaded(fit).predict(second).answers.values[known[1]]
    targets = given.to_frame() if task.kind == "number" else indicators(given)
    frame = pd.DataFrame(np.vstack([_with_aggregates(*part) for part in parts]))
    theirs = boosted_quickly(task.kind, frame, known[0], targets.to_numpy(float))[len(halves[0]) + known[1]]
    if task.kind == "number":
        return [task.points(tested, answers[:, 0]) for answers in (ours, theirs)]
    named = zip((ours, theirs), (fit.classes, targets.columns), strict=True)
    return [task.points(tested, pd.DataFrame(answers, tested.index, names)) for answers, names in named]


def halves():
    rows = []
    for task in tasks(["amazon-spammers", "county-election", "county-income"]):
        tables = Tables(task)
        shuffled = np.random.default_rng(0).permutation(len(tables.ids))
        for cut, order in (
            ("at random", shuffled),
            ("along the links", reverse_cuthill_mckee(tables.adjacency)),
        ):
            one, other = map(np.sort, np.array_split(order, 2))
            if all(tables.ids[half].isin(task.runs()[0][0].index).sum() > 100 for half in (one, other)):
                points = [_on_the_other_half(task, tables, pair) for pair in ((one, other), (other, one))]
                rows.append((task.name, cut, *np.mean(points, axis=0)))
    print_leads(pd.DataFrame(rows, columns=["task", "cut", "nodewise", "LightGBM"]), "LightGBM")


def logistic(data, vectors, given, tested):
    answers = LogisticRegression(max_iter=1000).fit(vectors[given], data.truth[given]).predict(vectors)
    return data.accuracy(answers, tested)


def vectors():
    rows = []
    for data in map(graph, ("cora", "photo")):
        network = data.network()
        for split in ("many", "few"):
            points = [
                (
                    data.accuracy(nw.classify(network, data.labels(given)).labels, tested),
                    logistic(data, nw.embed(network), given, tested),
                    logistic(data, nw.embed(network, data.labels(given)), given, tested),
                )
                for given, tested in data.runs(split)
            ]
            rows.append((data.name, split, *np.mean(points, axis=0)))
    print_frame(
        pd.DataFrame(rows, columns=["graph", "labels", "auto", "vectors", "vectors that lean to them"])
    )


if __name__ == "__main__":
    run_parts([newcomers, halves, vectors])
