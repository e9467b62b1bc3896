"""Which nodes to label next."""

import os
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from nodewise.api.answering import updated
from nodewise.api.predictions.prediction import Prediction
from nodewise.api.question import Question
from nodewise.compute.types import Array
from nodewise.data import GivenLabels, Labels, LabelsLike, Network, Numbers, Origin, Tags, Target
from nodewise.data.targets.kinds import any_target, classes_or_tags
from nodewise.data.targets.phrases import Classes
from nodewise.errors import InputError, option
from nodewise.io.class_list import read_classes
from nodewise.methods.auto.experts.on_names import Names
from nodewise.strategies.base import Fitted, Request, Strategy
from nodewise.strategies.random import Random
from nodewise.strategies.registry import resolve_strategy

_CHECK_REASON = "drawn at random, to check the accuracy"
_MOST_NODE_COLUMNS = 50


class Suggestions(list[Any]):
    """A list of ids, with the ``reasons`` and ``origins`` of their choice."""

    def __init__(self, network: Network, nodes: Array, reasons: list[str], origins: list[Origin]) -> None:
        self._rows = network.describe(nodes)
        super().__init__(self._rows.index.tolist())
        self.reasons, self.origins = reasons, origins

    def labelled(self, answers: Iterable[Any], earlier: LabelsLike | None = None) -> GivenLabels:
        """``earlier`` and the answers for these nodes together, remembering how each was chosen.

        ``answers`` maps ids to labels, or lists one for each suggestion: a class, tags or a number.
        """
        lookup: Any = answers if hasattr(answers, "keys") else dict(zip(self, answers, strict=True))
        before: Any = earlier.by_id() if isinstance(earlier, Target) else {} if earlier is None else earlier
        labels = before.copy() if isinstance(before, GivenLabels) else GivenLabels(before.items())
        for node, origin in zip(self, self.origins, strict=True):
            if node in lookup:
                labels[node], labels.origins[node] = lookup[node], origin
        return labels

    def to_frame(self) -> pd.DataFrame:
        """The sheet to fill in: id, an empty label, reason, origin, and the node's own columns."""
        origins = [origin.name.lower() for origin in self.origins]
        sheet = pd.DataFrame({"id": list(self), "label": "", "reason": self.reasons, "origin": origins})
        own = self._rows.reset_index(drop=True).iloc[:, :_MOST_NODE_COLUMNS]
        clashes = {name: f"node {name}" for name in own if str(name).casefold() in sheet}
        return pd.concat([sheet, own.rename(columns=clashes)], axis=1)

    def summary(self) -> dict[str, Any]:
        return {"suggested": len(self), "check_sample": self.origins.count(Origin.CHECK)}


def suggest(
    network: Network,
    n: int,
    labels: LabelsLike | None = None,
    strategy: str | Strategy = "auto",
    candidates: Iterable[Hashable] | None = None,
    seed: int = 0,
    *,
    check: float = 0.0,
    classes: "Classes | str | os.PathLike[str] | None" = None,
    positive: Any = None,
    prediction: Prediction[Any] | None = None,
) -> Suggestions:
    """The ids of ``n`` unlabelled nodes that are worth labelling, the most useful first.

    Args:
        network: the nodes, their links and their features.
        n: how many nodes to return.
        labels: the classes, tags or numbers so far, if any.
        strategy: a name from ``nodewise methods``, or a configured ``Strategy``.
        candidates: the ids that may be picked; all by default.
        seed: the same seed gives the same result.
        check: the share of the ``n`` to draw at random instead, so that accuracy can be checked.
        classes: as for ``classify``. With a text model, the first picks are typical of each class, and
            later ones look for the classes that have no label yet.
        positive: a class or tag to find more of.
        prediction: what ``classify`` or ``regress`` made of these labels, or of all but the latest few, to
            save fitting again.
    """
    chooser, given = resolve_strategy(strategy), _given(network, labels, classes, prediction)
    uniform = isinstance(chooser, Random)
    if not (network.on_one_machine or chooser.runs_on_cluster or uniform):
        raise InputError("This strategy runs on one machine. On a cluster, use `auto` or `random`.")
    if not 0 <= check <= 1:
        raise InputError(f"check is a share between 0 and 1, such as 0.2, not {check}.")
    allowed = _allowed(network, given, candidates)
    if not 0 <= n <= len(allowed):
        raise InputError(f"Cannot suggest {n:,} nodes: {len(allowed):,} unlabelled nodes can be chosen.")
    sought = _code_of(network, given, positive)

    # The check sample comes first, so that it is uniform over all candidates, the hard ones too.
    rng = np.random.default_rng([seed, len(given), 1])
    drawn = rng.choice(len(allowed), int(np.ceil(check * n - 1e-9)), replace=False)
    nodes, reasons = allowed[drawn], [_CHECK_REASON] * len(drawn)
    if n > len(drawn):
        fitted, prediction = None, prediction and (updated(prediction, network, given) or prediction)
        if (
            prediction is not None
            and prediction.method == "auto"
            and prediction.is_for(network, given)
            and prediction.given.phrases == given.phrases
        ):
            question, fitted = prediction.question, Fitted(prediction.estimator, prediction.answers.values)
        else:
            question = Question.of(network, given)
        question.log_leaks()
        known = replace(given, groups=question.target.groups) if question.only_positives else question.target
        request = Request(n - len(drawn), np.delete(allowed, drawn), known, seed, fitted, sought)
        picks = chooser.choose(question.network, request)
        nodes, reasons = np.r_[nodes, picks.nodes], reasons + picks.reasons
    origins = [Origin.CHECK if uniform or at < len(drawn) else Origin.SUGGESTED for at in range(n)]
    # Spread the check sample through the list: someone who stops halfway has labelled half of it.
    order = np.argsort(
        np.concatenate([(np.arange(size) + 0.5) / max(size, 1) for size in (len(drawn), n - len(drawn))])
    )
    return Suggestions(network, nodes[order], [reasons[at] for at in order], [origins[at] for at in order])


def _given(
    network: Network, labels: LabelsLike | None, classes: Any, prediction: Prediction[Any] | None
) -> Target:
    """The labels, read as the prediction read them where nothing else is said."""
    earlier = None if prediction is None else prediction.given
    if classes is None and isinstance(earlier, Labels | Tags) and earlier.phrases:
        classes = dict(zip(earlier.classes.tolist(), earlier.phrases, strict=True))
    if classes is not None:
        return classes_or_tags(network, labels, described=read_classes(classes))
    return (Numbers.of if isinstance(earlier, Numbers) else any_target)(network, labels)


def _code_of(network: Network, labels: Target, positive: Any) -> int | None:
    if positive is None or not (len(labels) or Names.of(network, labels)):
        return None
    if not isinstance(labels, Labels | Tags):
        raise InputError(f"{option('positive')} names a class or a tag, and these labels are numbers.")
    return labels.code_of(positive)


def _allowed(network: Network, labels: Target, candidates: Iterable[Hashable] | None) -> Array:
    allowed = np.full(len(network), candidates is None)
    if candidates is not None:
        allowed[network.positions(candidates)] = True
    if network.only is not None:
        allowed &= network.only
    allowed[labels.nodes] = False
    return np.flatnonzero(allowed)
