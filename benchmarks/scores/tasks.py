"""nodewise on the tasks, beside the best peer, through the public interface alone.

    python -m benchmarks.scores.tasks [TASK or FAMILY ...]

It is told the table to predict, the time columns, and in the text family to use a text model.
"""

import sys

import numpy as np
import pandas as pd
from tqdm import tqdm

import nodewise as nw
from benchmarks.data.tasks import tasks
from benchmarks.harness import best_peers, print_leads, timed


def answers(task, network, labels, seed):
    """Every node's answer, by id as text."""
    ids = pd.Index(network.ids).astype(str)
    if task.kind == "number":
        return pd.Series(nw.regress(network, labels, seed=seed).values, ids)
    prediction = nw.classify(network, labels, seed=seed)
    return pd.DataFrame(prediction.probabilities, ids, list(map(str, prediction.classes)))


def read(task):
    options = {"time": task.time} if task.time else {}
    if task.family == "text":
        options["text_model"] = True
    return nw.read(task.folder / "data", table=task.table, **options)[0]


def run_points(task):
    network = read(task)
    return [
        task.points(tested, answers(task, network, given.to_dict(), seed).loc[tested.index])
        for seed, (given, tested) in enumerate(task.runs())
    ]


def row(task):
    points, seconds = timed(lambda: run_points(task))
    return {
        "task": task.name,
        "metric": task.metric,
        "s a run": seconds / len(points),
        "nodewise": np.mean(points),
    }


if __name__ == "__main__":
    table = pd.DataFrame(map(row, tqdm(tasks(sys.argv[1:]), leave=False, disable=None)))
    print_leads(table.merge(best_peers("tasks"), how="left"), "best")
