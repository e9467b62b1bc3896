"""The table that ``classify`` writes, for any range of nodes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nodewise.api.predictions.prediction import MOST_PROBABILITY_COLUMNS, SOURCE_NAMES
from nodewise.compute.types import Array
from nodewise.methods.estimator import Source
from nodewise.validation.estimates.conformal import SetRule

_RUNNERS_UP = 2


@dataclass(frozen=True, eq=False)
class Decisions:
    """How probabilities become labels, sets and acceptances."""

    classes: Array
    positive: int | None = None
    flag_from: float = 0.5
    sets: SetRule | None = None
    accept_from: float | None = None
    ordered: bool = False

    def codes(self, probabilities: Array) -> Array:
        likeliest: Array = probabilities.argmax(axis=1)
        if self.positive is None:
            return likeliest
        chance = probabilities[:, self.positive]
        return np.where((chance >= self.flag_from) & (chance > 0), self.positive, likeliest)

    def confidence(self, probabilities: Array) -> Array:
        """The probability of each node's label."""
        return np.take_along_axis(probabilities, self.codes(probabilities)[:, None], axis=1)[:, 0]

    def members(self, probabilities: Array, sources: Array) -> Array:
        """Each node's prediction set, as a mask."""
        assert self.sets is not None
        members = (
            self.sets(probabilities, sources != Source.EXTRAPOLATED) & (sources != Source.GIVEN)[:, None]
        )
        members[np.arange(len(members)), self.codes(probabilities)] = True
        if self.ordered:  # a set on a scale has no gaps
            members = (
                np.maximum.accumulate(members, axis=1)
                & np.maximum.accumulate(members[:, ::-1], axis=1)[:, ::-1]
            )
        return np.asarray(members)

    def accepted(self, probabilities: Array, sources: Array) -> Array:
        assert self.accept_from is not None
        sure = (self.confidence(probabilities) >= self.accept_from) & (sources == Source.PREDICTED)
        mask: Array = sure | (sources == Source.GIVEN)
        return mask

    def table(self, ids: Any, probabilities: Array, sources: Array) -> pd.DataFrame:
        columns = {
            "id": ids,
            "label": self.classes[self.codes(probabilities)],
            "source": SOURCE_NAMES[sources],
            "confidence": self.confidence(probabilities),
        }
        if self.sets is not None:
            kinds, kind = np.unique(self.members(probabilities, sources), axis=0, return_inverse=True)
            spelt = np.array([" | ".join(map(str, self.classes[members])) for members in kinds], object)
            columns["set"] = spelt[kind.ravel()]
        if self.accept_from is not None:
            columns["accepted"] = self.accepted(probabilities, sources)
        return pd.DataFrame(columns | self._probability_columns(probabilities))

    def _probability_columns(self, probabilities: Array) -> dict[str, Array]:
        if len(self.classes) <= MOST_PROBABILITY_COLUMNS:
            return {f"p_{name}": column for name, column in zip(self.classes, probabilities.T, strict=True)}
        columns = {}
        if self.positive is not None:
            columns[f"p_{self.classes[self.positive]}"] = probabilities[:, self.positive]
        left, rows, taken = probabilities.copy(), np.arange(len(probabilities)), self.codes(probabilities)
        for place in range(2, 2 + _RUNNERS_UP):
            left[rows, taken] = -1
            taken = left.argmax(axis=1)
            chance = left[rows, taken]
            columns[f"label_{place}"] = np.where(
                chance > 0, self.classes[taken].astype(object), np.array(None)
            )
            columns[f"confidence_{place}"] = chance
        return columns
