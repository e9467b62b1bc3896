"""Running methods on splits of data sets, and scoring them."""

import json
import os
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nodewise.compute.types import Array
from nodewise.data import Labels, Network
from nodewise.evaluation.feature_subsets import with_best_features
from nodewise.evaluation.fingerprint import fingerprint
from nodewise.evaluation.protocol import Split
from nodewise.evaluation.runner import run_all
from nodewise.methods.base import Method
from nodewise.methods.outcome import run_method


class DataSet(NamedTuple):
    network: Network
    labels: Labels
    splits: list[Split]


class _Trial(NamedTuple):
    dataset: str
    features: int | None
    method: str
    split: int


def run_trials(
    datasets: Mapping[str, DataSet],
    methods: Mapping[str, Method],
    feature_counts: Sequence[int | None],
    seed: int,
    resume: str | os.PathLike[str] | None = None,
    cluster: Any = None,
) -> pd.DataFrame:
    """One row for each data set, feature count, method and split."""
    trials, keys = [], []
    method_keys = {name: fingerprint(method) for name, method in methods.items()}
    for dataset, (network, labels, splits) in datasets.items():
        split_keys = [fingerprint(labels, split.known, split.tested, seed) for split in splits]
        links_key, whole_key = fingerprint(network.bare), fingerprint(network)
        for count in feature_counts:
            for name, method in methods.items():
                # A method that ignores features has one key for all feature sets, and so runs once.
                inputs = (whole_key, count) if method.uses_features else links_key
                trials += [_Trial(dataset, count, name, number) for number in range(len(splits))]
                keys += [fingerprint(method_keys[name], inputs, key) for key in split_keys]
    shared = datasets, methods, seed
    results = run_all(_try, shared, trials, "Comparing", keys=keys, resume=resume, cluster=cluster)
    rows = []
    for trial, result in zip(trials, results, strict=True):
        split = datasets[trial.dataset].splits[trial.split]
        where = {"dataset": trial.dataset, "features": str(trial.features or "all"), "method": trial.method}
        when = {"run": split.run + 1, "fold": split.fold + 1, "labelled": int(split.known.sum())}
        rows.append(where | when | result | {"parameters": json.dumps(result["parameters"])})
    return pd.DataFrame(rows)


def _try(shared: tuple[Mapping[str, DataSet], Mapping[str, Method], int], trial: _Trial) -> dict[str, Any]:
    datasets, methods, seed = shared
    (network, labels, splits), method = datasets[trial.dataset], methods[trial.method]
    known, tested = labels[splits[trial.split].known], labels[splits[trial.split].tested]
    if not method.uses_features:
        network = network.bare
    elif trial.features:
        network = with_best_features(network, known, trial.features)
    start = time.perf_counter()
    outcome = run_method(method, network, known, seed)
    seconds = time.perf_counter() - start
    predicted = outcome.probabilities[tested.nodes].argmax(axis=1)
    return {
        "accuracy": np.mean(predicted == tested.codes),
        "macro_f1": macro_f1(tested.codes, predicted),
        "seconds": round(seconds, 5),
        "parameters": outcome.fit.parameters,
    }


def macro_f1(truth: Array, predicted: Array) -> float:
    """The mean F1 over the classes that occur in either."""
    mentions = np.bincount(np.r_[truth, predicted])
    hits = np.bincount(truth[truth == predicted], minlength=len(mentions))
    return float(np.mean(2 * hits[mentions > 0] / mentions[mentions > 0]))
