"""What a text model and the classes' names are worth, in labels.

    python -m benchmarks.scores.text [names] [curves]

Accuracy is that on a third of the nodes, which may not be labelled.
"""

import numpy as np
import pandas as pd

import nodewise as nw
from benchmarks.data.tasks import tasks
from benchmarks.harness import print_frame, run_parts

NAMES = {
    "page-names": dict.fromkeys(("company", "government", "politician", "tvshow")),
    "dblp-titles": dict(
        zip("0123", ("databases", "artificial intelligence", "computer vision", "data mining"), strict=True)
    ),
}
PHRASES = {
    "company": "a company or brand",
    "government": "a government agency or organization",
    "politician": "a politician, a person's name",
    "tvshow": "a television show",
}
BUDGETS, RUNS = (10, 20, 40, 100, 200), 5


def load(name, text_model=True):
    """The network, and every node's class by id."""
    (task,) = tasks([name])
    network, _ = nw.read(task.folder / "data", table=task.table, text_model=text_model)
    truth = pd.concat(task.runs()[0]).reindex(pd.Index(network.ids).astype(str))
    return network, truth.set_axis(network.ids)


def names():
    rows = []
    for name, given, classes in [
        *((name, "names", NAMES[name]) for name in NAMES),
        ("page-names", "phrases", PHRASES),
    ]:
        network, truth = load(name)
        unlinked = nw.Network(network.adjacency * 0, network.features, network.ids)
        found = [
            100 * np.mean(nw.classify(each, classes=classes).labels == truth) for each in (network, unlinked)
        ]
        rows.append({"task": name, "from": given, "no label": found[0], "without the links": found[1]})
    print_frame(pd.DataFrame(rows))


def curve(network, truth, classes, suggested, run):
    tested, pool = np.split(np.random.default_rng(run).permutation(len(truth)), [len(truth) // 3])
    labels, found = {}, []
    for budget in BUDGETS:
        while suggested and len(labels) < budget:
            count = 10 if len(labels) < 40 else 20
            picks = nw.suggest(
                network, count, labels, candidates=network.ids[pool], seed=run, classes=classes
            )
            labels = picks.labelled(truth, labels)
        given = labels if suggested else truth.iloc[pool[:budget]]
        found.append(
            100
            * np.mean(
                (nw.classify(network, given, seed=run, classes=classes).labels == truth.to_numpy())[tested]
            )
        )
    return found


def curves():
    rows = []
    for name, classes in NAMES.items():
        (plain, truth), (network, _) = load(name, text_model=False), load(name)
        numbered = pd.Series(pd.factorize(truth)[0], truth.index)  # so that no name is used unasked
        for way, arguments in {
            "words, random labels": (plain, numbered, None, False),
            "text model, random labels": (network, numbered, None, False),
            "and names": (network, truth, classes, False),
            "and names, suggested labels": (network, truth, classes, True),
        }.items():
            means = np.mean([curve(*arguments, run) for run in range(RUNS)], axis=0)
            rows.append({"task": name, "with": way} | dict(zip(map(str, BUDGETS), means, strict=True)))
    print_frame(pd.DataFrame(rows))


if __name__ == "__main__":
    run_parts([names, curves])
