"""Running methods on splits of data sets, and scoring them."""

import json
import os
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nodewise.data import Network, Tags, Target
from nodewise.evaluation.feature_subsets import with_best_features
from nodewise.evaluation.fingerprint import fingerprint
from nodewise.evaluation.metrics import MAIN_METRIC
from nodewise.evaluation.protocol import Split
from nodewise.evaluation.runner import run_all
from nodewise.methods.base import Method
from nodewise.methods.estimator import Estimator
from nodewise.methods.positive_only import AgainstUnlabelled, has_only_positives
from nodewise.validation.samples import unlabelled_sample
from nodewise.validation.scores import class_scores, scores


class DataSet(NamedTuple):
    network: Network
    labels: Target
    splits: list[Split]
    positive: int | None = None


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
    for dataset, (network, labels, splits, positive) in datasets.items():
        split_keys = [fingerprint(labels, split.known, split.tested, positive, seed) for split in splits]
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
    (network, labels, splits, positive), method = datasets[trial.dataset], methods[trial.method]
    known, tested = labels[splits[trial.split].known], labels[splits[trial.split].tested]
    if not method.uses_features:
        network = network.bare
    elif trial.features:
        network = with_best_features(network, known, trial.features)
    only_positives, start = has_only_positives(network, labels, positive), time.perf_counter()
    model = Estimator.fit(AgainstUnlabelled(method) if only_positives else method, network, known, seed)
    answers, seconds = model.predict(network).values, time.perf_counter() - start
    if only_positives:  # hidden positives are looked for among all the unlabelled nodes
        nodes = np.r_[tested.nodes, unlabelled_sample(network, labels, len(network))]
        is_other = np.arange(len(nodes)) >= len(tested)
        found = class_scores(is_other.astype(int), answers[nodes], positive)
        found |= {"accuracy": None, "macro_f1": None}
    else:
        found = scores(tested, answers[tested.nodes], positive)
    if isinstance(tested, Tags) and positive is not None:
        chance = answers[tested.nodes, positive]
        of_tag = class_scores(tested.values[:, positive].astype(int), np.c_[1 - chance, chance], 1)
        found |= {name: of_tag[name] for name in ("auc", "average_precision")}
    return found | {
        "ranked_by": MAIN_METRIC[labels.kind] if positive is None else "average_precision",
        "seconds": round(seconds, 5),
        "parameters": model.predictor.parameters,
    }
