"""Accuracy against the number of labels, for each way of choosing them."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from nodewise.api.choices import methods_for, named, optional_cluster
from nodewise.api.question import Question
from nodewise.data import LabelsLike, Network
from nodewise.errors import InputError
from nodewise.evaluation.budgets import label_counts, pool_size
from nodewise.evaluation.replay import Case, Plan, replay_all
from nodewise.evaluation.simulation import Simulation, checked_accuracy
from nodewise.methods.base import Method
from nodewise.strategies.base import Strategy
from nodewise.strategies.random import Random
from nodewise.strategies.registry import PAPER_STRATEGIES, STRATEGIES, resolve_strategy

DEFAULT_STRATEGIES = ("auto", "top-pagerank", "top-pagerank-neighbour")
_GROUPS = {"all": STRATEGIES, "paper": PAPER_STRATEGIES}


def simulate(
    network: Network | Mapping[str, tuple[Network, LabelsLike]],
    labels: LabelsLike | None = None,
    strategies: str | Strategy | Iterable[str | Strategy] | Mapping[str, str | Strategy] | None = None,
    methods: str | Method | Iterable[str | Method] | Mapping[str, str | Method] | None = None,
    budgets: float | Iterable[float] | None = None,
    *,
    rounds: bool = True,
    repeats: int = 3,
    draws: int = 2,
    test: float = 0.3,
    reach: float | None = None,
    seed: int = 0,
    resume: str | os.PathLike[str] | None = None,
    cluster: Any = None,
) -> Simulation:
    """Hide the labels, let each strategy ask for some, and score each method on nodes that none could pick.

    Args:
        network: a network, or a dict from each network's name to its (network, labels).
        strategies: names and ``Strategy`` objects, a dict that names them, "paper" (its 29) or
            "all". Random selection always runs, as the baseline.
        methods: the classifiers, likewise; ``auto`` by default.
        budgets: numbers of labels, or shares of them below 1. By default they double from two a class.
        rounds: each budget adds to the labels of the one before, which the strategy sees. If false,
            each is one batch chosen from no labels.
        repeats: how many test sets to draw. Within a repeat, all runs share the test set.
        draws: how often random selection runs in each repeat.
        test: the share of the labels kept back for testing; on a network with times, the latest.
        reach: give the labels needed for this accuracy, F1 of tags or R² of numbers; by default, for
            random's at the largest budget.
        resume: a file that keeps every finished run for later calls. An interrupted call resumes anyway.
        cluster: a Dask client, a scheduler's address, or "local".
    """
    if isinstance(network, Network):
        network = {"network": (network, {} if labels is None else labels)}
    elif not isinstance(network, Mapping) or not network or labels is not None:
        raise InputError("Give a network and its labels, or a dict from name to (network, labels).")
    if min(repeats, draws) < 1:
        raise InputError("repeats and draws must be at least 1.")
    checked_accuracy(reach)
    # Without edges a measure ties every node, and choosing by it is choosing at random.
    defaults = DEFAULT_STRATEGIES if any(one.edge_count for one, _ in network.values()) else ("auto",)
    choosers = named(strategies, defaults, _GROUPS, resolve_strategy, "strategies")
    if not any(isinstance(chooser, Random) for chooser in choosers.values()):
        if "random" in choosers:
            raise InputError("The name 'random' is kept for the baseline. Give your strategy another.")
        choosers["random"] = Random()
    questions = {name: Question.of(one, given) for name, (one, given) in network.items()}
    targets = {name: question.target for name, question in questions.items()}
    plan = Plan(methods_for(targets, methods, ["auto"]), rounds, test, seed)
    if budgets is not None:
        budgets = list(budgets) if isinstance(budgets, Iterable) else [budgets]
    cases, warnings = {}, []
    for name, question in questions.items():
        one, truth = question.network, question.target
        warnings += question.screening.warnings
        cases[str(name)] = Case(one, truth, label_counts(budgets, truth, pool_size(one, truth, test), name))
    with optional_cluster(cluster) as client:
        return Simulation(
            replay_all(cases, choosers, plan, repeats, draws, resume, client), reach=reach, warnings=warnings
        )
