"""Does the graph or the table carry the signal?"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from nodewise.api.predictions.prediction import Prediction
from nodewise.api.question import Question
from nodewise.compute.types import Array
from nodewise.data import LabelsLike, Network, Numbers, Origin, Target
from nodewise.data.columns import Role
from nodewise.data.targets.kinds import classes_or_tags
from nodewise.errors import InputError, did_you_mean
from nodewise.evaluation.groups import NOUNS, Groups
from nodewise.insight.autocorrelation import COLUMNS, autocorrelation
from nodewise.insight.diagnosis import Diagnosis, class_mixing
from nodewise.insight.evidence import TABLE_COLUMNS, gather_evidence, metric_for
from nodewise.insight.sources import with_all_links
from nodewise.insight.verdict import judge
from nodewise.io.class_list import listed
from nodewise.methods.positive_only import with_stand_ins

_MOST_CLASSES, _DEFAULT_COLUMNS = 50, 12
_MANY_EDGES = 100_000


def diagnose(
    network: Network,
    labels: "LabelsLike | None" = None,
    *,
    columns: str | Iterable[str] | Mapping[str, Any] | None = None,
    permutations: int | None = None,
    positive: Any = None,
    order: Sequence[Any] | None = None,
    tables: bool = True,
    seed: int = 0,
    prediction: Prediction[Any] | None = None,
) -> Diagnosis:
    """Tell from the labels there are whether the links, the features or both predict them.

    On a network that was read from many tables, it also tells which of those help.

    Args:
        columns: numeric columns of the node table to measure along the links, the first 12 by default.
            Or a dict from a name to values: an array in node order, or a Series or dict by id.
        permutations: for each index's test; 999 by default, and 199 above 100,000 edges.
        positive: as in ``classify``. The verdict is then on telling that class from the rest.
        order: as in ``classify``. Tables and plots then keep the classes in this order.
        tables: whether to test which other tables help, which takes a fit for each.
        prediction: what ``classify`` or ``regress`` made of these labels, which saves one fit.
    """
    network.require_one_machine("diagnose")
    if permutations is None:
        permutations = 999 if network.edge_count <= _MANY_EDGES else 199
    if permutations < 1:
        raise InputError(f"permutations must be at least 1, not {permutations}.")
    if order is not None:
        labels = classes_or_tags(network, labels, listed(order) if isinstance(order, str) else order)
    if prediction is not None and not prediction.is_for(network, labels, positive):
        prediction = None
    question = Question.of(network, labels, positive) if prediction is None else prediction.question
    numbers = _numeric_columns(network, columns)
    network, given = question.network, question.target
    if question.only_positives:
        given = with_stand_ins(network, given, seed)[0][0]
    linked, (kind, variables) = with_all_links(network), _variables(given)
    parts = [autocorrelation(linked, given.nodes, variables, permutations, seed).assign(kind=kind)]
    # Columns with the same gaps share their permutations.
    for gaps, names in groupby(numbers, key=lambda name: np.isfinite(numbers[name]).tobytes()):
        known = np.flatnonzero(np.frombuffer(gaps, bool))
        found = autocorrelation(
            linked, known, {name: numbers[name][known] for name in names}, permutations, seed
        )
        parts.append(found.assign(kind="column"))
    indices = pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)

    fitted = prediction.estimator if prediction and prediction.method == "auto" else None
    evidence = gather_evidence(
        network, given, seed, question.positive, None if question.only_positives else fitted, tables
    )
    verdict, explanation = judge(evidence, given)
    if evidence is not None and (given.origins == Origin.SUGGESTED).any():
        explanation += (
            " Some labels were picked, not drawn at random, so the scores hold only for such nodes."
        )
    if question.only_positives:
        explanation += f" Random unlabelled nodes stand in for {given.classes[1]}."
    mixing, link_counts = class_mixing(linked, given)
    no_scores = pd.DataFrame(columns=[metric_for(given, question.positive), "low", "high"])
    return Diagnosis(
        verdict,
        explanation,
        accuracies=no_scores if evidence is None else evidence.accuracies(),
        indices=indices[[COLUMNS[0], "kind", *COLUMNS[1:]]],
        mixing=mixing,
        warnings=question.screening.warnings,
        tables=pd.DataFrame(columns=TABLE_COLUMNS) if evidence is None else evidence.tables(),
        link_counts=link_counts,
        network=network,
        labels=given,
        likely_leaks=question.screening.leaks.likely,
    )


def _variables(labels: Target) -> tuple[str, dict[str, Array]]:
    """What of the labels is measured along the links, and what kind of variable that is."""
    if isinstance(labels, Numbers):
        return "target", {labels.name: labels.values}
    groups = Groups.of(labels)
    largest = np.sort(np.argsort(-groups.sizes, kind="stable")[:_MOST_CLASSES])
    return NOUNS[labels.kind][0], {str(groups.names[code]): groups.mask(code) for code in largest}


def _numeric_columns(network: Network, columns: Any) -> dict[str, Array]:
    """Each column's values in node order, with NaN where there is none."""
    if isinstance(columns, Mapping | pd.DataFrame):
        return {str(name): _in_node_order(network, name, values) for name, values in columns.items()}
    table = pd.DataFrame() if network.features.table is None else network.features.table
    if columns is None:
        columns = network.features.named(Role.NUMBER)[:_DEFAULT_COLUMNS]
    names = [columns] if isinstance(columns, str) else list(columns)
    if unknown := [name for name in names if name not in table]:
        remedy = did_you_mean(str(unknown[0]), table.columns) if table.shape[1] else "There is no node table."
        raise InputError(f"There is no column {unknown[0]!r}. {remedy}")
    return {name: _in_node_order(network, name, table[name].to_numpy()) for name in names}


def _in_node_order(network: Network, name: Any, values: Any) -> Array:
    series = pd.Series(values)
    try:
        numbers = pd.to_numeric(series).to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        raise InputError(f"The column {name!r} does not hold numbers. Choose a numeric one.") from None
    if isinstance(values, Mapping | pd.Series):
        by_id = np.full(len(network), np.nan)
        by_id[network.positions(series.index)] = numbers
        return by_id
    if len(numbers) != len(network):
        raise InputError(f"The column {name!r} has {len(numbers):,} values for {len(network):,} nodes.")
    return numbers
