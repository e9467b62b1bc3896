"""One number a node."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nodewise.compute.types import Array
from nodewise.data.network import Network
from nodewise.data.targets.class_rules import as_floats
from nodewise.data.targets.given import GivenLabels
from nodewise.data.targets.losses import SquaredError
from nodewise.data.targets.scale import Scale
from nodewise.data.targets.target import LabelsLike, Matched, Target

_STRATA = 5


@dataclass(frozen=True, eq=False)
class Numbers(Target):
    """The values are in the user's unit. Models see them on ``scale``."""

    kind = "numbers"
    loss = SquaredError()

    scale: Scale

    @staticmethod
    def of(network: Network, labels: LabelsLike | None) -> "Numbers":
        """Match numbers, in any spelling that a file may have, to a network by id."""
        if isinstance(labels, Numbers):
            return labels.on(network)
        found = Matched.of(network, labels)
        numbers = as_floats(found.values, found.ids[found.places], found.name)
        known = np.isfinite(numbers)
        values = found._replace(places=found.places[known]).one_each(numbers[known])
        every = Numbers(
            found.nodes, values, Scale.fit(np.zeros(1)), origins=found.origins, name=found.name, ids=found.ids
        )
        return every[np.unique(found.places[known])].rescaled()

    def rescaled(self) -> "Numbers":
        """With the scale of these labels alone, so that none that was left out has a say."""
        return replace(self, scale=Scale.fit(self.values)) if len(self) else self

    @property
    def width(self) -> int:
        return 1

    @property
    def matrix(self) -> Array:
        return self.scale.forward(self.values).astype(np.float32)[:, None]

    @property
    def is_constant(self) -> bool:
        return bool(self.values.min() == self.values.max())

    @property
    def strata(self) -> Array:
        cuts = np.quantile(self.values, np.arange(1, _STRATA) / _STRATA) if len(self) else np.empty(0)
        return np.unique(np.searchsorted(cuts, self.values), return_inverse=True)[1]

    def priors(self, seen: Array) -> Array:
        means: Array = (seen.T @ self.matrix / np.maximum(seen.sum(axis=0), 1)[:, None]).astype(np.float32)
        return means

    def by_id(self) -> GivenLabels:
        labels = super().by_id()
        labels.as_numbers = True
        return labels

    def as_given(self) -> list[Any]:
        return list(self.values.tolist())
