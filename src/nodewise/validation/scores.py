"""The usual measures of how well answers fit labels, for each kind of target."""

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Numbers, Tags, Target
from nodewise.validation.estimates.ranking import flag_threshold
from nodewise.validation.metrics import average_precision, macro_f1, roc_auc

Scores = dict[str, float | None]


def scores(truth: Target, answers: Array, positive: int | None = None) -> Scores:
    """``answers`` are a model's, one row a label. The first measure is the main one."""
    if isinstance(truth, Numbers):
        return number_scores(truth.values, answers[:, 0])
    if isinstance(truth, Tags):
        return tag_scores(truth.values, answers, chosen_tags(answers, tag_threshold(answers)))
    return class_scores(truth.values, answers, positive)


def class_scores(truth: Array, probabilities: Array, positive: int | None = None) -> Scores:
    """AUC and average precision are the positive class's, the rarer of two, or else the mean over classes."""
    predicted, counts = probabilities.argmax(axis=1), np.bincount(truth, minlength=probabilities.shape[1])
    if positive is None and len(counts) == 2:
        positive = int(counts[1] <= counts[0])
    sought = [
        code
        for code in (range(len(counts)) if positive is None else [positive])
        if 0 < counts[code] < len(truth)
    ]
    ranks = {
        name: float(np.mean([metric(truth == code, probabilities[:, code]) for code in sought]))
        if sought
        else None
        for name, metric in (("auc", roc_auc), ("average_precision", average_precision))
    }
    return {"accuracy": float(np.mean(predicted == truth)), "macro_f1": macro_f1(truth, predicted), **ranks}


def number_scores(truth: Array, values: Array) -> Scores:
    errors, variance = values - truth, truth.var()
    return {
        "r2": float(1 - np.square(errors).mean() / variance) if variance else None,
        "mean_absolute_error": float(np.abs(errors).mean()),
    }


def tag_scores(members: Array, probabilities: Array, chosen: Array) -> Scores:
    """The macro means are over the tags that occur."""
    seen = np.flatnonzero(members.any(axis=0))
    if not len(seen):
        return dict.fromkeys(["micro_f1", "macro_f1", "average_precision"])
    return {
        "micro_f1": float(f1(members.ravel(), chosen.ravel())),
        "macro_f1": float(f1(members, chosen)[seen].mean()),
        "average_precision": float(
            np.mean([average_precision(members[:, at], probabilities[:, at]) for at in seen])
        ),
    }


def f1(members: Array, chosen: Array) -> Array:
    """Along the first axis."""
    found: Array = (
        2 * (members & chosen).sum(axis=0) / np.maximum(members.sum(axis=0) + chosen.sum(axis=0), 1)
    )
    return found


def tag_threshold(probabilities: Array) -> float:
    """The cut with the best expected micro-F1, and at most one half."""
    return min(flag_threshold(probabilities[:: 1 + probabilities.size // 500_000].ravel()), 0.5)


def chosen_tags(probabilities: Array, threshold: float, at_least_one: bool = False) -> Array:
    least = np.minimum(threshold, probabilities.max(axis=1, keepdims=True)) if at_least_one else threshold
    chosen: Array = (probabilities >= least) & (probabilities > 0)
    return chosen
