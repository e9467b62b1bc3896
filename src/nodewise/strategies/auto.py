"""The default strategy: typical nodes first, then those whose labels would settle the most doubt."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import numpy as np

from nodewise.compute.rows.rowwise import softmax, unit_rows
from nodewise.compute.rows.threads import single_threaded_blas
from nodewise.compute.types import Array, Block
from nodewise.data import Labels, Network, Tags
from nodewise.methods.auto.experts.on_names import Names
from nodewise.methods.auto.method import Auto, all_views
from nodewise.methods.auto.plan import resolution_for
from nodewise.methods.auto.predictor import AutoPredictor
from nodewise.methods.estimator import Estimator
from nodewise.methods.positive_only import AgainstUnlabelled, has_only_positives, with_other_class
from nodewise.progress import track
from nodewise.strategies.base import Fitted, Picks, Request, Strategy
from nodewise.strategies.beliefs import Beliefs
from nodewise.strategies.design import Medoids, VarianceReduction
from nodewise.strategies.quota import Quota, degree_strata
from nodewise.views.components import components
from nodewise.views.degrees import degrees
from nodewise.views.kernels.view import DenseView
from nodewise.views.samples import sample_of

_POOL = 3000
_TARGETS = 2000
_MOST_MEDOIDS = 100
_MOST_KNOWN = 5000
_NOISE = 0.5
_LABELS_TO_LEARN_FROM = 10
_LIKELIEST, _SHARPNESS = 100, 1.5


@dataclass(frozen=True)
class AutoSelection(Strategy):
    """Chooses in the space where ``auto`` classifies, on a bounded sample of the network."""

    runs_on_cluster = True

    def choose(self, network: Network, request: Request) -> Picks:
        with single_threaded_blas:
            return _Choice(network, request).picks()


class _Choice:
    def __init__(self, network: Network, request: Request) -> None:
        self.network, self.request, self.labels = network, request, request.labels
        self.fit, self.beliefs = _fit(network, request), Beliefs.of(request.labels)
        self.degree = np.concatenate(list(network.rows.collect(lambda _, part: part[:, 0], degrees(network))))
        owed_to = request.candidates[: None if request.positive is None else 0]
        self.quota = Quota(components(network.bare), self.labels.nodes, owed_to, request.count)
        # Hubs are the best witnesses, but where class follows degree they are all of one class.
        owed_to = owed_to[: None if len(self.labels) < _LABELS_TO_LEARN_FROM else 0]
        self.strata = Quota(degree_strata(self.degree), self.labels.nodes, owed_to, request.count, exact=True)
        self.sought = self._unlabelled_classes()
        self.pool, self.targets = self._pool(), sample_of(network, _TARGETS)
        locate = _space(network, self.fit)
        self.at_pool, self.at_targets = locate(self.pool), locate(self.targets)
        self.at_known = locate(self.labels.nodes[:: 1 + len(self.labels) // _MOST_KNOWN])
        self.chosen: list[int] = []

    def _pool(self) -> Array:
        """The candidates to weigh, in random order: well-linked ones, or likely positives, first."""
        request = self.request
        rng = np.random.default_rng([request.seed, len(self.labels), 2])
        size, candidates = max(_POOL, 2 * request.count), rng.permutation(request.candidates)
        if self.fit is not None and request.positive is not None:
            chances = self.network.rows.column(self.fit.answers, request.positive)
            return candidates[np.argsort(-chances[candidates], kind="stable")[:size]]
        drawn = candidates[: 20 * size]
        drawn = drawn[np.argsort(rng.exponential(size=len(drawn)) / (self.degree[drawn] + 1))]
        reserved = [quota.reserve(candidates) for quota in (self.quota, self.strata)]
        return rng.permutation(np.unique(np.concatenate([drawn[:size], *reserved, *self.sought.values()])))

    def _unlabelled_classes(self) -> dict[int, Array]:
        """The classes that are known by name only, the largest first, each with its likeliest candidates."""
        labels, request = self.labels, self.request
        if not isinstance(labels, Labels) or self.fit is None or request.positive is not None:
            return {}
        if labels.counts.all() or (names := Names.of(self.network, labels)) is None:
            return {}
        scores = self.network.rows.take(names.scores.block(self.network), request.candidates)
        sizes = np.bincount(scores.argmax(axis=1), minlength=labels.width)
        # A class may not be there at all, so the search must not take up every later batch.
        room = request.count if not len(labels) else (request.count + len(labels) % 2) // 2
        lacking = np.flatnonzero((labels.counts == 0) & scores.any(axis=0))
        chances = softmax(_SHARPNESS * scores)
        most = max(1, min(_LIKELIEST, len(scores) // (10 * labels.width)))
        return {
            code: request.candidates[np.argsort(-chances[:, code], kind="stable")[:most]]
            for code in lacking[np.argsort(-sizes[lacking], kind="stable")][:room].tolist()
        }

    def _answers(self, nodes: Array) -> Array:
        if self.fit is None:
            return np.full((len(nodes), 2), 0.5)
        answers: Array = self.network.rows.take(self.fit.answers, nodes)
        return answers

    def _doubt(self, nodes: Array, variances: Array) -> Array:
        """Large where the model is unsure, or no label is near."""
        unsure = 1.0 if self.fit is None else self.beliefs.doubt(self._answers(nodes))
        doubt: Array = 0.03 + unsure + 0.3 * variances**2
        return doubt

    def _pick(self, gains: Array) -> int:
        """The best of those that meet the wishes, as far as they can all be met."""
        allowed = np.ones(len(self.pool), bool)
        allowed[self.chosen] = False
        wishes = [np.isin(self.pool, nodes) for nodes in list(self.sought.values())[len(self.chosen) :][:1]]
        for wish in (*wishes, self.quota.allowed(self.pool), self.strata.allowed(self.pool)):
            allowed = allowed & wish if (allowed & wish).any() else allowed
        self.chosen.append(int(np.where(allowed, gains, -np.inf).argmax()))
        for quota in (self.quota, self.strata):
            quota.take(self.pool[self.chosen[-1]])
        return self.chosen[-1]

    def picks(self) -> Picks:
        count, positive = self.request.count, self.request.positive
        if not len(self.labels) and positive is None:
            degree = self.degree[self.pool, None]
            # A node with few links is a less reliable witness for its surroundings.
            medoids = Medoids(self.at_pool, self.at_targets, (degree + 1) / (degree + 2))
            for _ in range(min(count, len(self.sought) or _MOST_MEDOIDS)):
                medoids.take(self._pick(medoids.gains()))
            groups = self.quota.group[self.pool] * len(self.strata.sizes) + self.strata.group[self.pool]
            self.chosen = medoids.recentred(self.chosen, groups, fixed=len(self.sought))
        if len(self.chosen) < count:
            known = np.vstack([self.at_known, self.at_pool[self.chosen]])
            design = VarianceReduction(self.at_pool, self.at_targets, known, _NOISE)
            design.weigh_targets(self._doubt(self.targets, design.target_variances) ** 2.5)
            # A label that the model can already guess would teach it little.
            news, before = self._doubt(self.pool, design.variances), design.variances + 1e-9
            promise = None if positive is None else self._answers(self.pool)[:, positive]
            for _ in track(range(count - len(self.chosen)), "Choosing nodes"):
                if promise is None:
                    design.take(self._pick(news * design.gains()))
                else:  # a likely positive loses its appeal as nodes just like it are picked
                    design.take(self._pick(promise * np.sqrt(design.variances / before)))
        return Picks(self.pool[self.chosen], self._reasons())

    def _reasons(self) -> list[str]:
        nodes, points = self.pool[self.chosen], self.at_pool[self.chosen]
        answers, positive = self._answers(nodes), self.request.positive
        if positive is not None and isinstance(self.labels, Labels | Tags):
            return [f"may be {self.labels.classes[positive]} ({p:.1%})" for p in answers[:, positive]]
        nearest = (self.at_targets @ np.vstack([points, self.at_known]).T).argmax(axis=1)
        followers = np.bincount(nearest, minlength=len(nodes)) * len(self.network) / len(self.targets)
        likeness = (points @ self.at_known.T).max(axis=1, initial=0)
        sizes, homes = self.quota.sizes, self.quota.group[nodes]
        unlabelled_homes = ~np.isin(homes, self.quota.group[self.labels.nodes]) & (sizes[homes] < sizes.max())
        reasons = []
        for at, answer in enumerate(answers):
            size = int(float(f"{followers[at]:.2g}"))
            typical = f"typical of about {size:,} nodes" if size > 2 else "one of a few of its kind"
            if at < len(sought := list(self.sought)) and nodes[at] in self.sought[sought[at]]:
                name = cast(Labels, self.labels).classes[sought[at]]
                reasons.append(f"reads like {name}, which has no label yet")
            elif unlabelled_homes[at] and sizes[homes[at]] > 1:
                reasons.append(f"in a separate group of {sizes[homes[at]]:,} nodes that has no label")
            elif len(self.labels) and likeness[at] < (0.35 if self.fit is None else 0.6):
                reasons.append(f"unlike any labelled node, so {self.beliefs.novelty}; {typical}")
            elif self.fit is None:
                reasons.append(typical)
            else:
                reasons.append(f"{self.beliefs.guess(answer)}; {typical}")
        return reasons


def _fit(network: Network, request: Request) -> Fitted | None:
    labels = request.labels
    if request.fitted is not None and not request.fitted.estimator.target.is_constant:
        return request.fitted
    informed = len(labels) or Names.of(network, labels)
    if informed and not labels.is_constant and not has_only_positives(network, labels, request.positive):
        model = Estimator.fit(Auto(), network, labels, request.seed)
    elif request.positive is not None and len(labels) and isinstance(labels, Labels):
        model = Estimator.fit(AgainstUnlabelled(Auto()), network, with_other_class(labels), request.seed)
    else:
        return None
    return Fitted(model, model.predict(network).values)


def _space(network: Network, fit: Fitted | None) -> Callable[[Array], Block]:
    """Nodes' coordinates under a blend of the starting weights and those that the labels chose."""
    views = [view for view in all_views(network, resolution_for(len(network))) if isinstance(view, DenseView)]
    weights = np.array([view.likeness for view in views])
    if fit is not None and isinstance(fit.estimator.predictor, AutoPredictor) and views:
        process = fit.estimator.predictor.process
        learnt = np.array(
            [
                w
                for view, w in zip(process.views, process.weights, strict=False)
                if isinstance(view, DenseView)
            ]
        )
        learnt = learnt[: len(views)]  # those that only some plans add come last
        learnt[learnt < 0.8 * learnt.mean()] = 0
        weights = weights / weights.sum() + learnt / learnt.sum()

    def locate(nodes: Array) -> Array:
        parts = [
            v.coordinates(network, nodes) * float(w) ** 0.5 for v, w in zip(views, weights, strict=True) if w
        ]
        points = unit_rows(np.hstack([np.zeros((len(nodes), 1), np.float32), *parts]))
        if fit is None:
            return points
        # Nodes are also alike if the model gives them like answers.
        believed = Beliefs.of(fit.estimator.target).coordinates(network.rows.take(fit.answers, nodes))
        return unit_rows(np.hstack([points, believed], dtype=np.float32))

    return locate
