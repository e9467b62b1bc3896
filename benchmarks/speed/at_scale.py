"""Timing each kind of target on a synthetic network of any size, with 1% of the nodes labelled."""

import numpy as np
from scipy.special import expit
from sklearn.metrics import accuracy_score, average_precision_score, r2_score

import nodewise as nw
from benchmarks.data.graphs import synthetic
from benchmarks.harness import isolated, print_table, timed

TAGS, MOST_TESTED = 50, 20_000


class Classes:
    """A target on some nodes of a synthetic graph, how to predict it, and how to score that."""

    name, metric, predict = "8 classes", "accuracy", staticmethod(nw.classify)

    def draw(self, data, nodes, rng):
        return data.truth[nodes]

    def label(self, value):
        return value.item()

    def score(self, truth, prediction, nodes):
        return accuracy_score(truth, np.asarray(prediction.labels)[nodes])


class Number(Classes):
    """The class's level, plus a feature, plus noise."""

    name, metric, predict = "a number", "r2", staticmethod(nw.regress)

    def draw(self, data, nodes, rng):
        return data.truth[nodes] + data.features[nodes, 0] + rng.normal(size=len(nodes))

    def score(self, truth, prediction, nodes):
        return r2_score(truth, prediction.values[nodes])


class Tags(Classes):
    """Each class has its own odds of each tag. A node has about three."""

    name, metric = f"{TAGS} tags", "macro-ap"

    def draw(self, data, nodes, rng):
        chances = expit(rng.normal(-4, 2, (data.class_count, TAGS)))
        return rng.random((len(nodes), TAGS)) < chances[data.truth[nodes]]

    def label(self, value):
        return np.flatnonzero(value).tolist()

    def score(self, truth, prediction, nodes):
        tags = list(map(int, prediction.classes))
        return average_precision_score(truth[:, tags], prediction.probabilities[nodes])


def given_and_tested(size, share):
    """A random ``share`` of the nodes, and a sample of the others."""
    order, count = np.random.default_rng(1).permutation(size), round(share * size)
    return order[:count], order[count : count + MOST_TESTED]


def _predict(target, size, share):
    data, (given, tested) = synthetic(size), given_and_tested(size, share)
    values = target.draw(data, np.r_[given, tested], np.random.default_rng(2))
    labels = dict(zip(given.tolist(), map(target.label, values[: len(given)]), strict=True))
    prediction, seconds = timed(lambda: target.predict(data.network(), labels))
    return seconds, 100 * target.score(values[len(given) :], prediction, tested)


def _warm_and_predict(target, size):
    _predict(target, 3000, 0.1)  # loads the kernels
    return _predict(target, size, 0.01)


def at_scale(target, size):
    """A table's row for a synthetic network, from a process of its own."""
    return scale_row(
        f"{size:,} nodes, {target.name}", target.metric, *isolated(_warm_and_predict, target, size)
    )


def scale_row(work, metric, result, peak):
    seconds, points = result
    return {"work": work, "s": seconds, "peak GB": peak, "metric": metric, "points": f"{points:.1f}"}


def print_beside_first(rows):
    print_table([row | {"times the first": row["s"] / rows[0]["s"]} for row in rows])
