"""Ranking when every label is of the one class that is sought."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nodewise.compute.types import Array, Block
from nodewise.data import Labels, Network, Target
from nodewise.data.network import Linking
from nodewise.methods.base import Effects, Fit, Method, Predictor, Setting
from nodewise.methods.estimator import Estimator, Source
from nodewise.validation.samples import unlabelled_sample
from nodewise.views.steps.labels import LABELS, SEEN
from nodewise.views.steps.operations import Placed, formula
from nodewise.views.steps.step import Step

_STAND_INS_A_POSITIVE = 4
_FEWEST_STAND_INS = 300


def has_only_positives(network: Network, labels: Target, positive: int | None) -> bool:
    """Not so where the other classes are known by their names."""
    if positive is None or not isinstance(labels, Labels) or (labels.phrases and network.features.text_model):
        return False
    return bool(0 < labels.counts[positive] == len(labels))


def with_other_class(labels: Labels, positive: int = 0) -> Labels:
    """The same labels as class 0, with a second, empty class for everything else."""
    name = labels.classes[positive]
    return replace(
        labels,
        values=np.zeros(len(labels), np.intp),
        classes=np.array([name, f"not {name}"], object),
        phrases=(),
    )


def with_stand_ins(network: Network, labels: Labels, seed: int) -> tuple[list[Labels], float]:
    """The labels beside each of two disjoint random samples as class 1, and the nodes that one stands for."""
    pool = np.random.default_rng(seed).permutation(unlabelled_sample(network, labels, len(network)))
    size = min(len(pool) // 2, max(_FEWEST_STAND_INS, _STAND_INS_A_POSITIVE * len(labels)))
    both = []
    for stand_ins in (pool[:size], pool[size : 2 * size]):
        nodes = np.union1d(labels.nodes, stand_ins)
        codes, groups = np.isin(nodes, stand_ins).astype(np.intp), None
        if labels.groups is not None:
            groups = labels.groups.max() + 1 + np.arange(len(nodes))
            groups[codes == 0] = labels.groups
        both.append(
            Labels(
                nodes,
                codes,
                labels.classes,
                origins=np.zeros(len(nodes), np.int8),
                name=labels.name,
                groups=groups,
            )
        )
    return both, len(pool) / max(size, 1)


@dataclass(frozen=True)
class AgainstUnlabelled(Method):
    """Lets random unlabelled nodes stand in for the empty second class.

    Two disjoint samples give two models, and a stand-in is scored only by the model that did not
    train on it. The result is the chance of being like a *known* positive, which ranks as the
    chance of being positive does (Elkan and Noto, "Learning classifiers from only positive and
    unlabeled data").
    """

    method: Method

    def linking(self, network: Network, labels: Target, seed: int) -> Linking:
        both = with_stand_ins(network, labels, seed)[0][0] if isinstance(labels, Labels) else labels
        return self.method.linking(network, both, seed)

    def fit(self, network: Network, labels: Labels, seed: int) -> Predictor:
        samples, odds = with_stand_ins(network, labels, seed)
        if len(samples[0]) == len(labels):
            return Fit(np.full((len(network), 2), 0.5), np.full((len(labels), 2), np.nan), calibrated=True)
        return _Pair(
            [Estimator.fit(self.method, network, both, seed, linking=network.linking) for both in samples],
            odds,
        )


@dataclass(frozen=True, eq=False)
class _Pair(Predictor):
    calibrated = True

    models: list[Estimator]
    odds: float

    @property
    def held_out(self) -> Array:  # type: ignore[override]
        return self._of_positives([model.calibration(model.predictor.held_out) for model in self.models])

    @property
    def parameters(self) -> Setting:  # type: ignore[override]
        return self.models[-1].predictor.parameters

    @property
    def prior(self) -> Array:
        """No known positive can be reached from such a node, so it is like none."""
        return np.array([0.0, 1.0])

    def predict(self, network: Network) -> Block:
        first, second = (model.predict(network) for model in self.models)
        odds = self.odds

        def mean(span: range, one: Array, its_sources: Array, other: Array, other_sources: Array) -> Array:
            judged = (
                np.where((sources == Source.GIVEN)[:, None], rival, own)
                for own, sources, rival in ((one, its_sources, other), (other, other_sources, one))
            )
            return np.asarray(sum(_at_odds(answers, odds) for answers in judged) / 2)

        return network.rows.map(mean, *first, *second)

    def as_steps(self, network: Network) -> Step | None:
        values: dict[str, Step] = {}
        for name, model in zip(("one", "other"), self.models, strict=True):
            if (steps := model.predictor.as_steps(network)) is None:
                return None
            nodes = model.target.nodes[model.target.values == 1]
            stand_in = Step(Placed(nodes, np.ones((len(nodes), 1), np.int8)))
            unlabelled = formula("x * (1 - seen)", x=stand_in, seen=SEEN)
            labels = formula(
                "labels + x * second", labels=LABELS, x=unlabelled, second=np.eye(2, dtype="f4")[1]
            )
            steps = steps.with_others({LABELS: labels, SEEN: formula("seen + x", seen=SEEN, x=unlabelled)})
            values[name] = formula("x * odds / sum(x * odds)", x=steps, odds=np.array([1, self.odds]))
            values[f"{name}_saw"] = stand_in
        text = "(where(one_saw > 0, other, one) + where(other_saw > 0, one, other)) / 2"
        return formula(text, **values)

    def predict_without(self, network: Network, hidden: Sequence[Array], node: int) -> Array | None:
        answers = [model.predict_without(network, hidden, node) for model in self._judges(node)]
        found = [_at_odds(values, self.odds) for values in answers if values is not None]
        return np.mean(found, axis=0) if found else None

    def column_effects(self, network: Network, node: int) -> Effects | None:
        effects = [model.predictor.column_effects(model.seen(network), node) for model in self._judges(node)]
        found = [pair for pair in effects if pair is not None]
        return tuple(np.mean(found, axis=0)) if found else None

    def hold_out_all(self, network: Network) -> Array:
        return self._of_positives([model.held_out(network, every=True) for model in self.models])

    def _judges(self, node: int) -> list[Estimator]:
        """The models that did not take this node for a negative."""
        return [model for model in self.models if node not in model.target.nodes[model.target.values == 1]]

    def _of_positives(self, held_out: list[Array]) -> Array:
        pair = np.array(
            [
                _at_odds(answers[model.target.values == 0], self.odds)
                for model, answers in zip(self.models, held_out, strict=True)
            ]
        )
        mean: Array = np.where(np.isnan(pair), pair[::-1], pair).mean(axis=0)
        return mean


def _at_odds(probabilities: Array, odds: float) -> Array:
    weighted: Array = probabilities * [1, odds]
    weighted /= weighted.sum(axis=1, keepdims=True)
    return weighted
