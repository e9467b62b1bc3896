"""Do the estimate and the guarantees hold when the labels are not a clean random sample?

    python -m benchmarks.scores.situations [SITUATION ...] [--graphs GRAPH ...]

A situation is laid over each graph with four seeds, and a tenth of the nodes are labelled. The table
gives how often the 90% interval held the true accuracy, its median width, the mean confidence less the
accuracy, the share of nodes accepted at a precision of 90%, and how many of those were right.
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.sparse.csgraph import dijkstra
from sklearn.decomposition import TruncatedSVD
from tqdm import tqdm

import nodewise as nw
from benchmarks.data.graphs import graph
from benchmarks.harness import print_frame

GRAPHS = ("cora", "citeseer", "photo", "lastfm", "amherst", "actor")
COLUMNS = 24
FILLER = ("late", "call", "refund", "order", "ship", "box", "item", "price")


@dataclass(frozen=True)
class Sample:
    """A network in which some nodes' classes are given. A situation turns one sample into another."""

    adjacency: sp.csr_array
    columns: pd.DataFrame
    truth: np.ndarray
    given: np.ndarray | None = None

    def labelled_in(self, order):
        """With the first tenth of the nodes labelled."""
        given = np.zeros(len(order), bool)
        given[order[self.truth[order] >= 0][: len(order) // 10]] = True
        return replace(self, given=given)

    def with_column(self, **column):
        return replace(self, columns=self.columns.assign(**column))


def random(sample, rng):
    return sample


def noise(sample, rng):
    """There is nothing to learn, from at most 250 labels."""
    given = sample.given & (sample.given.cumsum() <= 250)
    return replace(sample, truth=rng.integers(3, size=len(given)), given=given)


def hubs(sample, rng):
    """The best-linked nodes were labelled."""
    degrees = sample.adjacency.sum(axis=1)
    return sample.labelled_in(np.argsort(-(degrees + rng.random(len(degrees)))))


def snowball(sample, rng):
    """Whoever labelled followed the links out from three prominent nodes."""
    prominence = sample.adjacency.sum(axis=1) ** 2
    starts = rng.choice(len(prominence), 3, replace=False, p=prominence / prominence.sum())
    steps = dijkstra(sample.adjacency, indices=starts, unweighted=True, min_only=True).clip(max=99)
    return sample.labelled_in(np.argsort(steps + rng.random(len(steps))))


def blank(sample, rng):
    """Four in five of the unlabelled rows are empty."""
    filled = (rng.random(len(sample.given)) >= 0.8) | sample.given
    return replace(sample, columns=sample.columns[filled].reindex(sample.columns.index))


def duplicates(sample, rng):
    """Each labelled node has a twin, with the same row and links to the same nodes."""
    originals = np.flatnonzero(sample.given)
    links, rows = sample.adjacency[originals], np.r_[: len(sample.given), originals]
    adjacency = sp.block_array([[sample.adjacency, links.T], [links, None]], format="csr")
    columns = sample.columns.take(rows).reset_index(drop=True)
    return Sample(adjacency, columns, sample.truth[rows], sample.given[rows])


def leaked_code(sample, rng):
    """Labelling a node set a status code that tells its class."""
    return sample.with_column(status=(1 + sample.truth) * sample.given)


def leaked_date(sample, rng):
    """Each class was labelled in a month of its own."""
    days = np.where(sample.given, rng.integers(25, size=len(sample.truth)) + 30 * sample.truth, 15)
    return sample.with_column(reviewed=pd.to_datetime(days, unit="D", origin="2024-01-01"))


def leaked_word(sample, rng):
    """Whoever labelled a node named its class in a note."""
    notes = pd.Series(map(" ".join, rng.choice(FILLER, (len(sample.truth), 5))))
    return sample.with_column(
        note=notes.mask(sample.given, notes + " filed under kind" + sample.truth.astype(str))
    )


SITUATIONS = (random, noise, hubs, snowball, blank, duplicates, leaked_code, leaked_date, leaked_word)


def unlabelled_sample(data):
    """The graph with its features reduced to a table's worth of columns."""
    columns = pd.DataFrame(index=range(len(data.truth)))
    if data.features is not None and data.features.shape[1] > COLUMNS:
        columns = pd.DataFrame(TruncatedSVD(COLUMNS, random_state=0).fit_transform(data.features))
    return Sample(data.adjacency, columns.add_prefix("x"), data.truth)


def measure(sample, situation, seed):
    """One run's figures, as shares."""
    rng = np.random.default_rng(seed)
    sample = situation(sample.labelled_in(rng.permutation(len(sample.truth))), rng)
    classes = "c" + pd.Series(sample.truth).astype(str)
    edges = pd.DataFrame(np.transpose(sp.triu(sample.adjacency).nonzero()), columns=["source", "target"])
    nodes = sample.columns.assign(y=classes[sample.given]).reset_index(names="id")
    prediction = nw.classify(*nw.read(edges, nodes, target="y"), precision=0.9, seed=seed)
    truth = classes[~sample.given & (sample.truth >= 0)]
    answers = prediction.to_frame().set_index("id").loc[truth.index]
    right, accepted = answers["label"] == truth, answers["accepted"].astype(bool)
    low, high = prediction.assessment.interval
    return {
        "accuracy": right.mean(),
        "interval held": float(low <= right.mean() <= high),
        "width": high - low,
        "overconfidence": answers["confidence"].mean() - right.mean(),
        "accepted": accepted.mean(),
        "accepted and right": (accepted & right).mean(),
    }


def summary(situation, samples):
    cases = [(sample, situation, seed) for sample in samples for seed in range(4)]
    runs = 100 * pd.DataFrame(
        measure(*case) for case in tqdm(cases, situation.__name__, leave=False, disable=None)
    )
    row = runs.mean()
    row["width"], hits = runs["width"].median(), row.pop("accepted and right")
    row["of those, right"] = 100 * hits / row["accepted"] if row["accepted"] else np.nan
    return row


if __name__ == "__main__":
    known = {situation.__name__: situation for situation in SITUATIONS}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("situations", nargs="*", help=f"any of {', '.join(known)}; all by default")
    parser.add_argument("--graphs", nargs="+", default=GRAPHS)
    options = parser.parse_args()
    samples = [unlabelled_sample(graph(name)) for name in options.graphs]
    rows = {
        name: summary(known[name], samples)
        for name in dict.fromkeys(["random", *(options.situations or known)])
    }
    print_frame(pd.DataFrame(rows).T.reset_index(names="labels"))
