"""How well each source of evidence predicts held-out labels: the links, the features, and each table."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from nodewise.compute.types import Array
from nodewise.data import Labels, Network, Numbers, Tags, Target
from nodewise.evaluation.metrics import MAIN_METRIC
from nodewise.evaluation.references import has_links
from nodewise.insight.sources import features_alone, other_tables, without_table
from nodewise.methods.auto.method import Auto
from nodewise.methods.estimator import Estimator
from nodewise.progress import silence, track
from nodewise.validation.estimates.of_numbers import NumberAssessment
from nodewise.validation.estimates.of_tags import TagAssessment
from nodewise.validation.metrics import average_precision, wilson_interval

FEWEST_LABELS = 20
TABLE_COLUMNS = ["table", "without", "gain", "helps"]
_FEWEST_TESTED = 10
_STANDARD_ERRORS = 2.33
"""One-sided, at 1%, because a verdict rests on several comparisons."""
_WORTHWHILE = 0.02
"""The smallest gain that counts, as a share of the baseline's Brier score."""
_MOST_TABLES = 8
_WITHOUT = "without "


class Score(NamedTuple):
    """With its 90% interval."""

    value: float
    low: float
    high: float


def metric_for(labels: Target, positive: int | None) -> str:
    """Accuracy says nothing about a rare class, so one that is sought is judged by its ranking."""
    return MAIN_METRIC[labels.kind] if positive is None else "average_precision"


@dataclass(frozen=True, eq=False)
class Evidence:
    """By source: baseline and, where they exist, graph, features, both and each ``without TABLE``."""

    scores: pd.DataFrame
    """A row a source: its score, with the ``low`` and ``high`` end of its 90% interval."""
    losses: pd.DataFrame
    """A row for each tested label. Squared errors tell models apart with far fewer labels than hits do."""

    def accuracies(self) -> pd.DataFrame:
        return self.scores.loc[~self.scores.index.str.startswith(_WITHOUT)]

    def tables(self) -> pd.DataFrame:
        """For each other table: the score ``without`` it, the ``gain`` from it, and whether it ``helps``."""
        whole, score = self.accuracies().index[-1], self.scores.iloc[:, 0]
        rows = [
            (name.removeprefix(_WITHOUT), score[name], score[whole] - score[name], self.beats(whole, name))
            for name in score.index
            if name.startswith(_WITHOUT)
        ]
        found = pd.DataFrame(rows, columns=TABLE_COLUMNS)
        return found.sort_values(["helps", "gain"], ascending=False, kind="stable", ignore_index=True)

    def gain(self, source: str) -> float:
        return float((self.losses["baseline"] - self.losses[source]).mean())

    def beats(self, one: str, other: str) -> bool:
        gains = (self.losses[other] - self.losses[one]).to_numpy()
        noise = _STANDARD_ERRORS * gains.std(ddof=1) / np.sqrt(len(gains))
        return bool(gains.mean() > max(noise, _WORTHWHILE * self.losses["baseline"].mean()))


def gather_evidence(
    network: Network, labels: Target, seed: int, positive: int | None, fitted: Estimator | None, tables: bool
) -> Evidence | None:
    """Fit ``auto`` to each source, and judge its held-out answers. None if the labels are too few to try.

    Args:
        positive: a class or tag to judge the answers on, against the rest.
        fitted: ``auto`` on the whole network with these labels, if it is at hand.
        tables: whether to fit without each other table too.
    """
    if len(labels) < FEWEST_LABELS or (
        np.sum(labels.counts >= 3) < 2 if isinstance(labels, Labels) else labels.is_constant
    ):
        return None
    answers = {"baseline": usual_answers(labels)}
    for name in track(_sources(network, tables), "Cross-validating"):
        source, known = _source(name, network, labels)
        with silence():
            model = fitted if fitted and source is network else Estimator.fit(Auto(), source, known, seed)
            answers[name] = model.held_out(source, every=positive is not None)
    tried = np.all([np.isfinite(found).all(axis=1) for found in answers.values()], axis=0)
    tested = labels[tried]
    if not can_be_scored(tested, positive):
        return None
    scores = {name: score(tested, found[tried], positive) for name, found in answers.items()}
    return Evidence(
        pd.DataFrame(scores.values(), list(scores)).set_axis(
            [metric_for(labels, positive), "low", "high"], axis=1
        ),
        pd.DataFrame({name: losses(tested, found[tried], positive) for name, found in answers.items()}),
    )


def usual_answers(labels: Target) -> Array:
    usual = np.full(3, labels.values.mean()) if isinstance(labels, Numbers) else labels.mean
    return np.tile(usual, (len(labels), 1))


def _sources(network: Network, tables: bool) -> list[str]:
    names = ["graph"] * has_links(network) + ["features"] * bool(network.features)
    names += ["both"] * (len(names) == 2)
    return names + [_WITHOUT + table for table in other_tables(network)[:_MOST_TABLES] if tables]


def _source(name: str, network: Network, labels: Target) -> tuple[Network, Target]:
    if name == "graph":
        return network.bare, labels
    if name == "features" and has_links(network):
        return features_alone(network, labels)
    if name.startswith(_WITHOUT):
        return without_table(network, labels, name.removeprefix(_WITHOUT)), labels
    return network, labels


def can_be_scored(tested: Target, positive: int | None) -> bool:
    return len(tested) >= _FEWEST_TESTED and (positive is None or bool(tested.matrix[:, positive].any()))


def score(tested: Target, answers: Array, positive: int | None = None) -> Score:
    """By ``metric_for``."""
    if isinstance(tested, Numbers):
        of_numbers = NumberAssessment(tested, answers, None, 0)
        return Score(of_numbers.r2, *of_numbers.interval)
    if positive is not None:
        sought = tested.matrix[:, positive] > 0
        share, trials = average_precision(sought, answers[:, positive]), sought.sum()
        if np.ptp(answers[:, positive]) == 0:  # then it is the class's share of all the labels
            trials = len(tested)
    elif isinstance(tested, Tags):
        of_tags = TagAssessment(tested, answers, None, 0)
        return Score(of_tags.f1, *of_tags.interval)
    else:
        share, trials = float(np.mean(answers.argmax(axis=1) == tested.values)), len(tested)
    return Score(share, *map(float, wilson_interval(share, trials)))


def losses(tested: Target, answers: Array, positive: int | None = None) -> Array:
    """Each label's squared error."""
    if isinstance(tested, Numbers):  # on the model's scale, or a long tail would drown every difference
        within = np.clip(answers[:, :1], tested.values.min(), tested.values.max())
        answers = tested.scale.forward(within)
    columns = slice(None) if positive is None else [positive]
    return np.asarray(np.square(answers[:, columns] - tested.matrix[:, columns]).sum(axis=1))
