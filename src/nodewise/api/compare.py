"""Comparing methods by repeated nested cross-validation."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from nodewise.api.choices import named, optional_cluster
from nodewise.api.question import Question
from nodewise.data import LabelsLike, Network
from nodewise.errors import InputError
from nodewise.evaluation.comparison import Comparison
from nodewise.evaluation.protocol import own_splits, rotating_splits
from nodewise.evaluation.trials import DataSet, run_trials
from nodewise.methods.base import Method
from nodewise.methods.registry import METHODS, resolve_method

DEFAULT_METHODS = ("auto", "svm-x", "ctk-a", "svm-l-ax", "asvm-ax", "sar-ax")


def compare(
    network: Network | Mapping[str, tuple[Network, LabelsLike]],
    labels: LabelsLike | None = None,
    methods: str | Method | Iterable[str | Method] | Mapping[str, str | Method] | None = None,
    *,
    rate: float = 0.8,
    runs: int = 2,
    folds: int = 5,
    splits: Any = None,
    features: int | Iterable[int] | None = None,
    positive: Any = None,
    seed: int = 0,
    resume: str | os.PathLike[str] | None = None,
    cluster: Any = None,
) -> Comparison:
    """Score methods on the same splits of the labels. Each tunes itself on the part that it sees.

    Args:
        network: a network, or a dict from each data set's name to its (network, labels).
        methods: names and ``Method`` objects, a dict that names them, or "all". By default, one of
            each family.
        rate: the share of the labels that a method sees. It is tested on the rest.
        runs: how often the labels are shuffled.
        folds: the splits of each run.
        splits: your own, in place of ``rate``, ``runs`` and ``folds``: pairs of (train ids, test ids),
            or a frame indexed by id whose columns hold "train" and "test". For many data sets, a dict.
        features: sizes of feature subsets, such as (5, 10, 25), chosen by chi-square on the labels seen.
        positive: as in ``classify``. Methods are then ranked by their average precision for that class.
        resume: a file that keeps every finished run for later calls. An interrupted call resumes anyway.
        cluster: a Dask client, a scheduler's address, or "local".
    """
    if isinstance(network, Network):
        network, splits = {"network": (network, labels)}, splits if splits is None else {"network": splits}  # type: ignore[dict-item]
    elif not isinstance(network, Mapping) or not network or labels is not None:
        raise InputError("Give a network and its labels, or a dict from name to (network, labels).")
    elif splits is not None and not (isinstance(splits, Mapping) and set(splits) == set(network)):
        raise InputError("With many data sets, splits is a dict with the same names.")
    chosen, datasets = named(methods, DEFAULT_METHODS, {"all": METHODS}, resolve_method, "methods"), {}
    warnings = []
    for name, (one, given) in network.items():
        question = Question.of(one, given, positive)
        one, known = question.network, question.target
        warnings += question.screening.warnings
        if known.class_count < 2:
            raise InputError(
                f"A comparison needs labels of at least two classes, and {name!r} has {known.class_count}. "
                "Use `suggest` to choose nodes to label."
            )
        if splits is None:
            datasets[str(name)] = DataSet(
                one, known, rotating_splits(known, rate, runs, folds, seed), question.positive
            )
        else:
            datasets[str(name)] = DataSet(one, known, own_splits(one, known, splits[name]), question.positive)
    counts = list(
        dict.fromkeys([features] if isinstance(features, int) else () if features is None else features)
    )
    if min(counts, default=1) < 1:
        raise InputError(f"A feature subset needs at least one feature, not {min(counts)}.")
    with optional_cluster(cluster) as client:
        return Comparison(
            run_trials(datasets, chosen, counts or [None], seed, resume, client), warnings=warnings
        )
