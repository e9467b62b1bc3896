"""The share of the test values that the 90% intervals of ``regress`` hold, on the tasks with a number.

python -m benchmarks.scores.intervals [TASK or FAMILY ...]
"""

import sys

import numpy as np
import pandas as pd
from tqdm import tqdm

import nodewise as nw
from benchmarks.data.tasks import tasks
from benchmarks.harness import print_frame, timed
from benchmarks.scores.tasks import read


def measure(task, network, given, tested, seed):
    prediction, seconds = timed(lambda: nw.regress(network, given.to_dict(), seed=seed, coverage=0.9))
    rows = pd.Index(network.ids).astype(str).get_indexer(tested.index)
    low, high = prediction.low[rows], prediction.high[rows]
    return {
        "held %": 100 * tested.between(low, high).mean(),
        "below %": 100 * np.mean(tested < low),
        "above %": 100 * np.mean(tested > high),
        "width, % of the labels' 90% range": 100 * np.mean(high - low) / np.ptp(given.quantile([0.05, 0.95])),
        task.metric: task.points(tested, prediction.values[rows]),
        "s a run": seconds,
    }


def row(task):
    network = read(task)
    runs = pd.DataFrame(measure(task, network, *run, seed) for seed, run in enumerate(task.runs()))
    return {"task": task.name} | runs.mean().to_dict()


if __name__ == "__main__":
    chosen = [task for task in tasks(sys.argv[1:]) if task.kind == "number"]
    if not chosen:
        sys.exit("None of these tasks has a number.")
    print_frame(pd.DataFrame(map(row, tqdm(chosen, leave=False, disable=None))))
