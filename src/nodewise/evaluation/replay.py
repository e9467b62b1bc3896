"""Hiding known labels, and letting strategies buy them back."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from nodewise.compute.types import Array
from nodewise.data import Labels, Network, Origin, Tags, Target
from nodewise.errors import InputError
from nodewise.evaluation.budgets import draw_test_nodes
from nodewise.evaluation.fingerprint import fingerprint
from nodewise.evaluation.groups import Groups
from nodewise.evaluation.metrics import MAIN_METRIC
from nodewise.evaluation.runner import run_all
from nodewise.evaluation.unvalidated import Unvalidated
from nodewise.methods.auto.method import Auto
from nodewise.methods.base import Method
from nodewise.methods.estimator import Estimator
from nodewise.strategies.base import Fitted, Request, Strategy
from nodewise.strategies.random import Random
from nodewise.strategies.ranked import Neighbours, Ranked
from nodewise.validation.scores import scores
from nodewise.views.profile import structural_profile


class Case(NamedTuple):
    network: Network
    labels: Target
    budgets: tuple[int, ...]


@dataclass(frozen=True)
class Plan:
    """What every replay shares."""

    methods: Mapping[str, Method]
    rounds: bool
    test: float
    seed: int


class _Replay(NamedTuple):
    network: str
    strategy: str
    repeat: int
    draw: int


def replay_all(
    cases: Mapping[str, Case],
    strategies: Mapping[str, Strategy],
    plan: Plan,
    repeats: int,
    draws: int,
    resume: str | os.PathLike[str] | None = None,
    cluster: Any = None,
) -> pd.DataFrame:
    """One row for each network, strategy, repeat, draw, budget and method."""
    replays = [
        _Replay(network, name, repeat, draw)
        for network in cases
        for name, strategy in strategies.items()
        for repeat in range(repeats)
        for draw in range(draws if isinstance(strategy, Random) else 1)
    ]
    case_keys = {name: fingerprint(case, plan) for name, case in cases.items()}
    strategy_keys = {name: fingerprint(strategy) for name, strategy in strategies.items()}
    keys = [fingerprint(case_keys[r.network], strategy_keys[r.strategy], r.repeat, r.draw) for r in replays]
    results = run_all(
        _replay, (cases, strategies, plan), replays, "Simulating", keys=keys, resume=resume, cluster=cluster
    )
    profiles = {name: structural_profile(case.network) for name, case in cases.items()}
    return pd.DataFrame(
        replay._asdict()
        | {"repeat": replay.repeat + 1, "draw": replay.draw + 1}
        | _kind(strategies[replay.strategy])
        | row
        | {name: getattr(profiles[replay.network], name) for name in ("clustering", "path_length")}
        for replay, rows in zip(replays, results, strict=True)
        for row in rows
    )


def _kind(strategy: Strategy) -> dict[str, str | None]:
    if not isinstance(strategy, Ranked):
        return {"family": "random" if isinstance(strategy, Random) else "other", "measure": None, "end": None}
    family = "neighbour" if isinstance(strategy, Neighbours) else "direct"
    return {"family": family, "measure": strategy.measure, "end": "top" if strategy.top else "bottom"}


def _replay(shared: tuple[Mapping[str, Case], Mapping[str, Strategy], Plan], replay: _Replay) -> list[Any]:
    cases, strategies, plan = shared
    return list(_steps(cases[replay.network], strategies[replay.strategy], plan, replay))


def _steps(case: Case, strategy: Strategy, plan: Plan, replay: _Replay) -> Iterator[dict[str, Any]]:
    network, truth, budgets = case
    seeds = np.random.default_rng([plan.seed, replay.repeat, 1]).integers(2**31, size=replay.draw + 2)
    tested = draw_test_nodes(network, truth, plan.test, int(seeds[0]))
    pool, test, seed = truth.nodes[~tested], truth[tested], int(seeds[-1])
    origin = Origin.CHECK if isinstance(strategy, Random) else Origin.SUGGESTED
    known = nothing = _revealed(truth, pool[:0], origin)[0]
    fit, metric, groups = None, MAIN_METRIC[truth.kind], Groups.of(truth)
    for budget in budgets:
        if not plan.rounds:
            known, fit = nothing, None
        request = Request(budget - len(known), np.setdiff1d(pool, known.nodes), known, seed, fit)
        picked = np.asarray(strategy.choose(network, request).nodes)
        if not len(picked) == len(np.intersect1d(picked, request.candidates)) == request.count:
            raise InputError(
                f"The strategy {replay.strategy!r} must pick {request.count} distinct candidates."
            )
        known, columns = _revealed(truth, np.r_[known.nodes, picked], origin)
        sample = _sample_quality(groups, np.isin(truth.nodes, known.nodes))
        if isinstance(strategy, Neighbours):
            sample["kept"] = strategy.kept_share(network, Request(budget, pool, nothing, seed))
        for name, method in plan.methods.items():
            model = Estimator.fit(Unvalidated(method), network, known, seed)
            answers = model.predict(network).values
            if isinstance(method, Auto) and not known.is_constant:
                fit = Fitted(model, answers)
            found = answers[test.nodes]
            if columns is not None:
                found = np.zeros((len(test), truth.width))
                found[:, columns] = answers[test.nodes]
            yield {"method": name, "labels": budget, metric: scores(test, found)[metric]} | sample


def _revealed(truth: Target, nodes: Array, origin: Origin) -> tuple[Target, Array | None]:
    """The labels of some nodes, and which classes or tags have turned up. Nothing tells of the others."""
    some = truth[np.isin(truth.nodes, nodes)]
    some = replace(some, origins=np.full(len(some), origin, np.int8))
    if isinstance(some, Labels):
        seen, codes = np.unique(some.codes, return_inverse=True)
        return replace(some, values=codes, classes=some.classes[seen]), seen
    if isinstance(some, Tags) and len(seen := np.flatnonzero(some.counts)):
        return replace(some, values=some.values[:, seen], classes=some.classes[seen]), seen
    return some, None


def _sample_quality(groups: Groups, picked: Array) -> dict[str, Any]:
    counts, whole = picked @ groups.members, groups.sizes / groups.sizes.sum()
    # One extra label, shared out as in the whole, keeps the divergence finite when a class is missed.
    divergence = rel_entr(whole, (counts + whole) / (counts.sum() + 1)).sum()
    return {"divergence": divergence, "classes_found": np.mean(counts[whole > 0] > 0), "kept": None}
