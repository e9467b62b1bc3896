"""Using a saved model beside fitting it, and ``embed`` beside node2vec.

    python -m benchmarks.speed.models [million] [node2vec]

PecanPy needs an environment of its own. ``make bench`` makes one; PECANPY_PYTHON names another.
"""

import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse as sp

import nodewise as nw
from benchmarks.data.graphs import graph, synthetic
from benchmarks.harness import print_table, run_parts, timed
from benchmarks.scores.models import logistic
from benchmarks.speed.classify import MILLION, row, warm_up

PECANPY_PYTHON = os.environ.get("PECANPY_PYTHON", ".venv/pecanpy/bin/python")
NEW = 100


def million(size=MILLION):
    warm_up()
    data, old = synthetic(size), size - NEW
    given = np.flatnonzero(data.splits["few"][0, :old])
    earlier, labels = nw.Network(data.adjacency[:old][:, :old], data.features[:old]), data.labels(given)
    fit, fitting = timed(partial(nw.classify, earlier, labels))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.nw")
        saving, megabytes = timed(lambda fit=fit: fit.model.save(path))[1], path.stat().st_size / 1e6
        del fit, earlier
        model, loading = timed(lambda: nw.load(path))
    whole, predicting = timed(partial(model.predict, data.network()))
    nearby, scoring = timed(partial(model.predict, data.network(), new_only=True))
    accuracies = [100 * np.mean(found == data.truth[old:]) for found in (whole.labels[old:], nearby.labels)]
    times = {
        "fit": fitting,
        f"save, {megabytes:.0f} MB": saving,
        "load": loading,
        f"predict every node; the {NEW} new ones {accuracies[0]:.0f}% right": predicting,
        f"predict the {NEW} new nodes alone; {accuracies[1]:.0f}% right": scoring,
    }
    print_table([{"work": work, "s": s, "share of the fit": s / fitting} for work, s in times.items()])


def node2vec():
    warm_up()
    rows = []
    for data in map(graph, ("cora", "photo")):
        with tempfile.TemporaryDirectory() as folder:
            edges, out = Path(folder, "edges.tsv"), Path(folder, "vectors.npy")
            np.savetxt(edges, np.transpose(sp.triu(data.adjacency + data.adjacency.T).nonzero()), "%d", "\t")
            command = [PECANPY_PYTHON, "-m", "benchmarks.peers.node2vec", edges, str(len(data.truth)), out]
            their_time, theirs = float(subprocess.check_output(command)), np.load(out)
        ours, our_time = timed(lambda data=data: nw.embed(data.network()), 2)
        points = [f"{logistic(data, vectors, *data.runs('many')[0]):.1f}" for vectors in (theirs, ours)]
        more = dict(zip(("peer %", "nodewise %"), points, strict=True))
        rows.append(row(f"embed, {data.name}", "PecanPy", their_time, our_time, **more))
    print_table(rows)


if __name__ == "__main__":
    run_parts([million, node2vec])
