"""Hiding known labels, and letting strategies buy them back."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from nodewise.compute.types import Array
from nodewise.data import Labels, Network, Origin
from nodewise.errors import InputError
from nodewise.evaluation.budgets import draw_test_nodes
from nodewise.evaluation.fingerprint import fingerprint
from nodewise.evaluation.runner import run_all
from nodewise.evaluation.unvalidated import Unvalidated
from nodewise.methods.auto.method import Auto
from nodewise.methods.base import Method
from nodewise.methods.model import Model
from nodewise.strategies.base import Fitted, Request, Strategy
from nodewise.strategies.random import Random
from nodewise.strategies.ranked import Neighbours, Ranked
from nodewise.views.profile import structural_profile


class Case(NamedTuple):
    network: Network
    labels: Labels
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
    tested = draw_test_nodes(truth, plan.test, int(seeds[0]))
    pool, test, seed = truth.nodes[~tested], truth[tested], int(seeds[-1])
    origin = Origin.CHECK if isinstance(strategy, Random) else Origin.SUGGESTED
    known = nothing = _revealed(truth, pool[:0], origin)
    fit = None
    for budget in budgets:
        if not plan.rounds:
            known, fit = nothing, None
        request = Request(budget - len(known), np.setdiff1d(pool, known.nodes), known, seed, fit)
        picked = np.asarray(strategy.choose(network, request).nodes)
        if not len(picked) == len(np.intersect1d(picked, request.candidates)) == request.count:
            raise InputError(
                f"The strategy {replay.strategy!r} must pick {request.count} distinct candidates."
            )
        known = _revealed(truth, np.r_[known.nodes, picked], origin)
        sample = _sample_quality(truth, known.nodes)
        if isinstance(strategy, Neighbours):
            sample["kept"] = strategy.kept_share(network, Request(budget, pool, nothing, seed))
        for name, method in plan.methods.items():
            model = Model.fit(Unvalidated(method), network, known, seed)
            answers = model.predict(network).values
            predicted = answers[test.nodes].argmax(axis=1)
            if isinstance(method, Auto) and known.class_count > 1:
                fit = Fitted(model, answers)
            accuracy = np.mean(known.classes[predicted] == truth.classes[test.codes])
            yield {"method": name, "labels": budget, "accuracy": accuracy} | sample


def _revealed(truth: Labels, nodes: Array, origin: Origin) -> Labels:
    """The labels of some nodes. Nothing in them tells of the classes that have not turned up yet."""
    some = truth[np.isin(truth.nodes, nodes)]
    seen, codes = np.unique(some.codes, return_inverse=True)
    return Labels(
        some.nodes,
        codes,
        truth.classes[seen],
        origins=np.full(len(some), origin, np.int8),
        name=truth.name,
        groups=some.groups,
    )


def _sample_quality(truth: Labels, nodes: Array) -> dict[str, Any]:
    counts, whole = truth[np.isin(truth.nodes, nodes)].counts, truth.frequencies
    # One extra label, shared out as in the whole, keeps the divergence finite when a class is missed.
    divergence = rel_entr(whole, (counts + whole) / (len(nodes) + 1)).sum()
    return {"divergence": divergence, "classes_found": np.mean(counts > 0), "kept": None}
