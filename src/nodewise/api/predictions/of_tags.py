"""The result of ``classify``, with any number of tags a node."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from nodewise.api.predictions.prediction import MOST_PROBABILITY_COLUMNS, SOURCE_NAMES, Prediction, Tabulate
from nodewise.api.predictions.score import Score
from nodewise.compute.types import Array
from nodewise.data import Tags
from nodewise.errors import InputError
from nodewise.insight.candidates import chances_of_missing_tags
from nodewise.validation.estimates.of_tags import TagAssessment
from nodewise.validation.estimates.ranking import Ranking, judge_ranking
from nodewise.validation.scores import chosen_tags, tag_scores

_LIKELIEST = 5


@dataclass(frozen=True, eq=False, repr=False)
class TagPrediction(Prediction[Tags]):
    """Every node's tags, and how far to trust them. Given tags are kept."""

    assessment: TagAssessment

    @property
    def classes(self) -> Array:
        """The tags, in the order of the probabilities' columns."""
        return self.given.classes

    @property
    def probabilities(self) -> Array:
        """Nodes x tags. Rows need not sum to 1."""
        return self._local

    @cached_property
    def labels(self) -> Array:
        """Each node's list of tags."""
        chosen = _Choice(self.assessment.threshold, self.assessment.at_least_one)(self._local)
        return np.fromiter((self.classes[row].tolist() for row in chosen), object, len(chosen))

    def candidates(self, tag: Any = None, n: int = 20) -> pd.DataFrame:
        """For each tag, the nodes that lack it and are likeliest to deserve it.

        Annotations are usually incomplete, so nodes that have other tags count too. Each is judged by a
        model that had not seen its tags, and then by which tags go together.

        Args:
            tag: one tag; all of them by default.
            n: how many nodes for each tag.

        Returns:
            The columns ``tag``, ``rank``, ``id``, ``probability`` and ``given``, the node's known tags.
        """
        if n < 1:
            raise InputError(f"n must be at least 1, not {n}.")
        given, wanted = (
            self.given,
            np.ones(len(self.network), bool) if self.network.only is None else self.network.only,
        )
        known = pd.Series([";".join(map(str, tags)) for tags in given.as_given()], given.nodes)
        frames = []
        for code in range(given.width) if tag is None else [given.code_of(tag)]:
            chances = self._local[:, code].copy()
            chances[given.nodes] = np.where(given.values[:, code], np.nan, self._of_labelled[:, code])
            nodes = np.flatnonzero(wanted & ~np.isnan(chances))
            nodes = nodes[np.argpartition(-chances[nodes], n)[:n]] if len(nodes) > n else nodes
            nodes = nodes[np.lexsort((nodes, -chances[nodes]))]
            columns = {
                "tag": self.classes[code],
                "rank": np.arange(1, len(nodes) + 1),
                "id": self.network.ids[nodes],
            }
            frames.append(
                pd.DataFrame(
                    columns
                    | {"probability": chances[nodes], "given": known.reindex(nodes, fill_value="").to_numpy()}
                )
            )
        return pd.concat(frames, ignore_index=True)

    @cached_property
    def ranking(self) -> Ranking | None:
        """How good the ranking by the sought tag is, if there is one."""
        if (tag := self.question.positive) is None:
            return None
        tried, wanted = self.assessment, self.sources != "given"
        to_predict = self._local[wanted if self.network.only is None else wanted & self.network.only, tag]
        held_out = tried.answers[:, tag], tried.labels.values[:, tag]
        return judge_ranking(self.classes[tag], to_predict, *held_out, tried.threshold, cut_by_chance=0)

    @cached_property
    def _of_labelled(self) -> Array:
        if self.transfer is not None:  # only a fit can judge a node without its own tags
            return np.full(self.given.values.shape, np.nan)
        return chances_of_missing_tags(self.given, self.estimator.held_out(self.question.network, every=True))

    @property
    def _table(self) -> Tabulate:
        choice = _Choice(self.assessment.threshold, self.assessment.at_least_one)
        return partial(_tabulate, self.classes, choice, self.question.positive)

    def summary(self) -> dict[str, Any]:
        ranking = {} if self.ranking is None else {"ranking": self.ranking.summary()}
        estimate = self.assessment.summary() | ranking if self.is_vouched_for else {"estimated_f1": None}
        return super().summary() | estimate

    def _score(self, truth: Tags) -> Score:
        known, more = self._at(truth.nodes).values, [(0, 0), (0, truth.width - self.given.width)]
        parts = truth.values, np.pad(known, more), np.pad(self.assessment.chosen(known), more)
        return Score(
            len(truth), len(truth), lambda rows: tag_scores(*(x[rows] for x in parts)), {}, truth.width
        )

    @property
    def rule(self) -> str:
        """How probabilities become tags."""
        likeliest = ", and at least its likeliest" * self.assessment.at_least_one
        return (
            f"A node gets the tags with a probability of {self.assessment.threshold:.2g} or more{likeliest}."
        )

    def _findings(self) -> list[str]:
        return [
            *(str(part) for part in (self.ranking, self.assessment) if part and self.is_vouched_for),
            self.rule,
        ]


@dataclass(frozen=True)
class _Choice:
    threshold: float
    at_least_one: bool

    def __call__(self, probabilities: Array) -> Array:
        return chosen_tags(probabilities, self.threshold, self.at_least_one)


def _tabulate(
    tags: Array, choice: _Choice, positive: int | None, ids: Any, probabilities: Array, sources: Array
) -> pd.DataFrame:
    packed = np.packbits(choice(probabilities), axis=1)
    kind, distinct = pd.factorize(np.ascontiguousarray(packed).view(f"S{packed.shape[1]}")[:, 0])
    example = np.empty(len(distinct), np.intp)
    example[kind] = np.arange(len(kind))
    spelt = np.array([";".join(map(str, tags[row])) for row in choice(probabilities[example])], object)
    columns = {"id": ids, "label": spelt[kind], "source": SOURCE_NAMES[sources]}
    if len(tags) <= MOST_PROBABILITY_COLUMNS:
        return pd.DataFrame(columns | {f"p_{tag}": p for tag, p in zip(tags, probabilities.T, strict=True)})
    if positive is not None:
        columns[f"p_{tags[positive]}"] = probabilities[:, positive]
    left, rows = probabilities.copy(), np.arange(len(probabilities))
    for place in range(1, _LIKELIEST + 1):
        taken = left.argmax(axis=1)
        chance, left[rows, taken] = left[rows, taken], -1
        columns[f"label_{place}"] = np.where(chance > 0, tags[taken].astype(object), np.array(None))
        columns[f"confidence_{place}"] = chance
    return pd.DataFrame(columns)
