"""What each part of ``auto`` adds: the change in mean accuracy and time when it is switched off."""

import contextlib
import time
from unittest.mock import patch

import numpy as np

import nodewise as nw
from benchmarks.data.graphs import graph, panel_names
from benchmarks.harness import print_table
from nodewise.methods.auto import evidence, experts, method, refinement, self_teaching

VIEWS = method.all_views


def without_views(*names):
    return patch.object(
        method, "all_views", lambda network: [v for v in VIEWS(network) if not v.name.startswith(names)]
    )


def nothing(*_):
    return iter(())


SWITCHES = {
    "nothing": contextlib.nullcontext(),
    "fitting the views' weights": patch.object(evidence, "_MOST_STEPS", 0),
    "diffused features": without_views("diffused"),
    "neighbours' features": without_views("neighbours", "two steps"),
    "common terms": without_views("common terms"),
    "shared neighbours, circles, communities": without_views("shared", "circles", "communities"),
    "place": without_views("place"),
    "rounds of belief passing": patch.object(refinement, "_MOST_ROUNDS", 0),
    "experts on labels": patch.object(experts, "from_labels", nothing),
    "experts on beliefs": patch.object(experts, "from_beliefs", nothing),
    "self-taught experts and reports": patch.object(self_teaching, "from_features", nothing),
    "trees": patch.object(refinement, "_MOST_CLASSES_FOR_TREES", 0),
}


def main():
    names, splits = panel_names(), ("many", "few")
    scores, seconds = np.zeros((len(SWITCHES), len(splits), len(names))), np.zeros(len(SWITCHES))
    for column, data in enumerate(map(graph, names)):
        network = nw.Network(data.adjacency, data.features)
        nw.classify(network, data.labels(np.flatnonzero(data.splits["many"][0])))  # fills the caches
        for row, switch in enumerate(SWITCHES.values()):
            start = time.perf_counter()
            with switch:
                for at, split in enumerate(splits):
                    runs = data.splits[split][: 1 if split == "many" else 3]
                    for seed, labelled in enumerate(runs):
                        answers = nw.classify(
                            network, data.labels(np.flatnonzero(labelled)), seed=seed
                        ).labels
                        scores[row, at, column] += (
                            100 * np.mean((answers == data.truth)[~labelled & (data.truth >= 0)]) / len(runs)
                        )
            seconds[row] += time.perf_counter() - start
    changes = scores - scores[0]
    print_table(
        [
            {
                "without": name,
                "20% labelled": f"{change[0].mean():+.2f}",
                "few labels": f"{change[1].mean():+.2f}",
                "largest loss": f"{change.min():+.1f} {names[change.min(axis=0).argmin()]}",
                "fit time": f"{time_taken / seconds[0] - 1:+.0%}",
            }
            for name, change, time_taken in list(zip(SWITCHES, changes, seconds, strict=True))[1:]
        ]
    )


if __name__ == "__main__":
    main()
