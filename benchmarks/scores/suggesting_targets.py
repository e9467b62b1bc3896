"""Suggested labels beside random ones, on the tasks whose target is a number or tags.

    python -m benchmarks.scores.suggesting_targets [TASK or FAMILY ...]

Both start from no label, pick among a run's training nodes, and are scored on its test nodes.
"""

import sys

import numpy as np

import nodewise as nw
from benchmarks.data.tasks import tasks
from benchmarks.harness import print_table
from benchmarks.scores.tasks import answers

BATCH = {"number": 20, "tags": 50}
ROUNDS, SCORED, SEEDS = 5, (2, 5), 5


def points_by_round(task, network, strategy, seed):
    runs = task.runs()
    pool, tested = runs[seed % len(runs)]
    labels = nw.GivenLabels(as_numbers=task.kind == "number")
    for round_ in range(1, ROUNDS + 1):
        picks = nw.suggest(network, BATCH[task.kind], labels, strategy, pool.index, seed)
        labels = picks.labelled(pool[list(map(str, picks))].tolist(), labels)
        if round_ in SCORED:
            found = answers(task, network, labels, seed).loc[tested.index]
            if task.kind == "tags":  # a tag that has not turned up counts, as one that is never found
                found = found.reindex(columns=pool.explode().unique(), fill_value=0.0)
            yield task.points(tested, found)


def rows(task):
    network, _ = nw.read(task.folder / "data", table=task.table)
    suggested, random = (
        np.array([list(points_by_round(task, network, strategy, seed)) for seed in range(SEEDS)])
        for strategy in ("auto", "random")
    )
    gains = suggested - random
    for at, round_ in enumerate(SCORED):
        yield {
            "task": task.name,
            "metric": task.metric,
            "labels": round_ * BATCH[task.kind],
            "suggested": suggested[:, at].mean(),
            "random": random[:, at].mean(),
            "gain": gains[:, at].mean(),
            "standard error": gains[:, at].std(ddof=1) / np.sqrt(SEEDS),
        }


if __name__ == "__main__":
    print_table([row for task in tasks(sys.argv[1:] or ["numbers", "tags"]) for row in rows(task)])
