"""Comparing methods by repeated nested cross-validation."""

import os
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from nodewise.api.choices import methods_for, optional_cluster
from nodewise.api.question import Question
from nodewise.data import Labels, LabelsLike, Network
from nodewise.errors import InputError
from nodewise.evaluation.comparison import Comparison
from nodewise.evaluation.protocol import forward_splits, own_splits, rotating_splits, sees_the_future
from nodewise.evaluation.references import has_links
from nodewise.evaluation.trials import DataSet, run_trials
from nodewise.methods.base import Method

DEFAULT_METHODS = ("auto", "svm-x", "ctk-a", "svm-l-ax", "asvm-ax", "sar-ax")
_FUTURE = (
    "A split trains on labels that are no older than those that it tests, so its scores may be too high."
)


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
            each family; for tags and numbers, ``auto`` beside ``links-alone``, ``features-alone`` and
            ``baseline``.
        rate: the share of the labels that a method sees. It is tested on the rest. On a network with
            times it sees the oldest, and the rest is tested in ``folds`` periods, each from all before it.
        runs: how often the labels are shuffled.
        folds: the splits of each run.
        splits: your own, in place of ``rate``, ``runs`` and ``folds``: (train, test) or (train, val, test)
            of ids or of boolean masks in node order; or a frame indexed by id, whose columns hold "train",
            "val" and "test" or are masks named so. Methods tune themselves, so they see the val labels too.
            For many data sets, a dict.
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
    questions = {name: Question.of(one, given, positive) for name, (one, given) in network.items()}
    targets = {name: question.target for name, question in questions.items()}
    chosen, datasets, warnings = methods_for(targets, methods, _defaults(questions.values())), {}, []
    for name, question in questions.items():
        one, known = question.network, question.target
        warnings += question.screening.warnings
        if splits is not None:
            parts = own_splits(one, known, splits[name])
            warnings += [_FUTURE] * sees_the_future(one, known, parts)
        elif one.times is not None:
            parts = forward_splits(one.times[known.nodes], rate, folds)
        else:
            parts = rotating_splits(known, rate, runs, folds, seed)
        datasets[str(name)] = DataSet(one, known, parts, question.positive)
    counts = list(
        dict.fromkeys([features] if isinstance(features, int) else () if features is None else features)
    )
    if min(counts, default=1) < 1:
        raise InputError(f"A feature subset needs at least one feature, not {min(counts)}.")
    with optional_cluster(cluster) as client:
        return Comparison(
            run_trials(datasets, chosen, counts or [None], seed, resume, client), warnings=warnings
        )


def _defaults(questions: Collection[Question[Any]]) -> Iterable[str]:
    if all(isinstance(question.target, Labels) for question in questions):
        return DEFAULT_METHODS
    has_both = any(has_links(question.network) and question.network.features for question in questions)
    return ["auto", *["links-alone", "features-alone"] * has_both, "baseline"]
