"""Evidence from what the classes are called."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from nodewise.compute.types import Array, Block
from nodewise.data import Labels, Network, Tags, Target
from nodewise.data.targets.phrases import phrases_of
from nodewise.errors import InputError, option
from nodewise.methods.auto.experts.expert import Case, Evidence
from nodewise.methods.auto.plan import resolution_for
from nodewise.methods.base import Predictor, Setting
from nodewise.views.kernels.of_names import has_meaning, name_scores
from nodewise.views.steps.operations import formula
from nodewise.views.steps.step import Step, Workspace

_SHARPNESS = np.r_[0, np.geomspace(0.3, 6, 20)]
_USUAL_SHARPNESS, _LOG_SPREAD = 1.7, 0.5
_EMPTY_IF_DESCRIBED, _EMPTY_OTHERWISE = 0.05, 0.5
"""The prior chance that the names say nothing."""
_MOST_WEIGHED = 500


@dataclass(frozen=True)
class Names(Evidence):
    """The names' scores, as sharp as each fold's labels show them to be. Misleading names fade to nothing."""

    scores: Step
    chance_of_nothing: float

    @staticmethod
    def of(network: Network, target: Target) -> "Names | None":
        if not (isinstance(target, Labels | Tags) and has_meaning(network)):
            return None
        if not (len(target) or target.phrases) or not any(
            phrases := phrases_of(target.classes, target.phrases)
        ):
            return None
        scores = name_scores(network, phrases, resolution_for(len(network)).rank)
        return Names(scores, _EMPTY_IF_DESCRIBED if target.phrases else _EMPTY_OTHERWISE)

    def gather(self, case: Case) -> Step:
        sharpness = self.sharpness(case.network, case.masked.target, ~case.masked.hidden)[:, None]
        return formula("x * sharpness", x=self.scores, sharpness=sharpness[None])

    def sharpness(self, network: Network, target: Target, seen: Array) -> Array:
        """Its posterior mean, for each column of the mask ``seen``."""
        some = slice(None, None, 1 + len(target) // _MOST_WEIGHED)
        scores, truth = network.rows.take(self.scores.block(network), target.nodes[some]), target[some].matrix
        priors = target.priors(seen)
        losses = [
            [
                target.loss(target.loss.logits(prior) + sharpness * scores[mask], truth[mask]).sum()
                for sharpness in _SHARPNESS
            ]
            for prior, mask in zip(priors, seen[some].T, strict=True)
        ]
        mean: Array = softmax(np.log(self._prior) - losses, axis=1) @ _SHARPNESS
        return mean.astype(np.float32)

    @property
    def _prior(self) -> Array:
        slab = softmax(-0.5 * (np.log(_SHARPNESS[1:] / _USUAL_SHARPNESS) / _LOG_SPREAD) ** 2)
        prior: Array = np.r_[self.chance_of_nothing, (1 - self.chance_of_nothing) * slab]
        return prior


@dataclass(frozen=True, eq=False)
class NamesAlone(Predictor):
    """What ``auto`` answers before there is any label."""

    calibrated = True

    scores: Step
    held_out: Array

    @staticmethod
    def of(network: Network, target: Target) -> "NamesAlone":
        assert isinstance(target, Labels)
        if (names := Names.of(network, target)) is None:
            shown = ", ".join(map(str, target.classes[:3]))
            raise InputError(
                f"No node has a label, and names such as {shown} say nothing of a text. "
                f"Give a phrase for each class with {option('classes')}."
            )
        return NamesAlone(names.scores, np.empty((0, target.width)))

    @property
    def parameters(self) -> Setting:  # type: ignore[override]
        return {}

    @property
    def prior(self) -> Array:
        return np.full(self.held_out.shape[1], 1 / self.held_out.shape[1])

    def predict(self, network: Network) -> Block:
        return Workspace(network)[self.as_steps(network)]

    def as_steps(self, network: Network) -> Step:
        return formula("softmax(sharpness * x)", x=self.scores, sharpness=_USUAL_SHARPNESS)
